//! What a check says.

use serde::{Deserialize, Serialize};

use crate::history::Level;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// The offline concept says it.
    Concept,
    /// The concept's purpose needs it: nothing that was entered is lost.
    Safety,
    /// The concept allows it, yet an election office should know.
    Hazard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    NotVerified,
    Observed,
    NotObserved,
}

#[derive(Debug, Clone, Copy)]
pub struct Requirement {
    pub id: &'static str,
    pub class: Class,
    /// The heading in the offline concept; empty for safety and hazards.
    pub section: &'static str,
    pub english: &'static str,
    pub german: &'static str,
}

/// One requirement, judged on one history.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Judgement {
    pub id: String,
    pub verdict: Verdict,
    /// The highest level at which the situation arose.
    pub level: Option<Level>,
    /// The violations, or the sightings of a hazard, earliest first.
    pub findings: Vec<Finding>,
    /// Why it was not verified.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    /// Indices into the history's steps and events: where it went wrong.
    pub step: usize,
    pub event: Option<usize>,
    pub url: Option<String>,
    pub expected: String,
    pub seen: String,
}
