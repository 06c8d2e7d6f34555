//! `wls-harness report`: judges and renders saved histories again, with no browser.

use std::path::PathBuf;

use super::{Exit, output};
use crate::report::{self, Baseline, Options};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The report folder of a run, or those of all its shards
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    /// Where to write [default: DIR itself; for several, wls-report]
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(mut args: Args) -> Exit {
    args.options.baseline =
        args.options.baseline.or_else(|| args.dirs.iter().find_map(|dir| Baseline::kept_in(dir)));
    let target = args.report_dir.unwrap_or_else(|| match args.dirs.as_slice() {
        [only] => only.clone(),
        _ => "wls-report".into(),
    });
    let (summary, folder) = report::rebuild(&args.dirs, &target, &args.options)?;
    output::print_summary(&summary, &folder, &args.options);
    Ok(summary.exit_code())
}
