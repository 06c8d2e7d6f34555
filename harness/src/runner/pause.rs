//! Stops a scenario between two steps, so that a person can look around. The clock stands still meanwhile.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

use super::{Halt, Player, Result};
use crate::history::{Entry, GapCause};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakpoint {
    EveryLine,
    /// After this step of the history.
    After(usize),
}

/// Where a scenario stands.
pub struct Standstill {
    pub now: Timestamp,
    pub done: String,
    pub next: Option<String>,
    pub store: Vec<(String, Entry)>,
    /// The URLs that anyone has written to.
    pub written: BTreeSet<String>,
    pub dashboard: SocketAddr,
}

/// Is shown each standstill, and says whether to stop again.
type Onlooker = Box<dyn Fn(Standstill) -> LocalBoxFuture<'static, bool>>;

pub struct Pauses {
    at: Breakpoint,
    onlooker: Onlooker,
    dashboard: Option<SocketAddr>,
}

impl Pauses {
    pub fn new(at: Breakpoint, onlooker: Onlooker) -> Self {
        Self { at, onlooker, dashboard: None }
    }
}

impl Player<'_> {
    pub(super) async fn pause_after_line(&mut self, next: Option<&str>) -> Result {
        self.pause_if(|at| at == Breakpoint::EveryLine, Some(next.unwrap_or("the closing phase"))).await
    }

    pub(super) async fn pause_before_step(&mut self) -> Result {
        let done = self.recorder.history.steps.len();
        self.pause_if(|at| matches!(at, Breakpoint::After(step) if step < done), None).await
    }

    /// For a breakpoint in the very last step, and for a scenario that broke off.
    pub(super) async fn pause_at_end(&mut self, broke_off: bool) {
        if self.pauses.as_ref().is_some_and(|pauses| broke_off || pauses.at != Breakpoint::EveryLine) {
            self.stand_still(None).await.ok();
        }
    }

    async fn pause_if(&mut self, is_due: impl Fn(Breakpoint) -> bool, next: Option<&str>) -> Result {
        if !self.pauses.as_ref().is_some_and(|pauses| is_due(pauses.at)) {
            return Ok(());
        }
        self.stand_still(next).await?;
        // What the person has done in the browser belongs to the step before.
        self.rest().await
    }

    async fn stand_still(&mut self, next: Option<&str>) -> Result {
        let Some(mut pauses) = self.pauses.take() else { return Ok(()) };
        let no_port = |error| Halt(GapCause::Browser, format!("the dashboard got no port: {error}"));
        let dashboard = match pauses.dashboard {
            Some(address) => address,
            None => self.stage.mock.listen_for_control((Ipv4Addr::LOCALHOST, 0)).await.map_err(no_port)?,
        };
        pauses.dashboard = Some(dashboard);
        let mirror = self.recorder.mirror(self.recorder.position.notebook);
        let store = mirror.by_key().map(|(key, entry)| (key.to_owned(), entry.clone())).collect();
        let mut answer = (pauses.onlooker)(Standstill {
            now: self.timestamp(self.now()),
            done: self.recorder.history.steps.last().map(|step| step.text.clone()).unwrap_or_default(),
            next: next.map(str::to_owned),
            store,
            written: self.recorder.traffic.written.clone(),
            dashboard,
        });
        let stops_again = loop {
            // The time that the person takes must not count as the client hanging.
            self.last_rest.set(Instant::now());
            if let Ok(answer) = tokio::time::timeout(Duration::from_secs(1), &mut answer).await {
                break answer;
            }
        };
        self.pauses = (stops_again && pauses.at == Breakpoint::EveryLine).then_some(pauses);
        Ok(())
    }
}
