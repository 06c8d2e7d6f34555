//! The matrix as text: a row for each client, a column for each requirement.

use wls_harness::patch::breakable;

use crate::row::{Cell, Outcome};

const KEY: &str = "X caught   x failed as a listed consequence   ? missed   ! blamed wrongly";

/// Each column's name stands at the top of its line.
pub fn heading() -> String {
    let names: String =
        breakable().enumerate().map(|(column, id)| format!("{}┌ {id}\n", "│".repeat(column))).collect();
    format!("{KEY}\n\n{names}{}", "│".repeat(breakable().count()))
}

pub fn line(outcome: &Outcome) -> String {
    let mark = |cell: &Cell| match cell {
        Cell::Clear => '·',
        Cell::Caught => 'X',
        Cell::Consequence => 'x',
        Cell::Missed => '?',
        Cell::Blamed => '!',
    };
    let row = outcome.row;
    let verdict = match (outcome.is_right(), row.is_mutant()) {
        (true, true) => "caught",
        (true, false) => "passed",
        (false, _) => "WRONG ",
    };
    let mut line = format!("{} {verdict} {}", outcome.cells.iter().map(mark).collect::<String>(), row.name);
    for complaint in &outcome.complaints {
        line += &format!("\n    {complaint}");
    }
    if !outcome.is_right() {
        line += &format!("\n    To look into it: wls-harness run --patch {} --only SCENARIO", row.file);
    }
    line
}

pub fn totals(outcomes: &[Outcome], planned: usize) -> String {
    let (mutants, variants): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.row.is_mutant());
    let with = |cell| mutants.iter().filter(|outcome| outcome.cells.contains(&cell)).count();
    format!(
        "{} of {} mutants caught, {} blamed wrongly; {} of {} variants passed; {} of {planned} rows ran",
        mutants.len() - with(Cell::Missed),
        mutants.len(),
        with(Cell::Blamed),
        variants.iter().filter(|outcome| outcome.is_right()).count(),
        variants.len(),
        outcomes.len(),
    )
}
