//! Gathers what is wrong with a note, so that one attempt shows all of it.

use std::collections::BTreeMap;

use wls_mock::{Error, Result};

use super::words;

const MOST_SHOWN: usize = 10;

#[derive(Default)]
pub struct Problems {
    /// The first of each line.
    errors: BTreeMap<u64, Error>,
    unread_cells: BTreeMap<u64, Vec<String>>,
    unread_columns: Vec<String>,
    /// Whether the message ends with the list of events.
    pub lists_events: bool,
}

impl Problems {
    pub fn refuse(&mut self, line: u64, error: Error) {
        self.errors.entry(line).or_insert(error);
    }

    pub fn pass_over_cell(&mut self, line: u64, text: &str) {
        if !text.is_empty() {
            self.unread_cells.entry(line).or_default().push(format!("`{text:.40}`"));
        }
    }

    pub fn pass_over_column(&mut self, heading: &str) {
        let heading = format!("`{heading:.40}`");
        if !self.unread_columns.contains(&heading) {
            self.unread_columns.push(heading);
        }
    }

    /// The bad rows or, if there is none, what was not read.
    pub fn conclude(self, file: &str) -> Result<Vec<String>> {
        if !self.errors.is_empty() {
            let mut lines = first_rows(file, self.errors, |error| error.to_string());
            lines.extend(self.lists_events.then(words::list_of_events));
            return Err(Error::new(lines.join("\n")));
        }
        let columns = (!self.unread_columns.is_empty())
            .then(|| format!("{file}: columns that were not read: {}", self.unread_columns.join(", ")));
        let cells = first_rows(file, self.unread_cells, |cells| format!("not read: {}", cells.join(", ")));
        Ok(columns.into_iter().chain(cells).collect())
    }
}

fn first_rows<T>(file: &str, rows: BTreeMap<u64, T>, say: impl Fn(T) -> String) -> Vec<String> {
    let more = rows.len().saturating_sub(MOST_SHOWN);
    let shown = rows.into_iter().take(MOST_SHOWN).map(|(line, it)| format!("{file}:{line}: {}", say(it)));
    shown.chain((more > 0).then(|| format!("{file}: and {more} more"))).collect()
}
