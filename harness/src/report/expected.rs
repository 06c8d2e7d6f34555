//! Sets a scenario's problems against the shortfalls that the profile expects.

use serde::Serialize;

use super::problem::{BROWSER, EXPECT, FAULT, GAP, NO_WORKER, Problem, SNAPSHOT};
use super::text;
use crate::checks::{self, Judgement, Verdict};
use crate::history::{Expected, History, RunInfo};

/// An `expected` entry that did not come true.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Surprise {
    pub subject: String,
    pub expected: String,
    pub verdict: Verdict,
    pub reason: String,
}

impl std::fmt::Display for Surprise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { subject, expected, verdict, reason } = self;
        write!(f, "{subject} is expected as {expected} ({reason}), and came out {}", text::words(*verdict))
    }
}

/// Marks the problems that the profile expects, and returns its entries that match none.
pub fn excuse(
    problems: &mut [Problem],
    history: &History,
    run: &RunInfo,
    judgements: &[Judgement],
) -> Vec<Surprise> {
    let applies = |entry: &&Expected| {
        let name = &history.scenario.name;
        entry.scenario.strip_suffix('*').map_or(entry.scenario == *name, |start| name.starts_with(start))
            && (entry.case.is_none() || entry.case == history.scenario.case)
            && entry.browser.as_ref().is_none_or(|browser| browser.eq_ignore_ascii_case(&run.browser))
    };
    let mut surprises = Vec::new();
    for entry in run.expected.iter().filter(applies) {
        let mut came_true = false;
        for problem in problems.iter_mut().filter(|problem| covers(entry, problem)) {
            came_true = true;
            if problem.verdict != Verdict::Observed {
                problem.excuse = Some(entry.reason.clone());
            }
        }
        let verdict = match judgements.iter().find(|judgement| judgement.id == entry.requirement) {
            Some(judgement) => judgement.verdict,
            None if problems.iter().any(|problem| problem.subject == EXPECT) => Verdict::Failed,
            None if entry.requirement == EXPECT && history.gap.is_none() => Verdict::Passed,
            None => Verdict::NotVerified,
        };
        // A pattern also matches scenarios that have nothing to do with the shortfall.
        let is_meant =
            !entry.scenario.ends_with('*') || history.scenario.verifies.contains(&entry.requirement);
        if !came_true && is_meant && text::key(verdict) != entry.verdict {
            surprises.push(Surprise {
                subject: entry.requirement.clone(),
                expected: entry.verdict.clone(),
                verdict,
                reason: entry.reason.clone(),
            });
        }
    }

    // An interruption is the cause of what went unverified, so it is expected if all of that is.
    let is_effect =
        |p: &&Problem| p.verdict == Verdict::NotVerified && history.scenario.verifies.contains(&p.subject);
    let excuses: Option<Vec<_>> = problems.iter().filter(is_effect).map(|p| p.excuse.clone()).collect();
    if let Some(reason) = excuses.as_ref().and_then(|excuses| excuses.first()) {
        for cause in problems.iter_mut().filter(|problem| [GAP, FAULT].contains(&problem.subject.as_str())) {
            cause.excuse.get_or_insert_with(|| reason.clone());
        }
    }
    surprises
}

fn covers(entry: &Expected, problem: &Problem) -> bool {
    match problem.subject.as_str() {
        GAP | FAULT => entry.requirement == EXPECT && entry.verdict == text::key(Verdict::NotVerified),
        SNAPSHOT | NO_WORKER | BROWSER => false,
        subject => {
            let sighted = checks::is_hazard(subject) && problem.verdict != Verdict::NotVerified;
            entry.requirement == subject
                && (entry.verdict == text::key(problem.verdict)
                    || sighted && ["failed", "observed"].contains(&entry.verdict.as_str()))
        }
    }
}
