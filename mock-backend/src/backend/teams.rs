//! Digital ballot entry (DSE): what is derived from the writes of a district's teams.

use serde_json::{Value, json};

use super::{Backend, Store};
use crate::{Params, Result};

impl Backend {
    /// Each team's id with what it has stored for `resource`.
    fn per_team(&self, store: &Store, resource: &str, params: &Params) -> Vec<(String, Value)> {
        let url = self.url_of(resource, &params.clone().with("teamID", ""));
        let Some((before, after)) = url.split_once("//") else { return Vec::new() };
        let (prefix, suffix) = (format!("{before}/"), format!("/{after}"));
        let entry = |(url, body): (&String, &bytes::Bytes)| {
            let team = percent_encoding::percent_decode_str(url[prefix.len()..].strip_suffix(&suffix)?);
            Some((team.decode_utf8_lossy().into_owned(), serde_json::from_slice(body).ok()?))
        };
        store.starting_with(&prefix).filter_map(entry).collect()
    }

    pub(super) fn team_states(&self, store: &Store, params: &Params) -> Option<Value> {
        let teams = self.per_team(store, "teamstatus", params);
        let entries =
            teams.iter().map(|(team, stored)| json!({ "teamID": team, "status": stored["status"] }));
        (!teams.is_empty()).then(|| entries.collect())
    }

    pub(super) fn ballot_count(&self, store: &Store, params: &Params) -> Value {
        let teams = self.per_team(store, "stimmzettel", params);
        teams.iter().filter_map(|(_, ballots)| ballots.as_array()).map(Vec::len).sum::<usize>().into()
    }

    pub(super) fn reopen(&self, params: &Params) -> Result<()> {
        let mut store = self.store.lock();
        store.put(self.url_of("teamstatus", params), json!({ "status": "IN_BEARBEITUNG" }).to_string())?;
        store.put(self.url_of("erfassungsstatus", params), json!({ "status": "STE_BEARBEITUNG" }).to_string())
    }
}
