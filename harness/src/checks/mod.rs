//! Pure functions from a history to a verdict, one for each requirement.

mod analysis;
mod rules;
mod tally;
#[cfg(test)]
mod tests;
mod verdict;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use analysis::{Analysis, analyse};
use rules::Rule;
use tally::Tally;
pub use verdict::{Class, Finding, Judgement, Requirement, Verdict};

use crate::history::History;

/// Concept first, then safety, then the hazards.
pub fn requirements() -> &'static [Requirement] {
    static ALL: LazyLock<Vec<Requirement>> =
        LazyLock::new(|| rules::all().map(|rule| rule.requirement).collect());
    &ALL
}

pub fn requirement(id: &str) -> Option<&'static Requirement> {
    requirements().iter().find(|requirement| requirement.id == id)
}

pub fn is_hazard(id: &str) -> bool {
    requirement(id).is_some_and(|found| found.class == Class::Hazard)
}

/// Whether `pattern` is this id or a dotted prefix of it: `sync` selects `sync.order`.
pub fn selects(pattern: &str, id: &str) -> bool {
    id.strip_prefix(pattern.trim_end_matches('.'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// One judgement for each of [`requirements`], in that order. A check that panics verifies nothing.
pub fn judge(history: &History) -> Vec<Judgement> {
    let judge_by = |rule: &Rule, analysis: Option<&Analysis>| {
        let mut tally = Tally::new(&history.events);
        let checked = analysis.and_then(|analysis| guarded(|| rule.check(analysis, &mut tally)));
        if checked.is_none() {
            tally.doubt("its check crashed, which is a bug in wls-harness");
        }
        tally.judgement(&rule.requirement, history.gap.as_ref().map(|gap| gap.reason.as_str()))
    };
    let judge_all = |analysis: Option<&Analysis>| rules::all().map(|rule| judge_by(rule, analysis)).collect();
    guarded(|| analyse(history, |analysis| judge_all(Some(analysis)))).unwrap_or_else(|| judge_all(None))
}

fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
