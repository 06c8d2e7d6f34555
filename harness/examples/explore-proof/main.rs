//! Measures what generated days find, how short it gets, and whether they blame a correct client.
//! See docs/explore.md.

mod likeness;
mod subject;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use wls_harness::browser::{self, Programs};
use wls_harness::explore::{self, Budget, Explorer, Finding, PlayedDay, Shrink};
use wls_harness::jobs::{self, Stop};
use wls_harness::tapes::Tapes;

use subject::Subject;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SEARCHED_DAYS: u64 = 200;
const CLEAN_DAYS: u64 = 1_000;
const REPLAYS: u32 = 20;
const LEAST_FOUND_PERCENT: usize = 90;
const MOST_MEDIAN_STEPS: usize = 8;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// How many mutants that harm data are found
    Mutants,
    /// How short the finds get, and whether they repeat
    Shrinking,
    /// Whether the model client's defects that lose data are found
    Model,
    /// Whether the reference client is blamed
    Reference,
}

/// Measures `wls-harness explore` against its targets
#[derive(Parser)]
#[command(name = "scripts/explore-proof")]
struct Args {
    /// [default: all]
    parts: Vec<Part>,
    /// Only these mutants
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Only every N-th mutant, in the order of their names
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Play at most this many days on one client
    #[arg(long, value_name = "N")]
    most: Option<NonZeroUsize>,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Histories that lie here are judged again without playing them
    #[arg(long, value_name = "DIR", default_value = "target/explore-proof")]
    keep: PathBuf,
    /// How many browsers run side by side [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    browser: browser::Options,
}

fn main() -> ExitCode {
    // Browsers run under a guard, which is this program again.
    if std::env::args().nth(1).is_some_and(|command| command == "guard") {
        return wls_harness::cli::main();
    }
    match run(Args::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(args: Args) -> Result<bool> {
    let programs = jobs::find_programs(&args.browser)?;
    let proof = Proof { args, programs, stop: Stop::on_signal()? };
    let parts = if proof.args.parts.is_empty() { Part::value_variants() } else { &proof.args.parts };
    let mut met = true;
    for part in parts {
        met &= match part {
            Part::Mutants => proof.mutants(),
            Part::Shrinking => proof.shrinking(),
            Part::Model => proof.model(),
            Part::Reference => proof.reference(),
        }?;
    }
    Ok(met)
}

struct Proof {
    args: Args,
    programs: Programs,
    stop: Stop,
}

impl Proof {
    fn explorer<'a>(&'a self, subject: &'a Subject) -> Result<Explorer<'a>> {
        if self.stop.is_raised() {
            return Err("interrupted; the same command goes on from here".into());
        }
        let folder = Some(self.args.keep.join(&subject.folder));
        Ok(Explorer {
            client: &subject.client,
            programs: &self.programs,
            stop: &self.stop,
            jobs: self.args.jobs.map_or_else(|| jobs::usual_number(&self.programs, false), NonZeroUsize::get),
            sought: subject.sought.iter().map(String::as_str).collect(),
            tapes: Tapes { folder, digest: subject.client.digest()?.unwrap_or_default() },
            progress: ProgressBar::hidden(),
        })
    }

    /// Plays the first `days` of the seed, those most like the subject's own scenarios first.
    fn play(&self, subject: &Subject, days: u64, until_first_fault: bool) -> Result<Vec<PlayedDay>> {
        let client = &subject.client;
        let day = |number| explore::day(&client.election, self.args.seed, number);
        let numbers = likeness::order(1..=days, day, &subject.scenarios);
        let numbers = numbers.into_iter().take(self.args.most.map_or(usize::MAX, NonZeroUsize::get));
        let budget = Budget { time: None, until_first_fault };
        Ok(self.explorer(subject)?.search(
            numbers,
            |number| explore::fitted(day(number), &client.profile),
            &budget,
        )?)
    }

    fn find(&self, subject: &Subject) -> Result<Option<PlayedDay>> {
        let played = self.play(subject, SEARCHED_DAYS, true)?;
        let count = played.len();
        let found = played.into_iter().find(|day| !day.sightings.is_empty());
        let how = found.as_ref().map(|day| format!("{} on day {}", day.sightings[0].subject, day.number));
        println!("{:<38}{count:>4} played  {}", subject.name, how.as_deref().unwrap_or("NOT FOUND"));
        Ok(found)
    }

    fn chosen_mutants(&self) -> Result<Vec<Subject>> {
        Ok(subject::mutants(&self.args.only)?.into_iter().step_by(self.args.every.get()).collect())
    }

    fn count_found(&self, subjects: &[Subject]) -> Result<usize> {
        subjects.iter().map(|subject| Ok(usize::from(self.find(subject)?.is_some()))).sum()
    }

    fn mutants(&self) -> Result<bool> {
        let mutants = self.chosen_mutants()?;
        let found = self.count_found(&mutants)?;
        println!("=> {SEARCHED_DAYS} days find at least {found} of {} mutants\n", mutants.len());
        Ok(100 * found >= LEAST_FOUND_PERCENT * mutants.len())
    }

    fn shrinking(&self) -> Result<bool> {
        let reference = subject::reference()?;
        let (mut lengths, mut sound) = (Vec::new(), 0);
        for mutant in self.chosen_mutants()? {
            let Some(mut day) = self.find(&mutant)? else { continue };
            day.sightings.truncate(1);
            let length = day.draft.lines.len();
            let findings = self.explorer(&mutant)?.distil(&[day], Shrink::Faults, REPLAYS, |_| {})?;
            let Some(Finding { draft, repeats: (repeated, _), .. }) = findings.first() else {
                println!("  it failed in no replay");
                lengths.push(length);
                continue;
            };
            let mended = self.explorer(&reference)?.search(1..=1, |_| draft.clone(), &Budget::default())?;
            let passes = mended.iter().any(is_clean);
            let verdict = if passes { "passes" } else { "DOES NOT PASS" };
            println!(
                "  {length} steps to {}; fails {repeated} of {REPLAYS} replays; the reference client {verdict}",
                draft.lines.len()
            );
            draft.lines.iter().for_each(|line| println!("    - {}", line.text));
            lengths.push(draft.lines.len());
            sound += usize::from(passes && *repeated == REPLAYS);
        }
        lengths.sort_unstable();
        let (Some(median), Some(longest)) = (lengths.get(lengths.len() / 2), lengths.last()) else {
            return Err("nothing was found to shrink".into());
        };
        let count = lengths.len();
        println!(
            "=> median {median} steps, at most {longest}; {sound} of {count} always fail, and pass when mended\n"
        );
        Ok(*median <= MOST_MEDIAN_STEPS && sound == count)
    }

    fn model(&self) -> Result<bool> {
        let defects = subject::model_defects()?;
        let found = self.count_found(&defects)?;
        println!(
            "=> {SEARCHED_DAYS} days find at least {found} of {} defects of the model client\n",
            defects.len()
        );
        Ok(found == defects.len())
    }

    fn reference(&self) -> Result<bool> {
        let days = self.play(&subject::reference()?, CLEAN_DAYS, false)?;
        let alarms: Vec<_> = days.iter().filter(|day| !is_clean(day)).collect();
        for day in &alarms {
            let failed = day.sightings.iter().map(|sighting| &sighting.subject);
            println!("day {}: {:?}", day.number, failed.chain(&day.gap).collect::<Vec<_>>());
        }
        let steps: usize = days.iter().map(|day| day.draft.lines.len()).sum();
        println!(
            "=> {} of {} days ({steps} steps) fail on the reference client or break off\n",
            alarms.len(),
            days.len()
        );
        Ok(alarms.is_empty() && !self.stop.is_raised())
    }
}

fn is_clean(day: &PlayedDay) -> bool {
    day.sightings.is_empty() && day.gap.is_none()
}
