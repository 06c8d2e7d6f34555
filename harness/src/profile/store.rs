//! Where a client keeps its entries, and how to read one.

use std::borrow::Cow;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use wls_mock::{Error, Result};

use crate::history::{Entry, Payload};

/// The database and store as which `harness/agent/caches.js` reports all caches.
pub const CACHE_API: [&str; 2] = ["Cache API", "responses"];

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Store {
    #[serde(default)]
    pub database: String,
    #[serde(default)]
    pub name: String,
    /// In place of `database` and `name`: the entries are the API's answers in the Cache API.
    #[serde(default)]
    cache_api: bool,
    /// Records that are no entries.
    #[serde(default)]
    pub ignore_keys: Vec<String>,
    /// By default the concept's: `data`, `contentType`, `dirty`, `timestamp` and `status`.
    #[serde(default = "Fields::of_the_concept")]
    pub fields: Fields,
    /// For a `dirty` field that holds a state's name: the names that mean unsent.
    #[serde(default)]
    dirty_when: Vec<String>,
    /// A script that defines `async function decode(entry, user)`, for encrypted or packed entries.
    pub decode: Option<PathBuf>,
    /// Payloads that are strings hold base64.
    #[serde(default)]
    pub base64: bool,
    /// A separate store whose every record is an unsent write.
    pub outbox: Option<Box<Store>>,
}

/// JSON pointers into a record, such as `/meta/dirty`; `""` is the whole record.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Fields {
    /// By default the URL is the record's key.
    pub url: Option<Pointer>,
    pub data: Option<Pointer>,
    pub content_type: Option<Pointer>,
    pub dirty: Option<Pointer>,
    /// In place of `dirty`, a flag that says the opposite.
    pub clean: Option<Pointer>,
    pub timestamp: Option<Pointer>,
    pub status: Option<Pointer>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Pointer(String);

impl From<String> for Pointer {
    /// A plain name means that field.
    fn from(text: String) -> Self {
        Self(if text.is_empty() || text.starts_with('/') { text } else { format!("/{text}") })
    }
}

impl Fields {
    fn of_the_concept() -> Self {
        let [data, content_type, dirty, timestamp, status] =
            ["data", "contentType", "dirty", "timestamp", "status"].map(|name| Some(name.to_owned().into()));
        Self { url: None, data, content_type, dirty, clean: None, timestamp, status }
    }
}

/// Seconds since 1970 stay below this for thousands of years, and milliseconds have been above it since 1973.
const LARGEST_IN_SECONDS: f64 = 1e11;

impl Store {
    pub(super) fn complete(&mut self) -> Result<()> {
        if [&self.database, &self.name].iter().any(|name| name.is_empty() != self.cache_api) {
            return Err(Error::new("give either `database` and `name`, or `cache-api: true`"));
        }
        if self.cache_api {
            [self.database, self.name] = CACHE_API.map(String::from);
        }
        match &mut self.outbox {
            Some(outbox) if outbox.outbox.is_some() => Err(Error::new("an outbox has no outbox of its own")),
            Some(outbox) => outbox.complete().map_err(|error| error.within("outbox")),
            None => Ok(()),
        }
    }

    /// The main store, then the outbox.
    pub fn places(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.outbox.as_deref())
    }

    /// The main store or the outbox by its name, and whether it is the outbox.
    pub fn find(&self, database: &str, name: &str) -> Option<(bool, &Self)> {
        [false, true]
            .into_iter()
            .zip(self.places())
            .find(|(_, place)| place.database == database && place.name == name)
    }

    /// The name under which the page knows `decode`.
    pub fn hook_name(&self) -> String {
        format!("decode {}/{}", self.database, self.name)
    }

    /// The hook that decodes this record, if one does.
    pub fn hook_for(&self, database: &str, name: &str, key: &str) -> Option<String> {
        let (_, place) = self.find(database, name)?;
        (place.decode.is_some() && !place.ignore_keys.iter().any(|ignored| ignored == key))
            .then(|| place.hook_name())
    }

    /// `record` is encoded as in `harness/agent/values.js`. The URL is left as the client spells it.
    pub fn read(&self, key: &str, record: &Value, zone: &jiff::tz::TimeZone) -> Entry {
        let record = unpacked(record);
        let field = |pointer: &Option<Pointer>| record.pointer(&pointer.as_ref()?.0);
        let fields = &self.fields;
        Entry {
            url: field(&fields.url).map_or(Some(key), Value::as_str).map(str::to_owned),
            data: field(&fields.data).map(|data| self.payload(data)),
            content_type: field(&fields.content_type).and_then(Value::as_str).map(str::to_owned),
            dirty: field(&fields.dirty)
                .and_then(|dirty| match &self.dirty_when[..] {
                    [] => flag(dirty),
                    names => Some(names.contains(&plain(dirty))),
                })
                .or(field(&fields.clean).and_then(flag).map(|clean| !clean)),
            timestamp: field(&fields.timestamp).and_then(|time| milliseconds(time, zone)),
            status: field(&fields.status).and_then(|status| plain(status).parse().ok()),
        }
    }

    fn payload(&self, data: &Value) -> Payload {
        let encoded = base64_in(data).or(data.as_str().filter(|_| self.base64));
        match encoded.and_then(|text| BASE64_STANDARD.decode(text).ok()) {
            Some(bytes) => Payload::from_bytes(&bytes),
            None => Payload::from_value(data.clone()),
        }
    }
}

/// The object whose JSON text a record is, or else the record.
pub fn unpacked(record: &Value) -> Cow<'_, Value> {
    let object = record.as_str().and_then(|text| serde_json::from_str(text).ok()).filter(Value::is_object);
    object.map_or(Cow::Borrowed(record), Cow::Owned)
}

/// The content of an encoded ArrayBuffer or Blob.
pub fn base64_in(value: &Value) -> Option<&str> {
    value.get("$bytes").or(value.pointer("/$blob/bytes"))?.as_str()
}

/// A string without its quotes, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn flag(value: &Value) -> Option<bool> {
    match plain(value).to_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn milliseconds(value: &Value, zone: &jiff::tz::TimeZone) -> Option<i64> {
    let text = plain(value.get("$date").unwrap_or(value));
    if let Ok(number) = text.parse::<f64>() {
        return Some(if number < LARGEST_IN_SECONDS { number * 1000.0 } else { number } as i64);
    }
    let local = || zone.to_timestamp(text.parse().ok()?).ok();
    text.parse().ok().or_else(local).map(jiff::Timestamp::as_millisecond)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(profile: &str, record: Value) -> Entry {
        let store: Store =
            wls_mock::yaml::parse(&format!("{{database: d, name: s, {profile}}}"), "test").unwrap();
        store.read("/key", &record, &jiff::tz::TimeZone::get("Europe/Berlin").unwrap())
    }

    #[test]
    fn every_spelling_of_an_entry_reads_the_same() {
        let expected = Entry {
            url: Some("/key".into()),
            data: Some(Payload::Json(json!({"a": 1}))),
            content_type: Some("application/json".into()),
            dirty: Some(false),
            timestamp: Some(1_772_953_200_000),
            status: Some(200),
        };
        let spellings = [
            (json!({"a": 1}), json!("false"), json!("2026-03-08T07:00:00.000Z"), json!("200")),
            (json!("{\"a\":1}"), json!(false), json!(1_772_953_200_000_i64), json!(200)),
            (
                json!({"$bytes": "eyJhIjoxfQ=="}),
                json!(0),
                json!({"$date": 1_772_953_200_000_i64}),
                json!(200),
            ),
            (json!({"$blob": {"bytes": "eyJhIjoxfQ=="}}), json!(0), json!("2026-03-08T08:00:00"), json!(200)),
            (json!({"a": 1}), json!("False"), json!(1_772_953_200), json!(200)),
        ];
        for (data, dirty, timestamp, status) in spellings {
            let record = json!({
                "data": data, "contentType": "application/json", "dirty": dirty, "timestamp": timestamp, "status": status,
            });
            assert_eq!(read("", json!(record.to_string())), expected, "{record}");
            assert_eq!(read("", record), expected);
        }
    }

    #[test]
    fn a_state_may_stand_for_the_dirty_flag() {
        let profile = "dirty-when: [pending, failed], fields: {dirty: state}";
        let dirty = ["failed", "synced"].map(|state| read(profile, json!({ "state": state })).dirty);
        assert_eq!(dirty, [Some(true), Some(false)]);
    }

    #[test]
    fn other_fields_are_mapped_and_missing_ones_stay_absent() {
        let entry = read(
            "base64: true, fields: {url: href, data: /req/body, clean: synced}",
            json!({"href": "/there", "req": {"body": "eyJhIjoxfQ=="}, "synced": false, "status": 200}),
        );
        let data = Some(Payload::Json(json!({"a": 1})));
        assert_eq!(entry, Entry { url: Some("/there".into()), data, dirty: Some(true), ..Entry::default() });
    }
}
