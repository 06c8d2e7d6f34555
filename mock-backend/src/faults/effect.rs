//! What a rule does to a request.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Duration, Error, Result, error::ensure, text_type::text_type, typed};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Effect {
    /// Answers with this status. Nothing is stored.
    Status(u16),
    /// Answers with the service's error of this code, with its body and status. Nothing is stored.
    WlsError(String),
    /// Answers with the gateway's own 502, 503 or 504. Nothing is stored.
    Gateway(u16),
    /// Waits, then goes on. A range such as `1s..3s` gives jitter.
    Delay(Delay),
    /// Stores at once, and answers after the wait.
    DelayReply(Delay),
    /// Stores at once, and takes as long as request and answer need at this rate, such as `64kbit/s`.
    Bandwidth(Rate),
    /// Never answers. Nothing is stored.
    Hang,
    /// An outage: resets new requests, and ends those in flight when it begins. Nothing is stored.
    Refuse,
    /// Resets the connection. Nothing is stored.
    Reset,
    /// Stores, then resets the connection.
    LoseReply,
    /// Stores, sends the headers and half of the body, then closes.
    CutBody,
    /// Stores, sends the headers and half of the body, then hangs.
    StallBody,
    /// Stores, and answers with a body whose second half is noise.
    GarbleBody,
    /// Waits for a release, then stores and answers.
    Hold,
    /// Stores, and answers after a release.
    HoldReply,
    /// Delivers the request to the service twice.
    Duplicate,
    /// Ends the session, so that the request is redirected to the login page. Nothing is stored.
    ExpireSession,
    /// Answers 200 with a guest network's HTML page. Nothing is stored.
    CaptivePortal,
    /// Leaves the request alone, and so exempts it from later rules.
    Pass,
}

/// A fixed wait, or one drawn from a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delay {
    pub min: Duration,
    pub max: Duration,
}

text_type!(Delay, "description": "A length of time such as 2s, or a range such as 1s..3s");

impl Delay {
    /// In whole milliseconds above the minimum, as browsers count them.
    pub(crate) fn at(self, fraction: f64) -> std::time::Duration {
        let jitter = self.max.saturating_sub(self.min.0).as_millis() as f64 * fraction;
        self.min.0 + std::time::Duration::from_millis(jitter as u64)
    }
}

impl From<Duration> for Delay {
    fn from(length: Duration) -> Self {
        Self { min: length, max: length }
    }
}

impl FromStr for Delay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (min, max) = typed::range(text).filter(|(min, _)| !min.is_empty()).unwrap_or((text, text));
        let (min, max) = (min.parse()?, max.parse()?);
        ensure!(min <= max, "`{text}` ends before it begins");
        Ok(Self { min, max })
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max { self.min.fmt(f) } else { write!(f, "{}..{}", self.min, self.max) }
    }
}

/// Bits per second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate(u64);

text_type!(Rate, "description": "A data rate in bit/s, kbit/s or Mbit/s");

impl Rate {
    pub(crate) fn time_for(self, bytes: usize) -> std::time::Duration {
        std::time::Duration::from_millis((bytes as u64 * 8000).div_ceil(self.0))
    }

    pub(crate) fn bytes_per_second(self) -> usize {
        (self.0 / 8) as usize
    }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_lowercase().replace(',', ".");
        let in_unit = |(unit, bits): (&str, f64)| {
            Some(lower.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * bits)
        };
        let bits = [("mbit/s", 1e6), ("kbit/s", 1e3), ("bit/s", 1.0)].into_iter().find_map(in_unit);
        let rate = bits.filter(|bits| (8.0..=1e12).contains(bits)).map(|bits| Self(bits as u64));
        rate.ok_or_else(|| {
            Error::new(format!("`{text}` is not a data rate; write it like 64kbit/s or 2Mbit/s"))
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_multiple_of(1000) {
            write!(f, "{}kbit/s", self.0 / 1000)
        } else {
            write!(f, "{}bit/s", self.0)
        }
    }
}
