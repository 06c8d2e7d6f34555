//! The JSON Schema of a scenario file.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, json_schema};
use serde_json::Value;

/// In a file with cases, any value of a step may be a `$column`.
pub fn schema() -> Schema {
    let mut schema = schemars::schema_for!(super::File);
    let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut).into_iter().flatten();
    for definition in definitions.filter_map(|(_, definition)| <&mut Schema>::try_from(definition).ok()) {
        RecursiveTransform(admit_columns).transform(definition);
    }
    schema
}

fn admit_columns(schema: &mut Schema) {
    let column = json_schema!({ "type": "string", "pattern": "^\\$" });
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, field) in fields {
        *field = serde_json::json!({ "anyOf": [field.take(), column] });
    }
}
