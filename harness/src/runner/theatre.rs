//! One job's browser and proxy, and what happens to them between two scenarios.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Pauses, Player, Result, limits, real_time};
use crate::browser::{self, Browser};
use crate::client::Client;
use crate::history::{FORMAT_VERSION, Gap, GapCause, History, ScenarioInfo};
use crate::scenario::{Release, Scenario};
use crate::stage::{Stage, Switchboard};

const LONGEST_FIRST_CALL: Duration = Duration::from_secs(15);

/// A browser keeps some memory for every origin that it has seen, even a cleared one.
const PLAYS_PER_START: u32 = 50;

/// A browser with its proxy, which plays one scenario after another.
pub struct Theatre {
    pub browser: Browser,
    /// For the next scenario that is played.
    pub pauses: Option<Pauses>,
    switchboard: Switchboard,
    /// The origins of the last scenario, whose pages are gone once the next has run.
    used_origins: Vec<String>,
    /// It is due, or the last scenario broke off, so that the browser may be in any state.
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

    pub(super) async fn direct(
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
        self.browser.plays += 1;
        self.needs_restart = history.gap.is_some() || self.browser.plays >= PLAYS_PER_START;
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
