//! The screenshot that goes with a scenario that did not pass.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Player;
use crate::browser::Browser;

/// A client that hangs cannot be photographed.
const LONGEST_SCREENSHOT: Duration = Duration::from_secs(5);

/// The current tab as a base64 PNG.
pub async fn photograph(browser: &Browser) -> Option<String> {
    let png = tokio::time::timeout(LONGEST_SCREENSHOT, browser.screenshot()).await.ok()?.ok()?;
    Some(BASE64_STANDARD.encode(png))
}

impl Player<'_> {
    /// The first picture of a scenario stands.
    pub(super) async fn photograph(&mut self) {
        if self.recorder.history.screenshot.is_none() {
            self.recorder.history.screenshot = photograph(self.browser).await;
        }
    }
}
