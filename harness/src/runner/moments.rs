//! The runner's pulse: do one thing, wait until everything is at rest, record it, move the clock.

use serde::Serialize;
use serde_json::Value;

use super::{Halt, Player, Result};
use crate::history::{GapCause, Sign};
use crate::stage::{CallError, RealmId};

/// Set on a document that the harness navigates away from, so that it is not taken for the next.
pub const LEAVING_MARK: &str = "window.__wlsLeaving = true;";
/// The address of a finished document that has no agent. Firefox's error pages never count as complete,
/// and it shows a blank one for a moment when a tab changes its process.
const DOCUMENT_WITHOUT_AGENT: &str = "const { documentURI, readyState } = document;
    const isFinished = documentURI === 'about:blank'
        ? performance.now() > 5000
        : readyState === 'complete' || documentURI.startsWith('about:');
    return isFinished && !window.__wlsLeaving && !window.__wlsAgent && documentURI";

impl Player<'_> {
    pub(super) fn now(&self) -> i64 {
        self.recorder.position.at
    }

    pub(super) fn patience(&self) -> i64 {
        self.recorder.history.client.patience
    }

    /// Ends the moment.
    pub(super) async fn rest(&mut self) -> Result {
        let (browser, current) = (&*self.browser, self.windows.current);
        self.stage
            .come_to_rest(async |tab| {
                // Another tab cannot be asked without bringing it forward.
                if Some(tab) != current {
                    return Ok(true);
                }
                let crashed = || Err(Halt(GapCause::Client, "the tab crashed".into()));
                match browser.execute(DOCUMENT_WITHOUT_AGENT, Vec::new()).await {
                    Ok(Value::String(address)) if address.starts_with("about:tabcrashed") => crashed(),
                    Err(error) if error.to_string().contains("crash") => crashed(),
                    Ok(address) => Ok(address.is_string()),
                    // A script fails if the page goes meanwhile. This command fails only with the browser.
                    Err(_) => Ok(browser.current_tab().await.map(|_| false)?),
                }
            })
            .await?;
        if let Some(reason) = self.stage.realms.broken() {
            return Err(Halt(GapCause::Client, reason));
        }
        if self.client.real_time {
            self.read_real_clock();
        }
        self.recorder.observe(self.stage.realms.take_observations());
        self.recorder.note_shown(self.stage.realms.shows());
        self.record_store().await?;
        self.recorder.position.moment += 1;
        self.last_rest.set(std::time::Instant::now());
        self.check_pace()
    }

    /// Lets this much time pass, with every timer firing in its turn.
    pub(super) async fn pass(&mut self, length: i64) -> Result {
        self.run_until(length, async |_| Ok(false)).await.map(drop)
    }

    /// Lets time pass until the condition holds, for `longest` at most, and says whether it does.
    pub(super) async fn run_until(
        &mut self,
        longest: i64,
        mut holds: impl AsyncFnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        let limit = self.now() + longest;
        loop {
            if holds(self).await? {
                return Ok(true);
            }
            if self.now() >= limit {
                return Ok(false);
            }
            if self.client.real_time {
                self.sleep_until(self.next_sync_event().map_or(limit, |due| due.min(limit))).await?;
                continue;
            }
            let next =
                [self.stage.realms.next_timer(), self.backend_due(), self.next_sync_event(), Some(limit)]
                    .into_iter()
                    .flatten()
                    .min();
            self.jump_to(next.unwrap_or(limit).max(self.now())).await?;
        }
    }

    /// Sets the clock, then runs what is due, one party at a time so that nothing races.
    pub(super) async fn jump_to(&mut self, time: i64) -> Result {
        self.recorder.position.at = time;
        self.stage.realms.change_conditions(|conditions| conditions.now = time).await;
        let wakes_backend = self.backend_due().is_some_and(|due| due <= time);
        self.stage.mock.advance_to(self.timestamp(time));
        if wakes_backend {
            self.rest().await?;
        }
        for realm in self.stage.realms.due() {
            self.tell(realm, "fire").await?;
        }
        self.fire_sync_event().await
    }

    pub(super) fn timestamp(&self, time: i64) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.recorder.history.started + time)
            .unwrap_or(jiff::Timestamp::MAX)
    }

    fn backend_due(&self) -> Option<i64> {
        let rounded_up = self.stage.mock.next_due()?.as_nanosecond().unsigned_abs().div_ceil(1_000_000);
        Some(rounded_up as i64 - self.recorder.history.started)
    }

    /// Sets something off in a realm, which may close meanwhile, and ends the moment.
    pub(super) async fn tell(&mut self, realm: RealmId, command: &str) -> Result {
        self.stage.realms.call(realm, command, ()).await.ok();
        self.rest().await
    }

    pub(super) fn open_page(&self) -> Option<RealmId> {
        self.stage.realms.page(self.windows.current?)
    }

    /// Calls the agent in the current tab. The inner error is one that the page threw.
    pub(super) async fn try_in_page(
        &self,
        command: &str,
        argument: impl Serialize,
    ) -> Result<std::result::Result<Value, String>> {
        let no_page = || Halt(GapCause::Scenario, "the application is not open in the current tab".into());
        match self.stage.realms.call(self.open_page().ok_or_else(no_page)?, command, argument).await {
            Ok(value) => Ok(Ok(value)),
            Err(CallError::Threw(error)) => Ok(Err(error)),
            // Everything was at rest, so the command itself has made the page go.
            Err(CallError::Closed) => Ok(Ok("done".into())),
        }
    }

    pub(super) async fn in_page(&self, command: &str, argument: impl Serialize) -> Result<Value> {
        let threw = |error| Halt(GapCause::Client, format!("the agent could not `{command}`: {error}"));
        self.try_in_page(command, argument).await?.map_err(threw)
    }

    pub(super) fn shows(&self, sign: Sign) -> bool {
        let shown = self.windows.current.and_then(|tab| self.stage.realms.shows().remove(&tab));
        shown.is_some_and(|shown| shown.signs.contains(&sign))
    }
}
