//! The same scenarios through wls-harness and through Playwright Test, whose side is scripts/peers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Args, FromArgMatches};
use serde::Serialize;
use serde_json::{Value, json};
use walkdir::WalkDir;
use wls_harness::browser::{self, Brand, Place, Programs};
use wls_harness::client::Client;
use wls_harness::patch::Patch;
use wls_harness::profile::Profile;
use wls_harness::scenario::{self, Scenario};

use super::{Figure, median, plan};
use crate::load::block_on;
use crate::usage::{Finished, Usage, measure};
use crate::{Kit, Result};

/// `page.clock` reaches neither the worker nor the mock, so none of these has a delay or a timeout to wait for.
const SCENARIOS: &str = "
    false-success/new-session false-success/read false-success/resend false-success/write
    init/other-user-and-back init/preload init/same-user logout/nothing-dirty
    read/failure read/newer-than-own-save read/not-yet-stored read/nothing-stored read/online-first
    send/gate send/gate-any-entry send/portal send/service-down
    store/content-types store/entry store/similar-urls
    sync/every-outage sync/failure sync/never-gives-up sync/reconnect
    write/clean-dirty-clean write/failure write/forms-offline write/heartbeat-down write/lost-reply
    write/offline-uwb write/online-bwb write/unnoticed-outage";
/// Further rows of a table would repeat the same work.
const MOST_CASES: usize = 2;
const FEWEST_SCENARIOS: usize = 40;

/// Playwright's side must fail on these, or it would be fast for checking nothing.
const MUTANTS: [(&str, &str); 4] = [
    ("never-dirty", "sync/reconnect"),
    ("newest-first", "sync/every-outage"),
    ("no-fallback-on-500", "read/failure[500]"),
    ("gate-ignores-failed-sync", "send/gate[niederschrift]"),
];

#[derive(Serialize)]
struct Side {
    jobs: usize,
    runs: Vec<Usage>,
}

impl Side {
    fn median(&self, of: fn(&Usage) -> f64) -> f64 {
        median(self.runs.iter().map(of))
    }

    fn best(sides: &[Self]) -> Result<(f64, f64, usize)> {
        let figures =
            |side: &Self| (side.median(|run| run.seconds), side.median(|run| run.cpu_seconds), side.jobs);
        Ok(sides
            .iter()
            .map(figures)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .ok_or("no count of jobs was given")?)
    }
}

pub fn compare(kit: &Kit, jobs: &[usize], rounds: usize) -> Result<Figure> {
    let pair = Pair::new(kit)?;
    let suite = pair.select(SCENARIOS.split_whitespace())?;
    if suite.len() < FEWEST_SCENARIOS {
        return Err(format!("{} scenarios are too few to compare", suite.len()).into());
    }
    // This also warms the system's caches for both sides.
    for (mutant, scenario) in MUTANTS {
        pair.expect_both_to_fail(mutant, scenario)?;
    }
    let sides = || jobs.iter().map(|&jobs| Side { jobs, runs: Vec::new() }).collect::<Vec<_>>();
    let (mut ours, mut theirs) = (sides(), sides());
    for index in (0..jobs.len()).cycle().take(rounds.max(1) * jobs.len()) {
        ours[index].runs.push(measure(&mut pair.harness(&suite, jobs[index]))?.succeeded()?);
        theirs[index].runs.push(pair.playwright(&suite, &pair.app, jobs[index])?.succeeded()?);
        if pair.playwright_report()?["stats"]["expected"] != suite.len() {
            return Err("Playwright did not run every scenario".into());
        }
    }
    let ((our, our_cpu, our_jobs), (their, their_cpu, their_jobs)) =
        (Side::best(&ours)?, Side::best(&theirs)?);
    Ok(Figure {
        ratio: their / our,
        summary: format!(
            "{} scenarios in {our:.1} s with {our_jobs} jobs, against {their:.1} s with {their_jobs} workers \
             ({our_cpu:.1} s of CPU against {their_cpu:.1} s)",
            suite.len()
        ),
        runs: json!({ "wls-harness": ours, "playwright": theirs }),
    })
}

struct Pair<'a> {
    kit: &'a Kit,
    client: Client,
    app: PathBuf,
    browser: PathBuf,
}

impl<'a> Pair<'a> {
    fn new(kit: &'a Kit) -> Result<Self> {
        let client = Client::new(Profile::load(&kit.client("reference"))?, None)?;
        let app = client.profile.serve.clone().ok_or("the reference client has no folder")?;
        // With no arguments, these come from the environment, as the harness's own do.
        let options = browser::Options::augment_args(clap::Command::new("bench"));
        let options = browser::Options::from_arg_matches(&options.try_get_matches_from(["bench"])?)?;
        let programs = block_on(async { Ok(Programs::find(&options, PathBuf::new()).await?) })?;
        match (programs.brand, programs.place) {
            (Brand::Chromium, Place::Here { browser, .. }) => Ok(Self { kit, client, app, browser }),
            _ => Err("the comparison needs a Chromium on this machine".into()),
        }
    }

    /// The longest first, which suits Playwright as it does the harness.
    fn select(&self, names: impl IntoIterator<Item = &'static str>) -> Result<Vec<Scenario>> {
        let names: Vec<_> = names.into_iter().map(String::from).collect();
        let all = scenario::select(scenario::load_suite(&[], &self.client.election)?, &names)?;
        let files = all.chunk_by(|a, b| a.name == b.name);
        let mut suite: Vec<_> = files.flat_map(|cases| cases.iter().take(MOST_CASES)).cloned().collect();
        suite.sort_by_key(|scenario| std::cmp::Reverse(scenario.effort()));
        Ok(suite)
    }

    fn harness(&self, suite: &[Scenario], jobs: usize) -> Command {
        let mut run = self.kit.run(&self.client.profile.folder);
        run.arg(format!("--jobs={jobs}")).args(suite.iter().map(|it| format!("--only={}", it.full_name())));
        run
    }

    fn playwright(&self, suite: &[Scenario], app: &Path, workers: usize) -> Result<Finished> {
        let mut plan = plan::of(&self.client, suite)?;
        plan["mock"] = json!(self.kit.mock());
        plan["browser"] = json!(self.browser);
        plan["lean"] = json!({ "args": browser::LEAN_ARGUMENTS, "without": browser::LEAN_WITHOUT });
        plan["client"] = json!(app);
        plan["output"] = json!(self.kit.scratch("playwright"));
        measure(
            Command::new("node")
                .current_dir(self.kit.root.join("scripts/peers"))
                .env("WLS_PLAN", self.kit.write("plan.json", plan.to_string())?)
                .args(["node_modules/@playwright/test/cli.js", "test", &format!("--workers={workers}")]),
        )
    }

    fn playwright_report(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.kit.scratch("playwright/report.json"))?)?)
    }

    fn expect_both_to_fail(&self, mutant: &str, scenario: &'static str) -> Result {
        let file = self.kit.root.join(format!("fixtures/mutants/{mutant}.yaml"));
        let suite = self.select([scenario])?;
        measure(self.harness(&suite, 1).arg("--patch").arg(&file))?.ended_with(&[1])?;
        let finished = self.playwright(&suite, &self.patched_copy(&file)?, 1)?;
        match self.playwright_report()?["stats"]["unexpected"] == 1 && finished.output.contains("toEqual") {
            true => Ok(()),
            false => Err(format!("{}\nno assertion of Playwright's caught {mutant}", finished.output).into()),
        }
    }

    fn patched_copy(&self, patch: &Path) -> Result<PathBuf> {
        for entry in WalkDir::new(&self.app) {
            let path = entry?.into_path();
            if path.is_file() {
                self.kit.write(
                    &format!("mutant/{}", path.strip_prefix(&self.app)?.display()),
                    fs::read(&path)?,
                )?;
            }
        }
        for (name, text) in Patch::load(patch)?.apply(&self.app)?.files() {
            self.kit.write(&format!("mutant/{name}"), text)?;
        }
        Ok(self.kit.scratch("mutant"))
    }
}
