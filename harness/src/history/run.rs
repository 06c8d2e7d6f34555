//! What a run tested. With the histories, it is all that judging and reporting need.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RunInfo {
    pub version: u32,
    pub harness: String,
    /// When the run began, in RFC 3339.
    pub date: String,
    pub client: String,
    /// SHA-256 over the client's files; absent for a client that runs at a URL.
    pub client_digest: Option<String>,
    pub profile_digest: String,
    /// Over every selected scenario, before sharding.
    pub suite_digest: String,
    pub election: String,
    /// `chromium`, `chrome`, `edge` or `firefox`.
    pub browser: String,
    pub browser_version: String,
    pub seed: u64,
    pub real_time: bool,
    /// Why this is not the whole built-in suite, one reason each.
    pub partial: Vec<String>,
    /// Part and number of parts, from `--shard`.
    pub shard: Option<(u32, u32)>,
    /// The full names of the scenarios that this part was to run. One with no history was not verified.
    pub planned: Vec<String>,
    /// Hazards that fail the run, by id or prefix.
    pub fail_on: Vec<String>,
    pub expected: Vec<Expected>,
    pub local_only: Vec<String>,
}

/// A known shortfall of a client. It excuses one scenario only.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Expected {
    /// The scenario's name, such as `sync/next-day`.
    pub scenario: String,
    /// Only this row of its `cases`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// Only in this browser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// A requirement's id, or `expect` for the scenario's own `expect` steps.
    pub requirement: String,
    /// `failed`, `not-verified` or, for a hazard, `observed`.
    pub verdict: String,
    pub reason: String,
}
