//! `wls-harness import`: writes the scenario for a recorded day.

use std::path::PathBuf;

use wls_mock::Election;

use super::{Exit, output};
use crate::import::{self, Excerpt, Imported};
use crate::profile::Profile;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A HAR file, a mock's journal, or a help desk's note (.csv)
    file: PathBuf,
    /// Write the scenario to this new file [default: print it]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The recorded client's profile, for its election and its spelling of the API
    #[arg(long, value_name = "PROFILE", env = "WLS_CLIENT")]
    client: Option<PathBuf>,
    /// The election that stands in for the real one [default: the profile's, or the built-in one]
    #[arg(long, value_name = "FILE")]
    election: Option<PathBuf>,
    #[command(flatten)]
    excerpt: Excerpt,
}

pub fn run(args: Args) -> Exit {
    let profile = args.client.as_deref().map(Profile::load).transpose()?;
    let (api, election) = profile.map(|profile| (profile.api, profile.election)).unwrap_or_default();
    let election = Election::load_or_builtin(args.election.or(election).as_deref())?;
    let Imported { draft, remarks, unread } = import::read(&args.file, &election, &api, &args.excerpt)?;
    output::print_notes(&unread);

    let text = draft.text(&remarks, "An imported day");
    let Some(path) = args.output else {
        output::print(text.trim_end());
        return Ok(0);
    };
    output::write_new(&path, text.as_bytes(), output::Readers::Usual)?;
    output::print_notes(&remarks);
    output::print(&format!("Wrote {} steps to {}", draft.lines.len(), path.display()));
    Ok(0)
}
