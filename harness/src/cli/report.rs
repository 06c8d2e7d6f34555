//! `wls-harness report`: judges and renders saved histories again, with no browser.

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::report::{self, Options, terminal};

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

pub fn run(args: Args) -> Result<u8, Box<dyn Error>> {
    let target = args.report_dir.unwrap_or_else(|| match args.dirs.as_slice() {
        [only] => only.clone(),
        _ => "wls-report".into(),
    });
    let (summary, folder) = report::rebuild(&args.dirs, &target, &args.options)?;

    let colour =
        io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let changes = args.options.baseline.map(|baseline| terminal::changes(&summary, &baseline, colour));
    let text = changes.unwrap_or_default() + &terminal::summary(&summary, colour);
    // A reader that has gone, such as `head`, does not change the verdict.
    let _ = writeln!(io::stdout(), "{text}\nReport: {}", folder.html().display());
    Ok(summary.exit_code())
}
