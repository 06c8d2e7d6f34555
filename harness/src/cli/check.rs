//! `wls-harness check`: validates scenarios and profiles without a browser.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::IgnoredAny;
use wls_mock::{Election, Result};

use super::{BAD_INPUT, Exit, output};
use crate::client::Client;
use crate::profile::Profile;
use crate::scenario;
use crate::source::Source;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenarios, folders of scenarios, and profiles
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The election that the scenarios are for [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    election: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    let election = Election::load_or_builtin(args.election.as_deref())?;
    let mut code = 0;
    for path in &args.files {
        match check(path, &election) {
            Ok(summary) => output::print(&summary),
            Err(error) => {
                eprintln!("error: {error}");
                code = BAD_INPUT;
            }
        }
    }
    if code == BAD_INPUT {
        eprintln!(
            "note: `check` reads scenarios and profiles; any other file is checked by the command that uses it"
        );
    }
    Ok(code)
}

fn check(path: &Path, election: &Arc<Election>) -> Result<String> {
    if is_profile(path)? {
        let client = Client::new(Profile::load(path)?, None)?;
        return Ok(format!("ok  the profile of {}", client.profile.name));
    }
    let suite = scenario::load_suite(&[path.to_owned()], election)?;
    let lines =
        suite.iter().map(|scenario| format!("ok  {}: {} steps", scenario.title, scenario.steps.len()));
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn is_profile(path: &Path) -> Result<bool> {
    if path.is_dir() {
        return Ok(path.join("profile.yaml").is_file());
    }
    let keys: BTreeMap<String, IgnoredAny> = Source::read(path)?.parse()?;
    Ok(["store", "ready", "serve"].iter().any(|key| keys.keys().any(|given| given.eq_ignore_ascii_case(key))))
}
