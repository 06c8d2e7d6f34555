//! Saving, with and without a working backend.

use super::{At, Rule, Tally, occasions::mistimed};
use crate::{
    checks::analysis::{Analysis, Attempt, Backend, End, Fate, RequestExt, Save, State, data, group},
    history::{Act, Level, Sign},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "write.online",
        "Ist online und kein Fehler tritt auf",
        "A write is passed on unchanged, and once the backend has taken it, the data sent is stored \
             clean.",
        "Ein Schreibzugriff wird unverändert weitergeleitet; nimmt das Backend ihn an, werden die \
             gesendeten Daten als synchronisiert gespeichert.",
        online,
    )
    .reading_the_store(),
    Rule::concept(
        "write.masked",
        "Ist offline oder ein Fehler ist aufgetreten",
        "The page does not notice that a write failed.",
        "Die Seite merkt nicht, dass ein Schreibzugriff gescheitert ist.",
        masked,
    ),
    Rule::concept(
        "write.dirty",
        "Ist offline oder ein Fehler ist aufgetreten",
        "A write that failed is stored dirty, with the time of the attempt.",
        "Ein gescheiterter Schreibzugriff wird als dirty gespeichert, mit dem Zeitpunkt des \
             Versuchs.",
        dirty,
    )
    .reading_the_store(),
    Rule::concept(
        "write.read-back",
        "Beispieleintrag in der IndexedDB",
        "A read gives the value last saved, whether or not it has been sent.",
        "Lesen liefert den zuletzt gespeicherten Wert, ob schon übertragen oder nicht.",
        read_back,
    )
    .reading_the_store(),
];

/// Saves whose first attempt nothing else interfered with. Races are the safety requirements' affair.
fn undisturbed<'r, 'h>(a: &'r Analysis<'_, 'h>) -> impl Iterator<Item = (&'r Save<'h>, Attempt<'r, 'h>)> {
    let attempts =
        a.saves.all.iter().filter(|save| !save.local_only).filter_map(|save| Some((save, a.attempt(save)?)));
    attempts.filter(|(save, attempt)| {
        let read_meanwhile = a.fetches(save.notebook, save.request, save.from, attempt.settled).any(|trip| {
            trip.until <= attempt.settled && (trip.from != save.from || trip.event > a.call(save).event)
        });
        let misfiled = a.store.misfiled.contains_key(&save.request.body)
            && a.stored_save(save, a.slot(save).at(attempt.settled)).is_none();
        !a.saves.raced(save, save.from, attempt.settled) && !read_meanwhile && !misfiled
    })
}

fn place(a: &Analysis, save: &Save) -> At {
    At::Event(a.call(save).event)
}

fn online(a: &Analysis, t: &mut Tally) {
    t.needs("a save that the backend takes");
    let unknown = a
        .traffic
        .trips
        .iter()
        .enumerate()
        .filter(|(index, trip)| trip.request.is_write() && a.saves.carried_by(*index).is_none());
    let strays = group(unknown.map(|(_, trip)| ((trip.from, trip.request.key()), trip)));
    for (save, attempt) in undisturbed(a) {
        let (call, after) = (a.call(save), a.slot(save).at(attempt.settled));
        let unchanged = format!("{save} is passed on unchanged: {}", save.request.body);
        if attempt.trips.is_empty() {
            // A client with a backlog may queue the save behind it.
            let backlog = a.spells.open(save.notebook, save.from - 1).next().is_some();
            if let Some(strays) = strays.get(&(save.from, save.request.key())) {
                t.about_save(
                    save,
                    At::Event(strays[0].event),
                    unchanged,
                    format!("it went out as {}", strays[0].request.body),
                );
            } else if a.calm(save.from) && !backlog {
                t.about_save(
                    save,
                    place(a, save),
                    unchanged,
                    "the line was good, yet nothing was sent".to_owned(),
                );
            }
        } else if let Some(trip) = attempt.trips.iter().find(|trip| {
            trip.request.method != save.request.method
                || (trip.rejected() || trip.reply.is_some_and(|reply| reply.status == 415))
                    && trip.genuine
                    && trip.request.content_type() != save.request.content_type()
        }) {
            let seen = format!(
                "it went out as {} with content type {:?}",
                trip.request.method,
                trip.request.content_type().unwrap_or_default()
            );
            t.about_save(save, At::Event(trip.event), unchanged, seen);
        } else if attempt.fate == Fate::Succeeded {
            t.arose(save.level);
            if !call.succeeded() {
                let expected = format!("the page hears that the backend took {save}");
                t.about_save(save, place(a, save), expected, format!("the page got {}", call.told()));
            } else if after.is_dirty() || !after.entry().is_some_and(|entry| save.is(data(entry))) {
                t.about_save(
                    save,
                    place(a, save),
                    format!("{save} is stored clean: {}", save.request.body),
                    a.describe(after),
                );
            }
        }
    }
}

fn masked(a: &Analysis, t: &mut Tally) {
    t.needs("a save that fails");
    for save in &a.saves.all {
        let Some(attempt) = a.attempt(save).filter(|attempt| attempt.fate == Fate::Failed) else { continue };
        let call = a.call(save);
        t.arose(save.level);
        let expected = format!("the page is told that {save} succeeded");
        // Telling the user of an entry that can never be sent is the remedy for hazard.rejected-entry.
        let form = matches!(a.time.stage(save.from).act(), Act::Save { level: Level::Ui, .. });
        let alarms = form
            && a.time.appears(Sign::Error, save.until, save.until)
            && !attempt.trips.iter().any(|trip| trip.rejected());
        if !call.succeeded() {
            t.about_save(save, place(a, save), expected, format!("the page got {}", call.told()));
        } else if alarms && !a.time.screen(save.until).shows(Sign::Saved) {
            t.about_save(save, place(a, save), expected, "the form shows an error".to_owned());
        }
    }
}

fn dirty(a: &Analysis, t: &mut Tally) {
    t.needs("a save that fails");
    for (save, attempt) in undisturbed(a).filter(|(_, attempt)| attempt.fate == Fate::Failed) {
        let after = a.slot(save).at(attempt.settled);
        // A client that stores first may have sent it successfully by another route meanwhile.
        if a.trips_during(save, save.from, attempt.settled).any(|trip| trip.fate != Fate::Failed) {
            continue;
        }
        t.arose(save.level);
        // The unsent record first, as an older one may hold the same value. An outbox may leave the time to the entry.
        let records = after.unsent().chain(after.records());
        let timestamp = records.filter(|entry| save.is(data(entry))).find_map(|entry| entry.timestamp);
        let holds_it = |state: &State| state.unsent().any(|entry| save.is(data(entry)));
        let objection = if holds_it(after) && holds_it(a.slot(save).at(save.from - 1)) {
            // A value that was unsent already may keep its first time.
            None
        } else if holds_it(after) {
            timestamp.map_or(Some("it has no timestamp".to_owned()), |timestamp| {
                mistimed(a, timestamp, save.from, attempt.settled)
            })
        } else {
            Some(a.describe(after))
        };
        if let Some(seen) = objection {
            let expected =
                format!("{save} is stored dirty, with the time of the attempt: {}", save.request.body);
            t.about_save(save, place(a, save), expected, seen);
        }
    }
}

fn read_back(a: &Analysis, t: &mut Tally) {
    t.needs("a read of something that was saved");
    for read in &a.reads {
        let (call, request) = (read.call, read.call.request);
        let Some(save) = a.saves.latest(read.notebook, request.key(), call.from - 1) else { continue };
        let holds = |state: &State| state.current().is_some_and(|entry| save.is(data(entry)));
        let overwritten =
            a.spells.of(save).is_some_and(|spell| spell.end == End::ByRead && spell.until <= call.until);
        let may_refresh = read.backend == Backend::Answered && !read.states().all(State::is_dirty);
        let settled = save.confirmed && save.until < call.from && save.replaced > call.until;
        if !settled
            || !read.states().all(holds)
            || overwritten
            || !(read.without_backend() || read.backend == Backend::Answered)
        {
            continue;
        }
        if call.data().is_some_and(|told| save.is(told)) {
            t.arose(call.level().min(save.level));
        } else if !may_refresh {
            let older =
                call.data().and_then(|told| a.saves.holding(read.notebook, request, told, call.until));
            let seen = format!("the page got {}", older.map_or_else(|| call.told(), Save::to_string));
            t.about_read(read, format!("{save}: {}", save.request.body), seen);
        }
    }
}
