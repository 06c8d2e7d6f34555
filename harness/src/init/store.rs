//! Finds the store and its fields, by looking for what is known to be in it.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::client::Client;
use crate::history::{Asker, Entry, History, Payload, What};
use crate::pattern;
use crate::profile::store::{CACHE_API, Store, plain, unpacked};
use crate::record::{key_text, request_url};
use crate::stage::protocol::DumpedStore;

const DEEPEST_FIELD: usize = 3;

/// The history's last two saves are one that the backend took, and one that was made offline.
pub struct Evidence<'a> {
    pub history: &'a History,
    pub offline: Vec<DumpedStore>,
    /// After the line has returned.
    pub synced: Vec<DumpedStore>,
}

pub struct Found {
    /// As under a profile's `store`.
    pub keys: Map<String, Value>,
    /// No payload is as it was sent.
    pub is_encoded: bool,
}

pub fn find(evidence: &Evidence, client: &Client) -> Option<Found> {
    let known = Known::new(evidence.history, client)?;
    let mut shelves: Vec<_> = evidence.offline.iter().filter_map(|dumped| known.shelf(dumped)).collect();
    // A log of the saves, or a list of URLs for expiry, has no payloads or fewer.
    shelves.sort_by_cached_key(|shelf| std::cmp::Reverse((shelf.data(&known).2, shelf.records.len())));
    let is_emptied = |shelf: &Shelf| {
        let later = evidence
            .synced
            .iter()
            .filter(|it| it.database == shelf.dumped.database && it.store == shelf.dumped.store);
        later.filter_map(|dumped| known.shelf(dumped)).all(|later| !later.records.contains_key(known.unsent))
    };
    let is_outbox = |shelf: &Shelf| {
        shelf.records.contains_key(known.unsent)
            && !shelf.records.contains_key(known.sent)
            && (shelf.records.len() == 1 || is_emptied(shelf))
    };
    let (outboxes, stores): (Vec<_>, Vec<_>) = shelves.into_iter().partition(is_outbox);
    let mut found = match stores.first() {
        Some(store) => store.describe(&known),
        None => Found { keys: object([("cache-api", true.into())]), is_encoded: false },
    };
    let has_flag = stores.first().is_some_and(|store| store.flag(&known).is_some());
    if let Some(outbox) = outboxes.first().filter(|_| !has_flag).map(|outbox| outbox.describe(&known)) {
        found.is_encoded |= outbox.is_encoded;
        found.keys.insert("outbox".into(), outbox.keys.into());
    }
    (!stores.is_empty() || !outboxes.is_empty()).then_some(found)
}

fn object<const N: usize>(pairs: [(&str, Value); N]) -> Map<String, Value> {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// What went over the line.
struct Known<'a> {
    client: &'a Client,
    urls: BTreeSet<String>,
    payloads: Vec<&'a Payload>,
    sent: &'a str,
    unsent: &'a str,
    /// In milliseconds since 1970.
    times: std::ops::RangeInclusive<i64>,
}

/// One object store, with its records by the URL that each stands for.
struct Shelf<'a> {
    dumped: &'a DumpedStore,
    /// Where the URL is, if not in the key.
    url: Option<String>,
    records: BTreeMap<String, &'a Value>,
    other_keys: Vec<String>,
}

impl<'a> Known<'a> {
    fn new(history: &'a History, client: &'a Client) -> Option<Self> {
        let (mut urls, mut payloads, mut saves) = (BTreeSet::new(), Vec::new(), Vec::new());
        for event in &history.events {
            match &event.what {
                What::Asked { request, by, .. } => {
                    urls.insert(request.url.clone());
                    payloads.extend([&request.body].into_iter().chain(&request.read_back));
                    saves.extend((*by == Asker::Harness && request.method != "GET").then_some(&request.url));
                }
                What::Ended { reply: Some(reply), .. } => payloads.extend(&reply.body),
                _ => {}
            }
        }
        payloads.retain(|payload| matches!(payload, Payload::Json(_)));
        let [sent, unsent] = *saves.last_chunk()?;
        let times = history.started..=history.started + history.events.last()?.at;
        Some(Self { client, urls, payloads, sent, unsent, times })
    }

    /// Reads a record as a profile with these keys would.
    fn reader(&self, keys: Value) -> impl Fn(&Value) -> Entry {
        let store: Store = serde_json::from_value(keys).expect("these are a store's keys");
        move |record| store.read("", record, self.client.election.time_zone())
    }

    fn shelf<'d>(&self, dumped: &'d DumpedStore) -> Option<Shelf<'d>> {
        let shelf = |url: Option<String>| {
            let (mut records, mut other_keys) = (BTreeMap::new(), Vec::new());
            for (key, record) in &dumped.records {
                let spelling = match &url {
                    Some(pointer) => unpacked(record).pointer(pointer).map(plain),
                    None => Some(key_text(key)),
                };
                match spelling.and_then(|it| request_url(&it, &self.client.profile.api, &self.urls)) {
                    Some(url) => _ = records.insert(url, record),
                    None => other_keys.push(key_text(key)),
                }
            }
            Shelf { dumped, url, records, other_keys }
        };
        let is_text = |pointer: &String| {
            dumped
                .records
                .iter()
                .any(|(_, record)| unpacked(record).pointer(pointer).is_some_and(Value::is_string))
        };
        let fields = pointers(dumped.records.iter().map(|(_, record)| record)).into_iter().filter(is_text);
        let shelves = fields.map(Some).chain([None]).map(shelf);
        shelves.max_by_key(|shelf| shelf.records.len()).filter(|shelf| !shelf.records.is_empty())
    }
}

/// Those of the whole record, its fields, and theirs.
fn pointers<'v>(records: impl Iterator<Item = &'v Value>) -> BTreeSet<String> {
    fn collect(value: &Value, pointer: String, found: &mut BTreeSet<String>) {
        let fields = value.as_object().into_iter().flatten().filter(|(name, _)| !name.starts_with('$'));
        for (name, field) in fields.filter(|_| pointer.matches('/').count() < DEEPEST_FIELD) {
            collect(field, format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), found);
        }
        found.insert(pointer);
    }
    let mut found = BTreeSet::new();
    records.for_each(|record| collect(&unpacked(record), String::new(), &mut found));
    found
}

impl Shelf<'_> {
    fn pointers(&self) -> BTreeSet<String> {
        pointers(self.records.values().copied())
    }

    fn count(&self, known: &Known, keys: Value, holds: impl Fn(Entry) -> bool) -> usize {
        let read = known.reader(keys);
        self.records.values().filter(|record| holds(read(record))).count()
    }

    /// Where the payload is, whether as base64, and in how many records it was recognised.
    fn data(&self, known: &Known) -> (String, bool, usize) {
        let choices =
            self.pointers().into_iter().flat_map(|pointer| [(pointer.clone(), true), (pointer, false)]);
        let counted = choices.map(|(pointer, base64)| {
            let is_known = |entry: Entry| entry.data.is_some_and(|data| known.payloads.contains(&&data));
            let count =
                self.count(known, json!({ "base64": base64, "fields": { "data": pointer } }), is_known);
            (pointer, base64, count)
        });
        let best = counted.max_by_key(|(.., count)| *count).filter(|(.., count)| *count > 0);
        best.unwrap_or_else(|| (self.bulkiest_field(), false, 0))
    }

    fn bulkiest_field(&self) -> String {
        let size = |pointer: &String| -> usize {
            let sizes = self
                .records
                .values()
                .map(|record| unpacked(record).pointer(pointer).map_or(0, |it| plain(it).len()));
            sizes.sum()
        };
        let fields = self
            .pointers()
            .into_iter()
            .filter(|it| it.matches('/').count() == 1 && Some(it) != self.url.as_ref());
        fields.max_by_key(size).unwrap_or_default()
    }

    fn beside_data(&self, known: &Known) -> Vec<String> {
        let (data, ..) = self.data(known);
        self.pointers().into_iter().filter(|it| *it != data && !it.starts_with(&format!("{data}/"))).collect()
    }

    /// The keys that make the offline save dirty, and nothing else.
    fn flag(&self, known: &Known) -> Option<Value> {
        let unsent = self.records.get(known.unsent)?;
        let mut pointers = self.beside_data(known);
        pointers.sort_by_key(|pointer| !pattern!(r"(?i)dirty|sync|pending|sent|state").is_match(pointer));
        let flags = pointers
            .iter()
            .flat_map(|it| [json!({ "fields": { "dirty": it } }), json!({ "fields": { "clean": it } })]);
        let states = pointers.iter().filter_map(|pointer| {
            let record = unpacked(unsent);
            let state =
                record.pointer(pointer)?.as_str().filter(|it| pattern!(r"^[A-Za-z_-]+$").is_match(it))?;
            Some(json!({ "dirty-when": [state], "fields": { "dirty": pointer } }))
        });
        flags.chain(states).find(|keys| {
            let read = known.reader(keys.clone());
            let is_dirty = |url| self.records.get(url).is_some_and(|record| read(record).dirty == Some(true));
            let dirty = self.count(known, keys.clone(), |entry| entry.dirty == Some(true));
            is_dirty(known.unsent) && !is_dirty(known.sent) && 2 * dirty < self.records.len()
        })
    }

    fn describe(&self, known: &Known) -> Found {
        if [&self.dumped.database, &self.dumped.store] == CACHE_API {
            return Found { keys: object([("cache-api", true.into())]), is_encoded: false };
        }
        let ((data, base64, recognised), pointers) = (self.data(known), self.beside_data(known));
        // By its values, and by its name where several fit or none does.
        let best = |field: &str, name: &Regex, fits: &dyn Fn(Entry) -> bool| {
            let ranked = pointers.iter().map(|pointer| {
                (
                    self.count(known, json!({ "fields": { field: pointer } }), fits),
                    name.is_match(pointer),
                    pointer,
                )
            });
            let best = ranked.filter(|(count, is_named, _)| *count > 0 || *is_named).max();
            best.map(|(.., pointer)| (field.to_owned(), json!(pointer)))
        };
        let is_json = |entry: Entry| entry.content_type.is_some_and(|it| it.starts_with("application/json"));
        let is_timely = |entry: Entry| entry.timestamp.is_some_and(|it| known.times.contains(&it));
        let is_status = |entry: Entry| matches!(entry.status, Some(200 | 201 | 204));

        let mut keys =
            object([("database", json!(self.dumped.database)), ("name", json!(self.dumped.store))]);
        let mut fields = object([("data", json!(data))]);
        fields.extend(self.url.clone().map(|url| ("url".into(), url.into())));
        fields.extend(best("content-type", pattern!(r"(?i)content.?type$"), &is_json));
        fields.extend(best("timestamp", pattern!(r"(?i)timestamp$"), &is_timely));
        fields.extend(best("status", pattern!(r"(?i)http.?status$"), &is_status));
        match self.flag(known) {
            Some(mut flag) => {
                fields.extend(flag["fields"].as_object().cloned().unwrap_or_default());
                keys.extend(flag.get_mut("dirty-when").map(|names| ("dirty-when".into(), names.take())));
            }
            None => fields.extend(best("dirty", pattern!(r"(?i)dirty$"), &|_| false)),
        }
        keys.insert("fields".into(), fields.into());
        keys.extend(base64.then(|| ("base64".into(), true.into())));
        // Numbered keys stand for other records in another run.
        if !self.other_keys.is_empty() && self.url.is_none()
            || self.other_keys.iter().any(|it| it.parse::<f64>().is_err())
        {
            keys.insert("ignore-keys".into(), json!(self.other_keys));
        }
        Found { keys, is_encoded: recognised == 0 }
    }
}
