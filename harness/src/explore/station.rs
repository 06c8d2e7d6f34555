//! Writes steps, and keeps track of the state they leave the polling station in.

use jiff::SignedDuration;
use jiff::civil::Time;
use wls_mock::{Election, User};

use super::dice::Dice;
use super::mix::{ENDS_SESSION, Mix};
use crate::history::Meldung;
use crate::scenario::draft::{Draft, Item};

pub struct Station<'a> {
    pub election: &'a Election,
    pub user: &'a User,
    pub dice: Dice,
    pub mix: Mix,
    pub draft: Draft,
    /// About the time of day.
    pub clock: Time,
    pub saved: Vec<Item>,
    /// Saved with no room in the store. A correct client may be unable to open their forms offline.
    pub unstored: Vec<Item>,
    /// The Ergebnismeldung that is due in this scene, with its election.
    pub report: Option<(Meldung, usize)>,
    pub line_up: bool,
    has_faults: bool,
    holds_requests: bool,
    ends_sessions: bool,
    /// A correct client may show something else than the application now.
    pub needs_login: bool,
    /// The number of the one tab that is open.
    pub tab: u32,
    pub deployed: bool,
}

impl<'a> Station<'a> {
    pub fn new(election: &'a Election, user: &'a User, mut dice: Dice) -> Self {
        Self {
            election,
            user,
            mix: Mix::new(&mut dice),
            dice,
            draft: Draft::default(),
            clock: Time::MIN,
            saved: Vec::new(),
            unstored: Vec::new(),
            report: None,
            line_up: true,
            has_faults: false,
            holds_requests: false,
            ends_sessions: false,
            needs_login: false,
            tab: 1,
            deployed: false,
        }
    }

    pub fn step(&mut self, text: impl Into<String>) {
        self.draft.push(text);
    }

    pub fn save(&mut self, item: &Item, wait: bool) {
        self.step(item.by_request("save", wait));
        self.saved.push(item.clone());
    }

    /// Only for a moment in which nothing can cover the form.
    pub fn enter(&mut self, item: &Item) {
        if self.mix.uses_forms && !self.needs_login && !self.unstored.contains(item) {
            self.step(item.by_form("save"));
            self.saved.push(item.clone());
        } else {
            self.save(item, true);
        }
    }

    /// Time passes with the lid closed, which costs nothing to play.
    pub fn pause(&mut self, length: SignedDuration) {
        self.draft.push_time("close-lid", length.as_secs());
        self.clock = self.clock.saturating_add(length);
    }

    /// Not everything that is saved can be read.
    pub fn read(&mut self, item: &Item, wait: bool) {
        if wls_mock::Contract::builtin().resource(&item.resource).is_ok_and(|found| found.read.is_some()) {
            self.step(item.by_request("read", wait));
        }
    }

    pub fn fault(&mut self, fields: &str, effect: &str) {
        self.draft.push_fault(fields, effect);
        self.has_faults = true;
        self.holds_requests |= effect.starts_with("hold");
        self.ends_sessions |= effect == ENDS_SESSION;
        self.needs_login |= self.ends_sessions;
    }

    /// Lets these requests fail in one of the day's ways.
    pub fn fail(&mut self, fields: &str) {
        let effect = self.dice.pick(&self.mix.failures);
        self.fault(fields, effect);
    }

    /// Keeps the item's next write at the backend.
    pub fn stall(&mut self, item: &Item) {
        let effect = self.dice.pick(&["hold", "hold", "hold-reply", "hang"]);
        self.fault(&format!("{}, times: 1", item.writes()), effect);
    }

    pub fn cut_line(&mut self, how: &str) {
        self.step(format!("network: {how}"));
        self.line_up = false;
    }

    pub fn restore_line(&mut self, wait: bool) {
        if !std::mem::replace(&mut self.line_up, true) {
            self.step(if wait { "network: online" } else { "network: { to: online, wait: false }" });
        }
    }

    pub fn clear_faults(&mut self) {
        if std::mem::take(&mut self.has_faults) {
            self.step("clear-faults");
            self.ends_sessions = false;
        }
    }

    pub fn release(&mut self) {
        if std::mem::take(&mut self.holds_requests) {
            self.step("release: all");
        }
    }

    /// A client need not start without a connection, so the line comes back first.
    pub fn login(&mut self) {
        self.restore_line(false);
        self.draft.push_login(&self.user.name);
        self.needs_login = self.ends_sessions;
    }

    /// Ends all trouble.
    pub fn settle(&mut self) {
        self.release();
        self.clear_faults();
        self.restore_line(true);
        if self.needs_login {
            self.login();
        }
    }
}
