//! Scenario files: what happens at the polling station, for any client.

mod cases;
mod district;
pub mod draft;
mod file;
mod schema;
pub mod stacks;
pub mod step;
mod suite;
mod time_of_day;
pub mod timetable;
mod validate;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use wls_mock::Stage;

use crate::source::Source;
pub use district::{District, Place};
pub use schema::schema;
use step::Step;
pub use suite::{Home, load_suite, select};
pub use time_of_day::TimeOfDay;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Start {
    pub time: TimeOfDay,
    /// How far each district has come when its user first logs in.
    pub stage: Option<Stage>,
    pub release: Release,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Release {
    #[default]
    Current,
    Previous,
}

/// One run: a file with its fragments included and, if it has cases, one row filled in.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub name: String,
    pub case: Option<String>,
    pub title: String,
    pub verifies: Vec<String>,
    pub also_tests: Vec<String>,
    pub start: Start,
    pub source: Arc<Source>,
    /// What to give `run` so that it finds this scenario under this name; empty if it is built in.
    pub argument: String,
    pub steps: Vec<Line>,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub step: Step,
    pub file: Arc<str>,
    pub number: usize,
    /// As it is written, on one line.
    pub text: String,
}

impl Scenario {
    /// A rough measure of how long it runs, so that the longest can start first.
    pub fn effort(&self) -> u64 {
        let effort = |line: &Line| match &line.step {
            Step::Wait(length) | Step::Inactive(length) => length.as_secs() / 30,
            Step::WaitUntil(_) => 400,
            Step::Login(_) | Step::Reload | Step::OpenTab | Step::ReadEverything | Step::Start => 30,
            _ => 1,
        };
        self.steps.iter().map(effort).sum()
    }

    /// The requirements that select it.
    pub fn tests(&self) -> impl Iterator<Item = &String> {
        self.verifies.iter().chain(&self.also_tests)
    }

    pub fn full_name(&self) -> String {
        crate::history::full_name(&self.name, self.case.as_deref())
    }
}
