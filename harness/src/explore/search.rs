//! Plays day after day, side by side.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::triage::Sighting;
use super::{Explorer, Trial, situations};
use crate::checks::is_hazard;
use crate::report::{NO_WORKER, Problem};
use crate::runner::Theatre;
use crate::scenario::draft::Draft;
use crate::{browser, jobs};

/// Where no progress bar can be drawn.
const DAYS_BETWEEN_NEWS: usize = 25;

/// When the search ends before its days do.
#[derive(Default)]
pub struct Budget {
    pub time: Option<Duration>,
    pub until_first_fault: bool,
}

pub struct PlayedDay {
    pub number: u64,
    pub draft: Draft,
    /// Why it could not be played to its end.
    pub gap: Option<String>,
    pub sightings: Vec<Sighting>,
    /// The requirements whose situation arose.
    pub(super) judged: Vec<String>,
    pub(super) situations: BTreeSet<(&'static str, &'static str)>,
}

impl Explorer<'_> {
    /// Plays the days with these numbers, and gives them by number.
    pub fn search(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        day: impl Fn(u64) -> Draft + Sync,
        budget: &Budget,
    ) -> Result<Vec<PlayedDay>, browser::Error> {
        let jobs = vec![(); self.jobs.min(numbers.size_hint().1.unwrap_or(usize::MAX))];
        let (began, numbers, enough) = (Instant::now(), Mutex::new(numbers), AtomicBool::new(false));
        let (days, failed) = (Mutex::new(Vec::new()), Mutex::new(BTreeSet::new()));
        let next = || numbers.lock().next().filter(|_| !enough.load(Relaxed));
        jobs::for_each(&jobs, self.jobs, self.programs, self.stop, async |theatre, ()| {
            while let Some(number) = next() {
                let played = self.play_day(theatre, number, day(number)).await;
                for Sighting { subject, .. } in played.sightings.iter().filter(|it| !is_hazard(&it.subject)) {
                    enough.fetch_or(budget.until_first_fault || subject == NO_WORKER, Relaxed);
                    if failed.lock().insert(subject.clone()) {
                        self.tell(&format!("day {number} fails {subject}"));
                    }
                }
                enough.fetch_or(budget.time.is_some_and(|time| began.elapsed() >= time), Relaxed);
                self.progress.inc(1);
                let mut days = days.lock();
                days.push(played);
                if self.progress.is_hidden() && days.len() % DAYS_BETWEEN_NEWS == 0 {
                    self.tell(&format!("{} days played", days.len()));
                }
            }
        })?;
        let mut days = days.into_inner();
        days.sort_by_key(|day| day.number);
        Ok(days)
    }

    async fn play_day(&self, theatre: &mut Theatre, number: u64, draft: Draft) -> PlayedDay {
        let mut day = PlayedDay {
            number,
            draft,
            gap: None,
            sightings: Vec::new(),
            judged: Vec::new(),
            situations: BTreeSet::new(),
        };
        match self.try_out(theatre, &day.draft, "day").await {
            Err(error) => day.gap = Some(error.to_string()),
            Ok(Trial { history, failures, judged }) => {
                let sighting =
                    |(problem, line): (Problem, _)| Sighting { subject: problem.subject, day: number, line };
                day.sightings = failures.into_iter().map(sighting).collect();
                day.gap = history.gap.as_ref().map(|gap| {
                    let step = history.steps.get(gap.step).map_or("", |step| &step.text);
                    format!("at `{step}`, {}", gap.reason)
                });
                (day.judged, day.situations) = (judged, situations::reached(&history));
            }
        }
        day
    }
}
