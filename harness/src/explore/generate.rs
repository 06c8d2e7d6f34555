//! Makes up election days.

use jiff::SignedDuration;
use jiff::civil::Time;
use wls_mock::Election;

use super::dice::Dice;
use super::station::Station;
use crate::history::Meldung;
use crate::profile::Profile;
use crate::scenario::draft::{Draft, Item, report_step};
use crate::scenario::timetable::{Work, timetable};

/// After this, a client may have logged the user out.
const LONG_BREAK: SignedDuration = SignedDuration::from_hours(1);

/// The day with this number, which depends on nothing but the seed and the election.
pub fn day(election: &Election, seed: u64, number: u64) -> Draft {
    let mut dice = Dice::new(seed, number);
    let user = dice.pick(&election.users().filter(|user| user.is_clerk()).collect::<Vec<_>>());
    let wahl = if dice.percent(70) { 1 } else { 1 + dice.below(user.elections.len()) };
    let work = timetable(election, user, wahl);
    let mut station = Station::new(election, user, dice);
    station.clock = work[0].0;
    station.draft.time = Some(station.clock);
    station.login();
    for (time, work) in work {
        // Nothing need happen between the opening and the evening.
        if matches!(work, Work::Incident(_)) && station.dice.percent(65) {
            continue;
        }
        station.rest_until(time);
        match work {
            Work::Save(items, _) | Work::Incident(items) => station.save_all(&items),
            Work::Report(meldung) => station.scene(|station| station.report(meldung, wahl)),
        }
    }
    station.scene(Station::go_home);
    station.draft
}

/// The lines of the scene that has this line.
pub fn scene_of(day: &Draft, line: usize) -> std::ops::Range<usize> {
    let begins = |index: &usize| day.lines[*index].at.is_some();
    let end = (line + 1..day.lines.len()).find(begins).unwrap_or(day.lines.len());
    (0..=line).rfind(begins).unwrap_or(0)..end
}

/// Leaves out the steps for which the profile has no recipe.
pub fn fitted(mut day: Draft, profile: &Profile) -> Draft {
    let mut orphan = None;
    day.lines.retain_mut(|line| {
        let action = line.step().and_then(|step| step.needed_action());
        line.at = line.at.or(orphan.take());
        let can = action.is_none_or(|action| profile.action(&action).is_some());
        orphan = line.at.filter(|_| !can);
        can
    });
    day
}

impl Station<'_> {
    fn rest_until(&mut self, time: Time) {
        let length = self.clock.duration_until(time).max(SignedDuration::ZERO);
        self.pause(length);
        if length >= LONG_BREAK {
            self.login();
        }
    }

    /// A scene starts on a good line with the application open, and its first step has the time of day.
    fn scene(&mut self, write: impl FnOnce(&mut Self)) {
        let (first, began) = (self.draft.lines.len(), self.clock);
        write(self);
        if let Some(line) = self.draft.lines.get_mut(first) {
            line.at = Some(began);
        }
    }

    fn is_unlucky(&mut self) -> bool {
        self.dice.percent(self.mix.intensity)
    }

    fn save_all(&mut self, mut items: &[Item]) {
        while !items.is_empty() {
            let (now, later) = items.split_at(items.len().min(2 + self.dice.below(3)));
            items = later;
            let mut now = now.to_vec();
            if !self.is_unlucky() {
                self.scene(|station| {
                    station.look_something_up();
                    station.work_calmly(&now);
                    if station.dice.percent(25) {
                        station.correct_and_check(&now[0]);
                    }
                });
                continue;
            }
            if !self.saved.is_empty() && self.dice.percent(60) {
                let corrected = self.dice.pick(&self.saved);
                now.insert(self.dice.below(now.len() + 1), corrected);
            }
            self.scene(|station| station.work_under_trouble(&now));
        }
    }

    fn report(&mut self, meldung: Meldung, wahl: usize) {
        let counts: Vec<_> = self.saved.iter().filter(|item| item.stapel.is_some()).cloned().collect();
        let mut corrections = vec![self.dice.pick(if counts.is_empty() { &self.saved } else { &counts })];
        if self.dice.percent(40) {
            corrections.push(Item::new("ereignisse"));
        }
        if self.is_unlucky() {
            self.report = Some((meldung, wahl));
            self.work_under_trouble(&corrections);
            self.report = None;
        }
        if self.dice.percent(25) {
            self.fail("resource: ergebnismeldung, times: 1");
        }
        self.step(report_step("send", meldung, wahl, true));
        self.settle();
        if meldung == Meldung::Niederschrift {
            self.step(report_step("print", meldung, wahl, true));
            if self.dice.percent(25) {
                self.correct_and_check(&corrections[0]);
                self.step(report_step("send", meldung, wahl, true));
                self.step(report_step("print", meldung, wahl, true));
            }
        }
    }

    fn go_home(&mut self) {
        if self.is_unlucky() {
            self.cut_line("offline");
            if self.dice.percent(20) {
                self.step("save: { resource: wahlvorstand, empty: true }");
            }
            self.enter(&Item::new("ereignisse"));
            if self.dice.percent(25) {
                self.step("quit");
                self.step("next-day: \"08:00\"");
                self.step("start");
                self.login();
                return self.step("wait: 6m");
            }
            if self.dice.percent(60) {
                let times = self.dice.pick(&["", ", times: 1"]);
                self.fault(&format!("{}{times}", Item::new("ereignisse").writes()), "{ gateway: 503 }");
            }
            self.restore_line(true);
        }
        self.step("logout");
    }
}
