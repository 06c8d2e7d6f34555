//! Knows when pages, worker and mock have all come to rest, so that nothing has to sleep.

use std::collections::HashSet;
use std::time::Duration;

use tokio::sync::watch::Receiver;
use tokio::time::{Instant, timeout_at};
use wls_mock::Parked;

use super::Stage;
use super::protocol::{Kind, TAG_HEADER};
use super::realms::{Content, RealmId};
use crate::browser::MOST_CONNECTIONS;

/// Something that is still on its way. Some things may never arrive and nobody would say so; each of
/// those has a time after which it is looked into. These bound a rare wait, and pace nothing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Unrest {
    Work(String),
    /// The next page may be the browser's error page, which has no agent.
    Loading(u32),
    /// It may turn out to be a download.
    Leaving(RealmId),
    /// With every connection in use, what a page waits for may be in the browser's queue.
    Queued(String),
    /// The receiver may be gone.
    Mail,
    PortMail,
}

impl Unrest {
    fn looked_into_after(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Work(_) => 3_600_000,
            Self::Loading(_) => 100,
            Self::Leaving(_) | Self::Mail => 5_000,
            Self::Queued(_) | Self::PortMail => 200,
        })
    }

    fn describe(&self) -> String {
        match self {
            Self::Work(what) | Self::Queued(what) => what.clone(),
            Self::Loading(tab) => format!("tab {tab} is loading"),
            Self::Leaving(_) => "a page is being left".into(),
            Self::Mail | Self::PortMail => "a message is on its way".into(),
        }
    }
}

/// The mock's and each realm's count of what it has done.
pub type Activity = (u64, Vec<(RealmId, Option<u64>)>);

impl Stage {
    /// Waits for ever on a client that never rests, so the caller sets a deadline. `has_no_page` asks
    /// the browser whether a tab has finished loading something without an agent.
    pub async fn come_to_rest<E>(
        &self,
        mut has_no_page: impl AsyncFnMut(u32) -> Result<bool, E>,
    ) -> Result<(), E> {
        let (mut agents, mut backend) = (self.realms.changes(), self.mock.changes());
        loop {
            agents.mark_unchanged();
            backend.mark_unchanged();
            let Some(unrest) = self.unrest() else {
                if self.nothing_stirs().await {
                    return Ok(());
                }
                continue;
            };
            let changed = either_changes(&mut agents, &mut backend);
            if timeout_at(Instant::now() + unrest.looked_into_after(), changed).await.is_ok() {
                continue;
            }
            match unrest {
                Unrest::Work(_) => {}
                Unrest::Loading(tab) => {
                    if has_no_page(tab).await?
                        && let Some(content @ Content::Loading) = self.realms.lock().tabs.get_mut(&tab)
                    {
                        *content = Content::NoPage;
                    }
                }
                Unrest::Leaving(page) => drop(self.realms.call(page, "stay", ()).await),
                Unrest::Queued(wait) => _ = self.realms.lock().queued.insert(wait),
                Unrest::Mail => self.realms.lock().other_mail = 0,
                Unrest::PortMail => self.realms.lock().port_mail = 0,
            }
        }
    }

    /// Ends once anything has happened since the last rest.
    pub async fn stirred(&self) {
        let (mut agents, mut backend) = (self.realms.changes(), self.mock.changes());
        while self.activity() == *self.last_activity.lock() {
            either_changes(&mut agents, &mut backend).await;
        }
    }

    /// For the message when the deadline has passed.
    pub fn why_restless(&self) -> String {
        self.unrest().map_or("a page or the worker does not answer".into(), |unrest| unrest.describe())
    }

    /// The reports that looked quiet may be outdated. If asking again shows no change, they were not.
    async fn nothing_stirs(&self) -> bool {
        let before = self.activity();
        self.realms.call_all(|_| true, "probe", ()).await;
        if self.activity() != before || self.unrest().is_some() {
            return false;
        }
        let has_answered = self.mock.answer_next();
        if has_answered {
            return false;
        }
        self.realms
            .call_all(|realm| realm.state.as_ref().is_some_and(|state| state.withholds), "flush", ())
            .await;
        *self.last_activity.lock() = before;
        let mut registry = self.realms.lock();
        (registry.port_mail, registry.other_mail) = (0, 0);
        true
    }

    pub fn activity(&self) -> Activity {
        let backend = *self.mock.changes().borrow();
        let registry = self.realms.lock();
        (
            backend,
            registry
                .connected
                .iter()
                .map(|(id, realm)| (*id, realm.state.as_ref().map(|state| state.activity)))
                .collect(),
        )
    }

    /// The weightiest reason why things are not at rest.
    fn unrest(&self) -> Option<Unrest> {
        if self.mock.busy() > 0 {
            return Some(Unrest::Work("the mock is answering a request".into()));
        }
        let parked: Vec<_> = self.mock.parked().into_iter().filter(|request| request.connected).collect();
        let mut held = self.held_by_mock(&parked);
        let mut registry = self.realms.lock();
        // The mock learns only later that a request was aborted.
        let is_awaited = |request: &&Parked| match request.headers.get(TAG_HEADER) {
            Some(tag) if !request.headers_sent => (registry.connected.values())
                .filter_map(|realm| realm.state.as_ref())
                .any(|state| state.waits.iter().any(|wait| wait == tag)),
            _ => true,
        };
        let is_saturated = parked.iter().filter(is_awaited).count() >= MOST_CONNECTIONS;
        if !is_saturated {
            registry.queued.clear();
        }
        held.extend(registry.queued.iter().cloned());
        held.extend(
            registry
                .connected
                .values()
                .filter_map(|realm| realm.state.as_ref())
                .flat_map(|state| state.holds.clone()),
        );

        let mut reasons = Vec::new();
        for (id, connected) in &registry.connected {
            let who = if connected.realm == crate::history::Realm::Worker { "the worker" } else { "a page" };
            let Some(state) = &connected.state else {
                return Some(Unrest::Work(format!("{who} is starting")));
            };
            if let Some(work) = state.busy.first() {
                return Some(Unrest::Work(format!("{who} is busy ({work})")));
            }
            for wait in state.waits.iter().filter(|wait| !held.contains(*wait)) {
                if is_saturated && needs_a_connection(wait) {
                    // A page's request may yet be on its way to the worker.
                    reasons.extend((connected.kind != Kind::Worker).then(|| Unrest::Queued(wait.clone())));
                } else if wait == "navigation" {
                    reasons.push(Unrest::Leaving(*id));
                } else {
                    let wait = if is_tag(wait) { "a request" } else { wait };
                    return Some(Unrest::Work(format!("{who} is waiting ({wait})")));
                }
            }
        }
        let loading = registry
            .tabs
            .iter()
            .filter(|(_, content)| **content == Content::Loading && !held.contains("navigation"));
        reasons.extend(loading.map(|(tab, _)| Unrest::Loading(*tab)));
        reasons.extend((registry.other_mail > 0).then_some(Unrest::Mail));
        reasons.extend((registry.port_mail > 0).then_some(Unrest::PortMail));
        reasons.into_iter().min()
    }

    /// In the agent's names for what it waits for.
    fn held_by_mock(&self, parked: &[Parked]) -> HashSet<String> {
        let mut held = HashSet::new();
        for request in parked {
            let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
            if request.headers_sent {
                held.insert(format!("body:{}", self.site.api.own(&request.url)));
            } else if let Some(tag) = header(TAG_HEADER) {
                held.insert(tag.to_owned());
            } else if header("sec-fetch-mode") == Some("navigate") {
                held.insert("navigation".into());
            } else {
                held.insert("network-file".into());
                // The browser fetches these by itself, and no page waits for them to load.
                if header("sec-fetch-dest") != Some("serviceworker") && request.url != "/favicon.ico" {
                    held.insert("file".into());
                }
            }
        }
        held
    }
}

fn is_tag(wait: &str) -> bool {
    wait.starts_with(|first: char| first.is_ascii_digit())
}

fn needs_a_connection(wait: &str) -> bool {
    is_tag(wait) || ["file", "network-file", "navigation", "session"].contains(&wait)
}

async fn either_changes(agents: &mut Receiver<()>, backend: &mut Receiver<u64>) {
    tokio::select! {
        _ = agents.changed() => {}
        _ = backend.changed() => {}
    }
}
