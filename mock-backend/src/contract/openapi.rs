//! The contract as an OpenAPI 3.1 document.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Contract, Operation, template::Template};
use crate::message::JSON;

impl Contract {
    pub fn openapi(&self) -> Value {
        let mut paths = json!({});
        for operation in self.operations {
            for (age, template) in operation.templates.iter().enumerate() {
                paths[&template.text][operation.method.as_str().to_lowercase()] =
                    self.describe(operation, template, age);
            }
        }
        json!({
            "openapi": "3.1.0",
            "info": { "title": "wls-mock", "version": env!("CARGO_PKG_VERSION"), "description": self.source },
            "paths": paths,
            "components": { "schemas": self.schemas },
        })
    }

    /// `age` is 0 for the current path, and counts up through the older ones.
    fn describe(&self, operation: &Operation, template: &Template, age: usize) -> Value {
        let parameter = |name: &str, place: &str| {
            let schema = self.parameter_schema(name).cloned().unwrap_or(json!({ "type": "string" }));
            json!({ "name": name, "in": place, "required": place != "header", "schema": schema })
        };
        let parameters = (template.parameters().map(|name| parameter(name, "path")))
            .chain(operation.query.iter().filter(|_| age == 0).map(|name| parameter(name, "query")))
            .chain(operation.headers.iter().map(|name| parameter(name, "header")));
        let mut described = json!({
            "operationId": if age == 0 { operation.id.clone() } else { format!("{}Older{age}", operation.id) },
            "tags": [operation.service],
            "deprecated": age > 0,
            "x-resource": operation.resource,
            "x-strategy": operation.strategy,
            "parameters": parameters.collect::<Value>(),
            "responses": self.responses(operation),
        });
        if let Some(schema) = &operation.request {
            described["requestBody"] = json!({ "required": true, "content": { JSON: { "schema": schema } } });
        }
        described
    }

    fn responses(&self, operation: &Operation) -> Value {
        let mut responses = json!({ "302": { "description": "No session: go and log in" } });
        if let Some(empty) = &operation.empty {
            responses[empty.status.to_string()] = json!({ "description": "Nothing is stored" });
        }
        let mut codes = BTreeMap::<_, Vec<_>>::new();
        for error in operation.errors.iter().chain(&self.errors) {
            codes.entry(operation.status_of(error)).or_default().push(error.code.as_str());
        }
        for (status, codes) in codes {
            responses[status.to_string()] = json!({
                "description": format!("WLS error {}", codes.join(", ")),
                "content": { JSON: { "schema": { "$ref": "#/components/schemas/WlsExceptionDTO" } } },
            });
        }
        if operation.is_report() {
            responses["409"] = json!({ "description": "Not sent. The body is a WLS error, or empty" });
        }
        let mut success = json!({ "description": "Success" });
        if let Some(schema) = &operation.response {
            success["content"][&operation.content_type] = json!({ "schema": schema });
        }
        responses[operation.status.to_string()] = success;
        responses
    }
}
