//! Logging in, and telling a first start that can never work from a scenario's own trouble.

use wls_mock::User;

use super::recipes::End;
use super::{Halt, Player, Result};
use crate::history::{Act, GapCause, Outcome, Sign, What};
use crate::stage::protocol::AGENT_PATH;

impl<'a> Player<'a> {
    pub(super) async fn login(&mut self, user: &'a User) -> Result {
        let act = Act::Login { user: user.name.clone(), preload: self.client.election.preload(user) };
        self.begin(act, self.in_closing(&format!("login: {}", user.name))).await?;
        let on_trial = self.users.is_empty() && self.network == "online" && self.faults.is_empty();
        let is_new = !self.users.values().flatten().any(|earlier| earlier.name == user.name);
        if let Some(stage) = self.scenario.start.stage.filter(|_| is_new) {
            self.stage.mock.set_stage(&user.name, stage)?;
        }
        self.district.user = user;
        let is_fresh = !self.users.contains_key(&self.recorder.position.notebook);
        self.users.entry(self.recorder.position.notebook).or_default().push(user);
        self.open_session()?;
        self.navigate(&format!("{AGENT_PATH}login")).await?;
        let mut ready = self.await_ready().await?;
        if is_fresh && self.wants_second_load() && self.await_worker().await? && self.wants_second_load() {
            self.conclude(Outcome::Done);
            self.navigate(&format!("{AGENT_PATH}login")).await?;
            ready = self.await_ready().await?;
        }
        if on_trial && !self.stage.realms.conditions().storage_full {
            self.check_first_start(ready).await?;
        }
        Ok(())
    }

    /// A worker that leaves the first page alone would fail every scenario. Only those about the preload show it.
    fn wants_second_load(&self) -> bool {
        let is_the_subject = self.scenario.verifies.iter().any(|id| id == "init.preload");
        let is_controlled = self.stage.realms.shows().values().any(|shown| shown.controlled);
        self.open_page().is_some() && (self.client.profile.load_twice || !(is_controlled || is_the_subject))
    }

    pub(super) fn open_session(&mut self) -> Result {
        let cookies = self.stage.mock.open_session(&self.district.user.name)?;
        self.recorder.secrets.add(&self.district.user.pin);
        cookies.iter().for_each(|cookie| self.recorder.secrets.add_cookie(cookie));
        *self.stage.cookies.lock() = cookies;
        Ok(())
    }

    pub(super) async fn await_ready(&mut self) -> Result<bool> {
        self.look_for_release().await?;
        let ready = self.run_until(2 * self.patience(), async |player| Ok(player.shows(Sign::Ready))).await?;
        if !ready {
            self.conclude(Outcome::Refused);
        } else if self.client.profile.action("after-login").is_some() {
            self.act("after-login", &self.district.placeholders(0), End::Requests).await?;
        }
        Ok(ready)
    }

    async fn await_worker(&mut self) -> Result<bool> {
        let has_worker =
            async |player: &mut Self| Ok(player.stage.realms.any_state(|state| state.has_worker));
        self.run_until(self.patience(), has_worker).await
    }

    /// What goes wrong on a good line and a fresh notebook would go wrong in every scenario.
    async fn check_first_start(&mut self, ready: bool) -> Result {
        let profile = &self.client.profile;
        let at_fault =
            |problem: String| Halt(GapCause::Profile, format!("{}: {problem}", profile.source.file));
        if self.open_page().is_none() {
            return Err(at_fault(format!(
                "there is no HTML page at {}; check `serve` or `url`, and `start`",
                profile.start
            )));
        }
        if !self.await_worker().await? {
            let reason = format!("the client has no active service worker after login{}", self.clues());
            return Err(Halt(GapCause::NoWorker, reason));
        }
        for selector in profile.signs().into_values() {
            self.try_in_page("visible", selector)
                .await?
                .map_err(|_| at_fault(format!("{selector} is no CSS selector")))?;
        }
        if !ready {
            return Err(at_fault(format!(
                "`ready` ({}) did not appear after login{}",
                *profile.ready,
                self.clues()
            )));
        }
        Ok(())
    }

    fn clues(&self) -> String {
        let error = self.recorder.history.events.iter().find_map(|event| match &event.what {
            What::Logged { level, text, .. } if level == "error" => text.lines().next(),
            _ => None,
        });
        let stray = self.stage.strays().into_iter().next();
        let stray = stray.map(|path| format!("; it asked for {path} in vain (see `base` and `api`)"));
        stray.into_iter().chain(error.map(|error| format!("; its first error was: {error}"))).collect()
    }
}
