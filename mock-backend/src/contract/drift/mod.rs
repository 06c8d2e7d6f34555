//! Compares the contract with the real services' OpenAPI documents.

mod document;
mod shape;

use std::{collections::BTreeSet, fmt, path::Path};

use document::{Document, Endpoint};

use super::{Contract, Operation, template};
use crate::{Error, Result, yaml};

/// What one document and the contract disagree on.
#[derive(Debug, Default)]
pub struct Drift {
    pub services: Vec<String>,
    pub differences: Vec<String>,
    /// Resources that are read at one URL and written at another, which the offline concept forbids.
    pub split_urls: Vec<String>,
    /// Operations that only the document has. A polling station need not call them, so they are no fault.
    pub unknown: Vec<String>,
}

impl Drift {
    pub fn is_clean(&self) -> bool {
        self.differences.is_empty() && self.split_urls.is_empty()
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_clean() { "agrees with" } else { "departs from" };
        writeln!(f, "{} {verdict} the contract", self.services.join(", "))?;
        let sections =
            [("differs", &self.differences), ("split URL", &self.split_urls), ("not mocked", &self.unknown)];
        for (label, lines) in sections {
            lines.iter().try_for_each(|line| writeln!(f, "  {label:<11}{line}"))?;
        }
        Ok(())
    }
}

/// A path with its parameters' names left out, as those are free.
fn skeleton(path: &str) -> String {
    Vec::from_iter(path.split('/').map(|part| template::parameter(part).map_or(part, |_| "{}"))).join("/")
}

fn describes(endpoint: &Endpoint, operation: &Operation, path: &str) -> bool {
    operation.method == endpoint.method.as_str()
        && endpoint.service.is_none_or(|service| service == operation.service)
        && skeleton(endpoint.path) == skeleton(path)
}

impl Contract {
    pub fn drift(&self, path: impl AsRef<Path>) -> Result<Drift> {
        let path = path.as_ref();
        let document = Document(yaml::read(path)?);
        let endpoints = document.endpoints().map_err(|error| error.within(path.display()))?;
        let mut services: BTreeSet<_> = endpoints.iter().filter_map(|endpoint| endpoint.service).collect();
        if services.is_empty() {
            let unknown =
                || Error::file(path, "neither its name, its title nor its paths say which service this is");
            services.insert(self.service_of(&document, &endpoints, path).ok_or_else(unknown)?);
        }
        let ours: Vec<_> =
            self.operations.iter().filter(|op| services.contains(op.service.as_str())).collect();
        let mut drift =
            Drift { services: services.into_iter().map(String::from).collect(), ..Drift::default() };
        for operation in &ours {
            let at = |path| endpoints.iter().find(|endpoint| describes(endpoint, operation, path));
            let found = match (at(&operation.path), operation.older_paths.iter().find_map(|path| at(path))) {
                (Some(endpoint), _) => self.compare(operation, endpoint, &document),
                (None, Some(older)) => vec![format!("the document has the older path {}", older.path)],
                (None, None) => vec!["not in the document".into()],
            };
            drift
                .differences
                .extend(found.iter().map(|what| format!("{} {}: {what}", operation.method, operation.path)));
        }
        let is_ours = |endpoint: &Endpoint| {
            ours.iter().any(|op| {
                [&op.path].into_iter().chain(&op.older_paths).any(|path| describes(endpoint, op, path))
            })
        };
        drift.unknown =
            endpoints.iter().filter(|endpoint| !is_ours(endpoint)).map(ToString::to_string).collect();
        drift.split_urls = split_urls(&endpoints);
        Ok(drift)
    }

    fn service_of(&self, document: &Document, endpoints: &[Endpoint], path: &Path) -> Option<&'static str> {
        let label = format!("{} {}", path.file_name()?.display(), document.title()).to_lowercase();
        let likeness = |service: &&str| {
            let own = self.operations.iter().filter(|operation| operation.service == *service);
            (
                own.filter(|op| endpoints.iter().any(|endpoint| describes(endpoint, op, &op.path))).count(),
                label.contains(service),
            )
        };
        self.services().into_iter().max_by_key(likeness).filter(|service| likeness(service) > (0, false))
    }

    fn compare(&self, operation: &Operation, endpoint: &Endpoint, document: &Document) -> Vec<String> {
        let mut found = Vec::new();
        let names = |path| Vec::from_iter(str::split(path, '/').filter_map(template::parameter));
        let (ours, theirs) = (names(&operation.path), names(endpoint.path));
        // Names are free, but the same names in another order send each id to the wrong place.
        if ours != theirs && BTreeSet::from_iter(&ours) == BTreeSet::from_iter(&theirs) {
            found.push(format!("the document orders the parameters {}", theirs.join(", ")));
        }
        let (ours_query, their_query) =
            (BTreeSet::from_iter(operation.query.iter().map(String::as_str)), endpoint.required_query());
        if ours_query != their_query {
            found.push(format!("the document's query needs {their_query:?}, the contract's {ours_query:?}"));
        }
        if !endpoint.statuses().any(|status| status == operation.status.to_string()) {
            let statuses = Vec::from_iter(endpoint.statuses()).join(", ");
            found.push(format!("succeeds with {}, but the document lists {statuses}", operation.status));
        }
        let parameters = ours.iter().zip(theirs).filter_map(|(own, other)| {
            Some((*own, Some(self.parameter_schema(own)?), Some(endpoint.parameter(other)?)))
        });
        let bodies = [
            ("request", operation.request.as_ref(), endpoint.request()),
            ("response", operation.response.as_ref(), endpoint.response(operation.status)),
        ];
        for (place, own, other) in parameters.chain(bodies) {
            match (own, other) {
                (Some(own), Some(other)) => {
                    shape::compare(place, &self.schemas.inline(own), other, document, &mut found)
                }
                (Some(_), None) => found.push(format!("the document has no {place} body")),
                (None, Some(_)) => found.push(format!("only the document has a {place} body")),
                (None, None) => {}
            }
        }
        found
    }
}

/// Pairs reads and writes by their operationId, such as getStatus and postStatus.
fn split_urls(endpoints: &[Endpoint]) -> Vec<String> {
    let reads = || endpoints.iter().filter(|endpoint| endpoint.method == "GET");
    let split = |write: &Endpoint| {
        let is_beside =
            |read: &Endpoint| read.service == write.service && skeleton(read.path) == skeleton(write.path);
        let read = reads().find(|read| read.service == write.service && read.subject() == write.subject())?;
        (!reads().any(is_beside)).then(|| format!("{write} writes what {read} reads"))
    };
    let writes = endpoints.iter().filter(|endpoint| endpoint.method != "GET" && endpoint.request().is_some());
    writes.filter_map(split).collect()
}
