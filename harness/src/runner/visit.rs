//! Works a client with no scenario laid down beforehand, for a caller that decides by what it sees.

use serde::de::DeserializeOwned;
use serde_json::Value;
use wls_mock::{Params, yaml};

use super::{Halt, Player, Result, Theatre};
use crate::client::Client;
use crate::history::{Act, Event, Gap, GapCause, History};
use crate::profile::Recipe;
use crate::scenario::step::Step;
use crate::scenario::{District, Scenario};
use crate::stage::protocol::DumpedStore;

pub struct Visit<'v, 'a>(&'v mut Player<'a>);

impl Theatre {
    /// `scenario` only sets the scene. Returns why the visit broke off, if it did.
    pub(crate) async fn visit(
        &mut self,
        client: &Client,
        scenario: &Scenario,
        work: impl AsyncFnOnce(&mut Visit<'_, '_>) -> Result,
    ) -> Option<Gap> {
        let script = async |player: &mut Player<'_>| {
            player.prepare_browser().await?;
            work(&mut Visit(player)).await?;
            player.tidy_windows().await
        };
        self.direct(client, scenario, 0, script).await.gap
    }
}

impl<'a> Visit<'_, 'a> {
    /// Plays a list of a scenario's steps.
    pub async fn play(&mut self, steps: &str) -> Result {
        for step in yaml::parse::<Vec<Step>>(steps, "steps")? {
            self.0.perform(&step).await?;
        }
        Ok(())
    }

    pub async fn login(&mut self, user: &str) -> Result {
        self.0.perform(&Step::Login(user.into())).await
    }

    /// Says whether each step of the recipe could be done.
    pub async fn follow(&mut self, recipe: &[Value], values: &Params) -> Result<bool> {
        self.0.begin(Act::Wait { user_active: true }, "").await?;
        for step in yaml::parse::<Recipe>(&Value::from(recipe).to_string(), "recipe")? {
            if self.0.follow(&step, values).await?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub async fn pass(&mut self, length: i64) -> Result {
        self.0.pass(length).await
    }

    /// Lets time pass until the condition holds, for `longest` at most, and says whether it does.
    pub async fn until(
        &mut self,
        longest: i64,
        mut holds: impl AsyncFnMut(&Visit<'_, 'a>) -> Result<bool>,
    ) -> Result<bool> {
        self.0.run_until(longest, async |player| holds(&Visit(player)).await).await
    }

    /// Waits for an event from number `since` on, and says whether it came.
    pub async fn await_event(
        &mut self,
        since: usize,
        longest: i64,
        is_it: impl Fn(&Event) -> bool,
    ) -> Result<bool> {
        self.until(longest, async |visit| Ok(visit.history().events[since..].iter().any(&is_it))).await
    }

    /// What `harness/agent/outline.js` says of the current page.
    pub async fn outline<T: DeserializeOwned>(&self) -> Result<T> {
        let outline = self.0.in_page("outline", self.district().placeholders(0).get("wahlID")).await?;
        serde_json::from_value(outline).map_err(|error| Halt(GapCause::Client, error.to_string()))
    }

    pub async fn dump(&self) -> Result<Vec<DumpedStore>> {
        self.0.dump("dumpAll").await
    }

    pub fn has_page(&self) -> bool {
        self.0.open_page().is_some()
    }

    pub fn is_backend_holding(&self) -> bool {
        !self.0.stage.mock.parked().is_empty()
    }

    pub fn strays(&self) -> Vec<String> {
        self.0.stage.strays()
    }

    pub fn now(&self) -> i64 {
        self.0.now()
    }

    pub fn district(&self) -> District<'a> {
        self.0.district
    }

    pub fn history(&self) -> &History {
        &self.0.recorder.history
    }
}
