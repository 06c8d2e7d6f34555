//! Generates election days, plays them, and shrinks those that fail. See `docs/explore.md`.

mod around;
mod dice;
mod distil;
mod generate;
mod mishaps;
mod mix;
mod outcome;
mod scenes;
mod search;
mod shrink;
mod situations;
mod station;
#[cfg(test)]
mod tests;
mod triage;

use indicatif::ProgressBar;

use crate::browser::Programs;
use crate::checks::Verdict;
use crate::client::Client;
use crate::history::{History, RunInfo};
use crate::jobs::Stop;
use crate::report::{NO_WORKER, Problem, ScenarioResult};
use crate::runner::Theatre;
use crate::scenario::draft::Draft;
use crate::tapes::Tapes;
pub use around::day_around;
pub use distil::{Finding, Shrink};
pub use generate::{day, fitted, scene_of};
pub use outcome::Outcome;
pub use search::{Budget, PlayedDay};
pub use triage::Sighting;

/// The ways in which a confirmed save fails to end up at the backend.
pub const LOSSES: [&str; 4] =
    ["safe.no-lost-write", "hazard.wipe-unsent", "hazard.stale-device", "hazard.late-write"];

pub struct Explorer<'a> {
    pub client: &'a Client,
    pub programs: &'a Programs,
    pub stop: &'a Stop,
    pub jobs: usize,
    /// The requirements and hazards whose failures count.
    pub sought: Vec<&'a str>,
    pub tapes: Tapes,
    pub progress: ProgressBar,
}

/// One playing of a draft.
struct Trial {
    history: History,
    /// Violations and hazards that count, each with the draft's line.
    failures: Vec<(Problem, Option<usize>)>,
    judged: Vec<String>,
}

impl Trial {
    fn failure(&self, subject: &str) -> Option<&Problem> {
        self.failures.iter().map(|(problem, _)| problem).find(|problem| problem.subject == subject)
    }
}

impl Explorer<'_> {
    /// With the seed that `run` has by default, so that a finding needs no option to repeat.
    async fn try_out(&self, theatre: &mut Theatre, draft: &Draft, name: &str) -> wls_mock::Result<Trial> {
        let scenario = draft.scenario(name, &self.client.election)?;
        let history = self.tapes.history(theatre, self.client, &scenario).await;
        let result = ScenarioResult::judge(&history, &RunInfo::default());
        let counts = |problem: &Problem| {
            let is_sought = problem.subject == NO_WORKER || self.sought.contains(&problem.subject.as_str());
            is_sought && problem.verdict != Verdict::NotVerified
        };
        let with_line = |problem: Problem| {
            let number = problem.place.as_ref().map(|place| place.line);
            (problem, scenario.steps.iter().position(|line| Some(line.number) == number))
        };
        let judged = result.judgements.into_iter().filter(|it| it.verdict != Verdict::NotVerified);
        Ok(Trial {
            history,
            failures: result.problems.into_iter().filter(counts).map(with_line).collect(),
            judged: judged.map(|judgement| judgement.id).collect(),
        })
    }

    fn tell(&self, news: &str) {
        self.progress.suspend(|| eprintln!("{news}"));
    }
}
