//! Which of the moments that matter a day really reached, by its history.

use std::collections::{BTreeSet, HashSet};

use crate::history::{Act, History, Strategy, What};

pub const EVENTS: [&str; 11] = [
    "save",
    "read",
    "send",
    "outage",
    "expired session",
    "reload",
    "closed tab",
    "stopped worker",
    "crash",
    "login",
    "logout",
];
pub const UNSENT: &str = "with unsent entries";
pub const UNDER_WAY: &str = "during a write";

fn event_of(act: &Act) -> Option<&'static str> {
    Some(match act {
        Act::Save { .. } => "save",
        Act::Read { .. } => "read",
        Act::Send { .. } => "send",
        Act::Line { network, .. } if network != "online" => "outage",
        Act::ExpireSession => "expired session",
        Act::Reload { .. } => "reload",
        Act::CloseTab => "closed tab",
        Act::StopWorker => "stopped worker",
        Act::Kill | Act::Quit => "crash",
        Act::Login { .. } => "login",
        Act::Logout => "logout",
        _ => return None,
    })
}

/// Each as one of [`EVENTS`] and the state in which it came.
pub fn reached(history: &History) -> BTreeSet<(&'static str, &'static str)> {
    let (mut unsent, mut under_way, mut reached) = (HashSet::new(), HashSet::new(), BTreeSet::new());
    let mut events = history.events.iter().peekable();
    for (index, step) in history.steps.iter().enumerate().filter(|(_, step)| !step.closing) {
        while let Some(event) = events.next_if(|event| event.step < index) {
            match &event.what {
                What::Committed { changes, .. } => {
                    for change in changes {
                        let record = (event.notebook, change.outbox, &change.key);
                        match change.entry.as_ref().and_then(|entry| entry.dirty) {
                            Some(true) => unsent.insert(record),
                            _ => unsent.remove(&record),
                        };
                    }
                }
                What::Arrived { id, request, .. } if request.method == "POST" => {
                    let is_save =
                        request.target.as_ref().is_some_and(|it| it.strategy < Strategy::OnlineOnly);
                    under_way.extend(is_save.then_some(*id));
                }
                What::Ended { id, .. } => _ = under_way.remove(id),
                _ => {}
            }
        }
        let states = [(UNSENT, !unsent.is_empty()), (UNDER_WAY, !under_way.is_empty())];
        for (state, _) in states.into_iter().filter(|(_, holds)| *holds) {
            reached.extend(event_of(&step.act).map(|event| (event, state)));
        }
    }
    reached
}
