//! One row of the contract.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use http::Method;
use jsonptr::PointerBuf;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Params, Schemas,
    template::{Template, encode},
};
use crate::{DistrictKind, Wahlart, text_type::names};

names!(
    /// How the offline concept has a client treat a resource. `Free` is left to the client.
    Strategy, "strategy",
    { OfflineFirst = "offline-first", OnlineFirst = "online-first", OnlineOnly = "online-only", Free = "free" }
);

names!(Verb, "method", { Get = "GET", Post = "POST" });

impl From<Verb> for Method {
    fn from(verb: Verb) -> Self {
        match verb {
            Verb::Get => Method::GET,
            Verb::Post => Method::POST,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Operation {
    pub id: String,
    pub service: String,
    pub resource: String,
    #[serde(deserialize_with = "method")]
    pub method: Method,
    /// The path within the service; see [`Operation::template`] for the gateway's.
    pub path: String,
    #[serde(default = "offline_first")]
    pub strategy: Strategy,
    #[serde(default)]
    pub older_paths: Vec<String>,
    /// Required query parameters.
    #[serde(default)]
    pub query: Vec<String>,
    /// Optional request headers.
    #[serde(default)]
    pub headers: Vec<String>,
    /// JSON Schema of the request body.
    pub request: Option<Value>,
    /// The status of a success.
    #[serde(default = "ok")]
    pub status: u16,
    /// JSON Schema of the response body.
    pub response: Option<Value>,
    #[serde(default = "json")]
    pub content_type: String,
    /// The file name under which the response is offered.
    pub(crate) attachment: Option<String>,
    pub(crate) empty: Option<Empty>,
    /// Where in a stored body the server puts which parameter.
    #[serde(default)]
    pub(crate) adds: BTreeMap<PointerBuf, String>,
    /// The only part of the body that is stored.
    pub(crate) keeps: Option<PointerBuf>,
    pub(crate) sorted_by: Option<PointerBuf>,
    /// Parameters for which the body, not the path, says where it is stored.
    #[serde(default)]
    pub(crate) keyed_by: BTreeMap<String, PointerBuf>,
    /// The parts of the body whose absence the service refuses.
    #[serde(default)]
    pub(crate) needs: Vec<PointerBuf>,
    /// The error code for a blank parameter or a missing part of the body.
    pub(crate) incomplete: Option<String>,
    #[serde(default)]
    pub(crate) any_district: bool,
    #[serde(default)]
    pub(crate) own_team: bool,
    pub(crate) preload: Option<Preload>,
    #[serde(default)]
    pub errors: Vec<WlsError>,
    /// Every gateway path, the current one first.
    #[serde(skip)]
    pub(super) templates: Vec<Template>,
    #[serde(skip)]
    pub(super) schemas: Arc<Schemas>,
    #[serde(skip)]
    pub(super) body_check: OnceLock<super::body::Check>,
}

/// What a read answers when nothing is stored.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Empty {
    pub status: u16,
    pub code: Option<String>,
    pub body: Option<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Preload {
    pub per: Per,
    pub only: Option<DistrictKind>,
    pub election: Option<Wahlart>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Per {
    District,
    Election,
    Register,
    Stack,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WlsError {
    pub code: String,
    pub category: String,
    pub status: u16,
    pub message: String,
}

fn method<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Method, D::Error> {
    Verb::deserialize(deserializer).map(Method::from)
}

fn offline_first() -> Strategy {
    Strategy::OfflineFirst
}

fn ok() -> u16 {
    200
}

fn json() -> String {
    crate::message::JSON.into()
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Operation {
    pub(super) fn prepared(mut self, schemas: &Arc<Schemas>) -> Self {
        self.schemas = schemas.clone();
        let paths = std::iter::once(&self.path).chain(&self.older_paths);
        self.templates =
            paths.map(|path| Template::new(format!("/api/{}-service{path}", self.service))).collect();
        self
    }

    /// The path at the gateway, with `{parameters}`.
    pub fn template(&self) -> &str {
        &self.templates[0].text
    }

    /// The names of the path parameters, then those of the query.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.templates[0].parameters().chain(self.query.iter().map(String::as_str))
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.parameters().any(|parameter| parameter == name)
    }

    pub fn is_write(&self) -> bool {
        self.method != Method::GET
    }

    /// Whether this sends a Schnellmeldung or Niederschrift.
    pub fn is_report(&self) -> bool {
        self.resource == "ergebnismeldung"
    }

    pub fn answers_json(&self) -> bool {
        self.content_type == crate::message::JSON
    }

    /// Path and query. Given [`crate::Election::params`], a path that names no election gets the main district.
    pub fn url(&self, params: &Params) -> String {
        let params = self.own_params(params);
        let mut url = self.templates[0].fill(&params);
        for (index, name) in self.query.iter().enumerate() {
            url.extend([if index == 0 { "?" } else { "&" }, name, "="]);
            url.extend(encode(params.get(name)));
        }
        url
    }

    /// Settles the defaults that depend on the operation: the district and the stack.
    pub(crate) fn own_params<'a>(&self, params: &'a Params) -> std::borrow::Cow<'a, Params> {
        let mut own = std::borrow::Cow::Borrowed(params);
        if params.get("wahlbezirkID").is_none() {
            let per_election = self.has_parameter("wahlID") || self.resource == "awerte";
            if let Some(id) = params.get(if per_election { ELECTION_DISTRICT } else { "hauptwahlbezirkID" }) {
                own.to_mut().set("wahlbezirkID", id);
            }
        }
        if let (None, Some(first)) = (params.get("stapelart"), params.get(FIRST_STACK)) {
            own.to_mut().set("stapelart", if self.resource == "begruendung" { ENVELOPES } else { first });
        }
        own
    }

    pub(super) fn read_url(&self, path: &str, query: &str) -> Option<Params> {
        let mut params = self.templates.iter().find_map(|template| template.read(path))?;
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            if self.query.iter().any(|known| *known == name) && params.get(&name).is_none() {
                params.set(name, value);
            }
        }
        Some(params)
    }

    /// Sending a report turns every error into a 409, except where the contract says otherwise.
    pub(crate) fn status_of(&self, error: &WlsError) -> u16 {
        let is_own = self.errors.iter().any(|own| own.code == error.code);
        if self.is_report() && !is_own { 409 } else { error.status }
    }

    /// How the service names itself in an error.
    pub(crate) fn service_id(&self) -> String {
        match self.service.as_str() {
            "auth" => "AUTH-SERVICE".into(),
            service => format!("WLS-{}", service.to_uppercase()),
        }
    }
}

/// Stand-ins from which [`Operation::url`] takes `wahlbezirkID` and `stapelart` unless those are set.
pub(crate) const ELECTION_DISTRICT: &str = "default-wahlbezirkID";
pub(crate) const FIRST_STACK: &str = "default-stapelart";
const ENVELOPES: &str = "STIMMZETTEL_UMSCHLAEGE";
