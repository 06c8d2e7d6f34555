//! Finds the events in a CSV file as people and their spreadsheets save it.

use jiff::civil::{Date, DateTime};
use wls_mock::{Error, Result};

use super::clock::{self, Moment};
use super::columns::{Column, Columns};
use super::names;
use super::problems::Problems;
use super::words::{self, Event, ONLINE};

/// One event of the note.
pub struct Row {
    pub line: u64,
    pub at: DateTime,
    /// The end of an outage that is given as a range.
    until: Option<DateTime>,
    pub event: Event,
    pub what: String,
    pub stapel: String,
    pub wahl: String,
}

type Record = (u64, Vec<String>);

struct Reader<'a> {
    election_day: Date,
    /// The line and time of the last row whose time was good.
    last: Option<(u64, DateTime)>,
    problems: &'a mut Problems,
}

/// The good rows. A row with no date has that of the row before, and the first has `election_day`.
pub fn rows(text: &str, election_day: Date, problems: &mut Problems) -> Vec<Row> {
    let records = records(text);
    let has_header = records.iter().any(|(_, cells)| Columns::of_header(cells).is_some());
    let mut reader = Reader { election_day, last: None, problems };
    let (mut header, mut has_begun, mut rows) = (None, false, Vec::new());
    for (line, cells) in records {
        if let Some(columns) = Columns::of_header(&cells) {
            header = Some(columns);
            continue;
        }
        let columns = header.clone().unwrap_or_else(|| Columns::of_row(&cells, election_day));
        // A first row with a mistyped time, event or separator must not pass for a title.
        let is_above_header = has_header && header.is_none();
        has_begun |= may_be_time(columns.cell(&cells, Column::Time), election_day)
            || (!is_above_header && names_event(&cells));
        if has_begun && Column::ALL.iter().any(|column| !columns.cell(&cells, *column).is_empty()) {
            match reader.row(line, &cells, &columns) {
                Ok(row) => rows.push(row),
                Err(error) => reader.problems.refuse(line, error),
            }
        }
    }
    with_ends_of_outages(rows, problems)
}

fn may_be_time(text: &str, election_day: Date) -> bool {
    clock::moment(text, election_day).is_ok() || crate::pattern!(r"^\d\d?:\d").is_match(text)
}

fn names_event(cells: &[String]) -> bool {
    let filled = || cells.iter().filter(|cell| !cell.is_empty());
    filled().count() > 1 && filled().any(|cell| words::known_event(cell).is_some())
}

impl Reader<'_> {
    fn row(&mut self, line: u64, cells: &[String], columns: &Columns) -> Result<Row> {
        let cell = |column| columns.cell(cells, column);
        let moment = clock::moment(cell(Column::Time), self.election_day)?;
        let at = self.place(line, cell(Column::Date), &moment)?;
        let (event, subject) = words::known_event(cell(Column::Event)).ok_or_else(|| {
            let (error, has_advice) = words::unknown_event(cell(Column::Event));
            self.problems.lists_events |= !has_advice;
            error
        })?;
        let until = moment.until.map(|time| clock::following(at, time));
        if until.is_some() && (event == ONLINE || !matches!(event, Event::Line(_))) {
            return Err(Error::new("only an outage takes a range of times; give this event one time"));
        }
        if until.is_some_and(|until| until < at) {
            return Err(Error::new("this range ends before it begins"));
        }
        let mut said = (cell(Column::What).to_owned(), cell(Column::Stapel).to_owned());
        if event.has_subject() {
            if let Some(stray) = columns.stray(cells) {
                return Err(Error::new(format!(
                    "`{stray:.40}` stands under no heading; give its column one, such as `Stapel`, `Wahl` or `Bemerkung`"
                )));
            }
            said = names::what_and_stack(&subject, &said.0, &said.1)?;
        }
        for (heading, text) in columns.unread(cells) {
            match heading {
                "" => self.problems.pass_over_cell(line, text),
                heading => self.problems.pass_over_column(heading),
            }
        }
        Ok(Row { line, at, until, event, what: said.0, stapel: said.1, wahl: cell(Column::Wahl).into() })
    }

    fn place(&mut self, line: u64, date: &str, moment: &Moment) -> Result<DateTime> {
        let date = if date.is_empty() { moment.date } else { Some(clock::date(date, self.election_day)?) };
        let at = match (date, self.last) {
            (None, Some((_, last))) => clock::following(last, moment.time),
            _ => date.unwrap_or(self.election_day).to_datetime(moment.time),
        };
        if let Some((earlier, _)) = self.last.filter(|(_, last)| at < *last) {
            return Err(Error::new(format!(
                "{} is before the event of line {earlier}; put the rows in order, or give the date of a later day",
                at.strftime("%d.%m. %H:%M"),
            )));
        }
        self.last = Some((line, at));
        Ok(at)
    }
}

/// Adds an `online` at the end of each range.
fn with_ends_of_outages(rows: Vec<Row>, problems: &mut Problems) -> Vec<Row> {
    let (mut all, mut outage) = (Vec::new(), None);
    for row in rows {
        if let (Event::Line(_), Some((line, until))) = (row.event, outage)
            && row.at < until
        {
            let problem = format!("this falls within the outage of line {line}; end that range here");
            problems.refuse(row.line, Error::new(problem));
        }
        let end = row.until.map(|at| {
            outage = Some((row.line, at));
            let (what, stapel, wahl) = Default::default();
            Row { line: row.line, at, until: None, event: ONLINE, what, stapel, wahl }
        });
        all.push(row);
        all.extend(end);
    }
    all.sort_by_key(|row| row.at);
    all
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
    b"\t,;".map(split).into_iter().max_by_key(with_event).unwrap_or_default()
}
