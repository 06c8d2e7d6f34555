//! When a rule is in force.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Timestamp, civil::Time, tz::TimeZone};

use super::Rule;
use crate::{Error, Result, text_type::text_type, typed};

/// Times of day. They may span midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hours {
    pub from: Time,
    pub until: Time,
}

text_type!(Hours, "description": "Two times of day, such as 18:00..18:30");

impl FromStr for Hours {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // In `18-19 Uhr`, the last word is for both.
        let time = |end: &str| {
            typed::time(end).or_else(|| {
                typed::time(&format!("{end} Uhr")).filter(|_| text.to_lowercase().contains("uhr"))
            })
        };
        let hours = typed::range(text)
            .and_then(|(from, until)| Some(Self { from: time(from)?, until: time(until)? }));
        hours.filter(|hours| hours.from != hours.until).ok_or_else(|| {
            Error::new(format!("`{text}` is not two different times of day; write it like 18:00..18:30"))
        })
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.from, self.until)
    }
}

impl Hours {
    pub fn contain(self, time: Time) -> bool {
        if self.from < self.until {
            (self.from..self.until).contains(&time)
        } else {
            !(self.until..self.from).contains(&time)
        }
    }

    fn next_change(self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let today = zone.to_datetime(now).date();
        let days = [today, today.tomorrow().ok()?];
        let edges =
            days.into_iter().flat_map(|day| [self.from, self.until].map(|time| day.to_datetime(time)));
        edges.filter_map(|edge| zone.to_timestamp(edge).ok()).filter(|edge| *edge > now).min()
    }
}

pub(super) struct Schedule {
    start: Timestamp,
    lasting: Option<SignedDuration>,
    every: Option<SignedDuration>,
    hours: Option<(Hours, TimeZone)>,
}

impl Schedule {
    pub fn new(rule: &Rule, set_at: Timestamp, zone: &TimeZone) -> Self {
        let signed = |length: Option<crate::Duration>| length.and_then(|length| length.0.try_into().ok());
        Self {
            start: set_at + rule.after.unwrap_or_default().0,
            lasting: signed(rule.lasting),
            every: signed(rule.every),
            hours: rule.between.map(|hours| (hours, zone.clone())),
        }
    }

    /// When the round that `now` lies in began.
    fn round(&self, now: Timestamp) -> Timestamp {
        let into_round = |every: SignedDuration| now.duration_since(self.start).as_nanos() % every.as_nanos();
        self.every
            .filter(|_| now > self.start)
            .map_or(self.start, |every| now - SignedDuration::from_nanos(into_round(every) as i64))
    }

    pub fn holds(&self, now: Timestamp) -> bool {
        now >= self.start
            && self.lasting.is_none_or(|lasting| now < self.round(now) + lasting)
            && self.hours.as_ref().is_none_or(|(hours, zone)| hours.contain(zone.to_datetime(now).time()))
    }

    /// The next moment after `now` at which `holds` may change.
    pub fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        let round = self.round(now);
        let by_hours = self.hours.as_ref().and_then(|(hours, zone)| hours.next_change(now, zone));
        let edges =
            [Some(self.start), self.lasting.map(|l| round + l), self.every.map(|e| round + e), by_hours];
        edges.into_iter().flatten().filter(|edge| *edge > now).min()
    }
}
