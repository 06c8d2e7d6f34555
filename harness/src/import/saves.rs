//! Tells the user's saves from the client's resends, which look the same on the line but for their values.

use std::collections::{BTreeMap, HashSet};

use wls_mock::Params;

use super::events::Call;
use super::fate::Fate;

#[derive(Default)]
struct Slot {
    latest: Option<u64>,
    /// Values that the backend was not seen to confirm.
    unsent: HashSet<Option<u64>>,
}

/// By resource and real parameters.
#[derive(Default)]
pub struct Saves(BTreeMap<(&'static str, Params), Slot>);

impl Saves {
    /// Notes a write, and says whether it is a new save.
    pub fn is_new(&mut self, call: &Call, line_is_up: bool) -> bool {
        let slot = self.0.entry((&call.operation.resource, call.params.clone())).or_default();
        let is_new = match call.value {
            Some(_) => slot.latest != call.value && !slot.unsent.contains(&call.value),
            None => call.by_page || slot.unsent.is_empty(),
        };
        if is_new {
            slot.latest = call.value;
        }
        let arrived =
            call.ending.map_or(line_is_up, |ending| matches!(ending.fate, Fate::Answered | Fate::Duplicated));
        if !arrived {
            slot.unsent.insert(call.value);
        } else if slot.latest == call.value {
            slot.unsent.remove(&call.value);
        }
        is_new
    }

    pub fn is_unsent(&self, call: &Call) -> bool {
        let slot = self.0.get(&(call.operation.resource.as_str(), call.params.clone()));
        slot.is_some_and(|slot| slot.unsent.contains(&slot.latest))
    }
}
