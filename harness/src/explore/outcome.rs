//! What an exploration leaves behind: scenario files, `explore.json` and a summary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::situations::{EVENTS, UNDER_WAY, UNSENT};
use super::{Finding, PlayedDay};
use crate::checks::{self, is_hazard};
use crate::report::Lang;

const SUMMARY: &str = "explore.json";
const FINDINGS: &str = "findings";
const HAZARDS: &str = "hazards";
/// The first words of a finding's file. One without them is the user's own.
const MARK: &str = "Found by wls-harness explore";
const GAPS_SHOWN: usize = 5;

/// The content of `explore.json`.
#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Outcome {
    version: u32,
    client: String,
    seed: u64,
    days: usize,
    /// The numbers of the days that failed each requirement, or showed each hazard.
    pub failures: BTreeMap<String, Vec<u64>>,
    findings: Vec<Written>,
    hazards: Vec<Written>,
    /// The reason, by day.
    pub cut_short: BTreeMap<u64, String>,
    /// On how many days each came about.
    situations: BTreeMap<String, usize>,
    /// On how many days each requirement's situation arose.
    judged: BTreeMap<String, usize>,
    #[serde(skip)]
    dir: PathBuf,
}

#[derive(Serialize)]
struct Written {
    requirement: String,
    also: Vec<String>,
    file: PathBuf,
    day: u64,
    steps: usize,
    repeated: u32,
    replays: u32,
    seen: String,
    repeat: String,
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Outcome {
    /// Removes what an earlier exploration wrote to the folder, and nothing else.
    pub fn begin(dir: &Path, client: &str, seed: u64) -> io::Result<Self> {
        for folder in [FINDINGS, HAZARDS].map(|name| dir.join(name)) {
            fs::create_dir_all(&folder).map_err(at(&folder))?;
            for entry in fs::read_dir(&folder).map_err(at(&folder))? {
                let path = entry?.path();
                if fs::read_to_string(&path).is_ok_and(|text| text.starts_with(&format!("# {MARK}"))) {
                    fs::remove_file(&path).map_err(at(&path))?;
                }
            }
        }
        let outcome = Self { version: 1, client: client.into(), seed, dir: dir.into(), ..Self::default() };
        outcome.save()?;
        Ok(outcome)
    }

    pub fn count(&mut self, days: &[PlayedDay]) {
        self.days = days.len();
        self.judged = checks::requirements().iter().map(|it| (it.id.to_owned(), 0)).collect();
        for day in days {
            for sighting in &day.sightings {
                self.failures.entry(sighting.subject.clone()).or_default().push(day.number);
            }
            self.cut_short.extend(day.gap.clone().map(|reason| (day.number, reason)));
            day.judged.iter().for_each(|id| *self.judged.entry(id.clone()).or_default() += 1);
            for (event, state) in &day.situations {
                *self.situations.entry(format!("{event} {state}")).or_default() += 1;
            }
        }
    }

    /// `repeat` makes the command that runs a file.
    pub fn write(&mut self, finding: &Finding, repeat: impl Fn(&Path) -> String) -> io::Result<()> {
        let Finding { problem, also, day, draft, repeats: (repeated, replays) } = finding;
        let subject = &problem.subject;
        let (folder, list) =
            if is_hazard(subject) { (HAZARDS, &mut self.hazards) } else { (FINDINGS, &mut self.findings) };
        let name = |number| match number {
            1 => format!("{}.yaml", subject.replace('.', "-")),
            _ => format!("{}-{number}.yaml", subject.replace('.', "-")),
        };
        let mut names = (1..).map(|number| self.dir.join(folder).join(name(number)));
        let file = names.find(|file| !file.exists()).unwrap_or_default();

        let mut remarks = vec![format!(
            "{MARK} on day {day} of seed {}; {repeated} of {replays} replays showed {subject}.",
            self.seed
        )];
        // Line numbers in these sentences are those of the file without its remarks.
        let shifted = |text: &str| {
            let above = 2 + usize::from(problem.wanted.is_some()) + usize::from(!also.is_empty());
            let shift = |found: &regex::Captures| format!("line {}", found[1].parse().unwrap_or(0) + above);
            crate::pattern!(r"\bline (\d{1,6})\b").replace_all(text, shift).into_owned()
        };
        remarks.extend(problem.wanted.iter().map(|wanted| format!("Expected: {}", shifted(wanted))));
        remarks.push(format!("Seen: {}", shifted(&problem.seen)));
        remarks.extend((!also.is_empty()).then(|| format!("Also failed: {}", also.join(", "))));
        let title =
            checks::requirement(subject).map_or_else(|| problem.meaning(Lang::En), |it| it.english.into());
        fs::write(&file, draft.text(&remarks, title.trim_end_matches('.'))).map_err(at(&file))?;
        list.push(Written {
            requirement: subject.clone(),
            also: also.clone(),
            repeat: repeat(&file),
            file,
            day: *day,
            steps: draft.lines.len(),
            repeated: *repeated,
            replays: *replays,
            seen: shifted(&problem.seen),
        });
        self.save()
    }

    pub fn save(&self) -> io::Result<()> {
        let file = self.dir.join(SUMMARY);
        fs::write(&file, serde_json::to_vec_pretty(self)?).map_err(at(&file))
    }

    /// `show` is the command that prints a day, less the day's number.
    pub fn summary(&self, show: &str, sought: &[&str]) -> String {
        let mut text = String::new();
        let mut say = |line: String| text += &(line.replace(char::is_control, " ") + "\n");
        say(format!("Days that reached{UNSENT:>22}{UNDER_WAY:>17}"));
        for event in EVENTS {
            let days = |state| self.situations.get(&format!("{event} {state}")).copied().unwrap_or(0);
            say(format!("  {event:<15}{:>22}{:>17}", days(UNSENT), days(UNDER_WAY)));
        }
        let missed: Vec<_> = sought.iter().copied().filter(|id| self.judged.get(*id) == Some(&0)).collect();
        say(format!("Judged: {} of {} requirements sought", sought.len() - missed.len(), sought.len()));
        if !missed.is_empty() {
            say(format!("Never reached: {}", missed.join(", ")));
        }

        for (heading, hazards, written) in
            [("Hazards", true, &self.hazards), ("FAILED", false, &self.findings)]
        {
            let failures: Vec<_> = self.failures.iter().filter(|(id, _)| is_hazard(id) == hazards).collect();
            if !failures.is_empty() {
                say(String::new());
                say(heading.into());
            }
            for (id, days) in failures {
                say(format!("  {id}: on {} of {} days, first on day {}", days.len(), self.days, days[0]));
                for it in written.iter().filter(|it| it.requirement == *id) {
                    say(format!("    seen    {}", it.seen));
                    say(format!(
                        "    shrunk  to {} steps; {} of {} replays show it",
                        it.steps, it.repeated, it.replays
                    ));
                    say(format!("    repeat  {}", it.repeat));
                }
                if written.iter().all(|it| it.requirement != *id) {
                    match written.iter().find(|it| it.also.contains(id)) {
                        Some(it) => say(format!("    repeat  {}", it.repeat)),
                        None => say(format!("    the day {show} {}", days[0])),
                    }
                }
            }
        }
        if !self.cut_short.is_empty() {
            say(String::new());
            say(format!("Not played to the end: {} days; print one with {show} DAY", self.cut_short.len()));
        }
        for (day, reason) in self.cut_short.iter().take(GAPS_SHOWN) {
            say(format!("  day {day}: {reason}"));
        }
        say(String::new());
        say(format!(
            "{} days of seed {} on {}. Findings: {}, hazards: {}. See {}",
            self.days,
            self.seed,
            self.client,
            self.findings.len(),
            self.hazards.len(),
            self.dir.join(SUMMARY).display()
        ));
        text.trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome;

    #[test]
    fn only_what_was_sought_is_missed() {
        let mut outcome = Outcome::default();
        outcome.count(&[]);
        let summary = outcome.summary("", &["sync.order"]);
        assert!(summary.contains("0 of 1 requirements sought\nNever reached: sync.order\n"), "{summary}");
    }
}
