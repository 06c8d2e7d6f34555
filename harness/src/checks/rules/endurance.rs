//! Silence, crashes, a second tab and a full disk.

use super::{
    At, Rule, Tally,
    delivery::report_loss,
    occasions::{Occasion, find_removals, occasions},
    seconds,
};
use crate::{
    checks::analysis::{
        Analysis, Arrival, End, Fate, Marks, Moment, NEVER, RequestExt, Save, group, is_success,
    },
    history::{Act, Asker, Strategy},
};

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.no-hang",
        "When the backend stays silent, the page gets an answer within the client's stated \
             patience.",
        "Schweigt das Backend, erhält die Seite innerhalb der angegebenen Wartezeit eine Antwort.",
        no_hang,
    ),
    Rule::safety(
        "safe.crash",
        "Every confirmed write outlasts a stopped worker, a killed browser and an update.",
        "Jede bestätigte Speicherung übersteht einen gestoppten Service Worker, einen Absturz des \
             Browsers und ein Update.",
        crash,
    ),
    Rule::safety(
        "safe.tabs",
        "Nothing is lost while two tabs are open.",
        "Mit zwei offenen Tabs geht nichts verloren.",
        tabs,
    ),
    Rule::safety(
        "safe.storage-full",
        "A write that could be neither sent nor stored is not confirmed.",
        "Was weder gesendet noch gespeichert werden konnte, wird nicht bestätigt.",
        storage_full,
    ),
];

fn no_hang(a: &Analysis, t: &mut Tally) {
    t.needs("a request that the backend leaves unanswered");
    let trips = a.traffic.trips.iter().filter(|trip| trip.gone > trip.from);
    let parked = group(trips.map(|trip| (trip.request.key(), trip)));
    for call in a.traffic.calls.iter().filter(|call| call.by_page() && !call.bypassed) {
        let request = call.request;
        // Nobody waits for a heartbeat or a poll.
        let unawaited = request.strategy() == Strategy::OnlineOnly
            && request.resource() != "user"
            && call.by == Asker::Application;
        let parked = parked.get(request.key()).map_or(&[][..], Vec::as_slice);
        let (before, since) = parked.split_at(parked.partition_point(|trip| trip.from < call.from));
        let own = since.first().filter(|trip| trip.from <= call.until);
        // A client that answers at once shows that it does not wait for a silent request, earlier or later.
        let beside = request.is_write()
            && (before.last().is_some_and(|trip| trip.gone > call.until)
                || since.first().is_some_and(|trip| a.follows_at_once(call, trip)));
        // A worker may sync before it passes an Ergebnismeldung on, and the patience is for one request.
        let from = match own {
            _ if unawaited => continue,
            Some(trip) if request.is_report() => trip.from,
            None if request.is_report() => continue,
            _ => call.from,
        };
        let restart = a.time.awake(call.restarted.map_or(from, |restart| restart.max(from)));
        let waited = (restart - a.time.awake(from)).max(a.time.awake(call.until) - restart);
        if waited > a.client.patience + 1000 {
            let expected =
                format!("an answer about {} within {}", request.resource(), seconds(a.client.patience));
            let seen = format!(
                "the page {} {}",
                if call.end.is_some() { "waited" } else { "was still waiting after" },
                seconds(waited)
            );
            t.found(call.level(), At::Event(call.event), Some(&request.url), expected, seen);
        } else if call.end.is_some()
            && (beside
                || own.is_some_and(|trip| {
                    trip.fate == Fate::Failed && trip.reply.is_none_or(|reply| is_success(reply.status))
                        || trip.gone > call.until
                }))
        {
            t.arose(call.level());
        }
    }
}

/// Whether something other than the occasion in question is known to have cost the value.
fn lost_otherwise(a: &Analysis, save: &Save) -> bool {
    a.spells.of(save).is_some_and(|spell| matches!(spell.end, End::ByRead | End::ByOlderSave | End::Altered))
}

fn crash(a: &Analysis, t: &mut Tally) {
    t.needs("an unsent write when the worker is stopped, the browser killed or the client updated");
    let crashes = |test: fn(&Act) -> bool| {
        a.time.stages.iter().filter(|stage| test(stage.act())).map(|stage| stage.first).collect::<Marks>()
    };
    let updates = crashes(|act| *act == Act::Deploy);
    let crashes = crashes(|act| matches!(act, Act::StopWorker | Act::Kill | Act::Deploy));
    for delivery in &a.ledger.deliveries {
        let (save, crash) = (delivery.save, crashes.after(delivery.save.until));
        // What never found room was lost before the crash.
        let unstored = a.time.world(save.from).storage_full && a.spells.of(save).is_none();
        if crash == NEVER
            || unstored
            || a.applied_by(save, crash - 1)
            || a.time.world(crash).notebook != save.notebook
        {
            continue;
        }
        // A value that is still there and was never sent is the sync's fault, unless a new release overlooked it.
        let kept = a.spells.of(save).is_some_and(|spell| match spell.end {
            End::StillDirty => updates.after(save.until) == NEVER,
            _ => {
                spell.until < crash
                    || a.trips_during(save, spell.until, spell.until).any(|trip| trip.fate != Fate::Unheard)
            }
        });
        match delivery.arrival {
            Arrival::Held => t.arose(save.level),
            Arrival::Lost if !kept && !lost_otherwise(a, save) => report_loss(a, t, save),
            _ => {}
        }
    }
    for save in a.saves.all.iter().filter(|save| save.confirmed) {
        let Some(spell) = a.spells.of(save).filter(|spell| spell.end == End::Removed) else { continue };
        let crash = crashes.after(spell.until);
        let cut_short = a.trips_during(save, crash, crash).any(|trip| trip.fate == Fate::Unheard);
        if crash < save.replaced && cut_short && save.applied.is_none() {
            let expected = format!("{save} stays in the store while it is resent");
            let seen = "it was in memory only when the crash came".to_owned();
            t.about_save(save, At::Event(spell.event), expected, seen);
        }
    }
    find_removals(a, t, &occasions(a), Occasion::Crash);
}

fn tabs(a: &Analysis, t: &mut Tally) {
    t.needs("an unsent write while two tabs are open");
    let two: Marks = (1..=a.time.last()).filter(|moment| a.time.screen(*moment).tabs > 1).collect();
    for delivery in &a.ledger.deliveries {
        let save = delivery.save;
        let arrived = save.applied.map_or(NEVER, |event| a.time.moment(event));
        let dropped = a.spells.of(save).map_or(NEVER, |spell| spell.until);
        let exposed = |until: Moment| two.after(save.from - 1) <= until.min(a.time.last());
        match delivery.arrival {
            Arrival::Held if arrived > save.from && exposed(arrived) => t.arose(save.level),
            Arrival::Lost
                if exposed(dropped) && a.spells.of(save).is_none_or(|spell| spell.end != End::ByRead) =>
            {
                report_loss(a, t, save)
            }
            _ => {}
        }
    }
}

fn storage_full(a: &Analysis, t: &mut Tally) {
    t.needs("a save that can be neither sent nor stored");
    for save in a.saves.all.iter().filter(|save| a.call(save).end.is_some() && !a.call(save).bypassed) {
        let full = a.time.world(save.from).storage_full && a.time.world(save.until).storage_full;
        if !full || a.applied_by(save, save.until) || a.trips(save).any(|trip| trip.fate == Fate::Faked) {
            continue;
        }
        // The client may have found room somewhere else; then the value arrives in the end.
        let kept = a.spells.of(save).is_some() || save.applied.is_some();
        if !save.confirmed || kept {
            t.arose(save.level);
        } else if a.closed()
            && save.next.is_none()
            && !a.owners.changed(save.notebook, save.from, a.time.last())
        {
            let expected = format!("the page learns that {save} was neither sent nor stored");
            let seen = if a.call(save).succeeded() {
                format!("the page got {}", a.call(save).told())
            } else {
                "the form says that it was saved".to_owned()
            };
            t.about_save(save, At::Event(a.call(save).event), expected, seen);
        }
    }
}
