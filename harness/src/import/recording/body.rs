//! What is kept of a body: never its text.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::{IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Longer JSON is neither an error nor a user record, and is compared as text.
const LONGEST_PARSED: usize = 1 << 20;

/// A JSON string that may hold half a surrogate pair, as browsers write for binary bodies.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a text")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(bytes.to_vec()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

impl Text {
    /// A client may parse and print a value again before it resends it.
    pub fn fingerprint(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        match Some(&self.0).filter(|text| text.len() <= LONGEST_PARSED).map(|it| serde_json::from_slice(it)) {
            Some(Ok::<Value, _>(value)) => value.hash(&mut hasher),
            _ => self.0.hash(&mut hasher),
        }
        (!self.0.is_empty()).then(|| hasher.finish())
    }
}

#[derive(Debug, Default)]
pub enum Content {
    #[default]
    Other,
    Html,
    /// It claims to be JSON, and is not.
    Garbled,
    /// It ended before its announced length.
    Cut,
    /// A service's or the gateway's error, by its code.
    Error(String),
    User(Box<UserRecord>),
}

/// The part of the user record that says which ids belong together.
#[derive(Debug, Clone, Deserialize)]
pub struct UserRecord {
    pub username: String,
    #[serde(rename = "wahlbezirkID")]
    pub main_district: String,
    #[serde(rename = "wahlbezirksArt")]
    pub kind: Option<wls_mock::DistrictKind>,
    wbid_wahlnummer: Option<String>,
}

#[derive(Deserialize)]
pub struct Pair {
    #[serde(rename = "wahlID")]
    pub wahl: String,
    #[serde(rename = "wahlbezirkID")]
    pub district: String,
}

impl UserRecord {
    pub fn elections(&self) -> Vec<Pair> {
        #[derive(Deserialize)]
        struct Pairs {
            wbid_wahlnummer: Vec<Pair>,
        }
        let pairs = self.wbid_wahlnummer.as_deref().and_then(|text| serde_json::from_str::<Pairs>(text).ok());
        pairs.map(|pairs| pairs.wbid_wahlnummer).unwrap_or_default()
    }
}

impl Content {
    /// `size` is that of the whole body, of which `text` may be only the beginning.
    pub fn of(content_type: &str, text: &[u8], size: usize) -> Self {
        #[derive(Deserialize)]
        struct Failure {
            code: String,
        }
        if content_type.starts_with("text/html") {
            return Self::Html;
        }
        if !content_type.contains("json") || text.is_empty() || text.len() < size || size > LONGEST_PARSED {
            return Self::Other;
        }
        if serde_json::from_slice::<IgnoredAny>(text).is_err() {
            return Self::Garbled;
        }
        let failure = serde_json::from_slice(text).map(|Failure { code }| Self::Error(code));
        failure.or_else(|_| serde_json::from_slice(text).map(Self::User)).unwrap_or_default()
    }
}
