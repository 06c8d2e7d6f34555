//! junit.xml: a suite for each folder of scenarios, and a test case for each scenario. It keeps to
//! junit-10.xsd, which unlike most writers has no `skipped` on the root.

use std::io::{self, Write};

use askama::Template;

use super::text::{line, words};
use super::{Lang, ScenarioResult, Summary};
use crate::checks::Verdict;

/// What makes the exit code 1.
const FAILURE: &str = "failure";
/// What makes it 3.
const ERROR: &str = "error";
/// An expected shortfall.
const SKIPPED: &str = "skipped";

#[derive(Template)]
#[template(path = "report/junit.j2", whitespace = "preserve")]
struct Junit {
    name: String,
    cases: Vec<Case>,
}

struct Case {
    topic: String,
    name: String,
    seconds: f64,
    status: Option<Status>,
    details: String,
}

struct Status {
    element: &'static str,
    subject: String,
    message: String,
}

pub fn write(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let mut cases: Vec<_> = summary.scenarios.iter().map(case).collect();
    cases.sort_by(|a, b| a.topic.cmp(&b.topic));
    Junit { name: line(&format!("{} in {}", summary.run.client, summary.run.browser)), cases }.write_into(out)
}

impl Junit {
    fn suites(&self) -> impl Iterator<Item = &[Case]> {
        self.cases.chunk_by(|a, b| a.topic == b.topic)
    }
}

fn with(cases: &[Case], element: &str) -> usize {
    cases.iter().filter_map(|case| case.status.as_ref()).filter(|status| status.element == element).count()
}

fn seconds(cases: &[Case]) -> String {
    format!("{:.3}", cases.iter().fold(0.0, |sum, case| sum + case.seconds))
}

fn case(result: &ScenarioResult) -> Case {
    let path = result.name.split('[').next().unwrap_or_default();
    Case {
        topic: line(path.rsplit_once('/').map_or("scenarios", |(folder, _)| folder)),
        name: line(&result.name),
        seconds: result.took as f64 / 1000.0,
        status: status(result),
        details: details(result),
    }
}

fn status(result: &ScenarioResult) -> Option<Status> {
    let shortfalls = result.problems.iter().filter(|problem| problem.verdict != Verdict::Observed);
    let problem = shortfalls.min_by_key(|problem| problem.excuse.is_some())?;
    let what = format!("{} {}", problem.subject, words(problem.verdict));
    let (element, message) = match (&problem.excuse, problem.verdict) {
        (Some(reason), _) => (SKIPPED, format!("expected shortfall: {what}: {reason}")),
        (None, Verdict::Failed) => (FAILURE, format!("{what}: {}", problem.seen)),
        (None, _) => (ERROR, format!("{what}: {}", problem.seen)),
    };
    Some(Status { element, subject: line(&problem.subject), message: line(&message) })
}

fn details(result: &ScenarioResult) -> String {
    let mut lines = Vec::new();
    for problem in &result.problems {
        lines.push(format!("{} {}. {}", problem.subject, words(problem.verdict), problem.meaning(Lang::En)));
        lines.extend(problem.facts().into_iter().map(|(label, fact)| format!("  {label:<9}{fact}")));
        lines.extend(problem.diff.iter().flat_map(|diff| diff.lines()).map(|row| format!("    {row}")));
    }
    lines.extend(result.surprises.iter().map(ToString::to_string));
    if !lines.is_empty() && !result.repeat.is_empty() {
        lines.push(format!("repeat: {}", result.repeat));
    }
    lines.iter().map(|text| line(text) + "\n").collect()
}
