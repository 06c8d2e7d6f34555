//! Reads the unsent entries out of a notebook's browser profile. See `docs/debugging.md`.
//!
//! Only a browser can read its own files, so one is started on a copy of the databases, behind a proxy that
//! puts nothing through.

mod folder;

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::{self, Browser, Programs};
use crate::client::Client;
use crate::history::Entry;
use crate::profile::store::{CACHE_API, plain};
use crate::record::request_url;
use crate::stage::protocol::DumpedStore;
use crate::stage::{Agent, Switchboard};
pub use folder::{Family, Folder};

/// What one origin holds.
pub struct Holdings {
    pub origin: String,
    pub databases: Vec<String>,
    /// Absent if it lacks the client's store.
    pub entries: Option<usize>,
    /// Whether any entry says if it is sent. If none does, the profile may not fit.
    pub has_flags: bool,
    /// The oldest first.
    pub unsent: Vec<Unsent>,
}

pub struct Unsent {
    pub key: String,
    pub entry: Entry,
    /// Whole, in the encoding of `harness/agent/values.js`; in the clear unless there is a `problem`.
    pub record: Value,
    /// Why it could not be decoded. It may then be unknown whether it is unsent.
    pub problem: Option<String>,
}

/// `user` is what the profile's `decode` gets as the user record.
pub async fn read(
    folder: &Folder,
    client: &Client,
    user: &Value,
    programs: &Programs,
) -> Result<Vec<Holdings>, browser::Error> {
    let dead_end = Switchboard::open(programs.listen).await?;
    let browser =
        Browser::launch_on(programs, Some(dead_end.address()), |profile| folder.copy_into(profile)).await?;
    let reader = Reader { browser: &browser, client, user };
    let read_all = async {
        let mut all = Vec::new();
        for origin in folder.origins() {
            all.push(reader.read(origin).await?);
        }
        Ok(all)
    };
    let all = read_all.await;
    browser.close().await;
    all
}

struct Reader<'a> {
    browser: &'a Browser,
    client: &'a Client,
    user: &'a Value,
}

impl Reader<'_> {
    async fn read(&self, origin: &str) -> Result<Holdings, browser::Error> {
        self.browser.impersonate(origin).await?;
        let profile = &self.client.profile;
        for script in Agent::inspection_scripts(profile) {
            // Only `eval` gets past the sandbox in which Firefox runs a driver's scripts. A hook with a
            // syntax error is reported where it is needed.
            self.browser.execute("try { window.eval(arguments[0]) } catch {}", vec![script.into()]).await?;
        }
        let databases = self.call("databases", ()).await?;
        let mut holdings = Holdings {
            origin: origin.to_owned(),
            databases,
            entries: None,
            has_flags: false,
            unsent: Vec::new(),
        };
        let stores: Vec<DumpedStore> = self.call("dumpWatched", ()).await?;
        for store in stores.into_iter().filter(|store| store.database != CACHE_API[0]) {
            self.sift(store, &mut holdings).await?;
        }
        holdings.unsent.sort_by_key(|unsent| unsent.entry.timestamp);
        Ok(holdings)
    }

    async fn sift(&self, dumped: DumpedStore, holdings: &mut Holdings) -> Result<(), browser::Error> {
        let (profile, zone) = (&self.client.profile, self.client.election.time_zone());
        let Some((is_outbox, place)) = profile.store.find(&dumped.database, &dumped.store) else {
            return Ok(());
        };
        let records = dumped.records.into_iter().map(|(key, record)| (plain(&key), record));
        let records: Vec<_> = records.filter(|(key, _)| !place.ignore_keys.contains(key)).collect();
        *holdings.entries.get_or_insert(0) += records.len();
        let decoded: Vec<Result<Value, String>> = match place.decode {
            None => records.iter().map(|(_, record)| Ok(record.clone())).collect(),
            Some(_) => {
                let values: Vec<_> = records.iter().map(|(_, record)| (place.hook_name(), record)).collect();
                self.call("decodeEach", json!({ "values": values, "user": self.user })).await?
            }
        };
        let mut doubtful = Vec::new();
        for ((key, raw), decoded) in records.into_iter().zip(decoded) {
            let (record, problem) =
                decoded.map_or_else(|problem| (raw, Some(problem)), |record| (record, None));
            let mut entry = place.read(&key, &record, zone);
            entry.url = entry.url.and_then(|spelling| request_url(&spelling, &profile.api, &BTreeSet::new()));
            entry.data = entry.data.filter(|_| problem.is_none());
            entry.dirty = is_outbox.then_some(true).or(entry.dirty);
            holdings.has_flags |= entry.dirty.is_some();
            let list = match (entry.dirty, &problem) {
                (Some(true), _) => &mut holdings.unsent,
                (None, Some(_)) => &mut doubtful,
                _ => continue,
            };
            list.push(Unsent { key, entry, record, problem });
        }
        // Where some records show their flag without being decoded, one that has none stems from a read.
        if !holdings.has_flags {
            holdings.unsent.extend(doubtful);
        }
        Ok(())
    }

    async fn call<T: DeserializeOwned>(
        &self,
        command: &str,
        argument: impl Serialize,
    ) -> Result<T, browser::Error> {
        let call = format!("__wlsAgent.call({}, {})", json!(command), json!(json!(argument).to_string()));
        let answer = self.browser.execute("return window.eval(arguments[0])", vec![call.into()]).await?;
        serde_json::from_str(answer.as_str().unwrap_or_default())
            .map_err(|error| browser::Error::Setup(format!("The store could not be read: {error}")))
    }
}
