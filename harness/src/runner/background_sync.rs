//! Fires the worker's `sync` events when the browser would.

use super::{Player, Result};
use crate::stage::protocol::Kind;

impl Player<'_> {
    /// Only a page can wake the worker, so with none open an event waits.
    pub(super) fn next_sync_event(&self) -> Option<i64> {
        let realms = &self.stage.realms;
        let mut syncs = self.stage.background_sync.lock();
        if realms.of_kind(Kind::Worker).is_empty() {
            syncs.interrupt(self.now());
        }
        syncs.next_due().filter(|_| realms.conditions().online && realms.any_state(|state| state.has_worker))
    }

    pub(super) async fn fire_sync_event(&mut self) -> Result {
        let is_due = self.next_sync_event().is_some_and(|due| due <= self.now());
        let Some(page) = self.any_page().filter(|_| is_due) else { return Ok(()) };
        let attempt = self.stage.background_sync.lock().begin_attempt(self.now());
        self.stage.realms.call(page, "wakeForSync", attempt).await.ok();
        self.rest().await
    }
}
