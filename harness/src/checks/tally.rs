//! Collects the evidence for one requirement and turns it into a verdict.

use std::collections::HashSet;

use super::{Class, Finding, Judgement, Requirement, Verdict};
use crate::history::{Event, Level};

/// One fault tends to repeat; the first few sightings tell all that there is.
const MOST_FINDINGS: usize = 10;

/// Where a finding points.
#[derive(Clone, Copy)]
pub enum At {
    Event(usize),
    Step(usize),
}

pub struct Tally<'h> {
    events: &'h [Event],
    level: Option<Level>,
    findings: Vec<Finding>,
    doubt: Option<String>,
    lack: Option<String>,
}

impl<'h> Tally<'h> {
    pub fn new(events: &'h [Event]) -> Self {
        Self { events, level: None, findings: Vec::new(), doubt: None, lack: None }
    }

    /// The situation arose. Unless a finding follows, the client did right.
    pub fn arose(&mut self, level: Level) {
        self.level = self.level.max(Some(level));
    }

    /// A violation, or a sighting of a hazard.
    pub fn found(&mut self, level: Level, at: At, url: Option<&str>, expected: String, seen: String) {
        self.arose(level);
        let (step, event) = match at {
            At::Event(event) => (self.events[event].step, Some(event)),
            At::Step(step) => (step, None),
        };
        self.findings.push(Finding { step, event, url: url.map(str::to_owned), expected, seen });
    }

    /// Something could not be decided, so the requirement cannot pass.
    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.doubt.get_or_insert_with(|| reason.into());
    }

    /// What to say if the situation never arises.
    pub fn needs(&mut self, situation: &str) {
        self.lack = Some(situation.to_owned());
    }

    /// `gap` is why the record ends early, which explains a missing situation best.
    pub fn judgement(mut self, requirement: &Requirement, gap: Option<&str>) -> Judgement {
        self.findings.sort_by_key(|finding| (finding.step, finding.event));
        let mut places = HashSet::new();
        self.findings.retain(|finding| places.insert((finding.step, finding.url.clone())));
        self.findings.truncate(MOST_FINDINGS);

        let missing = || match (gap, &self.lack) {
            (Some(gap), _) => format!("the scenario broke off: {gap}"),
            (None, Some(situation)) => format!("it takes {situation}, which did not occur"),
            (None, None) => "its situation did not arise".to_owned(),
        };
        let reason = self.doubt.clone().or_else(|| self.level.is_none().then(missing));
        let hazard = requirement.class == Class::Hazard;
        let (verdict, reason) = match (self.findings.is_empty(), reason) {
            (false, _) => (if hazard { Verdict::Observed } else { Verdict::Failed }, None),
            (true, None) => (if hazard { Verdict::NotObserved } else { Verdict::Passed }, None),
            (true, reason) => (Verdict::NotVerified, reason),
        };
        Judgement {
            id: requirement.id.to_owned(),
            verdict,
            level: self.level,
            findings: self.findings,
            reason,
        }
    }
}
