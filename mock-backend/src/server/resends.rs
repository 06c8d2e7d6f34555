//! Knows a request that the browser repeats by itself.
//!
//! Closing each connection after its answer is not enough: browsers also repeat a request that fails on a
//! connection which they had opened in advance, and whether they have one depends on real time.

use std::collections::HashSet;

use http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use parking_lot::Mutex;

pub(crate) struct Resends {
    tag: HeaderName,
    /// The tags of the requests that ended without an answer at this time. A browser repeats at once.
    unanswered: Mutex<(Timestamp, HashSet<HeaderValue>)>,
}

impl Resends {
    pub fn known_by(tag: HeaderName) -> Self {
        Self { tag, unanswered: Mutex::default() }
    }

    pub fn note_unanswered(&self, headers: &HeaderMap, now: Timestamp) {
        let (at, tags) = &mut *self.unanswered.lock();
        if std::mem::replace(at, now) != now {
            tags.clear();
        }
        tags.extend(headers.get(&self.tag).cloned());
    }

    pub fn include(&self, headers: &HeaderMap, now: Timestamp) -> bool {
        let (at, tags) = &*self.unanswered.lock();
        *at == now && headers.get(&self.tag).is_some_and(|tag| tags.contains(tag))
    }
}
