//! One notebook's entries, kept up to date from what the agents report.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Secrets;
use super::keys::{key_text, request_url};
use crate::history::{Change, Entry};
use crate::profile::api::Api;
use crate::profile::store::Store;
use crate::stage::protocol::{DumpedStore, Op, Write};

struct Record {
    key: Value,
    value: Value,
    entry: Entry,
}

/// By whether it is in the outbox, and by key.
#[derive(Default)]
pub struct Mirror(BTreeMap<(bool, String), Record>);

/// What is needed to make an entry of a record.
pub struct Reading<'a> {
    pub store: &'a Store,
    pub api: &'a Api,
    pub zone: &'a jiff::tz::TimeZone,
    pub secrets: &'a Secrets,
    /// Every URL that the client has asked for.
    pub urls: &'a BTreeSet<String>,
}

impl Mirror {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values().map(|record| &record.entry)
    }

    pub fn by_key(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.0.iter().map(|((_, key), record)| (key.as_str(), &record.entry))
    }

    pub fn apply(&mut self, write: Write, reading: &Reading) -> Vec<Change> {
        let Some((outbox, place)) = reading.store.find(&write.database, &write.store) else {
            return Vec::new();
        };
        let key = key_text(&write.key);
        let removal =
            |(outbox, key): (bool, String)| Change { key: reading.secrets.scrub(&key), outbox, entry: None };
        match write.op {
            Op::Put if !place.ignore_keys.contains(&key) => {
                let mut entry =
                    place.read(&key, write.decoded.as_ref().unwrap_or(&write.value), reading.zone);
                let url = entry.url.and_then(|spelling| request_url(&spelling, reading.api, reading.urls));
                entry.url = url.map(|url| reading.secrets.scrub(&url));
                entry.data = entry.data.map(|data| reading.secrets.scrub_payload(data));
                if reading.store.outbox.is_some() {
                    entry.dirty = Some(outbox || entry.dirty.unwrap_or_default());
                }
                self.0.insert(
                    (outbox, key.clone()),
                    Record { key: write.key, value: write.value, entry: entry.clone() },
                );
                vec![Change { key: reading.secrets.scrub(&key), outbox, entry: Some(entry) }]
            }
            Op::Delete => {
                self.0.remove_entry(&(outbox, key)).map(|(slot, _)| removal(slot)).into_iter().collect()
            }
            Op::Clear => {
                let slots: Vec<_> = self.0.keys().filter(|slot| slot.0 == outbox).cloned().collect();
                self.0.retain(|slot, _| slot.0 != outbox);
                slots.into_iter().map(removal).collect()
            }
            Op::Put | Op::Unknown => Vec::new(),
        }
    }

    /// The writes that would make the mirror equal to the dump.
    pub fn differences(&self, dump: &[DumpedStore], store: &Store) -> Vec<Write> {
        let mut writes = Vec::new();
        for (outbox, place) in [false, true].into_iter().zip(store.places()) {
            let mut write = |op, key: &Value, value: &Value| {
                let (database, store) = (place.database.clone(), place.name.clone());
                writes.push(Write {
                    op,
                    database,
                    store,
                    key: key.clone(),
                    value: value.clone(),
                    decoded: None,
                });
            };
            let dumped =
                dump.iter().filter(|dumped| dumped.database == place.database && dumped.store == place.name);
            let records: BTreeMap<_, _> = dumped
                .flat_map(|dumped| &dumped.records)
                .map(|record| (key_text(&record.0), record))
                .collect();
            for (_, record) in
                self.0.iter().filter(|(slot, _)| slot.0 == outbox && !records.contains_key(&slot.1))
            {
                write(Op::Delete, &record.key, &Value::Null);
            }
            for (text, (key, value)) in
                records.into_iter().filter(|(text, _)| !place.ignore_keys.contains(text))
            {
                if self.0.get(&(outbox, text)).is_none_or(|record| record.value != *value) {
                    write(Op::Put, key, value);
                }
            }
        }
        writes
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_in_a_key_is_removed_from_every_change() {
        let store = wls_mock::yaml::parse("{ database: d, name: s }", "test").unwrap();
        let mut secrets = Secrets::default();
        secrets.add("0123abcd");
        let (api, zone, urls) = (&Api::default(), &jiff::tz::TimeZone::UTC, &BTreeSet::new());
        let reading = Reading { store: &store, api, zone, secrets: &secrets, urls };
        let mut mirror = Mirror::default();
        for op in [Op::Put, Op::Delete, Op::Put, Op::Clear] {
            let key = json!("/api/auth-service/user?token=0123abcd");
            let write =
                Write { op, database: "d".into(), store: "s".into(), key, value: json!({}), decoded: None };
            let change = mirror.apply(write, &reading).remove(0);
            assert_eq!(change.key, "/api/auth-service/user?token=[removed]", "{op:?}");
            assert!(change.entry.is_none_or(|entry| entry.url == Some(change.key)));
        }
    }
}
