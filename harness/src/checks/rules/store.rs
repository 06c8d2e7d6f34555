//! What an entry is, and how it is found.

use std::collections::{BTreeSet, HashMap};

use super::{At, Rule, Tally, occasions::mistimed};
use crate::{
    checks::analysis::{Analysis, Backend, Fate, Read, RequestExt, State, data, essence, group, is_success},
    history::{Act, Asker, Entry, Level, Payload, Reply, Strategy},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "api.same-url",
        "Anforderungen an die REST-Schnittstellen",
        "Each kind of object is read and written at one URL; only the method differs.",
        "Jede Objektart wird unter einer einzigen URL gelesen und geschrieben; nur die Methode \
             unterscheidet sich.",
        same_url,
    ),
    Rule::concept(
        "store.key",
        "Umgesetztes Verhalten",
        "The URL alone identifies an entry, and a later request to it replaces the value.",
        "Allein die URL bestimmt einen Eintrag; eine spätere Anfrage an sie ersetzt den Wert.",
        key,
    ),
    Rule::concept(
        "store.fields",
        "Beispieleintrag in der IndexedDB",
        "Every entry holds the payload, its content type, the dirty flag, a timestamp and the \
             status.",
        "Jeder Eintrag enthält Nutzdaten, Inhaltstyp, dirty-Kennzeichen, Zeitstempel und Status.",
        fields,
    )
    .reading_the_store(),
    Rule::concept(
        "store.replay",
        "Beispieleintrag in der IndexedDB",
        "An answer from the store has the payload and content type that were stored, be it JSON, \
             CSV, PDF or an empty 204.",
        "Eine Antwort aus dem Speicher hat dieselben Nutzdaten und denselben Inhaltstyp wie das \
             Gespeicherte, ob JSON, CSV, PDF oder ein leeres 204.",
        replay,
    )
    .reading_the_store(),
];

fn same_url(a: &Analysis, t: &mut Tally) {
    t.needs("an object that the application both reads and writes");
    let own = || a.traffic.calls.iter().filter(|call| call.by_page() && call.by == Asker::Application);
    let reads = own().filter(|call| call.request.is_read());
    let read_at: HashMap<_, BTreeSet<_>> =
        group(reads.map(|call| (call.request.key(), call.request.url.as_str())))
            .into_iter()
            .map(|(key, urls)| (key, urls.into_iter().collect()))
            .collect();
    let mismatch = |t: &mut Tally, event, written: &str, read: &str| {
        let expected = "one URL for reading and for writing".to_owned();
        t.found(
            Level::Ui,
            At::Event(event),
            Some(written),
            expected,
            format!("it is read at {read} and written at {written}"),
        );
    };
    for save in &a.saves.all {
        let Some(urls) = read_at.get(save.request.key()) else { continue };
        match urls.iter().find(|url| **url != save.request.url) {
            None => t.arose(save.level),
            Some(read) if save.level == Level::Ui => mismatch(t, a.call(save).event, &save.request.url, read),
            Some(_) => {}
        }
    }
    // A form that posts to a URL of its own invention.
    for call in own().filter(|call| call.request.is_write() && call.request.target.is_none()) {
        let stage = a.time.stage(call.from);
        if let Act::Save { url, .. } = stage.act()
            && a.saves
                .latest(stage.world.notebook, url, stage.last)
                .is_none_or(|save| save.step != stage.index)
        {
            mismatch(t, call.event, &call.request.url, url);
        }
    }
}

fn key(a: &Analysis, t: &mut Tally) {
    t.needs("a save to a URL that already has an entry");
    for save in &a.saves.all {
        let (slot, body) = (a.slot(save), &save.request.body);
        let Some(attempt) = a.attempt(save) else { continue };
        let (before, after) = (slot.at(save.from - 1), slot.at(attempt.settled));
        let filed = slot
            .during(save.from, attempt.settled)
            .flat_map(State::records)
            .any(|entry| save.is(data(entry)));
        if let Some((event, key)) = a.store.misfiled.get(body).filter(|_| !filed) {
            t.about_save(
                save,
                At::Event(*event),
                format!("{save} is filed under its URL"),
                format!("its key is {key:?}"),
            );
        } else if filed && before.entry().is_some() && after.entry().is_some_and(|entry| save.is(data(entry)))
        {
            t.arose(save.level);
        }
    }
    for (_, request, slot) in a.store.slots() {
        if let Some(state) = slot.settled().find(|state| state.entries.len() > 1) {
            let keys: Vec<_> = state.entries.iter().map(|(key, _)| key).collect();
            let expected = format!("one entry for {}", request.resource());
            t.found(
                Level::Request,
                At::Event(state.event),
                Some(&request.url),
                expected,
                format!("there are entries under {keys:?}"),
            );
        }
    }
}

fn fields(a: &Analysis, t: &mut Tally) {
    for (_, request, slot) in a.store.slots().filter(|(_, request, _)| request.is_stored()) {
        for state in slot.settled() {
            let Some(entry) = state.entry() else { continue };
            let level = match a.time.stage(state.moment).act() {
                Act::Save { level, .. } | Act::Read { level, .. } => *level,
                _ => Level::Ui,
            };
            t.arose(level);
            let empty = data(entry).is_empty();
            let lacks = [
                (
                    "payload",
                    entry.data.is_none() && entry.content_type.is_some() && entry.status == Some(200),
                ),
                ("content type", entry.content_type.is_none() && !empty),
                ("dirty flag", entry.dirty.is_none()),
                ("timestamp", entry.timestamp.is_none()),
                ("status", entry.status.is_none() && !state.is_dirty()),
            ];
            let lacks: Vec<_> = lacks.iter().filter(|(_, lacks)| *lacks).map(|(field, _)| *field).collect();
            let wrong = if !lacks.is_empty() {
                Some(format!("it has no {}", lacks.join(" and no ")))
            } else if let Some(status) = entry.status.filter(|status| *status < 100 && !state.is_dirty()) {
                Some(format!("it is clean, and its status is {status}"))
            } else {
                entry.timestamp.and_then(|timestamp| mistimed(a, timestamp, 1, state.moment))
            };
            if let Some(seen) = wrong {
                let expected = format!("the entry for {} has all five fields", request.resource());
                t.found(level, At::Event(state.event), Some(&request.url), expected, seen);
            }
        }
    }
}

fn replay(a: &Analysis, t: &mut Tally) {
    t.needs("a read that is answered from the store");
    for read in
        a.reads.iter().filter(|read| read.call.request.is_stored() && read.without_backend() && !read.written)
    {
        let Some(entry) =
            read.stored().filter(|_| read.slot.commits(read.call.from, read.call.until).is_empty())
        else {
            continue;
        };
        let saved = a.saves.holding(read.notebook, read.call.request, data(entry), read.call.from);
        let original = original(a, read, entry).filter(|_| saved.is_none());
        let payload = original.and_then(|reply| reply.body.as_ref()).unwrap_or(data(entry));
        let content_type =
            original.map_or(&entry.content_type, |reply| &reply.content_type).as_deref().map(essence);
        let expected = format!("the stored {}: {payload}", read.call.request.resource());
        let answered_as = read.call.reply.and_then(|reply| reply.content_type.as_deref()).map(essence);
        match read.call.data() {
            Some(answer)
                if answer == payload
                    && !payload.is_empty()
                    && content_type.is_some()
                    && answered_as != content_type =>
            {
                let name = |content_type: Option<String>| content_type.unwrap_or_else(|| "none".to_owned());
                let seen = format!("the page got content type {}", name(answered_as));
                t.about_read(read, format!("content type {}", name(content_type)), seen);
            }
            Some(answer) if answer == payload => t.arose(read.call.level()),
            // A wrong saved value is write.read-back's, and no JSON at all is the strategy's.
            _ if saved.is_some() || read.repeats_a_failure() => {}
            None if matches!(payload, Payload::Json(_)) => {}
            None if read.strategy == Strategy::OfflineFirst && read.backend == Backend::Failed => {}
            _ => t.about_read(read, expected, format!("the page got {}", read.call.told())),
        }
    }
}

/// The backend's answer that this entry was made from, so that damage done in storing it shows too.
fn original<'h>(a: &Analysis<'_, 'h>, read: &Read<'_, 'h>, entry: &'h Entry) -> Option<&'h Reply> {
    let commits = read.slot.commits(1, read.call.from - 1);
    let same = commits
        .iter()
        .rev()
        .take_while(|state| state.current().is_some_and(|other| data(other) == data(entry)));
    let moment = same.last()?.moment;
    let fetches: Vec<_> = a
        .fetches(read.notebook, read.call.request, moment, moment)
        .filter(|trip| trip.until == moment)
        .collect();
    let written = a.saves.active(read.notebook, read.call.request, moment, moment).next().is_some();
    let usable = !written && fetches.iter().all(|trip| trip.fate == Fate::Succeeded);
    let fetch = fetches.iter().find(|trip| trip.data() == Some(data(entry))).or(fetches.first());
    fetch?.reply.filter(|reply| usable && is_success(reply.status))
}
