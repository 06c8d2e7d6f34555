//! Seeded data, kept so that it is not made up afresh for every read.

use std::collections::HashMap;

use bytes::Bytes;
use parking_lot::Mutex;

/// A city's ballots would take far more, so the cache starts over at this size.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Cache(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    bodies: HashMap<String, Bytes>,
    bytes: usize,
}

impl Cache {
    /// `make` runs outside the lock, as a long ballot takes its time.
    pub fn get_or_make(&self, key: String, make: impl FnOnce() -> Option<Bytes>) -> Option<Bytes> {
        if let Some(body) = self.0.lock().bodies.get(&key) {
            return Some(body.clone());
        }
        let body = make()?;
        let mut contents = self.0.lock();
        if contents.bytes > MAX_BYTES {
            *contents = Contents::default();
        }
        contents.bytes += key.len() + body.len();
        contents.bodies.insert(key, body.clone());
        Some(body)
    }
}
