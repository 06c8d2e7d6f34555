//! Fits the times of the standard day to what a note says.

use jiff::civil::{Date, DateTime, Time};

use crate::history::Meldung;
use crate::scenario::timetable::Work;

/// These are saved at any time of the day, so they tell no stage.
const ANY_TIME: [&str; 4] = ["ereignisse", "wahlvorstand", "wahlbeteiligung", "status"];

/// Work that the note names.
pub enum Noted {
    Save(String),
    Send(Meldung),
}

impl Noted {
    fn is_part_of(&self, work: &Work) -> bool {
        match (self, work) {
            (Self::Save(resource), Work::Save(items, _)) => {
                !ANY_TIME.contains(&resource.as_str()) && items.iter().any(|item| item.resource == *resource)
            }
            (Self::Send(noted), Work::Report(meldung)) => noted == meldung,
            _ => false,
        }
    }
}

/// Each piece of work waits for the noted work of earlier stages. Once the note has reached its stage,
/// what follows is a correction, and holds it up no longer.
pub fn fitted(day: Vec<(Time, Work)>, date: Date, noted: &[(DateTime, Noted)]) -> Vec<(DateTime, Work)> {
    let stage_of = |noted: &Noted| day.iter().position(|(_, work)| noted.is_part_of(work));
    let noted: Vec<_> = noted.iter().filter_map(|(at, noted)| Some((*at, stage_of(noted)?))).collect();
    let fit = |(stage, (time, work)): (usize, (Time, Work))| {
        let earlier = noted.iter().take_while(|(_, noted)| *noted < stage);
        (earlier.map(|(at, _)| *at).fold(date.to_datetime(time), Ord::max), work)
    };
    day.into_iter().enumerate().map(fit).collect()
}
