//! What one witness saw, before it is put into the history's terms.

use std::collections::BTreeMap;

use bytes::Bytes;
use wls_mock::journal::{Event, Outcome};

use super::protocol::{AgentEvent, TAG_HEADER, Write};
use super::realms::RealmId;
use crate::history::Realm;

/// Stands in the place of a realm's id.
pub const BACKEND: RealmId = 0;

pub struct Observation {
    pub witness: RealmId,
    /// Real time in milliseconds since 1970, which only serves to interleave the witnesses.
    pub stamp: f64,
    pub seen: Seen,
}

pub enum Seen {
    Agent(Realm, AgentEvent),
    Opened(Realm),
    Closed(Realm),
    /// A worker has ended while another serves, which happens at no particular time.
    Retired,
    /// How a dump differed from what the agents had reported.
    Dumped(Vec<Write>),
    Arrived {
        id: u64,
        tag: Option<String>,
        user: Option<String>,
        method: String,
        url: String,
        headers: BTreeMap<String, String>,
        body: Bytes,
    },
    Applied {
        id: u64,
        report: Option<serde_json::Value>,
    },
    Ended {
        id: u64,
        rule: Option<String>,
        answer: Option<Answer>,
    },
}

pub struct Answer {
    pub status: u16,
    pub content_type: Option<String>,
    pub body: Bytes,
    pub genuine: bool,
}

impl Observation {
    pub fn now(witness: RealmId, seen: Seen) -> Self {
        Self { witness, stamp: jiff::Timestamp::now().as_microsecond() as f64 / 1000.0, seen }
    }

    pub fn of_backend(event: &Event) -> Self {
        let seen = match *event {
            Event::Arrived { id, method, url, headers, body, user, .. } => {
                let readable = headers
                    .iter()
                    .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
                let headers: BTreeMap<_, _> = readable.collect();
                let (tag, user) = (headers.get(TAG_HEADER).cloned(), user.map(|user| user.name.clone()));
                Seen::Arrived {
                    id,
                    tag,
                    user,
                    method: method.to_string(),
                    url: url.to_owned(),
                    headers,
                    body: body.clone(),
                }
            }
            Event::Applied { id, report, .. } => {
                Seen::Applied { id, report: report.map(|report| serde_json::json!(report)) }
            }
            Event::Ended { id, rule, outcome, .. } => {
                let answer = match outcome {
                    Outcome::Answer { status, content_type, body, genuine } => Some(Answer {
                        status,
                        content_type: content_type.map(str::to_owned),
                        body: body.clone(),
                        genuine,
                    }),
                    Outcome::NoAnswer => None,
                };
                Seen::Ended { id, rule: rule.map(str::to_owned), answer }
            }
        };
        Self::now(BACKEND, seen)
    }
}
