//! The developer's view of one scenario.

use askama::Template;

use super::describe::{self, LONGEST_BODY};
use super::local;
use super::record::Badge;
use super::rows::Rows;
use super::timeline::{Layout, StepView};
use super::writes::{Write, Writes};
use crate::checks::Verdict;
use crate::history::{History, What};
use crate::report::text::shorten;
use crate::report::{Lang, Problem, ScenarioResult};

const CONSOLE_LINES: usize = 400;
const DAY: i64 = 24 * 60 * 60;

#[derive(Template)]
#[template(path = "report/scenario.j2")]
pub struct ScenarioView<'a> {
    result: &'a ScenarioResult,
    history: &'a History,
    problems: Vec<Located<'a>>,
    steps: Vec<StepView<'a>>,
    writes: Vec<Write<'a>>,
    started: jiff::ZonedDateTime,
}

/// A problem with its place on the timeline, and the write that it is about.
struct Located<'a> {
    problem: &'a Problem,
    row: Option<usize>,
    write: Option<usize>,
}

struct Logged<'a> {
    at: i64,
    step: usize,
    realm: String,
    level: &'a str,
    text: String,
}

impl<'a> ScenarioView<'a> {
    pub fn new(result: &'a ScenarioResult, history: &'a History) -> Self {
        let rows = Rows::new(history);
        let writes = Writes::new(history, &rows);
        let locate = |problem: &'a Problem| {
            let row = problem.event.and_then(|event| rows.find(event, problem.url.as_deref()));
            let by_url = || writes.last(problem.url.as_deref()?, problem.place.as_ref()?.step);
            // Where the backend ends up with an older value, the story to tell is that of the lost one.
            let in_row = row.map(|row| &rows.groups[row]).and_then(|group| {
                let item = group.items.iter().find(|item| Some(item.index) == problem.event)?;
                writes.of(group, item).filter(|_| !matches!(item.what, What::BackendHolds { .. }))
            });
            Located { problem, row, write: in_row.or_else(by_url) }
        };
        let problems: Vec<_> = result.problems.iter().map(locate).collect();
        let marked = problems.iter().filter_map(|located| located.row).collect();
        let steps = Layout { history, rows: &rows, writes: &writes, marked }.steps();
        let started = local(jiff::Timestamp::from_millisecond(history.started).unwrap_or_default());
        Self { result, history, problems, steps, writes: writes.all, started }
    }

    /// `08:00:31`, or `08:00:31 +1d` on the next day.
    fn clock(&self, at: &i64) -> String {
        let now = self.started.saturating_add(jiff::SignedDuration::from_millis(*at));
        match now.date().duration_since(self.started.date()).as_secs() / DAY {
            0 => now.strftime("%T").to_string(),
            days => format!("{} +{days}d", now.strftime("%T")),
        }
    }

    fn badge(&self, verdict: &Verdict, expected: bool) -> Badge {
        Badge::new(*verdict, expected, Lang::En)
    }

    /// The problems that belong to this row, or with no row of their own to this step.
    fn problems_at(&self, row: &Option<usize>, step: Option<usize>) -> Vec<&Problem> {
        let is_here = |located: &&Located| match located.row {
            Some(_) => located.row == *row,
            None => step.is_some() && located.problem.place.as_ref().map(|place| place.step) == step,
        };
        self.problems.iter().filter(is_here).map(|located| located.problem).collect()
    }

    /// The line of the scenario's own source, which a fragment's or the closing phase's step lacks.
    fn source_line(&self, view: &StepView) -> usize {
        if view.step.file == self.history.scenario.file { view.step.line } else { 0 }
    }

    fn is_blamed(&self, line: &usize) -> bool {
        let mut places = self.result.problems.iter().filter_map(|problem| problem.place.as_ref());
        places.any(|place| place.line == *line && place.file == self.result.file)
    }

    /// The label of a band that begins with this step.
    fn new_band<'v>(&self, view: &'v StepView) -> Option<&'v str> {
        let before = view.index.checked_sub(1).and_then(|index| self.steps[index].band.as_ref());
        view.band.as_ref().filter(|band| Some(*band) != before).map(|band| band.label)
    }

    fn begins_closing(&self, view: &StepView) -> bool {
        view.step.closing && self.steps[..view.index].last().is_none_or(|before| !before.step.closing)
    }

    fn row_count(&self) -> usize {
        self.steps.iter().map(|step| step.rows.len()).sum()
    }

    /// Where each step's first row lies in the overview, and then its end; in percent of the width.
    fn offsets(&self) -> Vec<f32> {
        let total = self.row_count().max(1) as f32;
        let ends = self.steps.iter().scan(0, |rows, step| {
            *rows += step.rows.len();
            Some(*rows as f32 * 100.0 / total)
        });
        std::iter::once(0.0).chain(ends).collect()
    }

    /// The last lines, since those lead up to the end, and how many came before them.
    fn console(&self) -> (Vec<Logged<'a>>, usize) {
        let mut all = self.history.events.iter().rev().filter_map(|event| match &event.what {
            What::Logged { realm, level, text } => {
                let (realm, text) = (describe::realm(*realm), shorten(text, LONGEST_BODY));
                Some(Logged { at: event.at, step: event.step, realm, level, text })
            }
            _ => None,
        });
        let mut kept: Vec<_> = all.by_ref().take(CONSOLE_LINES).collect();
        kept.reverse();
        (kept, all.count())
    }

    fn printed(&self) -> Vec<(i64, &'a str)> {
        let printed = self.history.events.iter().filter_map(|event| match &event.what {
            What::Printed { html, .. } => Some((event.at, html.as_str())),
            _ => None,
        });
        printed.collect()
    }
}

impl Located<'_> {
    /// The id of the element at which it went wrong.
    fn anchor(&self) -> Option<String> {
        let step = || self.problem.place.as_ref().map(|place| format!("step-{}", place.step));
        self.row.map(|row| format!("row-{row}")).or_else(step)
    }
}
