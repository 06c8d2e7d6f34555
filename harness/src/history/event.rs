//! What the three witnesses saw.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Payload;

/// A *moment* runs from one cause (a step's action, a timer, a released request) until page, worker
/// and backend are all at rest again. The clock stands still within it.
///
/// Moments are ordered exactly. Within one, so are the events of one page, of the worker and of the
/// backend, each among themselves; how those interleave depends on the machine, and no verdict may
/// rest on it. The store as it stands at the end of a moment is exact.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    pub step: usize,
    pub moment: u32,
    /// Milliseconds since the scenario began, on the one clock. It never runs backwards.
    pub at: i64,
    /// The notebook in use, counted from 1.
    pub notebook: u32,
    pub what: What,
}

/// Numbers the `Asked` events of a history.
pub type RequestId = u32;

/// Only API requests are recorded, not the client's files.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    /// A page or the worker called `fetch` or sent an XHR. `parent` is the page's request, where the
    /// worker passed on that request or its headers. `wall` is the notebook's clock, in ms since 1970.
    Asked { id: RequestId, realm: Realm, by: Asker, parent: Option<RequestId>, wall: i64, request: Request },
    /// The caller's promise was fulfilled. A request whose realm closed first has no end.
    Answered { id: RequestId, reply: Reply },
    /// The caller's promise was rejected: a network error, an abort or a timeout.
    Failed { id: RequestId, error: String },

    /// One transaction on the profile's stores was committed. With no realm, a dump showed the change.
    Committed { realm: Option<Realm>, changes: Vec<Change> },

    /// A request reached the backend's socket. `asked` is the last hop: the worker's request, or the
    /// page's where no worker stepped in. A redirect or a browser's own resend can repeat it.
    Arrived { id: u64, asked: Option<RequestId>, user: Option<String>, request: Request },
    /// The backend stored the write, or accepted the Ergebnismeldung, built from `report`.
    Applied { id: u64, report: Option<serde_json::Value> },
    /// With no reply, the connection was reset. `genuine` is the service's own answer, delivered
    /// whole; an injected status, a redirect to the login, a portal's page and a cut body are not.
    Ended { id: u64, rule: Option<String>, reply: Option<Reply>, genuine: bool },
    /// The backend's data changed with no request from this notebook.
    BackendChanged { url: String, value: Payload },
    /// What a read would give after the closing phase, for every URL that was written to.
    BackendHolds { url: String, value: Payload },
    /// How often a scenario's fault rule fired, noted before the closing phase.
    FaultFired { name: String, times: u64 },

    /// A page was loaded or the worker started.
    Opened { realm: Realm },
    /// A page was left or the worker stopped.
    Closed { realm: Realm },
    /// A tab's state at the end of a moment, noted when it differs from the last. `usable` means that
    /// no modal dialog or overlay covers the page; `controlled` that a worker gets its requests.
    Shows { tab: u32, signs: Vec<Sign>, usable: bool, controlled: bool },
    /// `print()` was called, in the tab or in a window that it opened.
    Printed { text: String, html: String },
    /// Console output, an uncaught error (`error`), or an `alert`, `confirm` or `prompt` (`dialog`).
    Logged { realm: Realm, level: String, text: String },
    /// The browser tried to reach a host other than the mock, and was stopped.
    Blocked { host: String },

    /// One condition of an `expect` step.
    Expectation { met: bool, expected: String, seen: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Realm {
    /// A tab, counted from 1; its frames and popups count as part of it.
    Page(u32),
    Worker,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Asker {
    /// A save or read at request level.
    Harness,
    /// The client's own code: a form, the preload, a heartbeat, a resend.
    Application,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub method: String,
    /// Path and query.
    pub url: String,
    /// Absent where the contract has no such operation.
    pub target: Option<Target>,
    /// Lower-case names; no cookie or token.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Payload::is_empty")]
    pub body: Payload,
    /// For a write that can be read: what the backend would answer after storing it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_back: Option<Payload>,
}

/// What the contract says about a request's URL.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// `ergebnismeldung` is the call that sends a Schnellmeldung or Niederschrift.
    pub resource: String,
    pub strategy: Strategy,
    /// The contract's own spelling of the URL: no older path, no extra query.
    pub canonical: String,
}

/// The strategy that the concept gives a resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    OfflineFirst,
    OnlineFirst,
    OnlineOnly,
    /// Login, logout and team coordination, where the client may choose.
    Free,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// 0 for a redirect that the caller chose not to follow.
    pub status: u16,
    pub content_type: Option<String>,
    /// Absent where the body broke off.
    pub body: Option<Payload>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redirected: bool,
}

/// One record of the profile's store or outbox was written or removed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    /// The record's key as the client spells it, less the origin. Unique within its store.
    pub key: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outbox: bool,
    /// Absent when the record was removed.
    pub entry: Option<Entry>,
}

/// A record as the profile reads it. A field that the record lacks is absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The request URL that the record stands for, if it is one.
    pub url: Option<String>,
    /// `Some(Empty)` for a field that is there but null or empty.
    pub data: Option<Payload>,
    pub content_type: Option<String>,
    /// Always true in an outbox.
    pub dirty: Option<bool>,
    /// Milliseconds since 1970, by the notebook's clock.
    pub timestamp: Option<i64>,
    pub status: Option<u16>,
}

/// Something on the page that a profile has a selector for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sign {
    /// Initialisation has ended.
    Ready,
    /// The notice of a background sync.
    BackgroundSync,
    /// The progress of the sync before sending or logging out.
    SyncProgress,
    /// A form says that its values were saved.
    Saved,
    /// The page says that the Ergebnismeldung went out.
    Sent,
    /// The page says that something failed or was refused.
    Error,
    /// The page says that it is offline.
    Offline,
}
