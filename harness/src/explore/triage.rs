//! Tells failures apart, so that one fault of a client does not give a hundred findings.

use std::collections::BTreeSet;

use super::generate::scene_of;
use super::{Finding, LOSSES, PlayedDay};
use crate::checks::{self, Class, is_hazard};
use crate::scenario::draft::{Draft, Line};

/// Several faults can break one requirement. A hazard has one cause.
const MOST_PER_REQUIREMENT: usize = 4;

/// One failure of one day.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub subject: String,
    pub day: u64,
    /// The day's line at which it shows; none in the closing phase.
    pub line: Option<usize>,
}

/// The kinds of trouble in these steps.
pub fn ingredients(lines: &[Line]) -> BTreeSet<&str> {
    fn ingredient(text: &str) -> Option<&str> {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        Some(match text.split(':').next()? {
            "fault" if has(&["resource: user"]) => "failed user request",
            "fault" | "network" | "expire-session" if has(&["captive-portal", "expire-session"]) => {
                "false success"
            }
            "fault" if has(&["effect: hold", "delay"]) => "slow request",
            "network" if has(&["network: online", "to: online"]) => return None,
            "fault" | "network" => "failed request",
            "save" if has(&["empty"]) => "empty save",
            "login" | "save" | "wait" | "wait-for" | "release" | "clear-faults" | "close-lid" | "start"
            | "tab" => return None,
            "kill" | "quit" => "crash",
            step => step,
        })
    }
    lines.iter().filter_map(|line| ingredient(&line.text)).collect()
}

/// Whether the finding fails in that way, and needs no trouble that the sighting lacked.
fn explains(finding: &Finding, sighting: &Sighting, day: &Draft) -> bool {
    let lines = sighting.line.map_or(0..day.lines.len(), |line| scene_of(day, line));
    finding.fails(&sighting.subject)
        && (is_hazard(&sighting.subject)
            || ingredients(&finding.draft.lines).is_subset(&ingredients(&day.lines[lines])))
}

/// What to shrink next, side by side. Failures that come together wait, as one finding may explain them all.
pub fn next_round(days: &[PlayedDay], findings: &[Finding], done: &[Sighting]) -> Vec<Sighting> {
    let mut open: Vec<_> =
        days.iter().flat_map(|day| day.sightings.iter().map(move |it| (it, day))).collect();
    open.sort_by_key(|(sighting, _)| {
        let is_safety = checks::requirement(&sighting.subject).is_some_and(|it| it.class == Class::Safety);
        (!LOSSES.contains(&sighting.subject.as_str()), !is_safety, sighting.day)
    });
    let (mut round, mut waiting) = (Vec::new(), BTreeSet::new());
    for (sighting, day) in open {
        let tries = done.iter().filter(|earlier| earlier.subject == sighting.subject).count();
        if tries >= MOST_PER_REQUIREMENT
            || waiting.contains(&sighting.subject)
            || done.contains(sighting)
            || findings.iter().any(|finding| explains(finding, sighting, &day.draft))
        {
            continue;
        }
        waiting.insert(&sighting.subject);
        if !is_hazard(&sighting.subject) {
            waiting.extend(day.sightings.iter().map(|it| &it.subject).filter(|it| !is_hazard(it)));
        }
        round.push(sighting.clone());
    }
    round
}
