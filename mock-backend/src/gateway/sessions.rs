//! Who is logged in.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use crate::User;

const MAX_FAILURES: u32 = 5;
const LOCKOUT: SignedDuration = SignedDuration::from_mins(10);

pub(super) fn token() -> String {
    format!("{:032x}", rand::random::<u128>())
}

struct Session {
    user: Arc<User>,
    last_used: Timestamp,
}

#[derive(Default)]
pub(super) struct Sessions {
    by_token: HashMap<String, Session>,
    /// Expired sessions are swept when there are this many.
    sweep_at: usize,
    /// Wrong passwords in a row, and the time of the last.
    failures: HashMap<String, (u32, Timestamp)>,
    pub latest_user: Option<Arc<User>>,
}

impl Sessions {
    pub fn open(&mut self, user: Arc<User>, now: Timestamp, timeout: SignedDuration) -> String {
        if self.by_token.len() >= self.sweep_at {
            self.by_token.retain(|_, session| now.duration_since(session.last_used) < timeout);
            self.sweep_at = 2 * self.by_token.len() + 100;
        }
        self.failures.remove(&user.name);
        self.latest_user = Some(user.clone());
        let token = token();
        self.by_token.insert(token.clone(), Session { user, last_used: now });
        token
    }

    pub fn user(&self, token: &str, now: Timestamp, timeout: SignedDuration) -> Option<Arc<User>> {
        let session =
            self.by_token.get(token).filter(|session| now.duration_since(session.last_used) < timeout);
        session.map(|session| session.user.clone())
    }

    pub fn touch(&mut self, token: &str, now: Timestamp) {
        if let Some(session) = self.by_token.get_mut(token) {
            session.last_used = now;
        }
    }

    pub fn close(&mut self, token: &str) {
        self.by_token.remove(token);
    }

    pub fn close_all(&mut self) {
        self.by_token.clear();
    }

    pub fn is_locked(&self, user: &User, now: Timestamp) -> bool {
        self.failures
            .get(&user.name)
            .is_some_and(|(count, last)| *count >= MAX_FAILURES && now < *last + LOCKOUT)
    }

    pub fn count_failure(&mut self, user: &User, now: Timestamp) {
        let (count, last) = self.failures.entry(user.name.clone()).or_insert((0, now));
        (*count, *last) = (*count % MAX_FAILURES + 1, now);
    }
}
