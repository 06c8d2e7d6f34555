//! junit.xml: a suite for each folder of scenarios, and a test case for each scenario.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::{line, words};
use super::{Lang, ScenarioResult, Summary};
use crate::checks::Verdict;

pub fn write(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let run = &summary.run;
    let mut suites = BTreeMap::new();
    for result in &summary.scenarios {
        let path = result.name.split('[').next().unwrap_or_default();
        let topic = line(path.rsplit_once('/').map_or("scenarios", |(folder, _)| folder));
        let case = case(result, &topic);
        suites.entry(topic.clone()).or_insert_with(|| TestSuite::new(topic)).add_test_case(case);
    }
    let mut report = Report::new(line(&format!("{} in {}", run.client, run.browser)));
    let mut total = Duration::ZERO;
    for mut suite in suites.into_values() {
        let time = suite.test_cases.iter().filter_map(|case| case.time).sum();
        total += time;
        suite.set_time(time);
        report.add_test_suite(suite);
    }
    report.set_time(total).serialize(out).map_err(io::Error::other)
}

/// As the exit code has it: what makes it 1 is a failure, what makes it 3 an error, and an expected
/// shortfall is skipped.
fn case(result: &ScenarioResult, topic: &str) -> TestCase {
    let (mut status, verdict) = match result.unexcused() {
        Verdict::Failed => (TestCaseStatus::non_success(NonSuccessKind::Failure), Verdict::Failed),
        Verdict::NotVerified => (TestCaseStatus::non_success(NonSuccessKind::Error), Verdict::NotVerified),
        _ if result.is_expected() => (TestCaseStatus::skipped(), result.verdict),
        _ => (TestCaseStatus::success(), Verdict::Passed),
    };
    let details = details(result);
    let counts = |problem: &&super::Problem| {
        problem.verdict == verdict && problem.excuse.is_some() == result.is_expected()
    };
    let first = result.problems.iter().find(counts);
    if let Some(problem) = first {
        let (subject, verdict) = (&problem.subject, words(verdict));
        status.set_description(&details).set_message(line(&match &problem.excuse {
            Some(reason) => format!("expected shortfall: {subject} {verdict}: {reason}"),
            None => format!("{subject} {verdict}: {}", problem.seen),
        }));
        if !result.is_expected() {
            status.set_type(line(subject));
        }
    }
    let mut case = TestCase::new(line(&result.name), status);
    case.set_classname(topic).set_time(Duration::from_millis(result.took));
    if first.is_none() && !details.is_empty() {
        case.set_system_out(details);
    }
    case
}

fn details(result: &ScenarioResult) -> String {
    let mut lines = Vec::new();
    for problem in &result.problems {
        lines.push(format!("{} {}: {}", problem.subject, words(problem.verdict), problem.meaning(Lang::En)));
        lines.extend(problem.facts().into_iter().map(|(label, fact)| format!("  {label:<9}{fact}")));
        lines.extend(problem.diff.iter().flat_map(|diff| diff.lines()).map(|row| format!("    {row}")));
    }
    lines.extend(result.surprises.iter().map(ToString::to_string));
    if !lines.is_empty() && !result.repeat.is_empty() {
        lines.push(format!("repeat: {}", result.repeat));
    }
    lines.iter().map(|text| line(text) + "\n").collect()
}
