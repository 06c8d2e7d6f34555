//! The record of the latest requests: what arrived, what was applied, and what was answered.

mod event;
mod har;

use std::{borrow::Cow, collections::VecDeque, sync::Arc};

use bytes::Bytes;
pub use event::{Event, Outcome};
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::{
    Report, User,
    message::{JSON, Request},
};

/// A polling station's day takes about half of this.
pub const DEFAULT_ENTRIES: usize = 4_000;
/// For the URLs and bodies of all entries together.
pub const MAX_BYTES: usize = 16 << 20;
/// How much of one body is kept.
pub const MAX_BODY: usize = 64 << 10;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Entry {
    pub id: u64,
    pub arrived: Timestamp,
    #[serde(serialize_with = "as_text")]
    pub method: http::Method,
    /// Path and query.
    pub url: Box<str>,
    #[serde(serialize_with = "by_name")]
    pub user: Option<Arc<User>>,
    pub operation: Option<&'static str>,
    pub resource: Option<&'static str>,
    pub request: Excerpt,
    /// The name of the rule that fired.
    pub rule: Option<Arc<str>>,
    /// How often it was stored.
    pub applied: u32,
    pub report: Option<Box<Report>>,
    /// Absent while the request waits.
    pub ended: Option<Timestamp>,
    /// Absent if the client got none.
    pub answer: Option<Answer>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Answer {
    pub status: u16,
    pub genuine: bool,
    pub content_type: Option<Cow<'static, str>>,
    pub body: Excerpt,
}

/// The beginning of a body.
#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    #[serde(serialize_with = "lossy")]
    pub text: Bytes,
    /// Of the whole body.
    pub size: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Journal {
    pub version: u32,
    /// How many of the oldest entries have been dropped to stay within the limits.
    pub dropped: u64,
    pub entries: Vec<Entry>,
}

pub(crate) fn as_text<S: Serializer>(
    value: &impl std::fmt::Display,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn by_name<S: Serializer>(user: &Option<Arc<User>>, serializer: S) -> Result<S::Ok, S::Error> {
    user.as_ref().map(|user| &user.name).serialize(serializer)
}

fn lossy<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

impl Excerpt {
    /// A copy, as a slice would keep the connection's whole buffer alive.
    fn of(body: &[u8]) -> Self {
        Self { text: Bytes::copy_from_slice(&body[..body.len().min(MAX_BODY)]), size: body.len() }
    }

    /// For a body with an allocation of its own, which mostly the store holds anyway.
    fn sharing(body: &Bytes) -> Self {
        if body.len() > MAX_BODY { Self::of(body) } else { Self { text: body.clone(), size: body.len() } }
    }
}

impl Entry {
    pub(crate) fn new(request: &Request) -> Self {
        Self {
            id: 0,
            arrived: request.at,
            method: request.head.method.clone(),
            url: request.url().into(),
            user: request.user.clone(),
            operation: request.operation().map(|operation| operation.id.as_str()),
            resource: request.operation().map(|operation| operation.resource.as_str()),
            request: Excerpt::of(&request.body),
            rule: None,
            applied: 0,
            report: None,
            ended: None,
            answer: None,
            notes: Vec::new(),
        }
    }

    fn weight(&self) -> usize {
        let answer = self.answer.as_ref().map_or(0, |answer| answer.body.text.len());
        let report = self.report.as_ref().map_or(0, |report| report.figures.len() * 4096);
        self.url.len()
            + self.request.text.len()
            + answer
            + report
            + self.notes.iter().map(String::len).sum::<usize>()
    }
}

impl Answer {
    /// `is_stored` says that the body is one of the mock's own services, and no part of another server's answer.
    pub(crate) fn of(outcome: Outcome, is_stored: bool) -> Option<Self> {
        let Outcome::Answer { status, content_type, body, genuine } = outcome else { return None };
        let content_type =
            content_type.map(|kind| if kind == JSON { JSON.into() } else { kind.to_owned().into() });
        let body = if is_stored && genuine { Excerpt::sharing(body) } else { Excerpt::of(body) };
        Some(Self { status, genuine, content_type, body })
    }
}

/// The bounded store behind [`Journal`]. Ids rise by one, so an entry is found by its offset.
pub(crate) struct Ring {
    most_entries: usize,
    entries: VecDeque<Entry>,
    last_id: u64,
    dropped: u64,
    weight: usize,
}

impl Ring {
    pub fn new(most_entries: usize) -> Self {
        Self { most_entries, entries: VecDeque::new(), last_id: 0, dropped: 0, weight: 0 }
    }

    pub fn push(&mut self, mut entry: Entry) -> u64 {
        self.last_id += 1;
        entry.id = self.last_id;
        self.weight += entry.weight();
        self.entries.push_back(entry);
        self.trim();
        self.last_id
    }

    pub fn update(&mut self, id: u64, change: impl FnOnce(&mut Entry)) {
        let index = self.entries.len().checked_sub((self.last_id - id) as usize + 1);
        if let Some(entry) = index.map(|index| &mut self.entries[index]) {
            self.weight -= entry.weight();
            change(entry);
            self.weight += entry.weight();
            self.trim();
        }
    }

    fn trim(&mut self) {
        while self.entries.len() > self.most_entries || self.weight > MAX_BYTES {
            self.weight -= self.entries.pop_front().map_or(self.weight, |entry| entry.weight());
            self.dropped += 1;
        }
    }

    /// The newest `limit` entries that are `wanted`, oldest first.
    pub fn read(&self, limit: usize, wanted: impl Fn(&Entry) -> bool) -> Journal {
        let mut entries: Vec<_> =
            self.entries.iter().rev().filter(|entry| wanted(entry)).take(limit).cloned().collect();
        entries.reverse();
        Journal { version: 1, dropped: self.dropped, entries }
    }

    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::new(self.most_entries) };
    }
}
