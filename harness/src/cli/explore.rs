//! `wls-harness explore`: searches generated days for failures, and shrinks them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use wls_mock::Duration;

use super::inputs::{ClientArgs, check_hazards, check_requirements, with_scratch};
use super::output::{self, REPEAT_APART, quoted};
use super::{Exit, NO_VERDICT};
use crate::browser;
use crate::client::Client;
use crate::explore::{self, Budget, Explorer, LOSSES, Outcome, Shrink};
use crate::jobs::{self, Stop};
use crate::tapes::Tapes;
use crate::{checks, import};

const DEFAULT_DAYS: u64 = 50;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    client: ClientArgs,
    /// Decides the days
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many days to play [default: 50, or as many as --time allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    days: Option<u64>,
    /// Begin no further day after this long, such as 10m; shrinking comes on top
    #[arg(long, value_name = "DURATION")]
    time: Option<Duration>,
    /// Search the days that fit this help-desk note, HAR file or journal for one that loses data
    #[arg(long, value_name = "FILE")]
    around: Option<PathBuf>,
    /// Look only for failures of this requirement or prefix
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Pass over failures of this requirement or prefix, such as a known one
    #[arg(long, value_name = "ID")]
    skip: Vec<String>,
    /// Let this hazard, by id or prefix, fail the exploration
    #[arg(long, value_name = "ID")]
    fail_on: Vec<String>,
    /// Begin no further day once a requirement has failed
    #[arg(long)]
    fail_fast: bool,
    /// What to shrink
    #[arg(long, value_enum, default_value = "all")]
    shrink: Shrink,
    /// How often each finding is played again to confirm it
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    replays: u32,
    /// Print this day as a scenario, and play nothing
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    show: Option<u64>,
    /// How many browsers run side by side [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where the findings go
    #[arg(long, value_name = "DIR", default_value = "wls-explore")]
    report_dir: PathBuf,
    #[command(flatten)]
    browser: browser::Options,
}

fn parse_day(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|day| *day > 0).ok_or("give a day's number; days count from 1")
}

pub fn run(args: Args) -> Exit {
    let stop = Stop::on_signal()?;
    with_scratch(|scratch| run_on(&args.client.load(scratch)?, &args, &stop))
}

fn run_on(client: &Client, args: &Args, stop: &Stop) -> Exit {
    args.check_ids()?;
    let election = &*client.election;
    let read = |file: &PathBuf| import::read(file, election, &client.profile.api, &Default::default());
    let known = args.around.as_ref().map(read).transpose()?;
    known.iter().for_each(|known| output::print_notes(&known.unread));
    let day = |number| {
        let day = match &known {
            Some(known) => explore::day_around(&known.draft, election, args.seed, number),
            None => explore::day(election, args.seed, number),
        };
        explore::fitted(day, &client.profile)
    };
    if let Some(number) = args.show {
        output::print(day(number).text(&[], &format!("Day {number} of seed {}", args.seed)).trim_end());
        return Ok(0);
    }

    let mut outcome = Outcome::begin(&args.report_dir, &client.profile.name, args.seed)?;
    let programs = jobs::find_programs(&args.browser)?;
    let days = args.days.or(args.time.is_none().then_some(DEFAULT_DAYS));
    let template = if days.is_some() { "{bar:30} {pos}/{len} days" } else { "{pos} days" };
    let style = ProgressStyle::with_template(&format!("{template} {{elapsed}} {{wide_msg}}"))?;
    let explorer = Explorer {
        client,
        programs: &programs,
        stop,
        jobs: args.jobs.map_or_else(|| jobs::usual_number(&programs, false), NonZeroUsize::get),
        sought: args.sought(),
        tapes: Tapes::default(),
        progress: ProgressBar::new(days.unwrap_or(0)).with_style(style),
    };
    let budget = Budget { time: args.time.map(Into::into), until_first_fault: args.fail_fast };
    let days = explorer.search(1..=days.unwrap_or(u64::MAX), day, &budget)?;
    outcome.count(&days);
    let mut written = outcome.save();
    explorer.distil(&days, args.shrink, args.replays, |finding| {
        let repeat = |file: &Path| args.repeat_command(file, &finding.problem.subject);
        if let Err(error) = outcome.write(finding, repeat) {
            written = Err(error);
        }
    })?;
    explorer.progress.finish_and_clear();
    output::print(&outcome.summary(&args.show_command(), &explorer.sought));
    if let Err(error) = &written {
        eprintln!("error: {error}");
    }

    let fails = |id: &String| !checks::is_hazard(id) || args.fail_on.iter().any(|it| checks::selects(it, id));
    Ok(if outcome.failures.keys().any(fails) {
        1
    } else if stop.is_raised() || written.is_err() || !outcome.cut_short.is_empty() {
        NO_VERDICT
    } else {
        0
    })
}

impl Args {
    fn check_ids(&self) -> wls_mock::Result<()> {
        check_requirements("--only", &self.only)?;
        check_requirements("--skip", &self.skip)?;
        check_hazards("--fail-on", &self.fail_on)?;
        if self.sought().is_empty() {
            return Err(wls_mock::Error::new("it leaves nothing to look for").within("--skip"));
        }
        Ok(())
    }

    fn sought(&self) -> Vec<&'static str> {
        let is_among = |patterns: &[String], id| patterns.iter().any(|it| checks::selects(it, id));
        let by_default = |id| self.only.is_empty() && (self.around.is_none() || LOSSES.contains(&id));
        let ids = checks::requirements().iter().map(|it| it.id);
        ids.filter(|id| by_default(id) || is_among(&self.only, id) || is_among(&self.fail_on, id))
            .filter(|id| !is_among(&self.skip, id))
            .collect()
    }

    fn repeat_command(&self, file: &Path, subject: &str) -> String {
        let fail_on =
            if checks::is_hazard(subject) { format!(" --fail-on {subject}") } else { String::new() };
        let (file, client, browser) =
            (quoted(&file.to_string_lossy()), self.client.spelt(), self.browser.spelt());
        format!("wls-harness run {file}{client}{browser}{fail_on}{REPEAT_APART}")
    }

    fn show_command(&self) -> String {
        let around =
            self.around.as_ref().map(|file| format!(" --around {}", quoted(&file.to_string_lossy())));
        let (client, around) = (self.client.spelt(), around.unwrap_or_default());
        format!("wls-harness explore{client}{around} --seed {} --show", self.seed)
    }
}
