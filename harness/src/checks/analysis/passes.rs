//! The occasions on which a client owes a sync, and what it tried on each.

use super::{Fate, Marks, Moment, NEVER, Record, RequestExt, Save, Spell, Spells, Stage, Trip};
use crate::history::{Act, Asker, Outcome, Realm, What};

/// A client may pause this long before a sync and between two entries.
pub const PAUSE: i64 = 10_000;
/// The longest time that a profile may claim for noticing the line.
pub const LONGEST_NOTICE: i64 = 5 * 60_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Reconnect,
    NextDay,
    Send,
    Logout,
    /// The profile's `sync` action.
    Button,
}

pub struct Pass<'a, 'h> {
    pub cause: Cause,
    pub stage: &'a Stage<'h>,
    /// The last moment before the user or the scenario interferes.
    pub until: Moment,
    /// What was dirty and not on its way when it began, in the order of saving.
    pub due: Vec<Due<'a, 'h>>,
    /// The client had all the time that it may take, and no reason to stop.
    pub over: bool,
    /// The client was still waiting for the backend when it began.
    pub joined: bool,
}

pub struct Due<'a, 'h> {
    pub save: &'a Save<'h>,
    pub spell: &'a Spell,
    /// Its first resend in this pass.
    pub tried: Option<&'a Trip<'h>>,
}

impl<'a, 'h> Pass<'a, 'h> {
    /// The first resend that did not succeed.
    pub fn failure(&self) -> Option<&'a Trip<'h>> {
        self.tries().filter(|trip| trip.fate != Fate::Succeeded).min_by_key(|trip| trip.event)
    }

    pub fn tries(&self) -> impl Iterator<Item = &'a Trip<'h>> {
        self.due.iter().filter_map(|due| due.tried)
    }

    /// What is still dirty, and provably was left out.
    pub fn skipped(&self) -> impl Iterator<Item = &Due<'a, 'h>> {
        let left = |due: &&Due| due.spell.until > self.until || due.spell.end == super::End::Altered;
        self.due
            .iter()
            .filter(|due| self.over && due.tried.is_none() && due.save.replaced > self.until)
            .filter(left)
    }

    pub fn complete(&self) -> bool {
        self.tries().next().is_some()
            && self.due.iter().all(|due| due.tried.is_some() || due.save.replaced <= self.until)
    }
}

/// What cuts a sync short.
pub struct Interruptions {
    /// Steps that end a sync or prompt another.
    pub steps: Marks,
    /// Requests whose failure gives the client reason to think that it is offline or logged out.
    pub doubts: Marks,
    closed_pages: Marks,
}

impl Interruptions {
    pub fn new(record: &Record) -> Self {
        let time = &record.time;
        let interrupts = |pair: &&[Stage]| match pair[1].act() {
            Act::Line { .. } => !(pair[0].world.line_up() && pair[1].world.line_up()),
            Act::Storage { full } => *full,
            Act::Wait { .. } => {
                pair[0].world.attended && !pair[1].world.attended && *pair[0].act() != Act::Logout
            }
            Act::Save { .. } | Act::Read { .. } | Act::Print { .. } | Act::Look | Act::SetClock { .. } => {
                false
            }
            Act::Fault { .. } | Act::ClearFaults | Act::Release | Act::ChangeBackend | Act::RenewSession => {
                false
            }
            _ => true,
        };
        let doubtful = |(index, trip): &(usize, &Trip)| {
            let own = trip.origin.is_none_or(|call| record.traffic.calls[call].by == Asker::Application);
            let probe = own && record.saves.carried_by(*index).is_none() && !trip.request.is_report();
            let failed = trip.fate != Fate::Succeeded && !trip.genuine;
            trip.fate == Fate::Deceived || (probe && failed && time.world(trip.from).line_up())
        };
        let closed =
            time.each().filter(|(_, _, what)| matches!(what, What::Closed { realm: Realm::Page(_) }));
        Self {
            steps: time.stages.windows(2).filter(interrupts).map(|pair| pair[1].first).collect(),
            doubts: record
                .traffic
                .trips
                .iter()
                .enumerate()
                .filter(doubtful)
                .map(|(_, trip)| trip.until)
                .collect(),
            closed_pages: closed.map(|(_, moment, _)| moment).collect(),
        }
    }

    /// The first moment from this one on at which a background sync may rightly stop.
    pub fn next(&self, moment: Moment) -> Moment {
        self.steps.after(moment).min(self.doubts.after(moment - 1)).min(self.closed_pages.after(moment))
    }
}

pub fn passes<'a, 'h>(
    record: &'a Record<'h>,
    spells: &'a Spells,
    interruptions: &Interruptions,
) -> Vec<Pass<'a, 'h>> {
    let time = &record.time;
    let mut passes = Vec::new();
    // Since when an open page has had the chance to notice the present outage.
    let mut dark_since = NEVER;
    let (mut slept, mut restarted) = (false, false);
    for (index, stage) in time.stages.iter().enumerate() {
        let screen = time.screen(stage.first - 1);
        let noticed = dark_since != NEVER
            && time.awake(stage.first) - time.awake(dark_since) >= record.client.notices_offline;
        let cause = match stage.act() {
            Act::Line { .. } if noticed && screen.controls_any() && stage.world.attended => {
                Some(Cause::Reconnect)
            }
            Act::Login { .. } if slept && restarted && stage.done() => Some(Cause::NextDay),
            Act::Send { .. } => Some(Cause::Send),
            Act::Logout => Some(Cause::Logout),
            Act::Sync => Some(Cause::Button),
            _ => None,
        };
        let possible = index > 0 && stage.world.line_up() && stage.world.session && !stage.world.storage_full;
        passes.extend(
            cause.filter(|_| possible).map(|cause| pass(record, spells, interruptions, cause, stage)),
        );

        let loaded = (stage.first..=stage.last).rfind(|moment| time.screen(*moment).loaded_any());
        dark_since =
            if stage.world.plainly_offline() { loaded.unwrap_or(dark_since.min(stage.first)) } else { NEVER };
        let login = matches!(stage.act(), Act::Login { .. });
        slept = !login && (slept || *stage.act() == Act::Suspend);
        restarted = !login && (restarted || stage.ends_browser());
    }
    passes
}

fn pass<'a, 'h>(
    record: &'a Record<'h>,
    spells: &'a Spells,
    interruptions: &Interruptions,
    cause: Cause,
    stage: &'a Stage<'h>,
) -> Pass<'a, 'h> {
    let (time, traffic, client) = (&record.time, &record.traffic, record.client);
    let from = stage.first;
    let until = (interruptions.steps.after(from) - 1).min(time.last());
    let mut due = Vec::new();
    for spell in spells.open(stage.world.notebook, from - 1) {
        let save = &record.saves.all[spell.save];
        let earlier = save.trips.partition_point(|trip| traffic.trips[*trip].from < from);
        let on_its_way = save.until >= from
            || save.trips[..earlier].last().is_some_and(|trip| traffic.trips[*trip].until > from);
        let owed =
            save.user == stage.world.user && !record.owners.changed(save.notebook, save.from, stage.last);
        if owed && !on_its_way && !save.local_only && save.replaced >= from {
            let tried =
                save.trips.get(earlier).map(|trip| &traffic.trips[*trip]).filter(|trip| trip.from <= until);
            due.push(Due { save, spell, tried });
        }
    }
    due.sort_by_key(|due| due.save.index);

    let doubt = interruptions.doubts.after(from - 1);
    let (lead, stop) = match cause {
        Cause::Reconnect => (client.notices_online, interruptions.next(from)),
        Cause::NextDay => (LONGEST_NOTICE, interruptions.next(stage.last).min(doubt)),
        _ if stage.step.outcome == Outcome::Refused => (PAUSE, from),
        _ => (PAUSE, doubt),
    };
    let stop = stop.min(until + 1);
    // Each resend, and each wait for the backend, earns the client more time; a failure, time to retry.
    let tries: Marks = due.iter().filter_map(|due| due.tried).map(|trip| trip.from).collect();
    let failed = due.iter().filter_map(|due| due.tried).filter(|trip| trip.fate != Fate::Succeeded);
    let failed = failed.map(|trip| trip.until).min().unwrap_or(NEVER);
    let mut deadline = time.awake(from) + lead;
    let mut over = None;
    for moment in from..=stop {
        let waited = traffic.waiting(moment - 1);
        if time.awake(moment) > deadline && !waited {
            over = Some(moment);
            break;
        }
        if waited || tries.latest(moment) == Some(moment) {
            let allowed = if moment >= failed { client.patience } else { PAUSE };
            deadline = deadline.max(time.awake(moment) + allowed);
        }
    }
    for due in &mut due {
        due.tried = due.tried.filter(|trip| over.is_none_or(|over| trip.from < over));
    }
    let until = over.map_or(until, |over| over - 1);
    Pass { cause, stage, until, due, over: over.is_some(), joined: traffic.waiting(from - 1) }
}
