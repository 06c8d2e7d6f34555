//! The steps about the browser: tabs, the worker, crashes and storage.

use std::collections::BTreeMap;

use super::moments::LEAVING_MARK;
use super::{Halt, Player, Result};
use crate::browser::Tab;
use crate::history::{Act, GapCause};
use crate::stage::protocol::{AGENT_PATH, Kind};

#[derive(Default)]
pub struct Windows {
    pub current: Option<u32>,
    open: BTreeMap<u32, Tab>,
    /// A window with none of the scenario's pages. A browser needs one to stay alive.
    spare: Option<Tab>,
}

impl Player<'_> {
    pub(super) async fn prepare_browser(&mut self) -> Result {
        if !self.browser.is_running() {
            self.browser.start().await?;
        }
        self.windows = Windows { spare: Some(self.browser.current_tab().await?), ..Windows::default() };
        Ok(())
    }

    /// Leaves only the current window, as the next scenario expects.
    pub(super) async fn tidy_windows(&mut self) -> Result {
        let Windows { current, open, spare } = &mut self.windows;
        let Some(kept) = current.and_then(|tab| open.remove(&tab)).or_else(|| spare.take()) else {
            return Ok(());
        };
        for other in open.values().chain(&*spare) {
            self.browser.close_tab(other).await?;
            self.browser.switch_to(&kept).await?;
        }
        Ok(())
    }

    /// Loads a path of the notebook's origin into the current tab, or a new one if none is open.
    pub(super) async fn navigate(&mut self, path: &str) -> Result {
        if let Some(items) = self.local_storage.remove(&self.recorder.position.notebook) {
            self.load(&format!("{AGENT_PATH}blank")).await?;
            self.in_page("restoreItems", items).await?;
        }
        self.load(path).await
    }

    async fn load(&mut self, path: &str) -> Result {
        let tab = match self.windows.current {
            Some(tab) => tab,
            None => self.add_tab().await?,
        };
        let url = self.stage.origin(self.recorder.position.notebook) + path;
        self.stage.realms.expect_page(tab);
        self.browser
            .execute(&format!("{LEAVING_MARK} location.href = arguments[0];"), vec![url.into()])
            .await?;
        self.rest().await
    }

    async fn add_tab(&mut self) -> Result<u32> {
        let window = match self.windows.spare.take() {
            Some(spare) => spare,
            None => self.browser.open_tab().await?,
        };
        let tab = (1..).find(|number| !self.windows.open.contains_key(number)).unwrap_or_default();
        self.windows.open.insert(tab, window);
        self.windows.current = Some(tab);
        self.stage.realms.work_in(tab);
        Ok(tab)
    }

    async fn bring_forward(&mut self, tab: u32) -> Result {
        let closed = || Halt(GapCause::Scenario, format!("tab {tab} is not open"));
        self.browser.switch_to(self.windows.open.get(&tab).ok_or_else(closed)?).await?;
        self.windows.current = Some(tab);
        self.stage.realms.work_in(tab);
        Ok(())
    }

    fn current_tab(&self) -> Result<u32> {
        self.windows.current.ok_or_else(|| Halt(GapCause::Scenario, "no tab is open".into()))
    }

    pub(super) async fn reload(&mut self, forced: bool) -> Result {
        self.begin(Act::Reload { forced }, "").await?;
        self.stage.realms.expect_page(self.current_tab()?);
        if forced {
            self.browser.execute(LEAVING_MARK, Vec::new()).await?;
            self.browser.force_reload().await?;
        } else {
            self.browser.execute(&format!("{LEAVING_MARK} location.reload();"), Vec::new()).await?;
        }
        self.rest().await?;
        self.await_ready().await.map(drop)
    }

    pub(super) async fn open_tab(&mut self) -> Result {
        self.begin(Act::OpenTab, "").await?;
        self.add_tab().await?;
        self.navigate(&self.client.profile.start).await?;
        self.await_ready().await.map(drop)
    }

    pub(super) async fn switch_tab(&mut self, tab: u32) -> Result {
        self.begin(Act::SwitchTab, "").await?;
        self.bring_forward(tab).await?;
        self.rest().await
    }

    pub(super) async fn close_tab(&mut self) -> Result {
        self.begin(Act::CloseTab, "").await?;
        self.remove_current_tab().await?;
        self.rest().await
    }

    pub(super) async fn remove_current_tab(&mut self) -> Result {
        let tab = self.current_tab()?;
        let page = self.open_page();
        let window = self.windows.open.remove(&tab).expect("the current tab is open");
        self.windows.current = None;
        self.stage.realms.forget_tab(tab);
        if self.windows.open.is_empty() {
            let spare = self.browser.open_tab().await?;
            self.browser.close_tab(&window).await?;
            self.browser.switch_to(self.windows.spare.insert(spare)).await?;
        } else {
            self.browser.close_tab(&window).await?;
            self.bring_forward(*self.windows.open.keys().next_back().expect("a tab is open")).await?;
        }
        self.stage.realms.closed(page.as_slice()).await;
        Ok(())
    }

    pub(super) async fn stop_worker(&mut self) -> Result {
        self.begin(Act::StopWorker, "").await?;
        self.stop_workers().await
    }

    async fn stop_workers(&mut self) -> Result {
        let running = self.stage.realms.of_kind(Kind::Worker);
        self.browser.stop_workers().await?;
        self.stage.realms.closed(&running).await;
        self.rest().await
    }

    pub(super) async fn end_browser(&mut self, how: Act) -> Result {
        self.begin(how.clone(), "").await?;
        let realms = &self.stage.realms;
        if let Some(page) = self.any_page().filter(|_| how == Act::Kill && !self.client.real_time)
            && let Ok(items) = realms.call(page, "settledItems", ()).await
            && items.get(0).is_some()
        {
            self.local_storage.insert(self.recorder.position.notebook, items);
        }
        let running = [Kind::Page, Kind::Frame, Kind::Worker].map(|kind| realms.of_kind(kind)).concat();
        std::mem::take(&mut self.windows).open.into_keys().for_each(|tab| realms.forget_tab(tab));
        match how {
            Act::Quit => self.browser.quit().await?,
            _ => self.browser.crash().await?,
        }
        realms.closed(&running).await;
        self.rest().await
    }

    pub(super) async fn start_browser(&mut self) -> Result {
        self.begin(Act::Start, self.in_closing("start the browser")).await?;
        self.prepare_browser().await
    }

    pub(super) async fn fill_storage(&mut self, full: bool) -> Result {
        self.begin(Act::Storage { full }, self.in_closing("free the storage")).await?;
        self.stage.realms.change_conditions(|conditions| conditions.storage_full = full).await;
        Ok(())
    }

    pub(super) async fn swap_notebook(&mut self, number: u32) -> Result {
        self.begin(Act::Notebook { number }, self.in_closing(&format!("notebook: {number}"))).await?;
        if self.browser.is_running() {
            while self.windows.current.is_some() {
                self.remove_current_tab().await?;
            }
            self.stop_workers().await?;
        } else {
            self.prepare_browser().await?;
        }
        let last = std::mem::replace(&mut self.recorder.position.notebook, number);
        let mut in_use = self.stage.background_sync.lock();
        self.idle_syncs.insert(last, std::mem::take(&mut in_use));
        *in_use = self.idle_syncs.remove(&number).unwrap_or_default();
        Ok(())
    }
}
