//! The time that each saved value spent dirty in the store, and how that ended.

use std::collections::{BTreeMap, BTreeSet};

use super::{Moment, NEVER, Record, RequestExt, Save, Slot, SpansBy, State, data};

pub struct Spell {
    pub save: usize,
    pub from: Moment,
    /// The first moment at whose end it is no longer dirty.
    pub until: Moment,
    /// The commit that ended it.
    pub event: usize,
    pub end: End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    StillDirty,
    Delivered,
    /// A newer save took its place.
    Superseded,
    /// Another user took over the notebook.
    Wiped,
    /// All the following lose the value.
    Removed,
    MarkedClean,
    ByRead,
    /// The end of an older save of the same object overwrote it, or marked it clean.
    ByOlderSave,
    /// Something that nobody saved took its place.
    Altered,
}

impl End {
    pub fn loses(self) -> bool {
        !matches!(self, Self::StillDirty | Self::Delivered | Self::Superseded | Self::Wiped)
    }
}

pub struct Spells {
    pub all: Vec<Spell>,
    /// For each save, its last spell.
    of_save: Vec<Option<usize>>,
    open: SpansBy<u32>,
}

impl Spells {
    pub fn new(record: &Record) -> Self {
        let mut all: Vec<Spell> = Vec::new();
        let mut of_save = vec![None; record.saves.all.len()];
        for (notebook, request, slot) in record.store.slots() {
            let mut open = BTreeMap::new();
            for state in slot.settled() {
                let saves = state
                    .unsent()
                    .filter_map(|entry| record.saves.holding(notebook, request, data(entry), state.moment));
                let dirty: BTreeSet<_> = saves.map(|save| save.index).collect();
                open.retain(|save, spell: &mut usize| {
                    if !dirty.contains(save) {
                        let end = end(record, &record.saves.all[*save], slot, state);
                        all[*spell] = Spell { until: state.moment, event: state.event, end, ..all[*spell] };
                    }
                    dirty.contains(save)
                });
                for save in dirty {
                    open.entry(save).or_insert_with(|| {
                        of_save[save] = Some(all.len());
                        all.push(Spell {
                            save,
                            from: state.moment,
                            until: NEVER,
                            event: state.event,
                            end: End::StillDirty,
                        });
                        all.len() - 1
                    });
                }
            }
        }
        let spans = all.iter().enumerate().map(|(index, spell)| {
            (record.saves.all[spell.save].notebook, (spell.from, spell.until - 1, index))
        });
        Self { open: SpansBy::new(spans), all, of_save }
    }

    pub fn of(&self, save: &Save) -> Option<&Spell> {
        self.of_save[save.index].map(|spell| &self.all[spell])
    }

    /// Whether the value was dirty at the end of this moment.
    pub fn is_dirty(&self, save: &Save, moment: Moment) -> bool {
        self.of(save).is_some_and(|spell| (spell.from..spell.until).contains(&moment))
    }

    /// What was dirty at the end of this moment, latest first.
    pub fn open(&self, notebook: u32, moment: Moment) -> impl Iterator<Item = &Spell> {
        self.open.during(notebook, moment, moment).map(|spell| &self.all[spell])
    }
}

fn end<'h>(record: &Record<'h>, save: &Save<'h>, slot: Slot<'_, 'h>, state: &State<'h>) -> End {
    let (moment, notebook) = (state.moment, save.notebook);
    let now = record.stored_save(save, state);
    let taken_over =
        |next: &Save<'h>| record.applied_by(next, moment) || (next.confirmed && next.until <= moment);
    let newer =
        record.saves.latest(notebook, save.request.key(), moment).filter(|last| last.index > save.index);
    let older_ends =
        record.saves.active(notebook, save.request, moment, moment).any(|other| other.index < save.index);
    // A read in the same moment is not what took it from the outbox.
    let dropped =
        !slot.at(moment - 1).outbox.is_empty() && record.trips_during(save, moment, moment).next().is_some();
    let removed = dropped
        || slot.commits(moment, moment).iter().any(State::is_empty)
        || state.entry() == slot.at(moment - 1).entry();

    if now.is_some_and(|now| now.index != save.index && now.may_replace(save))
        || newer.is_some_and(taken_over)
    {
        End::Superseded
    } else if record.applied_by(save, moment) {
        End::Delivered
    } else if record.owners.changed(notebook, save.from, moment)
        || record.time.world(moment).user != save.user
    {
        End::Wiped
    } else if now.is_some() && older_ends {
        End::ByOlderSave
    } else if now.is_some_and(|now| now.index == save.index) {
        End::MarkedClean
    } else if removed {
        End::Removed
    } else if record.fetches(notebook, save.request, moment, moment).next().is_some() {
        End::ByRead
    } else if now.is_some() {
        End::ByOlderSave
    } else {
        End::Altered
    }
}
