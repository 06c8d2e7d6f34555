//! Finds the events in a CSV file as people and their spreadsheets save it.

use jiff::civil::{Date, DateTime, Time};
use wls_mock::{Error, Result};

use super::words::{self, Event, plain};
use crate::scenario::TimeOfDay;

/// One event of the note.
pub struct Row {
    pub line: u64,
    pub at: DateTime,
    pub event: Event,
    pub what: String,
    pub stapel: String,
    pub wahl: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Date,
    Time,
    Event,
    What,
    Stapel,
    Wahl,
}

impl Column {
    /// The order of a note without a header.
    const ALL: [Self; 6] = [Self::Date, Self::Time, Self::Event, Self::What, Self::Stapel, Self::Wahl];

    fn headed(heading: &str) -> Option<Self> {
        Some(match plain(heading).as_str() {
            "date" | "datum" | "tag" => Self::Date,
            "time" | "zeit" | "uhrzeit" | "zeitpunkt" | "wann" | "datumuhrzeit" => Self::Time,
            "event" | "ereignis" | "vorgang" | "aktion" => Self::Event,
            "what" | "was" | "resource" | "ressource" | "objekt" | "detail" | "details" => Self::What,
            "stack" | "stapel" | "stapelart" => Self::Stapel,
            "election" | "wahl" => Self::Wahl,
            _ => return None,
        })
    }
}

type Record = (u64, Vec<String>);

/// A row with no date has that of the row before, and the first has `election_day`.
pub fn rows(text: &str, file: &str, election_day: Date) -> Result<Vec<Row>> {
    let mut header = None;
    let mut rows: Vec<Row> = Vec::new();
    for (line, cells) in records(text) {
        let headings: Vec<_> = cells.iter().map(|cell| Column::headed(cell)).collect();
        if [Column::Time, Column::Event].iter().all(|column| headings.contains(&Some(*column))) {
            header = Some(headings);
            continue;
        }
        let columns = header.clone().unwrap_or_else(|| columns_of(&cells, election_day));
        let cell = |column| {
            let index = columns.iter().position(|it| *it == Some(column));
            index.and_then(|index| cells.get(index)).map_or("", String::as_str)
        };
        let is_title = rows.is_empty() && !may_be_event(&cells, cell(Column::Time), election_day);
        if is_title || columns.iter().flatten().all(|column| cell(*column).is_empty()) {
            continue;
        }
        let row = || {
            let (date, time) = moment(cell(Column::Time), election_day)?;
            let own_date = Some(cell(Column::Date)).filter(|text| !text.is_empty());
            let date = own_date.map(|text| read_date(text, election_day)).transpose()?.or(date);
            Ok(Row {
                line,
                at: place_after(rows.last(), date, time, election_day)?,
                event: words::event(cell(Column::Event))?,
                what: cell(Column::What).into(),
                stapel: cell(Column::Stapel).into(),
                wahl: cell(Column::Wahl).into(),
            })
        };
        rows.push(row().map_err(|error: Error| error.within(format!("{file}:{line}")))?);
    }
    Ok(rows)
}

/// A first row with a mistyped time, event or separator must not pass for a title.
fn may_be_event(cells: &[String], time: &str, election_day: Date) -> bool {
    let filled = || cells.iter().filter(|cell| !cell.is_empty());
    moment(time, election_day).is_ok()
        || crate::pattern!(r"^\d\d?:\d").is_match(time)
        || (filled().count() > 1 && filled().any(|cell| words::known_event(cell).is_some()))
}

/// Split by the separator under which most rows have a cell that names an event.
fn records(text: &str) -> Vec<Record> {
    let split = |separator| -> Vec<Record> {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        let (mut line, mut counted) = (1, 0);
        let record = |record: csv::StringRecord| {
            // The reader's own count is behind after an empty line.
            let from = record.position().map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[from..].trim_start_matches('\n').len();
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
            (line, record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect())
        };
        reader.from_reader(text.as_bytes()).into_records().flatten().map(record).collect()
    };
    let with_event = |records: &Vec<Record>| {
        records
            .iter()
            .filter(|(_, cells)| cells.iter().any(|cell| words::known_event(cell).is_some()))
            .count()
    };
    [b'\t', b',', b';'].map(split).into_iter().max_by_key(with_event).unwrap_or_default()
}

/// For a row under no header: it may begin with empty cells, and with a date.
fn columns_of(cells: &[String], election_day: Date) -> Vec<Option<Column>> {
    let indent = cells.iter().take_while(|cell| cell.is_empty()).count();
    let has_date = cells.get(indent).is_some_and(|cell| read_date(cell, election_day).is_ok());
    let columns = Column::ALL.into_iter().skip(usize::from(!has_date)).map(Some);
    std::iter::repeat_n(None, indent).chain(columns).collect()
}

/// A time of day, perhaps after a date.
fn moment(text: &str, election_day: Date) -> Result<(Option<Date>, Time)> {
    if text.is_empty() {
        return Err(Error::new("this row has no time"));
    }
    let text = crate::pattern!(r"(?i)^(ca\.?|gegen|um|~)\s*").replace(text, "");
    let (date, time) = match crate::pattern!(r"^(\d+[./-]\d+[./-]\d*)[T,\s]+(.+)$").captures(&text) {
        Some(parts) if !parts[2].eq_ignore_ascii_case("uhr") => {
            (Some(read_date(&parts[1], election_day)?), parts[2].to_owned())
        }
        _ => (None, text.to_string()),
    };
    Ok((date, TimeOfDay::try_from(time).map_err(Error::new)?.0))
}

fn read_date(text: &str, election_day: Date) -> Result<Date> {
    let whole = if text.ends_with('.') { format!("{text}{}", election_day.year()) } else { text.to_owned() };
    wls_mock::typed::date(&whole)
        .ok_or_else(|| Error::new(format!("`{text}` is not a date; write it like 08.03.2026 or 2026-03-08")))
}

fn place_after(last: Option<&Row>, date: Option<Date>, time: Time, election_day: Date) -> Result<DateTime> {
    let Some(last) = last else { return Ok(date.unwrap_or(election_day).to_datetime(time)) };
    let is_past_midnight = last.at.hour() >= 18 && time.hour() < 4;
    let usual = if is_past_midnight { last.at.date().tomorrow().ok() } else { None };
    let at = date.or(usual).unwrap_or(last.at.date()).to_datetime(time);
    if at < last.at {
        let problem = format!(
            "{} is before the event of line {}; put the rows in order, or give the date of a later day",
            at.strftime("%d.%m. %H:%M"),
            last.line
        );
        return Err(Error::new(problem));
    }
    Ok(at)
}
