//! What each notebook held for each URL, commit by commit.

use std::collections::{BTreeMap, HashMap};

use super::{Moment, RequestExt, Timeline, Traffic};
use crate::history::{Entry, Payload, Request, What};

/// All records for one URL after one commit.
#[derive(Clone, Default)]
pub struct State<'h> {
    pub event: usize,
    pub moment: Moment,
    /// With their keys, the latest write last. A conforming client has at most one.
    pub entries: Vec<(&'h str, &'h Entry)>,
    pub outbox: Vec<(&'h str, &'h Entry)>,
}

static NOTHING: State = State { event: 0, moment: 0, entries: Vec::new(), outbox: Vec::new() };

pub fn data(entry: &Entry) -> &Payload {
    entry.data.as_ref().unwrap_or(&Payload::Empty)
}

impl<'h> State<'h> {
    pub fn entry(&self) -> Option<&'h Entry> {
        self.entries.last().map(|(_, entry)| *entry)
    }

    pub fn records(&self) -> impl Iterator<Item = &'h Entry> {
        self.entries.iter().chain(&self.outbox).map(|(_, entry)| *entry)
    }

    /// The record that a read should be answered from.
    pub fn current(&self) -> Option<&'h Entry> {
        self.records().last()
    }

    pub fn unsent(&self) -> impl Iterator<Item = &'h Entry> {
        self.records().filter(|entry| entry.dirty == Some(true))
    }

    pub fn is_dirty(&self) -> bool {
        self.unsent().next().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.current().is_none()
    }
}

/// The states of one URL on one notebook, in order.
#[derive(Clone, Copy)]
pub struct Slot<'a, 'h>(pub &'a [State<'h>]);

impl<'a, 'h> Slot<'a, 'h> {
    /// As it stood at the end of this moment.
    pub fn at(self, moment: Moment) -> &'a State<'h> {
        self.0[..self.0.partition_point(|state| state.moment <= moment)].last().unwrap_or(&NOTHING)
    }

    pub fn commits(self, from: Moment, until: Moment) -> &'a [State<'h>] {
        let begun = &self.0[..self.0.partition_point(|state| state.moment <= until)];
        &begun[begun.partition_point(|state| state.moment < from)..]
    }

    /// Every state that something during these moments can have seen.
    pub fn during(self, from: Moment, until: Moment) -> impl Iterator<Item = &'a State<'h>> + Clone {
        std::iter::once(self.at(from - 1)).chain(self.commits(from, until))
    }

    /// The states that stood at the end of a moment. Only these are exact.
    pub fn settled(self) -> impl Iterator<Item = &'a State<'h>> {
        self.0.chunk_by(|one, next| one.moment == next.moment).filter_map(<[_]>::last)
    }
}

#[derive(Default)]
pub struct Store<'h> {
    slots: BTreeMap<(u32, &'h str), Vec<State<'h>>>,
    /// A request for each URL that was asked for.
    requests: HashMap<&'h str, &'h Request>,
    /// Records filed under something that nobody asked for, by their data: the event and the key.
    pub misfiled: HashMap<&'h Payload, (usize, &'h str)>,
    pub any_record: bool,
    any_json: bool,
}

impl<'h> Store<'h> {
    pub fn new(time: &Timeline<'h>, traffic: &Traffic<'h>) -> Self {
        let mut store = Self::default();
        let calls = traffic.calls.iter().map(|call| call.request);
        for request in calls.chain(traffic.trips.iter().map(|trip| trip.request)) {
            for url in [&request.url, request.key()] {
                let known = store.requests.entry(url).or_insert(request);
                if known.target.is_none() {
                    *known = request;
                }
            }
        }
        let mut filed = HashMap::new();
        for (event, moment, what) in time.each() {
            let What::Committed { changes, .. } = what else { continue };
            let notebook = time.events[event].notebook;
            for change in changes {
                let key = change.key.as_str();
                if let Some(url) = filed.remove(&(notebook, change.outbox, key)) {
                    store.records(notebook, url, event, moment, change.outbox).retain(|(old, _)| *old != key);
                }
                let Some(entry) = &change.entry else { continue };
                store.any_record = true;
                if let Some(url) = entry.url.as_deref().filter(|url| store.requests.contains_key(url)) {
                    store.any_json |= matches!(data(entry), Payload::Json(_));
                    filed.insert((notebook, change.outbox, key), url);
                    store.records(notebook, url, event, moment, change.outbox).push((key, entry));
                } else if !data(entry).is_empty() {
                    store.misfiled.insert(data(entry), (event, key));
                }
            }
        }
        store
    }

    fn records(
        &mut self,
        notebook: u32,
        url: &'h str,
        event: usize,
        moment: Moment,
        outbox: bool,
    ) -> &mut Vec<(&'h str, &'h Entry)> {
        let states = self.slots.entry((notebook, url)).or_default();
        if states.last().is_none_or(|last| last.event != event) {
            states.push(State { event, moment, ..states.last().cloned().unwrap_or_default() });
        }
        let last = states.len() - 1;
        if outbox { &mut states[last].outbox } else { &mut states[last].entries }
    }

    pub fn request(&self, url: &str) -> Option<&'h Request> {
        self.requests.get(url).copied()
    }

    /// Why nothing can be concluded from the store, if that is so.
    pub fn unreadable(&self) -> Option<&'static str> {
        if !self.any_record {
            Some("nothing was ever seen in the store that the profile names")
        } else if self.slots.is_empty() {
            Some("no key in the store is the URL of a request")
        } else if !self.any_json {
            Some("no entry's payload could be read; the profile may need other `fields`, or `decode`")
        } else {
            None
        }
    }

    /// A client may file a request under its URL or under the contract's spelling of it.
    pub fn slot(&self, notebook: u32, request: &'h Request) -> Slot<'_, 'h> {
        let states = |url| self.slots.get(&(notebook, url));
        Slot(states(request.url.as_str()).or_else(|| states(request.key())).map_or(&[], Vec::as_slice))
    }

    /// Every notebook and URL that ever had a record, with a request for that URL.
    pub fn slots(&self) -> impl Iterator<Item = (u32, &'h Request, Slot<'_, 'h>)> {
        self.slots.iter().map(|((notebook, url), states)| (*notebook, self.requests[url], Slot(states)))
    }

    /// The slots on one notebook that the concept wants kept.
    pub fn kept_on(&self, notebook: u32) -> impl Iterator<Item = (&'h Request, Slot<'_, 'h>)> {
        let kept = self.slots().filter(move |(on, request, _)| *on == notebook && request.is_stored());
        kept.map(|(_, request, slot)| (request, slot))
    }
}
