//! Numbers the values that were written, so that each can be followed from its save to the backend.

use std::collections::{BTreeSet, HashMap};

use super::rows::{Group, Item, Rows};
use crate::history::{Act, Entry, History, Payload, Realm, Request, Strategy, What};

#[derive(Default)]
pub struct Writes<'a> {
    pub all: Vec<Write<'a>>,
    by_value: HashMap<(&'a str, &'a Payload), usize>,
    by_url: HashMap<&'a str, usize>,
}

pub struct Write<'a> {
    /// Counted from 1.
    pub number: usize,
    pub name: &'a str,
    pub url: &'a str,
    pub value: &'a Payload,
    pub step: usize,
    pub story: Vec<Chapter>,
}

/// What happened to a write in one row, and in the following rows that tell the same.
pub struct Chapter {
    pub row: usize,
    pub at: i64,
    pub stages: BTreeSet<Stage>,
    pub times: usize,
}

/// In the order in which they are told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Saved,
    Resent,
    Dirty,
    Failed,
    Applied,
    Clean,
    Confirmed,
    Refused,
    Replaced { dirty: bool, by: Option<usize> },
    Removed { dirty: bool },
    Held,
    Superseded { by: usize },
    Missing,
}

impl<'a> Writes<'a> {
    pub fn new(history: &'a History, rows: &Rows<'a>) -> Self {
        let mut writes = Self::default();
        for group in &rows.groups {
            let Some(url) = group.url else { continue };
            let act = history.steps.get(group.step).map(|step| &step.act);
            for request in group.items.iter().filter_map(|item| item.request).filter(|r| is_entered(r, act)) {
                let next = writes.all.len() + 1;
                let number = *writes.by_value.entry((url, &request.body)).or_insert(next);
                if number == next {
                    let (name, value) = (rows.name(url), &request.body);
                    writes.all.push(Write { number, name, url, value, step: group.step, story: Vec::new() });
                    writes.by_url.insert(url, number);
                }
                if let Some(read_back) = &request.read_back {
                    writes.by_value.entry((url, read_back)).or_insert(number);
                }
            }
        }
        for (row, group) in rows.groups.iter().enumerate() {
            writes.tell(row, group);
        }
        writes
    }

    /// The write whose value this item carries.
    pub fn of(&self, group: &Group, item: &Item) -> Option<usize> {
        let url = group.url?;
        match (item.what, item.request) {
            (_, Some(request)) if request.method != "GET" => self.number(url, &request.body),
            (What::Answered { reply, .. }, _) => {
                self.number(url, reply.body.as_ref().filter(|body| !body.is_empty())?)
            }
            (What::BackendHolds { value, .. }, _) => self.number(url, value),
            _ => self.in_entry(url, item.change?.entry.as_ref().or(item.before)?),
        }
    }

    /// The last write to this URL up to a step.
    pub fn last(&self, url: &str, step: usize) -> Option<usize> {
        self.all.iter().rfind(|write| write.url == url && write.step <= step).map(|write| write.number)
    }

    fn number(&self, url: &str, value: &Payload) -> Option<usize> {
        self.by_value.get(&(url, value)).copied()
    }

    fn in_entry(&self, url: &str, entry: &Entry) -> Option<usize> {
        self.number(url, entry.data.as_ref()?)
    }

    fn tell(&mut self, row: usize, group: &Group) {
        let mut told = HashMap::<usize, BTreeSet<Stage>>::new();
        for (number, stage) in group.items.iter().flat_map(|item| self.stages(group, item)) {
            told.entry(number).or_default().insert(stage);
        }
        for (number, mut stages) in told {
            let story = &mut self.all[number - 1].story;
            if stages.contains(&Stage::Resent)
                && story.iter().all(|told| !told.stages.contains(&Stage::Saved))
            {
                stages.remove(&Stage::Resent);
                stages.insert(Stage::Saved);
            }
            // What the page is told about its own resend is not what the user was told.
            if stages.contains(&Stage::Resent) {
                stages.retain(|stage| ![Stage::Confirmed, Stage::Refused].contains(stage));
            }
            match story.last_mut() {
                Some(last) if last.stages == stages => last.times += 1,
                _ => story.push(Chapter { row, at: group.at, stages, times: 1 }),
            }
        }
    }

    fn stages(&self, group: &Group, item: &Item) -> Vec<(usize, Stage)> {
        let url = group.url.unwrap_or_default();
        let own = self.of(group, item);
        let in_page = matches!(item.realm, Some(Realm::Page(_)));
        let stage = match item.what {
            _ if item.request.is_some_and(|request| request.method == "GET") => None,
            What::Asked { parent: None, .. } => Some(Stage::Resent),
            What::Answered { reply, .. } if in_page && (200..300).contains(&reply.status) => {
                Some(Stage::Confirmed)
            }
            What::Answered { .. } | What::Failed { .. } if in_page => Some(Stage::Refused),
            What::Failed { .. } => Some(Stage::Failed),
            What::Applied { .. } => Some(Stage::Applied),
            What::Ended { reply, genuine, .. } => {
                (!genuine || reply.as_ref().is_none_or(|reply| reply.status >= 300)).then_some(Stage::Failed)
            }
            What::BackendHolds { .. } => {
                let Some(&last) = self.by_url.get(url) else { return Vec::new() };
                return match own {
                    Some(held) if held == last => vec![(last, Stage::Held)],
                    Some(held) => vec![(held, Stage::Held), (last, Stage::Superseded { by: held })],
                    None => vec![(last, Stage::Missing)],
                };
            }
            What::Committed { .. } => {
                let dirty = item.before.is_some_and(|entry| entry.dirty == Some(true));
                let Some(entry) = item.change.and_then(|change| change.entry.as_ref()) else {
                    return Vec::from_iter(own.map(|number| (number, Stage::Removed { dirty })));
                };
                let replaced =
                    item.before.and_then(|before| self.in_entry(url, before)).filter(|&old| Some(old) != own);
                let stored = if entry.dirty == Some(true) { Stage::Dirty } else { Stage::Clean };
                let replaced = replaced.map(|old| (old, Stage::Replaced { dirty, by: own }));
                return own.map(|number| (number, stored)).into_iter().chain(replaced).collect();
            }
            _ => None,
        };
        Vec::from_iter(own.zip(stage))
    }
}

/// A save or an Ergebnismeldung, as opposed to a read or a heartbeat.
fn is_entered(request: &Request, act: Option<&Act>) -> bool {
    let asked_for = matches!(act, Some(Act::Save { url, .. } | Act::Send { url, .. }) if *url == request.url);
    let is_data = request.target.as_ref().is_some_and(|target| {
        matches!(target.strategy, Strategy::OfflineFirst | Strategy::OnlineFirst)
            || target.resource == "ergebnismeldung"
    });
    request.method != "GET" && (asked_for || is_data)
}

impl Chapter {
    pub fn text(&self) -> String {
        let text = self.stages.iter().map(|stage| stage.text()).collect::<Vec<_>>().join(", ");
        if self.times > 1 { format!("{text} ({} times)", self.times) } else { text }
    }
}

impl Stage {
    fn text(self) -> String {
        let state = |dirty| if dirty { " while dirty" } else { "" };
        match self {
            Self::Saved => "saved".into(),
            Self::Resent => "sent again".into(),
            Self::Failed => "the request failed".into(),
            Self::Applied => "the backend took it".into(),
            Self::Dirty => "stored dirty".into(),
            Self::Clean => "stored clean".into(),
            Self::Confirmed => "confirmed to the page".into(),
            Self::Refused => "the page was told that it failed".into(),
            Self::Replaced { dirty, by: Some(by) } => {
                format!("replaced in the store by W{by}{}", state(dirty))
            }
            Self::Replaced { dirty, by: None } => format!("overwritten in the store{}", state(dirty)),
            Self::Removed { dirty } => format!("removed from the store{}", state(dirty)),
            Self::Held => "in the end the backend holds it".into(),
            Self::Superseded { by } => format!("in the end the backend holds the older W{by}"),
            Self::Missing => "in the end the backend does not hold it".into(),
        }
    }
}
