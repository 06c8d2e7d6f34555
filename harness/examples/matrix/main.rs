//! Runs the suite against every mutant and variant of the reference client. See docs/proof.md.

mod grid;
mod row;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;
use parking_lot::Mutex;
use wls_harness::browser;
use wls_harness::history::{GapCause, RunInfo};
use wls_harness::jobs::{self, Stop};
use wls_harness::report::ScenarioResult;
use wls_harness::runner::Theatre;
use wls_harness::scenario::Scenario;
use wls_harness::tapes::Tapes;

use row::{Outcome, Row};

/// Proves that the suite catches every mutant of the reference client, and passes every variant
#[derive(Parser)]
#[command(name = "scripts/matrix")]
struct Args {
    /// Only these mutants and variants, or all `mutants` or `variants`
    names: Vec<String>,
    /// Run for each only the scenarios that its file lists
    #[arg(long)]
    quick: bool,
    /// Like --quick, with this many further scenarios, different ones for each
    #[arg(long, value_name = "N", conflicts_with = "quick")]
    sample: Option<usize>,
    /// Keep the histories here, and judge those that are there again without playing them
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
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
    match run(&Args::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &Args) -> Result<bool, Box<dyn Error>> {
    let stop = Stop::on_signal()?;
    let rows = row::load(&args.names, args.sample.or(args.quick.then_some(0)))?;
    let programs = jobs::find_programs(&args.browser)?;
    let runs: Vec<_> = rows.iter().map(RowRun::new).collect();
    let plays: Vec<_> =
        runs.iter().flat_map(|run| run.row.scenarios.iter().map(move |scenario| (run, scenario))).collect();

    println!("{}", grid::heading());
    let outcomes = Mutex::new(Vec::new());
    let jobs = args.jobs.map_or_else(|| jobs::usual_number(&programs, false), NonZeroUsize::get);
    jobs::for_each(&plays, jobs, &programs, &stop, async |theatre, (run, scenario)| {
        if let Some(outcome) = run.play(theatre, scenario, args.keep.as_deref()).await {
            println!("{}", grid::line(&outcome));
            outcomes.lock().push(outcome);
        }
    })?;
    let outcomes = outcomes.into_inner();
    println!("\n{}", grid::totals(&outcomes, rows.len()));
    Ok(outcomes.len() == rows.len() && outcomes.iter().all(Outcome::is_right))
}

struct RowRun<'a> {
    row: &'a Row,
    /// One for each scenario that has had its turn.
    results: Mutex<Vec<Option<ScenarioResult>>>,
    /// As in `wls-harness run`, a client without a worker is not tried any further.
    has_no_worker: AtomicBool,
}

impl<'a> RowRun<'a> {
    fn new(row: &'a Row) -> Self {
        Self { row, results: Mutex::default(), has_no_worker: AtomicBool::new(false) }
    }

    /// The row's last scenario gives its outcome.
    async fn play(
        &self,
        theatre: &mut Theatre,
        scenario: &Scenario,
        keep: Option<&Path>,
    ) -> Option<Outcome<'a>> {
        let mut result = None;
        if !self.has_no_worker.load(Ordering::Relaxed) {
            let folder = keep.map(|folder| folder.join(&self.row.name));
            let tapes = Tapes { folder, digest: self.row.digest.clone() };
            let history = tapes.history(theatre, &self.row.client, scenario).await;
            let no_worker = history.gap.as_ref().is_some_and(|gap| gap.cause == GapCause::NoWorker);
            self.has_no_worker.fetch_or(no_worker, Ordering::Relaxed);
            result = Some(ScenarioResult::judge(&history, &RunInfo::default()));
        }
        let mut results = self.results.lock();
        results.push(result);
        (results.len() == self.row.scenarios.len())
            .then(|| self.row.judge(results.drain(..).flatten().collect()))
    }
}
