//! Turns a HAR file, a mock's journal or a help desk's note into a scenario. See `docs/debugging.md`.
//!
//! Every word of the scenario comes from the contract, the fixture election or this code. The recording decides
//! only which, and the numbers, so that no secret in it can be carried over.

mod cast;
mod events;
mod fate;
mod outages;
mod recording;
mod saves;
mod script;
mod story;
#[cfg(test)]
mod tests;

use std::path::Path;

use wls_mock::faults::Hours;
use wls_mock::{Election, Error, Result, suggest};

use crate::note;
use crate::profile::api::Api;
use crate::scenario::draft::Draft;
use cast::Cast;
use events::Events;
pub use recording::Recording;

const MOST_DAYS: i64 = 366;
const SPREADSHEETS: [&str; 4] = ["xlsx", "xlsm", "xls", "ods"];

/// The part of a recording that is wanted.
#[derive(Debug, Default, clap::Args)]
pub struct Excerpt {
    /// Only this user's requests, where a journal has those of several notebooks; for a note, who works the day
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    /// Only the requests at these times of day, such as 17:30..18:30
    #[arg(long, value_name = "FROM..UNTIL")]
    pub between: Option<Hours>,
}

pub struct Imported {
    pub draft: Draft,
    /// What the scenario lacks.
    pub remarks: Vec<String>,
    /// What was passed over in a note. It quotes the note, so it stays out of the scenario.
    pub unread: Vec<String>,
}

/// A file that ends in `.csv`, `.tsv` or `.txt` is a note.
pub fn read(path: &Path, election: &Election, api: &Api, excerpt: &Excerpt) -> Result<Imported> {
    let ending = path.extension().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|it| ending.eq_ignore_ascii_case(it));
    if ends_in(&SPREADSHEETS) {
        let problem = "a spreadsheet cannot be read; save the sheet as CSV, and name that file";
        return Err(Error::new(problem).within(path.display()));
    }
    if !ends_in(&["csv", "tsv", "txt"]) {
        let imported = Recording::read(path).and_then(|it| it.to_scenario(election, api, excerpt));
        return imported.map_err(|error| error.within(path.display()));
    }
    if excerpt.between.is_some() {
        return Err(Error::new("--between is for recordings; from a note, delete the rows"));
    }
    let (draft, unread) = note::read(path, election, excerpt.user.as_deref())?;
    Ok(Imported { draft, remarks: Vec::new(), unread })
}

impl Recording {
    pub fn to_scenario(&self, election: &Election, api: &Api, excerpt: &Excerpt) -> Result<Imported> {
        let mut events = Events::new(&self.requests, api);
        if events.all.iter().all(|event| event.call().is_none()) {
            return Err(Error::new(format!(
                "none of its {} requests is for the WLS API; if the client spells its URLs otherwise, name its profile with --client",
                self.requests.len()
            )));
        }
        cast::attribute(&mut events);
        excerpt.cut(&mut events, election)?;
        let (first, last) = (events.all[0].at, events.all[events.all.len() - 1].at);
        if last.duration_since(first).as_hours() >= 24 * MOST_DAYS {
            return Err(Error::new(format!(
                "it runs from {first:.0} to {last:.0}, and the limit is {MOST_DAYS} days"
            )));
        }
        let draft = story::tell(&events.all, &Cast::new(&events, election)?, election)?;
        draft.scenario("imported", election).map_err(|error| {
            Error::new(format!(
                "the scenario would not be valid; try a part of the day with --between\n{error}"
            ))
        })?;
        Ok(Imported { draft, remarks: self.shortfalls(&events), unread: Vec::new() })
    }

    fn shortfalls(&self, events: &Events) -> Vec<String> {
        let writes = events
            .all
            .iter()
            .filter_map(|event| event.call())
            .filter(|call| call.operation.request.is_some());
        let bodiless = writes.filter(|call| call.value.is_none()).count();
        let masked = "The recording has the service worker's answers but not its requests, as is usual from Firefox. \
                      Failures that the worker hid are missing, and an outage begins only with the first failed heartbeat.";
        let counted = [
            (self.dropped as usize, "Requests that the journal had already dropped"),
            (events.unknown_writes, "Writes that are left out, as the contract has no such operation"),
            (bodiless, "Writes without a recorded body, of which a resend may have been taken for a save"),
        ];
        let counted = counted
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}."));
        events.is_masked.then(|| masked.to_owned()).into_iter().chain(counted).collect()
    }
}

impl Excerpt {
    fn cut(&self, events: &mut Events, election: &Election) -> Result<()> {
        if let Some(wanted) = &self.user {
            let users = cast::users_of(&events.all);
            let found = users.iter().find(|user| user.to_lowercase() == wanted.trim().to_lowercase());
            let user = found
                .ok_or_else(|| suggest::unknown("user", wanted, users.iter().copied()).within("--user"))?;
            let user = (*user).to_owned();
            // What nobody signed, such as a login form, goes with the next request that somebody did.
            let mut next = None;
            let is_theirs = events.all.iter().rev().map(|event| {
                next = event.user.as_ref().or(next);
                next.is_none_or(|next| *next == user)
            });
            let mut is_theirs: Vec<_> = is_theirs.collect();
            events.all.retain(|_| is_theirs.pop().unwrap_or_default());
        }
        if let Some(hours) = self.between {
            let time = |event: &events::Event| election.time_zone().to_datetime(event.at).time();
            let [first, last] =
                [0, events.all.len() - 1].map(|index| time(&events.all[index]).strftime("%H:%M"));
            events.all.retain(|event| hours.contain(time(event)));
            if events.all.iter().all(|event| event.call().is_none()) {
                return Err(Error::new(format!(
                    "--between selects nothing; the recording runs from {first} to {last}"
                )));
            }
        }
        Ok(())
    }
}
