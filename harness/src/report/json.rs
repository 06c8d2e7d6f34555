//! report.json, as docs/reports.md describes it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::{Baseline, Options, Problem, Shift, Summary, Surprise};
use crate::checks::{Class, Verdict};
use crate::history::{FORMAT_VERSION, Level, RunInfo};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    exit_code: u8,
    concept: Verdict,
    safety: Verdict,
    partial: Vec<String>,
    run: &'a RunInfo,
    requirements: Vec<Requirement<'a>>,
    scenarios: Vec<Scenario<'a>>,
    baseline: Option<Comparison<'a>>,
}

#[derive(Serialize)]
struct Requirement<'a> {
    id: &'a str,
    class: Class,
    verdict: Verdict,
    expected: bool,
    level: Option<Level>,
    section: &'a str,
    text: &'a str,
    scenarios: Vec<&'a str>,
}

#[derive(Serialize)]
struct Scenario<'a> {
    name: &'a str,
    verdict: Verdict,
    expected: bool,
    title: &'a str,
    file: &'a str,
    verifies: &'a [String],
    judged: BTreeMap<&'a str, Verdict>,
    problems: &'a [Problem],
    unexpected_passes: &'a [Surprise],
    repeat: &'a str,
    history: Option<&'a str>,
    took_ms: u64,
}

#[derive(Serialize)]
struct Comparison<'a> {
    #[serde(flatten)]
    baseline: &'a Baseline,
    changes: Vec<Shift>,
}

pub fn write(out: &mut dyn Write, summary: &Summary, options: &Options) -> io::Result<()> {
    let [concept, safety] = summary.headlines().map(|headline| headline.verdict);
    let requirements = summary.requirements.iter().map(|result| Requirement {
        id: result.requirement.id,
        class: result.requirement.class,
        verdict: result.verdict,
        expected: result.expected,
        level: result.level,
        section: result.requirement.section,
        text: result.requirement.english,
        scenarios: result.evidence.iter().map(|&index| summary.scenarios[index].name.as_str()).collect(),
    });
    let scenarios = summary.scenarios.iter().map(|result| Scenario {
        name: &result.name,
        verdict: result.verdict,
        expected: result.is_expected(),
        title: &result.title,
        file: &result.file,
        verifies: &result.verifies,
        judged: (result.judgements.iter())
            .filter(|judgement| judgement.verdict != Verdict::NotVerified)
            .map(|judgement| (judgement.id.as_str(), judgement.verdict))
            .collect(),
        problems: &result.problems,
        unexpected_passes: &result.surprises,
        repeat: &result.repeat,
        history: result.history_file.as_deref(),
        took_ms: result.took,
    });
    let report = Report {
        version: FORMAT_VERSION,
        exit_code: summary.exit_code(),
        concept,
        safety,
        partial: summary.limits(),
        run: &summary.run,
        requirements: requirements.collect(),
        scenarios: scenarios.collect(),
        baseline: (options.baseline.as_ref())
            .map(|baseline| Comparison { baseline, changes: baseline.shifts(summary) }),
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
