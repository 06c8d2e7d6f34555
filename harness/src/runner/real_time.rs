//! `--real-time`: the client keeps the browser's own clock, and the runner waits beside it.

use std::time::Duration;

use super::{Player, Result};
use crate::history::ClientFacts;
use crate::scenario::Scenario;
use crate::scenario::step::Step;

/// Real timers are late and real work takes time, so a client gets this much more than its profile claims.
const GRACE: i64 = 2_000;
/// Well below the time in which a client must have come to rest.
const LONGEST_SLEEP: i64 = 10_000;
const LONGEST_WAITING: Duration = Duration::from_hours(1);

/// Whether it needs neither hours nor a clock that can be set.
pub fn fits_real_time(scenario: &Scenario) -> bool {
    let waiting = scenario.steps.iter().map(|line| match &line.step {
        Step::Wait(length) | Step::Inactive(length) => Some(**length),
        Step::WaitUntil(_) | Step::NextDay(_) | Step::CloseLid(_) | Step::SetClockBack(_) => None,
        _ => Some(Duration::ZERO),
    });
    waiting.sum::<Option<Duration>>().is_some_and(|waiting| waiting < LONGEST_WAITING)
}

pub(super) fn with_grace(facts: ClientFacts) -> ClientFacts {
    ClientFacts {
        patience: facts.patience + GRACE,
        notices_offline: facts.notices_offline + GRACE,
        notices_online: facts.notices_online + GRACE,
        ..facts
    }
}

impl Player<'_> {
    /// Ends the next moment at that time, or as soon as the client or the mock has done something.
    pub(super) async fn sleep_until(&mut self, time: i64) -> Result {
        let end = Duration::from_millis(time.min(self.now() + LONGEST_SLEEP).unsigned_abs());
        tokio::time::timeout_at((self.began + end).into(), self.stage.stirred()).await.ok();
        self.rest().await?;
        self.fire_sync_event().await
    }

    pub(super) fn read_real_clock(&mut self) {
        self.recorder.position.at = self.began.elapsed().as_millis() as i64;
        self.stage.realms.note_time(self.now());
    }
}
