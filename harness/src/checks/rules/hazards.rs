//! What the concept allows, though it can cost data.

use std::collections::HashSet;

use super::{
    At, Rule, Tally,
    sync::{judge_pair, pairs},
};
use crate::{
    checks::analysis::{Analysis, End, Fate, LONGEST_NOTICE, OverwriteCause, RequestExt},
    history::{Act, Level, Outcome, Strategy},
};

pub const RULES: &[Rule] = &[
    Rule::hazard(
        "hazard.wipe-unsent",
        "Another user's login erases writes that were never sent.",
        "Meldet sich ein anderer Benutzer an, werden Eingaben gelöscht, die noch nicht übertragen \
             wurden.",
        wipe_unsent,
    )
    .reading_the_store(),
    Rule::hazard(
        "hazard.stale-device",
        "After a Koffertausch, the old notebook's unsent values overwrite newer ones.",
        "Nach einem Koffertausch werden neuere Werte durch ungesendete Werte des alten Notebooks \
             überschrieben.",
        stale_device,
    ),
    Rule::hazard(
        "hazard.stale-read",
        "Back on the old notebook, OFFLINE_FIRST shows values that the other one has since \
             replaced.",
        "Zurück am alten Notebook zeigt OFFLINE_FIRST Werte, die das andere inzwischen ersetzt hat.",
        stale_read,
    ),
    Rule::hazard(
        "hazard.late-write",
        "A write that the client gave up on reaches the backend after a newer one.",
        "Ein vom Client aufgegebener Schreibzugriff erreicht das Backend nach einem neueren.",
        late_write,
    ),
    Rule::hazard(
        "hazard.rejected-entry",
        "An entry that the backend always rejects is hidden from the user and blocks every \
             Ergebnismeldung.",
        "Ein Eintrag, den das Backend stets ablehnt, bleibt dem Benutzer verborgen und blockiert \
             jede Ergebnismeldung.",
        rejected_entry,
    )
    .reading_the_store(),
    Rule::hazard(
        "hazard.unsynced-while-online",
        "A write fails while the client believes that it is online, so no background sync starts.",
        "Ein Schreibzugriff scheitert, während sich der Client für online hält; eine \
             Hintergrundsynchronisation beginnt daher nie.",
        unsynced_while_online,
    )
    .reading_the_store(),
    Rule::hazard(
        "hazard.clock",
        "Equal timestamps, or a clock set back, change the order of the sync.",
        "Gleiche Zeitstempel oder eine zurückgestellte Uhr ändern die Reihenfolge der \
             Synchronisation.",
        clock,
    )
    .reading_the_store(),
    Rule::hazard(
        "hazard.offline-reload",
        "The application does not come back after a reload without a connection.",
        "Nach dem Neuladen ohne Verbindung startet die Anwendung nicht mehr.",
        offline_reload,
    ),
];

fn wipe_unsent(a: &Analysis, t: &mut Tally) {
    t.needs("unsent writes when another user logs in");
    for stage in a.time.stages.iter().filter(|stage| matches!(stage.act(), Act::Login { .. })) {
        let unsent =
            a.spells.open(stage.world.notebook, stage.first - 1).map(|spell| &a.saves.all[spell.save]);
        unsent.filter(|save| save.user != stage.world.user).for_each(|save| t.arose(save.level));
    }
    for spell in a.spells.all.iter().filter(|spell| spell.end == End::Wiped) {
        let save = &a.saves.all[spell.save];
        if save.confirmed {
            let seen = "another user's login erased it before it was sent".to_owned();
            t.about_save(save, At::Event(spell.event), format!("{save} reaches the backend"), seen);
        }
    }
}

fn overwrites(a: &Analysis, t: &mut Tally, cause: OverwriteCause, how: &str) {
    for overwrite in a.ledger.overwrites.iter().filter(|overwrite| overwrite.cause == cause) {
        let (older, newer) = (overwrite.older, overwrite.newer);
        t.about_save(
            newer,
            At::Event(overwrite.event),
            format!("the backend keeps {newer}"),
            format!("{older} replaced it, {how}"),
        );
    }
}

fn stale_device(a: &Analysis, t: &mut Tally) {
    t.needs("an unsent value on one notebook and a newer one from another");
    let logins: Vec<_> = a.time.stages.iter().filter(|stage| stage.loads_page() && stage.done()).collect();
    for save in a.saves.all.iter().filter(|save| a.closed() && save.confirmed && save.next.is_none()) {
        let mut landings = a.ledger.before(save.request.key(), usize::MAX).iter();
        let elsewhere = landings.find(|landing| {
            landing.save.is_some_and(|other| other.notebook != save.notebook && other.index > save.index)
        });
        let returns =
            |moment| logins.iter().any(|login| login.first > moment && login.world.notebook == save.notebook);
        if elsewhere.is_some_and(|landing| !a.applied_by(save, landing.moment) && returns(landing.moment)) {
            t.arose(save.level);
        }
    }
    overwrites(a, t, OverwriteCause::OtherNotebook, "sent from the old notebook");
}

fn stale_read(a: &Analysis, t: &mut Tally) {
    t.needs("a read on the old notebook of something that the other one has changed");
    for read in a
        .reads
        .iter()
        .filter(|read| read.strategy == Strategy::OfflineFirst && !read.before.is_dirty() && !read.written)
    {
        let (call, key) = (read.call, read.call.request.key());
        let newest = a.ledger.before(key, call.event).last().and_then(|landing| landing.save);
        let (Some(newest), Some(told)) = (newest.filter(|save| save.notebook != read.notebook), call.data())
        else {
            continue;
        };
        if newest.is(told) && a.saves.latest(read.notebook, key, call.from).is_some() {
            t.arose(call.level());
        } else if !newest.is(told) && read.without_backend() && read.stored().is_some() {
            t.about_read(
                read,
                format!("{newest}, on notebook {}", newest.notebook),
                format!("the page got the outdated {told}"),
            );
        }
    }
}

fn late_write(a: &Analysis, t: &mut Tally) {
    t.needs("a write that is still at the backend when a newer one is saved");
    for save in a.saves.all.iter().filter(|save| a.closed() && save.next.is_some()) {
        if a.trips(save).any(|trip| trip.from < save.replaced && trip.gone > save.replaced) {
            t.arose(save.level);
        }
    }
    overwrites(a, t, OverwriteCause::Abandoned, "after the client had given up on it");
}

fn rejected_entry(a: &Analysis, t: &mut Tally) {
    t.needs("an Ergebnismeldung after a save that the backend rejects");
    let rejected: Vec<_> =
        a.saves.all.iter().filter(|save| a.trips(save).any(|trip| trip.rejected())).collect();
    for sending in &a.sendings {
        let stage = sending.stage;
        let went_out = sending.trips.iter().any(|trip| !sending.is_replay(trip));
        for save in rejected.iter().filter(|save| {
            save.notebook == stage.world.notebook && (save.from..save.replaced).contains(&stage.first)
        }) {
            let mut answered =
                a.trips_during(save, 0, stage.last).filter(|trip| trip.reply.is_some()).peekable();
            if answered.peek().is_none() || !answered.all(|trip| trip.rejected()) || !stage.world.line_up() {
                continue;
            }
            t.arose(Level::Ui);
            if save.confirmed && a.spells.is_dirty(save, stage.last) && !went_out {
                let seen = format!(
                    "the backend rejects {save}; the page was told that it succeeded, and now nothing can be sent"
                );
                t.about_save(
                    save,
                    At::Step(stage.index),
                    "the user can find and correct what the backend rejects".to_owned(),
                    seen,
                );
            }
        }
    }
}

fn unsynced_while_online(a: &Analysis, t: &mut Tally) {
    t.needs("a save that fails on a good line, and five quiet minutes");
    for save in a.saves.all.iter().filter(|save| save.confirmed && !save.local_only) {
        let world = a.time.world(save.from);
        let Some(attempt) =
            a.attempt(save).filter(|attempt| attempt.fate == Fate::Failed && !attempt.trips.is_empty())
        else {
            continue;
        };
        if !world.line_up() || !world.attended || !a.spells.is_dirty(save, attempt.settled) {
            continue;
        }
        let stop = a.interruptions.next(attempt.settled).min(save.replaced);
        let retried =
            a.trips(save).map(|trip| trip.from).find(|from| *from > attempt.settled && *from < stop);
        let waited = a.time.awake(retried.unwrap_or(stop)) - a.time.awake(attempt.settled);
        if waited > LONGEST_NOTICE {
            let seen = format!("with the line up, it lay unsent for {} minutes", waited / 60_000);
            t.about_save(
                save,
                At::Event(a.call(save).event),
                format!("{save} is tried again before long"),
                seen,
            );
        } else if retried.is_some() {
            t.arose(save.level);
        }
    }
}

fn clock(a: &Analysis, t: &mut Tally) {
    t.needs("a sync of saves whose timestamps are equal or out of order");
    pairs(a)
        .iter()
        .filter(|pair| !pair.timely)
        .for_each(|pair| judge_pair(t, pair, ", as the clock had not moved forward"));
}

fn offline_reload(a: &Analysis, t: &mut Tally) {
    t.needs("a reload without a connection");
    let mut installed = HashSet::new();
    for stage in a.time.stages.iter().filter(|stage| stage.loads_page()) {
        let reload = matches!(stage.act(), Act::Reload { forced: false } | Act::OpenTab);
        if reload && stage.world.network == "offline" && installed.contains(&stage.world.notebook) {
            t.arose(Level::Ui);
            if matches!(stage.step.outcome, Outcome::Refused | Outcome::Unfinished) {
                let expected = "the application starts from what the notebook has".to_owned();
                t.found(
                    Level::Ui,
                    At::Step(stage.index),
                    None,
                    expected,
                    "it did not become ready".to_owned(),
                );
            }
        } else if stage.done() {
            installed.insert(stage.world.notebook);
        }
    }
}
