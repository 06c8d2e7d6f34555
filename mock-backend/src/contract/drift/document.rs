//! The little that we read of an OpenAPI 3 document.

use std::{collections::BTreeSet, fmt};

use serde_json::Value;

use crate::{Error, Result};

const MAX_REFERENCES: usize = 16;

pub(super) struct Document(pub Value);

pub(super) struct Endpoint<'a> {
    pub method: String,
    /// Known where the document spells out the gateway's path.
    pub service: Option<&'a str>,
    /// Within the service.
    pub path: &'a str,
    document: &'a Document,
    item: &'a Value,
    operation: &'a Value,
}

impl Document {
    pub fn title(&self) -> &str {
        self.0["info"]["title"].as_str().unwrap_or_default()
    }

    /// Follows `$ref`s within the document.
    pub fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        let target = |value: &&Value| self.0.pointer(value["$ref"].as_str()?.strip_prefix('#')?);
        std::iter::successors(Some(value), target).take(MAX_REFERENCES).last().unwrap_or(value)
    }

    pub fn endpoints(&self) -> Result<Vec<Endpoint<'_>>> {
        let paths = self.0["paths"].as_object().filter(|_| !self.0["openapi"].is_null());
        let mut endpoints = Vec::new();
        for (path, item) in
            paths.ok_or_else(|| Error::new("not an OpenAPI 3 document: it needs `openapi` and `paths`"))?
        {
            let at_gateway = path.strip_prefix("/api/").and_then(|rest| rest.split_once("-service"));
            let (service, path) =
                at_gateway.map_or((None, path.as_str()), |(service, path)| (Some(service), path));
            for method in ["get", "post", "put", "patch", "delete"] {
                if let Some(operation) = item.get(method) {
                    endpoints.push(Endpoint {
                        method: method.to_uppercase(),
                        service,
                        path,
                        document: self,
                        item,
                        operation,
                    });
                }
            }
        }
        Ok(endpoints)
    }
}

impl fmt::Display for Endpoint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

impl<'a> Endpoint<'a> {
    /// The operationId without its verb, or else the path's last fixed part.
    pub fn subject(&self) -> String {
        let named =
            self.operation["operationId"].as_str().map(|id| id.trim_start_matches(char::is_lowercase));
        let last = || self.path.rsplit('/').find(|part| !part.starts_with('{'));
        named.filter(|name| !name.is_empty()).or_else(last).unwrap_or_default().to_lowercase()
    }

    fn parameters(&self) -> impl Iterator<Item = &'a Value> {
        let lists =
            [self.operation, self.item].into_iter().filter_map(|owner| owner["parameters"].as_array());
        lists.flatten().map(|parameter| self.document.resolve(parameter))
    }

    pub fn parameter(&self, name: &str) -> Option<&'a Value> {
        self.parameters().find(|parameter| parameter["name"] == name)?.get("schema")
    }

    pub fn required_query(&self) -> BTreeSet<&'a str> {
        let required =
            self.parameters().filter(|parameter| parameter["in"] == "query" && parameter["required"] == true);
        required.filter_map(|parameter| parameter["name"].as_str()).collect()
    }

    pub fn statuses(&self) -> impl Iterator<Item = &'a str> {
        self.operation["responses"]
            .as_object()
            .into_iter()
            .flat_map(|responses| responses.keys())
            .map(String::as_str)
    }

    pub fn request(&self) -> Option<&'a Value> {
        self.schema(&self.operation["requestBody"])
    }

    pub fn response(&self, status: u16) -> Option<&'a Value> {
        self.schema(&self.operation["responses"][status.to_string()])
    }

    fn schema(&self, body: &'a Value) -> Option<&'a Value> {
        self.document.resolve(body)["content"].as_object()?.values().find_map(|content| content.get("schema"))
    }
}
