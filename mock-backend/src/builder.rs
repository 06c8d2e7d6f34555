use std::sync::Arc;

use axum::Router;
use jiff::{SignedDuration, Timestamp};

use crate::{
    Contract, Election, Mock, User,
    backend::Backend,
    clock::Clock,
    faults::Line,
    gateway::Gateway,
    journal::{self, Event, Ring},
    mock::Inner,
    server::Resends,
};

pub type PageFilter = Arc<dyn Fn(String) -> String + Send + Sync>;
pub type Rewrite = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;
pub type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

/// Sets a [`Mock`] up. Every setting is optional.
#[derive(Default)]
#[must_use]
pub struct Builder {
    contract: Option<&'static Contract>,
    election: Option<Arc<Election>>,
    seed: u64,
    manual_start: Option<Timestamp>,
    client: Option<Router>,
    upstream: Option<Router>,
    page_filter: Option<PageFilter>,
    rewrite: Option<Rewrite>,
    observer: Option<Observer>,
    everyone: Option<Arc<User>>,
    session_timeout: Option<SignedDuration>,
    keep_alive: bool,
    answers_in_turn: bool,
    resends: Option<Resends>,
    journal_entries: Option<usize>,
    token: Option<String>,
    hides_control_api: bool,
}

impl Builder {
    pub fn contract(self, contract: &'static Contract) -> Self {
        Self { contract: Some(contract), ..self }
    }

    pub fn election(self, election: Arc<Election>) -> Self {
        Self { election: Some(election), ..self }
    }

    /// Decides every `probability` and every jitter.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Time then moves only through [`Mock::advance_to`].
    pub fn manual_clock(self, start: Timestamp) -> Self {
        Self { manual_start: Some(start), ..self }
    }

    /// Answers every path outside the API and the gateway; see [`crate::client`].
    pub fn client(self, client: Router) -> Self {
        Self { client: Some(client), ..self }
    }

    /// Takes the place of the gateway and the services. Faults and the journal stay in front of it.
    pub fn upstream(self, upstream: Router) -> Self {
        Self { upstream: Some(upstream), ..self }
    }

    /// Rewrites the mock's own pages when they answer a navigation.
    pub fn page_filter(self, filter: PageFilter) -> Self {
        Self { page_filter: Some(filter), ..self }
    }

    /// May replace the path and query of each request but a navigation, before anything else sees it.
    pub fn rewrite(self, rewrite: Rewrite) -> Self {
        Self { rewrite: Some(rewrite), ..self }
    }

    /// Is called for one event at a time, in their true order.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Makes every request this user's, with no login and no CSRF token.
    pub fn as_user(self, user: &User) -> Self {
        Self { everyone: Some(Arc::new(user.clone())), ..self }
    }

    /// How long a session may go unused; 30 minutes unless set.
    pub fn session_timeout(self, timeout: std::time::Duration) -> Self {
        Self { session_timeout: Some(timeout.try_into().unwrap_or(SignedDuration::MAX)), ..self }
    }

    pub fn keep_alive(self, keep_alive: bool) -> Self {
        Self { keep_alive, ..self }
    }

    /// A request that was parked gets its answer or its reset only through [`Mock::answer_next`].
    /// Those that come at once would reach a browser's scripts in no fixed order.
    pub fn answering_in_turn(self) -> Self {
        Self { answers_in_turn: true, ..self }
    }

    /// Names a header with another value for each of the client's requests. Under a manual clock, a request that
    /// the browser repeats by itself after a reset is then reset again, unrecorded, so that the client sees the fault.
    pub fn knowing_resends_by(self, header: http::HeaderName) -> Self {
        Self { resends: Some(Resends::known_by(header)), ..self }
    }

    /// How many requests the journal keeps; [`journal::DEFAULT_ENTRIES`] unless set.
    pub fn journal_entries(self, count: usize) -> Self {
        Self { journal_entries: Some(count), ..self }
    }

    /// Makes the control API demand this bearer token. Without one it answers on loopback only.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Leaves `/__mock/` to the client, like any other path.
    pub fn without_control_api(self) -> Self {
        Self { hides_control_api: true, ..self }
    }

    pub fn build(self) -> Mock {
        let contract = self.contract.unwrap_or_else(Contract::builtin);
        let election = self.election.unwrap_or_else(Election::builtin);
        let clock = self.manual_start.map_or(Clock::Real, |start| Clock::Manual(start.into()));
        let timeout = self.session_timeout.unwrap_or(SignedDuration::from_mins(30));
        Mock(Arc::new(Inner {
            line: Line::new(clock, contract, election.clone(), self.seed),
            gateway: Gateway::new(election.clone(), self.everyone, timeout, self.page_filter),
            backend: Backend::new(contract, election.clone()),
            contract,
            election,
            journal: Ring::new(self.journal_entries.unwrap_or(journal::DEFAULT_ENTRIES)).into(),
            client: self.client,
            upstream: self.upstream,
            rewrite: self.rewrite,
            observer: self.observer,
            order: Default::default(),
            keep_alive: self.keep_alive,
            answers_in_turn: self.answers_in_turn,
            resends: self.resends,
            token: self.token,
            has_control_api: !self.hides_control_api,
            address: Default::default(),
            keeps_time: Default::default(),
        }))
    }
}
