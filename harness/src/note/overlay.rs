//! Lays a note's events over the work of a standard day.

use std::collections::VecDeque;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use wls_mock::{Election, Error, Result, Stage, User};

use super::names;
use super::problems::Problems;
use super::schedule::{self, Noted};
use super::table::Row;
use super::words::Event;
use crate::history::Meldung;
use crate::scenario::District;
use crate::scenario::draft::{Draft, Item, report_step};
use crate::scenario::step::{Stapel, Subject};
use crate::scenario::timetable::{Work, timetable};

/// After the note's last event, the day goes on until such a break.
const LAST_BREAK: SignedDuration = SignedDuration::from_hours(1);
/// A longer gap passes with the lid closed.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(2);
const LONGEST_NOTE: SignedDuration = SignedDuration::from_hours(7 * 24);

struct Overlay<'a> {
    district: District<'a>,
    draft: Draft,
    now: DateTime,
    /// The standard day's work that is still to come.
    work: VecDeque<(DateTime, Work)>,
    /// The note alone says when these URLs are saved, as a later save would hide their loss.
    noted: Vec<String>,
    /// Likewise for these Ergebnismeldungen.
    noted_reports: Vec<Meldung>,
    /// The election that is counted.
    wahl: usize,
    is_logged_in: bool,
    has_tab: bool,
    browser_runs: bool,
    notebook: u32,
}

/// None if there are no rows.
pub fn lay_over_standard_day<'a>(
    rows: &[Row],
    election: &'a Election,
    user: Option<&'a User>,
    problems: &mut Problems,
) -> Option<Draft> {
    let first = rows.first()?;
    let mut district = District::first(election);
    district.user = user.unwrap_or(district.user);
    if first.event == Event::Login {
        district.user = names::user(&first.what, district).unwrap_or(district.user);
    }
    let named =
        rows.iter().filter(|row| !row.wahl.is_empty()).find_map(|row| names::wahl(&row.wahl, district).ok());
    let mut overlay = Overlay::begin(district, first.at, named.unwrap_or(1));
    overlay.plan(rows);
    if first.event != Event::Login {
        overlay.login(district.user);
    }
    for row in rows {
        if first.at.duration_until(row.at) > LONGEST_NOTE {
            problems.refuse(row.line, Error::new("a note covers at most a week; check this date"));
            break;
        }
        overlay.work_while(|due, _| due < row.at);
        overlay.pass_until(row.at);
        let line = overlay.draft.lines.len();
        match overlay.write_event(row) {
            Ok(()) => overlay.draft.lines[line].at = Some(row.at.time()),
            Err(error) => problems.refuse(row.line, error),
        }
        overlay.unread(row).for_each(|text| problems.pass_over_cell(row.line, text));
    }
    overlay.work_while(|due, now| now.duration_until(due) <= LAST_BREAK);
    Some(overlay.draft)
}

impl<'a> Overlay<'a> {
    fn begin(district: District<'a>, start: DateTime, wahl: usize) -> Self {
        Self {
            district,
            draft: Draft { time: Some(start.time()), ..Draft::default() },
            now: start,
            work: VecDeque::new(),
            noted: Vec::new(),
            noted_reports: Vec::new(),
            wahl,
            is_logged_in: false,
            has_tab: false,
            browser_runs: true,
            notebook: 1,
        }
    }

    /// Settles what the standard day adds, and when. What was due before the start is at the backend already.
    fn plan(&mut self, rows: &[Row]) {
        let mut noted = Vec::new();
        for row in rows {
            let is_counted = self.wahl_in(row) == Ok(self.wahl);
            if row.event == Event::Save
                && let Ok((item, url)) = self.item(row)
            {
                self.noted.push(url);
                noted.extend(
                    (is_counted || item.stapel.is_none()).then_some((row.at, Noted::Save(item.resource))),
                );
            } else if row.event == Event::Send
                && let Ok(meldung) = names::meldung(&row.what)
            {
                self.noted_reports.push(meldung);
                noted.extend(is_counted.then_some((row.at, Noted::Send(meldung))));
            }
        }
        let day = timetable(self.district.election, self.district.user, self.wahl);
        let day = schedule::fitted(day, self.now.date(), &noted).into_iter();
        let (done, work): (VecDeque<_>, _) = day.partition(|(due, _)| *due < self.now);
        self.draft.stage = done.iter().filter_map(|(_, work)| stage_after(work)).max();
        self.work = work;
    }

    /// The cells for which the row's event has no use.
    fn unread<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        let has_what = row.event.has_subject() || row.event == Event::Login;
        let has_stack = matches!(row.event, Event::Save | Event::Read)
            && self.item(row).is_ok_and(|(item, _)| item.stapel.is_some());
        let cells = [(has_what, &row.what), (has_stack, &row.stapel), (self.wahl_in(row).is_ok(), &row.wahl)];
        cells.into_iter().filter(|(is_read, _)| !is_read).map(|(_, text)| text.as_str())
    }

    /// Work waits while nobody is logged in. `is_due` gets its time and the present.
    fn work_while(&mut self, is_due: impl Fn(DateTime, DateTime) -> bool) {
        while self.is_logged_in
            && self.work.front().is_some_and(|(due, _)| is_due(*due, self.now))
            && let Some((due, work)) = self.work.pop_front()
        {
            match work {
                Work::Incident(_) => {}
                Work::Report(meldung) if self.noted_reports.contains(&meldung) => {}
                Work::Report(meldung) => {
                    self.resume_at(due);
                    self.draft.push(report_step("send", meldung, self.wahl, true));
                }
                Work::Save(items, _) => {
                    self.resume_at(due);
                    self.save_unless_noted(&items);
                }
            }
        }
    }

    fn resume_at(&mut self, time: DateTime) {
        self.pass_until(time);
        self.ensure_login();
    }

    fn save_unless_noted(&mut self, items: &[Item]) {
        for item in items {
            if self.url(item).is_ok_and(|url| !self.noted.contains(&url)) {
                self.draft.push(item.by_request("save", true));
            }
        }
    }

    /// An Ergebnismeldung needs the count, however early the note has it.
    fn finish_count(&mut self) {
        let is_count = |(_, work): &(_, Work)| stage_after(work) == Some(Stage::Counted);
        let until = self.work.iter().position(is_count).map_or(0, |index| index + 1);
        for (_, work) in self.work.drain(..until).collect::<Vec<_>>() {
            if let Work::Save(items, _) = work {
                self.save_unless_noted(&items);
            }
        }
    }

    fn pass_until(&mut self, time: DateTime) {
        let gap = self.now.duration_until(time);
        self.draft.push_time(if gap > LONGEST_WAIT { "close-lid" } else { "wait" }, gap.as_secs());
        self.is_logged_in &= gap <= LONGEST_WAIT;
        self.now = self.now.max(time);
    }

    /// Writes one step at least.
    fn write_event(&mut self, row: &Row) -> Result<()> {
        let (election, user) = (self.district.election, self.district.user);
        match row.event {
            Event::Line(network) => self.draft.push(format!("network: {{ to: {network}, wait: false }}")),
            Event::Step(step) => self.draft.push(step),
            Event::Save | Event::Read => {
                let (item, _) = self.item(row)?;
                self.ensure_login();
                self.draft.push(item.by_form(if row.event == Event::Save { "save" } else { "read" }));
            }
            Event::Send | Event::Print => {
                let (meldung, wahl) = (names::meldung(&row.what)?, self.wahl_in(row)?);
                self.ensure_login();
                self.finish_count();
                let step = if row.event == Event::Send { "send" } else { "print" };
                self.draft.push(report_step(step, meldung, wahl, true));
            }
            Event::Login => self.login(names::user(&row.what, self.district)?),
            Event::OtherUser => {
                let others = election.users().filter(|other| other.name != user.name);
                let other = others.min_by_key(|other| other.kind != user.kind);
                self.login(other.ok_or_else(|| Error::new("the election has no other user"))?);
            }
            Event::Reload if self.has_tab => self.draft.push("reload"),
            Event::Reload => self.login(user),
            Event::Logout => {
                self.ensure_login();
                self.draft.push("logout");
                self.is_logged_in = false;
            }
            Event::CloseTab => {
                if !self.has_tab {
                    self.login(user);
                }
                self.leave("close-tab", true);
            }
            Event::Crash | Event::Quit => {
                self.start_browser();
                self.leave(if row.event == Event::Crash { "kill" } else { "quit" }, false);
            }
            Event::Koffertausch => {
                self.notebook = 3 - self.notebook;
                self.leave(&format!("notebook: {}", self.notebook), true);
            }
        }
        Ok(())
    }

    fn leave(&mut self, step: &str, browser_runs: bool) {
        self.draft.push(step);
        (self.is_logged_in, self.has_tab, self.browser_runs) = (false, false, browser_runs);
    }

    fn start_browser(&mut self) {
        if !std::mem::replace(&mut self.browser_runs, true) {
            self.draft.push("start");
        }
    }

    fn login(&mut self, user: &'a User) {
        self.start_browser();
        self.draft.push_login(&user.name);
        (self.district.user, self.is_logged_in, self.has_tab) = (user, true, true);
    }

    /// Who works must have logged in, whether or not the note says so.
    fn ensure_login(&mut self) {
        if !self.is_logged_in {
            self.login(self.district.user);
        }
    }

    fn wahl_in(&self, row: &Row) -> Result<usize> {
        if row.wahl.is_empty() { Ok(self.wahl) } else { names::wahl(&row.wahl, self.district) }
    }

    /// What the row saves or reads, and its URL.
    fn item(&self, row: &Row) -> Result<(Item, String)> {
        let resource = names::resource(&row.what)?;
        let place = self.district.place(Subject { resource, ..Subject::default() })?;
        if row.event == Event::Save { place.write() } else { place.read() }?;
        let has = |parameter| place.params.get(parameter).is_some();
        let wahl = if has("wahlID") { self.wahl_in(row)? } else { 1 };
        let stacks = has("stapelart").then(|| self.district.stacks(wahl)).transpose()?;
        let stapel = stacks.map(|stacks| names::stack(&row.stapel, &stacks)).transpose()?;
        let item = Item { resource: resource.into(), wahl, stapel };
        self.url(&item).map(|url| (item, url))
    }

    fn url(&self, item: &Item) -> Result<String> {
        let stapel = item.stapel.as_deref().map(Stapel::from);
        let subject = Subject {
            resource: &item.resource,
            wahl: Some(item.wahl.into()),
            stapel: stapel.as_ref(),
            user: None,
        };
        Ok(self.district.place(subject)?.url)
    }
}

fn stage_after(work: &Work) -> Option<Stage> {
    if let Work::Save(_, stage) = work { *stage } else { None }
}
