//! What a client may do before its scenario is given up, so that every scenario ends.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Halt, Player, Result};
use crate::history::GapCause;
use crate::stage::Stage;

/// The real time that a client gets to come to rest.
const LONGEST_MOMENT: Duration = Duration::from_secs(30);
/// A request makes four to six.
const MOST_EVENTS_A_MINUTE: usize = 10_000;
const MOST_EVENTS: usize = 500_000;
const MOST_MOMENTS: usize = 200_000;

/// Ends only if the client hangs, or if its record has become unusable.
pub(super) async fn watch(stage: &Stage, last_rest: &Cell<Instant>) -> Halt {
    let overdue = async {
        while last_rest.get().elapsed() < LONGEST_MOMENT {
            tokio::time::sleep_until((last_rest.get() + LONGEST_MOMENT).into()).await;
        }
        format!(
            "the client did not come to rest within {} s: {}",
            LONGEST_MOMENT.as_secs(),
            stage.why_restless()
        )
    };
    tokio::select! {
        reason = overdue => Halt(GapCause::Client, reason),
        reason = stage.realms.breaks() => Halt(GapCause::Client, reason),
    }
}

impl Player<'_> {
    /// For a client that comes to rest, but never for long.
    pub(super) fn check_pace(&self) -> Result {
        let events = &self.recorder.history.events;
        let in_last_minute = events.len() - events.partition_point(|event| event.at < self.now() - 60_000);
        let reason = if in_last_minute > MOST_EVENTS_A_MINUTE {
            format!(
                "the client storms: more than {MOST_EVENTS_A_MINUTE} events were recorded within a minute"
            )
        } else if events.len() > MOST_EVENTS {
            format!("more than {MOST_EVENTS} events were recorded")
        } else if self.recorder.position.moment as usize > MOST_MOMENTS {
            format!("the client's timers came due more than {MOST_MOMENTS} times")
        } else {
            return Ok(());
        };
        Err(Halt(GapCause::Client, reason))
    }
}
