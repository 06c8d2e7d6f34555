//! Writes YAML as a person would: with comments, and each step on one line.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::pattern;

/// A name as a profile spells it.
pub fn word(name: &impl Serialize) -> String {
    json!(name).as_str().unwrap_or_default().to_owned()
}

/// Nothing, if the map is empty.
pub fn section(comment: &str, key: &str, map: &impl Serialize) -> String {
    match json!(map) {
        Value::Object(map) if !map.is_empty() => format!("\n# {comment}\n{key}:\n{}", block(&map, "  ")),
        _ => String::new(),
    }
}

fn block(map: &Map<String, Value>, indent: &str) -> String {
    let line = |(key, value): (&String, &Value)| {
        let rest = match value {
            Value::Array(steps) if steps.iter().all(Value::is_object) => steps
                .iter()
                .flat_map(Value::as_object)
                .fold("\n".to_owned(), |text, step| text + &block(step, &format!("{indent}  - "))),
            Value::Object(inner) if key == "outbox" => format!("\n{}", block(inner, &format!("{indent}  "))),
            other => format!(" {}\n", flow(other)),
        };
        format!("{indent}{}:{rest}", flow(&json!(key)))
    };
    let (first, rest): (Vec<_>, Vec<_>) =
        map.iter().partition(|(key, _)| ["database", "name"].contains(&key.as_str()));
    first.into_iter().chain(rest).map(line).collect()
}

/// JSON is YAML; this only leaves out the quotes that are certainly needless.
pub fn flow(value: &Value) -> String {
    let is_plain = |text: &str| {
        pattern!(r"^(\.?/|[A-Za-z]|\d+s$)[\w./-]*$").is_match(text)
            && !pattern!(r"(?i)^(true|false|null|yes|no|on|off|y|n|nan|inf|infinity)$").is_match(text)
    };
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::String(text) if text.contains('"') && !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs: Vec<_> =
                map.iter().map(|(key, value)| format!("{}: {}", flow(&json!(key)), flow(value))).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clients_own_text_stays_text() {
        let texts = [
            "a: b # c",
            "no",
            "Null",
            "1e3",
            "30s",
            "./x",
            "\"\\\n",
            "{a}",
            "[x=\"y\"]",
            "'\"\\",
            "*a",
            "",
            "ü ß",
        ];
        let steps: Vec<_> = texts.iter().map(|text| json!({ "click": { "text": text } })).collect();
        let written = json!({ "logout": steps, "names": texts, "outbox": { "a: b": "c" } });
        let read: Value = wls_mock::yaml::parse(&section("", "it", &written), "test").unwrap();
        assert_eq!(read["it"], written);
    }
}
