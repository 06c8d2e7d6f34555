//! Writes the history: payloads are decoded, entries read by the profile, and secrets removed.

mod interleave;
mod keys;
mod mirror;
mod request;
mod secrets;
mod traffic;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::client::Client;
use crate::history::{Asker, Event, History, Payload, Realm, Reply, RequestId, What};
use crate::stage::observation::{Answer, Observation, Seen};
use crate::stage::protocol::{AgentEvent, Op, Shows, Write};
pub use keys::{key_text, request_url};
use mirror::{Mirror, Reading};
pub use request::strategy_of;
pub use secrets::Secrets;
use traffic::Traffic;

/// A client that logs in a loop would otherwise fill the history.
const MOST_LOG_LINES: usize = 2_000;

/// Where in the scenario the next event falls.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub step: usize,
    pub moment: u32,
    pub at: i64,
    pub notebook: u32,
}

pub struct Recorder<'a> {
    pub history: History,
    pub position: Position,
    pub secrets: Secrets,
    pub traffic: Traffic,
    /// The reported commits may not be all, or not in their true order, so the store must be read.
    pub doubts_store: bool,
    client: &'a Client,
    mirrors: BTreeMap<u32, Mirror>,
    /// Waits for a page in which to run the profile's `decode`.
    backlog: Vec<(Position, Item)>,
    ids: HashMap<String, RequestId>,
    urls: BTreeSet<String>,
    api_arrivals: HashSet<u64>,
    /// The backend's bodies that are no plain UTF-8, by what is left of each when it is read as text.
    read_as_text: HashMap<Payload, Payload>,
    shown: BTreeMap<u32, Shows>,
    log_lines: usize,
}

enum Item {
    Seen(Seen),
    Told(What),
}

impl<'a> Recorder<'a> {
    pub fn new(client: &'a Client, history: History) -> Self {
        Self {
            history,
            position: Position { step: 0, moment: 0, at: 0, notebook: 1 },
            secrets: Secrets::default(),
            traffic: Traffic::default(),
            doubts_store: false,
            client,
            mirrors: BTreeMap::new(),
            backlog: Vec::new(),
            ids: HashMap::new(),
            urls: BTreeSet::new(),
            api_arrivals: HashSet::new(),
            read_as_text: HashMap::new(),
            shown: BTreeMap::new(),
            log_lines: 0,
        }
    }

    pub fn mirror(&mut self, notebook: u32) -> &mut Mirror {
        self.mirrors.entry(notebook).or_default()
    }

    /// Something that the runner itself knows.
    pub fn note(&mut self, what: What) {
        self.backlog.push((self.position, Item::Told(what)));
    }

    pub fn note_shown(&mut self, shown: BTreeMap<u32, Shows>) {
        for (tab, shows) in &shown {
            if self.shown.get(tab) != Some(shows) {
                let Shows { mut signs, usable, controlled } = shows.clone();
                signs.sort();
                self.note(What::Shows { tab: *tab, signs, usable, controlled });
            }
        }
        self.shown = shown;
    }

    pub fn observe(&mut self, observations: Vec<Observation>) {
        let mut writers = HashSet::new();
        for Observation { witness, seen, .. } in interleave::interleave(observations) {
            match &seen {
                Seen::Agent(_, AgentEvent::Asked { url, .. }) => {
                    self.urls.extend(self.client.profile.api.real(url))
                }
                Seen::Agent(_, AgentEvent::Committed { writes }) if !writes.is_empty() => {
                    writers.insert(witness);
                    self.doubts_store |=
                        writers.len() > 1 || writes.iter().any(|write| write.op == Op::Unknown);
                }
                Seen::Ended { answer: Some(Answer { body, .. }), .. } => {
                    let text = String::from_utf8_lossy(body);
                    let text = text.strip_prefix('\u{feff}').unwrap_or(&text).as_bytes();
                    if text != body {
                        self.read_as_text.insert(self.payload(text), self.payload(body));
                    }
                }
                // Its last reports may be lost, and a killed browser may lose what it had committed.
                Seen::Closed(realm) => {
                    self.doubts_store = true;
                    if let Realm::Page(tab) = realm {
                        self.shown.remove(tab);
                    }
                }
                Seen::Retired => self.doubts_store = true,
                _ => {}
            }
            self.backlog.push((self.position, Item::Seen(seen)));
        }
    }

    /// The writes that must get their `decoded` before `write_down` can go on, each with its hook's name.
    pub fn undecoded(&mut self) -> Vec<(String, &mut Write)> {
        let store = &self.client.profile.store;
        let writes = self.backlog.iter_mut().flat_map(|(_, item)| match item {
            Item::Seen(Seen::Agent(_, AgentEvent::Committed { writes }) | Seen::Dumped(writes)) => {
                &mut writes[..]
            }
            _ => &mut [],
        });
        let puts = writes.filter(|write| write.op == Op::Put && write.decoded.is_none());
        puts.filter_map(|write| {
            Some((store.hook_for(&write.database, &write.store, &key_text(&write.key))?, write))
        })
        .collect()
    }

    pub fn write_down(&mut self) {
        for (Position { step, moment, at, notebook }, item) in std::mem::take(&mut self.backlog) {
            let what = match item {
                Item::Told(what) => Some(what),
                Item::Seen(seen) => self.translate(seen, notebook),
            };
            if let Some(what) = what {
                let event = Event { step, moment, at, notebook, what };
                self.traffic.follow(&event, &self.history.steps[step]);
                self.history.events.push(event);
            }
        }
    }

    pub fn payload(&self, bytes: &[u8]) -> Payload {
        self.secrets.scrub_payload(Payload::from_bytes(bytes))
    }

    fn base64_payload(&self, body: Option<String>) -> Option<Payload> {
        Some(self.payload(&BASE64_STANDARD.decode(body?).ok()?))
    }

    fn translate(&mut self, seen: Seen, notebook: u32) -> Option<What> {
        Some(match seen {
            Seen::Agent(realm, event) => return self.translate_agent(realm, event, notebook),
            Seen::Opened(realm) => What::Opened { realm },
            Seen::Closed(realm) => What::Closed { realm },
            Seen::Retired => return None,
            Seen::Dumped(writes) => return self.commit(None, writes, notebook),
            Seen::Arrived { id, tag, user, method, url, headers, body } => {
                if !url.starts_with("/api/") {
                    return None;
                }
                self.api_arrivals.insert(id);
                let asked = tag.and_then(|tag| self.ids.get(&tag).copied());
                What::Arrived {
                    id,
                    asked,
                    user,
                    request: request::describe(method, url, headers, self.payload(&body), &self.secrets),
                }
            }
            Seen::Applied { id, report } => What::Applied { id: *self.api_arrivals.get(&id)?, report },
            Seen::Ended { id, rule, answer } => What::Ended {
                id: self.api_arrivals.take(&id)?,
                rule,
                genuine: answer.as_ref().is_some_and(|answer| answer.genuine),
                reply: answer.map(|answer| Reply {
                    status: answer.status,
                    body: Some(self.payload(&answer.body)),
                    content_type: answer.content_type,
                    redirected: false,
                }),
            },
        })
    }

    fn translate_agent(&mut self, realm: Realm, event: AgentEvent, notebook: u32) -> Option<What> {
        Some(match event {
            AgentEvent::Asked { tag, parent, method, url, headers, body, wall, harness } => {
                let url = self.client.profile.api.real(&url)?;
                let id = self.ids.len() as RequestId + 1;
                self.ids.insert(tag, id);
                let body = self.base64_payload(body).unwrap_or_default();
                What::Asked {
                    id,
                    realm,
                    by: if harness { Asker::Harness } else { Asker::Application },
                    parent: parent.and_then(|tag| self.ids.get(&tag).copied()),
                    wall,
                    request: request::describe(method, url, headers, body, &self.secrets),
                }
            }
            AgentEvent::Answered { tag, status, redirected, content_type, body, as_text } => {
                let sent = |text| self.read_as_text.get(&text).filter(|_| as_text).cloned().unwrap_or(text);
                let body = self.base64_payload(body).map(sent);
                let reply = Reply { status, content_type, body, redirected };
                What::Answered { id: *self.ids.get(&tag)?, reply }
            }
            AgentEvent::Failed { tag, error } => {
                What::Failed { id: *self.ids.get(&tag)?, error: self.secrets.scrub_prose(&error) }
            }
            AgentEvent::Committed { writes } => return self.commit(Some(realm), writes, notebook),
            AgentEvent::Printed { text, html } => {
                What::Printed { text: self.secrets.scrub_prose(&text), html: self.secrets.scrub_prose(&html) }
            }
            AgentEvent::Logged { level, text } => {
                self.log_lines += 1;
                let text = match self.log_lines.cmp(&MOST_LOG_LINES) {
                    std::cmp::Ordering::Less => self.secrets.scrub_prose(&text),
                    std::cmp::Ordering::Equal => "(further output is left out)".into(),
                    std::cmp::Ordering::Greater => return None,
                };
                What::Logged { realm, level, text }
            }
            AgentEvent::Blocked { host } => What::Blocked { host },
        })
    }

    fn commit(&mut self, realm: Option<Realm>, writes: Vec<Write>, notebook: u32) -> Option<What> {
        let Client { profile, election, .. } = self.client;
        let reading = Reading {
            store: &profile.store,
            api: &profile.api,
            zone: election.time_zone(),
            secrets: &self.secrets,
            urls: &self.urls,
        };
        let mirror = self.mirrors.entry(notebook).or_default();
        let changes: Vec<_> = writes.into_iter().flat_map(|write| mirror.apply(write, &reading)).collect();
        (!changes.is_empty()).then_some(What::Committed { realm, changes })
    }
}
