//! The contract's named JSON Schemas, and the `$ref`s to them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result, error::ensure, suggest};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 100_000;

#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Schemas(pub BTreeMap<String, Value>);

/// The last part of a `$ref`, which is the schema's name.
fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

impl Schemas {
    fn referenced(&self, schema: &Value) -> Option<&Value> {
        self.0.get(reference(schema)?)
    }

    pub fn dereference<'a>(&'a self, schema: &'a Value) -> &'a Value {
        self.referenced(schema).unwrap_or(schema)
    }

    /// The schema with every `$ref` replaced by what it names.
    pub fn inline(&self, schema: &Value) -> Value {
        match (self.referenced(schema), schema) {
            (Some(target), _) => self.inline(target),
            (None, Value::Object(fields)) => {
                fields.iter().map(|(name, v)| (name.clone(), self.inline(v))).collect()
            }
            (None, Value::Array(items)) => items.iter().map(|item| self.inline(item)).collect(),
            (None, scalar) => scalar.clone(),
        }
    }

    /// Refuses a user's schema that is invalid or that `inline` could not finish.
    pub fn check(&self, schema: &Value) -> Result<()> {
        self.walk(schema, 0, &mut 0)?;
        jsonschema::meta::validate(schema).map_err(|error| Error::new(format!("not a JSON Schema: {error}")))
    }

    fn walk(&self, schema: &Value, depth: usize, nodes: &mut usize) -> Result<()> {
        *nodes += 1;
        ensure!(depth <= MAX_DEPTH, "the schema contains itself, or is nested deeper than {MAX_DEPTH}");
        ensure!(*nodes <= MAX_NODES, "the schema expands to more than {MAX_NODES} values");
        let parts: Vec<_> = match (reference(schema), schema) {
            (Some(name), _) => {
                vec![
                    self.0
                        .get(name)
                        .ok_or_else(|| suggest::unknown("schema", name, self.0.keys().map(String::as_str)))?,
                ]
            }
            (None, Value::Object(fields)) => fields.values().collect(),
            (None, Value::Array(items)) => items.iter().collect(),
            (None, _) => Vec::new(),
        };
        parts.into_iter().try_for_each(|part| self.walk(part, depth + 1, nodes))
    }
}
