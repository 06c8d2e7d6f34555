//! Reads JSON as the services do: scalars are coerced, unknown fields dropped, and times lose their `Z`.

use std::collections::BTreeMap;

use jiff::civil::{Date, DateTime};
use serde_json::{Map, Value};

/// The part of `schema` that describes a value other than null.
pub(crate) fn non_null(schema: &Value) -> &Value {
    schema.get("anyOf").and_then(|choices| choices.get(0)).unwrap_or(schema)
}

pub(crate) fn type_of(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}

/// What a schema means for reading a value. It is worked out once, since every write needs it.
#[derive(Debug)]
pub(super) enum Binding {
    Anything,
    OnlyNull,
    Number,
    Integer,
    Boolean,
    Text(Text),
    List(Box<Self>),
    Record(BTreeMap<String, Self>),
    Dictionary(Box<Self>),
}

#[derive(Debug)]
pub(super) enum Text {
    Free,
    OneOf(Vec<Value>),
    Date,
    WallClock,
}

impl Binding {
    pub fn of(schema: &Value) -> Self {
        let schema = non_null(schema);
        match (type_of(schema), schema["properties"].as_object()) {
            ("", _) => Self::Anything,
            ("number", _) => Self::Number,
            ("integer", _) => Self::Integer,
            ("boolean", _) => Self::Boolean,
            ("string", _) => Self::Text(Text::of(schema)),
            ("array", _) => Self::List(Self::of(&schema["items"]).into()),
            ("object", Some(known)) => {
                Self::Record(known.iter().map(|(name, schema)| (name.clone(), Self::of(schema))).collect())
            }
            ("object", None) => Self::Dictionary(Self::of(&schema["additionalProperties"]).into()),
            _ => Self::OnlyNull,
        }
    }

    /// The value as a service holds it, or the JSON pointer of the part that it cannot read.
    pub fn read(&self, mut value: Value) -> Result<Value, String> {
        self.apply(&mut value).map(|()| value)
    }

    fn apply(&self, value: &mut Value) -> Result<(), String> {
        match (self, &mut *value) {
            (Self::List(each), Value::Array(items)) => {
                items.iter_mut().enumerate().try_for_each(|(index, item)| each.apply_at(index, item))
            }
            (Self::Dictionary(each), Value::Object(fields)) => {
                fields.iter_mut().try_for_each(|(name, field)| each.apply_at(name, field))
            }
            (Self::Record(known), Value::Object(fields)) => apply_to_record(known, fields),
            _ => {
                *value = self.coerce(value.take()).ok_or_else(String::new)?;
                Ok(())
            }
        }
    }

    fn apply_at(&self, key: impl std::fmt::Display, value: &mut Value) -> Result<(), String> {
        self.apply(value).map_err(|pointer| format!("/{key}{pointer}"))
    }

    fn coerce(&self, mut value: Value) -> Option<Value> {
        match (self, &mut value) {
            (_, Value::Null)
            | (Self::Anything, _)
            | (Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_)) => Some(value),
            (Self::Integer, Value::Number(number)) => {
                let truncated =
                    || number.as_f64().filter(|float| float.abs() < 9e18).map(|float| float as i64);
                number.as_i64().or_else(truncated).map(Value::from)
            }
            (Self::Integer | Self::Boolean, Value::String(text)) if text.is_empty() => Some(Value::Null),
            (Self::Integer, Value::String(text)) => text.trim().parse::<i64>().ok().map(Value::from),
            (Self::Boolean, Value::String(text)) => text.to_lowercase().parse::<bool>().ok().map(Value::from),
            (Self::Boolean, Value::Number(number)) => number.as_i64().map(|number| (number != 0).into()),
            (Self::Text(kind), Value::String(text)) => kind.read(std::mem::take(text)),
            (Self::Text(kind), Value::Number(_) | Value::Bool(_)) => kind.read(value.to_string()),
            _ => None,
        }
    }
}

fn apply_to_record(known: &BTreeMap<String, Binding>, fields: &mut Map<String, Value>) -> Result<(), String> {
    for (name, binding) in known {
        match fields.get_mut(name) {
            Some(field) => binding.apply_at(name, field)?,
            None => _ = fields.insert(name.clone(), Value::Null),
        }
    }
    if fields.len() > known.len() {
        fields.retain(|name, _| known.contains_key(name));
    }
    Ok(())
}

impl Text {
    fn of(schema: &Value) -> Self {
        match (schema["enum"].as_array(), schema["format"].as_str()) {
            (Some(names), _) => Self::OneOf(names.clone()),
            (None, Some("local-date-time")) => Self::WallClock,
            (None, Some("date")) => Self::Date,
            (None, _) => Self::Free,
        }
    }

    fn read(&self, text: String) -> Option<Value> {
        match self {
            Self::Free => Some(text.into()),
            Self::OneOf(names) => names.iter().any(|name| *name == text).then(|| text.into()),
            Self::Date | Self::WallClock if text.is_empty() => Some(Value::Null),
            Self::Date => Date::strptime("%Y-%m-%d", text).ok().map(|date| date.to_string().into()),
            Self::WallClock => wall_clock(&text).map(|time| time.to_string().into()),
        }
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
