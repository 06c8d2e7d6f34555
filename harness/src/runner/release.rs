//! Deploying a release, and making sure that the browser installs it.

use serde_json::Value;

use super::{Halt, Player, Result};
use crate::history::{Act, GapCause};
use crate::stage::RealmId;

impl Player<'_> {
    pub(super) async fn deploy(&mut self) -> Result {
        self.begin(Act::Deploy, "").await?;
        if self.stage.serve_previous_release(false) {
            self.installs_before_deploy = Some(self.stage.realms.installs());
        }
        self.look_for_release().await.map(drop)
    }

    fn lacks_release(&self) -> bool {
        self.installs_before_deploy == Some(self.stage.realms.installs())
    }

    /// Left to itself, a browser looks some real time after a page has loaded. Gives the page that was asked.
    pub(super) async fn look_for_release(&mut self) -> Result<Option<RealmId>> {
        let can_look = self.lacks_release() && self.stage.realms.any_state(|state| state.has_worker);
        let page = self.open_page().filter(|_| can_look);
        if let Some(page) = page {
            self.tell(page, "update").await?;
        }
        Ok(page)
    }

    /// On a healed line. Otherwise the previous release would pass in the place of the current one.
    pub(super) async fn insist_on_release(&mut self) -> Result {
        let Some(page) = self.look_for_release().await? else { return Ok(()) };
        if self.run_until(self.patience(), async |player| Ok(!player.lacks_release())).await? {
            return Ok(());
        }
        let cause = match self.stage.realms.call(page, "updateError", ()).await {
            Ok(Value::String(error)) => error,
            _ => "its `install` event failed or did not end".into(),
        };
        Err(Halt(GapCause::Client, format!("the browser did not install the new release's worker: {cause}")))
    }
}
