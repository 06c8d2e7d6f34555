//! The verdicts on a whole run.

use std::collections::HashMap;

use super::problem::{NO_WORKER, NOT_RUN, Problem};
use super::text::{count, some_of, words};
use super::{ScenarioResult, Surprise};
use crate::checks::{self, Class, Requirement, Verdict};
use crate::history::{Level, RunInfo};

pub(super) const WORST_FIRST: [Verdict; 5] =
    [Verdict::Failed, Verdict::Observed, Verdict::NotVerified, Verdict::Passed, Verdict::NotObserved];

#[derive(Debug, Clone)]
pub struct Summary {
    pub run: RunInfo,
    /// In the planned order, with those that never ran.
    pub scenarios: Vec<ScenarioResult>,
    pub requirements: Vec<RequirementResult>,
}

#[derive(Debug, Clone)]
pub struct RequirementResult {
    pub requirement: Requirement,
    pub verdict: Verdict,
    /// The highest level at which a scenario gave this verdict.
    pub level: Option<Level>,
    /// Every shortfall behind the verdict is in the profile's `expected`.
    pub expected: bool,
    /// Indices of the scenarios that gave this verdict, those that stage it on purpose first.
    pub evidence: Vec<usize>,
}

/// The verdict on the concept or on safety: passed only if each of its requirements is, and every
/// planned scenario ran.
#[derive(Debug, Clone, Copy)]
pub struct Headline {
    pub class: Class,
    pub verdict: Verdict,
    pub passed: usize,
    pub failed: usize,
    /// How many of the failed ones are expected shortfalls.
    pub expected: usize,
    pub not_verified: usize,
}

/// The problems with one subject, and the scenarios that have them.
pub(super) type Group<'a> = Vec<(&'a ScenarioResult, &'a Problem)>;

impl Summary {
    pub fn new(run: RunInfo, mut scenarios: Vec<ScenarioResult>) -> Self {
        let mut ran = HashMap::<String, usize>::new();
        for scenario in &scenarios {
            *ran.entry(scenario.name.clone()).or_default() += 1;
        }
        let mut order = HashMap::new();
        for (position, name) in run.planned.iter().enumerate() {
            order.entry(name).or_insert(position);
            match ran.get_mut(name) {
                Some(times @ 1..) => *times -= 1,
                _ => scenarios.push(ScenarioResult::not_run(name)),
            }
        }
        scenarios.sort_by_cached_key(|s| (order.get(&s.name).copied().unwrap_or(usize::MAX), s.name.clone()));
        let requirements = checks::requirements().iter().map(|found| over_run(*found, &scenarios)).collect();
        Self { run, scenarios, requirements }
    }

    /// 0: all conforms or is expected. 1: something failed. 3: no verdict.
    pub fn exit_code(&self) -> u8 {
        let any = |verdict| self.scenarios.iter().any(|scenario| scenario.unexcused() == verdict);
        if any(Verdict::Failed) {
            1
        } else if any(Verdict::NotVerified) || !self.scenarios.iter().any(|scenario| scenario.judged) {
            3
        } else {
            0
        }
    }

    pub fn headlines(&self) -> [Headline; 2] {
        [Class::Concept, Class::Safety].map(|class| {
            let with = |verdict| self.of_class(class).filter(move |result| result.verdict == verdict);
            let (failed, not_verified) = (with(Verdict::Failed).count(), with(Verdict::NotVerified).count());
            Headline {
                class,
                verdict: match (failed, not_verified) {
                    (0, 0) if self.not_run() == 0 => Verdict::Passed,
                    (0, _) => Verdict::NotVerified,
                    _ => Verdict::Failed,
                },
                passed: with(Verdict::Passed).count(),
                failed,
                expected: with(Verdict::Failed).filter(|result| result.expected).count(),
                not_verified,
            }
        })
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &RequirementResult> {
        self.requirements.iter().filter(move |result| result.requirement.class == class)
    }

    pub(super) fn observed_hazards(&self) -> impl Iterator<Item = &RequirementResult> {
        self.of_class(Class::Hazard).filter(|result| result.verdict == Verdict::Observed)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.scenarios.iter().filter(|scenario| scenario.verdict == verdict).count()
    }

    fn not_run(&self) -> usize {
        self.problems().filter(|(_, problem)| problem.subject == NOT_RUN).count()
    }

    fn problems(&self) -> impl Iterator<Item = (&ScenarioResult, &Problem)> {
        self.scenarios
            .iter()
            .flat_map(|scenario| scenario.problems.iter().map(move |problem| (scenario, problem)))
    }

    /// With no worker, nothing else about the client is worth telling.
    pub(super) fn no_worker(&self) -> Option<(&ScenarioResult, &Problem)> {
        self.problems().find(|(_, problem)| problem.subject == NO_WORKER)
    }

    /// The unexpected problems with this verdict, by subject. The best example comes first in each:
    /// a scenario that is about that subject, and has little else wrong.
    pub(super) fn groups(&self, verdict: Verdict) -> Vec<Group<'_>> {
        let mut groups: Vec<Group> = Vec::new();
        for (scenario, problem) in self.problems().filter(|(_, p)| p.verdict == verdict && p.excuse.is_none())
        {
            match groups.iter_mut().find(|group| group[0].1.subject == problem.subject) {
                Some(group) => group.push((scenario, problem)),
                None => groups.push(vec![(scenario, problem)]),
            }
        }
        for group in &mut groups {
            group.sort_by_key(|(s, problem)| (!s.verifies.contains(&problem.subject), s.problems.len()));
        }
        groups
    }

    pub(super) fn shortfalls(&self) -> impl Iterator<Item = (&ScenarioResult, &Problem, &str)> {
        self.problems()
            .filter_map(|(scenario, problem)| Some((scenario, problem, problem.excuse.as_deref()?)))
    }

    /// Each unexpected pass with the scenarios that have it: one entry may cover many cases.
    pub(super) fn surprises(&self) -> Vec<(String, &Surprise)> {
        let mut groups: Vec<(Vec<&str>, &Surprise)> = Vec::new();
        for scenario in &self.scenarios {
            for surprise in &scenario.surprises {
                match groups.iter_mut().find(|(_, other)| *other == surprise) {
                    Some((names, _)) => names.push(&scenario.name),
                    None => groups.push((vec![&scenario.name], surprise)),
                }
            }
        }
        groups.into_iter().map(|(names, surprise)| (some_of(&names, 3), surprise)).collect()
    }

    /// `12 scenarios: 10 passed, 2 failed (1 as expected)`
    pub(super) fn tally(&self) -> String {
        let mut tally =
            format!("{}: {} passed", count(self.scenarios.len(), "scenario"), self.count(Verdict::Passed));
        for verdict in [Verdict::Failed, Verdict::NotVerified] {
            if let number @ 1.. = self.count(verdict) {
                tally += &format!(", {number} {}", words(verdict));
            }
            if let number @ 1.. =
                self.scenarios.iter().filter(|s| s.verdict == verdict && s.is_expected()).count()
            {
                tally += &format!(" ({number} as expected)");
            }
        }
        tally
    }

    /// Why the run says less than a whole one, one reason each.
    pub(super) fn limits(&self) -> Vec<String> {
        let shard = self
            .run
            .shard
            .filter(|(_, parts)| *parts > 1)
            .map(|(part, parts)| format!("shard {part}/{parts}"));
        let missing = self.not_run();
        let missing =
            (missing > 0).then(|| format!("{missing} of {} scenarios did not finish", self.scenarios.len()));
        self.run.partial.iter().cloned().chain(shard).chain(missing).collect()
    }

    /// What the exit code means for this run.
    pub(super) fn conclusion(&self) -> &'static str {
        match self.exit_code() {
            0 if self.shortfalls().next().is_some() => "Nothing failed beyond the expected shortfalls",
            0 => "Everything that was selected passed",
            1 => "Failed",
            _ if self.scenarios.iter().any(|scenario| scenario.judged) => {
                "No verdict: something was not verified"
            }
            _ => "No verdict: nothing was judged",
        }
    }
}

impl Headline {
    pub fn total(&self) -> usize {
        self.passed + self.failed + self.not_verified
    }

    /// `26 of 28 passed, 2 failed (1 as expected)`
    pub(super) fn tally(&self) -> String {
        let mut tally = format!("{} of {} passed", self.passed, self.total());
        if self.failed > 0 {
            tally += &format!(", {} failed", self.failed);
        }
        if self.expected > 0 {
            tally += &format!(" ({} as expected)", self.expected);
        }
        if self.not_verified > 0 {
            tally += &format!(", {} not verified", self.not_verified);
        }
        tally
    }
}

fn over_run(requirement: Requirement, scenarios: &[ScenarioResult]) -> RequirementResult {
    let id = requirement.id;
    let judgement = |index: usize| scenarios[index].judgements.iter().find(|judgement| judgement.id == id);
    let stages = |index: usize| scenarios[index].verifies.iter().any(|listed| listed == id);
    let gave = |verdict| -> Vec<usize> {
        let given = |index| judgement(index).map_or(Verdict::NotVerified, |judgement| judgement.verdict);
        (0..scenarios.len())
            .filter(|&index| given(index) == verdict && (verdict != Verdict::NotVerified || stages(index)))
            .collect()
    };
    let (verdict, mut evidence) = WORST_FIRST
        .into_iter()
        .map(|verdict| (verdict, gave(verdict)))
        .find(|(_, evidence)| !evidence.is_empty())
        .unwrap_or((Verdict::NotVerified, Vec::new()));
    evidence.sort_by_key(|&index| !stages(index));

    let excused =
        |&index: &usize| scenarios[index].problems.iter().any(|p| p.subject == id && p.excuse.is_some());
    RequirementResult {
        requirement,
        verdict,
        level: evidence
            .iter()
            .filter_map(|&index| judgement(index)?.level)
            .max()
            .filter(|_| verdict != Verdict::NotVerified),
        expected: !evidence.is_empty() && evidence.iter().all(excused),
        evidence,
    }
}
