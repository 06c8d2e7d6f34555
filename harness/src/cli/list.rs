//! `wls-harness list`: requirements against scenarios.

use std::path::PathBuf;

use wls_mock::Election;

use super::{Exit, output};
use crate::{checks, scenario};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Scenario files and folders [default: the built-in suite]
    #[arg(value_name = "SCENARIO|FOLDER")]
    scenarios: Vec<PathBuf>,
    /// Only the requirements with this id or prefix
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
}

pub fn run(args: Args) -> Exit {
    let suite = scenario::select(scenario::load_suite(&args.scenarios, &Election::builtin())?, &args.only)?;
    let chosen =
        |id: &str| args.only.is_empty() || args.only.iter().any(|pattern| checks::selects(pattern, id));
    for requirement in checks::requirements().iter().filter(|requirement| chosen(requirement.id)) {
        output::print(&format!("{}  {}", requirement.id, requirement.english));
        let mut verifying: Vec<_> =
            suite.iter().filter(|scenario| scenario.verifies.iter().any(|id| id == requirement.id)).collect();
        verifying.dedup_by_key(|scenario| &scenario.name);
        for scenario in &verifying {
            output::print(&format!("    {:<36} {}", scenario.name, scenario.title));
        }
        if verifying.is_empty() {
            output::print("    (no scenario)");
        }
    }
    Ok(0)
}
