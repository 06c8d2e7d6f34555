//! The line between client and gateway: its rules, and the requests that are on it.
//!
//! One lock covers both, so that a change of rules and its consequences for waiting requests are a single step.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering},
};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot, watch};

use super::{
    ActiveRule, Decision, Network, Parked, Rule, RuleId, Selector, Turn, Wait,
    filter::Filter,
    table::{Armed, Table},
    waiting::{Waiter, WaitingRoom},
};
use crate::{Contract, Election, Result, clock::Clock, error::ensure, message::Request};

pub const MAX_RULES: usize = 1000;
/// A request that would wait beyond this many is reset.
const MAX_PARKED: usize = 10_000;

pub(crate) struct Line {
    pub clock: Clock,
    contract: &'static Contract,
    election: Arc<Election>,
    seed: u64,
    state: Mutex<State>,
    /// Ticks when a request arrives, parks, wakes or ends.
    pub changes: watch::Sender<u64>,
    pub notices: watch::Sender<Notice>,
    /// Tells the real clock's timer that it may have to wake earlier.
    pub rescheduled: Notify,
}

/// What connections and listeners need to know of the line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Notice {
    /// How often the whole line has gone down.
    pub outages: u64,
    pub is_cut: bool,
    pub has_rules: bool,
    pub is_closed: bool,
}

#[derive(Default)]
struct State {
    network: Option<String>,
    table: Table,
    room: WaitingRoom,
    /// Requests that have arrived and not ended, the parked ones included.
    open: usize,
    last_id: u64,
    /// How often removed rules had fired.
    retired: HashMap<RuleId, u64>,
    /// Rises whenever hung requests are ended, so that one still on its way to hanging ends too.
    era: u64,
    settled: Option<Timestamp>,
    is_closed: bool,
}

impl State {
    fn end_hung(&mut self) {
        self.era += 1;
        self.room.end(|waiter| waiter.wait == Wait::Hung);
    }

    /// A request whose client has left lingers beyond the line, where an outage does not reach it.
    fn end_cut(&mut self, now: Timestamp) {
        if self.table.has_outage(now) {
            self.room.end(|waiter| waiter.request.is_connected() && self.table.cuts(&waiter.request, now));
        }
    }

    fn retire(&mut self, wanted: impl Fn(RuleId) -> bool) -> usize {
        let removed: Vec<_> = self.table.added.extract_if(.., |(id, _)| wanted(*id)).collect();
        self.retired.extend(removed.iter().map(|(id, armed)| (*id, armed.fired)));
        removed.len()
    }
}

impl Line {
    pub fn new(clock: Clock, contract: &'static Contract, election: Arc<Election>, seed: u64) -> Self {
        Self {
            clock,
            contract,
            election,
            seed,
            state: Mutex::default(),
            changes: watch::Sender::default(),
            notices: watch::Sender::default(),
            rescheduled: Notify::new(),
        }
    }

    /// Never called under the lock: a watcher may be asking for `busy` while it holds the channel's own.
    fn tick(&self) {
        if self.changes.receiver_count() > 0 {
            self.changes.send_modify(|count| *count += 1);
        }
    }

    /// Changes the rules, and lets an outage that results take effect.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let (mut state, now) = (self.state.lock(), self.clock.now());
        self.catch_up(&mut state, now);
        let result = change(&mut state);
        self.begin_outages(&mut state, now);
        drop(state);
        self.rescheduled.notify_one();
        self.tick();
        result
    }

    fn begin_outages(&self, state: &mut State, now: Timestamp) {
        state.end_cut(now);
        let is_cut = state.table.is_line_cut(now);
        let has_rules = !(state.table.network.is_empty() && state.table.added.is_empty());
        self.notices.send_if_modified(|notice| {
            let outages = notice.outages + u64::from(is_cut && !notice.is_cut);
            let new = Notice { outages, is_cut, has_rules, is_closed: state.is_closed };
            std::mem::replace(notice, new) != new
        });
    }

    /// Plays everything that falls due until `now`, in order. An outage goes before a delay that ends as it begins.
    fn catch_up(&self, state: &mut State, now: Timestamp) {
        let settled = state.settled.unwrap_or(now).min(now);
        let mut played = settled;
        while state.room.len() > 0 {
            let edge = state.table.next_change(played).filter(|edge| *edge <= now);
            let due = state.room.next_due().filter(|(due, _)| edge.map_or(*due <= now, |edge| *due < edge));
            match (due, edge) {
                (Some((_, id)), _) => state.room.wake(id, true),
                (None, Some(edge)) => {
                    state.end_cut(edge);
                    played = edge;
                }
                (None, None) => break,
            }
        }
        if state.table.next_change(settled).is_some_and(|edge| edge <= now) {
            self.begin_outages(state, now);
        }
        state.settled = Some(now);
    }

    pub fn advance_to(&self, time: Timestamp) {
        let mut state = self.state.lock();
        self.clock.advance_to(time);
        let parked = state.room.len();
        self.catch_up(&mut state, self.clock.now());
        let has_woken = state.room.len() != parked;
        drop(state);
        if has_woken {
            self.tick();
        }
    }

    pub fn next_due(&self) -> Option<Timestamp> {
        let state = self.state.lock();
        let edge = state.table.next_change(state.settled.unwrap_or_else(|| self.clock.now()));
        state.room.next_due().map(|(due, _)| due).into_iter().chain(edge).min()
    }

    fn arm(&self, rule: Rule, unnamed: String) -> Result<Armed> {
        Armed::new(rule, unnamed, self.contract, &self.election, self.seed, self.clock.now())
    }

    pub fn set_network(&self, network: Network) -> Result<()> {
        let Network { name, rules, .. } = network;
        ensure!(rules.len() <= MAX_RULES, "{name}: more than the limit of {MAX_RULES} rules");
        let is_single = rules.len() == 1;
        let arm = |(index, rule)| {
            let unnamed = if is_single { name.clone() } else { format!("{name}[{index}]") };
            self.arm(rule, unnamed).map_err(|error| error.within(format_args!("{name}: rules[{index}]")))
        };
        let armed = rules.into_iter().enumerate().map(arm).collect::<Result<_>>()?;
        self.change(|state| {
            (state.table.network, state.network) = (armed, Some(name));
            state.end_hung();
        });
        Ok(())
    }

    pub fn network(&self) -> String {
        self.state.lock().network.clone().unwrap_or_else(|| "online".into())
    }

    pub fn add(&self, rule: Rule) -> Result<RuleId> {
        self.change(|state| {
            ensure!(state.table.added.len() < MAX_RULES, "there are {MAX_RULES} rules already; remove some");
            let id = RuleId(state.last_id + 1);
            state.table.added.push((id, self.arm(rule, format!("rule {}", id.0))?));
            state.last_id = id.0;
            Ok(id)
        })
    }

    pub fn remove(&self, id: RuleId) -> bool {
        self.change(|state| state.retire(|other| other == id) > 0)
    }

    pub fn clear(&self) {
        self.change(|state| {
            state.retire(|_| true);
            state.end_hung();
        });
    }

    /// Back to a good line with nothing on it. With `close`, nothing will wait on it again.
    pub fn reset(&self, close: bool) {
        self.change(|state| {
            state.room.end(|_| true);
            state.era += 1;
            state.is_closed |= close;
            if !close {
                (state.table, state.network, state.retired, state.last_id) = Default::default();
            }
        });
    }

    pub fn rules(&self) -> Vec<ActiveRule> {
        let active = |(id, armed): &(RuleId, Armed)| ActiveRule {
            id: *id,
            rule: armed.rule.clone(),
            fired: armed.fired,
        };
        self.state.lock().table.added.iter().map(active).collect()
    }

    pub fn fired(&self, id: RuleId) -> u64 {
        let state = self.state.lock();
        let in_force = state.table.added.iter().find(|(other, _)| *other == id).map(|(_, armed)| armed.fired);
        in_force.or(state.retired.get(&id).copied()).unwrap_or(0)
    }

    pub fn release(&self, selector: &Selector) -> Result<usize> {
        let filter = Filter::new(self.contract, &self.election, &selector.as_rule())?;
        Ok(self.change(|state| {
            let held = state.room.ids(|waiter| waiter.wait == Wait::Held && filter.matches(&waiter.request));
            let chosen = selector.which.pick(held);
            chosen.iter().for_each(|id| state.room.wake(*id, true));
            chosen.len()
        }))
    }

    pub fn answer_next(&self) -> bool {
        let has_woken = self.state.lock().room.wake_next_in_turn();
        if has_woken {
            self.tick();
        }
        has_woken
    }

    pub fn parked(&self) -> Vec<Parked> {
        self.state.lock().room.list()
    }

    pub fn busy(&self) -> usize {
        let state = self.state.lock();
        state.open.saturating_sub(state.room.len())
    }

    /// Counts the request as open until `leave`, and says what is to happen to it and in which era.
    pub fn enter(&self, request: &Request) -> (Option<Decision>, u64) {
        let mut state = self.state.lock();
        state.open += 1;
        let fate = (state.table.decide(request), state.era);
        drop(state);
        self.tick();
        fate
    }

    pub fn leave(&self) {
        self.state.lock().open -= 1;
        self.tick();
    }

    /// Gives nothing if the request ends here instead of waiting.
    pub fn park(
        &self,
        request: &Arc<Request>,
        wait: Wait,
        headers_sent: bool,
        era: u64,
    ) -> Option<oneshot::Receiver<Turn>> {
        let (mut state, now) = (self.state.lock(), self.clock.now());
        self.catch_up(&mut state, now);
        let is_over = wait == Wait::Hung && (era != state.era || !request.is_connected());
        let is_cut = wait != Wait::InTurn && request.is_connected() && state.table.cuts(request, now);
        if is_over || is_cut || state.is_closed || state.room.len() >= MAX_PARKED {
            return None;
        }
        let (wake, woken) = oneshot::channel();
        state.room.admit(Waiter { request: request.clone(), wait, headers_sent, wake });
        self.catch_up(&mut state, now);
        drop(state);
        self.rescheduled.notify_one();
        self.tick();
        Some(woken)
    }

    pub fn disconnect(&self, request: &Request) {
        let mut state = self.state.lock();
        request.connected.store(false, Ordering::SeqCst);
        if state.room.get(request.id).is_some_and(|waiter| waiter.wait == Wait::Hung) {
            state.room.wake(request.id, false);
        }
        drop(state);
        self.tick();
    }
}
