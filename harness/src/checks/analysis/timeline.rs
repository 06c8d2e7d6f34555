//! Moments and steps, and the conditions that held in each.

use std::collections::{BTreeMap, HashMap};

use super::Moment;
use crate::history::{Act, Event, History, Outcome, Realm, Sign, Step, What};

/// After this long without input, a client may have logged the user out.
const UNATTENDED: i64 = 60 * 60_000;

pub struct Timeline<'h> {
    /// The events before the gap, if there is one.
    pub events: &'h [Event],
    /// One for each step before the gap.
    pub stages: Vec<Stage<'h>>,
    moments: Vec<Instant>,
    moment_of: Vec<Moment>,
}

/// A step, with the conditions that its action brought about.
#[derive(Clone, Copy)]
pub struct Stage<'h> {
    pub index: usize,
    pub step: &'h Step,
    pub first: Moment,
    pub last: Moment,
    /// When the next step begins, in waking time.
    pub ends: i64,
    pub world: World<'h>,
}

#[derive(Clone, Copy)]
pub struct World<'h> {
    pub notebook: u32,
    /// Who last logged in on this notebook.
    pub user: Option<&'h str>,
    pub network: &'h str,
    pub browser_online: bool,
    pub session: bool,
    /// The application is ready, and has had no reason to log the user out.
    pub attended: bool,
    pub storage_full: bool,
    /// A wall clock has been set at some time, so timestamps prove nothing.
    pub clock_moved: bool,
}

impl World<'_> {
    pub fn line_up(&self) -> bool {
        self.network == "online" && self.browser_online
    }

    /// Every client can notice this outage, whether by events or by a heartbeat.
    pub fn plainly_offline(&self) -> bool {
        self.network == "offline" && !self.browser_online
    }
}

impl<'h> Stage<'h> {
    pub fn act(&self) -> &'h Act {
        &self.step.act
    }

    pub fn done(&self) -> bool {
        self.step.outcome == Outcome::Done
    }

    pub fn loads_page(&self) -> bool {
        matches!(self.act(), Act::Login { .. } | Act::Reload { .. } | Act::OpenTab)
    }

    pub fn ends_browser(&self) -> bool {
        matches!(self.act(), Act::Quit | Act::Kill | Act::Notebook { .. })
    }
}

#[derive(Clone, Copy, Default)]
struct Instant {
    step: usize,
    at: i64,
    awake: i64,
    screen: Screen,
}

/// All open tabs together, at the end of a moment. The sets hold one bit for each sign or tab.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    signs: u16,
    controlled: u64,
    loaded: u64,
    pub tabs: usize,
    pub usable: bool,
}

fn bit(tab: u32) -> u64 {
    1 << (tab % u64::BITS)
}

impl Screen {
    pub fn shows(&self, sign: Sign) -> bool {
        self.signs & (1 << sign as u16) != 0
    }

    pub fn controls(&self, tab: u32) -> bool {
        self.controlled & bit(tab) != 0
    }

    pub fn controls_any(&self) -> bool {
        self.controlled != 0
    }

    /// Whether the tab's page was loaded in this moment.
    pub fn loaded(&self, tab: u32) -> bool {
        self.loaded & bit(tab) != 0
    }

    pub fn loaded_any(&self) -> bool {
        self.loaded != 0
    }
}

#[derive(Default)]
struct Tab<'h> {
    open: bool,
    loaded: Moment,
    signs: &'h [Sign],
    usable: bool,
    controlled: bool,
}

impl<'h> Timeline<'h> {
    pub fn new(history: &'h History) -> Self {
        let recorded = history.gap.as_ref().map_or(usize::MAX, |gap| gap.step).min(history.steps.len());
        let events = &history.events[..history.events.partition_point(|event| event.step < recorded)];
        // Moment 0 lies before everything, so that every real one has a predecessor.
        let mut timeline =
            Self { events, stages: Vec::new(), moments: vec![Instant::default()], moment_of: Vec::new() };
        timeline.number_moments(history, recorded);
        timeline.follow_conditions();
        timeline.follow_tabs();
        timeline
    }

    /// Every step begins with a moment of its own, even where nothing happens in it.
    fn number_moments(&mut self, history: &'h History, recorded: usize) {
        let mut events = self.events.iter().peekable();
        let (mut now, mut slept) = (0, 0);
        for (index, step) in history.steps[..recorded].iter().enumerate() {
            now = step.at.max(now);
            let (began, first) = (now, self.moments.len());
            let asleep = step.act == Act::Suspend;
            let instant = |at| {
                let awake = if asleep { began } else { at } - slept;
                Instant { step: index, at, awake, screen: Screen::default() }
            };
            self.moments.push(instant(now));
            let mut recorded_moment = None;
            while let Some(event) = events.next_if(|event| event.step <= index) {
                if recorded_moment.map_or(event.at > now, |moment| moment != event.moment) {
                    now = event.at.max(now);
                    self.moments.push(instant(now));
                }
                recorded_moment = Some(event.moment);
                self.moment_of.push(self.moments.len() - 1);
            }
            now = history.steps.get(index + 1).map_or(now, |next| next.at.max(now));
            let ends = instant(now).awake;
            slept = now - ends;
            self.stages.push(Stage { index, step, first, last: self.moments.len() - 1, ends, world: START });
        }
    }

    fn follow_conditions(&mut self) {
        let mut world = START;
        let mut users = HashMap::new();
        let mut idle = 0;
        for index in 0..self.stages.len() {
            let stage = self.stages[index];
            let lasted =
                self.stages.get(index + 1).map_or(0, |next| self.at(next.first) - self.at(stage.first));
            match stage.act() {
                Act::Login { user, .. } => {
                    users.insert(world.notebook, user.as_str());
                    world.session = true;
                }
                Act::RenewSession => world.session = true,
                Act::ExpireSession => world.session = false,
                Act::Line { network, browser_online, .. } => {
                    (world.network, world.browser_online) = (network, *browser_online);
                }
                Act::Storage { full } => world.storage_full = *full,
                Act::SetClock { .. } => world.clock_moved = true,
                Act::Notebook { number } => world.notebook = *number,
                _ => {}
            }
            idle = match stage.act() {
                Act::Wait { user_active: true } if lasted >= UNATTENDED / 4 => 0,
                _ if stage.loads_page() => 0,
                _ => idle + lasted,
            };
            world.user = users.get(&world.notebook).copied();
            world.attended =
                if stage.loads_page() { stage.done() } else { world.attended && idle < UNATTENDED };
            self.stages[index].world = world;
            if stage.ends_browser() || *stage.act() == Act::Logout {
                (world.attended, world.session) = (false, false);
            }
        }
    }

    fn follow_tabs(&mut self) {
        let mut tabs: BTreeMap<u32, Tab> = BTreeMap::new();
        let mut events = self.events.iter().zip(&self.moment_of).peekable();
        for moment in 1..self.moments.len() {
            let stage = self.stages[self.moments[moment].step];
            if moment == stage.first && stage.ends_browser() {
                tabs.values_mut().for_each(|tab| tab.open = false);
            }
            while let Some((event, _)) = events.next_if(|(_, of)| **of == moment) {
                match &event.what {
                    What::Opened { realm: Realm::Page(tab) } => {
                        let tab = tabs.entry(*tab).or_default();
                        (tab.open, tab.loaded) = (true, moment);
                    }
                    // A reload's two pages report separately, so the old one's end may come last.
                    What::Closed { realm: Realm::Page(tab) } => {
                        tabs.entry(*tab).and_modify(|tab| tab.open = tab.loaded == moment);
                    }
                    What::Shows { tab, signs, usable, controlled } => {
                        let tab = tabs.entry(*tab).or_default();
                        (tab.signs, tab.usable, tab.controlled) = (signs, *usable, *controlled);
                    }
                    _ => {}
                }
            }
            let screen = &mut self.moments[moment].screen;
            for (&number, tab) in tabs.iter().filter(|(_, tab)| tab.open) {
                screen.tabs += 1;
                screen.usable |= tab.usable;
                screen.signs |= tab.signs.iter().fold(0, |signs, sign| signs | 1 << *sign as u16);
                screen.controlled |= if tab.controlled { bit(number) } else { 0 };
                screen.loaded |= if tab.loaded == moment { bit(number) } else { 0 };
            }
        }
    }

    pub fn last(&self) -> Moment {
        self.moments.len() - 1
    }

    pub fn moment(&self, event: usize) -> Moment {
        self.moment_of[event]
    }

    /// The events with their indices and moments.
    pub fn each(&self) -> impl Iterator<Item = (usize, Moment, &'h What)> {
        self.events.iter().enumerate().map(|(index, event)| (index, self.moment_of[index], &event.what))
    }

    pub fn printed(&self, stage: &Stage) -> bool {
        let events = &self.events[self.moment_of.partition_point(|moment| *moment < stage.first)..];
        events
            .iter()
            .take_while(|event| event.step == stage.index)
            .any(|event| matches!(event.what, What::Printed { .. }))
    }

    /// The one clock. A moment beyond the record counts as its last.
    pub fn at(&self, moment: Moment) -> i64 {
        self.instant(moment).at
    }

    /// The clock less the time in which no timer could fire.
    pub fn awake(&self, moment: Moment) -> i64 {
        match self.stages.last() {
            Some(last) if moment > self.last() => last.ends,
            _ => self.instant(moment).awake,
        }
    }

    pub fn stage(&self, moment: Moment) -> &Stage<'h> {
        &self.stages[self.instant(moment).step]
    }

    pub fn world(&self, moment: Moment) -> &World<'h> {
        &self.stage(moment).world
    }

    pub fn screen(&self, moment: Moment) -> Screen {
        self.instant(moment).screen
    }

    /// Whether the sign was not shown before `from`, and is at `until`.
    pub fn appears(&self, sign: Sign, from: Moment, until: Moment) -> bool {
        !self.screen(from - 1).shows(sign) && self.screen(until).shows(sign)
    }

    fn instant(&self, moment: Moment) -> &Instant {
        &self.moments[moment.min(self.last())]
    }
}

const START: World = World {
    notebook: 1,
    user: None,
    network: "online",
    browser_online: true,
    session: false,
    attended: false,
    storage_full: false,
    clock_moved: false,
};
