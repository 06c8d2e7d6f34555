//! What befalls the notebook while entries are unsent or on their way.

use jiff::SignedDuration;

use super::mix::Mishap;
use super::station::Station;
use crate::scenario::draft::Item;

/// Longer than the built-in elections let a user be absent.
const ABSENCE: SignedDuration = SignedDuration::from_mins(185);

impl Station<'_> {
    /// With `unsent` empty, nothing is saved meanwhile.
    pub fn suffer(&mut self, mishap: Mishap, unsent: &[Item]) {
        let correct =
            |station: &mut Self| unsent.last().into_iter().for_each(|item| station.save(item, true));
        let other_user = self.election.users().find(|other| other.name != self.user.name);
        match mishap {
            Mishap::StoppedWorker => {
                self.step("stop-worker");
                if self.dice.percent(50) {
                    unsent.last().into_iter().for_each(|item| self.read(item, true));
                } else {
                    correct(self);
                }
            }
            Mishap::Reload => {
                let comes_back = self.line_up && !self.needs_login;
                let forced = comes_back && self.dice.percent(40);
                self.step(if forced { "force-reload" } else { "reload" });
                if comes_back {
                    if self.dice.percent(50) {
                        self.clear_faults();
                    }
                    correct(self);
                } else {
                    self.login();
                }
            }
            Mishap::Crash => {
                let end = self.dice.pick(&["kill", "kill", "quit"]);
                self.step(end);
                self.step("start");
                self.tab = 1;
                self.login();
            }
            Mishap::SecondTab if self.line_up && !self.needs_login => {
                self.step("open-tab");
                correct(self);
                if self.dice.percent(50) {
                    self.step(format!("tab: {}", self.tab));
                    self.tab = 3 - self.tab;
                }
                self.step("close-tab");
            }
            Mishap::ExpiredSession => {
                self.step("expire-session");
                self.needs_login = true;
                correct(self);
            }
            Mishap::FailedUserRequest => {
                if self.dice.percent(40) {
                    self.fault("service: auth", "{ gateway: 503 }");
                } else {
                    self.fail("resource: user");
                }
                self.restore_line(false);
                self.step("reload");
                self.needs_login = true;
            }
            Mishap::Logout if !self.needs_login => {
                self.step("logout");
                self.login();
            }
            Mishap::Absence if self.clock.hour() < 16 => {
                self.pause(ABSENCE);
                self.step("wait: 1m");
                self.login();
            }
            Mishap::Update if self.line_up && !self.deployed => {
                (self.deployed, self.draft.previous_release) = (true, true);
                self.step("deploy");
                self.step("close-tab");
                self.tab = 1;
                self.login();
            }
            Mishap::Koffertausch => {
                self.step("notebook: 2");
                self.clear_faults();
                self.login();
                correct(self);
                self.step("notebook: 1");
                self.tab = 1;
                self.login();
                unsent.last().into_iter().for_each(|item| self.read(item, true));
            }
            Mishap::OtherUser if other_user.is_some() => {
                self.step("close-tab");
                self.tab = 1;
                self.restore_line(false);
                other_user.into_iter().for_each(|other| self.draft.push_login(&other.name));
                self.login();
            }
            Mishap::ClockSetBack => {
                self.step("set-clock-back: 10m");
                correct(self);
            }
            _ => {}
        }
    }
}
