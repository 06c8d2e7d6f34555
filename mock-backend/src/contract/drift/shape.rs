//! Compares two schemas by what a client would notice: types, fields, required fields and names in enums.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Document;
use crate::contract::binding::{non_null, type_of};

fn names(list: &Value) -> BTreeSet<&str> {
    match list {
        Value::Object(fields) => fields.keys().map(String::as_str).collect(),
        list => list.as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
    }
}

/// `ours` has no `$ref`s, so the walk ends even where the document's schemas contain themselves.
pub(super) fn compare(
    place: &str,
    ours: &Value,
    theirs: &Value,
    document: &Document,
    found: &mut Vec<String>,
) {
    let (ours, theirs) = (non_null(ours), document.resolve(non_null(document.resolve(theirs))));
    let (own_type, other_type) = (type_of(ours), type_of(theirs));
    if own_type != other_type && !own_type.is_empty() && !other_type.is_empty() {
        return found.push(format!("{place} is {own_type} in the contract and {other_type} in the document"));
    }
    for (keyword, what) in [("properties", "has"), ("required", "requires"), ("enum", "allows")] {
        let (own, other) = (names(&ours[keyword]), names(&theirs[keyword]));
        for (side, only) in [("contract", &own - &other), ("document", &other - &own)] {
            if !only.is_empty() {
                found.push(format!("{place}: only the {side} {what} {}", Vec::from_iter(only).join(", ")));
            }
        }
    }
    for name in names(&ours["properties"]).intersection(&names(&theirs["properties"])) {
        compare(
            &format!("{place}.{name}"),
            &ours["properties"][name],
            &theirs["properties"][name],
            document,
            found,
        );
    }
    for (keyword, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
        if let (Some(own), Some(other)) = (ours.get(keyword), theirs.get(keyword)) {
            compare(&format!("{place}{suffix}"), own, other, document, found);
        }
    }
}
