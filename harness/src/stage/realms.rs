//! The pages and workers whose agents are connected: their last state, and calls to them.

use std::collections::{BTreeMap, HashMap, HashSet};

use axum::extract::ws::{Message, WebSocket};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use super::observation::{Observation, Seen};
use super::protocol::{Conditions, Frame, Identity, Kind, LARGEST_REPORT, Shows, State};
use crate::history::Realm;

/// Counts the realms of a scenario in the order in which they connected, from 1.
pub type RealmId = u64;

const TAB_NAME: &str = "wls-tab-";

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("the page was closed")]
    Closed,
    #[error("{0}")]
    Threw(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// The last page is gone, and the next has not connected yet.
    Loading,
    Page(RealmId),
    /// The browser's error page, or anything else without an agent.
    NoPage,
}

pub(super) struct Connected {
    pub kind: Kind,
    pub realm: Realm,
    /// Absent until its first frame.
    pub state: Option<State>,
    pub shows: Option<Shows>,
    outgoing: mpsc::UnboundedSender<String>,
    calls: HashMap<u64, oneshot::Sender<Result<Value, CallError>>>,
    events_received: usize,
}

pub(super) struct Registry {
    pub connected: BTreeMap<RealmId, Connected>,
    pub tabs: BTreeMap<u32, Content>,
    /// The pages' waits that were found to be for a free connection.
    pub queued: HashSet<String>,
    pub port_mail: i64,
    pub other_mail: i64,
    /// Set once events were lost or unreadable: nothing after that can be judged.
    broken: Option<String>,
    conditions: Conditions,
    /// Where a page belongs that does not know its tab.
    current_tab: u32,
    observations: Vec<Observation>,
    installed_workers: HashSet<RealmId>,
    bytes_received: usize,
    last_id: u64,
    last_call: u64,
}

pub struct Realms {
    registry: Mutex<Registry>,
    changes: watch::Sender<()>,
}

impl Realms {
    pub fn new(conditions: Conditions) -> Self {
        let registry = Registry {
            connected: BTreeMap::new(),
            tabs: BTreeMap::new(),
            queued: HashSet::new(),
            port_mail: 0,
            other_mail: 0,
            broken: None,
            conditions,
            current_tab: 1,
            observations: Vec::new(),
            installed_workers: HashSet::new(),
            bytes_received: 0,
            last_id: 0,
            last_call: 0,
        };
        Self { registry: Mutex::new(registry), changes: watch::Sender::new(()) }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock()
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn conditions(&self) -> Conditions {
        self.lock().conditions
    }

    /// Returns once every realm has them, so that none can act on the old ones.
    pub async fn change_conditions(&self, change: impl FnOnce(&mut Conditions)) {
        change(&mut self.lock().conditions);
        self.call_all(|_| true, "conditions", self.conditions()).await;
    }

    /// The realms of this kind, oldest first.
    pub fn of_kind(&self, kind: Kind) -> Vec<RealmId> {
        self.lock().connected.iter().filter(|(_, realm)| realm.kind == kind).map(|(id, _)| *id).collect()
    }

    pub fn page(&self, tab: u32) -> Option<RealmId> {
        match self.lock().tabs.get(&tab) {
            Some(Content::Page(id)) => Some(*id),
            _ => None,
        }
    }

    /// What each open tab showed when everything last came to rest.
    pub fn shows(&self) -> BTreeMap<u32, Shows> {
        let registry = self.lock();
        let shown = |content: &Content| match content {
            Content::Page(id) => registry.connected.get(id)?.shows.clone(),
            _ => None,
        };
        registry.tabs.iter().map(|(tab, content)| (*tab, shown(content).unwrap_or_default())).collect()
    }

    pub fn any_state(&self, test: impl Fn(&State) -> bool) -> bool {
        self.lock().connected.values().any(|realm| realm.state.as_ref().is_some_and(&test))
    }

    pub fn installs(&self) -> usize {
        self.lock().installed_workers.len()
    }

    pub fn broken(&self) -> Option<String> {
        self.lock().broken.clone()
    }

    /// Ends once the record is `broken`.
    pub async fn breaks(&self) -> String {
        let mut changes = self.changes();
        loop {
            if let Some(reason) = self.broken() {
                return reason;
            }
            changes.changed().await.ok();
        }
    }

    /// For a clock that runs by itself, which no realm needs to be told.
    pub fn note_time(&self, now: i64) {
        self.lock().conditions.now = now;
    }

    pub fn next_timer(&self) -> Option<i64> {
        self.lock().connected.values().filter_map(|realm| realm.state.as_ref()?.next_timer).min()
    }

    /// The realms with a timer or a frame to run now: the worker, then the tabs by number.
    pub fn due(&self) -> Vec<RealmId> {
        let registry = self.lock();
        let is_due = |state: &State| {
            state.frames || state.next_timer.is_some_and(|due| due <= registry.conditions.now)
        };
        let mut due: Vec<_> =
            registry.connected.iter().filter(|(_, realm)| realm.state.as_ref().is_some_and(is_due)).collect();
        due.sort_by_key(|(_, connected)| match connected.realm {
            Realm::Worker => 0,
            Realm::Page(tab) => tab,
        });
        due.into_iter().map(|(id, _)| *id).collect()
    }

    pub fn work_in(&self, tab: u32) {
        self.lock().current_tab = tab;
    }

    /// The harness is about to load a page into this tab.
    pub fn expect_page(&self, tab: u32) {
        self.lock().tabs.insert(tab, Content::Loading);
    }

    pub fn forget_tab(&self, tab: u32) {
        self.lock().tabs.remove(&tab);
    }

    pub async fn closed(&self, ids: &[RealmId]) {
        let mut changes = self.changes();
        while ids.iter().any(|id| self.lock().connected.contains_key(id)) {
            changes.changed().await.ok();
        }
    }

    pub fn observe(&self, observation: Observation) {
        self.lock().observations.push(observation);
    }

    pub fn count_observations(&self) -> usize {
        self.lock().observations.len()
    }

    pub fn take_observations(&self) -> Vec<Observation> {
        std::mem::take(&mut self.lock().observations)
    }

    pub async fn call(&self, id: RealmId, name: &str, argument: impl Serialize) -> Result<Value, CallError> {
        let reply = self.lock().send(id, name, &argument);
        reply.await.unwrap_or(Err(CallError::Closed))
    }

    /// A realm that closes meanwhile counts as having answered.
    pub(super) async fn call_all(
        &self,
        chosen: impl Fn(&Connected) -> bool,
        name: &str,
        argument: impl Serialize,
    ) {
        let replies: Vec<_> = {
            let mut registry = self.lock();
            let ids: Vec<_> =
                registry.connected.iter().filter(|(_, realm)| chosen(realm)).map(|(id, _)| *id).collect();
            ids.into_iter().map(|id| registry.send(id, name, &argument)).collect()
        };
        futures_util::future::join_all(replies).await;
    }

    pub fn disconnect_all(&self) {
        self.lock().connected.clear();
    }

    /// Serves one agent until its realm ends.
    pub async fn attend(&self, identity: Identity, mut socket: WebSocket) {
        let (outgoing, mut to_send) = mpsc::unbounded_channel();
        let id = self.lock().admit(&identity, outgoing);
        self.changes.send_replace(());
        loop {
            tokio::select! {
                command = to_send.recv() => {
                    let Some(command) = command else { break };
                    // What the realm sent before it closed must still be read.
                    socket.send(Message::text(command)).await.ok();
                }
                message = socket.recv() => match message {
                    Some(Ok(Message::Text(text))) => {
                        self.lock().receive(id, &text);
                        self.changes.send_replace(());
                    }
                    Some(Ok(_)) => {}
                    Some(Err(error)) if error.to_string().contains("limit exceeded") => {
                        self.lock().overflow();
                        break;
                    }
                    Some(Err(_)) | None => break,
                },
            }
        }
        self.lock().dismiss(id);
        self.changes.send_replace(());
    }
}

impl Registry {
    fn send(
        &mut self,
        id: RealmId,
        name: &str,
        argument: &impl Serialize,
    ) -> oneshot::Receiver<Result<Value, CallError>> {
        let (answer, reply) = oneshot::channel();
        self.last_call += 1;
        if let Some(realm) = self.connected.get_mut(&id) {
            realm.calls.insert(self.last_call, answer);
            realm
                .outgoing
                .send(json!({ "id": self.last_call, "name": name, "argument": argument }).to_string())
                .ok();
        }
        reply
    }

    fn admit(&mut self, identity: &Identity, outgoing: mpsc::UnboundedSender<String>) -> RealmId {
        self.last_id += 1;
        let id = self.last_id;
        let named = identity.name.strip_prefix(TAB_NAME).and_then(|number| number.parse().ok());
        let tab = named.filter(|tab| self.tabs.contains_key(tab)).unwrap_or(self.current_tab);
        let kind = identity.kind;
        let realm = if kind == Kind::Worker { Realm::Worker } else { Realm::Page(tab) };
        if kind == Kind::Page {
            // The new page can connect before the old one's socket has closed.
            self.note_closed_pages(realm);
            self.tabs.insert(tab, Content::Page(id));
        }
        if kind != Kind::Frame {
            self.observations.push(Observation::now(id, Seen::Opened(realm)));
        }
        let connected = Connected {
            kind,
            realm,
            state: None,
            shows: None,
            outgoing,
            calls: HashMap::new(),
            events_received: 0,
        };
        self.connected.insert(id, connected);
        let conditions = self.conditions;
        self.send(id, "conditions", &conditions);
        if kind == Kind::Page {
            self.send(id, "name", &format!("{TAB_NAME}{tab}"));
        }
        id
    }

    fn note_closed_pages(&mut self, realm: Realm) {
        for (id, old) in
            self.connected.iter_mut().filter(|(_, old)| old.kind == Kind::Page && old.realm == realm)
        {
            old.kind = Kind::Frame;
            self.observations.push(Observation::now(*id, Seen::Closed(realm)));
        }
    }

    fn dismiss(&mut self, id: RealmId) {
        let Some(Connected { kind, realm, .. }) = self.connected.remove(&id) else { return };
        if kind == Kind::Worker && self.connected.values().any(|other| other.kind == Kind::Worker) {
            return self.observations.push(Observation::now(id, Seen::Retired));
        }
        // What was on its way to this realm will never be counted as received.
        (self.port_mail, self.other_mail) = (0, 0);
        for content in self.tabs.values_mut().filter(|content| **content == Content::Page(id)) {
            *content = Content::Loading;
        }
        if kind != Kind::Frame {
            self.observations.push(Observation::now(id, Seen::Closed(realm)));
        }
    }

    fn overflow(&mut self) {
        let limit = LARGEST_REPORT >> 20;
        self.broken =
            Some(format!("the client's store and traffic exceed the {limit} MB that a scenario can record"));
    }

    fn receive(&mut self, id: RealmId, text: &str) {
        self.bytes_received += text.len();
        if self.bytes_received > LARGEST_REPORT {
            return self.overflow();
        }
        let mut frame: Frame = match serde_json::from_str(text) {
            Ok(frame) => frame,
            Err(error) => {
                return self.broken = Some(format!("the agent's report could not be read: {error}"));
            }
        };
        let mail = &frame.state.mail;
        let others = self.connected.iter().filter(|(other, _)| **other != id);
        let channels: Vec<_> = others
            .filter_map(|(_, other)| other.state.as_ref())
            .flat_map(|state| &state.mail.channels)
            .collect();
        let listeners = mail
            .broadcasts
            .iter()
            .flat_map(|name| channels.iter().filter(move |open| **open == name))
            .count();
        self.port_mail += mail.ports;
        self.other_mail += mail.others + listeners as i64;

        let Some(connected) = self.connected.get_mut(&id) else { return };
        if frame.first != connected.events_received {
            self.broken = Some("some of the agent's events were lost".into());
        }
        connected.events_received += frame.events.len();
        self.observations.extend(frame.events.into_iter().map(|stamped| Observation {
            witness: id,
            stamp: stamped.stamp,
            seen: Seen::Agent(connected.realm, stamped.event),
        }));
        self.installed_workers.extend(frame.state.has_installed.then_some(id));
        connected.shows = frame.state.shows.take().or(connected.shows.take());
        connected.state = Some(frame.state);
        if let Some(reply) = frame.reply
            && let Some(answer) = connected.calls.remove(&reply.id)
        {
            answer.send(reply.error.map_or(Ok(reply.value), |error| Err(CallError::Threw(error)))).ok();
        }
    }
}
