//! What a run prints. Control characters are spelt out, and no line begins with outside text, which
//! a CI runner could take for a command.

use super::summary::{Group, WORST_FIRST};
use super::text::{class_name, count, line, some_of, words};
use super::{Baseline, Lang, ScenarioResult, Summary, Trend};
use crate::checks::{self, Class, Verdict};

const WIDTH: usize = 100;
const LABEL: usize = 14;
const DIFF_LINES: usize = 40;
/// For `expect` steps, snapshots and gaps, whose causes differ from one scenario to the next.
const EXAMPLES: usize = 5;
const NAMES: usize = 4;

const PLAIN: &str = "";
const BOLD: &str = "1";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

/// One line, with no line break.
pub fn scenario_line(result: &ScenarioResult, colour: bool) -> String {
    let mut rest = format!("{} ({:.1} s)", result.name, result.took as f64 / 1000.0);
    let mut note = |label: &str, subjects: Vec<&str>| {
        if !subjects.is_empty() {
            rest += &format!("  {label}{}", some_of(&subjects, NAMES));
        }
    };
    note(if result.is_expected() { "as expected: " } else { "" }, result.subjects(result.verdict));
    note("observed: ", result.subjects(Verdict::Observed));
    note("not as expected: ", result.surprises.iter().map(|surprise| surprise.subject.as_str()).collect());
    let mut page = Page::new(colour);
    page.verdict(result.verdict, result.is_expected(), &rest);
    page.text.trim_end().to_owned()
}

pub fn summary(summary: &Summary, colour: bool) -> String {
    let mut page = Page::new(colour);
    if let Some(only) = summary.no_worker() {
        page.group(&vec![only]);
    } else {
        for group in
            [Verdict::Failed, Verdict::NotVerified].into_iter().flat_map(|verdict| summary.groups(verdict))
        {
            page.group(&group);
        }
        page.requirements(summary);
        page.notes(summary);
    }

    page.heading(&format!(
        "Verdict on {} in {} {}",
        summary.run.client, summary.run.browser, summary.run.browser_version
    ));
    let limits = summary.limits();
    if !limits.is_empty() {
        page.row(YELLOW, "partial run", &limits.join("; "));
    }
    for headline in summary.headlines() {
        page.verdict(
            headline.verdict,
            false,
            &format!("{}: {}", class_name(headline.class), headline.tally()),
        );
    }
    page.row(PLAIN, "", &summary.tally());
    page.row(BOLD, &format!("exit {}", summary.exit_code()), summary.conclusion());
    page.text
}

/// What got better or worse; to be printed before the summary.
pub fn changes(summary: &Summary, baseline: &Baseline, colour: bool) -> String {
    let mut page = Page::new(colour);
    page.heading(&format!("Since {} of {}", baseline.run.client, baseline.run.date));
    let shifts = baseline.shifts(summary);
    if shifts.is_empty() {
        page.row(PLAIN, "", "No verdict changed");
    }
    for shift in shifts {
        let style = match shift.trend {
            Trend::Worse => RED,
            Trend::Unknown => YELLOW,
            Trend::Better => GREEN,
        };
        page.row(style, shift.trend.word(), &shift.to_string());
    }
    page.text
}

struct Page {
    text: String,
    colour: bool,
}

impl Page {
    fn new(colour: bool) -> Self {
        Self { text: String::new(), colour }
    }

    fn paint(&self, style: &str, text: &str) -> String {
        let text = line(text);
        if self.colour && style != PLAIN { format!("\x1b[{style}m{text}\x1b[0m") } else { text }
    }

    fn heading(&mut self, text: &str) {
        self.text += &format!("\n{}\n", self.paint(BOLD, text));
    }

    fn row(&mut self, style: &str, label: &str, text: &str) {
        self.text += &format!("{}  {}\n", self.paint(style, &format!("{label:>LABEL$}")), line(text));
    }

    fn verdict(&mut self, verdict: Verdict, expected: bool, text: &str) {
        match verdict {
            Verdict::Failed if !expected => self.row(RED, "FAILED", text),
            Verdict::Passed | Verdict::NotObserved => self.row(GREEN, &words(verdict), text),
            _ => self.row(YELLOW, &words(verdict), text),
        }
    }

    fn group(&mut self, group: &Group) {
        let first = group[0].1;
        self.text.push('\n');
        self.verdict(first.verdict, false, &format!("{}  {}", first.subject, first.meaning(Lang::En)));

        let most = if checks::requirement(&first.subject).is_some() { 1 } else { EXAMPLES };
        let mut told: Vec<(&str, Option<&str>)> = Vec::new();
        let mut others = Vec::new();
        for (scenario, problem) in group {
            let story = (problem.seen.as_str(), problem.diff.as_deref());
            if told.len() == most || told.contains(&story) {
                others.push(scenario.name.as_str());
                continue;
            }
            told.push(story);
            self.row(BOLD, "scenario", &scenario.name);
            for (label, fact) in problem.facts() {
                self.row(PLAIN, label, &fact);
            }
            self.diff(problem.diff.as_deref().unwrap_or_default());
            if !scenario.repeat.is_empty() {
                self.row(PLAIN, "repeat", &scenario.repeat);
            }
        }
        others.dedup();
        if !others.is_empty() {
            self.row(PLAIN, "also in", &some_of(&others, NAMES));
        }
    }

    fn diff(&mut self, diff: &str) {
        let mut rows = diff.lines();
        for row in rows.by_ref().take(DIFF_LINES) {
            let style = match row.chars().next() {
                Some('-') => RED,
                Some('+') => GREEN,
                _ => PLAIN,
            };
            self.text += &format!("{:>LABEL$}  {}\n", "|", self.paint(style, row));
        }
        if let rest @ 1.. = rows.count() {
            self.row(PLAIN, "", &format!("… {} in report.html", count(rest, "more line")));
        }
    }

    fn requirements(&mut self, summary: &Summary) {
        for class in [Class::Concept, Class::Safety, Class::Hazard] {
            self.heading(class_name(class));
            for verdict in WORST_FIRST {
                let results = summary.of_class(class).filter(|result| result.verdict == verdict);
                if verdict == Verdict::Observed {
                    for result in results {
                        self.verdict(
                            verdict,
                            false,
                            &format!("{}: {}", result.requirement.id, result.requirement.english),
                        );
                        self.row(PLAIN, "repeat", &summary.scenarios[result.evidence[0]].repeat);
                    }
                    continue;
                }
                let ids = results
                    .map(|r| format!("{}{}", r.requirement.id, if r.expected { " (expected)" } else { "" }));
                for (index, row) in wrap(ids).iter().enumerate() {
                    if index == 0 { self.verdict(verdict, false, row) } else { self.row(PLAIN, "", row) }
                }
            }
        }
    }

    fn notes(&mut self, summary: &Summary) {
        let shortfalls = summary.shortfalls().map(|(scenario, problem, reason)| {
            (words(problem.verdict), format!("{} in {}: {reason}", problem.subject, scenario.name))
        });
        self.section("Expected shortfalls", shortfalls);
        let surprises = summary.surprises().into_iter();
        let surprises = surprises.map(|(names, surprise)| ("in".to_owned(), format!("{names}: {surprise}")));
        self.section("Unexpected passes: check the profile's `expected`", surprises);
        let local = summary.run.local_only.iter().map(|resource| ("local only".to_owned(), resource.clone()));
        self.section("Writes that stay on the notebook by design", local);
        let new: Vec<_> =
            summary.scenarios.iter().flat_map(|s| &s.new_snapshots).map(String::as_str).collect();
        let new = (!new.is_empty()).then(|| ("new".to_owned(), some_of(&new, NAMES)));
        self.section("Snapshots to accept with --update-snapshots", new.into_iter());
    }

    fn section(&mut self, heading: &str, rows: impl Iterator<Item = (String, String)>) {
        for (index, (label, text)) in rows.enumerate() {
            if index == 0 {
                self.heading(heading);
            }
            self.row(YELLOW, &label, &text);
        }
    }
}

fn wrap(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for item in items {
        match rows.last_mut() {
            Some(row) if LABEL + row.len() + item.len() + 4 <= WIDTH => *row += &format!("  {item}"),
            _ => rows.push(item),
        }
    }
    rows
}
