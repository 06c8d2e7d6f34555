//! What the runner did, in terms that need neither the scenario file nor the profile.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    /// The scenario or fragment that asked for it; the closing phase has no file and line 0.
    pub file: String,
    pub line: usize,
    /// The step in a few words.
    pub text: String,
    pub closing: bool,
    /// When it began, on the clock of [`super::Event::at`]. It lasts until the next one begins.
    #[serde(default)]
    pub at: i64,
    pub act: Act,
    pub outcome: Outcome,
}

/// URLs are path and query, as the backend knows them. Durations are milliseconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// A new session, then the application is opened. `preload` is what this district needs.
    Login {
        user: String,
        preload: Vec<String>,
    },
    Logout,
    /// The same user gets a new session, and the page is left alone.
    RenewSession,
    ExpireSession,
    /// `typed` is the text entered at UI level.
    Save {
        url: String,
        level: Level,
        typed: Vec<String>,
    },
    Read {
        url: String,
        level: Level,
    },
    /// `url` is the call that passes the Ergebnismeldung on.
    Send {
        url: String,
        meldung: Meldung,
        wahl_id: String,
    },
    Print {
        meldung: Meldung,
        wahl_id: String,
    },
    /// The profile's `sync` action.
    Sync,
    /// `network` is `online`, `offline`, `dead` or another network profile. With `noticed`, the
    /// step lasted as long as the client may take to notice.
    Line {
        network: String,
        browser_online: bool,
        noticed: bool,
    },
    Fault {
        name: String,
        rule: serde_json::Value,
    },
    ClearFaults,
    Release,
    /// Time passes and every timer fires; also the wait for a request.
    Wait {
        user_active: bool,
    },
    /// Time jumps with no timer firing: a closed lid, or the night.
    Suspend,
    /// Only the notebook's wall clock moves.
    SetClock {
        by: i64,
    },
    /// The application is loaded again, or in a new tab, with whatever session the browser has.
    Reload {
        forced: bool,
    },
    OpenTab,
    SwitchTab,
    CloseTab,
    StopWorker,
    Deploy,
    Quit,
    Kill,
    Start,
    Storage {
        full: bool,
    },
    /// The notebook in use is shut down, and this one, counted from 1, takes its place.
    Notebook {
        number: u32,
    },
    /// The backend's data changes by itself; see [`super::What::BackendChanged`].
    ChangeBackend,
    /// An `expect` or `snapshot` step, or the last look at the backend. It changes nothing.
    Look,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The step ran to its end. What the client made of it is in the events.
    Done,
    /// The scenario chose not to wait for the end.
    Started,
    /// The client kept the control disabled, or did not become ready.
    Refused,
    /// The client was still at it when its patience ran out.
    Unfinished,
}

/// Whether a save or read goes through the client's forms, or is a `fetch` from its page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Request,
    Ui,
}

/// The two kinds of Ergebnismeldung.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Meldung {
    Schnellmeldung,
    Niederschrift,
}

impl Meldung {
    pub const ALL: [Self; 2] = [Self::Schnellmeldung, Self::Niederschrift];

    pub fn name(self) -> &'static str {
        match self {
            Self::Schnellmeldung => "schnellmeldung",
            Self::Niederschrift => "niederschrift",
        }
    }

    /// The profile's action that sends it.
    pub fn send_action(self) -> String {
        format!("send-{}", self.name())
    }

    pub fn print_action(self) -> String {
        format!("print-{}", self.name())
    }

    /// The backend's name for it.
    pub fn meldungsart(self) -> &'static str {
        match self {
            Self::Schnellmeldung => "V3",
            Self::Niederschrift => "V1",
        }
    }
}
