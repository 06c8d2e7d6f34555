//! Lays the rows out step by step, with the state of the line, and folds what is routine.

use std::collections::{BTreeSet, HashMap};

use super::describe::{self, Detail, LONGEST_BODY, LONGEST_ROUTINE_BODY, Tone};
use super::rows::{Group, Item, Rows};
use super::store::{self, EntryDiff};
use super::writes::Writes;
use crate::history::{Act, Asker, History, Outcome, Realm, Step, What};
use crate::report::text::some_of;

/// Of a long run of heartbeats, a fold keeps this many for each URL.
const REPEATS_KEPT: usize = 2;

pub struct StepView<'a> {
    pub index: usize,
    pub step: &'a Step,
    /// The outage or the faults in force.
    pub band: Option<Band<'a>>,
    pub store: Vec<EntryDiff<'a>>,
    /// At least one.
    pub rows: Vec<Row>,
}

#[derive(Clone, PartialEq)]
pub struct Band<'a> {
    pub outage: bool,
    pub label: &'a str,
}

#[derive(Default)]
pub struct Row {
    /// The index of its group; a fold and an empty step have none.
    pub id: Option<usize>,
    pub at: i64,
    /// Page, store, line and backend.
    pub cells: [Cell; 4],
    pub details: Vec<Detail>,
    pub routine: bool,
    /// What a fold hides, and how many more rows only the history has.
    pub folded: Vec<Row>,
    pub left_out: usize,
}

#[derive(Default)]
pub struct Cell {
    pub label: String,
    pub chips: Vec<Chip>,
}

pub struct Chip {
    pub tone: Tone,
    pub text: String,
    pub write: Option<usize>,
}

pub struct Layout<'a, 'b> {
    pub history: &'a History,
    pub rows: &'b Rows<'a>,
    pub writes: &'b Writes<'a>,
    /// The rows that a problem points at; they are never folded.
    pub marked: BTreeSet<usize>,
}

impl<'a> Layout<'a, '_> {
    pub fn steps(&self) -> Vec<StepView<'a>> {
        let mut line = Line::default();
        let mut first = 0;
        let mut views = Vec::new();
        for (index, step) in self.history.steps.iter().enumerate() {
            let rest = &self.rows.groups[first..];
            let groups = &rest[..rest.partition_point(|group| group.step <= index)];
            let mut rows = self.fold(first, groups, &step.act);
            if rows.is_empty() {
                rows.push(Row { at: step.at, ..Row::default() });
            }
            views.push(StepView {
                index,
                step,
                band: line.after(&step.act),
                store: store::diffs(groups),
                rows,
            });
            first += groups.len();
        }
        views
    }

    fn fold(&self, first: usize, groups: &[Group<'a>], act: &Act) -> Vec<Row> {
        let routine: Vec<_> =
            (first..first + groups.len()).map(|id| (id, self.is_routine(id, act))).collect();
        let mut rows = Vec::new();
        for run in routine.chunk_by(|a, b| a.1 && b.1) {
            if let [(id, routine)] = run {
                rows.push(self.row(*id, *routine));
                continue;
            }
            let groups = &self.rows.groups[run[0].0..][..run.len()];
            let mut fold = Row { at: groups[0].at, routine: true, ..Row::default() };
            let mut repeats = HashMap::<_, usize>::new();
            let mut names = Vec::new();
            for (&(id, _), group) in run.iter().zip(groups) {
                let repeat = repeats.entry(group.url).or_default();
                *repeat += 1;
                if *repeat > REPEATS_KEPT {
                    fold.left_out += 1;
                    continue;
                }
                names.extend(group.url.map(|url| self.rows.name(url)).filter(|name| !names.contains(name)));
                fold.folded.push(self.row(id, true));
            }
            for (cell, total) in fold.cells.iter_mut().zip(describe::totals(groups)) {
                cell.label = total;
            }
            let page = &mut fold.cells[0].label;
            *page = [page.as_str(), &some_of(&names, 1)].join(": ").trim_matches([':', ' ']).to_owned();
            if page.is_empty() {
                *page = "page and worker start or end".to_owned();
            }
            rows.push(fold);
        }
        rows
    }

    /// Preloads, heartbeats and the like: the application's own traffic, with no entered value in it.
    fn is_routine(&self, id: usize, act: &Act) -> bool {
        let group = &self.rows.groups[id];
        let is_read = matches!(act, Act::Read { url, .. } if Some(url.as_str()) == group.url);
        let is_routine = |item: &Item| match item.what {
            What::Asked { by, .. } => *by == Asker::Application,
            What::Committed { .. } => {
                item.change.and_then(|change| change.entry.as_ref()?.dirty) != Some(true)
            }
            What::Opened { .. } | What::Closed { .. } => true,
            _ => item.request.is_some(),
        };
        let carries_write = group.items.iter().any(|item| self.writes.of(group, item).is_some());
        !self.marked.contains(&id) && !is_read && !carries_write && group.items.iter().all(is_routine)
    }

    fn row(&self, id: usize, routine: bool) -> Row {
        let group = &self.rows.groups[id];
        let details = describe::details(group, if routine { LONGEST_ROUTINE_BODY } else { LONGEST_BODY });
        let mut row = Row { id: Some(id), at: group.at, routine, details, ..Row::default() };
        for item in &group.items {
            let Some((lane, tone, text)) = describe::chip(group, item) else { continue };
            let write = self.writes.of(group, item);
            row.cells[lane as usize].chips.push(Chip { tone, text, write });
        }
        if let Some(url) = group.url {
            let asked_by = |item: &Item| item.realm.map(|realm| realm == Realm::Worker);
            let by_worker_alone = group.items.iter().filter_map(asked_by).min() == Some(true);
            let method = group.request().map(|request| request.method.as_str());
            let words = [by_worker_alone.then_some("worker:"), method, Some(self.rows.name(url))];
            row.cells[0].label = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        }
        row
    }
}

impl StepView<'_> {
    pub fn band_class(&self) -> &'static str {
        self.band.as_ref().map_or("", |band| if band.outage { "outage" } else { "faulty" })
    }

    /// `save:` and the rest.
    pub fn words(&self) -> (&str, &str) {
        self.step.text.split_at(self.step.text.find(": ").map_or(self.step.text.len(), |colon| colon + 1))
    }

    pub fn remark(&self) -> Option<&'static str> {
        match self.step.outcome {
            Outcome::Done => None,
            Outcome::Started => Some("not waited for"),
            Outcome::Refused => Some("refused by the client"),
            Outcome::Unfinished => Some("the client did not finish"),
        }
    }
}

impl Cell {
    /// The write that it shows, named once however many of its chips carry it.
    pub fn write_at(&self, index: &usize) -> Option<usize> {
        let write = self.chips[*index].write;
        write.filter(|_| self.chips.get(index + 1).is_none_or(|next| next.write != write))
    }

    pub fn write(&self) -> Option<usize> {
        self.chips.iter().find_map(|chip| chip.write)
    }

    /// How it ended.
    pub fn tone(&self) -> Tone {
        self.chips.last().map_or(Tone::Plain, |chip| chip.tone)
    }
}

#[derive(Default)]
struct Line<'a> {
    network: Option<&'a str>,
    faulty: bool,
}

impl<'a> Line<'a> {
    fn after(&mut self, act: &'a Act) -> Option<Band<'a>> {
        match act {
            Act::Line { network, .. } => {
                self.network = Some(network.as_str()).filter(|name| *name != "online")
            }
            Act::Fault { .. } => self.faulty = true,
            Act::ClearFaults => self.faulty = false,
            _ => {}
        }
        let outage = self.network.map(|label| Band { outage: true, label });
        outage.or(self.faulty.then_some(Band { outage: false, label: "fault" }))
    }
}
