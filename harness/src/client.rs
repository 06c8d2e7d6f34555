//! The client under test, made ready to be served.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use wls_builtin::ReferenceClient;
use wls_mock::{Election, Error, Result};

use crate::patch::{Edited, Patch};
use crate::profile::Profile;
use crate::stage::{Agent, Releases};

pub struct Client {
    pub profile: Profile,
    pub election: Arc<Election>,
    pub releases: Releases,
    pub agent: Arc<Agent>,
    /// What a patch has changed.
    pub edited: Option<Edited>,
    /// It keeps the browser's own dates and timers.
    pub real_time: bool,
}

impl Client {
    /// `election` takes the place of the profile's.
    pub fn new(profile: Profile, election: Option<&Path>) -> Result<Self> {
        let election = Election::load_or_builtin(election.or(profile.election.as_deref()))?;
        let current = match &profile.serve {
            Some(folder) => wls_mock::client::folder(folder),
            None => wls_mock::client::proxy(profile.url.as_deref().unwrap_or_default())
                .map_err(|error| error.within("url").within(&profile.source.file))?,
        };
        let previous = profile.previous.as_ref().map_or_else(|| current.clone(), wls_mock::client::folder);
        Ok(Self {
            agent: Arc::new(Agent::new(&profile, false)),
            releases: Releases { current, previous },
            election,
            profile,
            edited: None,
            real_time: false,
        })
    }

    pub fn in_real_time(self) -> Self {
        Self { agent: Arc::new(Agent::new(&self.profile, true)), real_time: true, ..self }
    }

    pub fn patched(mut self, patch: &Patch) -> Result<Self> {
        let Some(folder) = &self.profile.serve else {
            return Err(Error::new("a patch needs a profile with `serve`").within(&patch.source.file));
        };
        let edited = patch.apply(folder)?;
        self.releases.current = edited.clone().over(self.releases.current);
        if self.profile.previous.is_none() && !patch.new_release {
            self.releases.previous = self.releases.current.clone();
        }
        self.profile.name += &format!(" (patched: {})", patch.title);
        Ok(Self { edited: Some(edited), ..self })
    }

    /// Over the names and contents of its files; absent for a client that runs at a URL.
    pub fn digest(&self) -> Result<Option<String>> {
        let Some(folder) = &self.profile.serve else { return Ok(None) };
        let mut parts = Vec::new();
        let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git")
        {
            let path = entry.map_err(crate::walk::explain)?.into_path();
            if path.is_file() {
                let bytes = std::fs::read(&path)
                    .map_err(|error| Error::new(error.to_string()).within(path.display()))?;
                let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
                parts.extend([name, digest([bytes])]);
            }
        }
        parts.extend(
            self.edited.iter().flat_map(Edited::files).flat_map(|(name, text)| [name.clone(), text.clone()]),
        );
        Ok(Some(digest(parts)))
    }
}

/// SHA-256 over several parts, whose boundaries count.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hasher = parts.into_iter().fold(Sha256::new(), |hasher, part| {
        hasher.chain_update((part.as_ref().len() as u64).to_le_bytes()).chain_update(part)
    });
    data_encoding::HEXLOWER.encode(&hasher.finalize())
}

/// Writes the built-in reference client, with its profile and snapshots, into a folder.
pub fn unpack_reference(folder: &Path) -> std::io::Result<()> {
    for name in ReferenceClient::iter() {
        let (path, file) =
            (folder.join(&*name), ReferenceClient::get(&name).ok_or(std::io::ErrorKind::NotFound)?);
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(path, file.data)?;
    }
    Ok(())
}
