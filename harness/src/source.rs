//! A file that a person wrote, kept with its text so that an error can point into it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use wls_mock::yaml::{self, Location};
use wls_mock::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Source {
    pub file: String,
    pub text: String,
}

/// A path that a file names, which must work on every system, wherever it was typed.
pub fn below(folder: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let typed = relative.as_ref().to_string_lossy();
    folder.join(if cfg!(windows) { typed.into_owned() } else { typed.replace('\\', "/") })
}

impl Source {
    pub fn new(file: impl Into<String>, text: &str) -> Self {
        Self {
            file: file.into(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path.display().to_string(), &yaml::read_text(path)?))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        yaml::parse(&self.text, &self.file)
    }

    pub fn error_at(&self, location: Location, problem: impl ToString) -> Error {
        yaml::error_at(&self.text, &self.file, location, &problem.to_string())
    }

    /// Looks at the version first, as a later format would otherwise be refused for its new keys.
    pub fn check_version(&self) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: yaml::Spanned<u32>,
        }
        match self.parse::<Versioned>()?.version {
            version if version.value == 1 => Ok(()),
            version => Err(self.error_at(version.referenced, "this release reads version 1 only")),
        }
    }
}
