//! The command line. Each command has a module of its own.

mod check;
mod doctor;
mod explore;
mod import;
mod init;
mod inputs;
mod inspect;
mod list;
mod output;
mod report;
mod run;

use std::error::Error;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::browser::{self, guard};
use crate::{jobs, profile, scenario};

const BAD_INPUT: u8 = 2;
const NO_VERDICT: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  wls-harness run                              the built-in suite on the built-in reference client
  wls-harness init app/dist                    write profile.yaml for your client
  wls-harness run --client profile.yaml        the same suite on your client
  wls-harness run --only sync                  only what tests sync.*
  wls-harness run my-day.yaml --headed         one scenario file, in a visible browser

Exit codes:
  0  everything selected ran and conforms, or is listed under the profile's `expected`
  1  a requirement, an `expect` step or an accepted snapshot failed
  2  bad usage or a bad input file; nothing ran
  3  no verdict: something was not verified, or the browser broke down";

#[derive(Parser)]
#[command(name = "wls-harness", version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios against a client in a real browser, and judge it
    Run(Box<run::Args>),
    /// Turn a recorded day into a scenario
    Import(import::Args),
    /// Try a client out, and write its profile
    Init(Box<init::Args>),
    /// Generate flaky election days, and shrink those that fail to short scenarios
    Explore(Box<explore::Args>),
    /// List and export the unsent entries in a copy of a notebook's browser profile
    Inspect(Box<inspect::Args>),
    /// Validate scenarios and profiles without a browser
    Check(check::Args),
    /// Show each requirement with the scenarios that verify it, or print a built-in scenario
    List(list::Args),
    /// Judge and render saved histories again, or merge the parts of a sharded run
    Report(report::Args),
    /// Show which browsers can be used, try one, and say how to mend what is missing
    Doctor(Box<browser::Options>),
    /// Print a file format's JSON Schema, for editors
    Schema { format: Format },
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Guard(guard::Args),
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Scenario,
    Profile,
}

/// A command's exit code, or why it could not run.
type Exit = Result<u8, Box<dyn Error>>;

pub fn main() -> ExitCode {
    ExitCode::from(dispatch(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        if error.is::<browser::Error>() { NO_VERDICT } else { BAD_INPUT }
    }))
}

fn dispatch(command: Command) -> Exit {
    match command {
        Command::Run(args) => return run::run(*args),
        Command::Import(args) => return import::run(args),
        Command::Init(args) => return init::run(*args),
        Command::Explore(args) => return explore::run(*args),
        Command::Inspect(args) => return inspect::run(*args),
        Command::Check(args) => return check::run(args),
        Command::List(args) => return list::run(args),
        Command::Report(args) => return report::run(args),
        Command::Doctor(options) => return doctor::run(*options),
        Command::Schema { format } => output::print(&serde_json::to_string_pretty(&match format {
            Format::Scenario => scenario::schema(),
            Format::Profile => schemars::schema_for!(profile::Profile),
        })?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wls-harness", &mut script);
            output::print(&String::from_utf8(script)?);
        }
        Command::Guard(args) => jobs::runtime()?.block_on(guard::run(args))?,
    }
    Ok(0)
}
