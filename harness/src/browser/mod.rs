//! A real browser, worked over WebDriver. It starts and ends its own processes.

mod chromium;
pub mod guard;
mod programs;

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use fantoccini::wd::{WebDriverCompatibleCommand, WindowHandle};
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

use guard::{Guarded, Scratch};
pub use programs::{Options, Programs};

/// WebDriver has no timeout of its own for a browser that hangs.
const LONGEST_COMMAND: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Says what is missing, and the command that mends it.
    #[error("{0}")]
    Setup(String),
    #[error("the browser could not be started: {0}")]
    Start(#[from] io::Error),
    #[error("the driver could not attach to the browser: {0}")]
    Session(#[from] fantoccini::error::NewSessionError),
    #[error("the browser broke down: {0}")]
    Command(#[from] fantoccini::error::CmdError),
    #[error("the browser did not answer for {} s", LONGEST_COMMAND.as_secs())]
    Hung,
    #[error("the browser is not running")]
    Stopped,
}

async fn in_time<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(LONGEST_COMMAND, work).await.map_err(|_| Error::Hung)
}

pub type Tab = WindowHandle;

pub struct Browser {
    programs: Programs,
    proxy: Option<SocketAddr>,
    running: Option<Running>,
    scratch: Scratch,
}

struct Running {
    session: Client,
    browser: Guarded,
    driver: Guarded,
}

impl Browser {
    /// With a `proxy`, every request of the browser goes there.
    pub async fn launch(programs: &Programs, proxy: Option<SocketAddr>) -> Result<Self, Error> {
        let scratch = Scratch::new(&programs.harness)?;
        let mut browser = Self { programs: programs.clone(), proxy, running: None, scratch };
        match browser.start().await {
            Ok(()) => Ok(browser),
            Err(error) => {
                browser.close().await;
                Err(error)
            }
        }
    }

    /// Starts it again after `quit` or `kill`, on the same profile, with one blank tab.
    pub async fn start(&mut self) -> Result<(), Error> {
        let Programs { browser, driver, headed, .. } = &self.programs;
        let profile = self.scratch.path().join("profile");
        std::fs::create_dir_all(&profile)?;
        let browser_args = chromium::arguments(&profile, self.proxy, *headed);
        let driver_args = ["--port=0".to_owned()];
        let ((browser, debugging_port), (driver, driver_port)) = in_time(futures_util::future::try_join(
            self.scratch.spawn(browser, &browser_args, chromium::debugging_port),
            self.scratch.spawn(driver, &driver_args, chromium::driver_port),
        ))
        .await??;

        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let Value::Object(capabilities) = chromium::capabilities(debugging_port) else { unreachable!() };
        let mut builder = ClientBuilder::new(connector);
        let address = format!("http://127.0.0.1:{driver_port}");
        let session = in_time(builder.capabilities(capabilities).connect(&address)).await??;
        self.running = Some(Running { session, browser, driver });
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// For what the methods here do not cover. Navigation does not wait for the page to load.
    pub fn session(&self) -> Result<&Client, Error> {
        self.running.as_ref().map(|running| &running.session).ok_or(Error::Stopped)
    }

    pub async fn execute(&self, script: &str, args: Vec<Value>) -> Result<Value, Error> {
        Ok(in_time(self.session()?.execute(script, args)).await??)
    }

    pub async fn current_tab(&self) -> Result<Tab, Error> {
        Ok(in_time(self.session()?.window()).await??)
    }

    /// Opens a blank tab and works in it from now on.
    pub async fn open_tab(&self) -> Result<Tab, Error> {
        let tab = in_time(self.session()?.new_window(true)).await??.handle;
        self.switch_to(&tab).await?;
        Ok(tab)
    }

    pub async fn switch_to(&self, tab: &Tab) -> Result<(), Error> {
        Ok(in_time(self.session()?.switch_to_window(tab.clone())).await??)
    }

    /// Another tab must be switched to afterwards.
    pub async fn close_tab(&self, tab: &Tab) -> Result<(), Error> {
        self.switch_to(tab).await?;
        Ok(in_time(self.session()?.close_window()).await??)
    }

    /// The current tab as a PNG.
    pub async fn screenshot(&self) -> Result<Vec<u8>, Error> {
        Ok(in_time(self.session()?.screenshot()).await??)
    }

    /// Reloads the current tab past its service worker.
    pub async fn force_reload(&self) -> Result<(), Error> {
        self.devtools("Page.reload", json!({ "ignoreCache": true })).await
    }

    pub async fn stop_workers(&self) -> Result<(), Error> {
        self.devtools("ServiceWorker.enable", json!({})).await?;
        self.devtools("ServiceWorker.stopAllWorkers", json!({})).await?;
        self.devtools("ServiceWorker.disable", json!({})).await
    }

    /// Frees what an origin holds, so that a long run stays flat. Isolation does not rest on it.
    pub async fn forget(&self, origin: &str) -> Result<(), Error> {
        let params = json!({ "origin": origin, "storageTypes": "all" });
        self.devtools("Storage.clearDataForOrigin", params).await
    }

    async fn devtools(&self, cmd: &str, params: Value) -> Result<(), Error> {
        let command = Vendor { path: "goog/cdp/execute", body: json!({ "cmd": cmd, "params": params }) };
        in_time(self.session()?.issue_cmd(command)).await??;
        Ok(())
    }

    /// Ends the browser as its user would.
    pub async fn quit(&mut self) -> Result<(), Error> {
        // The browser may be gone before it has answered.
        self.devtools("Browser.close", json!({})).await.ok();
        in_time(self.running.as_mut().ok_or(Error::Stopped)?.browser.ended()).await?;
        self.kill().await;
        Ok(())
    }

    /// Ends all its processes at once, with no chance to save anything.
    pub async fn kill(&mut self) {
        if let Some(Running { mut browser, mut driver, .. }) = self.running.take() {
            tokio::join!(browser.kill(), driver.kill());
        }
    }

    /// Returns once its processes and its folder are gone. Dropping it does the same without waiting.
    pub async fn close(mut self) {
        self.kill().await;
        self.scratch.remove().await;
    }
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
