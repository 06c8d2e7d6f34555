//! Acts a scenario out in a browser, and records what happens. It judges nothing.

mod background_sync;
mod closing;
mod expect;
mod limits;
mod line;
mod moments;
mod notebook;
mod pause;
mod photograph;
mod real_time;
mod recipes;
mod store;
mod time;
mod user;
mod visit;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wls_mock::RuleId;

use crate::browser::{self, Browser};
use crate::client::Client;
use crate::history::{
    self, Act, BETWEEN_STEPS, FORMAT_VERSION, Gap, GapCause, History, Outcome, ScenarioInfo,
};
use crate::profile::milliseconds;
use crate::record::Recorder;
use crate::scenario::step::{Step, Storage};
use crate::scenario::{District, Line, Release, Scenario};
use crate::stage::background_sync::BackgroundSync;
use crate::stage::{Stage, Switchboard};
use notebook::Windows;
pub use pause::{Breakpoint, Pauses, Standstill};
pub use photograph::photograph;
pub use real_time::fits_real_time;
pub(crate) use visit::Visit;

const LONGEST_FIRST_CALL: Duration = Duration::from_secs(15);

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

/// A browser with its proxy, which plays one scenario after another.
pub struct Theatre {
    pub browser: Browser,
    /// For the next scenario that is played.
    pub pauses: Option<Pauses>,
    switchboard: Switchboard,
    /// The origins of the last scenario, whose pages are gone once the next has run.
    used_origins: Vec<String>,
    /// The last scenario broke off, so the browser may be in any state.
    needs_restart: bool,
}

impl Theatre {
    pub async fn open(programs: &browser::Programs) -> std::result::Result<Self, browser::Error> {
        let switchboard = Switchboard::open(programs.listen).await.map_err(|error| {
            browser::Error::Setup(format!("The mock cannot listen on {}: {error}", programs.listen))
        })?;
        let browser = Browser::launch(programs, Some(switchboard.address())).await?;
        let theatre =
            Self { browser, pauses: None, switchboard, used_origins: Vec::new(), needs_restart: false };
        if programs.is_remote() && !theatre.is_within_reach().await {
            let address = theatre.switchboard.address();
            theatre.close().await;
            return Err(browser::Error::Setup(format!(
                "The Grid's browser did not reach the mock at {address}.\n\
                 Name this machine's address with --listen IP, and let the nodes connect to its ports."
            )));
        }
        Ok(theatre)
    }

    /// Otherwise every scenario would find no page, and blame the profile.
    async fn is_within_reach(&self) -> bool {
        let call = "new Image().src = 'http://wls.localhost/'";
        self.browser.execute(call, Vec::new()).await.is_ok()
            && tokio::time::timeout(LONGEST_FIRST_CALL, self.switchboard.has_been_called()).await.is_ok()
    }

    pub async fn close(self) {
        self.browser.close().await;
    }

    /// The last page stays open afterwards, for a screenshot.
    pub async fn play(&mut self, client: &Client, scenario: &Scenario, seed: u64) -> History {
        self.direct(client, scenario, seed, async |player| player.play().await).await
    }

    async fn direct(
        &mut self,
        client: &Client,
        scenario: &Scenario,
        seed: u64,
        script: impl AsyncFnOnce(&mut Player<'_>) -> Result,
    ) -> History {
        if std::mem::take(&mut self.needs_restart) {
            self.browser.kill().await;
        }
        let began = Instant::now();
        let election = &client.election;
        let start = election.date().to_datetime(scenario.start.time.0);
        let start = election.time_zone().to_timestamp(start).expect("an election day is within range");
        let (start, facts) = match client.profile.facts() {
            facts if client.real_time => (jiff::Timestamp::now(), real_time::with_grace(facts)),
            facts => (start, facts),
        };
        let history = History {
            version: FORMAT_VERSION,
            scenario: ScenarioInfo {
                name: scenario.name.clone(),
                case: scenario.case.clone(),
                title: scenario.title.clone(),
                file: scenario.source.file.clone(),
                source: scenario.source.text.clone(),
                verifies: scenario.verifies.clone(),
                repeat: String::new(),
            },
            client: facts,
            started: start.as_millisecond(),
            real_time: client.real_time,
            ..History::default()
        };

        let stage = Arc::new(Stage::new(client, start, seed));
        stage.serve_previous_release(scenario.start.release == Release::Previous);
        self.switchboard.connect(Some(stage.clone()));
        let last_rest = Cell::new(Instant::now());
        let mut player = Player::new(client, scenario, &stage, &mut self.browser, history, &last_rest);
        player.pauses = self.pauses.take();
        let played = tokio::select! {
            played = script(&mut player) => played,
            halt = limits::watch(&stage, &last_rest) => Err(halt),
        };
        player.pause_at_end(played.is_err()).await;
        let origins = player.users.keys().map(|notebook| stage.origin(*notebook)).collect();
        let mut history = player.finish(played);
        self.look_after_browser(&mut history, origins).await;
        self.needs_restart = history.gap.is_some();
        history.took = began.elapsed().as_millis() as u64;
        history
    }

    /// Frees the origins of the scenario before, and notes a breakdown, which is no fault of the client's.
    async fn look_after_browser(&mut self, history: &mut History, origins: Vec<String>) {
        let last_step = history.steps.len().saturating_sub(1);
        let breakdown = |step, reason| Some(Gap { step, cause: GapCause::Browser, reason });
        for origin in std::mem::replace(&mut self.used_origins, origins) {
            if history.gap.is_none()
                && let Err(error) = self.browser.forget(&origin).await
            {
                history.gap = breakdown(last_step, error.to_string());
            }
        }
        if let Some(process) = self.browser.lost_process() {
            history.gap = breakdown(last_step, format!("the {process} ended by itself or was killed"));
        }
        if let Some(reason) = self.browser.lack_of_room() {
            // The client's writes may have failed at any time.
            history.steps.truncate(1);
            (history.events, history.snapshots) = (Vec::new(), Vec::new());
            history.gap = breakdown(0, reason);
        }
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
    network: String,
    faults: Vec<(String, RuleId)>,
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
            network: "online".into(),
            faults: Vec::new(),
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
            self.pass(BETWEEN_STEPS).await?;
        }
        self.push_step(act, detail);
        Ok(())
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
