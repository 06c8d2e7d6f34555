//! What WebDriver has no command for, so that each browser does it in its own way.

use fantoccini::Client;
use fantoccini::wd::WebDriverCompatibleCommand;
use serde_json::{Value, json};

use super::{Brand, Browser, Error, TIME_ZONE, chromium, firefox, in_time};

impl Browser {
    /// Reloads the current tab past its service worker.
    pub async fn force_reload(&self) -> Result<(), Error> {
        if self.is_firefox() {
            return self.execute("location.reload(true)", Vec::new()).await.map(drop);
        }
        self.devtools("Page.reload", json!({ "ignoreCache": true })).await.map(drop)
    }

    pub async fn stop_workers(&self) -> Result<(), Error> {
        if self.is_firefox() {
            return firefox::privileged(self.session()?, "stopWorkers", "").await;
        }
        for command in ["ServiceWorker.enable", "ServiceWorker.stopAllWorkers", "ServiceWorker.disable"] {
            self.devtools(command, json!({})).await?;
        }
        Ok(())
    }

    /// Frees what an origin holds, so that a long run stays flat. Isolation does not rest on it.
    pub async fn forget(&self, origin: &str) -> Result<(), Error> {
        if self.is_firefox() {
            return match firefox::privileged(self.session()?, "forget", origin).await {
                Err(Error::Unsupported(_)) => Ok(()),
                outcome => outcome,
            };
        }
        let params = json!({ "origin": origin, "storageTypes": "all" });
        self.devtools("Storage.clearDataForOrigin", params).await.map(drop)
    }

    /// For the current tab. In another zone, a client would show other times of day than the scenarios expect.
    pub(super) async fn set_time_zone(&self) -> Result<(), Error> {
        // Elsewhere, the browser has it from its environment.
        if !self.programs.is_remote() && !cfg!(windows) {
            return Ok(());
        }
        let zone =
            self.execute("return Intl.DateTimeFormat().resolvedOptions().timeZone", Vec::new()).await?;
        if zone == TIME_ZONE {
            return Ok(());
        }
        if self.is_firefox() {
            return Err(Error::Setup(format!(
                "Firefox runs in the time zone {zone}; set its machine to {TIME_ZONE}, or start its node with TZ={TIME_ZONE}."
            )));
        }
        self.devtools("Emulation.setTimezoneOverride", json!({ "timezoneId": TIME_ZONE })).await.map(drop)
    }

    pub(super) async fn drop_session_cookies(&self) -> Result<(), Error> {
        if self.is_firefox() {
            return firefox::privileged(self.session()?, "dropSessionCookies", "").await;
        }
        let answer = self.devtools("Storage.getCookies", json!({})).await?;
        for cookie in answer["cookies"].as_array().into_iter().flatten().filter(|it| it["session"] == true) {
            let params =
                json!({ "name": cookie["name"], "domain": cookie["domain"], "path": cookie["path"] });
            self.devtools("Network.deleteCookies", params).await?;
        }
        Ok(())
    }

    pub(super) async fn ask_to_quit(&self) -> Result<(), Error> {
        if self.is_firefox() {
            return firefox::privileged(self.session()?, "quit", "").await;
        }
        self.devtools("Browser.close", json!({})).await.map(drop)
    }

    pub(super) fn is_firefox(&self) -> bool {
        self.programs.brand == Brand::Firefox
    }

    async fn devtools(&self, command: &str, params: Value) -> Result<Value, Error> {
        chromium::devtools(self.session()?, self.programs.brand, command, params).await
    }
}

pub(super) async fn vendor_command(
    session: &Client,
    path: &'static str,
    body: Value,
) -> Result<Value, Error> {
    Ok(in_time(session.issue_cmd(Vendor { path, body })).await??)
}

/// A command outside the WebDriver standard.
#[derive(Debug)]
struct Vendor {
    path: &'static str,
    body: Value,
}

impl WebDriverCompatibleCommand for Vendor {
    fn endpoint(&self, base: &url::Url, session: Option<&str>) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _url: &url::Url) -> (http::Method, Option<String>) {
        (http::Method::POST, Some(self.body.to_string()))
    }
}
