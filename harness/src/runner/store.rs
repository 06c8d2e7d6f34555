//! Keeps the record of the store true: decodes it in the page, reads it when in doubt, takes snapshots.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Halt, Player, Result};
use crate::history::{Act, Change, Comparison, GapCause, Snapshot, What};
use crate::profile::Profile;
use crate::record::key_text;
use crate::snapshot;
use crate::stage::observation::{BACKEND, Observation, Seen};
use crate::stage::protocol::{AGENT_PATH, DumpedStore, Kind};
use crate::stage::{CallError, RealmId};

impl Player<'_> {
    pub(super) fn dirty_urls(&mut self, notebook: u32) -> BTreeSet<String> {
        let dirty = self.recorder.mirror(notebook).entries().filter(|entry| entry.dirty == Some(true));
        dirty.map(|entry| entry.url.clone().unwrap_or_default()).collect()
    }

    /// An expectation on a store that was never found would hold or fail for the wrong reason.
    pub(super) fn require_store(&self) -> Result {
        let is_entry = |change: &Change| change.entry.as_ref().is_some_and(|entry| entry.url.is_some());
        let mut events = self.recorder.history.events.iter();
        if events.any(
            |event| matches!(&event.what, What::Committed { changes, .. } if changes.iter().any(is_entry)),
        ) {
            return Ok(());
        }
        let Profile { source, store, .. } = &self.client.profile;
        let place = format!("database `{}`, store `{}`", store.database, store.name);
        Err(Halt(
            GapCause::Profile,
            format!("{}: the client has written no entry to {place}; check `store`", source.file),
        ))
    }

    pub(super) fn any_page(&self) -> Option<RealmId> {
        self.open_page().or_else(|| self.stage.realms.of_kind(Kind::Page).pop())
    }

    /// A dump would queue behind a request that one of the client's own connections blocks.
    fn is_store_blocked(&self) -> bool {
        self.stage.realms.any_state(|state| state.holds.iter().any(|held| held.starts_with("blocked:")))
    }

    /// Writes down the moment that has just ended. What needs a page waits until there is one.
    pub(super) async fn record_store(&mut self) -> Result {
        self.write_down().await?;
        if self.recorder.doubts_store && self.any_page().is_some() && !self.is_store_blocked() {
            self.recorder.doubts_store = false;
            self.reconcile().await?;
        }
        Ok(())
    }

    async fn write_down(&mut self) -> Result {
        let undecoded = self.recorder.undecoded().into_iter();
        let wanted: Vec<_> = undecoded.map(|(hook, write)| (hook, write.value.clone())).collect();
        if !wanted.is_empty() {
            let Some(page) = self.any_page() else { return Ok(()) };
            let decoded = self.decode(page, wanted).await?;
            for ((_, write), value) in self.recorder.undecoded().into_iter().zip(decoded) {
                write.decoded = Some(value);
            }
        }
        self.recorder.write_down();
        Ok(())
    }

    /// Each value by its hook. An entry can stem from any user of the notebook, most likely the last.
    async fn decode(&self, page: RealmId, values: Vec<(String, Value)>) -> Result<Vec<Value>> {
        let users = self.users.get(&self.recorder.position.notebook).into_iter().flatten().rev();
        let users: Vec<_> = users.map(|user| user.record()).collect();
        let answer =
            self.stage.realms.call(page, "decode", json!({ "values": values, "users": users })).await;
        let file = &self.client.profile.source.file;
        parse(answer, |error| Halt(GapCause::Profile, format!("{file}: `decode` failed: {error}")))
    }

    pub(super) async fn dump(&self, command: &str) -> Result<Vec<DumpedStore>> {
        let unreadable = |error| Halt(GapCause::Client, format!("IndexedDB could not be read: {error}"));
        if self.is_store_blocked() {
            return Err(unreadable("one of the client's connections blocks an upgrade or a deletion".into()));
        }
        let page = self.any_page().ok_or_else(|| unreadable("no page is open".into()))?;
        parse(self.stage.realms.call(page, command, ()).await, unreadable)
    }

    /// Records how the store differs from what was reported, and says whether it did.
    async fn reconcile(&mut self) -> Result<bool> {
        let dump = self.dump("dumpWatched").await?;
        let writes = self
            .recorder
            .mirror(self.recorder.position.notebook)
            .differences(&dump, &self.client.profile.store);
        let differs = !writes.is_empty();
        self.recorder.observe(vec![Observation::now(BACKEND, Seen::Dumped(writes))]);
        self.write_down().await?;
        Ok(differs)
    }

    /// Makes sure that there is a page from which the store can be read, without running the client.
    pub(super) async fn provide_page(&mut self) -> Result {
        if self.any_page().is_none() && self.browser.is_running() {
            self.navigate(&format!("{AGENT_PATH}blank")).await?;
        }
        Ok(())
    }

    /// The checks rest on the reported commits, so a change that nobody reported voids them.
    pub(super) async fn verify_store(&mut self) -> Result {
        if !self.is_store_blocked() && self.reconcile().await? {
            let reason =
                "the store was changed from where the agent cannot see, such as a dedicated or shared worker";
            return Err(Halt(GapCause::Client, reason.into()));
        }
        Ok(())
    }

    pub(super) async fn snapshot(&mut self, name: &str) -> Result {
        self.begin(Act::Look, "").await?;
        self.provide_page().await?;
        let mut dump = self.dump("dump").await?;
        let store = &self.client.profile.store;
        let (mut encoded, mut wanted) = (Vec::new(), Vec::new());
        for DumpedStore { database, store: name, records } in &mut dump {
            for (key, value) in records {
                if let Some(hook) = store.hook_for(database, name, &key_text(key)) {
                    wanted.push((hook, value.take()));
                    encoded.push(value);
                }
            }
        }
        if let Some(page) = self.any_page().filter(|_| !wanted.is_empty()) {
            for (value, decoded) in encoded.into_iter().zip(self.decode(page, wanted).await?) {
                *value = decoded;
            }
        }
        let text = snapshot::render(dump, self.recorder.history.started, |value| {
            self.recorder.secrets.scrub_value(value)
        });
        let step = self.recorder.position.step;
        self.recorder.history.snapshots.push(Snapshot {
            step,
            name: name.into(),
            text,
            comparison: Comparison::NotCompared,
        });
        Ok(())
    }
}

fn parse<T: serde::de::DeserializeOwned>(
    answer: std::result::Result<Value, CallError>,
    halt: impl Fn(String) -> Halt,
) -> Result<T> {
    match answer {
        Ok(value) => serde_json::from_value(value).map_err(|error| halt(error.to_string())),
        Err(CallError::Threw(error)) => Err(halt(error)),
        Err(CallError::Closed) => {
            Err(Halt(GapCause::Browser, "the page closed while its store was being read".into()))
        }
    }
}
