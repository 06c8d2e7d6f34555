//! The rules in force, and which of them decides a request.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Effect, Rule, filter::Filter, schedule::Schedule};
use crate::{
    Contract, Election, Result,
    message::Request,
    random::{self, Dice},
};

/// Beyond this many paths, a rule's dice start afresh rather than take more memory.
const MAX_PATHS: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RuleId(pub u64);

/// A rule in force, as the control API lists it.
#[derive(Clone, Debug, Serialize)]
pub struct ActiveRule {
    pub id: RuleId,
    pub rule: Rule,
    pub fired: u64,
}

pub(crate) struct Decision {
    pub rule: Arc<str>,
    pub effect: Effect,
    pub latency: std::time::Duration,
    /// Picks the wait from the effect's range.
    pub jitter: f64,
}

pub(super) struct Armed {
    pub rule: Rule,
    name: Arc<str>,
    filter: Filter,
    schedule: Schedule,
    contract: &'static Contract,
    seed: u64,
    matched: u64,
    pub fired: u64,
    /// How often each path was asked for. Rolling per path keeps other requests' order out of the result.
    rolls: HashMap<u64, u64>,
}

impl Armed {
    pub fn new(
        rule: Rule,
        unnamed: String,
        contract: &'static Contract,
        election: &Election,
        seed: u64,
        now: Timestamp,
    ) -> Result<Self> {
        contract.check(&rule)?;
        Ok(Self {
            filter: Filter::new(contract, election, &rule)?,
            schedule: Schedule::new(&rule, now, election.time_zone()),
            contract,
            seed: random::derive(seed, &[&unnamed]),
            name: rule.name.clone().unwrap_or(unnamed).into(),
            rule,
            matched: 0,
            fired: 0,
            rolls: HashMap::new(),
        })
    }

    fn is_spent(&self) -> bool {
        self.rule.times.or(self.rule.nth.map(|_| 1)).is_some_and(|times| self.fired >= times)
    }

    fn applies(&self, request: &Request, now: Timestamp) -> bool {
        let has_error = |code| {
            request.operation().is_some_and(|operation| self.contract.error(operation, code).is_some())
        };
        !self.is_spent()
            && self.filter.matches(request)
            && self.schedule.holds(now)
            && if let Effect::WlsError(code) = &self.rule.effect { has_error(code) } else { true }
    }

    fn decide(&mut self, request: &Request) -> Option<Decision> {
        if !self.applies(request, request.at) {
            return None;
        }
        self.matched += 1;
        let mut dice = self.roll(request);
        if self.matched < self.rule.nth.unwrap_or(1)
            || dice.fraction() >= self.rule.probability.unwrap_or(1.0)
        {
            return None;
        }
        self.fired += 1;
        let latency = self.rule.latency.map(|delay| delay.at(dice.fraction())).unwrap_or_default();
        Some(Decision {
            rule: self.name.clone(),
            effect: self.rule.effect.clone(),
            latency,
            jitter: dice.fraction(),
        })
    }

    fn roll(&mut self, request: &Request) -> Dice {
        if self.rolls.len() >= MAX_PATHS {
            self.rolls.clear();
        }
        let user = request.user.as_ref().map_or("", |user| &user.name);
        let path = random::derive(self.seed, &[request.head.method.as_str(), request.path(), user]);
        let count = self.rolls.entry(path).or_default();
        *count += 1;
        Dice::new(path, &[&count.to_string()])
    }

    /// An outage that takes every matching request, not a count or a share of them.
    fn is_outage(&self, now: Timestamp) -> bool {
        let Rule { effect, nth, times, probability, .. } = &self.rule;
        *effect == Effect::Refuse
            && nth.or(*times).is_none()
            && probability.is_none()
            && self.schedule.holds(now)
    }

    fn takes_line_down(&self) -> bool {
        matches!(self.rule.effect, Effect::Refuse | Effect::Hang | Effect::CaptivePortal)
            && self.filter.is_total()
    }
}

#[derive(Default)]
pub(super) struct Table {
    pub network: Vec<Armed>,
    pub added: Vec<(RuleId, Armed)>,
}

impl Table {
    fn all(&self) -> impl Iterator<Item = &Armed> {
        self.network.iter().chain(self.added.iter().map(|(_, armed)| armed))
    }

    /// A profile that begins by taking the whole line down is asked first, then the added rules, then the rest of the profile.
    pub fn decide(&mut self, request: &Request) -> Option<Decision> {
        let leading = self.network.iter().take_while(|armed| armed.takes_line_down()).count();
        let (line, rest) = self.network.split_at_mut(leading);
        let added = self.added.iter_mut().map(|(_, armed)| armed);
        line.iter_mut().chain(added).chain(rest).find_map(|armed| armed.decide(request))
    }

    /// Whether an outage ends this request in flight. An earlier `pass` exempts it.
    pub fn cuts(&self, request: &Request, now: Timestamp) -> bool {
        let cuts = |rules: &mut dyn Iterator<Item = &Armed>| {
            let mut matching = rules.filter(|armed| armed.applies(request, now));
            matching
                .find(|armed| armed.rule.effect == Effect::Pass || armed.is_outage(now))
                .is_some_and(|armed| armed.is_outage(now))
        };
        cuts(&mut self.network.iter()) || cuts(&mut self.added.iter().map(|(_, armed)| armed))
    }

    pub fn has_outage(&self, now: Timestamp) -> bool {
        self.all().any(|armed| armed.is_outage(now))
    }

    pub fn is_line_cut(&self, now: Timestamp) -> bool {
        let unexempt = |rules: &mut dyn Iterator<Item = &Armed>| {
            rules
                .take_while(|armed| armed.rule.effect != Effect::Pass)
                .any(|armed| armed.is_outage(now) && armed.filter.is_total())
        };
        unexempt(&mut self.network.iter()) || unexempt(&mut self.added.iter().map(|(_, armed)| armed))
    }

    pub fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        self.all().filter(|armed| !armed.is_spent()).filter_map(|armed| armed.schedule.next_change(now)).min()
    }
}
