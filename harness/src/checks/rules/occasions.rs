//! Questions that several checks ask: when the store lost something, what time it was, what the page showed.

use super::{At, Tally, seconds};
use crate::{
    checks::analysis::{Analysis, End, Moment, RequestExt, Save, Slot, Stage, State, data},
    history::{Act, Level, Sign},
};

/// What a step does to the client, as far as that can cost it its store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// The user or the notebook goes away.
    Leaving,
    /// The application starts for the user who had it before.
    Returning,
    /// The worker or the browser is cut off or replaced, or the application first starts after that.
    Crash,
    Other,
}

/// One for each step.
pub fn occasions(a: &Analysis) -> Vec<Occasion> {
    let mut lasting = Occasion::Other;
    let occasion = |stage: &Stage| {
        let notebook = stage.world.notebook;
        let now = match stage.act() {
            Act::Kill | Act::Deploy => Occasion::Crash,
            Act::Logout | Act::Quit | Act::Notebook { .. } if lasting != Occasion::Crash => Occasion::Leaving,
            Act::StopWorker => return Occasion::Crash,
            Act::CloseTab | Act::Wait { user_active: false } | Act::Suspend => return Occasion::Leaving,
            _ if stage.loads_page() && lasting != Occasion::Crash => Occasion::Returning,
            _ => lasting,
        };
        lasting = if stage.loads_page() { Occasion::Other } else { now };
        if a.owners.changed(notebook, stage.first - 1, stage.last) { Occasion::Other } else { now }
    };
    a.time.stages.iter().map(occasion).collect()
}

/// Finds every entry that the store lost on such an occasion.
pub fn find_removals(a: &Analysis, t: &mut Tally, occasions: &[Occasion], occasion: Occasion) {
    let on_it = |moment| {
        let stage = a.time.stage(moment);
        occasions[stage.index] == occasion && a.owners.owner(stage.world.notebook, moment) == stage.world.user
    };
    for spell in a.spells.all.iter().filter(|spell| spell.end == End::Removed && on_it(spell.until)) {
        let save = &a.saves.all[spell.save];
        // A resend that ends in removal is the sync's fault, whatever started it.
        if a.trips_during(save, spell.until, spell.until).next().is_none() || purged(a, save, spell.until) {
            t.about_save(
                save,
                At::Event(spell.event),
                format!("{save} is kept until it has been sent"),
                "it was erased".to_owned(),
            );
        }
    }
    for (notebook, request, slot) in a.store.slots().filter(|(_, request, _)| request.is_stored()) {
        for state in slot.settled().filter(|state| on_it(state.moment)) {
            let before = slot.at(state.moment - 1);
            let emptied = slot.commits(state.moment, state.moment).iter().any(State::is_empty);
            let sent = a.saves.active(notebook, request, state.moment, state.moment).next().is_some();
            let lost = |entry| state.entry().is_none_or(|now| data(now) != data(entry));
            if emptied && !sent && !before.is_dirty() && before.entry().is_some_and(lost) {
                let expected = format!("the entry for {} is kept", request.resource());
                t.found(
                    Level::Ui,
                    At::Event(state.event),
                    Some(&request.url),
                    expected,
                    "it was erased".to_owned(),
                );
            }
        }
    }
}

/// Whether this save's entry went in this moment together with one that no request was about.
pub fn purged(a: &Analysis, save: &Save, moment: Moment) -> bool {
    let goes = |slot: Slot| {
        !slot.at(moment - 1).is_empty() && slot.commits(moment, moment).iter().any(State::is_empty)
    };
    goes(a.slot(save))
        && a.store.kept_on(save.notebook).any(|(request, slot)| {
            goes(slot) && a.saves.active(save.notebook, request, moment, moment).next().is_none()
        })
}

/// Allows for timestamps in whole seconds, and for those nudged to be unique.
const TOLERANCE: i64 = 1000;

/// What is wrong with a timestamp that should lie between these moments.
pub fn mistimed(a: &Analysis, timestamp: i64, from: Moment, until: Moment) -> Option<String> {
    let wall = |moment| a.history.started + a.time.at(moment);
    let from = if a.history.real_time { from.saturating_sub(1) } else { from };
    if a.time.world(until).clock_moved {
        None
    } else if timestamp <= wall(from) - TOLERANCE {
        Some(format!("its timestamp is {} too early", seconds(wall(from).saturating_sub(timestamp))))
    } else if timestamp > wall(until) + TOLERANCE {
        Some(format!("its timestamp lies {} in the future", seconds(timestamp - wall(until))))
    } else {
        None
    }
}

/// A page may wait this long before it shows a sign, to avoid flicker.
pub const SIGN_DELAY: i64 = 2000;

pub fn lacks_sign(a: &Analysis, t: &mut Tally, sign: Sign, name: &str) -> bool {
    let lacks = !a.client.signs.contains(&sign);
    if lacks {
        t.doubt(format!("the profile has no selector for the sign `{name}`"));
    }
    lacks
}

/// Whether the sign showed at some time before `until`. Absent where that was too soon to tell.
pub fn shown_during(a: &Analysis, sign: Sign, from: Moment, until: Moment) -> Option<bool> {
    let moments = from..until.min(a.time.last() + 1);
    let shown = moments.clone().any(|moment| a.time.screen(moment).shows(sign));
    let watched = moments.clone().all(|moment| a.time.screen(moment).tabs > 0);
    (shown || (watched && a.time.awake(moments.end) - a.time.awake(from) > SIGN_DELAY)).then_some(shown)
}
