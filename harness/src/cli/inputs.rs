//! The options that several commands share.

use std::error::Error;
use std::path::PathBuf;

use wls_mock::suggest;

use super::output::quoted;
use crate::browser::guard::Scratch;
use crate::checks::{self, Class};
use crate::client::{self, Client};
use crate::patch::Patch;
use crate::profile::Profile;

#[derive(Debug, Default, clap::Args)]
#[group(id = "client-options")]
pub struct ClientArgs {
    /// The client's profile, or the folder with its profile.yaml [default: the built-in reference client]
    #[arg(long, value_name = "PROFILE", env = "WLS_CLIENT")]
    pub client: Option<PathBuf>,
    /// An election file, or a built-in election's name [default: the profile's]
    #[arg(long, value_name = "FILE")]
    pub election: Option<PathBuf>,
    /// Serve the client with these edits to its files; no snapshots are compared
    #[arg(long, value_name = "FILE")]
    pub patch: Option<PathBuf>,
}

impl ClientArgs {
    /// The built-in client is unpacked into `scratch`.
    pub fn load(&self, scratch: &Scratch) -> Result<Client, Box<dyn Error>> {
        let profile = match &self.client {
            Some(path) => Profile::load(path)?,
            None => {
                client::unpack_reference(scratch.path())?;
                Profile::load(scratch.path())?
            }
        };
        let client = Client::new(profile, self.election.as_deref())?;
        Ok(match &self.patch {
            Some(path) => client.patched(&Patch::load(path)?)?,
            None => client,
        })
    }

    /// As they would be typed again, each after a space.
    pub fn spelt(&self) -> String {
        let given =
            [("client", &self.client), ("election", &self.election), ("patch", &self.patch)].into_iter();
        given
            .filter_map(|(flag, path)| {
                Some(format!(" --{flag} {}", quoted(&path.as_ref()?.to_string_lossy())))
            })
            .collect()
    }
}

pub fn check_requirements(option: &str, patterns: &[String]) -> wls_mock::Result<()> {
    check_ids(option, patterns, "requirement", |_| true)
}

pub fn check_hazards(option: &str, patterns: &[String]) -> wls_mock::Result<()> {
    check_ids(option, patterns, "hazard", |class| class == Class::Hazard)
}

/// Each pattern must select something.
fn check_ids(
    option: &str,
    patterns: &[String],
    noun: &str,
    admits: fn(Class) -> bool,
) -> wls_mock::Result<()> {
    let ids = || checks::requirements().iter().filter(|it| admits(it.class)).map(|it| it.id);
    match patterns.iter().find(|pattern| !ids().any(|id| checks::selects(pattern, id))) {
        Some(pattern) => Err(suggest::unknown(noun, pattern, ids()).within(option)),
        None => Ok(()),
    }
}

/// Runs `work` with a temporary folder that is gone when this returns.
pub fn with_scratch<T>(
    work: impl FnOnce(&Scratch) -> Result<T, Box<dyn Error>>,
) -> Result<T, Box<dyn Error>> {
    let runtime = crate::jobs::runtime()?;
    let scratch = runtime.block_on(async { Scratch::new(&std::env::current_exe()?) })?;
    let result = work(&scratch);
    runtime.block_on(scratch.remove());
    result
}
