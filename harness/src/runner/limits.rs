//! What a client may do before its scenario is given up, so that every scenario ends.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Halt, Player, Result};
use crate::history::GapCause;
use crate::stage::Stage;

/// The real time that a client gets to come to rest: with no sign of life, and on a slow machine.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const LONGEST_MOMENT: Duration = Duration::from_mins(3);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// A request makes four to six.
const MOST_EVENTS_A_MINUTE: usize = 10_000;
const MOST_EVENTS: usize = 500_000;
const MOST_MOMENTS: usize = 200_000;

/// Ends only if the client hangs, or if its record has become unusable.
pub(super) async fn watch(stage: &Stage, last_rest: &Cell<Instant>) -> Halt {
    tokio::select! {
        reason = overdue(stage, last_rest) => Halt(GapCause::Client, reason),
        reason = stage.realms.breaks() => Halt(GapCause::Client, reason),
    }
}

async fn overdue(stage: &Stage, last_rest: &Cell<Instant>) -> String {
    let (mut activity, mut last_sign) = (stage.activity(), Instant::now());
    let problem = loop {
        tokio::time::sleep(BETWEEN_LOOKS).await;
        if activity != stage.activity() {
            (activity, last_sign) = (stage.activity(), Instant::now());
        }
        if stage.realms.count_observations() > MOST_EVENTS_A_MINUTE {
            return storm();
        } else if last_sign.max(last_rest.get()).elapsed() > LONGEST_SILENCE {
            break format!("has been stuck for {} s", LONGEST_SILENCE.as_secs());
        } else if last_rest.get().elapsed() > LONGEST_MOMENT {
            break format!("did not come to rest within {} s", LONGEST_MOMENT.as_secs());
        }
    };
    format!("the client {problem}: {}", stage.why_restless())
}

fn storm() -> String {
    format!("the client storms: it caused more than {MOST_EVENTS_A_MINUTE} events within a minute")
}

impl Player<'_> {
    /// For a client that comes to rest, but never for long.
    pub(super) fn check_pace(&self) -> Result {
        let events = &self.recorder.history.events;
        let in_last_minute = events.len() - events.partition_point(|event| event.at < self.now() - 60_000);
        let reason = if in_last_minute > MOST_EVENTS_A_MINUTE {
            storm()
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
