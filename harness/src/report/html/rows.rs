//! Sorts a history's events into the rows of a timeline: the reads of one URL in one moment are
//! one row and its writes another, since the order among the witnesses within a moment means nothing.

use std::collections::{HashMap, HashSet};

use crate::history::{Change, Entry, History, Realm, Request, RequestId, What};

/// An event, or one change of a commit.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub index: usize,
    pub what: &'a What,
    /// The request that it belongs to.
    pub request: Option<&'a Request>,
    /// Who made that request; absent on the backend's side.
    pub realm: Option<Realm>,
    pub change: Option<&'a Change>,
    /// What the change replaced.
    pub before: Option<&'a Entry>,
}

pub struct Group<'a> {
    pub step: usize,
    pub at: i64,
    /// Absent for what happens in the page alone.
    pub url: Option<&'a str>,
    pub items: Vec<Item<'a>>,
}

pub struct Rows<'a> {
    pub groups: Vec<Group<'a>>,
    names: HashMap<&'a str, &'a str>,
}

impl<'a> Rows<'a> {
    pub fn new(history: &'a History) -> Self {
        let mut canonical = HashMap::new();
        let mut names = HashMap::new();
        let mut written = HashSet::new();
        for event in &history.events {
            if let What::Asked { request, .. } | What::Arrived { request, .. } = &event.what
                && let Some(target) = &request.target
            {
                canonical.insert(request.url.as_str(), target.canonical.as_str());
                names.insert(target.canonical.as_str(), target.resource.as_str());
                if request.method != "GET" {
                    written.insert((event.moment, target.canonical.as_str()));
                }
            }
        }

        let mut reader = Reader::default();
        let mut groups: Vec<Group> = Vec::new();
        let mut open = HashMap::new();
        for (index, event) in history.events.iter().enumerate() {
            for (url, item) in reader.items(index, history) {
                let url = url.map(|url| canonical.get(url).copied().unwrap_or(url));
                let kind = url.is_none().then(|| std::mem::discriminant(item.what));
                let is_write = match item.request {
                    Some(request) => request.method != "GET",
                    None => url.is_some_and(|url| written.contains(&(event.moment, url))),
                };
                let row =
                    *open.entry((event.step, event.moment, url, kind, is_write)).or_insert(groups.len());
                if row == groups.len() {
                    groups.push(Group { step: event.step, at: event.at, url, items: Vec::new() });
                }
                groups[row].items.push(item);
            }
        }
        groups.sort_by_key(|group| group.step);
        Self { groups, names }
    }

    /// The resource's name, or else the URL itself.
    pub fn name(&self, url: &'a str) -> &'a str {
        self.names.get(url).copied().unwrap_or(url)
    }

    /// The row that shows this event; of a commit's rows, the one for `url`.
    pub fn find(&self, event: usize, url: Option<&str>) -> Option<usize> {
        let rows = (0..self.groups.len())
            .filter(|&row| self.groups[row].items.iter().any(|item| item.index == event));
        rows.min_by_key(|&row| self.groups[row].url != url)
    }
}

impl<'a> Group<'a> {
    pub fn request(&self) -> Option<&'a Request> {
        self.items.iter().find_map(|item| item.request)
    }
}

/// Remembers what later events refer back to.
#[derive(Default)]
struct Reader<'a> {
    asked: HashMap<RequestId, (&'a Request, Realm)>,
    arrived: HashMap<u64, &'a Request>,
    store: HashMap<(u32, bool, &'a str), &'a Entry>,
    logged: HashSet<(usize, &'a str)>,
}

impl<'a> Reader<'a> {
    fn items(&mut self, index: usize, history: &'a History) -> Vec<(Option<&'a str>, Item<'a>)> {
        let event = &history.events[index];
        let mut item =
            Item { index, what: &event.what, request: None, realm: None, change: None, before: None };
        match &event.what {
            What::Asked { id, realm, request, .. } => {
                self.asked.insert(*id, (request, *realm));
                (item.request, item.realm) = (Some(request), Some(*realm));
            }
            What::Answered { id, .. } | What::Failed { id, .. } => {
                (item.request, item.realm) = self.asked.get(id).copied().unzip();
            }
            What::Arrived { id, request, .. } => {
                self.arrived.insert(*id, request);
                item.request = Some(request);
            }
            What::Applied { id, .. } | What::Ended { id, .. } => item.request = self.arrived.get(id).copied(),
            What::BackendChanged { url, .. } | What::BackendHolds { url, .. } => {
                return vec![(Some(url), item)];
            }
            What::Committed { changes, .. } => {
                return changes.iter().map(|change| self.change(event.notebook, change, item)).collect();
            }
            // The console has them all; the timeline shows each error or dialog once in a step.
            What::Logged { level, text, .. }
                if !["error", "dialog"].contains(&level.as_str())
                    || !self.logged.insert((event.step, text)) =>
            {
                return Vec::new();
            }
            What::FaultFired { times: 1.., .. } => return Vec::new(),
            _ => {}
        }
        vec![(item.request.map(|request| request.url.as_str()), item)]
    }

    fn change(&mut self, notebook: u32, change: &'a Change, item: Item<'a>) -> (Option<&'a str>, Item<'a>) {
        let key = (notebook, change.outbox, change.key.as_str());
        let before = match &change.entry {
            Some(entry) => self.store.insert(key, entry),
            None => self.store.remove(&key),
        };
        let url = change.entry.as_ref().or(before).and_then(|entry| entry.url.as_deref());
        (Some(url.unwrap_or(&change.key)), Item { change: Some(change), before, ..item })
    }
}
