use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Span, SpanRelativeTo};

use crate::{Error, Result, error::ensure, text_type::text_type, typed};

const MAX_DAYS: u64 = 366;

/// A length of time written as `500ms`, `30s`, `1h 30m` or `1d`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub std::time::Duration);

text_type!(Duration, "description": "A length of time, such as 500ms, 30s or 1h 30m");

impl FromStr for Duration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let span = typed::english_units(text).parse::<Span>();
        let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let length = signed.and_then(std::time::Duration::try_from).map_err(|_| {
            Error::new(format!("`{text}` is not a length of time; write it like 500ms, 30s or 1h 30m"))
        })?;
        ensure!(
            length.as_secs() <= MAX_DAYS * 86_400,
            "`{text}` is longer than the limit of {MAX_DAYS} days"
        );
        Ok(Self(length))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", SignedDuration::try_from(self.0).unwrap_or(SignedDuration::MAX))
    }
}

impl std::ops::Deref for Duration {
    type Target = std::time::Duration;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl From<std::time::Duration> for Duration {
    fn from(length: std::time::Duration) -> Self {
        Self(length)
    }
}

impl From<Duration> for std::time::Duration {
    fn from(length: Duration) -> Self {
        length.0
    }
}
