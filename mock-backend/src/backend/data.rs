//! Reading and changing the backend's data directly, as the election office would.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::Value;

use super::{Backend, Store};
use crate::{Error, Operation, Params, Result, Stage, User, error::ensure};

pub(super) fn encode(value: Value, as_json: bool) -> String {
    match value {
        Value::String(text) if !as_json => text,
        value => serde_json::to_string(&value).expect("a JSON value can be written"),
    }
}

fn decode(operation: &Operation, body: &[u8]) -> Value {
    let json = serde_json::from_slice(body).ok().filter(|_| operation.answers_json());
    json.unwrap_or_else(|| String::from_utf8_lossy(body).into())
}

/// The user record is the one resource whose URL does not say whose it is.
fn key(operation: &Operation, params: &Params, user: Option<&User>) -> String {
    match user {
        Some(user) if operation.resource == "user" => format!("{}?{}", operation.url(params), user.name),
        _ => operation.url(params),
    }
}

impl Backend {
    /// The body that a read gives now.
    pub(super) fn current(
        &self,
        operation: &Operation,
        params: &Params,
        user: Option<&User>,
    ) -> Option<Bytes> {
        let key = key(operation, params, user);
        let written = self.written_body(&self.store.lock(), &key, operation, params);
        written.or_else(|| self.seeded_body(key, operation, params, user))
    }

    fn written_body(
        &self,
        store: &Store,
        key: &str,
        operation: &Operation,
        params: &Params,
    ) -> Option<Bytes> {
        let derived = match operation.resource.as_str() {
            "message" => self.oldest_message(store, params)?,
            "teamstatusliste" => self.team_states(store, params)?,
            "anzahlstimmzettel" => self.ballot_count(store, params),
            _ => return store.get(key).cloned(),
        };
        Some(encode(derived, true).into())
    }

    pub(super) fn seeded_body(
        &self,
        key: String,
        operation: &Operation,
        params: &Params,
        user: Option<&User>,
    ) -> Option<Bytes> {
        self.seeded.get_or_make(key, || {
            let value = match operation.resource.as_str() {
                "user" => user?.record(),
                _ => self.election.seeded(operation, params, 0)?,
            };
            Some(encode(value, operation.answers_json()).into())
        })
    }

    fn locate(&self, url: &str) -> Result<(&'static Operation, Params)> {
        let absolute = url::Url::parse(url).ok();
        let url = absolute.as_ref().map_or(url, |url| &url[url::Position::BeforePath..]);
        let found = self.contract.resolve("GET", url).or_else(|| self.contract.resolve("POST", url));
        let (operation, params) =
            found.ok_or_else(|| Error::new(format!("the backend has nothing at {url}")))?;
        self.fill_stage(&params)?;
        Ok((operation, params))
    }

    fn writer(&self, operation: &Operation) -> Option<&'static Operation> {
        self.contract.resource(&operation.resource).ok()?.write.filter(|write| write.request.is_some())
    }

    pub fn stored(&self, url: &str, user: Option<&User>) -> Option<Value> {
        let (operation, params) = self.locate(url).ok()?;
        let body = self.current(operation, &params, user);
        body.map(|body| decode(operation, &body)).or_else(|| operation.empty.as_ref()?.body.clone())
    }

    /// What has been written, for one district or for all.
    pub fn written(&self, district: Option<&User>) -> BTreeMap<String, Value> {
        let is_wanted = |url: &str| {
            district.is_none_or(|user| user.elections.iter().any(|own| url.contains(&own.wahlbezirk_id)))
        };
        let entries: Vec<_> = (self.store.lock().starting_with(""))
            .filter(|(url, _)| is_wanted(url))
            .map(|(url, body)| (url.clone(), body.clone()))
            .collect();
        let shown =
            |(url, body): (String, Bytes)| Some((url.clone(), decode(self.locate(&url).ok()?.0, &body)));
        entries.into_iter().filter_map(shown).collect()
    }

    pub fn store(&self, url: &str, value: Value, user: Option<&User>) -> Result<()> {
        let (operation, params) = self.locate(url)?;
        let resource = operation.resource.as_str();
        let is_derived =
            matches!(resource, "message" | "logouturl" | "teamstatusliste" | "anzahlstimmzettel");
        ensure!(!operation.is_write() && !is_derived, "`{resource}` holds no data of its own");
        let value = self
            .writer(operation)
            .map(|write| self.contract.read_back(write, &params, &value))
            .unwrap_or(value);
        ensure!(
            operation.answers_json() || value.is_string(),
            "`{resource}` is {}: give a text",
            operation.content_type
        );
        self.store.lock().put(key(operation, &params, user), encode(value, operation.answers_json()))
    }

    pub fn revise(&self, url: &str, n: u64, user: Option<&User>) -> Result<()> {
        let (operation, params) = self.locate(url)?;
        let value = match (self.writer(operation), user) {
            (Some(write), _) => Some(self.election.sample(write, &params, n)),
            (None, Some(user)) if operation.resource == "user" => {
                let mut record = user.record();
                record["email"] = format!("wahllokal-{n}@example.org").into();
                Some(record)
            }
            (None, _) => self.election.seeded(operation, &params, n % u64::from(u32::MAX) + 1),
        };
        self.store(
            url,
            value.ok_or_else(|| Error::new(format!("there is no data to revise at {url}")))?,
            user,
        )
    }

    /// Fills in what the district has not saved itself.
    pub fn set_stage(&self, user: &User, stage: Stage) -> Result<()> {
        for (operation, params) in self.election.writes_until(user, stage) {
            let value =
                self.contract.read_back(operation, &params, &self.election.sample(operation, &params, 0));
            let (url, mut store) = (self.url_of(&operation.resource, &params), self.store.lock());
            if store.get(&url).is_none() {
                store.put(url, encode(value, true))?;
            }
        }
        Ok(())
    }

    /// A stage from the election file is filled in on first use, so that a whole city starts at once.
    pub(super) fn fill_stage(&self, params: &Params) -> Result<()> {
        params
            .get("wahlbezirkID")
            .and_then(|id| self.election.district(id))
            .map_or(Ok(()), |user| self.fill_stage_of(user))
    }

    pub fn fill_stage_of(&self, district: &User) -> Result<()> {
        let Some(stage) = district.stage else { return Ok(()) };
        let mut staged = self.staged.lock();
        if !staged.contains(&district.number) {
            self.set_stage(district, stage)?;
            staged.insert(district.number.clone());
        }
        Ok(())
    }
}
