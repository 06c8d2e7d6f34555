//! The `wls-mock` program.

mod serve;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use schemars::schema_for;
use wls_mock::{Contract, Network, Result, Rule, election};

const EXAMPLES: &str = "\
Examples:
  wls-mock --client ./dist
      Serve a built client. Log in as uwb, uwb2 or bwb, with any password.
  wls-mock --client http://localhost:5173 --as uwb --stage closed
      Work on the evening's pages through a dev server, with no login.
  wls-mock --client ./dist --network weak-mobile --seed 7 --state day.state
      A bad line that is the same each time, and data that survives a restart.
  wls-mock --port 9000 --upstream http://localhost:8083
      Faults and the journal in front of a real gateway.

The dashboard is at /__mock/. Exit codes: 0 success, 1 drift found, 2 bad usage or input.";

/// A mock of the Wahllokalsystem backend, with injectable outages and errors.
#[derive(Parser)]
#[command(name = "wls-mock", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Serve,
    /// Add operations to the built-in contract, or replace some
    #[arg(long, global = true, value_name = "FILE")]
    contract: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the contract as an OpenAPI document
    Openapi,
    /// Compare the contract with the real services' OpenAPI documents
    Drift {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print an election file made up from a seed
    Generate {
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        #[arg(long, value_name = "N", default_value_t = 3)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=election::MAX_DISTRICTS as i64))]
        districts: u32,
    },
    /// Print the JSON Schema of a kind of file, for completion in editors
    Schema { kind: FileKind },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, ValueEnum)]
enum FileKind {
    Election,
    Network,
    Rule,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

/// Unlike `print!`, this does not panic when a reader such as `head` has seen enough.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

fn run(cli: Cli) -> Result<ExitCode> {
    let contract = cli.contract.map_or_else(|| Ok(Contract::builtin()), Contract::load)?;
    match cli.command {
        None => serve::run(cli.serve, contract)?,
        Some(Command::Openapi) => print(&format!("{:#}\n", contract.openapi())),
        Some(Command::Drift { files }) => {
            let drifts = files.iter().map(|file| contract.drift(file)).collect::<Result<Vec<_>>>()?;
            files
                .iter()
                .zip(&drifts)
                .for_each(|(file, drift)| print(&format!("{}: {drift}", file.display())));
            return Ok(u8::from(drifts.iter().any(|drift| !drift.is_clean())).into());
        }
        Some(Command::Generate { seed, districts }) => print(&election::generate(seed, districts)),
        Some(Command::Schema { kind }) => {
            let schema = match kind {
                FileKind::Election => schema_for!(election::ElectionFile),
                FileKind::Network => schema_for!(Network),
                FileKind::Rule => schema_for!(Rule),
            };
            print(&format!("{:#}\n", schema.as_value()));
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wls-mock", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
    }
    Ok(ExitCode::SUCCESS)
}
