//! Finds `ready` and the signs, as what tells the page in one situation from the page in all others.

use std::collections::HashSet;

use regex::Regex;
use serde::Deserialize;

use super::controls::Control;
use crate::history::Sign;
use crate::pattern;
use crate::profile::recipe::Selector;

/// From `harness/agent/outline.js`.
#[derive(Clone, Deserialize)]
pub struct View {
    pub title: String,
    pub address: String,
    elements: Vec<Element>,
    pub controls: Vec<Control>,
}

#[derive(Clone, Deserialize)]
struct Element {
    /// CSS selectors that match it.
    marks: Vec<String>,
    /// Absent if it is long.
    text: Option<String>,
}

impl View {
    fn marks(&self) -> impl Iterator<Item = &String> {
        self.elements.iter().flat_map(|element| &element.marks)
    }

    /// `if_unknown` is the answer where an element has too much text to tell.
    fn shows(&self, Selector { css, text }: &Selector, if_unknown: bool) -> bool {
        let holds = |held: &Option<String>| {
            text.as_ref().is_none_or(|text| held.as_ref().map_or(if_unknown, |held| held.contains(text)))
        };
        self.elements.iter().any(|element| element.marks.contains(css) && holds(&element.text))
    }
}

#[derive(Default)]
pub struct Views {
    /// While the client waits for its preload.
    pub starting: Vec<View>,
    /// Each with the sign that was due; `Ready` if none was.
    pub working: Vec<(Sign, View)>,
    pub logged_out: Option<View>,
}

/// The lower, the likelier that a selector outlasts the next release.
fn frailty(css: &str) -> usize {
    ["#", "[data-test", "nav", "[", "."].iter().position(|start| css.starts_with(start)).unwrap_or(5)
}

impl Views {
    /// Of all that is there throughout the work, what was there least while it started.
    pub fn ready(&self) -> Option<&str> {
        let working: Vec<HashSet<_>> = self.working.iter().map(|(_, view)| view.marks().collect()).collect();
        let is_landmark =
            |css: &str| frailty(css) < 5 || ["main", "aside", "header", "footer"].contains(&css);
        let all = self.working.first()?.1.elements.iter().flat_map(|element| {
            let is_control = element.marks.iter().any(|mark| ["button", "input"].contains(&mark.as_str()));
            element.marks.iter().map(move |css| (css, is_control))
        });
        let steady =
            all.filter(|(css, _)| is_landmark(css) && working.iter().all(|marks| marks.contains(css)));
        let best = steady.min_by_key(|(css, is_control)| {
            let has_it = |view: &&View| view.marks().any(|mark| mark == *css);
            let too_early = self.starting.iter().filter(has_it).count();
            (too_early, *is_control, self.logged_out.iter().any(|view| has_it(&view)), frailty(css))
        });
        best.map(|(css, _)| css.as_str())
    }

    /// A difference counts only if its selector or its text says what the sign means.
    pub fn sign(&self, sign: Sign) -> Option<Selector> {
        let is_sync = |sign| [Sign::BackgroundSync, Sign::SyncProgress].contains(&sign);
        let (due, others): (Vec<_>, Vec<_>) = self.working.iter().partition(|(due, _)| *due == sign);
        // One notice may serve both kinds of sync, and a client may be offline until its sync has ended.
        let may_show = |other| is_sync(other) && (is_sync(sign) || sign == Sign::Offline);
        let words = words_for(sign);
        let mut choices = Vec::new();
        for Element { marks, text } in &due.first()?.1.elements {
            let word = text.as_ref().and_then(|text| words.find(text)).map(|word| word.as_str().to_owned());
            for css in marks {
                let with = |text| Selector { css: css.clone(), text };
                if words.is_match(css) {
                    choices.push((0, with(None)));
                } else if word.is_some() && frailty(css) < 2 {
                    choices.push((1, with(None)));
                }
                choices.extend(word.clone().map(|word| (2, with(Some(word)))));
            }
        }
        choices.sort_by_key(|(rank, selector)| (*rank, frailty(&selector.css)));
        choices.into_iter().map(|(_, selector)| selector).find(|selector| {
            due.iter().all(|(_, view)| view.shows(selector, false))
                && others.iter().all(|(other, view)| may_show(*other) || !view.shows(selector, true))
        })
    }
}

fn words_for(sign: Sign) -> &'static Regex {
    match sign {
        Sign::BackgroundSync | Sign::SyncProgress => {
            pattern!(r"(?i)synchronis|sync|progress|fortschritt|übertrag|abgleich|nachgesendet")
        }
        Sign::Saved => pattern!(r"(?i)gespeichert|saved|erfolg|success"),
        Sign::Sent => pattern!(r"(?i)gesendet|übermittelt|\bsent\b|erfolg|success"),
        Sign::Error => pattern!(r"(?i)fehler|fehlgeschlagen|error|fail|danger|konnte nicht"),
        Sign::Offline | Sign::Ready => pattern!(r"(?i)offline|keine verbindung|getrennt|error"),
    }
}
