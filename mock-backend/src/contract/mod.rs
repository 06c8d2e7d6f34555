//! The backend's operations as data. Routing, validation, sample values and the OpenAPI document all come from here.

pub(crate) mod binding;
mod body;
pub mod drift;
mod file;
mod openapi;
mod operation;
mod params;
mod schemas;
mod template;

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, LazyLock},
};

pub(crate) use body::Refusal;
pub(crate) use operation::{ELECTION_DISTRICT, FIRST_STACK, Per};
pub use operation::{Operation, Strategy, Verb, WlsError};
pub use params::Params;
use schemas::Schemas;
use serde_json::Value;

use crate::{DistrictKind, Meldungsart, Result, Wahlart, suggest, yaml};

/// The gateway's second name for the user record.
const USER_ALIAS: (&str, &str) = ("/api/sso/userinfo", "/api/auth-service/user");

#[derive(Debug)]
pub struct Contract {
    source: String,
    operations: &'static [Operation],
    resources: Vec<Resource>,
    errors: Vec<WlsError>,
    parameters: BTreeMap<String, TypedParameter>,
    stacks: BTreeMap<Wahlart, file::Stacks>,
    schemas: Arc<Schemas>,
}

#[derive(Debug)]
struct TypedParameter {
    schema: Value,
    binding: binding::Binding,
}

/// One kind of object, with the operations that read and write it.
#[derive(Debug)]
pub struct Resource {
    pub name: &'static str,
    pub service: &'static str,
    pub strategy: Strategy,
    pub read: Option<&'static Operation>,
    pub write: Option<&'static Operation>,
}

impl Contract {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Contract> = LazyLock::new(|| Contract::new(file::File::builtin()));
        &BUILTIN
    }

    /// The built-in contract, with the operations and schemas in this file added or put in place of its own.
    pub fn load(path: impl AsRef<Path>) -> Result<&'static Self> {
        let merged = file::File::builtin().merge(yaml::read(&path)?);
        Ok(Box::leak(Box::new(Self::new(merged.map_err(|error| error.within(path.as_ref().display()))?))))
    }

    /// A contract lives as long as the process, which lets everything else hold plain references to it.
    fn new(file: file::File) -> Self {
        let file::File { source, errors, parameters, stacks, operations, schemas, .. } = file;
        let schemas = Arc::new(schemas);
        let operations: &[_] =
            operations.into_iter().map(|row| row.prepared(&schemas)).collect::<Vec<_>>().leak();
        let mut resources: Vec<Resource> = Vec::new();
        for first in operations {
            if resources.iter().all(|resource| resource.name != first.resource) {
                let own = |write| {
                    operations.iter().find(|op| op.resource == first.resource && op.is_write() == write)
                };
                let (name, service, strategy) = (&first.resource, &first.service, first.strategy);
                resources.push(Resource { name, service, strategy, read: own(false), write: own(true) });
            }
        }
        let typed =
            |schema| TypedParameter { binding: binding::Binding::of(schemas.dereference(&schema)), schema };
        let parameters = parameters.into_iter().map(|(name, schema)| (name, typed(schema))).collect();
        Self { source, operations, resources, errors, parameters, stacks, schemas }
    }

    pub fn operations(&self) -> &'static [Operation] {
        self.operations
    }

    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    pub fn resource(&self, name: &str) -> Result<&Resource> {
        suggest::find("resource", name, &self.resources, |resource| resource.name)
    }

    pub fn services(&self) -> Vec<&'static str> {
        let services: std::collections::BTreeSet<_> = self.resources.iter().map(|r| r.service).collect();
        services.into_iter().collect()
    }

    /// The operation that a request addresses.
    pub fn resolve(
        &self,
        method: impl AsRef<str>,
        path_and_query: &str,
    ) -> Option<(&'static Operation, Params)> {
        let (path, query) = path_and_query.split_once('?').unwrap_or((path_and_query, ""));
        let path = if path == USER_ALIAS.0 { USER_ALIAS.1 } else { path };
        let mut candidates = self.operations.iter().filter(|operation| operation.method == method.as_ref());
        candidates.find_map(|operation| Some((operation, operation.read_url(path, query)?)))
    }

    /// The operation that an unknown request most resembles.
    pub(crate) fn nearest(&self, method: &str, path: &str) -> Option<&'static Operation> {
        let path: String = path.to_lowercase().chars().take(300).collect();
        let distance = |operation: &&Operation| {
            let template = operation.template().to_lowercase();
            let mut given = path.split('/');
            // A parameter stands for whatever the request has in its place.
            let filled: Vec<_> = (template.split('/'))
                .map(|segment| given.next().filter(|_| segment.starts_with('{')).unwrap_or(segment))
                .collect();
            (strsim::levenshtein(&filled.join("/"), &path), operation.method != method)
        };
        self.operations.iter().min_by_key(distance)
    }

    /// What `code` means at this operation. Codes are unique only within a service.
    pub fn error<'a>(&'a self, operation: &'a Operation, code: &str) -> Option<&'a WlsError> {
        self.errors_of(operation).find(|error| error.code == code)
    }

    pub(crate) fn errors_of<'a>(&'a self, operation: &'a Operation) -> impl Iterator<Item = &'a WlsError> {
        let siblings = self.operations.iter().filter(|other| other.service == operation.service);
        operation.errors.iter().chain(&self.errors).chain(siblings.flat_map(|other| &other.errors))
    }

    /// The stacks that must be stored before a report is accepted.
    pub fn required_stacks(
        &self,
        wahlart: Wahlart,
        kind: DistrictKind,
        meldungsart: Meldungsart,
    ) -> Vec<&str> {
        let Some(stacks) = self.stacks.get(&wahlart) else { return Vec::new() };
        let postal = stacks.postal.iter().filter(|_| kind == DistrictKind::Bwb);
        let late = stacks.niederschrift.iter().filter(|_| meldungsart == Meldungsart::Niederschrift);
        stacks.required.iter().chain(postal).chain(late).map(String::as_str).collect()
    }

    pub(crate) fn preloaded_stacks(&self, wahlart: Wahlart, kind: DistrictKind) -> Vec<&str> {
        let Some(stacks) = self.stacks.get(&wahlart).filter(|stacks| !stacks.preloaded.is_empty()) else {
            return Vec::new();
        };
        let postal = stacks.postal.iter().filter(|_| kind == DistrictKind::Bwb);
        stacks.preloaded.iter().chain(postal).map(String::as_str).collect()
    }

    fn parameter_schema(&self, name: &str) -> Option<&Value> {
        self.parameters.get(name).map(|parameter| &parameter.schema)
    }

    /// The values that a parameter such as `stapelart` can take; none if it is free.
    pub fn choices(&self, parameter: &str) -> Vec<&str> {
        let names = self
            .parameter_schema(parameter)
            .and_then(|schema| self.schemas.dereference(schema)["enum"].as_array());
        names.into_iter().flatten().filter_map(Value::as_str).collect()
    }
}
