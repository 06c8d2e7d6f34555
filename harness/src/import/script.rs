//! Lays steps and faults out in time.
//!
//! A fault must be in place before the step that sets its request off, so each step waits here until the requests
//! that follow it are known.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::fate::Ending;
use crate::scenario::draft::Draft;

/// What the runner lets pass before each step.
const STEP: SignedDuration = SignedDuration::from_secs(1);
/// A request this long after a step is no longer taken for its consequence.
const AFTERMATH: SignedDuration = SignedDuration::from_secs(20);
/// A client that is open is never silent for this long.
const ASLEEP: SignedDuration = SignedDuration::from_hours(1);
/// The mock's limit counts spent rules too.
const MOST_RULES: usize = wls_mock::faults::MAX_RULES / 2;

#[derive(Default)]
pub struct Action {
    pub text: String,
    /// How long the replay is likely to stay in it.
    pub lasts: SignedDuration,
    /// The same step with `wait: false`.
    pub unawaited: Option<String>,
    /// Whether the next step may begin before `lasts` is over.
    pub is_interruptible: bool,
}

impl From<String> for Action {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// Equal endings in a row, of the requests that a rule's fields select.
struct Streak {
    fields: String,
    ending: Ending,
    times: u64,
}

#[derive(Default)]
struct Scene {
    at: Timestamp,
    action: Option<Action>,
    streaks: Vec<Streak>,
    slow_resend: Option<(String, Timestamp, SignedDuration)>,
}

pub struct Script {
    draft: Draft,
    zone: TimeZone,
    /// Where the replay's clock stands after the steps written so far.
    clock: Timestamp,
    last_request: Timestamp,
    scene: Option<Scene>,
    rules: usize,
}

impl Script {
    pub fn new(start: Timestamp, zone: &TimeZone) -> Self {
        let draft = Draft { time: Some(zone.to_datetime(start).time()), ..Draft::default() };
        Self { draft, zone: zone.clone(), clock: start, last_request: start, scene: None, rules: 0 }
    }

    /// Must hear of every request, before anything else is said of it.
    pub fn pass_to(&mut self, at: Timestamp) {
        let before = std::mem::replace(&mut self.last_request, at);
        if at.duration_since(before) > ASLEEP {
            self.end_scene(before);
            self.wait_until(before);
            self.draft.push_time("close-lid", at.duration_since(before).as_secs());
            self.clock = at;
        }
    }

    pub fn act(&mut self, at: Timestamp, action: impl Into<Action>) {
        self.end_scene(at);
        self.scene = Some(Scene { at, action: Some(action.into()), ..Scene::default() });
    }

    /// A step that set none of the recorded requests off.
    pub fn act_alone(&mut self, at: Timestamp, text: String) {
        self.act(at, text);
        self.end_scene(at);
    }

    pub fn suffer(&mut self, at: Timestamp, fields: String, ending: Ending) {
        if self.scene.as_ref().is_none_or(|scene| at.duration_since(scene.at) > AFTERMATH) {
            if ending.is_plain() {
                return;
            }
            self.end_scene(at);
        }
        let streaks = &mut self.scene.get_or_insert(Scene { at, ..Scene::default() }).streaks;
        match streaks.iter_mut().rfind(|streak| streak.fields == fields) {
            Some(streak) if streak.ending == ending => streak.times += 1,
            _ => streaks.push(Streak { fields, ending, times: 1 }),
        }
        if streaks.len() >= MOST_RULES / 2 {
            self.end_scene(at);
        }
    }

    /// The client picks the moment of a resend, so a step that met one must wait for it in the replay.
    pub fn note_slow_resend(&mut self, at: Timestamp, fields: String, took: SignedDuration) {
        if let Some(scene) = &mut self.scene {
            scene.slow_resend = Some((fields, at, took));
        }
    }

    pub fn finish(mut self) -> Draft {
        self.end_scene(Timestamp::MAX);
        self.wait_until(self.last_request);
        self.draft
    }

    /// A replay that has fallen behind does not catch up, as the gaps matter more than the times of day.
    fn wait_until(&mut self, at: Timestamp) {
        self.clock = self.clock.min(at);
        // The wait is a step too, and so is what follows it.
        let seconds = (at.duration_since(self.clock) - 2 * STEP).as_secs();
        if seconds >= 3 {
            self.draft.push_time("wait", seconds);
            self.advance(STEP + SignedDuration::from_secs(seconds));
        }
    }

    fn advance(&mut self, by: SignedDuration) {
        self.clock = self.clock.saturating_add(by).unwrap_or(self.clock);
    }

    fn end_scene(&mut self, next: Timestamp) {
        let Some(Scene { at, action, streaks, slow_resend }) = self.scene.take() else { return };
        let met_resend = slow_resend.filter(|(_, began, took)| next.duration_since(*began) < *took);
        self.wait_until(at);
        self.write_rules(&streaks);
        if let Some(action) = action {
            let is_overtaken = action.is_interruptible && next.duration_since(at) < action.lasts;
            self.write_action(at, action, is_overtaken || met_resend.is_some());
        }
        if let Some((fields, began, _)) = met_resend {
            self.draft.push(format!("wait-for: {{ {fields} }}"));
            self.clock = began;
        }
    }

    fn write_rules(&mut self, streaks: &[Streak]) {
        if self.rules >= MOST_RULES && !streaks.is_empty() {
            self.draft.push("clear-faults");
            self.rules = 0;
        }
        for (index, Streak { fields, ending, times }) in streaks.iter().enumerate() {
            // A success needs a rule only to keep a later failure's rule from taking its request.
            if !ending.is_plain() || streaks[index + 1..].iter().any(|later| later.fields == *fields) {
                let (latency, effect) = ending.as_rule();
                let latency = latency.map(|latency| format!(", latency: {latency}")).unwrap_or_default();
                self.draft.push_fault(&format!("{fields}, times: {times}{latency}"), &effect);
                self.rules += 1;
                self.advance(STEP);
            }
        }
    }

    fn write_action(&mut self, at: Timestamp, action: Action, is_cut_short: bool) {
        let Action { text, lasts, unawaited, .. } = action;
        match unawaited.filter(|_| is_cut_short) {
            Some(text) => self.draft.push(text),
            None => {
                self.draft.push(text);
                self.advance(lasts);
            }
        }
        self.advance(STEP);
        if let Some(line) = self.draft.lines.last_mut() {
            line.at = Some(self.zone.to_datetime(at).time());
        }
    }
}
