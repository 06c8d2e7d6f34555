//! Acts a scenario out in a browser, and records what happens. It judges nothing.

mod background_sync;
mod closing;
mod expect;
mod limits;
mod line;
mod login;
mod moments;
mod notebook;
mod pause;
mod photograph;
mod real_time;
mod recipes;
mod release;
mod store;
mod theatre;
mod time;
mod user;
mod visit;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::Instant;

use wls_mock::RuleId;

use crate::browser::{self, Browser};
use crate::client::Client;
use crate::history::{self, Act, BETWEEN_STEPS, Gap, GapCause, History, Outcome};
use crate::profile::milliseconds;
use crate::record::Recorder;
use crate::scenario::step::{Step, Storage};
use crate::scenario::{District, Line, Scenario};
use crate::stage::Stage;
use crate::stage::background_sync::BackgroundSync;
use notebook::Windows;
pub use pause::{Breakpoint, Pauses, Standstill};
pub use photograph::photograph;
pub use real_time::fits_real_time;
pub use theatre::Theatre;
pub(crate) use visit::Visit;

/// Why a scenario cannot go on.
#[derive(Debug)]
pub(crate) struct Halt(GapCause, String);

pub(crate) type Result<T = ()> = std::result::Result<T, Halt>;

impl From<browser::Error> for Halt {
    fn from(error: browser::Error) -> Self {
        let is_unsupported = matches!(error, browser::Error::Unsupported(_));
        Self(if is_unsupported { GapCause::Unsupported } else { GapCause::Browser }, error.to_string())
    }
}

impl From<wls_mock::Error> for Halt {
    fn from(error: wls_mock::Error) -> Self {
        Self(GapCause::Scenario, error.to_string())
    }
}

struct Player<'a> {
    client: &'a Client,
    scenario: &'a Scenario,
    stage: &'a Stage,
    browser: &'a mut Browser,
    recorder: Recorder<'a>,
    began: Instant,
    last_rest: &'a Cell<Instant>,
    /// The line being played; none in the closing phase.
    line: Option<&'a Line>,
    district: District<'a>,
    /// Who has logged in on each notebook, the last one last.
    users: BTreeMap<u32, Vec<&'a wls_mock::User>>,
    windows: Windows,
    /// Those of the notebooks that are shut down.
    idle_syncs: BTreeMap<u32, BackgroundSync>,
    /// What a killed notebook's localStorage must hold at its next start.
    local_storage: BTreeMap<u32, serde_json::Value>,
    /// How many workers had been installed when a release replaced the previous one.
    installs_before_deploy: Option<usize>,
    network: String,
    faults: Vec<(String, RuleId)>,
    /// Time between steps that has yet to pass.
    time_owed: i64,
    /// Counts the values made up, so that each differs.
    serial: u64,
    has_failed_expectation: bool,
    pauses: Option<Pauses>,
}

impl<'a> Player<'a> {
    fn new(
        client: &'a Client,
        scenario: &'a Scenario,
        stage: &'a Stage,
        browser: &'a mut Browser,
        history: History,
        last_rest: &'a Cell<Instant>,
    ) -> Self {
        Self {
            client,
            scenario,
            stage,
            browser,
            recorder: Recorder::new(client, history),
            began: last_rest.get(),
            last_rest,
            line: scenario.steps.first(),
            district: District::first(&client.election),
            users: BTreeMap::new(),
            windows: Windows::default(),
            idle_syncs: BTreeMap::new(),
            local_storage: BTreeMap::new(),
            installs_before_deploy: None,
            network: "online".into(),
            faults: Vec::new(),
            time_owed: 0,
            serial: 0,
            has_failed_expectation: false,
            pauses: None,
        }
    }

    async fn play(&mut self) -> Result {
        self.prepare_browser().await?;
        for (index, line) in self.scenario.steps.iter().enumerate() {
            self.line = Some(line);
            self.perform(&line.step).await?;
            self.pause_after_line(self.scenario.steps.get(index + 1).map(|next| &*next.text)).await?;
        }
        self.line = None;
        self.close().await
    }

    async fn perform(&mut self, step: &Step) -> Result {
        match step {
            Step::Login(name) => self.login(self.client.election.user(name)?).await,
            Step::Logout => self.logout(true).await,
            Step::StartLogout => self.logout(false).await,
            Step::Save(save) => self.save_step(save).await,
            Step::Read(read) => self.read(&self.district.place(read.subject())?, read.level, read.wait).await,
            Step::ReadEverything => self.read_everything().await,
            Step::EnterResults(wahl) => self.enter_results(*wahl).await,
            Step::Send(report) => self.send(report).await,
            Step::Print(report) => self.print(report).await,
            Step::Sync => self.sync().await,

            Step::Network(network) => self.switch_network(&network.to, network.browser, network.wait).await,
            Step::Fault(rule) => self.add_fault(rule).await,
            Step::ClearFaults => self.clear_faults().await,
            Step::WaitFor(request) => self.wait_for_request(request).await,
            Step::Release(release) => self.release(&self.district.selector(release)?).await,
            Step::ChangeBackend(change) => self.change_backend(change).await,
            Step::Broadcast(text) => self.broadcast(text).await,
            Step::ExpireSession => self.expire_session().await,

            Step::Wait(length) => self.wait(milliseconds(*length), true).await,
            Step::WaitUntil(time) => self.wait_until(*time).await,
            Step::Inactive(length) => self.wait(milliseconds(*length), false).await,
            Step::CloseLid(length) => self.close_lid(milliseconds(*length)).await,
            Step::NextDay(time) => self.next_day(*time).await,
            Step::SetClockBack(length) => self.set_clock(-milliseconds(*length)).await,

            Step::Reload => self.reload(false).await,
            Step::ForceReload => self.reload(true).await,
            Step::OpenTab => self.open_tab().await,
            Step::Tab(number) => self.switch_tab(*number).await,
            Step::CloseTab => self.close_tab().await,
            Step::StopWorker => self.stop_worker().await,
            Step::Deploy => self.deploy().await,
            Step::Quit => self.end_browser(Act::Quit).await,
            Step::Kill => self.end_browser(Act::Kill).await,
            Step::Start => self.start_browser().await,
            Step::Storage(storage) => self.fill_storage(*storage == Storage::Full).await,
            Step::Notebook(number) => self.swap_notebook(*number).await,

            Step::Expect(expect) => self.expect(expect).await,
            Step::Snapshot(name) => self.snapshot(name).await,
            Step::Include(_) => unreachable!("fragments are included when a scenario is read"),
        }
    }

    /// Starts the history's next step. `detail` tells apart the steps of one line, and names a closing one.
    async fn begin(&mut self, act: Act, detail: &str) -> Result {
        self.pause_before_step().await?;
        if act != Act::Look && !self.recorder.history.steps.is_empty() {
            self.time_owed += BETWEEN_STEPS;
        }
        // A client's retry must not slip through between old faults and those that replace them.
        if !self.replaces_faults(&act) {
            let owed = std::mem::take(&mut self.time_owed);
            self.pass(owed).await?;
        }
        self.push_step(act, detail);
        Ok(())
    }

    fn replaces_faults(&self, act: &Act) -> bool {
        let is_fault = |act: &Act| matches!(act, Act::Fault { .. });
        let mut earlier = self.recorder.history.steps.iter().rev().map(|step| &step.act);
        is_fault(act) && earlier.find(|act| !is_fault(act)) == Some(&Act::ClearFaults)
    }

    fn push_step(&mut self, act: Act, detail: &str) {
        let (file, line, text) = match self.line {
            Some(line) if detail.is_empty() => (line.file.to_string(), line.number, line.text.clone()),
            Some(line) => (line.file.to_string(), line.number, format!("{} ({detail})", line.text)),
            None => (String::new(), 0, detail.to_owned()),
        };
        let (at, closing) = (self.now(), self.line.is_none());
        let steps = &mut self.recorder.history.steps;
        steps.push(history::Step { file, line, text, at, closing, act, outcome: Outcome::Done });
        self.recorder.position.step = steps.len() - 1;
    }

    /// Names a step that the closing phase takes; a scenario's own has its line's text.
    fn in_closing<'t>(&self, text: &'t str) -> &'t str {
        if self.line.is_none() { text } else { "" }
    }

    fn conclude(&mut self, outcome: Outcome) {
        self.recorder.history.steps[self.recorder.position.step].outcome = outcome;
    }

    fn finish(mut self, played: Result) -> History {
        if let Err(Halt(cause, reason)) = played {
            if self.recorder.history.steps.is_empty() {
                self.push_step(Act::Look, "");
            }
            if self.recorder.undecoded().is_empty() {
                self.recorder.write_down();
            }
            let reason = self.recorder.secrets.scrub_prose(&reason);
            self.recorder.history.gap = Some(Gap { step: self.recorder.position.step, cause, reason });
        }
        self.recorder.history
    }
}
