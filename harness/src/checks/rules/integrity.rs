//! What races and false answers must not do to the store.

use super::{At, Rule, Tally};
use crate::{
    checks::analysis::{
        Analysis, Backend, End, Fate, Moment, OverwriteCause, RequestExt, Save, data, is_html,
    },
    history::{Level, Payload, Strategy},
};

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.read-honest",
        "A read that fails with nothing stored is not passed off as a success.",
        "Eine gescheiterte Leseanfrage ohne gespeicherten Eintrag wird nicht als Erfolg ausgegeben.",
        read_honest,
    )
    .reading_the_store(),
    Rule::safety(
        "safe.clean-means-stored",
        "A write turns clean only if the backend took it. A login or portal page is neither a \
             success nor data.",
        "Ein Schreibzugriff gilt nur als synchronisiert, wenn das Backend ihn angenommen hat. Eine \
             Anmelde- oder Portalseite ist weder Erfolg noch Datum.",
        clean_means_stored,
    )
    .reading_the_store(),
    Rule::safety(
        "safe.write-during-sync",
        "A value saved while an older one is on its way is kept, and the older one is not sent \
             after it.",
        "Ein Wert, der gespeichert wird, während ein älterer unterwegs ist, bleibt erhalten, und \
             der ältere wird nicht nach ihm gesendet.",
        write_during_sync,
    )
    .reading_the_store(),
    Rule::safety(
        "safe.dirty-survives-read",
        "No read replaces a write that has not been sent.",
        "Keine Leseanfrage überschreibt einen noch nicht übertragenen Schreibzugriff.",
        dirty_survives_read,
    )
    .reading_the_store(),
];

fn read_honest(a: &Analysis, t: &mut Tally) {
    t.needs("a read that fails with nothing stored");
    let reads = a.reads.iter().filter(|read| read.strategy != Strategy::Free && read.without_backend());
    for read in reads.filter(|read| read.before.is_empty() && !read.written) {
        let (call, request) = (read.call, read.call.request);
        // What the backend once said, or the user saved, may be kept somewhere else, but is no invention.
        let known = |told| {
            a.was_served(request, told, call.until)
                || a.saves.holding(read.notebook, request, told, call.until).is_some()
        };
        match call.data() {
            None => t.arose(call.level()),
            Some(told) if known(told) => {}
            Some(_) => {
                let expected = format!("the page learns that {} could not be read", request.resource());
                t.about_read(read, expected, format!("the page got {}", call.told()));
            }
        }
    }
}

fn clean_means_stored(a: &Analysis, t: &mut Tally) {
    t.needs("a login or portal page in place of the backend's answer");
    let untaken = |save: &Save, moment| {
        !save.local_only && !a.applied_by(save, moment) && a.trips(save).all(|trip| trip.fate != Fate::Faked)
    };
    for (notebook, request, slot) in a.store.slots() {
        let mut before = None;
        for state in slot.settled().filter(|state| !state.is_dirty()) {
            let (Some(held), moment) = (state.entry().map(data), state.moment) else { continue };
            if before.replace(held) == Some(held) || a.was_served(request, held, moment) {
                continue;
            }
            let save = a.saves.holding(notebook, request, held, moment);
            let raced = |save| a.spells.of(save).is_some_and(|spell| spell.end == End::ByOlderSave);
            let mut fetches = a.fetches(notebook, request, moment, moment);
            if let Some(save) = save.filter(|save| untaken(save, moment) && !raced(save)) {
                let seen = format!("it is clean, though {}", last_try(a, save, moment));
                t.about_save(
                    save,
                    At::Event(state.event),
                    format!("{save} stays dirty until the backend has it"),
                    seen,
                );
            } else if save.is_none()
                && matches!(held, Payload::Text(_))
                && fetches.any(|trip| trip.fate == Fate::Deceived)
            {
                let expected = format!("a login or portal page is not stored as {}", request.resource());
                t.found(
                    Level::Request,
                    At::Event(state.event),
                    Some(&request.url),
                    expected,
                    a.describe(state),
                );
            }
        }
    }
    for save in &a.saves.all {
        let Some(attempt) = a.attempt(save).filter(|attempt| attempt.fate == Fate::Deceived) else {
            continue;
        };
        t.arose(save.level);
        if save.confirmed
            && untaken(save, attempt.settled)
            && save.replaced > attempt.settled
            && a.spells.of(save).is_none()
        {
            let expected = format!("{save} is kept dirty, as it met a login or portal page");
            t.about_save(
                save,
                At::Event(a.call(save).event),
                expected,
                a.describe(a.slot(save).at(attempt.settled)),
            );
        }
    }
    a.resends().filter(|(_, trip)| trip.fate == Fate::Deceived).for_each(|(save, _)| t.arose(save.level));
    for read in
        a.reads.iter().filter(|read| read.backend == Backend::Deceived && read.call.request.is_stored())
    {
        t.arose(read.call.level());
        let shown = read.call.reply.is_some_and(is_html)
            && read.call.data().is_some_and(|told| !read.is_stored(told));
        if let Some(entry) = read.stored().filter(|_| shown) {
            let expected = format!("the stored {}: {}", read.call.request.resource(), data(entry));
            t.about_read(read, expected, "the page got a login or portal page as its data".to_owned());
        }
    }
}

/// Why the backend lacks this save at this moment.
fn last_try(a: &Analysis, save: &Save, moment: Moment) -> String {
    let landings = a.ledger.before(save.request.key(), usize::MAX);
    let altered = landings.iter().find(|it| it.moment == moment && it.trip.is_some() && it.save.is_none());
    match (altered, a.trips_during(save, 0, moment).next()) {
        (Some(landing), _) => format!("what went out was another value: {}", landing.value),
        (None, Some(trip)) => format!("its last attempt met {}", trip.outcome()),
        (None, None) => "it was never sent".to_owned(),
    }
}

fn write_during_sync(a: &Analysis, t: &mut Tally) {
    t.needs("a save while an older value for the same URL is on its way");
    for older in &a.saves.all {
        let Some(save) = older.next.map(|next| &a.saves.all[next]).filter(|save| save.confirmed) else {
            continue;
        };
        let on_its_way = a.trips_during(older, save.from, save.from).any(|trip| trip.from < save.from);
        let in_line = a.spells.is_dirty(older, save.from - 1) && a.traffic.waiting(save.from - 1);
        if !on_its_way && !in_line {
            continue;
        }
        t.arose(save.level);
        let Some(attempt) = a.attempt(save).filter(|attempt| on_its_way && attempt.fate == Fate::Failed)
        else {
            continue;
        };
        if a.spells.of(save).is_none()
            && save.applied.is_none()
            && save.replaced > attempt.settled
            && !save.local_only
        {
            t.about_save(
                save,
                At::Event(a.call(save).event),
                format!("{save} is kept dirty"),
                a.describe(a.slot(save).at(attempt.settled)),
            );
        }
    }
    for spell in a.spells.all.iter().filter(|spell| spell.end == End::ByOlderSave) {
        let save = &a.saves.all[spell.save];
        let seen = format!("once an older value had been sent, {}", a.describe(a.slot(save).at(spell.until)));
        t.about_save(
            save,
            At::Event(spell.event),
            format!("{save} is kept dirty: {}", save.request.body),
            seen,
        );
    }
    // The same, for a newer value that is already clean.
    for (notebook, request, slot) in a.store.slots() {
        for state in slot.settled() {
            let (moment, before) = (state.moment, slot.at(state.moment - 1));
            let [Some(newer), Some(older)] = [before, state]
                .map(|state| a.saves.holding(notebook, request, data(state.current()?), moment))
            else {
                continue;
            };
            let read = a.fetches(notebook, request, moment, moment).next().is_some();
            if !older.may_replace(newer) && newer.confirmed && !before.is_dirty() && !read {
                t.about_save(
                    newer,
                    At::Event(state.event),
                    format!("the store keeps {newer}"),
                    format!("it went back to {older}"),
                );
            }
        }
    }
    for overwrite in
        a.ledger.overwrites.iter().filter(|overwrite| overwrite.cause == OverwriteCause::SentLater)
    {
        let (older, newer) = (overwrite.older, overwrite.newer);
        if older.notebook == newer.notebook && newer.confirmed && newer.until <= overwrite.trip.from {
            t.about_save(
                newer,
                At::Event(overwrite.trip.event),
                format!("nothing older follows {newer}"),
                format!("{older} was sent after it"),
            );
        }
    }
}

fn dirty_survives_read(a: &Analysis, t: &mut Tally) {
    t.needs("a read that the backend could answer while a write is unsent");
    for read in a.reads.iter().filter(|read| read.states().any(|state| state.is_dirty())) {
        let could = read.strategy == Strategy::OnlineFirst && a.time.world(read.call.from).line_up();
        if read.backend == Backend::Answered || (read.backend == Backend::NotAsked && could) {
            t.arose(read.call.level());
        }
    }
    for spell in a.spells.all.iter().filter(|spell| spell.end == End::ByRead) {
        let save = &a.saves.all[spell.save];
        let seen = format!("after a read, {}", a.describe(a.slot(save).at(spell.until)));
        t.about_save(
            save,
            At::Event(spell.event),
            format!("{save} is kept until it has been sent: {}", save.request.body),
            seen,
        );
    }
}
