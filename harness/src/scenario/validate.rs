//! Finds, without a browser, the steps that could not be done.

use std::collections::BTreeSet;

use wls_mock::{Election, Error, Network, Result};

use super::District;
use super::step::{Stapel, Step, Subject};
use crate::history::Level;

const MOST_NOTEBOOKS: u32 = 9;

/// What the steps so far have left behind.
pub struct Walk<'a> {
    district: District<'a>,
    logged_in: bool,
    browser_runs: bool,
    snapshots: BTreeSet<String>,
}

fn require(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(problem)) }
}

impl<'a> Walk<'a> {
    pub fn new(election: &'a Election) -> Self {
        Self {
            district: District::first(election),
            logged_in: false,
            browser_runs: true,
            snapshots: BTreeSet::new(),
        }
    }

    pub fn logged_in(&self) -> bool {
        self.logged_in
    }

    pub fn check(&mut self, step: &Step) -> Result<()> {
        self.check_order(step)?;
        let district = self.district;
        match step {
            Step::Login(name) => self.district.user = district.election.user(name)?,
            Step::Save(save) => {
                district.place(save.subject())?.write()?;
                require(!(save.empty && save.value.is_some()), "a save has `value` or `empty`, not both")?;
                if !save.empty && save.value.is_none() {
                    self.check_form(save.subject(), save.level)?;
                }
            }
            Step::Read(read) => {
                district.place(read.subject())?.read()?;
                self.check_form(read.subject(), read.level)?;
            }
            Step::ChangeBackend(change) => district.place(change.subject())?.read().map(drop)?,
            Step::WaitFor(request) => drop(district.place(request.subject())?),
            Step::EnterResults(wahl) => drop(district.results(*wahl)?),
            Step::Send(report) | Step::Print(report) => drop(district.report(report.meldung, report.wahl)?),
            Step::Network(network) => drop(Network::named(&network.to)?),
            Step::Fault(rule) => drop(district.rule(rule)?),
            Step::Release(release) => drop(district.selector(release)?),
            Step::Notebook(number) => require(
                (1..=MOST_NOTEBOOKS).contains(number),
                &format!("notebooks are numbered 1 to {MOST_NOTEBOOKS}"),
            )?,
            Step::Expect(expect) => {
                require(!expect.is_empty(), "this `expect` has no condition")?;
                expect.resources().try_for_each(|resource| district.place(resource.subject()).map(drop))?;
            }
            Step::Snapshot(name) => {
                let plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
                require(
                    plain,
                    "a snapshot's name becomes a file's, so it takes letters, digits, - and _ only",
                )?;
                require(
                    self.snapshots.insert(name.to_lowercase()),
                    "this scenario has another snapshot of that name",
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The backend takes any stack, but the forms show only those of the election, in the user's own district.
    fn check_form(&self, subject: Subject, level: Option<Level>) -> Result<()> {
        let Some(Stapel::Name(name)) = subject.stapel else { return Ok(()) };
        let District { election, user } = self.district;
        let owner = subject.user.map_or(Ok(user), |name| election.user(name))?;
        let stacks = self.district.stacks(subject.wahl.unwrap_or_default())?;
        require(
            stacks.has(name) || level == Some(Level::Request) || owner.wahlbezirk_id != user.wahlbezirk_id,
            &format!(
                "{}; for another election's stack, add its `wahl` or `level: request`",
                stacks.unknown(name)
            ),
        )
    }

    fn check_order(&mut self, step: &Step) -> Result<()> {
        use Step::*;
        let needs_application = matches!(
            step,
            Logout
                | StartLogout
                | Save(_)
                | Read(_)
                | ReadEverything
                | EnterResults(_)
                | Send(_)
                | Print(_)
                | Sync
                | Reload
                | ForceReload
                | OpenTab
                | Tab(_)
                | CloseTab
                | Snapshot(_)
        );
        require(self.logged_in || !needs_application, "nobody has logged in yet; put a `login` step first")?;
        let needs_browser = needs_application || matches!(step, Login(_) | StopWorker | Quit | Kill);
        require(
            self.browser_runs || !needs_browser,
            "the browser is not running here; put a `start` step first",
        )?;
        require(!(self.browser_runs && matches!(step, Start)), "the browser is already running here")?;
        match step {
            Login(_) => self.logged_in = true,
            Quit | Kill => self.browser_runs = false,
            Start | Notebook(_) => self.browser_runs = true,
            _ => {}
        }
        Ok(())
    }
}
