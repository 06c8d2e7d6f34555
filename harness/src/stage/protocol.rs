//! What the agent and the harness say to each other. The other side is `harness/agent/channel.js`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::history::Sign;

/// The request header by which a `fetch` is known again in the worker and at the mock.
pub const TAG_HEADER: &str = "x-wls-agent-request";
/// Paths that no outage cuts and no worker sees.
pub const AGENT_PATH: &str = "/__agent/";
/// The bytes of all that the agents report in one scenario, dumps of the store included.
pub const LARGEST_REPORT: usize = 128 << 20;

/// What the harness decides for the whole notebook.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    /// Milliseconds since the scenario began.
    pub now: i64,
    /// What to add to `now` for the notebook's wall clock.
    pub wall_offset: i64,
    pub online: bool,
    pub storage_full: bool,
}

#[derive(Debug, Deserialize)]
pub struct Identity {
    pub kind: Kind,
    /// The window's name, which says in which tab a page is.
    #[serde(default)]
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Page,
    /// An iframe or a popup.
    Frame,
    Worker,
}

#[derive(Debug, Deserialize)]
pub struct Frame {
    /// The number of the first of `events`, so that a loss shows.
    pub first: usize,
    pub events: Vec<Stamped>,
    pub state: State,
    pub reply: Option<Reply>,
}

#[derive(Debug, Deserialize)]
pub struct Reply {
    pub id: u64,
    #[serde(default)]
    pub value: Value,
    pub error: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub activity: u64,
    pub busy: Vec<String>,
    pub waits: Vec<String>,
    pub holds: Vec<String>,
    /// Some events wait for a body that is still being read.
    pub withholds: bool,
    pub next_timer: Option<i64>,
    /// Animation frames wait for the clock's next move.
    pub frames: bool,
    pub mail: Mail,
    /// The page's origin has an active service worker.
    #[serde(default)]
    pub has_worker: bool,
    /// This worker has come through its `install` event.
    #[serde(default)]
    pub has_installed: bool,
    /// Only in the answer to a probe.
    pub shows: Option<Shows>,
}

/// Messages sent less messages received, since the last frame.
#[derive(Debug, Default, Deserialize)]
pub struct Mail {
    pub ports: i64,
    pub others: i64,
    /// The channel of each broadcast sent.
    pub broadcasts: Vec<String>,
    /// The name of each open broadcast channel.
    pub channels: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Shows {
    pub signs: Vec<Sign>,
    pub usable: bool,
    pub controlled: bool,
}

#[derive(Debug, Deserialize)]
pub struct Stamped {
    /// Real time, in milliseconds since 1970.
    pub stamp: f64,
    #[serde(flatten)]
    pub event: AgentEvent,
}

/// Bodies are base64.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum AgentEvent {
    Asked {
        tag: String,
        parent: Option<String>,
        method: String,
        url: String,
        headers: BTreeMap<String, String>,
        body: Option<String>,
        wall: i64,
        #[serde(default)]
        harness: bool,
    },
    Answered {
        tag: String,
        status: u16,
        redirected: bool,
        content_type: Option<String>,
        body: Option<String>,
        /// The browser decoded the body, and the caller never had its bytes.
        #[serde(default)]
        as_text: bool,
    },
    Failed {
        tag: String,
        error: String,
    },
    Committed {
        writes: Vec<Write>,
    },
    Printed {
        text: String,
        html: String,
    },
    Logged {
        level: String,
        text: String,
    },
    Blocked {
        host: String,
    },
}

/// Keys and values are JSON as `harness/agent/values.js` encodes them.
#[derive(Debug, Deserialize)]
pub struct Write {
    pub op: Op,
    pub database: String,
    pub store: String,
    #[serde(default)]
    pub key: Value,
    #[serde(default)]
    pub value: Value,
    /// What the profile's `decode` made of the value.
    #[serde(skip)]
    pub decoded: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Put,
    Delete,
    Clear,
    /// Only a dump can tell what changed.
    Unknown,
}

/// One object store of a dump.
#[derive(Debug, Clone, Deserialize)]
pub struct DumpedStore {
    pub database: String,
    pub store: String,
    pub records: Vec<(Value, Value)>,
}
