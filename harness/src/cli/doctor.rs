//! `wls-harness doctor`: says which browsers can be used, and tries the one that `run` would take.

use std::time::Instant;

use super::inputs::{ClientArgs, with_scratch};
use super::{Exit, NO_VERDICT, output};
use crate::browser::{self, Brand, Place, Programs};
use crate::checks::Verdict;
use crate::client::Client;
use crate::history::RunInfo;
use crate::report::ScenarioResult;
use crate::runner::Theatre;
use crate::scenario::{self, Scenario};

pub fn run(options: browser::Options) -> Exit {
    let (runtime, harness) = (crate::jobs::runtime()?, std::env::current_exe()?);
    let look_at = |options: &browser::Options| {
        let found = runtime.block_on(Programs::find(options, harness.clone()));
        let text = found.as_ref().map_or_else(|error| format!("cannot be used\n{error}"), describe);
        output::print(&format!("{}: {}", options.brand().name(), text.replace('\n', "\n  ")));
        found
    };
    output::print(&format!("wls-harness {}\n", env!("CARGO_PKG_VERSION")));
    let chosen = look_at(&options);
    let browser::Options { browser, browser_path, driver_path, webdriver, .. } = &options;
    if browser.is_none() && browser_path.is_none() && driver_path.is_none() && webdriver.is_none() {
        for other in Brand::ALL.into_iter().filter(|brand| *brand != options.brand()) {
            look_at(&browser::Options { browser: Some(other), ..options.clone() }).ok();
        }
    }
    let Ok(programs) = chosen else {
        output::print("\nNot ready: mend one of the above.");
        return Ok(NO_VERDICT);
    };
    with_scratch(|scratch| {
        let client = ClientArgs::default().load(scratch)?;
        let suite = scenario::load_suite(&[], &client.election)?;
        let shortest = suite.iter().min_by_key(|scenario| scenario.effort()).ok_or("the suite is empty")?;
        let (text, code) = match runtime.block_on(rehearse(&programs, &client, shortest)) {
            Ok(text) => (format!("Ready: {text}"), 0),
            Err(problem) => (format!("Not ready: {problem}"), NO_VERDICT),
        };
        output::print(&format!("\n{text}"));
        Ok(code)
    })
}

fn describe(programs: &Programs) -> String {
    let version = &programs.version;
    match &programs.place {
        Place::Grid(grid) => format!("{version} on the Grid at {grid}"),
        Place::Here { browser, driver, driver_version } => {
            format!("{version} at {}\ndriver {driver_version} at {}", browser.display(), driver.display())
        }
    }
}

/// A scenario on the reference client needs all that a run needs: the proxy, a worker and a store.
async fn rehearse(programs: &Programs, client: &Client, scenario: &Scenario) -> Result<String, String> {
    let (began, browser, name) = (Instant::now(), programs.brand.name(), scenario.full_name());
    let mut theatre = Theatre::open(programs).await.map_err(|error| match error {
        browser::Error::Setup(advice) => advice,
        error => format!("{error}\n{}", programs.brand.remedy()),
    })?;
    let started = began.elapsed().as_secs_f32();
    let history = theatre.play(client, scenario, 0).await;
    theatre.close().await;
    let result = ScenarioResult::judge(&history, &RunInfo::default());
    if result.verdict == Verdict::Passed {
        return Ok(format!("{browser} started in {started:.1} s, and the reference client passed {name}."));
    }
    let seen: String = result.problems.iter().take(1).map(|problem| format!(": {}", problem.seen)).collect();
    Err(format!(
        "{browser} started, but the reference client did not pass {name}{seen}\n\
         A policy that fixes the browser's proxy does this. For the whole story, with a screenshot:\n    \
         wls-harness run --browser {browser} --only {}",
        output::quoted(&name)
    ))
}
