//! Finds the IndexedDB files in a browser's profile folder. It only ever reads there.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wls_mock::{Error, Result, suggest};

use crate::pattern;

/// Enough for `AppData/Roaming/Mozilla/Firefox/Profiles/NAME/storage/default`.
const DEEPEST: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Chromium,
    Firefox,
}

impl Family {
    /// Where a profile has a folder or two for each origin.
    fn origins(self) -> &'static str {
        match self {
            Self::Chromium => "IndexedDB",
            Self::Firefox => "storage/default",
        }
    }

    fn origin_of(self, folder: &Path) -> Option<String> {
        let pattern = match self {
            Self::Chromium => pattern!(r"^(https?)_([\w.-]+?)_(\d+)(?:\.indexeddb\.\w+)?$"),
            Self::Firefox if folder.join("idb").is_dir() => {
                pattern!(r"^(https?)\+\+\+([\w.-]+)(?:\+(\d+))?$")
            }
            Self::Firefox => return None,
        };
        let found = pattern.captures(folder.file_name()?.to_str()?)?;
        let port = found.get(3).map(|port| port.as_str()).filter(|port| *port != "0");
        Some(format!(
            "{}://{}{}",
            &found[1],
            &found[2],
            port.map(|port| format!(":{port}")).unwrap_or_default()
        ))
    }
}

pub struct Folder {
    pub family: Family,
    profile: PathBuf,
    origins: BTreeMap<String, Vec<PathBuf>>,
}

impl Folder {
    /// `path` is the profile, or any folder around it.
    pub fn find(path: &Path) -> Result<Self> {
        let mut profiles: BTreeMap<PathBuf, Self> = BTreeMap::new();
        for entry in WalkDir::new(path).max_depth(DEEPEST + 1) {
            let folder = entry.map_err(crate::walk::explain)?.into_path();
            for family in [Family::Chromium, Family::Firefox] {
                let Some(all) = folder.parent().filter(|all| all.ends_with(family.origins())) else {
                    continue;
                };
                let Some(origin) = family.origin_of(&folder) else { continue };
                let profile = all.ancestors().nth(Path::new(family.origins()).iter().count()).unwrap_or(all);
                let empty = || Self { family, profile: profile.to_owned(), origins: BTreeMap::new() };
                profiles
                    .entry(profile.to_owned())
                    .or_insert_with(empty)
                    .origins
                    .entry(origin)
                    .or_default()
                    .push(folder.clone());
            }
        }
        if profiles.len() > 1 {
            let paths: String = profiles.keys().map(|path| format!("\n    {}", path.display())).collect();
            return Err(Error::new(format!(
                "{} has several browser profiles; name one of them:{paths}",
                path.display()
            )));
        }
        profiles.into_values().next().ok_or_else(|| {
            Error::new("there is no browser profile with a website's database in it (looked for IndexedDB and storage/default)")
                .within(path.display())
        })
    }

    pub fn origins(&self) -> impl Iterator<Item = &str> {
        self.origins.keys().map(String::as_str)
    }

    /// `address` is the origin or any URL of it, with or without the scheme.
    pub fn keep_only(&mut self, address: &str) -> Result<()> {
        let spellings = [address.to_owned(), format!("https://{address}"), format!("http://{address}")];
        let mut origins = spellings
            .iter()
            .filter_map(|url| Some(url::Url::parse(url).ok()?.origin().ascii_serialization()));
        let origin = origins.find(|origin| self.origins.contains_key(origin));
        let origin = origin.ok_or_else(|| suggest::unknown("origin", address, self.origins()))?;
        self.origins.retain(|known, _| *known == origin);
        Ok(())
    }

    /// Copies the databases into a new profile. Service workers, cookies and passwords stay behind.
    pub fn copy_into(&self, new: &Path) -> io::Result<()> {
        let (new, index) = match self.family {
            Family::Chromium => (new.join("Default"), None),
            Family::Firefox => {
                (new.to_owned(), Some(self.profile.join("storage.sqlite")).filter(|file| file.exists()))
            }
        };
        for entry in self.origins.values().flatten().chain(&index).flat_map(WalkDir::new) {
            let entry = entry.map_err(crate::walk::explain).map_err(io::Error::other)?;
            let copy = new.join(entry.path().strip_prefix(&self.profile).map_err(io::Error::other)?);
            // A running browser holds its lock, which Windows then refuses to read.
            if entry.file_type().is_file() && entry.file_name() != "LOCK" {
                std::fs::create_dir_all(copy.with_file_name(""))?;
                // Not `fs::copy`, as the copy of a read-only file must be writable.
                std::fs::File::open(entry.path())
                    .and_then(|mut file| io::copy(&mut file, &mut std::fs::File::create(&copy)?))
                    .map_err(|error| io::Error::other(format!("{}: {error}", entry.path().display())))?;
            }
        }
        Ok(())
    }
}
