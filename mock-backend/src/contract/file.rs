//! The contract as it is written down: the built-in one, and a user's additions to it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Operation, WlsError};
use crate::{Result, Wahlart, error::check_version};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    version: u32,
    #[serde(default)]
    pub source: String,
    /// Those that every operation can answer with.
    #[serde(default)]
    pub errors: Vec<WlsError>,
    /// Schemas of the parameters that are not plain text.
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
    #[serde(default)]
    pub stacks: BTreeMap<Wahlart, Stacks>,
    #[serde(default)]
    pub operations: Vec<Operation>,
    #[serde(default)]
    pub schemas: BTreeMap<String, Value>,
}

/// The ballot stacks (Stapel) of one kind of election.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Stacks {
    pub required: Vec<String>,
    pub postal: Vec<String>,
    pub niederschrift: Vec<String>,
    pub preloaded: Vec<String>,
}

impl File {
    pub fn builtin() -> Self {
        serde_json::from_str(include_str!("../../contract.json")).expect("the built-in contract is valid")
    }

    /// Adds `other`, whose operations replace those with the same id.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        check_version(other.version)?;
        self.operations.retain(|old| !other.operations.contains(old));
        self.operations.splice(..0, other.operations);
        self.errors.splice(..0, other.errors);
        self.parameters.extend(other.parameters);
        self.stacks.extend(other.stacks);
        self.schemas.extend(other.schemas);
        Ok(self)
    }
}
