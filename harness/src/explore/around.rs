//! Makes up days that fit what a witness has told.

use wls_mock::{Election, User};

use super::dice::Dice;
use super::mix::Mishap;
use super::scenes::OUTAGES;
use super::station::Station;
use crate::scenario::draft::{Draft, Item};
use crate::scenario::step::{Save, Stapel, Step};

/// A day with all the steps of `known`, and with what its witness could have missed. Day 1 is `known` itself.
pub fn day_around(known: &Draft, election: &Election, seed: u64, number: u64) -> Draft {
    if number == 1 {
        return known.clone();
    }
    let anyone = election.users().next().expect("an election has a district");
    let mut station = Station::new(election, anyone, Dice::new(seed, number));
    station.draft = Draft { lines: Vec::new(), ..known.clone() };
    station.mix.mishaps = vec![Mishap::StoppedWorker];
    station.mix.uses_forms = false;
    // Made-up trouble ends by clearing all faults, so it must not meet known ones.
    let (mut is_open, mut has_known_fault, mut unsent) = (false, false, Vec::new());
    for line in &known.lines {
        let (first, begins_scene) = (station.draft.lines.len(), station.line_up && !has_known_fault);
        let step = line.step();
        let may_vary = is_open && !has_known_fault;
        match &step {
            Some(Step::Save(save)) if may_vary => {
                station.vary_save(&line.text, &item_of(save, station.user));
                unsent.extend((!station.line_up).then(|| item_of(save, station.user)));
            }
            Some(Step::Network(network)) if network.to == "online" => {
                let unsent = std::mem::take(&mut unsent);
                station.vary_return(&line.text, if may_vary { &unsent } else { &[] });
            }
            Some(Step::Network(network)) if network.to == "offline" && may_vary => {
                let outage = station.dice.pick(&OUTAGES);
                station.cut_line(outage);
            }
            _ => station.step(&line.text),
        }
        match step {
            Some(Step::Login(name)) => {
                (station.user, is_open) = (election.user(&name).unwrap_or(anyone), true)
            }
            Some(Step::Logout | Step::CloseTab | Step::Quit | Step::Kill | Step::Notebook(_)) => {
                is_open = false
            }
            Some(Step::Network(network)) => station.line_up = network.to == "online",
            Some(Step::Fault(_)) => has_known_fault = true,
            Some(Step::ClearFaults) => has_known_fault = false,
            _ => {}
        }
        station.draft.lines[first].at = line.at.filter(|_| begins_scene);
    }
    station.draft
}

fn item_of(save: &Save, user: &User) -> Item {
    let stapel = save.stapel.clone().map(|stapel| match stapel {
        Stapel::Number(number) => number.to_string(),
        Stapel::Name(name) => name,
    });
    Item { resource: save.resource.clone(), wahl: save.wahl.unwrap_or_default().number(user), stapel }
}

impl Station<'_> {
    fn vary_save(&mut self, as_known: &str, item: &Item) {
        self.idle_worker_stops();
        if !self.line_up || self.dice.percent(80) {
            return self.step(as_known);
        }
        if self.dice.percent(50) {
            self.slow_save(std::slice::from_ref(item));
        } else {
            self.fail(&format!("{}, times: 1", item.writes()));
            self.step(as_known);
        }
        self.settle();
    }

    fn vary_return(&mut self, as_known: &str, unsent: &[Item]) {
        if unsent.is_empty() || self.dice.percent(15) {
            return self.step(as_known);
        }
        if self.dice.percent(15) {
            self.suffer(Mishap::ExpiredSession, &[]);
        } else {
            self.disturb_sync(unsent);
        }
        self.settle();
    }
}
