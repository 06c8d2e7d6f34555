//! Sending the Ergebnismeldung, logging out, and the day as a whole.

use super::{
    At, Rule, Tally,
    occasions::{Occasion, find_removals, lacks_sign, occasions, shown_during},
    sync::tries_everything,
};
use crate::{
    checks::analysis::{Analysis, Cause, Fate, RequestExt, Stage, Trip, group},
    history::{Act, Level, Meldung, Outcome, Sign},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "send.gate",
        "Vordergrundsynchronisation beim Senden",
        "A Schnellmeldung or Niederschrift is sent only after a sync that left nothing dirty.",
        "Schnellmeldung und Niederschrift werden erst nach einer Synchronisation gesendet, die \
             nichts Ungesendetes übrig lässt.",
        gate,
    )
    .reading_the_store(),
    Rule::concept(
        "send.progress",
        "Vordergrundsynchronisation beim Senden",
        "The progress of the sync before sending is shown.",
        "Der Fortschritt der Synchronisation vor dem Senden wird angezeigt.",
        progress,
    )
    .reading_the_store(),
    Rule::concept(
        "logout.sync",
        "Vordergrundsynchronisation beim Ausloggen",
        "Logging out first tries to send every dirty entry.",
        "Vor dem Abmelden wird versucht, jeden dirty-Eintrag zu senden.",
        logout_sync,
    )
    .reading_the_store(),
    Rule::concept(
        "logout.keeps",
        "Logout eines Benutzers",
        "The store outlasts logout, inactivity, a closed tab and a Koffertausch.",
        "Der Speicher übersteht Abmeldung, Inaktivität, das Schließen des Tabs und einen \
             Koffertausch.",
        logout_keeps,
    )
    .reading_the_store(),
    Rule::concept(
        "day.offline",
        "Einleitung",
        "After login, all work up to the printed Niederschrift can be done without a connection.",
        "Nach der Anmeldung lässt sich bis zum Druck der Niederschrift ohne Verbindung arbeiten.",
        day_offline,
    ),
];

fn gate(a: &Analysis, t: &mut Tally) {
    t.needs("dirty entries when the user sends an Ergebnismeldung");
    for sending in &a.sendings {
        let stage = sending.stage;
        let dirty_at = |moment| {
            let saves =
                a.spells.open(stage.world.notebook, moment).map(|spell| (spell, &a.saves.all[spell.save]));
            saves.filter(move |(_, save)| {
                save.until <= moment && !save.local_only && save.user == stage.world.user
            })
        };
        if dirty_at(stage.first - 1).next().is_some() && stage.step.outcome != Outcome::Unfinished {
            t.arose(Level::Ui);
        }
        for report in sending.trips.iter().filter(|trip| !sending.is_replay(trip)) {
            for (spell, save) in dirty_at(report.from - 1) {
                let mut trips = a.trips_during(save, report.from, report.from);
                let in_time =
                    trips.any(|trip| trip.fate == Fate::Succeeded && trip.ended < Some(report.event));
                // What the client wrongly holds for sent is not the gate's fault.
                let mistaken = spell.until <= report.from
                    && (save.applied.is_none()
                        || a.trips_during(save, report.from, report.from)
                            .all(|trip| trip.fate != Fate::Succeeded));
                if !in_time && !mistaken && save.replaced > report.from {
                    let expected = "the Ergebnismeldung waits until nothing is dirty".to_owned();
                    t.about_save(
                        save,
                        At::Event(report.event),
                        expected,
                        format!("it went out while {save} was dirty"),
                    );
                }
            }
        }
    }
    a.passes(Cause::Send).for_each(|pass| tries_everything(t, pass, "before the Ergebnismeldung"));
}

fn progress(a: &Analysis, t: &mut Tally) {
    if lacks_sign(a, t, Sign::SyncProgress, "sync-progress") {
        return;
    }
    t.needs("a sync before sending that has to wait for the backend");
    for pass in a.passes(Cause::Send).filter(|pass| !pass.joined) {
        let Some(first) = pass.tries().min_by_key(|trip| trip.event) else { continue };
        let until = pass.tries().map(|trip| trip.until).fold(0, usize::max).min(pass.until + 1);
        let waited = pass.tries().any(|trip| trip.until > trip.from) && first.from <= pass.stage.last;
        match shown_during(a, Sign::SyncProgress, first.from, until) {
            Some(true) => t.arose(Level::Ui),
            Some(false) if waited => {
                let expected = "the progress is shown while the sync waits for the backend".to_owned();
                t.found(Level::Ui, At::Event(first.event), None, expected, "it is not shown".to_owned());
            }
            _ => {}
        }
    }
}

fn logout_sync(a: &Analysis, t: &mut Tally) {
    t.needs("dirty entries when the user logs out online");
    for pass in a.passes(Cause::Logout) {
        tries_everything(t, pass, "when the user logs out");
        let turned_away = |trip: &&Trip| trip.fate == Fate::Deceived && trip.user.is_none();
        let Some(trip) = pass.tries().find(turned_away) else { continue };
        // The session was good when the logout began, and no fault has ended it since.
        let earlier =
            a.traffic.trips.iter().filter(|other| other.from >= pass.stage.first && other.event < trip.event);
        let mut in_session = earlier.filter(|other| other.user.is_some()).peekable();
        if in_session.peek().is_some() && in_session.all(|other| other.fate != Fate::Deceived) {
            let expected = format!("{} is sent before the session ends", trip.request.resource());
            let seen = "it was sent afterwards, and met the login page".to_owned();
            t.found(Level::Ui, At::Event(trip.event), Some(&trip.request.url), expected, seen);
        }
    }
}

fn logout_keeps(a: &Analysis, t: &mut Tally) {
    t.needs("a logout, inactivity, a closed tab or a Koffertausch");
    let occasions = occasions(a);
    let leaves = |stage: &&Stage| occasions[stage.index] == Occasion::Leaving && stage.index > 0;
    if a.time.stages.iter().filter(leaves).any(|stage| stage.step.outcome != Outcome::Refused) {
        t.arose(Level::Ui);
    }
    find_removals(a, t, &occasions, Occasion::Leaving);
}

fn day_offline(a: &Analysis, t: &mut Tally) {
    t.needs("a day without a line, from the first save to the printed Niederschrift");
    let saves = group(a.saves.all.iter().map(|save| (save.step, save)));
    let reads = group(a.reads.iter().map(|read| (a.time.stage(read.call.from).index, read)));

    for (index, login) in a.time.stages.iter().enumerate().filter(|(_, stage)| stage.done()) {
        let Act::Login { preload, .. } = login.act() else { continue };
        let quiet = |stage: &&Stage| matches!(stage.act(), Act::Wait { .. } | Act::Look | Act::Read { .. });
        let after_login = a.time.stages[index + 1..].iter().skip_while(quiet);
        let day = after_login.take_while(|stage| {
            stage.world.network == "offline" && !stage.loads_page() && !stage.world.storage_full
        });
        let mut worked = false;
        let mut trouble = None;
        for stage in day {
            let prints = matches!(stage.act(), Act::Print { meldung: Meldung::Niederschrift, .. });
            let stuck = matches!(stage.step.outcome, Outcome::Refused | Outcome::Unfinished);
            let seen = match stage.act() {
                Act::Save { .. } | Act::Read { .. } | Act::Print { .. } if stuck => {
                    Some("the client would not do it".to_owned())
                }
                Act::Print { .. } if !a.time.printed(stage) => Some("nothing was printed".to_owned()),
                Act::Save { .. } => {
                    worked = true;
                    let failed = saves.get(&stage.index).into_iter().flatten().find(|save| !save.confirmed);
                    failed.map(|save| format!("saving gave {}", a.call(save).told()))
                }
                _ => None,
            };
            let mut reads = reads.get(&stage.index).into_iter().flatten();
            let unread = reads.find(|read| {
                read.call.data().is_none() && preload.iter().any(|url| url == read.call.request.key())
            });
            let seen = seen.or(unread
                .map(|read| format!("reading {} gave {}", read.call.request.resource(), read.call.told())));
            if let Some(seen) = seen.filter(|_| trouble.is_none()) {
                trouble = Some((stage, seen));
            }
            if prints && worked && trouble.is_none() {
                t.arose(Level::Ui);
            }
        }
        if let Some((stage, seen)) = trouble.filter(|_| a.is_staged("day.offline")) {
            t.found(
                Level::Ui,
                At::Step(stage.index),
                None,
                format!("“{}” works without a connection", stage.step.text),
                seen,
            );
        }
    }
}
