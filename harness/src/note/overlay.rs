//! Lays a note's events over the work of a standard day.

use std::collections::VecDeque;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use wls_mock::{Election, Error, Result, Stage, User};

use super::table::Row;
use super::words::{self, Event};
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

pub fn lay_over_standard_day(
    rows: &[Row],
    file: &str,
    election: &Election,
    user: Option<&str>,
) -> Result<Draft> {
    let in_row = |row: &Row| {
        let place = format!("{file}:{}", row.line);
        move |error: Error| error.within(place)
    };
    let first = &rows[0];
    let mut district = District::first(election);
    district.user = user.map_or(Ok(district.user), |name| election.user(name))?;
    if first.event == Event::Login && !first.what.is_empty() {
        district.user = election.user(&first.what).map_err(in_row(first))?;
    }
    let named = rows.iter().find_map(|row| wahl_of(row, district).ok().filter(|_| !row.wahl.is_empty()));
    let mut overlay = Overlay::begin(district, first.at, named.unwrap_or(1));
    for row in rows {
        match row.event {
            Event::Save => overlay.noted.extend(overlay.item(row).map(|(_, url)| url)),
            Event::Send => overlay.noted_reports.extend(words::meldung(&row.what)),
            _ => {}
        }
    }
    if first.event != Event::Login {
        overlay.login(district.user);
    }
    for row in rows {
        if first.at.duration_until(row.at) > LONGEST_NOTE {
            return Err(in_row(row)(Error::new("a note covers at most a week; check this date")));
        }
        overlay.work_while(|due, _| due < row.at);
        overlay.pass_until(row.at);
        let line = overlay.draft.lines.len();
        overlay.write_event(row).map_err(in_row(row))?;
        overlay.draft.lines[line].at = Some(row.at.time());
    }
    overlay.work_while(|due, now| now.duration_until(due) <= LAST_BREAK);
    Ok(overlay.draft)
}

/// By its number or its kind.
fn wahl_of(row: &Row, district: District) -> Result<usize> {
    let kinds = || district.user.elections.iter().map(|own| own.wahlart.as_str());
    let by_kind = kinds().position(|kind| kind.eq_ignore_ascii_case(&row.wahl)).map(|index| index + 1);
    let by_number = row.wahl.parse().ok().filter(|number| (1..=kinds().count()).contains(number));
    by_kind.or(by_number).ok_or_else(|| wls_mock::suggest::unknown("wahl", &row.wahl, kinds()))
}

impl<'a> Overlay<'a> {
    /// What was due before the start is at the backend already.
    fn begin(district: District<'a>, start: DateTime, wahl: usize) -> Self {
        let day = timetable(district.election, district.user, wahl).into_iter();
        let day = day.map(|(time, work)| (start.date().to_datetime(time), work));
        let (done, work): (VecDeque<_>, _) = day.partition(|(due, _)| *due < start);
        let stage = done.iter().filter_map(|(_, work)| stage_after(work)).max();
        Self {
            district,
            draft: Draft { time: Some(start.time()), stage, ..Draft::default() },
            now: start,
            work,
            noted: Vec::new(),
            noted_reports: Vec::new(),
            wahl,
            is_logged_in: false,
            has_tab: false,
            browser_runs: true,
            notebook: 1,
        }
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
                let (meldung, wahl) = (words::meldung(&row.what)?, self.wahl_in(row)?);
                self.ensure_login();
                self.finish_count();
                let step = if row.event == Event::Send { "send" } else { "print" };
                self.draft.push(report_step(step, meldung, wahl, true));
            }
            Event::Login => self.login(if row.what.is_empty() { user } else { election.user(&row.what)? }),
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
        if row.wahl.is_empty() { Ok(self.wahl) } else { wahl_of(row, self.district) }
    }

    /// What the row saves or reads, and its URL.
    fn item(&self, row: &Row) -> Result<(Item, String)> {
        let resource = words::resource(&row.what)?;
        let place = self.district.place(Subject { resource, ..Subject::default() })?;
        if row.event == Event::Save { place.write() } else { place.read() }?;
        let has = |parameter| place.params.get(parameter).is_some();
        let stapel = if row.stapel.is_empty() { "1".to_owned() } else { row.stapel.to_uppercase() };
        let wahl = if has("wahlID") { self.wahl_in(row)? } else { 1 };
        let item = Item { resource: resource.into(), wahl, stapel: has("stapelart").then_some(stapel) };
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
