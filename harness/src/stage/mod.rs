//! One scenario's surroundings: a fresh origin, a fresh mock, and the agents in page and worker.

mod agent;
pub mod background_sync;
pub mod observation;
mod outside;
pub mod protocol;
mod realms;
mod rest;
mod routes;
mod site;
mod switchboard;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use wls_mock::Mock;

pub use agent::Agent;
use background_sync::BackgroundSync;
use observation::Observation;
use protocol::Conditions;
pub use realms::{CallError, RealmId, Realms};
pub use site::Releases;
use site::Site;
pub use switchboard::Switchboard;

use crate::client::Client;

/// Below `localhost`, so that it is a secure context. Hosts share neither storage nor cookies.
const DOMAIN: &str = ".wls.localhost";

/// Sessions end when a scenario says so, and not as a side effect of a long outage.
const SESSION_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(400 * 24 * 3600);

pub struct Stage {
    pub mock: Mock,
    pub realms: Arc<Realms>,
    /// The `Set-Cookie` values that the browser gets when it next asks for a session.
    pub cookies: Mutex<Vec<String>>,
    /// Those of the notebook in use.
    pub background_sync: Mutex<BackgroundSync>,
    site: Arc<Site>,
    first_conditions: Conditions,
    host_prefix: String,
    allowed_origins: Vec<url::Url>,
    is_struck: AtomicBool,
    /// As it was when everything last came to rest.
    last_activity: Mutex<rest::Activity>,
}

impl Stage {
    pub fn new(client: &Client, start: jiff::Timestamp, seed: u64) -> Self {
        let first_conditions =
            Conditions { now: 0, wall_offset: start.as_millisecond(), online: true, storage_full: false };
        let realms = Arc::new(Realms::new(first_conditions));
        let site = Arc::new(Site {
            agent: client.agent.clone(),
            start: client.profile.start.clone(),
            base: client.profile.base.clone(),
            api: client.profile.api.clone(),
            module_workers: Mutex::default(),
            strays: Mutex::default(),
            serves_previous: false.into(),
            releases: client.releases.clone(),
            realms: realms.clone(),
        });
        let (for_pages, for_urls, for_events) = (site.clone(), site.clone(), realms.clone());
        let builder = if client.real_time {
            Mock::builder()
        } else {
            Mock::builder()
                .manual_clock(start)
                .answering_in_turn()
                .knowing_resends_by(http::HeaderName::from_static(protocol::TAG_HEADER))
        };
        let mock = builder
            .election(client.election.clone())
            .seed(seed)
            .session_timeout(SESSION_TIMEOUT)
            .without_control_api()
            .client(site.router())
            .page_filter(Arc::new(move |html| for_pages.with_agent(&html)))
            .rewrite(Arc::new(move |url| for_urls.api.real(url)))
            .observer(Arc::new(move |event| for_events.observe(Observation::of_backend(event))))
            .build();
        // Hard to guess: for a Grid the switchboard listens on the network, and serves whoever knows this.
        let host_prefix = format!("s{}n", rand::random::<u64>());
        Self {
            mock,
            realms,
            cookies: Mutex::default(),
            background_sync: Mutex::default(),
            site,
            first_conditions,
            host_prefix,
            allowed_origins: client.profile.allowed_origins(),
            is_struck: false.into(),
            last_activity: Mutex::default(),
        }
    }

    /// A notebook is an origin of its own.
    pub fn origin(&self, notebook: u32) -> String {
        format!("http://{}{notebook}{DOMAIN}", self.host_prefix)
    }

    /// Says whether it was served until now.
    pub fn serve_previous_release(&self, previous: bool) -> bool {
        self.site.serves_previous.swap(previous, Ordering::Relaxed)
    }

    pub fn strays(&self) -> Vec<String> {
        self.site.strays.lock().iter().cloned().collect()
    }

    fn owns(&self, host: &str) -> bool {
        host.starts_with(&self.host_prefix) && host.ends_with(DOMAIN)
    }

    fn strike(&self) {
        self.is_struck.store(true, Ordering::Relaxed);
        self.mock.shutdown();
        self.realms.disconnect_all();
    }
}

/// Removes every stage's origin from a text, since it differs from run to run.
pub fn without_origin(text: &str) -> std::borrow::Cow<'_, str> {
    crate::pattern!(r"http://s\d+n\d\.wls\.localhost").replace_all(text, "")
}
