//! Requests that wait: on the clock, for a release, or for ever.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use jiff::Timestamp;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::message::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wait {
    Until(Timestamp),
    Held,
    Hung,
    /// For [`crate::Mock::answer_next`].
    InTurn,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Parked {
    /// Its number in the journal.
    pub id: u64,
    #[serde(serialize_with = "crate::journal::as_text")]
    pub method: http::Method,
    /// Path and query.
    pub url: String,
    #[serde(skip)]
    pub headers: http::HeaderMap,
    /// The client has the headers, and waits for the body.
    pub headers_sent: bool,
    pub connected: bool,
    pub wait: Wait,
}

/// Woken requests go on one after the other, in the order of waking. Dropping the turn lets the next one go.
pub(crate) struct Turn {
    pub goes_on: bool,
    previous: Option<oneshot::Receiver<()>>,
    _done: oneshot::Sender<()>,
}

impl Turn {
    pub async fn come(&mut self) {
        if let Some(previous) = self.previous.take() {
            _ = previous.await;
        }
    }
}

pub(super) struct Waiter {
    pub request: Arc<Request>,
    pub wait: Wait,
    pub headers_sent: bool,
    pub wake: oneshot::Sender<Turn>,
}

#[derive(Default)]
pub(super) struct WaitingRoom {
    waiters: BTreeMap<u64, Waiter>,
    due: BTreeSet<(Timestamp, u64)>,
    in_turn: VecDeque<u64>,
    last_turn: Option<oneshot::Receiver<()>>,
}

impl WaitingRoom {
    pub fn len(&self) -> usize {
        self.waiters.len()
    }

    pub fn admit(&mut self, waiter: Waiter) {
        match waiter.wait {
            Wait::Until(time) => _ = self.due.insert((time, waiter.request.id)),
            Wait::InTurn => self.in_turn.push_back(waiter.request.id),
            Wait::Held | Wait::Hung => {}
        }
        self.waiters.insert(waiter.request.id, waiter);
    }

    pub fn next_due(&self) -> Option<(Timestamp, u64)> {
        self.due.first().copied()
    }

    pub fn get(&self, id: u64) -> Option<&Waiter> {
        self.waiters.get(&id)
    }

    /// In order of arrival.
    pub fn ids(&self, wanted: impl Fn(&Waiter) -> bool) -> Vec<u64> {
        self.waiters.iter().filter(|(_, waiter)| wanted(waiter)).map(|(id, _)| *id).collect()
    }

    pub fn wake(&mut self, id: u64, goes_on: bool) {
        let Some(waiter) = self.waiters.remove(&id) else { return };
        if let Wait::Until(time) = waiter.wait {
            self.due.remove(&(time, id));
        }
        let (done, next) = oneshot::channel();
        _ = waiter.wake.send(Turn { goes_on, previous: self.last_turn.replace(next), _done: done });
    }

    pub fn wake_next_in_turn(&mut self) -> bool {
        self.in_turn.pop_front().map(|id| self.wake(id, true)).is_some()
    }

    pub fn end(&mut self, wanted: impl Fn(&Waiter) -> bool) {
        self.ids(wanted).into_iter().for_each(|id| self.wake(id, false));
    }

    pub fn list(&self) -> Vec<Parked> {
        let parked = |Waiter { request, wait, headers_sent, .. }: &Waiter| Parked {
            id: request.id,
            method: request.head.method.clone(),
            url: request.url().into(),
            headers: request.head.headers.clone(),
            headers_sent: *headers_sent,
            connected: request.is_connected(),
            wait: *wait,
        };
        self.waiters.values().map(parked).collect()
    }
}
