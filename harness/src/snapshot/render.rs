//! A dump of IndexedDB as text that is the same in every run and every browser.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::history::Payload;
use crate::profile::store::{base64_in, plain};
use crate::stage::protocol::{DumpedStore, TAG_HEADER};
use crate::{pattern, stage};

/// A number this close to the scenario's start, in milliseconds since 1970, is taken for a time.
const NEAR: i64 = 400 * 24 * 3_600_000;

/// `started` is the scenario's start. `scrub` removes secrets.
pub fn render(mut dump: Vec<DumpedStore>, started: i64, scrub: impl Fn(&mut Value)) -> String {
    let mut times = BTreeSet::new();
    for value in values(&mut dump) {
        unpack(value);
        scrub(value);
        for_each_time(value, started, &mut |time, _| times.extend([time]));
    }
    let ranks: BTreeMap<_, _> = times.into_iter().zip(1..).collect();
    for value in values(&mut dump) {
        for_each_time(value, started, &mut |time, value| *value = format!("[time {}]", ranks[&time]).into());
        value.sort_all_objects();
    }

    let mut text = String::new();
    for DumpedStore { database, store, records } in &dump {
        writeln!(text, "database {database:?}, store {store:?}").expect("a string takes any text");
        for (key, value) in records {
            text += &format!("  {}:", one_line(&plain(key)));
            match value.as_object().filter(|fields| !fields.is_empty()) {
                Some(fields) => text
                    .extend(fields.iter().map(|(name, field)| format!("\n    {}: {field}", one_line(name)))),
                None => text += &format!(" {value}"),
            }
            text.push('\n');
        }
    }
    number_ids(&stage::without_origin(&text))
}

fn values(dump: &mut [DumpedStore]) -> impl Iterator<Item = &mut Value> {
    dump.iter_mut().flat_map(|store| &mut store.records).flat_map(|(key, value)| [key, value])
}

fn one_line(text: &str) -> String {
    if text.contains(char::is_control) { format!("{text:?}") } else { text.to_owned() }
}

/// Decodes JSON inside strings, and keeps bytes as length and digest.
fn unpack(value: &mut Value) {
    if let Some(bytes) = base64_in(value).and_then(|text| BASE64_STANDARD.decode(text).ok()) {
        *value = json!(Payload::digest(&bytes));
    }
    if let Some(inner) =
        value.as_str().filter(|text| text.starts_with(['{', '['])).and_then(|text| text.parse().ok())
    {
        *value = inner;
    }
    match value {
        Value::Array(items) => {
            items.retain(|item| item.get(0).is_none_or(|name| name != TAG_HEADER));
            items.iter_mut().for_each(unpack);
        }
        Value::Object(fields) => {
            fields.remove(TAG_HEADER);
            fields.values_mut().for_each(unpack);
        }
        _ => {}
    }
}

/// A time without a zone is one that the user entered, so it stays.
fn for_each_time(value: &mut Value, started: i64, visit: &mut impl FnMut(i64, &mut Value)) {
    let number = value.get("$date").unwrap_or(value).as_i64();
    let written = || value.as_str()?.parse().ok().map(jiff::Timestamp::as_millisecond);
    match (number.or_else(written).filter(|time| time.abs_diff(started) < NEAR.unsigned_abs()), value) {
        (Some(time), value) => visit(time, value),
        (None, Value::Array(items)) => items.iter_mut().for_each(|item| for_each_time(item, started, visit)),
        (None, Value::Object(fields)) => {
            fields.values_mut().for_each(|field| for_each_time(field, started, visit))
        }
        _ => {}
    }
}

/// Equal ids stay equal.
fn number_ids(text: &str) -> String {
    let mut numbers = BTreeMap::new();
    let numbered = pattern!(r"(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b").replace_all(
        text,
        |id: &regex::Captures| {
            let next = numbers.len() + 1;
            format!("[id {}]", numbers.entry(id[0].to_owned()).or_insert(next))
        },
    );
    numbered.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_between_runs_is_made_stable_and_order_still_shows() {
        let started = 1_772_953_200_000;
        let records = vec![
            (
                json!("http://s12n1.wls.localhost/api/a"),
                json!(
                    r#"{"timestamp":"2026-03-08T07:00:09Z","data":"{\"uhrzeit\":\"2026-03-08T08:00:00\"}"}"#
                ),
            ),
            (
                json!("b"),
                json!({"at": started + 1, "pdf": {"$bytes": "AAEC"}, "id": "0f8fad5b-d9cb-469f-a165-70867728950e"}),
            ),
            (json!("c"), json!([{"$date": started + 9000}, 1234, "0f8fad5b-d9cb-469f-a165-70867728950e"])),
        ];
        let dump = vec![DumpedStore { database: "db".into(), store: "entries".into(), records }];
        insta::assert_snapshot!(render(dump, started, |_| ()), @r#"
        database "db", store "entries"
          /api/a:
            data: {"uhrzeit":"2026-03-08T08:00:00"}
            timestamp: "[time 2]"
          b:
            at: "[time 1]"
            id: "[id 1]"
            pdf: {"binary":{"length":3,"sha256":"ae4b3280e56e2faf83f414a6e3dabe9d5fbe18976544c05fed121accb85b53fc"}}
          c: ["[time 2]",1234,"[id 1]"]
        "#);
    }
}
