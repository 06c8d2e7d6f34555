//! The browser's Background Sync registrations, on the one clock and with Chromium's schedule.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The pauses after the first and the second attempt. The third is the last.
const PAUSES: [i64; 2] = [5 * 60_000, 15 * 60_000];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum News {
    Registered,
    Fulfilled,
    Rejected,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    tag: String,
    last_chance: bool,
}

#[derive(Default)]
struct Registration {
    attempts: usize,
    /// Absent while its event runs.
    due: Option<i64>,
    /// It was registered again while its event ran, so it starts afresh afterwards.
    renewed: bool,
}

/// Those of one notebook, by tag.
#[derive(Default)]
pub struct BackgroundSync(BTreeMap<String, Registration>);

impl BackgroundSync {
    pub fn tags(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn hear(&mut self, tag: String, news: News, now: i64) {
        let fresh = Registration { due: Some(now), ..Registration::default() };
        let next = match (self.0.remove(&tag), news) {
            (None, News::Registered) => Some(fresh),
            (Some(running @ Registration { due: None, .. }), News::Registered) => {
                Some(Registration { renewed: true, ..running })
            }
            (Some(Registration { renewed: true, .. }), _) => Some(fresh),
            (Some(Registration { due: None, .. }), News::Fulfilled) => None,
            (Some(ended @ Registration { due: None, .. }), News::Rejected) => {
                PAUSES.get(ended.attempts - 1).map(|pause| Registration { due: Some(now + pause), ..ended })
            }
            (waiting, _) => waiting,
        };
        self.0.extend(next.map(|next| (tag, next)));
    }

    /// The worker has gone, and with it every event that was running.
    pub fn interrupt(&mut self, now: i64) {
        self.tags().into_iter().for_each(|tag| self.hear(tag, News::Rejected, now));
    }

    pub fn next_due(&self) -> Option<i64> {
        self.0.values().filter_map(|registration| registration.due).min()
    }

    pub fn begin_attempt(&mut self, now: i64) -> Option<Attempt> {
        let (tag, registration) = self.0.iter_mut().find(|(_, it)| it.due.is_some_and(|due| due <= now))?;
        (registration.due, registration.attempts) = (None, registration.attempts + 1);
        Some(Attempt { tag: tag.clone(), last_chance: registration.attempts > PAUSES.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejected_event_comes_again_after_5_and_15_minutes_and_then_never() {
        let mut syncs = BackgroundSync::default();
        syncs.hear("a".into(), News::Registered, 0);
        let mut attempts = Vec::new();
        while let Some(now) = syncs.next_due() {
            syncs.hear("a".into(), News::Registered, now - 1);
            attempts.push((now / 60_000, syncs.begin_attempt(now).unwrap().last_chance));
            syncs.interrupt(now);
        }
        assert_eq!(attempts, [(0, false), (5, false), (20, true)]);
    }

    #[test]
    fn registering_during_the_event_brings_one_more() {
        let mut syncs = BackgroundSync::default();
        syncs.hear("a".into(), News::Registered, 0);
        syncs.begin_attempt(0).unwrap();
        syncs.hear("a".into(), News::Registered, 1);
        assert_eq!(syncs.next_due(), None);
        syncs.hear("a".into(), News::Fulfilled, 2);
        syncs.begin_attempt(2).unwrap();
        syncs.hear("a".into(), News::Fulfilled, 3);
        assert!(syncs.tags().is_empty());
    }
}
