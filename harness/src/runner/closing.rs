//! The closing phase: the client gets every chance to send what it has, so that a loss shows.

use wls_mock::Selector;

use super::{Player, Result};
use crate::history::{Act, Sign, What};

const LONGEST_LINGERING: i64 = 60 * 60_000;

impl Player<'_> {
    pub(super) async fn close(&mut self) -> Result {
        self.heal().await?;
        self.insist_on_release().await?;
        self.drain(true).await?;
        let last = self.recorder.position.notebook;
        for notebook in self.users.keys().copied().filter(|notebook| *notebook != last).collect::<Vec<_>>() {
            if !self.dirty_urls(notebook).is_empty() {
                self.swap_notebook(notebook).await?;
                self.drain(false).await?;
            }
        }
        self.look_at_store().await?;
        self.verify_store().await?;
        self.begin(Act::Look, "look at the backend").await?;
        for url in self.recorder.traffic.written.clone() {
            self.recorder.note(What::BackendHolds { value: self.backend_value(&url), url });
        }
        self.recorder.write_down();
        self.tidy_windows().await
    }

    async fn heal(&mut self) -> Result {
        if self.stage.realms.conditions().storage_full {
            self.fill_storage(false).await?;
        }
        // The rules go first, or what follows a released request would be held in its turn.
        if !self.faults.is_empty() {
            self.clear_faults().await?;
        }
        if !self.stage.mock.parked().is_empty() {
            self.release(&Selector::default()).await?;
        }
        if self.open_page().is_some() {
            self.begin(Act::RenewSession, "renew the session").await?;
            self.open_session()?;
            // Whether a client copes with a new token is for a scenario to stage.
            self.stage.cookies.lock().retain(|cookie| !cookie.starts_with("XSRF-TOKEN="));
            self.in_page("renewSession", ()).await?;
            self.rest().await?;
        }
        if self.network != "online" || !self.stage.realms.conditions().online {
            self.switch_network("online", None, true).await?;
        } else {
            self.wait(self.recorder.history.client.notices_online, true).await?;
        }
        // A delayed request may still be on its way, and would be applied after the last look.
        let is_quiet = async |player: &mut Self| {
            Ok(player.stage.mock.parked().is_empty() && !player.recorder.traffic.is_open_since(0, |_| true))
        };
        self.run_until(LONGEST_LINGERING, is_quiet).await.map(drop)
    }

    async fn look_at_store(&mut self) -> Result {
        self.provide_browser().await?;
        self.provide_page().await
    }

    async fn provide_browser(&mut self) -> Result {
        if self.browser.is_running() { Ok(()) } else { self.start_browser().await }
    }

    /// Offers each occasion for a sync in turn, for as long as anything is unsent.
    async fn drain(&mut self, by_backend_too: bool) -> Result {
        let Some(user) =
            self.users.get(&self.recorder.position.notebook).and_then(|users| users.last().copied())
        else {
            return Ok(());
        };
        if !self.recorder.undecoded().is_empty() {
            self.look_at_store().await?;
        }
        if self.has_unsent(by_backend_too) && !self.shows(Sign::Ready) {
            self.provide_browser().await?;
            self.login(user).await?;
        }
        if self.has_unsent(by_backend_too) {
            self.switch_network("offline", None, true).await?;
            self.switch_network("online", None, true).await?;
        }
        if self.has_unsent(by_backend_too) && self.open_page().is_some() {
            self.sync().await?;
        }
        if self.has_unsent(by_backend_too)
            && self.open_page().is_some()
            && self.client.profile.action("logout").is_some()
        {
            self.photograph().await;
            self.logout(true).await?;
        }
        Ok(())
    }

    /// The backend's word counts too, as the client or the profile may be wrong about what is dirty.
    fn has_unsent(&mut self, by_backend_too: bool) -> bool {
        let mut saved = self.recorder.traffic.saved.iter();
        (by_backend_too && saved.any(|(url, value)| self.backend_value(url) != *value))
            || !self.dirty_urls(self.recorder.position.notebook).is_empty()
    }
}
