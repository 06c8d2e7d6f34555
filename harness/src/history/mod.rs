//! The record of one scenario: what the page asked and was told, what the store committed, and what
//! the backend received, applied and answered. The runner writes it; checks and reports only read it.

mod act;
mod event;
mod payload;
mod run;

pub use act::{Act, Level, Meldung, Outcome, Step};
pub use event::{
    Asker, Change, Entry, Event, Realm, Reply, Request, RequestId, Sign, Strategy, Target, What,
};
pub use payload::Payload;
pub use run::{Expected, RunInfo};

use serde::{Deserialize, Serialize};

/// The version of the history and run formats that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// The clock's time between two steps, so that they differ in their timestamps.
pub const BETWEEN_STEPS: i64 = 1_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct History {
    pub version: u32,
    pub scenario: ScenarioInfo,
    pub client: ClientFacts,
    /// The backend's time at `at: 0`, in milliseconds since 1970.
    pub started: i64,
    /// Moments took time, and each has the time of its end.
    #[serde(default)]
    pub real_time: bool,
    /// What was done, the closing phase included. One line of a scenario may take several steps.
    pub steps: Vec<Step>,
    pub events: Vec<Event>,
    /// Why the record stops before the end of the closing phase, if it does.
    pub gap: Option<Gap>,
    pub snapshots: Vec<Snapshot>,
    /// The current tab as a base64 PNG, kept for a scenario that did not pass.
    pub screenshot: Option<String>,
    /// Real time taken, in milliseconds.
    pub took: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ScenarioInfo {
    /// The path below the suite's folder, without the extension: `sync/next-day`.
    pub name: String,
    /// The row of the scenario's `cases` table.
    pub case: Option<String>,
    pub title: String,
    pub file: String,
    pub source: String,
    pub verifies: Vec<String>,
    /// The command that runs this scenario alone.
    pub repeat: String,
}

impl ScenarioInfo {
    /// `sync/failure`, or `sync/failure[503]` for a case.
    pub fn full_name(&self) -> String {
        full_name(&self.name, self.case.as_deref())
    }
}

pub fn full_name(name: &str, case: Option<&str>) -> String {
    case.map_or_else(|| name.to_owned(), |case| format!("{name}[{case}]"))
}

/// What the profile claims about the client. Durations are milliseconds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ClientFacts {
    pub patience: i64,
    pub notices_offline: i64,
    pub notices_online: i64,
    /// The signs for which the profile has a selector; others are never reported.
    pub signs: Vec<Sign>,
    /// Resources whose writes stay on the notebook by design.
    pub local_only: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gap {
    /// The step that could not be finished. Everything recorded before it is complete.
    pub step: usize,
    pub cause: GapCause,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapCause {
    /// The client registers no service worker. This alone is a failure, and ends the run.
    NoWorker,
    /// The profile lacks a recipe, or one does not fit the client.
    Profile,
    /// The step cannot be done in the state that the earlier ones left.
    Scenario,
    /// This browser or mode cannot stage the step.
    Unsupported,
    /// The client never came to rest, or did something that the agent cannot follow.
    Client,
    /// The browser or its driver broke down.
    Browser,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: usize,
    pub name: String,
    /// Every database and store, normalised.
    pub text: String,
    pub comparison: Comparison,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    /// The client has no `snapshots` folder.
    NotCompared,
    Same,
    /// Written, because of `--update-snapshots`.
    Accepted {
        file: String,
    },
    /// Nothing has been accepted under this name yet. Not a failure.
    New {
        file: String,
    },
    Differs {
        file: String,
        diff: String,
    },
}
