//! A body in a form that compares the same whichever witness saw it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Longer bodies are kept as length and digest, which still tells them apart.
const LONGEST_KEPT: usize = 4 << 20;
const LONGEST_SHOWN: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Payload {
    #[default]
    Empty,
    Json(Value),
    Text(String),
    Binary {
        length: usize,
        sha256: String,
    },
}

impl Payload {
    /// Goes by the content alone, so that a wrong content type is a finding of its own.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        match std::str::from_utf8(bytes) {
            Ok("") => Self::Empty,
            Ok(text) if text.len() <= LONGEST_KEPT && !text.starts_with("%PDF-") => {
                serde_json::from_str(text).map_or_else(|_| Self::Text(text.to_owned()), Self::Json)
            }
            _ => Self::digest(bytes),
        }
    }

    pub fn digest(bytes: &[u8]) -> Self {
        Self::Binary { length: bytes.len(), sha256: data_encoding::HEXLOWER.encode(&Sha256::digest(bytes)) }
    }

    /// A string stands for its own text, and null for no body.
    pub fn from_value(value: Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::String(text) => Self::from_bytes(text.as_bytes()),
            value => Self::Json(value),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::Empty
    }
}

/// Short enough for a sentence.
impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Empty => return f.write_str("nothing"),
            Self::Binary { length, sha256 } => return write!(f, "{length} bytes (sha256 {sha256:.12})"),
            Self::Json(value) => value.to_string(),
            Self::Text(text) => format!("{text:?}"),
        };
        let ellipsis = if text.chars().nth(LONGEST_SHOWN).is_some() { "…" } else { "" };
        write!(f, "{text:.LONGEST_SHOWN$}{ellipsis}")
    }
}
