//! `wls-harness list`: requirements against scenarios, or the text of a built-in one.

use std::path::PathBuf;

use wls_builtin::Scenarios;
use wls_mock::{Election, suggest};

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
    /// Print this built-in scenario or fragment, such as sync/reconnect or _three-unsent
    #[arg(long, value_name = "NAME", conflicts_with_all = ["scenarios", "only"])]
    show: Option<String>,
}

pub fn run(args: Args) -> Exit {
    if let Some(name) = &args.show {
        output::print(built_in_text(name)?.trim_end());
        return Ok(0);
    }
    let suite = scenario::select(scenario::load_suite(&args.scenarios, &Election::builtin())?, &args.only)?;
    let chosen =
        |id: &str| args.only.is_empty() || args.only.iter().any(|pattern| checks::selects(pattern, id));
    for requirement in checks::requirements().iter().filter(|requirement| chosen(requirement.id)) {
        output::print(&format!("{}  {}", requirement.id, requirement.english));
        let mut testing: Vec<_> =
            suite.iter().filter(|scenario| scenario.tests().any(|id| id == requirement.id)).collect();
        testing.dedup_by_key(|scenario| &scenario.name);
        for scenario in &testing {
            output::print(&format!("    {:<36} {}", scenario.name, scenario.title));
        }
        if testing.is_empty() {
            output::print("    (no scenario)");
        }
    }
    Ok(0)
}

/// Takes the name as a report or an `include` spells it: with a case, or as a file.
fn built_in_text(typed: &str) -> wls_mock::Result<String> {
    let name = crate::pattern!(r"^(scenarios|\.\.)/|(\.yaml(:\d+)?|\[.*\])$").replace_all(typed, "");
    let files: Vec<_> = Scenarios::iter().collect();
    let names = || files.iter().filter_map(|file| file.strip_suffix(".yaml"));
    let is_meant =
        |known: &&str| *known == name || name.starts_with('_') && known.ends_with(&format!("/{name}"));
    let file = names().find(is_meant).and_then(|known| Scenarios::get(&format!("{known}.yaml")));
    let file = file.ok_or_else(|| suggest::unknown("built-in scenario", &name, names()).within("--show"))?;
    Ok(String::from_utf8_lossy(&file.data).into_owned())
}
