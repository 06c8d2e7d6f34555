//! The contract as it is written down: the built-in one, and a user's additions to it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Operation, Schemas, WlsError, template};
use crate::{
    Result, Wahlart,
    error::{check_version, ensure},
};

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
    pub schemas: Schemas,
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
        let added = other.operations.len();
        self.operations.retain(|old| !other.operations.contains(old));
        self.operations.splice(..0, other.operations);
        self.errors.splice(..0, other.errors);
        self.parameters.extend(other.parameters);
        self.stacks.extend(other.stacks);
        self.schemas.0.extend(other.schemas.0);
        let named = [("schemas", &self.schemas.0), ("parameters", &self.parameters)];
        for (section, schemas) in named {
            for (name, schema) in schemas {
                self.schemas.check(schema).map_err(|error| error.within(format_args!("{section}.{name}")))?;
            }
        }
        for (index, operation) in self.operations[..added].iter().enumerate() {
            self.check(operation).map_err(|error| error.within(format_args!("operations[{index}]")))?;
        }
        Ok(self)
    }

    fn check(&self, operation: &Operation) -> Result<()> {
        let is_name = |text: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_segment = |text: &str| is_name(template::parameter(text).unwrap_or(text));
        ensure!(is_name(&operation.service), "service: use only letters and digits");
        let resource = &operation.resource;
        ensure!(
            is_name(resource) && *resource == resource.to_lowercase(),
            "resource: use only small letters and digits"
        );
        for path in std::iter::once(&operation.path).chain(&operation.older_paths) {
            let is_valid = path.strip_prefix('/').is_some_and(|path| path.split('/').all(is_segment));
            ensure!(is_valid, "path: `{path}` must look like /businessActions/name/{{wahlbezirkID}}");
        }
        let statuses =
            operation.errors.iter().map(|error| error.status).chain(operation.empty.iter().map(|e| e.status));
        let is_status = |status| (200..600).contains(&status);
        ensure!(statuses.chain([operation.status]).all(is_status), "status: must be from 200 to 599");
        let is_printable = operation.content_type.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        ensure!(is_printable, "content-type: this is not a media type");
        let is_twin = |other: &&Operation| other.resource == *resource && other.method == operation.method;
        if let Some(twin) =
            self.operations.iter().filter(is_twin).find(|other| !std::ptr::eq(*other, operation))
        {
            return Err(crate::Error::new(format!(
                "resource: `{resource}` already has a {}; to replace it, use the id `{}` once",
                twin.method, twin.id
            )));
        }
        for (field, schema) in [("request", &operation.request), ("response", &operation.response)] {
            schema
                .iter()
                .try_for_each(|schema| self.schemas.check(schema))
                .map_err(|error| error.within(field))?;
        }
        Ok(())
    }
}
