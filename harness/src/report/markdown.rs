//! summary.md, for a pull request or a CI job's page.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::summary::Group;
use super::text::{class_name, count, line, shorten, words};
use super::{Lang, Options, Summary};
use crate::checks::Verdict;

/// With these, even the worst run fits into one comment on a pull request.
const LONGEST_TEXT: usize = 240;
const LONGEST_LIST: usize = 12;

pub fn write(out: &mut dyn Write, summary: &Summary, options: &Options) -> io::Result<()> {
    let run = &summary.run;
    let limits = summary.limits();
    let extent = if limits.is_empty() { "" } else { " (partial run)" };
    writeln!(out, "## Offline tests{extent}: {}\n", summary.conclusion())?;
    let browser = code(&format!("{} {}", run.browser, run.browser_version));
    writeln!(out, "{} in {browser}. {}.\n", code(&run.client), summary.tally())?;
    writeln!(out, "| | Verdict | Requirements |\n|---|---|---|")?;
    for headline in summary.headlines() {
        writeln!(
            out,
            "| {} | **{}** | {} |",
            class_name(headline.class),
            words(headline.verdict),
            headline.tally()
        )?;
    }
    if !limits.is_empty() {
        writeln!(out, "\n**Partial run:** {}", code(&limits.join("; ")))?;
    }

    if let Some(only) = summary.no_worker() {
        return list(out, "Failed", [group(&vec![only])].into_iter());
    }
    list(out, "Failed", summary.groups(Verdict::Failed).iter().map(group))?;
    list(out, "Not verified", summary.groups(Verdict::NotVerified).iter().map(group))?;
    let shortfalls = summary.shortfalls().map(|(scenario, problem, reason)| {
        format!(
            "{} {} in {}: {}",
            code(&problem.subject),
            words(problem.verdict),
            code(&scenario.name),
            code(reason)
        )
    });
    list(out, "Expected shortfalls", shortfalls)?;
    let surprises =
        summary.surprises().into_iter().map(|(names, surprise)| code(&format!("{names}: {surprise}")));
    list(out, "Unexpected passes", surprises)?;
    list(
        out,
        "Hazards observed",
        summary.observed_hazards().map(|r| format!("{}: {}", code(r.requirement.id), r.requirement.english)),
    )?;
    list(
        out,
        "Writes that stay on the notebook by design",
        run.local_only.iter().map(|resource| code(resource)),
    )?;

    let Some(baseline) = &options.baseline else { return Ok(()) };
    let shifts = baseline.shifts(summary);
    let shifts =
        shifts.iter().map(|shift| format!("**{}** {}", shift.trend.word(), code(&shift.to_string())));
    let unchanged = (shifts.len() == 0).then(|| "No verdict changed.".to_owned());
    list(out, &format!("Since {}", code(&baseline.run.date)), shifts.chain(unchanged))
}

fn group(group: &Group) -> String {
    let (scenario, problem) = group[0];
    let names: BTreeSet<_> = group.iter().map(|(scenario, _)| &scenario.name).collect();
    let mut item = format!(
        "{}, in {}. {}",
        code(&problem.subject),
        count(names.len(), "scenario"),
        problem.meaning(Lang::En)
    );
    let repeat = (!scenario.repeat.is_empty()).then(|| ("repeat", scenario.repeat.clone()));
    for (label, fact) in problem.facts().into_iter().chain(repeat) {
        item += &format!("\n  - {label}: {}", code(&fact));
    }
    item
}

fn list(out: &mut dyn Write, heading: &str, mut items: impl Iterator<Item = String>) -> io::Result<()> {
    for (index, item) in items.by_ref().take(LONGEST_LIST).enumerate() {
        if index == 0 {
            writeln!(out, "\n### {heading}\n")?;
        }
        writeln!(out, "- {item}")?;
    }
    match items.count() {
        0 => Ok(()),
        rest => writeln!(out, "- and {rest} more in report.html"),
    }
}

/// Only in a code span is text safe from links, mentions and emoji as well as from markup.
fn code(text: &str) -> String {
    let text = shorten(&line(text), LONGEST_TEXT);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
