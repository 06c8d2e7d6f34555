//! What happens at login.

use std::collections::HashSet;

use super::{
    At, Rule, Tally,
    occasions::{Occasion, find_removals, occasions},
};
use crate::{
    checks::analysis::{Analysis, Backend, Fate, RequestExt, data, group},
    history::{Act, Level},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "init.preload",
        "Initialisierung",
        "Login loads everything that this kind of district needs for the day's elections.",
        "Die Anmeldung lädt alles, was diese Art von Wahlbezirk für die Wahlen des Tages braucht.",
        preload,
    )
    .reading_the_store(),
    Rule::concept(
        "init.same-user",
        "Initialisierung",
        "The store is kept unless another user has logged in.",
        "Der Speicher bleibt erhalten, solange sich kein anderer Benutzer anmeldet.",
        same_user,
    )
    .reading_the_store(),
    Rule::concept(
        "init.other-user",
        "Initialisierung",
        "Once the backend names another user, the store is emptied, and nothing of the last user is \
             shown or sent.",
        "Nennt das Backend einen anderen Benutzer, wird der Speicher geleert, und nichts vom \
             vorigen Benutzer wird angezeigt oder gesendet.",
        other_user,
    )
    .reading_the_store(),
];

fn preload(a: &Analysis, t: &mut Tally) {
    t.needs("a login on a good line");
    let trips = group(a.traffic.trips.iter().map(|trip| (a.time.stage(trip.from).index, trip)));
    let reads = group(a.reads.iter().map(|read| (a.time.stage(read.call.from).index, read)));
    for stage in &a.time.stages {
        let Act::Login { preload, .. } = stage.act() else { continue };
        let trips = trips.get(&stage.index).map_or(&[][..], Vec::as_slice);
        let troubled =
            trips.iter().any(|trip| !trip.genuine && trip.fate != Fate::Unheard || trip.until > stage.last);
        let taken_over = a.owners.changed(stage.world.notebook, stage.first - 1, stage.last);
        if !stage.world.line_up() || stage.world.storage_full || troubled || (taken_over && !stage.done()) {
            continue;
        }
        let stored =
            a.store.kept_on(stage.world.notebook).filter(|(_, slot)| !slot.at(stage.last).is_empty());
        let mut settled: HashSet<_> = stored.map(|(request, _)| request.key()).collect();
        // The backend does not have it, or the worker was given it and dropped it, which is the strategy's fault.
        settled.extend(trips.iter().filter(|trip| trip.fate == Fate::Failed).map(|trip| trip.request.key()));
        let dropped = reads
            .get(&stage.index)
            .into_iter()
            .flatten()
            .filter(|read| read.backend == Backend::Answered && read.nothing_stored());
        settled.extend(dropped.map(|read| read.call.request.key()));

        t.arose(Level::Ui);
        let missing: Vec<_> = preload.iter().filter(|url| !settled.contains(url.as_str())).collect();
        if let Some(url) = missing.first() {
            let expected =
                format!("all {} things that the district needs are stored after login", preload.len());
            t.found(
                Level::Ui,
                At::Step(stage.index),
                Some(url),
                expected,
                format!("the store lacks {} of them, such as {url}", missing.len()),
            );
        }
    }
}

fn same_user(a: &Analysis, t: &mut Tally) {
    t.needs("a second start of the application for the same user");
    let occasions = occasions(a);
    let mut used = HashSet::new();
    for stage in a.time.stages.iter().filter(|stage| stage.loads_page()) {
        if !used.insert(stage.world.notebook) && occasions[stage.index] == Occasion::Returning {
            t.arose(Level::Ui);
        }
    }
    find_removals(a, t, &occasions, Occasion::Returning);
}

fn other_user(a: &Analysis, t: &mut Tally) {
    t.needs("another user's login on the same notebook");
    for handover in &a.owners.handovers {
        let stage = a.time.stage(handover.moment);
        if !stage.loads_page() || stage.world.storage_full {
            continue;
        }
        t.arose(Level::Ui);
        let left = a.store.kept_on(handover.notebook).filter(|(request, slot)| {
            let (before, after) = (slot.at(stage.first - 1), slot.at(stage.last));
            let saved = after
                .unsent()
                .filter_map(|entry| a.saves.holding(handover.notebook, request, data(entry), stage.last));
            !after.is_empty()
                && (std::ptr::eq(before, after)
                    || saved.into_iter().any(|save| save.user != Some(handover.to)))
        });
        let left: Vec<_> = left.map(|(request, _)| request).collect();
        if let Some(request) = left.first() {
            let expected = format!("the store is emptied when {} follows {}", handover.to, handover.from);
            let seen =
                format!("{} of the old entries are still there, such as {}", left.len(), request.resource());
            t.found(Level::Ui, At::Step(stage.index), Some(&request.url), expected, seen);
        }
    }

    // Until the backend has named the new user, only a tab that is just starting can be expected to hold back.
    let known_by = |notebook, since, moment| {
        let stage = a.time.stage(moment);
        let starting = stage.loads_page() && a.time.screen(moment).tabs <= 1;
        a.owners.changed(notebook, since, if starting { stage.last } else { moment - 1 })
    };
    for (save, trip) in a.resends() {
        if let Some(user) =
            trip.user.filter(|user| Some(*user) != save.user && known_by(save.notebook, save.from, trip.from))
        {
            let expected = "nothing of the last user is sent".to_owned();
            t.about_save(
                save,
                At::Event(trip.event),
                expected,
                format!("{save} was sent in the session of {user}"),
            );
        }
    }
    for read in a.reads.iter().filter(|read| read.without_backend()) {
        let (call, user) = (read.call, a.time.world(read.call.from).user);
        let told = call.data().filter(|told| !told.is_empty());
        let save = told.and_then(|told| a.saves.holding(read.notebook, call.request, told, call.from));
        if let Some(save) =
            save.filter(|save| save.user != user && known_by(save.notebook, save.from, call.from))
        {
            t.about_read(
                read,
                "nothing of the last user is shown".to_owned(),
                format!("the page got {save}"),
            );
        }
    }
}
