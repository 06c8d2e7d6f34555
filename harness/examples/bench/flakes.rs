//! Runs the suite under changing conditions. Every run must give the first one's verdicts and snapshots.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::kit::cores;
use crate::usage::{Finished, measure};
use crate::{Kit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// How often the suite runs
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    /// How many threads keep the cores busy in every third run; 0 if other work does
    #[arg(long, value_name = "N", default_value_t = cores())]
    busy_threads: usize,
    /// The client's profile
    #[arg(long, value_name = "PROFILE", default_value = "fixtures/clients/reference")]
    client: PathBuf,
    /// The browser, as `wls-harness run` names it
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    /// Where the reports of the first run and of those that differ are kept
    #[arg(long, value_name = "DIR", default_value = "target/flakes")]
    keep: PathBuf,
    /// Further arguments for `wls-harness run`
    #[arg(last = true)]
    rest: Vec<String>,
}

/// Each verdict and snapshot of a run, by where it stands.
type Outcome = BTreeMap<String, String>;

pub fn run(kit: &Kit, args: &Args) -> Result<bool> {
    // Four counts against a load on every third run, so that each count meets both conditions.
    let job_counts = [cores(), 1, cores() + 1, 2 * cores()];
    let (mut first, mut differing) = (None, 0);
    for (number, jobs) in (1..=args.runs).zip(job_counts.into_iter().cycle()) {
        let busy_threads = if number % 3 == 0 { args.busy_threads } else { 0 };
        let mut run = kit.run(&args.client);
        run.args([format!("--jobs={jobs}"), format!("--shuffle={number}")]).args(&args.rest);
        run.args(args.browser.iter().map(|browser| format!("--browser={browser}")));
        let usage = beside_busy_threads(busy_threads, &mut run)?.ended_with(&[0, 1, 3])?;

        let outcome = outcome(kit)?;
        let differences = differences(first.get_or_insert_with(|| outcome.clone()), &outcome);
        println!(
            "run {number}: {jobs} jobs, {busy_threads} busy threads, {:.0} s, exit code {}, {} of {} results differ",
            usage.seconds,
            outcome["exit code"],
            differences.len(),
            outcome.len()
        );
        differences.iter().for_each(|difference| println!("{difference}"));
        differing += u32::from(!differences.is_empty());
        if number == 1 || !differences.is_empty() {
            let mut copy = kit.harness("report");
            copy.arg(kit.report_dir()).arg("--report-dir").arg(args.keep.join(format!("run-{number}")));
            measure(&mut copy)?.ended_with(&[0, 1, 3])?;
        }
    }
    println!("{differing} of {} runs differ from the first; see {}", args.runs, args.keep.display());
    Ok(differing == 0)
}

fn beside_busy_threads(count: usize, command: &mut Command) -> Result<Finished> {
    let has_ended = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                while !has_ended.load(Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let finished = measure(command);
        has_ended.store(true, Relaxed);
        finished
    })
}

fn outcome(kit: &Kit) -> Result<Outcome> {
    let report = kit.report()?;
    let scenarios = report["scenarios"].as_array().filter(|scenarios| !scenarios.is_empty());
    let mut outcome = Outcome::from([("exit code".into(), report["exit_code"].to_string())]);
    for scenario in scenarios.ok_or("no scenario ran; try `wls-harness run` by itself")? {
        let name = scenario["name"].as_str().unwrap_or_default();
        outcome.insert(name.into(), scenario["verdict"].to_string());
        let judged = scenario["judged"].as_object().into_iter().flatten();
        outcome.extend(judged.map(|(id, verdict)| (format!("{name}, {id}"), verdict.to_string())));
    }
    for history in kit.histories()? {
        let history = history?;
        let name = history.scenario.full_name();
        outcome.extend(
            history.snapshots.into_iter().map(|it| (format!("{name}, snapshot {}", it.name), it.text)),
        );
    }
    Ok(outcome)
}

fn differences(first: &Outcome, later: &Outcome) -> Vec<String> {
    let places = first.keys().chain(later.keys().filter(|place| !first.contains_key(*place)));
    let difference = |place: &String| {
        let [was, is] = [first, later].map(|outcome| outcome.get(place).map_or("nothing", String::as_str));
        let diff = similar::TextDiff::from_lines(was, is);
        (was != is).then(|| format!("{place}\n{}", diff.unified_diff().missing_newline_hint(false)))
    };
    places.filter_map(difference).collect()
}
