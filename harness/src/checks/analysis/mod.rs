//! One reading of a history that all checks share: indexed once, then asked many times.

mod delivery;
mod owners;
mod passes;
mod reads;
mod saves;
mod sendings;
mod spans;
mod spells;
mod store;
mod timeline;
mod traffic;

use std::{collections::HashMap, fmt, hash::Hash, ops::Deref};

pub use delivery::{Arrival, Ledger, OverwriteCause};
use owners::Owners;
pub use passes::{Cause, Interruptions, LONGEST_NOTICE, Pass};
pub use reads::{Backend, Read};
pub use saves::Save;
use saves::Saves;
pub use sendings::Sending;
use spans::SpansBy;
pub use spells::{End, Spell, Spells};
use store::Store;
pub use store::{Slot, State, data};
pub use timeline::Stage;
use timeline::Timeline;
use traffic::Traffic;
pub use traffic::{Call, Fate, RequestExt, Trip, essence, is_html, is_success};

use crate::history::{BETWEEN_STEPS, ClientFacts, History, Level, Payload, Request, Step};

/// Counted from 1, without holes. Within one, the order of different witnesses' events means nothing.
pub type Moment = usize;
pub const NEVER: Moment = Moment::MAX;

/// What each witness saw.
pub struct Record<'h> {
    pub history: &'h History,
    pub client: &'h ClientFacts,
    pub time: Timeline<'h>,
    pub traffic: Traffic<'h>,
    pub store: Store<'h>,
    pub saves: Saves<'h>,
    pub owners: Owners<'h>,
    fetches: SpansBy<(u32, &'h str)>,
    /// When the backend first gave each value for each object.
    served: HashMap<(&'h str, &'h Payload), Moment>,
}

/// The record, and what follows from its witnesses together.
pub struct Analysis<'a, 'h> {
    record: &'a Record<'h>,
    pub spells: &'a Spells,
    pub reads: Vec<Read<'a, 'h>>,
    pub interruptions: Interruptions,
    pub passes: Vec<Pass<'a, 'h>>,
    pub sendings: Vec<Sending<'a, 'h>>,
    pub ledger: Ledger<'a, 'h>,
}

/// How the first attempt to send a save turned out.
pub struct Attempt<'a, 'h> {
    pub trips: Vec<&'a Trip<'h>>,
    /// When both the page and these trips had their answers.
    pub settled: Moment,
    /// `Failed` also where the client did not try.
    pub fate: Fate,
}

pub fn analyse<T>(history: &History, then: impl FnOnce(&Analysis) -> T) -> T {
    let record = &Record::new(history);
    let spells = &Spells::new(record);
    let interruptions = Interruptions::new(record);
    let passes = passes::passes(record, spells, &interruptions);
    then(&Analysis {
        record,
        spells,
        reads: Read::all(record),
        interruptions,
        passes,
        sendings: Sending::all(record),
        ledger: Ledger::new(record, spells),
    })
}

impl<'a, 'h> Analysis<'a, 'h> {
    pub fn passes(&self, cause: Cause) -> impl Iterator<Item = &Pass<'a, 'h>> {
        self.passes.iter().filter(move |pass| pass.cause == cause)
    }
}

impl<'h> Deref for Analysis<'_, 'h> {
    type Target = Record<'h>;

    fn deref(&self) -> &Self::Target {
        self.record
    }
}

impl<'h> Record<'h> {
    fn new(history: &'h History) -> Self {
        let time = Timeline::new(history);
        let traffic = Traffic::new(&time);
        let store = Store::new(&time, &traffic);
        let saves = Saves::new(&time, &traffic, &store, &history.client);
        let owners = Owners::new(&time, &traffic);
        let reads = || traffic.trips.iter().enumerate().filter(|(_, trip)| trip.request.is_read());
        let fetches = SpansBy::new(
            reads()
                .map(|(index, trip)| ((trip.notebook, trip.request.key()), (trip.from, trip.until, index))),
        );
        let answered = reads().rev().filter(|(_, trip)| trip.fate == Fate::Succeeded);
        let served =
            answered.filter_map(|(_, trip)| Some(((trip.request.key(), trip.data()?), trip.until))).collect();
        Self { history, client: &history.client, time, traffic, store, saves, owners, fetches, served }
    }

    /// Whether the closing phase ran to its end.
    pub fn closed(&self) -> bool {
        self.history.gap.is_none() && self.history.steps.last().is_some_and(|step| step.closing)
    }

    /// A client may refuse a step that comes out of turn. Only a scenario that sets out to verify a
    /// requirement vouches that its steps lead up to it.
    pub fn is_staged(&self, requirement: &str) -> bool {
        self.history.scenario.verifies.iter().any(|pattern| super::selects(pattern, requirement))
    }

    pub fn calm(&self, moment: Moment) -> bool {
        self.traffic.calm(&self.time, moment, self.client.notices_online)
    }

    /// The reads of this object that were on their way during these moments.
    pub fn fetches(
        &self,
        notebook: u32,
        request: &'h Request,
        from: Moment,
        until: Moment,
    ) -> impl Iterator<Item = &Trip<'h>> {
        self.fetches.during((notebook, request.key()), from, until).map(|trip| &self.traffic.trips[trip])
    }

    /// Whether the backend had given this value for this object by this moment.
    pub fn was_served(&self, request: &'h Request, value: &'h Payload, moment: Moment) -> bool {
        self.served.get(&(request.key(), value)).is_some_and(|served| *served <= moment)
    }

    pub fn call(&self, save: &Save) -> &Call<'h> {
        &self.traffic.calls[save.call]
    }

    pub fn trips(&self, save: &Save) -> impl DoubleEndedIterator<Item = &Trip<'h>> {
        save.trips.iter().map(|trip| &self.traffic.trips[*trip])
    }

    /// The trips that this save made during these moments.
    pub fn trips_during(&self, save: &Save, from: Moment, until: Moment) -> impl Iterator<Item = &Trip<'h>> {
        let begun = save.trips.partition_point(|trip| self.traffic.trips[*trip].from <= until);
        let trips = save.trips[..begun].iter().rev().map(|trip| &self.traffic.trips[*trip]);
        trips.take_while(move |trip| trip.until >= from)
    }

    /// Every trip that carries a value whose save had been answered and tried before.
    pub fn resends(&self) -> impl Iterator<Item = (&Save<'h>, &Trip<'h>)> {
        let trips = self.saves.all.iter().flat_map(|save| self.trips(save).map(move |trip| (save, trip)));
        trips.filter(|(save, trip)| trip.from > self.first_tried(save))
    }

    /// Whether the application merely posted back what the backend had given it.
    pub fn is_echo(&self, save: &Save<'h>) -> bool {
        save.level == Level::Ui && self.was_served(save.request, &save.request.body, save.from)
    }

    pub fn applied_by(&self, save: &Save, moment: Moment) -> bool {
        save.applied.is_some_and(|event| self.time.moment(event) <= moment)
    }

    pub fn slot(&self, save: &Save<'h>) -> Slot<'_, 'h> {
        self.store.slot(save.notebook, save.request)
    }

    /// The save whose value stands in this state of the slot that `save` belongs to.
    pub fn stored_save(&self, save: &Save<'h>, state: &State<'h>) -> Option<&Save<'h>> {
        self.saves.holding(save.notebook, save.request, data(state.current()?), state.moment)
    }

    /// What the store holds, for a finding. Long values look alike, so a saved one is named by its save.
    pub fn describe(&self, state: &State<'h>) -> String {
        let Some(entry) = state.current() else { return "the store has no entry for it".to_owned() };
        let request = entry.url.as_deref().and_then(|url| self.store.request(url));
        let notebook = self.time.world(state.moment).notebook;
        let save =
            request.and_then(|request| self.saves.holding(notebook, request, data(entry), state.moment));
        let value = match (save, data(entry)) {
            (Some(save), _) => save.to_string(),
            (None, Payload::Empty) => "an entry without data".to_owned(),
            (None, value) => value.to_string(),
        };
        format!("the store holds {value}, {}", if state.is_dirty() { "dirty" } else { "clean" })
    }

    /// A client that answers first may send a little later, but before the user's next step.
    pub fn follows_at_once(&self, call: &Call, trip: &Trip) -> bool {
        trip.from > call.until && self.time.awake(trip.from) - self.time.awake(call.until) < BETWEEN_STEPS
    }

    /// The last moment in which a trip counts as the save's first attempt.
    fn first_tried(&self, save: &Save) -> Moment {
        let soon = |trip: &&Trip| self.follows_at_once(self.call(save), trip);
        self.trips(save).next().filter(soon).map_or(save.until, |trip| trip.from)
    }

    /// Absent where the page, the worker or the storage gave out first.
    pub fn attempt(&self, save: &Save<'h>) -> Option<Attempt<'_, 'h>> {
        let (call, begun) = (self.call(save), self.first_tried(save));
        let trips: Vec<_> = self.trips(save).take_while(|trip| trip.from <= begun).collect();
        let settled = trips.iter().map(|trip| trip.until).fold(save.until, Moment::max);
        let fates = [Fate::Unheard, Fate::Faked, Fate::Succeeded, Fate::Deceived];
        let fate = fates
            .into_iter()
            .find(|fate| trips.iter().any(|trip| trip.fate == *fate))
            .unwrap_or(Fate::Failed);
        let full = [save.from, settled].iter().any(|moment| self.time.world(*moment).storage_full);
        let whole = call.end.is_some() && call.restarted.is_none() && fate != Fate::Unheard;
        let same_user = !self.owners.changed(save.notebook, save.from - 1, settled)
            && self.time.world(settled).user == save.user;
        (whole && same_user && !call.bypassed && !full).then_some(Attempt { trips, settled, fate })
    }
}

/// Says in a finding where the scenario asks for a step.
#[derive(Clone, Copy)]
pub struct Place<'h>(pub &'h Step);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Step { file, line, closing, .. } = self.0;
        match file.rsplit(['/', '\\']).next().filter(|name| name.starts_with('_')) {
            _ if *closing => f.write_str("in the closing phase"),
            Some(fragment) => write!(f, "at line {line} of {fragment}"),
            None => write!(f, "at line {line}"),
        }
    }
}

/// Names a save in a finding.
impl fmt::Display for Save<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} saved {}", self.request.resource(), self.place)
    }
}

/// A sorted set of moments.
#[derive(Default)]
pub struct Marks(Vec<Moment>);

impl FromIterator<Moment> for Marks {
    fn from_iter<I: IntoIterator<Item = Moment>>(moments: I) -> Self {
        let mut moments: Vec<_> = moments.into_iter().collect();
        moments.sort_unstable();
        Self(moments)
    }
}

impl Marks {
    /// The first one after this moment, or [`NEVER`].
    pub fn after(&self, moment: Moment) -> Moment {
        self.0.get(self.0.partition_point(|mark| *mark <= moment)).copied().unwrap_or(NEVER)
    }

    /// The last one up to this moment.
    pub fn latest(&self, moment: Moment) -> Option<Moment> {
        self.0[..self.0.partition_point(|mark| *mark <= moment)].last().copied()
    }
}

pub fn group<K: Eq + Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups: HashMap<K, Vec<V>> = HashMap::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
