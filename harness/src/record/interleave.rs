//! Puts the observations of one moment into an order that a reader can follow.

use std::collections::{BTreeMap, HashSet, VecDeque};

use crate::stage::observation::{Observation, Seen};
use crate::stage::protocol::AgentEvent;

/// Keeps each witness's own order, puts a request before whatever refers to it, and otherwise goes by real time.
pub fn interleave(observations: Vec<Observation>) -> Vec<Observation> {
    let mut untold: HashSet<String> = observations.iter().filter_map(introduces).map(str::to_owned).collect();
    let mut ordered = Vec::with_capacity(observations.len());
    let mut queues: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
    for observation in observations {
        queues.entry(observation.witness).or_default().push_back(observation);
    }
    loop {
        let rank = |head: &Observation| {
            (refers_to(head).is_some_and(|tag| untold.contains(tag)), (head.stamp * 1000.0) as i64)
        };
        let next = queues.values_mut().filter(|queue| !queue.is_empty()).min_by_key(|queue| rank(&queue[0]));
        let Some(observation) = next.and_then(VecDeque::pop_front) else { return ordered };
        if let Some(tag) = introduces(&observation) {
            untold.remove(tag);
        }
        ordered.push(observation);
    }
}

fn introduces(observation: &Observation) -> Option<&str> {
    match &observation.seen {
        Seen::Agent(_, AgentEvent::Asked { tag, .. }) => Some(tag),
        _ => None,
    }
}

fn refers_to(observation: &Observation) -> Option<&str> {
    match &observation.seen {
        Seen::Agent(_, AgentEvent::Asked { parent: tag, .. }) | Seen::Arrived { tag, .. } => tag.as_deref(),
        _ => None,
    }
}
