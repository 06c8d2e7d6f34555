//! Why a scenario did not pass, and the words for it.

use serde::Serialize;

use super::Lang;
use crate::checks::{self, Class, Verdict};
use crate::history::History;

/// Subjects of a problem that are not requirements.
pub(super) const EXPECT: &str = "expect";
pub(super) const SNAPSHOT: &str = "snapshot";
pub const NO_WORKER: &str = "service-worker";
pub(super) const NOT_RUN: &str = "not-run";
pub(super) const FAULT: &str = "fault";
pub(super) const GAP: &str = "cut-short";
pub const BROWSER: &str = "browser";

/// One reason why a scenario did not pass, or a hazard that it showed.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    /// A requirement's id, or one of the subjects above.
    pub subject: String,
    /// `Failed`, `NotVerified`, or `Observed` for a hazard that does not fail the run.
    pub verdict: Verdict,
    pub place: Option<Place>,
    /// An index into the history's events.
    pub event: Option<usize>,
    pub url: Option<String>,
    pub wanted: Option<String>,
    pub seen: String,
    pub diff: Option<String>,
    /// Further findings of the same requirement.
    pub more: usize,
    /// The reason that the profile's `expected` gives.
    pub excuse: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Place {
    /// An index into the history's steps.
    pub step: usize,
    pub file: String,
    /// 0 in the closing phase.
    pub line: usize,
    pub text: String,
}

impl Problem {
    pub(super) fn new(
        subject: &str,
        verdict: Verdict,
        place: Option<Place>,
        seen: impl Into<String>,
    ) -> Self {
        Self {
            subject: subject.to_owned(),
            verdict,
            place,
            event: None,
            url: None,
            wanted: None,
            seen: seen.into(),
            diff: None,
            more: 0,
            excuse: None,
        }
    }

    /// What the subject stands for, in a sentence.
    pub fn meaning(&self, lang: Lang) -> String {
        let (english, german) = match self.subject.as_str() {
            EXPECT => (
                "An expect step of the scenario does not hold.",
                "Eine Erwartung des Szenarios trifft nicht zu.",
            ),
            SNAPSHOT => (
                "The store differs from its accepted snapshot.",
                "Der Speicher weicht vom freigegebenen Snapshot ab.",
            ),
            NO_WORKER => (
                "The client registers no service worker, so it cannot work offline.",
                "Der Client registriert keinen Service Worker und kann daher nicht offline arbeiten.",
            ),
            NOT_RUN => (
                "The scenario was planned, and has no result.",
                "Das Szenario war geplant, hat aber kein Ergebnis.",
            ),
            FAULT => (
                "A fault never fired, so the scenario did not stage what it meant to.",
                "Eine geplante Störung trat nie ein; das Szenario hat seine Lage nicht hergestellt.",
            ),
            GAP => {
                ("The scenario could not be run to its end.", "Das Szenario ließ sich nicht zu Ende führen.")
            }
            BROWSER => {
                ("The browser or its driver broke down.", "Der Browser oder sein Treiber ist ausgefallen.")
            }
            id => match checks::requirement(id) {
                Some(found) if found.class == Class::Hazard => (found.english, found.german),
                // On its own, the sentence would read as if the client did it.
                Some(found) => {
                    return lang.pick(
                        format!("Required: {}", found.english),
                        format!("Gefordert: {}", found.german),
                    );
                }
                None => ("No such requirement.", "Unbekannte Anforderung."),
            },
        };
        lang.pick(english, german).to_owned()
    }

    /// The problem as label and text, for the formats that are plain text.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let seen = if self.verdict == Verdict::NotVerified { "because" } else { "seen" };
        [
            ("at", self.place.as_ref().map(Place::to_string)),
            ("url", self.url.clone()),
            ("expected", self.wanted.clone()),
            (seen, Some(self.seen.clone())),
            ("and", (self.more > 0).then(|| format!("{} more like it", self.more))),
            ("known", self.excuse.clone()),
        ]
        .into_iter()
        .filter_map(|(label, fact)| Some((label, fact?)))
        .collect()
    }
}

impl Place {
    pub(super) fn of(history: &History, step: usize) -> Option<Self> {
        let found = history.steps.get(step)?;
        let file = if found.file.is_empty() { &history.scenario.file } else { &found.file };
        Some(Self { step, file: file.clone(), line: found.line, text: found.text.clone() })
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => write!(f, "{}, closing phase ({})", self.file, self.text),
            line => write!(f, "{}:{line} ({})", self.file, self.text),
        }
    }
}
