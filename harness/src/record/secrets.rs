//! Keeps session cookies, tokens and PINs out of the history.

use serde_json::Value;

use crate::history::Payload;
use crate::{pattern, stage};

const REMOVED: &str = "[removed]";
/// A shorter secret could be a count by chance, so it is removed only where a field's name gives it away.
const SHORTEST_UNMISTAKABLE: usize = 6;

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_UNMISTAKABLE && !self.0.iter().any(|known| known == secret) {
            self.0.push(secret.to_owned());
        }
    }

    pub fn add_cookie(&mut self, set_cookie: &str) {
        self.add(set_cookie.split(['=', ';']).nth(1).unwrap_or_default());
    }

    pub fn scrub(&self, text: &str) -> String {
        let text = pattern!(r#"("pin\\*"\s*:\s*\\*")[^"\\]*"#).replace_all(text, format!("${{1}}{REMOVED}"));
        self.0.iter().fold(text.into_owned(), |text, secret| text.replace(secret, REMOVED))
    }

    /// For text that is shown and never compared.
    pub fn scrub_prose(&self, text: &str) -> String {
        self.scrub(&stage::without_origin(text))
    }

    pub fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    if name.eq_ignore_ascii_case("pin") {
                        *field = REMOVED.into();
                    }
                    self.scrub_value(field);
                }
            }
            _ => {}
        }
    }

    pub fn scrub_payload(&self, mut payload: Payload) -> Payload {
        match &mut payload {
            Payload::Json(value) => self.scrub_value(value),
            Payload::Text(text) => *text = self.scrub(text),
            Payload::Empty | Payload::Binary { .. } => {}
        }
        payload
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_go_and_counts_stay() {
        let mut secrets = Secrets::default();
        secrets.add_cookie("SESSION=0123abcd; Path=/; HttpOnly");
        secrets.add("1234");
        let mut value = json!({"pin": 1234, "log": r#"{"pin": "1234"} 0123abcd"#, "ergebnis": "1234"});
        secrets.scrub_value(&mut value);
        assert_eq!(
            value,
            json!({"pin": REMOVED, "log": r#"{"pin": "[removed]"} [removed]"#, "ergebnis": "1234"})
        );
    }
}
