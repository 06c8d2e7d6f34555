//! A profile's known shortfalls.

use schemars::JsonSchema;
use serde::Deserialize;
use wls_mock::{Error, Result, suggest};

use crate::browser::Brand;
use crate::checks;
use crate::history::Expected;

/// A known shortfall. It is excused only in the scenarios that it names.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shortfall {
    /// A scenario's name, such as `sync/next-day`, or one of its cases, such as `sync/failure[first-500]`.
    /// A `*` at the end stands for any rest.
    scenario: Option<String>,
    /// In place of `scenario`, several.
    #[serde(default)]
    scenarios: Vec<String>,
    /// Only this row of the `cases`.
    case: Option<String>,
    /// Only in this browser.
    browser: Option<String>,
    /// A requirement's id, or `expect` for the scenario's own `expect` steps.
    requirement: String,
    /// `failed`, `not-verified` or, for a hazard, `observed`.
    verdict: String,
    reason: String,
}

impl Shortfall {
    pub fn check(&self) -> Result<()> {
        if self.scenario.is_some() != self.scenarios.is_empty() {
            return Err(Error::new("give either `scenario` or a list of `scenarios`"));
        }
        let ids: Vec<_> =
            checks::requirements().iter().map(|requirement| requirement.id).chain(["expect"]).collect();
        let choices = [
            ("requirement", Some(&self.requirement), &ids[..]),
            ("verdict", Some(&self.verdict), &["failed", "not-verified", "observed"]),
            ("browser", self.browser.as_ref(), &Brand::ALL.map(Brand::name)),
        ];
        for (what, word, known) in choices {
            if let Some(word) = word.filter(|word| !known.contains(&word.as_str())) {
                return Err(suggest::unknown(what, word, known.iter().copied()));
            }
        }
        Ok(())
    }

    pub fn per_scenario(&self) -> impl Iterator<Item = Expected> {
        self.scenario.iter().chain(&self.scenarios).map(|name| {
            let with_case = name.strip_suffix(']').and_then(|name| name.split_once('['));
            Expected {
                scenario: with_case.map_or(name.as_str(), |(scenario, _)| scenario).to_owned(),
                case: with_case.map(|(_, case)| case.to_owned()).or_else(|| self.case.clone()),
                browser: self.browser.clone(),
                requirement: self.requirement.clone(),
                verdict: self.verdict.clone(),
                reason: self.reason.clone(),
            }
        })
    }
}
