//! What each step changed in the store.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use similar::TextDiff;

use super::describe::{LONGEST_BODY, LONGEST_ROUTINE_BODY, body};
use super::local;
use super::rows::Group;
use crate::history::Entry;
use crate::report::text::shorten;

const CONTEXT_LINES: usize = 4;
/// After this, the diff is still right but no longer the shortest.
const LONGEST_SEARCH: Duration = Duration::from_millis(200);

pub struct EntryDiff<'a> {
    pub key: &'a str,
    pub outbox: bool,
    pub diff: String,
}

/// Each record at the end of the step against its start.
pub fn diffs<'a>(groups: &[Group<'a>]) -> Vec<EntryDiff<'a>> {
    let mut records = BTreeMap::new();
    for item in groups.iter().flat_map(|group| &group.items) {
        if let Some(change) = item.change {
            records.entry((change.outbox, change.key.as_str())).or_insert((item.before, None)).1 =
                change.entry.as_ref();
        }
    }
    let changed = records.into_iter().filter(|(_, (before, after))| before != after);
    changed
        .map(|((outbox, key), (before, after))| EntryDiff { key, outbox, diff: diff(before, after) })
        .collect()
}

fn diff(before: Option<&Entry>, after: Option<&Entry>) -> String {
    let longest = match before.xor(after) {
        // The change may lie anywhere in the body.
        None => usize::MAX,
        Some(only) if only.dirty == Some(true) => LONGEST_BODY,
        // A preload adds dozens of clean records, and a wipe removes as many.
        Some(_) => LONGEST_ROUTINE_BODY,
    };
    let [before, after] =
        [before, after].map(|entry| entry.map(|entry| text(entry, longest)).unwrap_or_default());
    let diff = TextDiff::configure().timeout(LONGEST_SEARCH).diff_lines(&before, &after);
    let hunks = diff.grouped_ops(CONTEXT_LINES);
    let hunks = hunks.iter().map(|hunk| {
        let changes = hunk.iter().flat_map(|op| diff.iter_changes(op));
        changes.map(|change| format!("{} {change}", change.tag())).collect::<String>()
    });
    shorten(&hunks.collect::<Vec<_>>().join("  …\n"), 2 * LONGEST_BODY)
}

fn text(entry: &Entry, longest: usize) -> String {
    let time = |ms| match jiff::Timestamp::from_millisecond(ms) {
        Ok(time) => local(time).strftime("%F %T%.3f").to_string(),
        Err(_) => ms.to_string(),
    };
    let fields = [
        ("dirty", entry.dirty.map(|dirty| dirty.to_string())),
        ("timestamp", entry.timestamp.map(time)),
        ("status", entry.status.map(|status| status.to_string())),
        ("content type", entry.content_type.clone()),
        ("data", entry.data.as_ref().map(|data| body(data, longest))),
    ];
    let mut text = String::new();
    for (name, value) in fields.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
        let _ = writeln!(text, "{name}: {value}");
    }
    text
}
