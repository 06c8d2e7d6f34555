//! The verdict on one scenario.

use super::expected::{Surprise, excuse};
use super::problem::{BROWSER, EXPECT, FAULT, GAP, NO_WORKER, NOT_RUN, Place, Problem, SNAPSHOT};
use super::text;
use crate::checks::{self, Judgement, Verdict};
use crate::history::{Act, Comparison, GapCause, History, RunInfo, Step, What};

/// A long day can repeat one violation thousands of times.
const FINDINGS_KEPT: usize = 5;

/// All that is known of a scenario once its history is put away.
#[derive(Debug, Clone)]
pub struct ScenarioResult {
    /// With the case: `sync/failure[503]`.
    pub name: String,
    pub title: String,
    pub file: String,
    pub repeat: String,
    pub verifies: Vec<String>,
    /// An expected shortfall does not change it.
    pub verdict: Verdict,
    pub judgements: Vec<Judgement>,
    /// Failures first, then what was not verified, then hazards that do not fail the run.
    pub problems: Vec<Problem>,
    pub surprises: Vec<Surprise>,
    /// Snapshot files that nobody has accepted yet.
    pub new_snapshots: Vec<String>,
    /// Real time, in milliseconds.
    pub took: u64,
    /// Whether any check, `expect` step or snapshot came to a decision.
    pub(super) judged: bool,
    /// Relative to the report folder, once it is saved there.
    pub(super) history_file: Option<String>,
}

impl ScenarioResult {
    pub fn judge(history: &History, run: &RunInfo) -> Self {
        Self::from_judgements(history, run, checks::judge(history))
    }

    /// Applies the run's rules to what the checks said about this history.
    pub fn from_judgements(history: &History, run: &RunInfo, mut judgements: Vec<Judgement>) -> Self {
        let mut problems = interruptions(history);
        problems.extend(violations(history, run, &judgements));
        problems.extend(unmet_steps(history));
        problems.extend(unverified(history, &judgements));
        let surprises = excuse(&mut problems, history, run, &judgements);
        problems.sort_by_key(|problem| {
            (problem.verdict != Verdict::Failed, problem.verdict == Verdict::Observed)
        });
        judgements.iter_mut().for_each(|judgement| judgement.findings.truncate(FINDINGS_KEPT));

        let scenario = &history.scenario;
        Self {
            name: scenario.full_name(),
            title: scenario.title.clone(),
            file: scenario.file.clone(),
            repeat: scenario.repeat.clone(),
            verifies: scenario.verifies.clone(),
            verdict: worst(problems.iter()),
            judged: judgements.iter().any(|judgement| judgement.verdict != Verdict::NotVerified)
                || history.events.iter().any(|event| matches!(event.what, What::Expectation { .. }))
                || history.snapshots.iter().any(|snapshot| snapshot.comparison == Comparison::Same),
            judgements,
            problems,
            surprises,
            new_snapshots: (history.snapshots.iter())
                .filter_map(|snapshot| match &snapshot.comparison {
                    Comparison::New { file } => Some(file.clone()),
                    _ => None,
                })
                .collect(),
            took: history.took,
            history_file: None,
        }
    }

    pub(super) fn not_run(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            title: String::new(),
            file: String::new(),
            repeat: String::new(),
            verifies: Vec::new(),
            verdict: Verdict::NotVerified,
            judgements: Vec::new(),
            problems: vec![Problem::new(
                NOT_RUN,
                Verdict::NotVerified,
                None,
                "the run ended before this scenario was finished",
            )],
            surprises: Vec::new(),
            new_snapshots: Vec::new(),
            took: 0,
            judged: false,
            history_file: None,
        }
    }

    /// The verdict that counts towards the exit code: expected shortfalls are left out.
    pub fn unexcused(&self) -> Verdict {
        worst(self.problems.iter().filter(|problem| problem.excuse.is_none()))
    }

    /// It did not pass, and the profile expects every reason for that.
    pub fn is_expected(&self) -> bool {
        self.verdict != Verdict::Passed && self.unexcused() == Verdict::Passed
    }

    /// The subjects of its problems with this verdict, each once.
    pub(super) fn subjects(&self, verdict: Verdict) -> Vec<&str> {
        let mut subjects: Vec<_> =
            self.problems.iter().filter(|p| p.verdict == verdict).map(|p| p.subject.as_str()).collect();
        subjects.dedup();
        subjects
    }
}

fn worst<'a>(problems: impl Iterator<Item = &'a Problem> + Clone) -> Verdict {
    [Verdict::Failed, Verdict::NotVerified]
        .into_iter()
        .find(|verdict| problems.clone().any(|problem| problem.verdict == *verdict))
        .unwrap_or(Verdict::Passed)
}

/// The gap, or else the faults that never fired.
fn interruptions(history: &History) -> Vec<Problem> {
    if let Some(gap) = &history.gap {
        let (subject, verdict) = match gap.cause {
            GapCause::NoWorker => (NO_WORKER, Verdict::Failed),
            GapCause::Browser => (BROWSER, Verdict::NotVerified),
            _ => (GAP, Verdict::NotVerified),
        };
        return vec![Problem::new(subject, verdict, Place::of(history, gap.step), &gap.reason)];
    }
    let unfired = history.events.iter().filter_map(|event| match &event.what {
        What::FaultFired { name, times: 0 } if !name.starts_with("maybe") => Some(name),
        _ => None,
    });
    unfired
        .map(|name| {
            let added = |step: &Step| matches!(&step.act, Act::Fault { name: added, .. } if added == name);
            let place = history.steps.iter().position(added).and_then(|step| Place::of(history, step));
            Problem::new(FAULT, Verdict::NotVerified, place, format!("no request matched the fault {name:?}"))
        })
        .collect()
}

fn violations(history: &History, run: &RunInfo, judgements: &[Judgement]) -> Vec<Problem> {
    let violation = |judgement: &Judgement| {
        let verdict = match judgement.verdict {
            Verdict::Failed => Verdict::Failed,
            Verdict::Observed if fails_on(run, &judgement.id) => Verdict::Failed,
            Verdict::Observed => Verdict::Observed,
            _ => return None,
        };
        let Some(first) = judgement.findings.first() else {
            return Some(Problem::new(&judgement.id, verdict, None, text::words(judgement.verdict)));
        };
        Some(Problem {
            event: first.event,
            url: first.url.clone(),
            wanted: Some(first.expected.clone()).filter(|wanted| !wanted.is_empty()),
            more: judgement.findings.len() - 1,
            ..Problem::new(&judgement.id, verdict, Place::of(history, first.step), &first.seen)
        })
    };
    judgements.iter().filter_map(violation).collect()
}

fn fails_on(run: &RunInfo, id: &str) -> bool {
    run.fail_on.iter().any(|pattern| checks::selects(pattern, id))
}

fn unmet_steps(history: &History) -> Vec<Problem> {
    let expectations = history.events.iter().enumerate().filter_map(|(index, event)| match &event.what {
        What::Expectation { met: false, expected, seen } => Some(Problem {
            event: Some(index),
            wanted: Some(expected.clone()),
            ..Problem::new(EXPECT, Verdict::Failed, Place::of(history, event.step), seen)
        }),
        _ => None,
    });
    let snapshots = history.snapshots.iter().filter_map(|snapshot| match &snapshot.comparison {
        Comparison::Differs { file, diff } => Some(Problem {
            wanted: Some(format!("the store as in {}", file.trim_end_matches(".new"))),
            diff: Some(diff.clone()),
            ..Problem::new(
                SNAPSHOT,
                Verdict::Failed,
                Place::of(history, snapshot.step),
                format!("the store as in {file}; if that is intended, accept it with --update-snapshots"),
            )
        }),
        _ => None,
    });
    expectations.chain(snapshots).collect()
}

fn unverified(history: &History, judgements: &[Judgement]) -> Vec<Problem> {
    let problem = |id: &String| {
        let reason = match judgements.iter().find(|judgement| judgement.id == *id) {
            Some(judgement) if judgement.verdict != Verdict::NotVerified => return None,
            Some(judgement) => judgement.reason.as_deref().unwrap_or("its situation never arose"),
            None => "this release has no check for it",
        };
        Some(Problem::new(id, Verdict::NotVerified, None, reason))
    };
    history.scenario.verifies.iter().filter_map(problem).collect()
}
