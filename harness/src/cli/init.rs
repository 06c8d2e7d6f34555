//! `wls-harness init`: tries a client out, and writes its profile.

use std::path::PathBuf;

use parking_lot::Mutex;
use wls_mock::Error;

use super::output::{self, quoted};
use super::{Exit, NO_VERDICT};
use crate::browser;
use crate::init::{self, Draft, Files};
use crate::jobs::{self, Stop};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder with the built client, or the address at which it runs
    #[arg(value_name = "FOLDER|URL")]
    client: String,
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "profile.yaml")]
    output: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// An election file, or a built-in election's name, for a client that serves only some kinds
    #[arg(long, value_name = "FILE")]
    election: Option<PathBuf>,
    #[command(flatten)]
    browser: browser::Options,
}

pub fn run(args: Args) -> Exit {
    let file = args.output.display().to_string();
    if args.output.exists() && !args.force {
        return Err(
            format!("{file} exists; name another file with --output, or replace it with --force").into()
        );
    }
    let draft = Draft::new(args.output.clone(), Files::find(&args.client)?, args.election);
    draft.client()?;
    let unwritable = |error: std::io::Error| Error::new(error.to_string()).within(&file);
    std::fs::create_dir_all(args.output.with_file_name("")).map_err(unwritable)?;

    let stop = Stop::on_signal()?;
    let programs = jobs::find_programs(&args.browser)?;
    let (given, surveyed) = (Mutex::new(Some(draft)), Mutex::new(None));
    jobs::for_each(&[()], 1, &programs, &stop, async |theatre, ()| {
        let Some(mut draft) = given.lock().take() else { return };
        let outcome = init::survey(theatre, &mut draft, |doing| output::print(&format!("{doing} …"))).await;
        *surveyed.lock() = Some(outcome.map(|()| draft));
    })?;
    let draft = match surveyed.into_inner().unwrap_or_else(|| Err(Error::new("interrupted"))) {
        Ok(draft) => draft,
        Err(error) => {
            eprintln!("error: no profile was written: {error}");
            return Ok(NO_VERDICT);
        }
    };

    let gaps = draft.gaps()?;
    std::fs::write(&args.output, draft.profile()?).map_err(unwritable)?;
    output::print(&format!(
        "\nWrote {file}. {}",
        if gaps.is_empty() { "Nothing is left open." } else { "Left open:" }
    ));
    gaps.iter().for_each(|gap| output::print(&format!("  - {gap}")));
    output::print(&format!("\nNext: wls-harness run --client {}", quoted(&file)));
    Ok(0)
}
