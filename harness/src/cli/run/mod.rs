//! `wls-harness run`: plays the scenarios, judges each history, and reports.

mod args;
mod info;
mod prompt;
mod watch;

use std::num::NonZeroUsize;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::inputs::{check_hazards, with_scratch};
use super::{Exit, NO_VERDICT, output};
use crate::checks::Verdict;
use crate::client::Client;
use crate::history::{GapCause, RunInfo};
use crate::jobs::{self, Stop};
use crate::report::{Folder, ScenarioResult, Summary, terminal};
use crate::runner::{Theatre, fits_real_time, photograph};
use crate::scenario::{self, Scenario};
use crate::snapshot::Accepted;
pub use args::Args;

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
    check_hazards("--fail-on", &args.fail_on)?;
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
    let mut info = info::describe(
        args,
        client,
        &suite,
        &planned,
        programs.as_ref().map_or("", |programs| &programs.version),
    )?;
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
        run.progress.set_draw_target(ProgressDrawTarget::hidden());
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
        let mut result = ScenarioResult::judge(&history, &self.info);
        history.screenshot = match history.screenshot.take() {
            _ if result.verdict == Verdict::Passed => None,
            None => photograph(&theatre.browser).await,
            taken => taken,
        };
        let saved = self.folder.save(&history, &mut result).map_err(|error| error.to_string());
        if let Err(trouble) = compared.and(saved) {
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
