//! The dates and times of a note.

use jiff::civil::{Date, DateTime, Time};
use wls_mock::{Error, Result, typed};

use crate::scenario::TimeOfDay;

/// A time of day or a range of times, perhaps after a date.
pub struct Moment {
    pub date: Option<Date>,
    pub time: Time,
    pub until: Option<Time>,
}

pub fn moment(text: &str, election_day: Date) -> Result<Moment> {
    if text.is_empty() {
        return Err(Error::new("this row has no time"));
    }
    let text = crate::pattern!(r"(?i)(^|\s)(ca\.?|gegen|um|von|~)\s*").replace_all(text, "$1");
    let text = crate::pattern!(r"(?i)(\d)\s*h\b").replace_all(&text, "$1 Uhr");
    let (date, times) = match crate::pattern!(r"^(\d+[./-]\d+[./-]\d*)[T,\s]+(.+)$").captures(&text) {
        Some(parts) if !parts[2].eq_ignore_ascii_case("uhr") && !parts[1].ends_with('-') => {
            (Some(date(&parts[1], election_day)?), parts[2].to_owned())
        }
        _ => (None, text.to_string()),
    };
    let range = typed::range(&times).and_then(|(from, until)| {
        // In `17-18 Uhr`, the word serves both.
        let from = typed::time(from).or_else(|| typed::time(&format!("{from} Uhr")))?;
        Some((from, typed::time(until)?))
    });
    Ok(match range {
        Some((time, until)) => Moment { date, time, until: Some(until) },
        None => Moment { date, time: TimeOfDay::try_from(times).map_err(Error::new)?.0, until: None },
    })
}

pub fn date(text: &str, election_day: Date) -> Result<Date> {
    let whole = if text.ends_with('.') { format!("{text}{}", election_day.year()) } else { text.to_owned() };
    typed::date(&whole)
        .ok_or_else(|| Error::new(format!("`{text}` is not a date; write it like 08.03.2026 or 2026-03-08")))
}

/// On the day of `last`, or on the next where the evening has passed midnight.
pub fn following(last: DateTime, time: Time) -> DateTime {
    let is_past_midnight = last.hour() >= 18 && time.hour() < 4;
    last.date().tomorrow().ok().filter(|_| is_past_midnight).unwrap_or(last.date()).to_datetime(time)
}
