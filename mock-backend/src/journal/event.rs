//! What an observer is told, as it happens.

use bytes::Bytes;
use http::{HeaderMap, Method};
use jiff::Timestamp;

use crate::{Operation, Report, User};

/// Every request arrives once and ends once. In between it is applied never, once or, if duplicated, twice.
#[derive(Debug)]
pub enum Event<'a> {
    Arrived {
        id: u64,
        at: Timestamp,
        method: &'a Method,
        /// Path and query.
        url: &'a str,
        headers: &'a HeaderMap,
        body: &'a Bytes,
        user: Option<&'a User>,
        operation: Option<&'static Operation>,
    },
    /// A write was stored, or a report accepted.
    Applied {
        id: u64,
        at: Timestamp,
        report: Option<&'a Report>,
    },
    Ended {
        id: u64,
        at: Timestamp,
        rule: Option<&'a str>,
        outcome: Outcome<'a>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Outcome<'a> {
    Answer {
        status: u16,
        content_type: Option<&'a str>,
        /// As much as was sent.
        body: &'a Bytes,
        /// It is the service's own answer, delivered whole.
        genuine: bool,
    },
    /// The connection was reset, or the client had left.
    NoAnswer,
}
