//! Turns failing days into findings: shrunk, confirmed, and one for each distinct failure.

use parking_lot::Mutex;

use super::triage::{self, Sighting, ingredients};
use super::{Explorer, PlayedDay, shrink};
use crate::checks::is_hazard;
use crate::history::GapCause;
use crate::report::Problem;
use crate::runner::Theatre;
use crate::scenario::draft::Draft;
use crate::{browser, jobs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Shrink {
    All,
    /// Hazards are only counted
    Faults,
    /// A failing day is written whole
    None,
}

/// A failure, and the scenario that shows it.
pub struct Finding {
    pub problem: Problem,
    /// What else that scenario fails.
    pub also: Vec<String>,
    pub day: u64,
    pub draft: Draft,
    /// How many replays failed in the same way, and how many there were.
    pub repeats: (u32, u32),
}

impl Finding {
    pub(super) fn fails(&self, subject: &str) -> bool {
        self.problem.subject == subject || self.also.iter().any(|other| other == subject)
    }
}

impl Explorer<'_> {
    /// One finding for each distinct failure of these days. `keep` gets each as soon as it is ready.
    pub fn distil(
        &self,
        days: &[PlayedDay],
        shrink: Shrink,
        replays: u32,
        mut keep: impl FnMut(&Finding),
    ) -> Result<Vec<Finding>, browser::Error> {
        let (mut findings, mut done) = (Vec::<Finding>::new(), Vec::new());
        loop {
            let mut round = triage::next_round(days, &findings, &done);
            round.retain(|sighting| shrink == Shrink::All || !is_hazard(&sighting.subject));
            if round.is_empty() || self.stop.is_raised() {
                return Ok(findings);
            }
            let made = Mutex::new(Vec::new());
            jobs::for_each(&round, self.jobs, self.programs, self.stop, async |theatre, sighting| {
                let Some(day) = days.iter().find(|day| day.number == sighting.day) else { return };
                let mut draft = day.draft.clone();
                if shrink != Shrink::None {
                    self.tell(&format!("shrinking day {} for {}", day.number, sighting.subject));
                    draft = self.shrink(theatre, day, sighting).await;
                }
                let finding = self.confirm(theatre, draft, sighting, replays).await;
                made.lock().extend(finding);
            })?;
            let mut made = made.into_inner();
            made.sort_by_key(|finding| round.iter().position(|it| it.subject == finding.problem.subject));
            for finding in made {
                let is_same = |known: &Finding| {
                    known.fails(&finding.problem.subject)
                        && ingredients(&known.draft.lines) == ingredients(&finding.draft.lines)
                };
                if !findings.iter().any(is_same) {
                    keep(&finding);
                    findings.push(finding);
                }
            }
            done.extend(round);
        }
    }

    pub async fn shrink(&self, theatre: &mut Theatre, day: &PlayedDay, sighting: &Sighting) -> Draft {
        // A scenario that breaks off would not pass on the mended client.
        let mut may_break_off = day.gap.is_some();
        shrink::shrink(&day.draft, sighting.line, async |draft| {
            self.progress.set_message(format!("{}: trying {} steps", sighting.subject, draft.lines.len()));
            let Ok(trial) = self.try_out(theatre, draft, "shorter").await else { return false };
            let breaks_off = trial.history.gap.as_ref().is_some_and(|gap| gap.cause != GapCause::NoWorker);
            let fails = trial.failure(&sighting.subject).is_some() && (may_break_off || !breaks_off);
            may_break_off &= !fails || breaks_off;
            if fails && self.progress.is_hidden() {
                self.tell(&format!("{}: down to {} steps", sighting.subject, draft.lines.len()));
            }
            fails
        })
        .await
    }

    /// None if no replay fails in that way.
    pub async fn confirm(
        &self,
        theatre: &mut Theatre,
        draft: Draft,
        sighting: &Sighting,
        replays: u32,
    ) -> Option<Finding> {
        let (mut last, mut repeated) = (None, 0);
        for number in 1..=replays {
            let trial = self.try_out(theatre, &draft, &format!("replay-{number}")).await.ok()?;
            if trial.failure(&sighting.subject).is_some() {
                (last, repeated) = (Some(trial), repeated + 1);
            }
        }
        let trial = last?;
        let others = trial.failures.iter().map(|(problem, _)| problem.subject.clone());
        let is_alike = |other: &String| !is_hazard(other) && !is_hazard(&sighting.subject);
        Some(Finding {
            problem: trial.failure(&sighting.subject)?.clone(),
            also: others.filter(|other| *other != sighting.subject && is_alike(other)).collect(),
            day: sighting.day,
            draft,
            repeats: (repeated, replays),
        })
    }
}
