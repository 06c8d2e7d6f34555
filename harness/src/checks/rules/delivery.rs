//! What reaches the backend and the paper.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Display;

use serde_json::Value;

use super::{At, Rule, Tally};
use crate::{
    checks::analysis::{Analysis, Arrival, Fate, Moment, Place, RequestExt, Save, Sending, Stage, is_html},
    history::{Act, Level, Meldung, Outcome, Payload, Sign, What},
    pattern,
};

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.no-lost-write",
        "In the end the backend holds the last confirmed save of every URL, or a later one.",
        "Am Ende hält das Backend zu jeder URL die zuletzt bestätigte Speicherung oder eine \
             spätere.",
        no_lost_write,
    ),
    Rule::safety(
        "safe.report-current",
        "No Ergebnismeldung reaches the backend ahead of a save that was confirmed before it.",
        "Keine Ergebnismeldung erreicht das Backend vor einer zuvor bestätigten Speicherung.",
        report_current,
    ),
    Rule::safety(
        "safe.send-honest",
        "The page is not told that an Ergebnismeldung went out unless it did.",
        "Der Seite wird eine Ergebnismeldung nur dann als gesendet gemeldet, wenn sie angekommen \
             ist.",
        send_honest,
    ),
    Rule::safety(
        "safe.print-current",
        "A printout shows the figures last saved.",
        "Ein Ausdruck zeigt die zuletzt gespeicherten Zahlen.",
        print_current,
    ),
];

fn no_lost_write(a: &Analysis, t: &mut Tally) {
    t.needs("a confirmed save and the closing phase");
    let entries = last_entries(a, a.time.last());
    for delivery in &a.ledger.deliveries {
        let save = delivery.save;
        // A form may save without a request from its page; then what was typed is judged instead.
        if entries.get(save.request.key()).is_some_and(|stage| stage.index > save.step) {
            continue;
        }
        match delivery.arrival {
            Arrival::Held => t.arose(save.level),
            Arrival::Excused => {}
            Arrival::Unknown => t.doubt(format!("the backend feigned success for {save}")),
            Arrival::Lost => report_loss(a, t, save),
        }
    }
    for (url, stage) in entries.into_iter().filter(|_| a.closed()) {
        let replaced = a
            .saves
            .all
            .iter()
            .rev()
            .take_while(|save| save.step > stage.index)
            .any(|save| save.request.key() == url);
        let delivery = a
            .ledger
            .deliveries
            .iter()
            .find(|delivery| delivery.save.request.key() == url && delivery.save.step == stage.index);
        let last = a.ledger.before(url, usize::MAX).last();
        let judged = match delivery {
            Some(delivery) => delivery.arrival != Arrival::Held,
            None => {
                !a.time.screen(stage.last).shows(Sign::Saved)
                    || a.owners.changed(stage.world.notebook, stage.first, a.time.last())
            }
        };
        let local = a.saves.latest(stage.world.notebook, url, stage.last).is_some_and(|save| save.local_only);
        if replaced || judged || local || last.is_some_and(|last| last.trip.is_none()) {
            continue;
        }
        let text = last.map(|last| whole_text(last.value)).unwrap_or_default();
        let held = numbers(&text);
        let missing = figures(stage).find(|figure| !held.contains(*figure));
        if let Some(figure) = missing.or_else(|| typed(stage).find(|time| lacks_time(&text, time))) {
            let expected = format!("the backend holds the {figure} that was entered {}", Place(stage.step));
            let seen =
                last.map_or_else(|| a.ledger.describe(url), |last| format!("it ends up with {}", last.value));
            t.found(Level::Ui, At::Step(stage.index), Some(url), expected, seen);
        }
    }
}

/// Points at where the store lost it, if that is known, and otherwise at the save.
pub fn report_loss(a: &Analysis, t: &mut Tally, save: &Save) {
    let key = save.request.key();
    let last = a.ledger.before(key, usize::MAX).last();
    let overwrite = last.filter(|_| save.applied.is_some());
    let dropped = a.spells.of(save).filter(|spell| spell.end.loses()).map(|spell| spell.event);
    let event = overwrite.map(|landing| landing.event).or(dropped).unwrap_or(a.call(save).event);
    let mut seen = a.ledger.describe(key);
    // Long values are cut short in a finding, perhaps before they differ.
    if let Some(landing) = last.filter(|last| last.save.is_none())
        && let (Payload::Json(saved), Payload::Json(held)) = (&save.request.body, landing.value)
        && let Some(difference) = first_difference(saved, held)
    {
        seen += &format!(", which has at {difference}");
    }
    t.about_save(save, At::Event(event), format!("the backend holds {save}: {}", save.request.body), seen);
}

/// As `/path: 3 in place of 4`.
fn first_difference(saved: &Value, held: &Value) -> Option<String> {
    let below = |name: &dyn Display, saved, held| Some(format!("/{name}{}", first_difference(saved, held)?));
    match saved {
        Value::Object(fields) if held.is_object() => {
            fields.iter().find_map(|(name, it)| below(name, it, &held[name]))
        }
        Value::Array(items) if held.is_array() => {
            (0usize..).zip(items).find_map(|(index, it)| below(&index, it, &held[index]))
        }
        _ => (saved != held).then(|| {
            let [held, saved] = [held, saved].map(|value| Payload::Json(value.clone()));
            format!(": {held} in place of {saved}")
        }),
    }
}

/// For each URL, the last step up to this moment that filled in its form without meeting an error.
fn last_entries<'r, 'h>(a: &'r Analysis<'_, 'h>, moment: Moment) -> BTreeMap<&'h str, &'r Stage<'h>> {
    let stages = a.time.stages.iter().take_while(|stage| stage.last <= moment);
    let accepted = stages.filter(|stage| stage.done() && !a.time.screen(stage.last).shows(Sign::Error));
    let entry = |stage: &'r Stage<'h>| match stage.act() {
        Act::Save { url, level: Level::Ui, .. } => Some((url.as_str(), stage)),
        _ => None,
    };
    accepted.filter_map(entry).collect()
}

fn typed<'h>(stage: &Stage<'h>) -> impl Iterator<Item = &'h str> {
    let typed = if let Act::Save { typed, .. } = stage.act() { typed.as_slice() } else { &[] };
    typed.iter().map(String::as_str)
}

/// Only the minutes count, since a client may send the time in another zone.
fn lacks_time(text: &str, typed: &str) -> bool {
    let Some(time) = pattern!(r"^\d\d?:(\d\d)$").captures(typed) else { return false };
    let mut held = pattern!(r"T\d\d:(\d\d)").captures_iter(text).peekable();
    held.peek().is_some() && held.all(|held| held[1] != time[1])
}

/// The counts typed in a step. They have three digits or more, so that they cannot be mistaken.
fn figures<'h>(stage: &Stage<'h>) -> impl Iterator<Item = &'h str> {
    typed(stage).filter(|text| text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn whole_text(payload: &Payload) -> String {
    match payload {
        Payload::Json(value) => value.to_string(),
        Payload::Text(text) => text.clone(),
        _ => String::new(),
    }
}

/// Every number in a text, whether or not it is written with thousands separators.
fn numbers(text: &str) -> HashSet<String> {
    let joined = text.replace(['.', ',', '\u{a0}', '\u{202f}'], "");
    let runs = [text, &joined].into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
    runs.map(str::to_owned).collect()
}

fn report_current(a: &Analysis, t: &mut Tally) {
    t.needs("an Ergebnismeldung after a save that had to wait");
    let objects: BTreeSet<_> = a.saves.all.iter().map(|save| save.request.key()).collect();
    for sending in &a.sendings {
        let (stage, notebook) = (sending.stage, sending.stage.world.notebook);
        let confirmed_before = |moment: Moment| {
            let last =
                objects.iter().filter_map(move |key| a.saves.latest_confirmed(notebook, key, moment - 1));
            last.filter(move |save| !save.local_only && !a.owners.changed(notebook, save.from, moment))
        };
        let had_to_wait = |save: &Save| !a.applied_by(save, save.until);
        if stage.step.outcome != Outcome::Unfinished && confirmed_before(stage.first).any(had_to_wait) {
            t.arose(Level::Ui);
        }
        for report in sending.trips.iter().filter(|trip| trip.applied.is_some() || trip.genuine) {
            let asked = sending.call.map_or(report.from, |call| call.from);
            // What the application notes about a failed send, after it, need not precede its replay.
            let entered = |save: &&Save| {
                save.until < asked || matches!(a.time.stages[save.step].act(), Act::Save { .. })
            };
            for save in
                confirmed_before(if sending.is_replay(report) { report.from } else { asked }).filter(entered)
            {
                if !a.ledger.reached(save, report.event) && a.trips(save).all(|trip| trip.fate != Fate::Faked)
                {
                    let expected = format!("{save} reaches the backend before the Ergebnismeldung");
                    t.about_save(
                        save,
                        At::Event(report.event),
                        expected,
                        "the Ergebnismeldung came first".to_owned(),
                    );
                }
            }
        }
    }
}

fn send_honest(a: &Analysis, t: &mut Tally) {
    t.needs("an Ergebnismeldung that does not get through");
    let first_accepted =
        a.sendings.iter().flat_map(|sending| &sending.trips).filter_map(|trip| trip.applied).min();
    for sending @ Sending { stage, call, trips, url } in &a.sendings {
        let end = match call {
            Some(call) if call.end.is_some() => call.until,
            None if stage.done() => stage.last,
            _ => continue,
        };
        let by_then = |event| a.time.moment(event) <= end;
        let went_out = trips.iter().any(|trip| trip.applied.is_some_and(by_then) || trip.fate == Fate::Faked);
        if went_out {
            continue;
        }
        let screen = a.time.screen(end);
        // The sign of an earlier Ergebnismeldung may still be there.
        let is_new = !first_accepted.is_some_and(by_then)
            || (!a.time.screen(stage.first - 1).shows(Sign::Sent) && a.client.signs.contains(&Sign::Error));
        let told = call.filter(|call| call.succeeded());
        let passed_through =
            told.and_then(|call| call.reply).is_some_and(|reply| reply.redirected || is_html(reply));
        let seen = if screen.shows(Sign::Error) {
            None
        } else if screen.shows(Sign::Sent) && is_new {
            Some("the page says that it was sent".to_owned())
        } else if passed_through {
            continue;
        } else {
            told.map(|call| format!("the page got {}", call.told()))
        };
        t.arose(Level::Ui);
        if let Some(seen) = seen {
            let cause = sending
                .trips
                .first()
                .map_or("it never left the notebook".to_owned(), |trip| format!("it met {}", trip.outcome()));
            t.found(
                Level::Ui,
                At::Step(stage.index),
                Some(url),
                format!("the user learns that the Ergebnismeldung failed: {cause}"),
                seen,
            );
        }
    }
}

fn print_current(a: &Analysis, t: &mut Tally) {
    t.needs("a printed Niederschrift whose counts were entered in the client's forms");
    let prints = |stage: &&Stage| matches!(stage.act(), Act::Print { .. }) && stage.world.line_up();
    for stage in a.time.stages.iter().filter(prints).filter(|_| a.is_staged("safe.print-current")) {
        if !a.time.printed(stage) {
            let (expected, seen) = ("a printout".to_owned(), "nothing was printed".to_owned());
            t.found(Level::Ui, At::Step(stage.index), None, expected, seen);
        }
    }
    for (event, moment, what) in a.time.each() {
        let printing = a.time.stage(moment);
        // A Schnellmeldung may show nothing but sums.
        let (What::Printed { text, .. }, Act::Print { wahl_id, meldung: Meldung::Niederschrift }) =
            (what, printing.act())
        else {
            continue;
        };
        let (printed, notebook) = (numbers(text), printing.world.notebook);
        for (url, stage) in last_entries(a, moment) {
            let Some(save) = a
                .saves
                .latest(notebook, url, moment)
                .filter(|save| save.step == stage.index && save.confirmed)
            else {
                continue;
            };
            let belongs =
                save.request.resource() == "ergebnisse" && url.split('/').any(|segment| segment == wahl_id);
            let held = a.store.unreadable().is_some()
                || a.stored_save(save, a.slot(save).at(moment)).is_some_and(|held| held.index == save.index);
            let changed = a.ledger.before(url, event).last().is_some_and(|last| {
                last.moment > save.from && last.save.is_none_or(|other| other.index != save.index)
            });
            if !belongs || !held || changed || a.owners.changed(notebook, save.from, moment) {
                continue;
            }
            for figure in figures(stage) {
                t.arose(Level::Ui);
                if !printed.contains(figure) {
                    t.about_save(
                        save,
                        At::Event(event),
                        format!("the printout shows {figure}, from {save}"),
                        "that figure is not on it".to_owned(),
                    );
                }
            }
        }
    }
}
