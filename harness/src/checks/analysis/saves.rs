//! Tells new saves from resends, and ties every trip to the save whose value it carries.

use std::collections::HashMap;

use super::{
    Call, Fate, Moment, NEVER, Place, RequestExt, SpansBy, Store, Timeline, Traffic, data, group,
    traffic::is_html,
};
use crate::history::{Act, Asker, ClientFacts, Level, Outcome, Payload, Request, Sign};

/// The turnout, which a client posts on a timer.
const TIMED: &str = "wahlbeteiligung";

/// One value that a page asked to have stored. Saves are numbered in the order in which they were made.
pub struct Save<'h> {
    pub index: usize,
    pub call: usize,
    pub request: &'h Request,
    pub notebook: u32,
    pub user: Option<&'h str>,
    pub step: usize,
    pub place: Place<'h>,
    pub level: Level,
    pub from: Moment,
    /// When the page stopped waiting.
    pub until: Moment,
    /// The page was told, at `until`, that it succeeded.
    pub confirmed: bool,
    /// It stays on the notebook by design.
    pub local_only: bool,
    pub trips: Vec<usize>,
    /// The event with which the backend first stored it.
    pub applied: Option<usize>,
    /// The next save of the same object on this notebook, and when it was made.
    pub next: Option<usize>,
    pub replaced: Moment,
    /// The application may have saved the same value once more, which looks just like a resend.
    pub repeated: bool,
    /// The browser handed it to a new worker at this moment, so it may have overtaken later saves.
    restarted: Moment,
}

impl Save<'_> {
    /// Whether this is the saved value, as it was sent or as the backend gives it back.
    pub fn is(&self, payload: &Payload) -> bool {
        *payload == self.request.body || Some(payload) == self.request.read_back.as_ref()
    }

    /// Whether it is right for this value to stand where `other` was saved.
    pub fn may_replace(&self, other: &Save) -> bool {
        self.index >= other.index || self.restarted >= other.from || self.request.body == other.request.body
    }
}

pub struct Saves<'h> {
    pub all: Vec<Save<'h>>,
    /// For each trip, the save that it carries.
    carried: Vec<Option<usize>>,
    by_value: HashMap<(u32, &'h str, &'h Payload), Vec<usize>>,
    by_object: HashMap<(u32, &'h str), Vec<usize>>,
    /// When each save was being made or on its way.
    activity: SpansBy<(u32, &'h str)>,
}

impl<'h> Saves<'h> {
    pub fn new(time: &Timeline<'h>, traffic: &Traffic<'h>, store: &Store<'h>, client: &ClientFacts) -> Self {
        let mut saves = Self {
            all: Vec::new(),
            carried: Vec::new(),
            by_value: HashMap::new(),
            by_object: HashMap::new(),
            activity: SpansBy::new(std::iter::empty()),
        };
        let sorter = Sorter::new(time, traffic, store);
        for (index, call) in traffic.calls.iter().enumerate() {
            if call.by_page()
                && call.request.is_write()
                && call.request.is_stored()
                && sorter.is_new(&mut saves, call)
            {
                saves.add(time, client, index, call);
            }
        }
        for (index, trip) in traffic.trips.iter().enumerate() {
            let request = trip.request;
            let save = saves
                .holding(trip.notebook, request, &request.body, trip.from)
                .filter(|_| request.is_write());
            let save = save.map(|save| save.index);
            saves.carried.push(save);
            if let Some(save) = save.map(|save| &mut saves.all[save]) {
                save.trips.push(index);
                save.applied = save.applied.into_iter().chain(trip.applied).min();
            }
        }
        saves.activity = SpansBy::new(saves.all.iter().flat_map(|save| {
            let trips = save.trips.iter().map(|trip| (traffic.trips[*trip].from, traffic.trips[*trip].gone));
            let spans = trips.chain([(save.from, save.until)]);
            spans.map(|(from, until)| ((save.notebook, save.request.key()), (from, until, save.index)))
        }));
        saves
    }

    fn add(&mut self, time: &Timeline<'h>, client: &ClientFacts, call_index: usize, call: &Call<'h>) {
        let (index, stage, request) = (self.all.len(), time.stage(call.from), call.request);
        let notebook = stage.world.notebook;
        let earlier = self.by_object.entry((notebook, request.key())).or_default();
        if let Some(&last) = earlier.last() {
            (self.all[last].next, self.all[last].replaced) = (Some(index), call.from);
        }
        earlier.push(index);
        let forms =
            [&request.body].into_iter().chain(request.read_back.iter().filter(|form| **form != request.body));
        forms.for_each(|form| self.by_value.entry((notebook, request.key(), form)).or_default().push(index));

        // A form has the last word: it may see through a login page, or claim success after an error.
        let form_says = |sign| {
            call.by == Asker::Application && call.end.is_some() && time.appears(sign, call.from, call.until)
        };
        let seen_through =
            call.reply.is_some_and(|reply| reply.redirected || is_html(reply)) && form_says(Sign::Error);
        let claimed =
            matches!(stage.act(), Act::Save { url, .. } if url == request.key()) && form_says(Sign::Saved);
        self.all.push(Save {
            index,
            call: call_index,
            request,
            notebook,
            user: stage.world.user,
            step: stage.index,
            place: Place(stage.step),
            level: call.level(),
            from: call.from,
            until: call.until,
            confirmed: claimed || (call.succeeded() && !seen_through),
            local_only: client.local_only.iter().any(|resource| resource == request.resource()),
            trips: Vec::new(),
            applied: None,
            next: None,
            replaced: NEVER,
            repeated: false,
            restarted: call.restarted.unwrap_or(0),
        });
    }

    pub fn carried_by(&self, trip: usize) -> Option<&Save<'h>> {
        self.carried[trip].map(|save| &self.all[save])
    }

    /// The last save up to this moment that had this value.
    pub fn holding(
        &self,
        notebook: u32,
        request: &'h Request,
        value: &'h Payload,
        moment: Moment,
    ) -> Option<&Save<'h>> {
        self.last_of(self.by_value.get(&(notebook, request.key(), value))?, moment)
    }

    /// The last save of this object up to this moment.
    pub fn latest(&self, notebook: u32, key: &'h str, moment: Moment) -> Option<&Save<'h>> {
        self.last_of(self.by_object.get(&(notebook, key))?, moment)
    }

    /// The last save of this object that was confirmed by this moment.
    pub fn latest_confirmed(&self, notebook: u32, key: &'h str, moment: Moment) -> Option<&Save<'h>> {
        let saves = self.by_object.get(&(notebook, key))?;
        let made = saves[..saves.partition_point(|save| self.all[*save].from <= moment)].iter();
        made.map(|save| &self.all[*save]).rfind(|save| save.confirmed && save.until <= moment)
    }

    fn last_of(&self, saves: &[usize], moment: Moment) -> Option<&Save<'h>> {
        let made = saves.partition_point(|save| self.all[*save].from <= moment);
        saves[..made].last().map(|save| &self.all[*save])
    }

    /// Saves of this object that were being made or on their way during these moments.
    pub fn active(
        &self,
        notebook: u32,
        request: &'h Request,
        from: Moment,
        until: Moment,
    ) -> impl Iterator<Item = &Save<'h>> {
        self.activity.during((notebook, request.key()), from, until).map(|save| &self.all[save])
    }

    /// Whether another save of the same object was active during these moments.
    pub fn raced(&self, save: &Save<'h>, from: Moment, until: Moment) -> bool {
        self.active(save.notebook, save.request, from, until).any(|other| other.index != save.index)
    }
}

/// A client that syncs from its page makes the same call for a resend as for a save.
struct Sorter<'a, 'h> {
    time: &'a Timeline<'h>,
    traffic: &'a Traffic<'h>,
    store: &'a Store<'h>,
    /// When the client first heard that the backend had each value.
    delivered: HashMap<(&'h str, &'h Payload), Moment>,
    /// From this moment on, something that the user began may still be going on in the background.
    loose_end: Moment,
}

impl<'a, 'h> Sorter<'a, 'h> {
    fn new(time: &'a Timeline<'h>, traffic: &'a Traffic<'h>, store: &'a Store<'h>) -> Self {
        let taken =
            traffic.trips.iter().filter(|trip| trip.request.is_write() && trip.fate == Fate::Succeeded);
        let delivered = group(taken.map(|trip| ((trip.request.key(), &trip.request.body), trip.until)));
        let delivered = delivered.into_iter().map(|(value, moments)| (value, moments[0])).collect();
        let loose = time.stages.iter().find(|stage| {
            Self::is_users(stage.act())
                && matches!(stage.step.outcome, Outcome::Started | Outcome::Unfinished)
        });
        Self { time, traffic, store, delivered, loose_end: loose.map_or(NEVER, |stage| stage.first) }
    }

    fn is_users(act: &Act) -> bool {
        matches!(
            act,
            Act::Save { level: Level::Ui, .. } | Act::Send { .. } | Act::Print { .. } | Act::Login { .. }
        )
    }

    fn is_new(&self, saves: &mut Saves<'h>, call: &Call<'h>) -> bool {
        if call.by == Asker::Harness {
            return true;
        }
        let (stage, request) = (self.time.stage(call.from), call.request);
        let notebook = stage.world.notebook;
        let before = self.store.slot(notebook, request).at(stage.first - 1);
        let Some(earlier) = saves.holding(notebook, request, &request.body, call.from) else {
            // With no user at work, a new value in place of an unsent one is a resend gone wrong.
            let unsent = |last: &Save<'h>| {
                last.level == Level::Request && !self.was_delivered(last.request, call.from)
            };
            let garbled = matches!(stage.act(), Act::Line { .. })
                && call.from < self.loose_end
                && request.resource() != TIMED
                && saves.latest(notebook, request.key(), call.from).is_some_and(unsent);
            return !garbled;
        };
        if !Self::is_users(stage.act()) && request.resource() != TIMED {
            return false;
        }
        let gone = !before.unsent().any(|entry| earlier.is(data(entry)))
            && (self.was_delivered(request, stage.first) || self.store.unreadable().is_none());
        let anew = gone && earlier.step < stage.index && !self.traffic.waiting(stage.first - 1);
        let (earlier, by_form) = (earlier.index, earlier.level == Level::Ui);
        saves.all[earlier].repeated |= !anew && by_form;
        anew
    }

    fn was_delivered(&self, request: &'h Request, before: Moment) -> bool {
        self.delivered.get(&(request.key(), &request.body)).is_some_and(|moment| *moment < before)
    }
}
