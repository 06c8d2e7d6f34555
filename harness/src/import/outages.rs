//! Tells an outage of the whole line from the failure of single requests.

use std::collections::HashSet;

use super::events::{Event, What};
use super::fate::Fate;

const HEARTBEAT: &str = "lastseen";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line {
    Up,
    Down(Fate),
}

/// The state of the line at each event. An outage lasts from its first failure until the next other ending.
pub fn line_at(events: &[Event]) -> Vec<Line> {
    let witnesses = events.iter().enumerate().filter_map(|(index, event)| match &event.what {
        What::Call(call) => Some((index, call.operation, call.ending?.fate)),
        What::Login | What::PageLoad => None,
    });
    let witnesses: Vec<_> = witnesses.collect();
    let mut runs = witnesses.chunk_by(|one, next| one.2 == next.2).peekable();
    let mut line = vec![Line::Up; events.len()];
    while let Some(run) = runs.next() {
        let (first, _, fate) = run[0];
        let services: HashSet<_> = run.iter().map(|(_, operation, _)| &operation.service).collect();
        let is_broad =
            services.len() > 1 || run.iter().any(|(_, operation, _)| operation.resource == HEARTBEAT);
        let is_outage = match fate {
            Fate::Disconnected => true,
            Fate::Reset | Fate::Hung | Fate::Portal | Fate::Gateway(_) | Fate::Status(500..) => is_broad,
            _ => false,
        };
        if is_outage {
            line[first..runs.peek().map_or(events.len(), |next| next[0].0)].fill(Line::Down(fate));
        }
    }
    line
}
