//! The handle through which a mock is steered.

use std::{
    net::SocketAddr,
    path::Path,
    sync::{Arc, OnceLock, atomic::AtomicBool},
};

use axum::Router;
use jiff::Timestamp;
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};
use serde_json::Value;
use tokio::sync::watch;

use crate::{
    Builder, Contract, Election, Network, Parked, Result, Rule, RuleId, Selector, Stage,
    backend::Backend,
    builder::{Observer, Rewrite},
    faults::{ActiveRule, Line},
    gateway::Gateway,
    journal::{Event, Journal, Ring},
    server::Resends,
};

/// A mock backend. Clones share it.
#[derive(Clone)]
pub struct Mock(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    pub contract: &'static Contract,
    pub election: Arc<Election>,
    pub line: Line,
    pub gateway: Gateway,
    pub backend: Backend,
    pub journal: Mutex<Ring>,
    pub client: Option<Router>,
    pub upstream: Option<Router>,
    pub rewrite: Option<Rewrite>,
    pub observer: Option<Observer>,
    pub order: ReentrantMutex<()>,
    pub keep_alive: bool,
    pub answers_in_turn: bool,
    pub resends: Option<Resends>,
    pub token: Option<String>,
    pub has_control_api: bool,
    pub address: OnceLock<SocketAddr>,
    pub keeps_time: AtomicBool,
}

impl Inner {
    /// Held across an act and its event, so that the observer hears of acts in the order in which they happened.
    pub fn in_order(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.observer.as_ref().map(|_| self.order.lock())
    }

    pub fn tell(&self, event: &Event) {
        if let Some(observer) = &self.observer {
            observer(event);
        }
    }
}

impl Mock {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The built-in election on a free loopback port, with every request made as `uwb`.
    ///
    /// # Panics
    /// If no port can be bound.
    pub async fn start() -> Self {
        let election = Election::builtin();
        let mock = Self::builder().as_user(election.user("uwb").expect("uwb is built in")).build();
        mock.listen("127.0.0.1:0").await.expect("a loopback port is free");
        mock
    }

    /// The absolute URL of `path`.
    ///
    /// # Panics
    /// Before [`Mock::listen`].
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.0.address.get().expect("the mock listens"))
    }

    /// Ends every connection and every waiting request, and stops listening.
    pub fn shutdown(&self) {
        self.0.line.reset(true);
    }

    /// Forgets all data, faults, sessions and journal entries.
    pub fn reset(&self) -> Result<()> {
        self.0.line.reset(false);
        self.0.backend.reset()?;
        self.0.gateway.reset();
        self.0.journal.lock().clear();
        Ok(())
    }

    pub fn contract(&self) -> &'static Contract {
        self.0.contract
    }

    pub fn election(&self) -> &Arc<Election> {
        &self.0.election
    }

    pub fn journal(&self) -> Journal {
        self.0.journal.lock().read(usize::MAX, |_| true)
    }

    /// The Set-Cookie values that a finished login gives.
    pub fn open_session(&self, username: &str) -> Result<Vec<String>> {
        Ok(self.0.gateway.open_session(self.0.election.shared_user(username)?.clone(), self.now()))
    }

    pub fn expire_sessions(&self) {
        self.0.gateway.end_all_sessions();
    }

    /// Sets `online`, `offline` or another built-in profile. Hung requests end with a reset.
    pub fn set_network(&self, name: &str) -> Result<()> {
        self.set_network_profile(Network::named(name)?)
    }

    pub fn set_network_profile(&self, network: Network) -> Result<()> {
        self.0.line.set_network(network)
    }

    /// The name of the profile in force.
    pub fn network(&self) -> String {
        self.0.line.network()
    }

    pub fn add_fault(&self, rule: Rule) -> Result<RuleId> {
        self.0.line.add(rule)
    }

    /// Says whether the rule was in force. Requests that it has parked stay parked.
    pub fn remove_fault(&self, id: RuleId) -> bool {
        self.0.line.remove(id)
    }

    /// Removes every added rule and resets hung requests. Held and delayed ones stay.
    pub fn clear_faults(&self) {
        self.0.line.clear();
    }

    pub fn faults(&self) -> Vec<ActiveRule> {
        self.0.line.rules()
    }

    /// How often the rule has fired, also once it is removed.
    pub fn fired(&self, id: RuleId) -> u64 {
        self.0.line.fired(id)
    }

    /// Lets held requests go on, and counts them. A selector that names something unknown matches none.
    pub fn release(&self, selector: &Selector) -> usize {
        self.0.line.release(selector).unwrap_or(0)
    }

    /// Lets one client hear how its request ended, and says whether one was waiting; see
    /// [`Builder::answering_in_turn`].
    pub fn answer_next(&self) -> bool {
        self.0.line.answer_next()
    }

    pub fn now(&self) -> Timestamp {
        self.0.line.clock.now()
    }

    /// When the next delay ends or the next rule begins or ends.
    pub fn next_due(&self) -> Option<Timestamp> {
        self.0.line.next_due()
    }

    /// Moves a manual clock forward, and wakes what falls due: by due time, then by arrival.
    pub fn advance_to(&self, time: Timestamp) {
        self.0.line.advance_to(time);
    }

    /// The requests that wait on the clock, for a release or for ever.
    pub fn parked(&self) -> Vec<Parked> {
        self.0.line.parked()
    }

    /// How many requests have arrived and are neither parked nor ended.
    pub fn busy(&self) -> usize {
        self.0.line.busy()
    }

    /// Ticks whenever [`Mock::parked`] or [`Mock::busy`] may have changed.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.0.line.changes.subscribe()
    }

    /// Loads the data from `path`, if it exists, and writes every change there before answering.
    pub fn keep_state_in(&self, path: impl AsRef<Path>) -> Result<()> {
        self.0.backend.keep_in(path.as_ref())
    }

    /// What a GET would give now: JSON, or a text. For a report or a heartbeat, the record of the latest one.
    pub fn stored(&self, url: &str) -> Option<Value> {
        self.0.backend.stored(url, self.0.gateway.latest_user().as_deref())
    }

    /// Changes the backend's data without a request.
    pub fn store(&self, url: &str, value: Value) -> Result<()> {
        self.0.backend.store(url, value, self.0.gateway.latest_user().as_deref())
    }

    /// Like [`Mock::store`], with a made-up value that differs with `n`.
    pub fn revise(&self, url: &str, n: u64) -> Result<()> {
        self.0.backend.revise(url, n, self.0.gateway.latest_user().as_deref())
    }

    /// Sends a message to the user's district.
    pub fn broadcast(&self, user: &str, text: &str) -> Result<()> {
        self.0.backend.broadcast(self.0.election.find_district(user)?, text, self.now())
    }

    /// Fills in whatever the user's district would have saved by this stage and has not.
    pub fn set_stage(&self, user: &str, stage: Stage) -> Result<()> {
        self.0.backend.set_stage(self.0.election.find_district(user)?, stage)
    }
}
