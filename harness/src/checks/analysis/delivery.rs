//! What the backend held over time, and what became of each object's last confirmed save.
//! Page and backend are witnesses enough: a store that the profile misreads hides no loss.

use std::collections::{BTreeMap, HashMap};

use super::{Fate, Moment, Record, RequestExt, Save, Spells, Trip, group};
use crate::history::{Level, Payload, What};

/// The backend's data for one object changed.
pub struct Landing<'a, 'h> {
    pub event: usize,
    pub moment: Moment,
    pub value: &'h Payload,
    /// Absent where it changed by itself.
    pub trip: Option<&'a Trip<'h>>,
    pub save: Option<&'a Save<'h>>,
}

pub struct Overwrite<'a, 'h> {
    pub event: usize,
    pub trip: &'a Trip<'h>,
    pub older: &'a Save<'h>,
    pub newer: &'a Save<'h>,
    pub cause: OverwriteCause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OverwriteCause {
    /// Another notebook still had the older value to send.
    OtherNotebook,
    /// The client had given up on the request.
    Abandoned,
    /// The client sent the older value after the backend had the newer.
    SentLater,
    /// The client had both on their way at once.
    Overtaken,
}

pub struct Delivery<'a, 'h> {
    pub save: &'a Save<'h>,
    pub arrival: Arrival,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Held,
    /// The history proves that a hazard caused the loss.
    Excused,
    /// The backend faked a success.
    Unknown,
    Lost,
}

pub struct Ledger<'a, 'h> {
    landings: HashMap<&'h str, Vec<Landing<'a, 'h>>>,
    /// The last look at the backend: its event and value.
    pub holds: HashMap<&'h str, (usize, &'h Payload)>,
    /// Every time that an older save replaced a newer one at the backend.
    pub overwrites: Vec<Overwrite<'a, 'h>>,
    /// Empty unless the closing phase ran to its end.
    pub deliveries: Vec<Delivery<'a, 'h>>,
}

impl<'a, 'h> Ledger<'a, 'h> {
    pub fn new(record: &'a Record<'h>, spells: &Spells) -> Self {
        let mut holds = HashMap::new();
        let mut landings = Vec::new();
        for (event, moment, what) in record.time.each() {
            match what {
                What::BackendHolds { url, value } => drop(holds.insert(url.as_str(), (event, value))),
                What::BackendChanged { url, value } => {
                    landings.push((url.as_str(), Landing { event, moment, value, trip: None, save: None }));
                }
                _ => {}
            }
        }
        for (index, trip) in record.traffic.trips.iter().enumerate() {
            if let Some(event) = trip.applied {
                let (moment, save) = (record.time.moment(event), record.saves.carried_by(index));
                landings.push((
                    trip.request.key(),
                    Landing { event, moment, value: &trip.request.body, trip: Some(trip), save },
                ));
            }
        }
        landings.sort_by_key(|(_, landing)| landing.event);

        let overwrites = overwrites(record, &landings);
        let mut ledger =
            Self { landings: group(landings.into_iter()), holds, overwrites, deliveries: Vec::new() };
        if record.closed() {
            let confirmed = record.saves.all.iter().filter(|save| save.confirmed && !save.local_only);
            let last: BTreeMap<_, _> = confirmed.map(|save| (save.request.key(), save)).collect();
            let delivery = |save| Delivery { save, arrival: ledger.arrival(record, spells, save) };
            ledger.deliveries = last.into_values().map(delivery).collect();
        }
        ledger
    }

    /// The changes to this object before this event, in order.
    pub fn before(&self, key: &str, event: usize) -> &[Landing<'a, 'h>] {
        let landings = self.landings.get(key).map_or(&[][..], Vec::as_slice);
        &landings[..landings.partition_point(|landing| landing.event < event)]
    }

    /// Whether the backend had stored this save, or a later one, before this event.
    pub fn reached(&self, save: &Save, event: usize) -> bool {
        let since = self
            .before(save.request.key(), event)
            .iter()
            .rev()
            .take_while(|landing| landing.moment >= save.from);
        since.filter_map(|landing| landing.save).any(|landed| landed.may_replace(save))
    }

    /// What the backend has in the end, for a finding.
    pub fn describe(&self, key: &str) -> String {
        match (self.before(key, usize::MAX).last(), self.holds.get(key)) {
            (Some(Landing { save: Some(save), .. }), _) => format!("the backend ends up with {save}"),
            (_, Some((_, value))) => format!("the backend ends up with {value}"),
            (Some(landing), _) => format!("the backend ends up with {}", landing.value),
            (None, None) => "the backend never stored it".to_owned(),
        }
    }

    fn arrival(&self, record: &Record<'h>, spells: &Spells, save: &Save<'h>) -> Arrival {
        let key = save.request.key();
        let last = self.before(key, usize::MAX).last();
        let held =
            self.holds.get(key).is_some_and(|(_, value)| Some(*value) == save.request.read_back.as_ref())
                || last.is_some_and(|last| match last.save {
                    Some(landed) => landed.may_replace(save),
                    None => last.trip.is_none() && last.moment > save.from,
                });
        // An unconfirmed later save may have taken its place in the store, and shares its fate.
        let line = || std::iter::successors(Some(save), |save| save.next.map(|next| &record.saves.all[next]));
        let overwrite =
            self.overwrites.iter().rfind(|overwrite| last.is_some_and(|last| last.event == overwrite.event));
        let overwritten = overwrite.is_some_and(|overwrite| {
            overwrite.newer.may_replace(save)
                && matches!(overwrite.cause, OverwriteCause::OtherNotebook | OverwriteCause::Abandoned)
        });
        let wiped = !self.reached(save, usize::MAX)
            && record.owners.changed(save.notebook, save.from, record.time.last())
            && spells.of(save).is_none_or(|spell| !spell.end.loses());
        // A body that the application built and the backend refuses is the client's own fault.
        let invalid = |save: &Save<'h>| {
            let refused = |trip: &Trip| {
                let is_intact = save.request.body.is_empty()
                    || trip.request.content_type() == save.request.content_type();
                trip.genuine && trip.rejected() && is_intact
            };
            save.level == Level::Request && save.applied.is_none() && record.trips(save).any(refused)
        };
        if held {
            Arrival::Held
        } else if overwritten || wiped || line().any(invalid) {
            Arrival::Excused
        } else if line()
            .any(|save| record.trips(save).any(|trip| trip.fate == Fate::Faked && trip.applied.is_none()))
        {
            Arrival::Unknown
        } else {
            Arrival::Lost
        }
    }
}

fn overwrites<'a, 'h>(
    record: &Record<'h>,
    landings: &[(&'h str, Landing<'a, 'h>)],
) -> Vec<Overwrite<'a, 'h>> {
    let mut newest: HashMap<&str, &Save> = HashMap::new();
    let mut overwrites = Vec::new();
    for (key, landing) in landings {
        let (Some(trip), Some(older)) = (landing.trip, landing.save) else { continue };
        let newer = *newest.entry(key).or_insert(older);
        if older.may_replace(newer) {
            newest.insert(key, if older.index > newer.index { older } else { newer });
            continue;
        }
        let knew =
            record.trips(older).any(|earlier| earlier.fate == Fate::Succeeded && earlier.until < newer.from);
        let cause =
            if trip.from < landing.moment && trip.until <= landing.moment && trip.fate != Fate::Succeeded {
                OverwriteCause::Abandoned
            } else if older.notebook != newer.notebook && !knew {
                OverwriteCause::OtherNotebook
            } else if newer.applied.is_some_and(|applied| applied < trip.event) {
                OverwriteCause::SentLater
            } else {
                OverwriteCause::Overtaken
            };
        overwrites.push(Overwrite { event: landing.event, trip, older, newer, cause });
    }
    overwrites
}
