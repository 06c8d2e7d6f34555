//! The background sync.

use super::{
    At, Rule, Tally,
    occasions::{SIGN_DELAY, lacks_sign, purged, shown_during},
    seconds,
};
use crate::{
    checks::analysis::{Analysis, Cause, End, Fate, Pass, RequestExt, Save, State, Trip, data},
    history::{Act, Level, Sign},
};

pub const RULES: &[Rule] = &[
    Rule::concept(
        "sync.reconnect",
        "Hintergrundsynchronisation",
        "When the line returns, every dirty entry is tried, and no clean one.",
        "Kehrt die Verbindung zurück, wird jeder dirty-Eintrag gesendet und kein anderer.",
        reconnect,
    )
    .reading_the_store(),
    Rule::concept(
        "sync.order",
        "Hintergrundsynchronisation",
        "Dirty entries are sent in the order in which they were saved.",
        "Dirty-Einträge werden in der Reihenfolge gesendet, in der sie gespeichert wurden.",
        order,
    )
    .reading_the_store(),
    Rule::concept(
        "sync.clean",
        "Hintergrundsynchronisation",
        "An entry turns clean when its resend succeeds.",
        "Gelingt das Nachsenden, gilt der Eintrag als synchronisiert.",
        clean,
    )
    .reading_the_store(),
    Rule::concept(
        "sync.failure",
        "Hintergrundsynchronisation",
        "An entry whose resend fails stays dirty and unchanged, and the sync goes on with the next.",
        "Scheitert das Nachsenden, bleibt der Eintrag unverändert dirty, und es geht mit dem \
             nächsten weiter.",
        failure,
    )
    .reading_the_store(),
    Rule::concept(
        "sync.indicator",
        "Hintergrundsynchronisation",
        "A notice shows while a background sync runs and goes when it ends; the page stays usable.",
        "Während der Hintergrundsynchronisation erscheint ein Hinweis, der danach verschwindet; die \
             Seite bleibt bedienbar.",
        indicator,
    )
    .reading_the_store(),
    Rule::concept(
        "sync.next-day",
        "Einleitung",
        "What is left goes out unprompted when the notebook is started online the next day and the \
             same user logs in.",
        "Was übrig ist, wird von selbst übertragen, wenn das Notebook am nächsten Tag online \
             startet und sich derselbe Benutzer anmeldet.",
        next_day,
    )
    .reading_the_store(),
];

/// Entries that are left out after a failed resend are sync.failure's.
pub fn tries_everything(t: &mut Tally, pass: &Pass, when: &str) {
    if pass.complete() {
        pass.due.iter().for_each(|due| t.arose(due.save.level));
    } else if pass.failure().is_none() {
        for due in pass.skipped() {
            let seen = format!(
                "it was not tried; {} of {} dirty entries were",
                pass.tries().count(),
                pass.due.len()
            );
            t.about_save(due.save, At::Step(pass.stage.index), format!("{} is sent {when}", due.save), seen);
        }
    }
}

fn reconnect(a: &Analysis, t: &mut Tally) {
    t.needs("dirty entries at the end of an outage that the client had time to notice");
    for pass in a.passes(Cause::Reconnect) {
        tries_everything(t, pass, "when the line returns");
        let from = pass.stage.first;
        let trips = a
            .traffic
            .trips
            .iter()
            .skip(a.traffic.trips.partition_point(|trip| a.time.moment(trip.event) < from));
        let writes = trips
            .take_while(|trip| trip.from <= pass.until)
            .filter(|trip| trip.request.is_write() && trip.request.is_stored());
        for trip in
            writes.filter(|trip| matches!(a.time.stage(trip.from).act(), Act::Line { .. } | Act::Wait { .. }))
        {
            let (request, slot) = (trip.request, a.store.slot(trip.notebook, trip.request));
            let clean = slot.at(from - 1).entry().is_some_and(|entry| *data(entry) == request.body)
                && !slot.at(from - 1).is_dirty();
            let wanted = a
                .saves
                .latest(trip.notebook, request.key(), trip.from)
                .is_some_and(|save| save.until >= from && !a.is_echo(save));
            let repairs = a
                .saves
                .active(trip.notebook, request, from, trip.from)
                .any(|save| save.request.body != request.body);
            if clean && !wanted && !repairs {
                let seen = format!("{} was clean, and was sent all the same", request.resource());
                t.found(
                    Level::Request,
                    At::Event(trip.event),
                    Some(&request.url),
                    "only dirty entries are sent".to_owned(),
                    seen,
                );
            }
        }
    }
}

fn next_day(a: &Analysis, t: &mut Tally) {
    t.needs("dirty entries when the notebook is started online after a night");
    a.passes(Cause::NextDay).for_each(|pass| tries_everything(t, pass, "within five minutes of the login"));
}

/// Two saves, one after the other, that went out in one pass.
pub struct Pair<'a, 'h> {
    pub earlier: &'a Save<'h>,
    pub later: &'a Save<'h>,
    /// The later one's resend, if it did not wait its turn.
    pub overtaking: Option<&'a Trip<'h>>,
    /// The notebook's clock tells their order.
    pub timely: bool,
}

pub fn pairs<'a, 'h>(a: &Analysis<'a, 'h>) -> Vec<Pair<'a, 'h>> {
    let mut pairs = Vec::new();
    for pass in a.passes.iter().filter(|pass| !pass.joined) {
        let from = pass.stage.first;
        let turn = |trip: &Trip| trip.hop.map_or(trip.event, |hop| a.traffic.calls[hop].event);
        let last_try = |save| a.trips_during(save, 0, from - 1).next().filter(|trip| trip.from > save.until);
        // Of all that were saved so far, the one that went out last.
        let mut last: Option<(&Save, &Trip)> = None;
        for (later, trip) in
            pass.due.iter().filter(|due| !due.save.repeated).filter_map(|due| Some((due.save, due.tried?)))
        {
            if let Some((earlier, first)) = last {
                let (one, other) = (a.call(earlier), a.call(later));
                let settled = a
                    .trips(earlier)
                    .take_while(|trip| trip.from <= earlier.until)
                    .map(|trip| trip.until)
                    .fold(earlier.until, usize::max);
                let apart = settled < later.from
                    || (settled == later.from
                        && one.realm == other.realm
                        && one.end.is_some_and(|end| end < other.event));
                // The line may have returned in the middle of a round of retries.
                let resumed = last_try(earlier).is_some_and(|tried| {
                    a.time.awake(from) - a.time.awake(tried.until) <= a.client.patience
                        && last_try(later).is_none_or(|other| other.event < tried.event)
                });
                let at_once = trip.from < first.until && a.time.screen(trip.from).tabs == 1;
                let jumped = turn(trip) < turn(first);
                let timely = a.time.at(settled) - a.time.at(earlier.from) + one.wall < other.wall;
                if apart && !(resumed && jumped) {
                    pairs.push(Pair {
                        earlier,
                        later,
                        overtaking: (jumped || (at_once && timely)).then_some(trip),
                        timely,
                    });
                }
            }
            if last.is_none_or(|(_, first)| turn(trip) > turn(first)) {
                last = Some((later, trip));
            }
        }
    }
    pairs
}

pub fn judge_pair(t: &mut Tally, pair: &Pair, why: &str) {
    t.arose(pair.later.level);
    if let Some(trip) = pair.overtaking {
        let expected = format!("{} goes out before {}", pair.earlier, pair.later);
        t.about_save(
            pair.later,
            At::Event(trip.event),
            expected,
            format!("the later save did not wait its turn{why}"),
        );
    }
}

fn order(a: &Analysis, t: &mut Tally) {
    t.needs("a sync of two or more entries");
    pairs(a).iter().filter(|pair| pair.timely).for_each(|pair| judge_pair(t, pair, ""));
}

/// Resends of a dirty value whose end nothing else interfered with, and the store after each.
fn ended<'r, 'h>(
    a: &'r Analysis<'_, 'h>,
    fate: Fate,
) -> impl Iterator<Item = (&'r Save<'h>, &'r Trip<'h>, &'r State<'h>)> {
    let resends = a.resends().filter(move |(save, trip)| {
        let end = trip.until;
        trip.fate == fate
            && a.spells.is_dirty(save, end - 1)
            && save.replaced > end
            && !a.saves.raced(save, trip.from, end)
            && a.trips_during(save, end, end).all(|other| other.fate == fate && other.until == end)
            && a.fetches(save.notebook, save.request, end, end).all(|read| read.until > end)
            && !a.time.world(end).storage_full
            && !a.owners.changed(save.notebook, save.from, end)
    });
    resends.map(|(save, trip)| (save, trip, a.slot(save).at(trip.until)))
}

fn clean(a: &Analysis, t: &mut Tally) {
    t.needs("a resend that succeeds");
    for (save, trip, after) in ended(a, Fate::Succeeded) {
        // A client may mark a whole batch at its end, and cannot mark anything once it is gone.
        let excused = a.traffic.waiting(trip.until) || a.time.screen(trip.until).tabs == 0;
        if !after.is_dirty() && after.entry().is_some_and(|entry| save.is(data(entry))) {
            t.arose(save.level);
        } else if !excused {
            t.about_save(
                save,
                At::Event(trip.event),
                format!("{save} is clean once the backend has taken it"),
                a.describe(after),
            );
        }
    }
}

fn failure(a: &Analysis, t: &mut Tally) {
    t.needs("a resend that fails");
    for (save, trip, after) in ended(a, Fate::Failed) {
        let stamp = |state: &State| {
            state.unsent().filter(|entry| save.is(data(entry))).map(|entry| entry.timestamp).min()
        };
        // A client that sends first may store the value in the very moment in which a waiting sync takes it up.
        let before = a.slot(save).during(trip.from, trip.from).find_map(stamp);
        let expected = format!("{save} stays dirty and unchanged after {}", trip.outcome());
        let wiped =
            a.spells.of(save).is_some_and(|spell| spell.end == End::Wiped) || purged(a, save, trip.until);
        t.arose(save.level);
        if stamp(after).is_none() && !wiped {
            t.about_save(save, At::Event(trip.event), expected, a.describe(after));
        } else if stamp(after) != before && !save.repeated && !wiped {
            t.about_save(
                save,
                At::Event(trip.event),
                expected,
                "its timestamp has changed, and with it its turn".to_owned(),
            );
        }
    }
    for pass in &a.passes {
        let Some(failure) = pass.failure().filter(|trip| trip.fate == Fate::Failed) else { continue };
        for due in pass.skipped() {
            let expected =
                format!("the sync goes on after {} met {}", failure.request.resource(), failure.outcome());
            t.about_save(due.save, At::Event(failure.event), expected, format!("{} was not tried", due.save));
        }
    }
}

fn indicator(a: &Analysis, t: &mut Tally) {
    if lacks_sign(a, t, Sign::BackgroundSync, "background-sync") {
        return;
    }
    t.needs("a background sync that has to wait for the backend, and then ends");
    let shown = |moment| a.time.screen(moment).shows(Sign::BackgroundSync);
    for pass in a.passes(Cause::Reconnect) {
        let mut seen = false;
        for trip in pass.tries() {
            let until = trip.until.min(pass.until + 1);
            let mut found = |expected: &str, seen: &str| {
                t.found(Level::Ui, At::Event(trip.event), None, expected.to_owned(), seen.to_owned())
            };
            match shown_during(a, Sign::BackgroundSync, trip.from, until) {
                Some(false) => found("a notice while the sync waits for the backend", "none is shown"),
                Some(true) => seen = true,
                None => continue,
            }
            if a.time.screen(trip.from - 1).usable
                && (trip.from..until).all(|moment| !a.time.screen(moment).usable)
            {
                found("the page stays usable during a background sync", "a dialog covers it");
            }
        }
        let Some(end) = pass.tries().map(|trip| trip.until).max() else { continue };
        let stop = a.interruptions.next(pass.stage.first).min(a.time.last() + 1);
        let gone = (end..stop).find(|moment| !shown(*moment));
        let busy = (end..stop).find(|moment| a.traffic.waiting(*moment));
        let lingers =
            a.time.awake(gone.unwrap_or(stop).min(busy.unwrap_or(stop)).max(end)) - a.time.awake(end);
        if lingers > a.client.patience + SIGN_DELAY && end < stop {
            let seen = format!("it is still there {} after the last resend", seconds(lingers));
            t.found(
                Level::Ui,
                At::Step(pass.stage.index),
                None,
                "the notice goes when the sync ends".to_owned(),
                seen,
            );
        } else if seen && gone.is_some() {
            t.arose(Level::Ui);
        }
    }
}
