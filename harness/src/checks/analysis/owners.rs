//! When a notebook passed from one user to another.

use std::collections::{HashMap, HashSet};

use super::{Fate, Moment, RequestExt, Timeline, Traffic};
use crate::history::Act;

pub struct Handover<'h> {
    pub notebook: u32,
    pub moment: Moment,
    pub from: &'h str,
    pub to: &'h str,
}

pub struct Owners<'h> {
    pub handovers: Vec<Handover<'h>>,
    /// For each notebook, its first user and every later one, with the moment that named them.
    tenures: HashMap<u32, Vec<(Moment, &'h str)>>,
}

impl<'h> Owners<'h> {
    /// The backend's answer to the user request decides. A client that does not even ask is held to the login.
    pub fn new(time: &Timeline<'h>, traffic: &Traffic<'h>) -> Self {
        let asks = || traffic.trips.iter().filter(|trip| trip.request.resource() == "user");
        let answered = asks().filter(|trip| trip.fate == Fate::Succeeded);
        let mut named: Vec<_> =
            answered.filter_map(|trip| Some((trip.until, trip.notebook, trip.user?))).collect();
        let asked_in: HashSet<_> = asks().map(|trip| time.stage(trip.from).index).collect();
        for stage in time.stages.iter().filter(|stage| stage.done() && !asked_in.contains(&stage.index)) {
            if let (Act::Login { user, .. }, true) = (stage.act(), stage.world.line_up()) {
                named.push((stage.first, stage.world.notebook, user));
            }
        }
        named.sort_by_key(|(moment, ..)| *moment);

        let mut owners = Self { handovers: Vec::new(), tenures: HashMap::new() };
        for (moment, notebook, to) in named {
            let tenures = owners.tenures.entry(notebook).or_default();
            match tenures.last() {
                Some(&(_, from)) if from == to => continue,
                Some(&(_, from)) => owners.handovers.push(Handover { notebook, moment, from, to }),
                None => {}
            }
            tenures.push((moment, to));
        }
        owners
    }

    /// Whose data the notebook rightly holds at the end of this moment.
    pub fn owner(&self, notebook: u32, moment: Moment) -> Option<&'h str> {
        self.until(notebook, moment).last().map(|(_, user)| *user)
    }

    /// Whether the notebook changed hands after one moment, and by the end of another.
    pub fn changed(&self, notebook: u32, after: Moment, until: Moment) -> bool {
        matches!(self.until(notebook, until), [_, .., (moment, _)] if *moment > after)
    }

    fn until(&self, notebook: u32, moment: Moment) -> &[(Moment, &'h str)] {
        let tenures = self.tenures.get(&notebook).map_or(&[][..], Vec::as_slice);
        &tenures[..tenures.partition_point(|(from, _)| *from <= moment)]
    }
}
