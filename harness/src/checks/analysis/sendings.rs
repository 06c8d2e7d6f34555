//! Each time that the user sent an Ergebnismeldung, and the requests that came of it.

use std::collections::HashMap;

use super::{Call, Record, RequestExt, Stage, Trip};
use crate::history::Act;

pub struct Sending<'a, 'h> {
    pub stage: &'a Stage<'h>,
    pub url: &'h str,
    /// The page's request, unless the client held it back.
    pub call: Option<&'a Call<'h>>,
    /// Up to the next sending of the same Ergebnismeldung.
    pub trips: Vec<&'a Trip<'h>>,
}

impl<'a, 'h> Sending<'a, 'h> {
    pub fn all(record: &'a Record<'h>) -> Vec<Self> {
        let sending = |stage: &'a Stage<'h>| match stage.act() {
            Act::Send { url, .. } => Some(Self { stage, url, call: None, trips: Vec::new() }),
            _ => None,
        };
        let mut all: Vec<_> = record.time.stages.iter().filter_map(sending).collect();
        let by_url: HashMap<_, _> = super::group(
            all.iter().enumerate().map(|(index, sending)| (sending.url, (sending.stage.first, index))),
        );
        let latest = |url, moment| {
            let sendings = by_url.get(url)?;
            sendings[..sendings.partition_point(|(first, _)| *first <= moment)]
                .last()
                .map(|(_, index)| *index)
        };
        for call in record.traffic.calls.iter().filter(|call| call.by_page() && call.request.is_report()) {
            if let Some(index) = latest(call.request.key(), call.from) {
                all[index].call.get_or_insert(call);
            }
        }
        for trip in record.traffic.trips.iter().filter(|trip| trip.request.is_report()) {
            if let Some(index) = latest(trip.request.key(), trip.from) {
                all[index].trips.push(trip);
            }
        }
        all
    }

    /// Whether the client sent it from a queue, after the page had its answer.
    pub fn is_replay(&self, trip: &Trip) -> bool {
        self.call.is_some_and(|call| trip.from > call.until)
    }
}
