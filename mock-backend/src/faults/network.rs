//! Network profiles: named lists of rules that stand for the state of the line.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wls_builtin::Networks;

use super::Rule;
use crate::{Result, error::check_version, yaml};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub version: u32,
    /// The file's name unless given.
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// With `after`, `for` and `every`, they form a timeline that starts when the profile is set.
    pub rules: Vec<Rule>,
}

impl Network {
    /// The built-in profiles, `online` and `offline` among them.
    pub fn names() -> Vec<String> {
        yaml::builtin_names::<Networks>()
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::parse(&yaml::builtin::<Networks>("network", name)?, &name.trim().to_lowercase())
    }

    /// Reads a file or, where there is none at `path`, the built-in profile of that name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&yaml::file_or_builtin::<Networks>("network", path)?, &path.display().to_string())
    }

    pub fn parse(text: &str, file_name: &str) -> Result<Self> {
        let mut network: Self = yaml::parse(text, file_name)?;
        check_version(network.version).map_err(|error| error.within(file_name))?;
        if network.name.is_empty() {
            network.name = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy().into();
        }
        Ok(network)
    }
}
