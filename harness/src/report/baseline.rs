//! What got better or worse since an earlier report.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{REPORT_JSON, read_versioned};
use super::text::words;
use super::{Error, Summary};
use crate::checks::Verdict;

/// The part of an earlier report.json that a comparison needs.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Baseline {
    pub(super) run: EarlierRun,
    requirements: Vec<Earlier>,
    scenarios: Vec<Earlier>,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub(super) struct EarlierRun {
    pub client: String,
    pub date: String,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
struct Earlier {
    #[serde(alias = "id")]
    name: String,
    verdict: Verdict,
}

#[derive(Debug, Clone, Serialize)]
pub struct Shift {
    /// `requirement` or `scenario`.
    pub kind: &'static str,
    pub name: String,
    /// Absent for what the baseline does not have.
    pub before: Option<Verdict>,
    pub now: Verdict,
    pub trend: Trend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    Worse,
    /// No longer verified: a failure that is not looked at any more has not got better.
    Unknown,
    Better,
}

impl Trend {
    pub fn word(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Unknown => "unknown",
            Self::Better => "better",
        }
    }
}

impl std::fmt::Display for Shift {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let before = self.before.map_or_else(|| "absent".to_owned(), words);
        write!(f, "{}: was {before}, is {}", self.name, words(self.now))
    }
}

impl Baseline {
    /// Takes a report folder, or its report.json.
    pub fn read(path: &Path) -> Result<Self, Error> {
        read_versioned(&if path.is_file() { path.to_owned() } else { path.join(REPORT_JSON) })
    }

    /// The one with which the report in this folder was compared, if it has kept that.
    pub fn kept_in(dir: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Report {
            baseline: Option<Baseline>,
        }
        read_versioned::<Report>(&dir.join(REPORT_JSON)).ok()?.baseline
    }

    /// Worse first; requirements before scenarios.
    pub fn shifts(&self, summary: &Summary) -> Vec<Shift> {
        let requirements = summary.requirements.iter().map(|result| (result.requirement.id, result.verdict));
        let scenarios = summary.scenarios.iter().map(|result| (result.name.as_str(), result.verdict));
        let mut shifts = compare("requirement", &self.requirements, requirements);
        shifts.extend(compare("scenario", &self.scenarios, scenarios));
        shifts.sort_by_key(|shift| shift.trend);
        shifts
    }
}

fn compare<'a>(
    kind: &'static str,
    earlier: &'a [Earlier],
    now: impl Iterator<Item = (&'a str, Verdict)>,
) -> Vec<Shift> {
    let earlier = worst_by_name(earlier.iter().map(|entry| (entry.name.as_str(), entry.verdict)));
    let mut shifts: Vec<_> = (worst_by_name(now).into_iter())
        .filter_map(|(name, now)| {
            let before = earlier.get(name).copied();
            let trend = match now {
                _ if before == Some(now) => return None,
                Verdict::Failed | Verdict::Observed => Trend::Worse,
                Verdict::NotVerified => before.and(Some(Trend::Unknown))?,
                Verdict::Passed | Verdict::NotObserved => before.and(Some(Trend::Better))?,
            };
            Some(Shift { kind, name: name.to_owned(), before, now, trend })
        })
        .collect();
    shifts.sort_by(|a, b| a.name.cmp(&b.name));
    shifts
}

/// A repeated scenario counts by its worst result.
fn worst_by_name<'a>(verdicts: impl Iterator<Item = (&'a str, Verdict)>) -> HashMap<&'a str, Verdict> {
    let mut worst = HashMap::new();
    for (name, verdict) in verdicts {
        let kept = worst.entry(name).or_insert(verdict);
        if verdict == Verdict::Failed || *kept == Verdict::Passed {
            *kept = verdict;
        }
    }
    worst
}
