//! The verdict on one scenario.

use serde::Serialize;

use super::{Lang, text};
use crate::checks::{self, Class, Judgement, Verdict};
use crate::history::{Act, Comparison, Expected, GapCause, History, RunInfo, Step, What};

/// Subjects of a problem that are not requirements.
pub(super) const EXPECT: &str = "expect";
pub(super) const SNAPSHOT: &str = "snapshot";
pub const NO_WORKER: &str = "service-worker";
pub(super) const NOT_RUN: &str = "not-run";
const FAULT: &str = "fault";
const GAP: &str = "cut-short";
pub const BROWSER: &str = "browser";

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
    pub(super) history: Option<HistoryKey>,
}

/// Tells apart the histories of a run, the repeats of one scenario included.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct HistoryKey(String, u64, usize);

impl HistoryKey {
    pub fn of(history: &History) -> Self {
        Self(history.scenario.full_name(), history.took, history.events.len())
    }
}

/// One reason why a scenario did not pass, or a hazard that it showed.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    /// A requirement's id, or one of the subjects above.
    pub subject: String,
    /// `Failed`, `NotVerified`, or `Observed` for a hazard that does not fail the run.
    pub verdict: Verdict,
    pub place: Option<Place>,
    /// An index into the history's events.
    pub event: Option<usize>,
    pub url: Option<String>,
    pub wanted: Option<String>,
    pub seen: String,
    pub diff: Option<String>,
    /// Further findings of the same requirement.
    pub more: usize,
    /// The reason that the profile's `expected` gives.
    pub excuse: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Place {
    /// An index into the history's steps.
    pub step: usize,
    pub file: String,
    /// 0 in the closing phase.
    pub line: usize,
    pub text: String,
}

/// An `expected` entry that did not come true.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Surprise {
    pub subject: String,
    pub expected: String,
    pub verdict: Verdict,
    pub reason: String,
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
            history: Some(HistoryKey::of(history)),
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
                "the run ended before this scenario",
            )],
            surprises: Vec::new(),
            new_snapshots: Vec::new(),
            took: 0,
            judged: false,
            history: None,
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

impl Problem {
    fn new(subject: &str, verdict: Verdict, place: Option<Place>, seen: impl Into<String>) -> Self {
        Self {
            subject: subject.to_owned(),
            verdict,
            place,
            event: None,
            url: None,
            wanted: None,
            seen: seen.into(),
            diff: None,
            more: 0,
            excuse: None,
        }
    }

    /// What the subject stands for, in a sentence.
    pub fn meaning(&self, lang: Lang) -> String {
        let (english, german) = match self.subject.as_str() {
            EXPECT => (
                "An expect step of the scenario does not hold.",
                "Eine Erwartung des Szenarios trifft nicht zu.",
            ),
            SNAPSHOT => (
                "The store differs from its accepted snapshot.",
                "Der Speicher weicht vom freigegebenen Snapshot ab.",
            ),
            NO_WORKER => (
                "The client registers no service worker, so it cannot work offline.",
                "Der Client registriert keinen Service Worker und kann daher nicht offline arbeiten.",
            ),
            NOT_RUN => {
                ("The scenario was planned and did not run.", "Das Szenario war geplant, lief aber nicht.")
            }
            FAULT => (
                "A fault never fired, so the scenario did not stage what it meant to.",
                "Eine geplante Störung trat nie ein; das Szenario hat seine Lage nicht hergestellt.",
            ),
            GAP => {
                ("The scenario could not be run to its end.", "Das Szenario ließ sich nicht zu Ende führen.")
            }
            BROWSER => {
                ("The browser or its driver broke down.", "Der Browser oder sein Treiber ist ausgefallen.")
            }
            id => match checks::requirement(id) {
                Some(found) if found.class == Class::Hazard => (found.english, found.german),
                // On its own, the sentence would read as if the client did it.
                Some(found) => {
                    return lang.pick(
                        format!("Required: {}", found.english),
                        format!("Gefordert: {}", found.german),
                    );
                }
                None => ("No such requirement.", "Unbekannte Anforderung."),
            },
        };
        lang.pick(english, german).to_owned()
    }

    /// The problem as label and text, for the formats that are plain text.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let seen = if self.verdict == Verdict::NotVerified { "because" } else { "seen" };
        [
            ("at", self.place.as_ref().map(Place::to_string)),
            ("url", self.url.clone()),
            ("expected", self.wanted.clone()),
            (seen, Some(self.seen.clone())),
            ("and", (self.more > 0).then(|| format!("{} more like it", self.more))),
            ("known", self.excuse.clone()),
        ]
        .into_iter()
        .filter_map(|(label, fact)| Some((label, fact?)))
        .collect()
    }
}

impl Place {
    fn of(history: &History, step: usize) -> Option<Self> {
        let found = history.steps.get(step)?;
        let file = if found.file.is_empty() { &history.scenario.file } else { &found.file };
        Some(Self { step, file: file.clone(), line: found.line, text: found.text.clone() })
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => write!(f, "{}, closing phase ({})", self.file, self.text),
            line => write!(f, "{}:{line} ({})", self.file, self.text),
        }
    }
}

impl std::fmt::Display for Surprise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { subject, expected, verdict, reason } = self;
        write!(f, "{subject} is expected as {expected} ({reason}), and came out {}", text::words(*verdict))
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

pub(super) fn fails_on(run: &RunInfo, id: &str) -> bool {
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

/// Marks the problems that the profile expects, and returns its entries that match none.
fn excuse(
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
            let is_hazard = checks::requirement(subject).is_some_and(|found| found.class == Class::Hazard);
            let sighted = is_hazard && problem.verdict != Verdict::NotVerified;
            entry.requirement == subject
                && (entry.verdict == text::key(problem.verdict)
                    || sighted && ["failed", "observed"].contains(&entry.verdict.as_str()))
        }
    }
}
