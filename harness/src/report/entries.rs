//! A store's entries for the terminal.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::text;
use crate::history::Entry;

/// Indented: when it was stored and under which URL, and below that its value.
pub fn line(key: &str, entry: &Entry, zone: &TimeZone) -> String {
    let time = entry.timestamp.and_then(|time| Timestamp::from_millisecond(time).ok());
    let time = time.map_or("no time".into(), |time| zone.to_datetime(time).strftime("%F %T").to_string());
    let value = entry.data.as_ref().map_or("no readable value".into(), ToString::to_string);
    format!("  {time}  {}\n      {}", text::line(entry.url.as_deref().unwrap_or(key)), text::line(&value))
}
