//! A real browser, worked over WebDriver. Here it starts and ends its own processes; on a Grid, the node does.

mod brand;
mod chromium;
mod firefox;
mod grid;
pub mod guard;
mod impersonate;
mod programs;
mod vendor;

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use fantoccini::wd::WindowHandle;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

pub use brand::Brand;
pub use chromium::{LEAN_ARGUMENTS, LEAN_WITHOUT};
use guard::{Guarded, Scratch};
pub use programs::{Options, Place, Programs};
use vendor::vendor_command;

const PROFILE: &str = "profile";
pub const TIME_ZONE: &str = "Europe/Berlin";

/// A browser sends no more requests than this to one origin at a time. Further ones wait in it, unseen.
pub const MOST_CONNECTIONS: usize = 6;

const LEAST_ROOM: u64 = 64 << 20;

/// WebDriver has no timeout of its own for a browser that hangs.
const LONGEST_COMMAND: Duration = Duration::from_mins(1);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Says what is missing, and the command that mends it.
    #[error("{0}")]
    Setup(String),
    #[error("the browser could not be started: {0}")]
    Start(#[from] io::Error),
    #[error("the driver opened no session: {0}")]
    Session(#[from] fantoccini::error::NewSessionError),
    #[error("the browser broke down: {0}")]
    Command(#[from] fantoccini::error::CmdError),
    #[error("the browser did not answer for {} s", LONGEST_COMMAND.as_secs())]
    Hung,
    #[error("the browser is not running")]
    Stopped,
    /// This browser cannot do it, and is otherwise in order.
    #[error("{0}")]
    Unsupported(&'static str),
}

async fn in_time<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(LONGEST_COMMAND, work).await.map_err(|_| Error::Hung)
}

pub type Tab = WindowHandle;

pub struct Browser {
    /// How many scenarios have ended in it since its processes started.
    pub(crate) plays: u32,
    programs: Programs,
    proxy: Option<SocketAddr>,
    running: Option<Running>,
    scratch: Scratch,
}

struct Running {
    session: Client,
    /// None on a Grid.
    processes: Option<Processes>,
    /// On a Grid, the session outlasts `quit`, as the next one would have another profile.
    has_quit: bool,
}

struct Processes {
    browser: Guarded,
    driver: Guarded,
}

impl Browser {
    /// With a `proxy`, every request of the browser goes there.
    pub async fn launch(programs: &Programs, proxy: Option<SocketAddr>) -> Result<Self, Error> {
        Self::launch_on(programs, proxy, |_| Ok(())).await
    }

    /// `fill` puts files into the profile's folder first.
    pub async fn launch_on(
        programs: &Programs,
        proxy: Option<SocketAddr>,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<Self, Error> {
        let scratch = Scratch::new(&programs.harness)?;
        fill(&scratch.path().join(PROFILE))?;
        let mut browser = Self { plays: 0, programs: programs.clone(), proxy, running: None, scratch };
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
        let Programs { brand, place, headed, .. } = &self.programs;
        let (session, processes) = match (self.running.take(), place) {
            (Some(Running { session, processes, .. }), _) => (session, processes),
            (None, Place::Grid(grid)) => {
                let capabilities = match brand {
                    Brand::Firefox => firefox::remote_capabilities(self.proxy, *headed),
                    _ => chromium::remote_capabilities(*brand, self.scratch.path(), self.proxy, *headed),
                };
                (grid.open_session(*brand, capabilities).await?, None)
            }
            (None, Place::Here { browser, driver, .. }) => {
                let (processes, port, capabilities) = in_time(self.spawn(browser, driver)).await??;
                (connect(&format!("http://127.0.0.1:{port}"), capabilities).await?, Some(processes))
            }
        };
        self.running = Some(Running { session, processes, has_quit: false });
        self.set_time_zone().await
    }

    /// With the driver's port, and the capabilities that attach it to the browser.
    async fn spawn(&self, browser: &Path, driver: &Path) -> io::Result<(Processes, u16, Value)> {
        let Programs { brand, headed, .. } = self.programs;
        let profile = self.scratch.path().join(PROFILE);
        std::fs::create_dir_all(&profile)?;
        if brand == Brand::Firefox {
            let args = firefox::arguments(&profile, self.proxy, headed)?;
            let (browser, marionette) = self.scratch.spawn(browser, &args, firefox::marionette_port).await?;
            let args = firefox::driver_arguments(marionette);
            let (driver, port) = self.scratch.spawn(driver, &args, firefox::driver_port).await?;
            return Ok((Processes { browser, driver }, port, json!({})));
        }
        let args = chromium::arguments(&profile, self.proxy, headed);
        let ((browser, debugging_port), (driver, port)) = tokio::try_join!(
            self.scratch.spawn(browser, &args, chromium::debugging_port),
            chromium::spawn_driver(&self.scratch, driver),
        )?;
        Ok((Processes { browser, driver }, port, chromium::capabilities(brand, debugging_port)))
    }

    pub fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|running| !running.has_quit)
    }

    /// Which of its two programs has ended unasked.
    pub fn lost_process(&mut self) -> Option<&'static str> {
        let Processes { browser, driver } = self.running.as_mut()?.processes.as_mut()?;
        [("browser", browser), ("driver", driver)]
            .into_iter()
            .find_map(|(name, it)| it.has_ended().then_some(name))
    }

    /// Says so if the disk with its profile is so full that a client's writes may fail.
    pub fn lack_of_room(&self) -> Option<String> {
        let folder = self.scratch.path().parent()?;
        (!self.programs.is_remote() && fs4::available_space(folder).ok()? < LEAST_ROOM).then(|| {
            format!(
                "less than {} MB are free in {}, where the browser keeps its data",
                LEAST_ROOM >> 20,
                folder.display()
            )
        })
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
        self.set_time_zone().await?;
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

    /// Ends the browser as its user would.
    pub async fn quit(&mut self) -> Result<(), Error> {
        if self.programs.is_remote() {
            return self.end_all_but_the_process().await;
        }
        // The browser may be gone before it has answered.
        self.ask_to_quit().await.ok();
        let processes = self.running.as_mut().and_then(|running| running.processes.as_mut());
        in_time(processes.ok_or(Error::Stopped)?.browser.ended()).await?;
        self.kill().await;
        Ok(())
    }

    /// Ends what does not outlast a browser: its tabs, its workers and its session cookies.
    async fn end_all_but_the_process(&mut self) -> Result<(), Error> {
        let tabs = in_time(self.session()?.windows()).await??;
        let blank = self.open_tab().await?;
        for tab in &tabs {
            self.close_tab(tab).await?;
        }
        self.switch_to(&blank).await?;
        self.stop_workers().await?;
        self.drop_session_cookies().await?;
        self.running.as_mut().ok_or(Error::Stopped)?.has_quit = true;
        Ok(())
    }

    /// As `kill`, where `start` then finds the same profile.
    pub async fn crash(&mut self) -> Result<(), Error> {
        if self.programs.is_remote() {
            return Err(Error::Unsupported("a Grid cannot kill a browser and start it again on its profile"));
        }
        self.kill().await;
        Ok(())
    }

    /// Ends all its processes at once, with no chance to save anything. A Grid gets its slot back.
    pub async fn kill(&mut self) {
        self.plays = 0;
        match self.running.take() {
            Some(Running { processes: Some(Processes { mut browser, mut driver }), .. }) => {
                tokio::join!(browser.kill(), driver.kill());
            }
            Some(Running { session, .. }) => drop(in_time(session.close()).await),
            None => {}
        }
    }

    /// Returns once its processes and its folder are gone. Dropping it does the same without waiting.
    pub async fn close(mut self) {
        self.kill().await;
        self.scratch.remove().await;
    }
}

async fn connect(driver: &str, mut capabilities: Value) -> Result<Client, Error> {
    capabilities["pageLoadStrategy"] = "none".into();
    capabilities["unhandledPromptBehavior"] = "accept".into();
    let Value::Object(capabilities) = capabilities else { unreachable!("it has just taken a field") };
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    Ok(in_time(ClientBuilder::new(connector).capabilities(capabilities).connect(driver)).await??)
}
