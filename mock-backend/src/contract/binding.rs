//! Reads JSON as the services do: scalars are coerced, unknown fields dropped, and times lose their `Z`.

use jiff::civil::{Date, DateTime};
use serde_json::{Map, Value};

/// The part of `schema` that describes a value other than null.
pub(crate) fn non_null(schema: &Value) -> &Value {
    schema.get("anyOf").and_then(|choices| choices.get(0)).unwrap_or(schema)
}

pub(crate) fn type_of(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}

/// The value as a service holds it, or the JSON pointer of the part that it cannot read.
pub(super) fn bind(schema: &Value, mut value: Value) -> Result<Value, String> {
    let schema = non_null(schema);
    let bound = match (type_of(schema), &mut value) {
        (_, Value::Null) | ("", _) | ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) => {
            Some(value)
        }
        ("object", Value::Object(fields)) => {
            object(schema, fields)?;
            Some(value)
        }
        ("array", Value::Array(items)) => {
            items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| within(index, &schema["items"], item))?;
            Some(value)
        }
        ("integer", Value::Number(number)) => {
            let truncated = || number.as_f64().filter(|float| float.abs() < 9e18).map(|float| float as i64);
            number.as_i64().or_else(truncated).map(Value::from)
        }
        ("integer" | "boolean", Value::String(text)) if text.is_empty() => Some(Value::Null),
        ("integer", Value::String(text)) => text.trim().parse::<i64>().ok().map(Value::from),
        ("boolean", Value::String(text)) => text.to_lowercase().parse::<bool>().ok().map(Value::from),
        ("boolean", Value::Number(number)) => number.as_i64().map(|number| (number != 0).into()),
        ("string", Value::String(text)) => string(schema, std::mem::take(text)),
        ("string", Value::Number(_) | Value::Bool(_)) => string(schema, value.to_string()),
        _ => None,
    };
    bound.ok_or_else(String::new)
}

fn within(key: impl std::fmt::Display, schema: &Value, value: &mut Value) -> Result<(), String> {
    *value = bind(schema, value.take()).map_err(|pointer| format!("/{key}{pointer}"))?;
    Ok(())
}

fn object(schema: &Value, fields: &mut Map<String, Value>) -> Result<(), String> {
    let Some(known) = schema["properties"].as_object() else {
        return fields
            .iter_mut()
            .try_for_each(|(name, value)| within(name, &schema["additionalProperties"], value));
    };
    for (name, schema) in known {
        match fields.get_mut(name) {
            Some(value) => within(name, schema, value)?,
            None => _ = fields.insert(name.clone(), Value::Null),
        }
    }
    if fields.len() > known.len() {
        fields.retain(|name, _| known.contains_key(name));
    }
    Ok(())
}

fn string(schema: &Value, text: String) -> Option<Value> {
    if let Some(names) = schema["enum"].as_array() {
        return names.iter().any(|name| *name == text).then(|| text.into());
    }
    match schema["format"].as_str() {
        Some("local-date-time" | "date") if text.is_empty() => Some(Value::Null),
        Some("local-date-time") => wall_clock(&text).map(|time| time.to_string().into()),
        Some("date") => Date::strptime("%Y-%m-%d", text).ok().map(|date| date.to_string().into()),
        _ => Some(text.into()),
    }
}

fn wall_clock(text: &str) -> Option<DateTime> {
    const SHAPE: &[u8] = b"0000-00-00T00:00:00.000000000";
    let text = text.strip_suffix('Z').unwrap_or(text);
    // jiff would also take an offset, a blank for the T, or a bare date.
    let fits = |(byte, shape): (u8, &u8)| byte == *shape || (*shape == b'0' && byte.is_ascii_digit());
    let shaped = (16..=SHAPE.len()).contains(&text.len()) && text.bytes().zip(SHAPE).all(fits);
    text.parse().ok().filter(|_| shaped)
}
