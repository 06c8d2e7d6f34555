//! The three strategies, and reads that fail.

use std::collections::HashMap;

use super::{At, Rule, Tally};
use crate::{
    checks::analysis::{Analysis, Backend, Read, RequestExt, State, data},
    history::{Act, Asker, Level, Payload, Request, Strategy},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "offline-first.hit",
        "Strategien",
        "By default, a read of something stored is answered from the store, and the backend is not \
             asked.",
        "Standardmäßig wird Gespeichertes aus dem Speicher gelesen, ohne das Backend zu fragen.",
        hit,
    )
    .reading_the_store(),
    Rule::concept(
        "offline-first.miss",
        "Strategien",
        "With nothing stored, a read goes to the backend, and its answer is stored clean.",
        "Ist nichts gespeichert, wird das Backend gefragt und seine Antwort als synchronisiert \
             abgelegt.",
        miss,
    )
    .reading_the_store(),
    Rule::concept(
        "online-first.fresh",
        "Beispieldaten pro Offline-Strategie",
        "An ONLINE_FIRST read asks the backend first; new data is stored and returned.",
        "ONLINE_FIRST fragt zuerst das Backend; neue Daten werden gespeichert und zurückgegeben.",
        fresh,
    )
    .reading_the_store(),
    Rule::concept(
        "online-first.fallback",
        "Beispieldaten pro Offline-Strategie",
        "When an ONLINE_FIRST read fails, the stored entry is returned.",
        "Scheitert eine ONLINE_FIRST-Anfrage, wird der gespeicherte Eintrag zurückgegeben.",
        fallback,
    )
    .reading_the_store(),
    Rule::concept(
        "online-only.unstored",
        "Strategien",
        "An ONLINE_ONLY request is not stored, not answered from the store and not sent again \
             later.",
        "Eine ONLINE_ONLY-Anfrage wird weder gespeichert noch aus dem Speicher beantwortet noch \
             später nachgesendet.",
        unstored,
    )
    .reading_the_store(),
    Rule::concept(
        "read.failure",
        "Ist offline oder ein Fehler ist aufgetreten",
        "A read that failed leaves the store as it was.",
        "Eine gescheiterte Leseanfrage lässt den Speicher unverändert.",
        failure,
    )
    .reading_the_store(),
];

fn by_strategy<'r, 'a, 'h>(
    a: &'r Analysis<'a, 'h>,
    strategy: Strategy,
) -> impl Iterator<Item = &'r Read<'a, 'h>> {
    a.reads.iter().filter(move |read| read.strategy == strategy)
}

fn hit(a: &Analysis, t: &mut Tally) {
    t.needs("an OFFLINE_FIRST read of something stored");
    for read in by_strategy(a, Strategy::OfflineFirst)
        .filter(|read| read.stored().is_some() && !read.repeats_a_failure())
    {
        let expected = format!("{} is answered from the store", read.call.request.resource());
        // An application may refresh its data while it starts.
        let refresh = read.call.by == Asker::Application && a.time.stage(read.call.from).loads_page();
        if read.asked_backend && !refresh {
            t.about_read(read, expected, "the backend was asked".to_owned());
        } else if read.backend == Backend::NotAsked && read.call.data().is_none() {
            t.about_read(read, expected, format!("the page got {}", read.call.told()));
        } else if read.backend == Backend::NotAsked {
            t.arose(read.call.level());
        }
    }
}

fn miss(a: &Analysis, t: &mut Tally) {
    t.needs("an OFFLINE_FIRST read of something not yet stored");
    for read in by_strategy(a, Strategy::OfflineFirst).filter(|read| read.before.is_empty() && !read.written)
    {
        if read.backend == Backend::Answered {
            t.arose(read.call.level());
            takes_the_answer(a, t, read);
        } else if read.nothing_stored() {
            asks_the_backend(a, t, read);
        }
    }
}

fn fresh(a: &Analysis, t: &mut Tally) {
    t.needs("an ONLINE_FIRST read of something that has changed at the backend");
    for read in by_strategy(a, Strategy::OnlineFirst)
        .filter(|read| !read.written && !read.states().any(State::is_dirty))
    {
        if read.backend == Backend::Answered {
            if read.stored().is_some_and(|entry| !read.is_fetched(data(entry))) {
                t.arose(read.call.level());
            }
            takes_the_answer(a, t, read);
        } else {
            asks_the_backend(a, t, read);
        }
    }
}

fn asks_the_backend(a: &Analysis, t: &mut Tally, read: &Read) {
    if read.backend == Backend::NotAsked && a.calm(read.call.from) {
        let seen = format!("the line was good, yet no request arrived; the page got {}", read.call.told());
        t.about_read(read, format!("the backend is asked for {}", read.call.request.resource()), seen);
    }
}

/// The backend's answer goes to the page and into the store.
fn takes_the_answer<'h>(a: &Analysis<'_, 'h>, t: &mut Tally, read: &Read<'_, 'h>) {
    let Some(answer) = read.fetches.first().and_then(|trip| trip.data()) else { return };
    let (call, resource) = (read.call, read.call.request.resource());
    if a.time.world(call.from).storage_full || a.time.world(call.until).storage_full {
        return;
    }
    if !call.data().is_some_and(|told| read.is_fetched(told)) {
        let expected = format!("the page gets the backend's {resource}: {answer}");
        return t.about_read(read, expected, format!("the page got {}", call.told()));
    }
    // How other types than JSON are packed is the client's affair, as long as store.replay holds.
    let stands_for_it = |state: &State| {
        let is_new =
            || !std::ptr::eq(state, read.before) && state.entry().map(data) != read.before.entry().map(data);
        let fits = |held| read.is_fetched(held) || (!matches!(answer, Payload::Json(_)) && is_new());
        !state.is_dirty() && state.entry().is_some_and(|entry| fits(data(entry)))
    };
    let handed_over = a.owners.changed(read.notebook, call.from - 1, call.until);
    if !read.states().any(stands_for_it) && !a.store.misfiled.contains_key(answer) && !handed_over {
        t.about_read(
            read,
            format!("the backend's {resource} is stored clean: {answer}"),
            a.describe(read.after()),
        );
    }
}

fn fallback(a: &Analysis, t: &mut Tally) {
    t.needs("an ONLINE_FIRST read of something stored while the backend fails");
    for read in by_strategy(a, Strategy::OnlineFirst) {
        let Some(entry) = read.stored() else { continue };
        if read.backend != Backend::Failed && (read.backend != Backend::NotAsked || a.calm(read.call.from)) {
            continue;
        }
        let saved = read.written
            || a.saves.holding(read.notebook, read.call.request, data(entry), read.call.from).is_some();
        // Whether a saved value or a file comes back intact is judged elsewhere.
        let elsewhere =
            |told: &Payload| !told.is_empty() && (saved || !matches!(data(entry), Payload::Json(_)));
        // What the failed read itself put into the store does not count.
        let kept = |told: &Payload| told == data(entry) || (read.written && read.is_stored(told));
        if read.call.data().is_some_and(|told| kept(told) || elsewhere(told)) {
            t.arose(read.call.level());
        } else {
            let expected = format!("the stored {}: {}", read.call.request.resource(), data(entry));
            t.about_read(read, expected, format!("the page got {}", read.call.told()));
        }
    }
}

fn unstored(a: &Analysis, t: &mut Tally) {
    t.needs("an ONLINE_ONLY request");
    // A client may keep the user record to start offline.
    let slots = a
        .store
        .slots()
        .filter(|(_, request, _)| request.strategy() == Strategy::OnlineOnly && request.resource() != "user");
    for (_, request, slot) in slots {
        if let Some(state) = slot.settled().find(|state| !state.is_empty()) {
            let expected = format!("{} is never stored", request.resource());
            t.found(Level::Ui, At::Event(state.event), Some(&request.url), expected, a.describe(state));
        }
    }
    for read in by_strategy(a, Strategy::OnlineOnly) {
        t.arose(read.call.level());
        if read.without_backend() && read.call.data().is_some_and(|told| !told.is_empty()) {
            let expected = format!("only the backend answers a request for {}", read.call.request.resource());
            t.about_read(read, expected, format!("it gave no answer, yet the page got {}", read.call.told()));
        }
    }

    // A new heartbeat looks like an old one, so a worker may send those whenever it likes.
    let one_off = |request: &Request| {
        request.is_write() && request.strategy() == Strategy::OnlineOnly && request.resource() != "lastseen"
    };
    let mut asked = a.traffic.calls.iter().filter(|call| call.by_page() && one_off(call.request)).peekable();
    let mut wanted_until = HashMap::new();
    for trip in a.traffic.trips.iter().filter(|trip| one_off(trip.request)) {
        while let Some(call) = asked.next_if(|call| call.from <= trip.from) {
            let until = wanted_until.entry(call.request.key()).or_insert(call.until);
            *until = call.until.max(*until);
        }
        let leaving = *a.time.stage(trip.from).act() == Act::Logout && trip.origin.is_none();
        if wanted_until.get(trip.request.key()).is_some_and(|until| *until < trip.from) && !leaving {
            let expected = format!("{} is sent when the page asks, or never", trip.request.resource());
            let seen = "it was sent again later".to_owned();
            t.found(Level::Ui, At::Event(trip.event), Some(&trip.request.url), expected, seen);
        }
    }
}

fn failure(a: &Analysis, t: &mut Tally) {
    t.needs("a read that fails");
    for read in a.reads.iter().filter(|read| read.call.request.is_stored() && !read.written) {
        let offline = read.backend == Backend::NotAsked && read.nothing_stored() && !a.calm(read.call.from);
        let stage = a.time.stage(read.call.until);
        if (read.backend != Backend::Failed && !offline)
            || a.owners.changed(read.notebook, stage.first - 1, stage.last)
        {
            continue;
        }
        t.arose(read.call.level());
        let kept = match (read.before.entry(), read.after().entry()) {
            (Some(before), Some(after)) => data(before) == data(after),
            (None, after) => after.is_none(),
            (Some(_), None) => !matches!(stage.act(), Act::Read { .. }),
        };
        if !kept {
            let expected = format!(
                "the failed read of {} changes nothing: {}",
                read.call.request.resource(),
                a.describe(read.before)
            );
            t.about_read(read, expected, a.describe(read.after()));
        }
    }
}
