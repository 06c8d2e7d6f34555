//! The options of `run`, and what follows from them alone.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use wls_mock::Election;

use super::prompt;
use crate::cli::inputs::ClientArgs;
use crate::cli::output::{REPEAT_APART, quoted};
use crate::profile::Profile;
use crate::scenario::{self, Scenario};
use crate::{browser, report};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files and folders [default: the built-in suite]
    #[arg(value_name = "SCENARIO|FOLDER")]
    pub scenarios: Vec<PathBuf>,
    #[command(flatten)]
    pub client: ClientArgs,
    /// Only the scenarios that verify this requirement or prefix, or that have this name
    #[arg(long, value_name = "ID")]
    pub only: Vec<String>,
    /// Let this hazard, by id or prefix, fail the run
    #[arg(long, value_name = "ID")]
    pub fail_on: Vec<String>,
    /// How many browsers run side by side [default: one per core, four in real time; 1 on a Grid]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run only part I of N; `report` merges the parts
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<(u32, u32)>,
    /// Run each scenario this often
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub repeat: u16,
    /// Run the scenarios in an order drawn from this number, and not the longest first
    #[arg(long, value_name = "N")]
    pub shuffle: Option<u64>,
    /// Decides the faults that depend on chance
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Accept the snapshots of this run
    #[arg(long, requires = "client", conflicts_with = "patch")]
    pub update_snapshots: bool,
    /// Leave the client its own dates and timers, and wait for them; leaves out what needs hours
    #[arg(long, conflicts_with = "update_snapshots")]
    pub real_time: bool,
    /// Where the reports and histories go
    #[arg(long, value_name = "DIR", default_value = "wls-report")]
    pub report_dir: PathBuf,
    #[command(flatten)]
    pub report: report::Options,
    #[command(flatten)]
    pub browser: browser::Options,
    #[command(flatten)]
    pub debugging: prompt::Options,
}

fn parse_shard(text: &str) -> Result<(u32, u32), String> {
    let numbers =
        text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    numbers
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or_else(|| "write it like 2/4, counting from 1".into())
}

impl Args {
    /// The files and folders that a run reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let client = self.client.client.as_deref().and_then(|path| Profile::load(path).ok());
        let election = self.client.election.as_ref().or(client.as_ref().and_then(|it| it.election.as_ref()));
        let election = Election::load_or_builtin(election.map(PathBuf::as_path))
            .ok()
            .filter(|_| !self.scenarios.is_empty());
        let suite = election.and_then(|election| scenario::load_suite(&self.scenarios, &election).ok());
        let fragments =
            suite.into_iter().flatten().flat_map(|it| it.steps).map(|line| PathBuf::from(&*line.file));
        let profile = self.client.client.as_deref().map(Profile::file_at);
        let given = [profile, self.client.election.clone(), self.client.patch.clone()].into_iter().flatten();
        let files: BTreeSet<_> =
            given.chain(client.iter().flat_map(Profile::files)).chain(fragments).collect();
        files.into_iter().chain(self.scenarios.clone()).collect()
    }

    pub fn repeat_command(&self, scenario: &Scenario) -> String {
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
        command.extend(self.fail_on.iter().map(|id| format!(" --fail-on {}", quoted(id))));
        command + REPEAT_APART
    }
}
