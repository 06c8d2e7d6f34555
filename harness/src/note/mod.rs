//! A help desk's note of times and events, made into a scenario. See `docs/explore.md`.

mod clock;
mod columns;
mod names;
mod overlay;
mod problems;
mod schedule;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use wls_mock::{Election, Error, Result};

use crate::scenario::draft::Draft;
use problems::Problems;

const MOST_BYTES: u64 = 256 << 10;

/// `user` works the day, unless the note begins with somebody's login. None of the note's own text is carried over.
/// With the draft come remarks on the filled cells that were not read.
pub fn read(path: &Path, election: &Election, user: Option<&str>) -> Result<(Draft, Vec<String>)> {
    let (file, mut bytes) = (path.display().to_string(), Vec::new());
    std::fs::File::open(path)
        .and_then(|opened| opened.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(error.to_string()).within(&file))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Error::new(format!("a note has at most {} KiB", MOST_BYTES >> 10)).within(&file));
    }
    parse(&bytes, &file, election, user)
}

fn parse(bytes: &[u8], file: &str, election: &Election, user: Option<&str>) -> Result<(Draft, Vec<String>)> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(Some(b"de"), Utf8Detection::Allow).decode(bytes);
    let mut problems = Problems::default();
    let rows = table::rows(&text.replace("\r\n", "\n").replace('\r', "\n"), election.date(), &mut problems);
    let user = user.map(|name| election.user(name)).transpose()?;
    let draft = overlay::lay_over_standard_day(&rows, election, user, &mut problems);
    let unread = problems.conclude(file)?;
    let empty = "it has no events; a note is a CSV file with rows like `17:38;offline`";
    Ok((draft.ok_or_else(|| Error::new(empty).within(file))?, unread))
}
