//! Which cell of a row says what.

use jiff::civil::Date;

use super::clock;
use super::words::plain;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Date,
    Time,
    Event,
    What,
    Stapel,
    Wahl,
}

impl Column {
    /// The order of a note without a header.
    pub const ALL: [Self; 6] = [Self::Date, Self::Time, Self::Event, Self::What, Self::Stapel, Self::Wahl];

    fn headed(heading: &str) -> Option<Self> {
        Some(match plain(heading).as_str() {
            "date" | "datum" | "tag" => Self::Date,
            "time" | "zeit" | "uhrzeit" | "zeitpunkt" | "wann" | "datumuhrzeit" => Self::Time,
            "event" | "ereignis" | "vorgang" | "aktion" => Self::Event,
            "what" | "was" | "resource" | "ressource" | "objekt" | "detail" | "details" => Self::What,
            "stack" | "stackno" | "stacknumber" => Self::Stapel,
            "stapel" | "stapelart" | "stapelnr" | "stapelnummer" | "stapelname" => Self::Stapel,
            "election" | "wahl" | "wahlart" | "wahlnr" | "wahlnummer" => Self::Wahl,
            _ => return None,
        })
    }
}

#[derive(Clone)]
pub struct Columns {
    order: Vec<Option<Column>>,
    headings: Vec<String>,
}

impl Columns {
    /// None unless the row is a header. One that stops short in the usual order goes on in that order.
    pub fn of_header(cells: &[String]) -> Option<Self> {
        let width = cells.iter().rposition(|cell| !cell.is_empty())? + 1;
        let mut order: Vec<_> = cells[..width].iter().map(|cell| Column::headed(cell)).collect();
        let usual = &Column::ALL.map(Some)[1..];
        let time = order.iter().position(|column| *column == Some(Column::Time))?;
        let is_header = order.contains(&Some(Column::Event));
        order.extend(usual.strip_prefix(&order[time..]).unwrap_or_default());
        is_header.then(|| Self { order, headings: cells[..width].to_vec() })
    }

    /// For a row under no header: it may begin with empty cells, and with a date.
    pub fn of_row(cells: &[String], election_day: Date) -> Self {
        let indent = cells.iter().take_while(|cell| cell.is_empty()).count();
        let has_date = cells.get(indent).is_some_and(|cell| clock::date(cell, election_day).is_ok());
        let columns = Column::ALL.into_iter().skip(usize::from(!has_date)).map(Some);
        Self { order: std::iter::repeat_n(None, indent).chain(columns).collect(), headings: Vec::new() }
    }

    pub fn index(&self, column: Column) -> Option<usize> {
        self.order.iter().position(|it| *it == Some(column))
    }

    pub fn cell<'a>(&self, cells: &'a [String], column: Column) -> &'a str {
        self.index(column).and_then(|index| cells.get(index)).map_or("", String::as_str)
    }

    /// The filled cells that are not read, each after its heading, which may be empty.
    pub fn unread<'a>(&'a self, cells: &'a [String]) -> impl Iterator<Item = (&'a str, &'a str)> {
        let read = Column::ALL.map(|column| self.index(column));
        let cells = cells.iter().enumerate();
        cells
            .filter(move |(index, cell)| !cell.is_empty() && !read.contains(&Some(*index)))
            .map(|(index, cell)| (self.headings.get(index).map_or("", String::as_str), cell.as_str()))
    }

    /// A filled cell after the header's end, if it may be meant for a column that the header lacks.
    pub fn stray<'a>(&self, cells: &'a [String]) -> Option<&'a String> {
        let lacks_one =
            [Column::What, Column::Stapel, Column::Wahl].iter().any(|it| self.index(*it).is_none());
        cells.iter().skip(self.order.len()).find(|cell| lacks_one && !cell.is_empty())
    }
}
