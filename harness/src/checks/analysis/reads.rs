//! Each read by a page, with what the store and the backend had to offer it.

use std::collections::HashSet;

use super::{Call, Fate, Record, RequestExt, Slot, State, Trip, data, is_success};
use crate::history::{Entry, Payload, Strategy};

pub struct Read<'a, 'h> {
    pub call: &'a Call<'h>,
    pub strategy: Strategy,
    pub notebook: u32,
    pub slot: Slot<'a, 'h>,
    /// The store as the read found it.
    pub before: &'a State<'h>,
    /// All trips for this object meanwhile, whoever caused them: a client may share one among several reads.
    pub fetches: Vec<&'a Trip<'h>>,
    pub backend: Backend,
    /// This very read caused a trip.
    pub asked_backend: bool,
    /// A save of the object was being made or on its way.
    pub written: bool,
}

/// What the backend had said by the time that the page got its answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    NotAsked,
    Answered,
    Failed,
    Deceived,
    /// Several trips ended differently, or one was faked.
    Unclear,
}

impl<'a, 'h> Read<'a, 'h> {
    /// Reads that went through the worker and came to an end.
    pub fn all(record: &'a Record<'h>) -> Vec<Self> {
        let trips = &record.traffic.trips;
        let origins: HashSet<_> = trips.iter().filter_map(|trip| trip.origin).collect();
        let calls = record.traffic.calls.iter().enumerate();
        let reads = calls.filter(|(_, call)| call.by_page() && call.request.is_read() && call.end.is_some());
        let reads = reads.filter(|(_, call)| !call.bypassed && call.restarted.is_none());
        let read = |(index, call): (usize, &'a Call<'h>)| {
            let notebook = record.time.world(call.from).notebook;
            let slot = record.store.slot(notebook, call.request);
            let fetches: Vec<_> = record.fetches(notebook, call.request, call.from, call.until).collect();
            let said = |trip: &&Trip| match trip.fate {
                _ if trip.until > call.until => Backend::Failed,
                Fate::Succeeded => Backend::Answered,
                Fate::Failed => Backend::Failed,
                Fate::Deceived => Backend::Deceived,
                Fate::Faked | Fate::Unheard => Backend::Unclear,
            };
            let backend = fetches
                .iter()
                .map(said)
                .reduce(|one, other| if one == other { one } else { Backend::Unclear });
            Self {
                call,
                strategy: call.request.strategy(),
                notebook,
                slot,
                before: slot.at(call.from - 1),
                backend: backend.unwrap_or(Backend::NotAsked),
                asked_backend: origins.contains(&index)
                    || fetches.iter().any(|trip| trip.origin.is_none() && trip.from == call.from),
                fetches,
                written: record.saves.active(notebook, call.request, call.from, call.until).next().is_some(),
            }
        };
        reads.map(read).collect()
    }

    pub fn states(&self) -> impl Iterator<Item = &'a State<'h>> + Clone {
        self.slot.during(self.call.from, self.call.until)
    }

    pub fn after(&self) -> &'a State<'h> {
        self.slot.at(self.call.until)
    }

    /// The entry that the read found, if there was one all along.
    pub fn stored(&self) -> Option<&'h Entry> {
        self.before.current().filter(|_| !self.states().any(State::is_empty))
    }

    /// A failure was stored, which is `read.failure`'s affair, and the page got just that.
    pub fn repeats_a_failure(&self) -> bool {
        let status = self.stored().and_then(|entry| entry.status).filter(|status| !is_success(*status));
        status.is_some() && !self.before.is_dirty() && status == self.call.reply.map(|reply| reply.status)
    }

    pub fn nothing_stored(&self) -> bool {
        self.states().all(State::is_empty)
    }

    /// Only the store can have answered it.
    pub fn without_backend(&self) -> bool {
        matches!(self.backend, Backend::NotAsked | Backend::Failed)
    }

    pub fn is_fetched(&self, payload: &Payload) -> bool {
        self.fetches.iter().any(|trip| trip.data() == Some(payload))
    }

    pub fn is_stored(&self, payload: &Payload) -> bool {
        self.states().flat_map(State::records).any(|entry| data(entry) == payload)
    }

    /// The event that a finding points at.
    pub fn end(&self) -> usize {
        self.call.end.unwrap_or(self.call.event)
    }
}
