//! Pure functions from a history to a verdict, one for each requirement.

mod rules;
mod verdict;

use std::sync::LazyLock;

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

/// Whether `pattern` is this id or a dotted prefix of it: `sync` selects `sync.order`.
pub fn selects(pattern: &str, id: &str) -> bool {
    id.strip_prefix(pattern.trim_end_matches('.'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// One judgement for each of [`requirements`], in that order.
pub fn judge(_history: &History) -> Vec<Judgement> {
    let unjudged = |requirement: &Requirement| Judgement {
        id: requirement.id.to_owned(),
        verdict: Verdict::NotVerified,
        level: None,
        findings: Vec::new(),
        reason: Some("it has no check".to_owned()),
    };
    requirements().iter().map(unjudged).collect()
}
