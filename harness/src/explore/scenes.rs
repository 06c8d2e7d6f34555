//! Stretches of work under trouble, aimed at the moments when a write or a sync is under way.

use jiff::SignedDuration;

use super::mix::{Mishap, Trouble};
use super::station::Station;
use crate::scenario::draft::{Item, report_step};

/// What a user calls "offline".
pub const OUTAGES: [&str; 7] = [
    "offline",
    "offline",
    "offline",
    "{ to: offline, wait: false }",
    "{ to: offline, browser: online, wait: false }",
    "dead",
    "{ to: captive-portal, wait: false }",
];

/// More than a client might think enough.
const MANY_OUTAGES: usize = 6;

/// What the Wahlvorstand looks up: JSON, CSV, PDF, and what may still be empty.
const LOOKED_UP: [&str; 7] =
    ["wahlvorschlaege", "ungueltigews", "handbuch", "ereignisse", "wahlvorstand", "kopfdaten", "awerte"];

impl Station<'_> {
    pub fn look_something_up(&mut self) {
        let item = Item::new(self.dice.pick(&LOOKED_UP));
        self.read(&item, true);
    }

    pub fn correct_and_check(&mut self, item: &Item) {
        self.read(item, true);
        self.enter(item);
        self.read(item, true);
    }

    pub fn work_calmly(&mut self, items: &[Item]) {
        items.iter().for_each(|item| self.enter(item));
    }

    pub fn work_under_trouble(&mut self, items: &[Item]) {
        match self.dice.pick(&self.mix.troubles) {
            Trouble::Outage => {
                self.idle_worker_stops();
                let outage = self.dice.pick(&OUTAGES);
                self.cut_line(outage);
                if self.dice.percent(30) {
                    self.try_report(true);
                }
                self.pile_up(items);
            }
            Trouble::Errors => {
                self.idle_worker_stops();
                let first = self.dice.below(2).min(items.len() - 1);
                items[first..].iter().for_each(|item| self.fail(&item.writes()));
                if self.dice.percent(10) {
                    self.fault("service: monitoring", "{ gateway: 503 }");
                }
                self.pile_up(items);
            }
            Trouble::SlowSave => self.slow_save(items),
            Trouble::SlowRead => self.slow_read(items),
            Trouble::FailedRead => self.failed_read(items),
            Trouble::BadLine => {
                let line = self.dice.pick(&["weak-mobile", "flapping", "evening-overload", "service-down"]);
                self.cut_line(&format!("{{ to: {line}, wait: false }}"));
                for item in items.iter().chain([&self.dice.pick(items)]) {
                    self.save(item, true);
                    let pause = self.dice.pick(&[0, 20, 45]);
                    self.draft.push_time("wait", pause);
                }
            }
            Trouble::FullStorage => self.full_storage(items),
        }
        self.settle();
    }

    pub fn idle_worker_stops(&mut self) {
        if self.mix.mishaps.contains(&Mishap::StoppedWorker) && self.dice.percent(40) {
            self.step("stop-worker");
        }
    }

    /// Saves that cannot be sent, then whatever befalls them until they can.
    fn pile_up(&mut self, items: &[Item]) {
        let (first, rest) = items.split_at(1);
        self.work_calmly(first);
        if self.dice.percent(20) {
            self.pause(SignedDuration::from_mins(15));
        }
        self.work_calmly(rest);
        if self.dice.percent(35) {
            let corrected = self.dice.pick(items);
            self.save(&corrected, true);
        }
        if self.dice.percent(40) {
            items.iter().for_each(|item| self.read(item, true));
            self.look_something_up();
        }
        if self.dice.percent(60) {
            self.try_report(true);
        }
        if self.dice.percent(55) {
            let mishap = self.dice.pick(&self.mix.mishaps);
            self.suffer(mishap, items);
        }
        if self.needs_login {
            self.clear_faults();
            self.restore_line(true);
        } else if self.dice.percent(60) {
            self.disturb_sync(items);
        } else if self.line_up && self.dice.percent(20) {
            self.clear_faults();
            self.step("wait: 6m");
        }
    }

    fn try_report(&mut self, wait: bool) {
        if let Some((meldung, wahl)) = self.report.filter(|_| !self.needs_login) {
            self.step(report_step("send", meldung, wahl, wait));
        }
    }

    /// The line returns, and the resend of one of these fails, or is under way when something else happens.
    pub fn disturb_sync(&mut self, unsent: &[Item]) {
        if self.line_up {
            self.cut_line("offline");
        }
        self.clear_faults();
        let target = self.dice.pick(unsent);
        if self.dice.percent(55) {
            self.stall(&target);
            self.restore_line(false);
            self.step(format!("wait-for: {{ {} }}", target.writes()));
            return self.strike(unsent);
        }
        self.fail(&target.writes());
        self.restore_line(true);
        match self.dice.below(8) {
            0 => {
                for _ in 0..MANY_OUTAGES {
                    self.cut_line("offline");
                    self.restore_line(true);
                }
            }
            1..4 => self.read(&target, true),
            _ => self.try_report(true),
        }
    }

    /// A write of one of these is waiting at the backend.
    fn strike(&mut self, items: &[Item]) {
        let sudden = [Mishap::StoppedWorker, Mishap::Reload, Mishap::Crash, Mishap::SecondTab];
        let sudden: Vec<_> = self.mix.mishaps.iter().copied().filter(|it| sudden.contains(it)).collect();
        match self.dice.below(10) {
            0 => self.cut_line("offline"),
            1..5 if !sudden.is_empty() => {
                let mishap = self.dice.pick(&sudden);
                self.suffer(mishap, &[]);
            }
            5..8 if self.report.is_some() => self.try_report(false),
            _ => {
                let corrected = self.dice.pick(items);
                if self.dice.percent(60) {
                    self.fail(&corrected.writes());
                }
                self.save(&corrected, false);
            }
        }
        // The client may have given up by the time the request gets through.
        if self.dice.percent(30) {
            self.step("wait: 1m");
        }
        self.release();
        self.step("wait: 30s");
    }

    pub fn slow_save(&mut self, items: &[Item]) {
        let Some((slow, earlier)) = items.split_last() else { return };
        self.work_calmly(earlier);
        if self.dice.percent(45) {
            self.fail(&format!("{}, times: 1", slow.writes()));
            self.save(slow, true);
        }
        self.stall(slow);
        // A user who waits sees the client give up.
        let waits = self.dice.percent(15);
        self.save(slow, waits);
        self.strike(std::slice::from_ref(slow));
    }

    fn slow_read(&mut self, items: &[Item]) {
        // The first is asked of the backend every time, the second because no login loads it.
        let item = Item::new(self.dice.pick(&["wahlvorstand", "unterbrechungsuhrzeit"]));
        self.fault(&format!("{}, method: GET, times: 1", item.fields()), "hold-reply");
        self.read(&item, false);
        if self.dice.percent(70) {
            self.fail(&item.writes());
        }
        self.save(&item, false);
        self.release();
        self.read(&item, true);
        self.settle();
        self.work_calmly(items);
    }

    fn failed_read(&mut self, items: &[Item]) {
        self.work_calmly(items);
        let item =
            Item::new(self.dice.pick(&["wahlvorstand", "konfiguration", "fortsetzungsuhrzeit", "ausdruck"]));
        if self.dice.percent(50) {
            self.fail(&format!("{}, method: GET", item.fields()));
        } else {
            let outage = self.dice.pick(&OUTAGES);
            self.cut_line(outage);
        }
        self.read(&item, true);
    }

    fn full_storage(&mut self, items: &[Item]) {
        match self.dice.below(3) {
            0 => self.cut_line("offline"),
            1 => {
                self.fail(&format!("{}, times: 1", items[0].writes()));
                self.save(&items[0], true);
            }
            _ => {}
        }
        self.step("storage: full");
        self.unstored.extend_from_slice(items);
        items.iter().for_each(|item| self.save(item, true));
        self.idle_worker_stops();
        self.step("storage: free");
    }
}
