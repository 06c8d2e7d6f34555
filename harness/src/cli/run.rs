//! `wls-harness run`: plays the scenarios, judges each history, and reports.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use wls_mock::{Election, suggest};

use super::inputs::{ClientArgs, with_scratch};
use super::output::{self, quoted};
use super::{Exit, NO_VERDICT, prompt, watch};
use crate::browser;
use crate::checks::{self, Class, Verdict};
use crate::client::{Client, digest};
use crate::history::{FORMAT_VERSION, GapCause, RunInfo};
use crate::jobs::{self, Stop};
use crate::profile::Profile;
use crate::report::{self, Folder, ScenarioResult, Summary, terminal};
use crate::runner::{Theatre, fits_real_time, photograph};
use crate::scenario::{self, Scenario};
use crate::snapshot::Accepted;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files and folders [default: the built-in suite]
    #[arg(value_name = "SCENARIO|FOLDER")]
    scenarios: Vec<PathBuf>,
    #[command(flatten)]
    client: ClientArgs,
    /// Only the scenarios that verify this requirement or prefix, or that have this name
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Let this hazard, by id or prefix, fail the run
    #[arg(long, value_name = "ID")]
    fail_on: Vec<String>,
    /// How many browsers run side by side [default: one per core, four in real time; 1 on a Grid]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only part I of N; `report` merges the parts
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(u32, u32)>,
    /// Run each scenario this often
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// Run the scenarios in an order drawn from this number, and not the longest first
    #[arg(long, value_name = "N")]
    shuffle: Option<u64>,
    /// Decides the faults that depend on chance
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Accept the snapshots of this run
    #[arg(long, requires = "client", conflicts_with = "patch")]
    update_snapshots: bool,
    /// Leave the client its own dates and timers, and wait for them; leaves out what needs hours
    #[arg(long, conflicts_with = "update_snapshots")]
    real_time: bool,
    /// Where the reports and histories go
    #[arg(long, value_name = "DIR", default_value = "wls-report")]
    report_dir: PathBuf,
    #[command(flatten)]
    report: report::Options,
    #[command(flatten)]
    browser: browser::Options,
    #[command(flatten)]
    debugging: prompt::Options,
}

fn parse_shard(text: &str) -> Result<(u32, u32), String> {
    let numbers =
        text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    numbers
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or_else(|| "write it like 2/4, counting from 1".into())
}

pub fn run(args: Args) -> Exit {
    let stop = Stop::on_signal()?;
    let once = || {
        with_scratch(|scratch| {
            let client = args.client.load(scratch)?;
            run_on(&if args.real_time { client.in_real_time() } else { client }, &args, &stop)
        })
    };
    if args.debugging.watch { watch::repeat(&stop, &args.report_dir, || args.inputs(), once) } else { once() }
}

fn run_on(client: &Client, args: &Args, stop: &Stop) -> Exit {
    args.check_fail_on()?;
    let suite = scenario::select(scenario::load_suite(&args.scenarios, &client.election)?, &args.only)?;
    let (suite, left_out): (Vec<_>, _) =
        suite.into_iter().partition(|it| !args.real_time || fits_real_time(it));
    if suite.is_empty() {
        return Err(left_out_of_real_time(&left_out).into());
    }
    let (part, parts) = args.shard.unwrap_or((1, 1));
    let share = suite.iter().skip(part as usize - 1).step_by(parts as usize);
    let mut planned: Vec<_> =
        share.flat_map(|scenario| std::iter::repeat_n(scenario, args.repeat.into())).collect();

    // Even a run that finds no browser must not leave an earlier report to pass for its own.
    let programs = jobs::find_programs(&args.browser);
    let mut info =
        args.describe(client, &suite, &planned, programs.as_ref().map_or("", |programs| &programs.version))?;
    info.partial.extend((!left_out.is_empty()).then(|| left_out_of_real_time(&left_out)));
    let folder = Folder::begin(&args.report_dir, &info)?;
    let programs = programs?;

    match args.shuffle {
        Some(seed) => planned.shuffle(&mut ChaCha8Rng::seed_from_u64(seed)),
        None => planned.sort_by_key(|scenario| std::cmp::Reverse(scenario.effort())),
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let run = Run {
        args,
        client,
        stop,
        snapshots: client.edited.is_none().then(|| Accepted {
            folder: client.profile.folder.join("snapshots"),
            update: args.update_snapshots,
            real_time: args.real_time,
        }),
        progress: ProgressBar::new(planned.len() as u64).with_style(style),
        info,
        folder,
        results: Mutex::default(),
        trouble: Mutex::default(),
    };
    let jobs = args.jobs.map_or_else(|| jobs::usual_number(&programs, args.real_time), NonZeroUsize::get);
    let jobs = if args.debugging.may_pause() { 1 } else { jobs };
    if args.debugging.may_pause() {
        run.progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    let played = jobs::for_each(&planned, jobs, &programs, stop, async |theatre, scenario| {
        run.play(theatre, scenario).await
    });
    run.progress.finish_and_clear();

    let summary = Summary::new(run.info, run.results.into_inner());
    let written = run.folder.finish(&summary, &args.report);
    played?;
    output::print("");
    output::print_summary(&summary, &run.folder, &args.report);
    let trouble = run.trouble.into_inner().or(written.err().map(|error| error.to_string()));
    if let Some(trouble) = &trouble {
        eprintln!("error: {trouble}");
    }
    Ok(match summary.exit_code() {
        0 if trouble.is_some() || stop.is_raised() => NO_VERDICT,
        code => code,
    })
}

fn left_out_of_real_time(scenarios: &[Scenario]) -> String {
    let names: Vec<_> = scenarios.iter().map(Scenario::full_name).collect();
    format!("--real-time leaves out what needs hours or a clock that can be set: {}", names.join(", "))
}

struct Run<'a> {
    args: &'a Args,
    client: &'a Client,
    stop: &'a Stop,
    /// None under a patch: they are those of the client as it is.
    snapshots: Option<Accepted>,
    progress: ProgressBar,
    info: RunInfo,
    folder: Folder,
    results: Mutex<Vec<ScenarioResult>>,
    /// A file could not be written.
    trouble: Mutex<Option<String>>,
}

impl Run<'_> {
    async fn play(&self, theatre: &mut Theatre, scenario: &Scenario) {
        self.progress.set_message(scenario.full_name());
        theatre.pauses = self.args.debugging.while_playing(self.client, self.stop);
        let mut history = theatre.play(self.client, scenario, self.args.seed).await;
        history.scenario.repeat = self.args.repeat_command(scenario);
        let compared = self
            .snapshots
            .as_ref()
            .map_or(Ok(()), |accepted| accepted.compare(&mut history))
            .map_err(|error| error.to_string());
        let result = ScenarioResult::judge(&history, &self.info);
        history.screenshot = match history.screenshot.take() {
            _ if result.verdict == Verdict::Passed => None,
            None => photograph(&theatre.browser).await,
            taken => taken,
        };
        if let Err(trouble) = compared.and(self.folder.save(&history).map_err(|error| error.to_string())) {
            self.trouble.lock().get_or_insert(trouble);
            self.stop.raise();
        }
        if history.gap.is_some_and(|gap| gap.cause == GapCause::NoWorker) {
            self.stop.raise();
        }
        self.progress.suspend(|| output::print(&terminal::scenario_line(&result, output::colour())));
        self.progress.inc(1);
        theatre.pauses = self.args.debugging.for_replay(&result, self.client, self.stop);
        self.results.lock().push(result);
        if theatre.pauses.is_some() {
            theatre.play(self.client, scenario, self.args.seed).await;
        }
    }
}

impl Args {
    /// The files and folders that a run reads.
    fn inputs(&self) -> Vec<PathBuf> {
        let client = self.client.client.as_deref().and_then(|path| Profile::load(path).ok());
        let election = self.client.election.as_ref().or(client.as_ref().and_then(|it| it.election.as_ref()));
        let election = election.and_then(|path| Election::load(path).ok()).unwrap_or_else(Election::builtin);
        let suite =
            scenario::load_suite(&self.scenarios, &election).ok().filter(|_| !self.scenarios.is_empty());
        let fragments =
            suite.into_iter().flatten().flat_map(|it| it.steps).map(|line| PathBuf::from(&*line.file));
        let profile = self.client.client.as_deref().map(Profile::file_at);
        let given = [profile, self.client.election.clone(), self.client.patch.clone()].into_iter().flatten();
        let files: BTreeSet<_> =
            given.chain(client.iter().flat_map(Profile::files)).chain(fragments).collect();
        files.into_iter().chain(self.scenarios.clone()).collect()
    }

    fn check_fail_on(&self) -> wls_mock::Result<()> {
        let hazards = || checks::requirements().iter().filter(|it| it.class == Class::Hazard).map(|it| it.id);
        match self.fail_on.iter().find(|pattern| !hazards().any(|id| checks::selects(pattern, id))) {
            Some(pattern) => Err(suggest::unknown("hazard", pattern, hazards()).within("--fail-on")),
            None => Ok(()),
        }
    }

    fn repeat_command(&self, scenario: &Scenario) -> String {
        let mut command = "wls-harness run".to_owned();
        if !scenario.argument.is_empty() {
            command += &format!(" {}", quoted(&scenario.argument));
        }
        command += &format!(" --only {}{}", quoted(&scenario.full_name()), self.client.spelt());
        command += &self.browser.spelt();
        if self.real_time {
            command += " --real-time";
        }
        if self.seed != 0 {
            command += &format!(" --seed {}", self.seed);
        }
        command + &self.fail_on.iter().map(|id| format!(" --fail-on {}", quoted(id))).collect::<String>()
    }

    fn describe(
        &self,
        client: &Client,
        suite: &[Scenario],
        planned: &[&Scenario],
        version: &str,
    ) -> wls_mock::Result<RunInfo> {
        let profile = &client.profile;
        let steps = |scenario: &Scenario| {
            format!(
                "{} {:?} {:?}",
                scenario.full_name(),
                scenario.source.text,
                scenario.steps.iter().map(|line| &line.text).collect::<Vec<_>>()
            )
        };
        let paths = self.scenarios.iter().map(|path| format!("scenarios from {}", path.display()));
        let election =
            self.client.election.as_ref().or(profile.election.as_ref()).and_then(|path| path.file_name());
        Ok(RunInfo {
            version: FORMAT_VERSION,
            harness: env!("CARGO_PKG_VERSION").into(),
            date: format!("{:.0}", jiff::Timestamp::now()),
            client: profile.name.clone(),
            client_digest: client.digest()?,
            profile_digest: digest([&profile.source.text].into_iter().chain(profile.hooks.values())),
            suite_digest: digest(suite.iter().map(steps)),
            election: election.map_or("kommunalwahl".into(), |name| name.to_string_lossy().into_owned()),
            browser: self.browser.brand().name().into(),
            browser_version: version.into(),
            seed: self.seed,
            real_time: self.real_time,
            partial: paths.chain(self.only.iter().map(|pattern| format!("--only {pattern}"))).collect(),
            shard: self.shard,
            planned: planned.iter().map(|scenario| scenario.full_name()).collect(),
            fail_on: self.fail_on.clone(),
            expected: profile.expected(),
            local_only: profile.local_only.clone(),
        })
    }
}
