//! A small offline client. It is correct in any [`Style`], unless it is given a [`Bug`].

use std::collections::{BTreeMap, VecDeque};

use super::world::{World, reply, request};
use crate::history::{Asker, Change, Entry, Payload, Realm, Reply, Request, Sign, What};

pub const PAGE: Realm = Realm::Page(1);

#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub stores_first: bool,
    pub syncs_from_page: bool,
    pub outbox: bool,
    pub retries: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bug {
    AlwaysAsks,
    NeverRefreshes,
    NoFallback,
    InventsEmpty,
    ShowsFailure,
    ForgetsFailedSave,
    NoTimestamp,
    NoPreload,
    AlwaysWipes,
    NeverWipes,
    NoSyncOnReconnect,
    NoSyncAtStart,
    NoSyncAtLogout,
    WipesAtLogout,
    NewestFirst,
    StaysDirty,
    StopsAtFailure,
    NoNotice,
    NoProgress,
    NoGate,
    MasksReport,
    TrustsPortal,
    MarksCleanBlindly,
    ReadOverwrites,
    NoTimeout,
    StoresFailedRead,
    ResendsFromMemory,
    LogsOutAtOnce,
    AltersResend,
}

/// What one notebook keeps through a crash.
#[derive(Default)]
pub struct Disk {
    /// By URL, with the save's request and number while it is dirty.
    entries: BTreeMap<String, (Entry, Option<(u32, Request)>)>,
    owner: &'static str,
}

impl Disk {
    pub fn is_dirty(&self) -> bool {
        self.entries.values().any(|(_, unsent)| unsent.is_some())
    }

    pub fn owner(&self) -> &'static str {
        self.owner
    }
}

struct Write {
    number: u32,
    request: Request,
    /// The page's request, if it waits for one.
    page: Option<u32>,
    resend: bool,
}

enum Waiting {
    Write(Write),
    /// With the number of the URL's last save when it began.
    Read(u32, Request, Option<u32>),
    Report(u32),
    User(u32),
}

#[derive(Default)]
pub struct Client {
    pub style: Style,
    pub bug: Option<Bug>,
    pub disk: Disk,
    pub open: bool,
    waiting: BTreeMap<u32, Waiting>,
    /// One write at a time for each URL: a key means that one is on its way.
    lanes: BTreeMap<String, VecDeque<Write>>,
    latest: BTreeMap<String, u32>,
    sync: Option<VecDeque<String>>,
    sync_again: bool,
    report: Option<Request>,
    shown: Option<Vec<Sign>>,
}

impl Client {
    pub fn has(&self, bug: Bug) -> bool {
        self.bug == Some(bug)
    }

    pub fn idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Page and worker are gone; only the disk remains.
    pub fn die(&mut self) {
        *self = Self {
            style: self.style,
            bug: self.bug,
            disk: std::mem::take(&mut self.disk),
            ..Self::default()
        };
    }

    pub fn start(&mut self, world: &mut World) {
        self.open = true;
        world.record(What::Opened { realm: PAGE });
        let user = request("GET", "user", "", Payload::Empty);
        let page = world.ask(PAGE, Asker::Application, None, &user);
        self.waiting.insert(world.fetch(Some(page), user), Waiting::User(page));
    }

    fn started(&mut self, world: &mut World) {
        if (self.disk.owner != world.user || self.has(Bug::AlwaysWipes)) && !self.has(Bug::NeverWipes) {
            self.wipe(world);
        }
        self.disk.owner = world.user;
        for resource in super::world::OBJECTS.iter().take(if self.has(Bug::NoPreload) { 2 } else { 3 }) {
            self.read(world, Asker::Application, request("GET", resource, world.user, Payload::Empty));
        }
        self.read(world, Asker::Application, request("GET", "wahlen", "", Payload::Empty));
        if !self.has(Bug::NoSyncAtStart) {
            self.start_sync(world);
        }
    }

    pub fn wipe(&mut self, world: &mut World) {
        let urls = std::mem::take(&mut self.disk.entries).into_keys();
        Self::erase(world, urls);
    }

    fn erase(world: &mut World, urls: impl Iterator<Item = String>) {
        let changes =
            urls.flat_map(|key| [false, true].map(|outbox| Change { key: key.clone(), outbox, entry: None }));
        world.record(What::Committed { realm: Some(Realm::Worker), changes: changes.collect() });
    }

    fn put(&mut self, world: &mut World, url: &str, stored: Reply, unsent: Option<(u32, Request)>) {
        let entry = Entry {
            url: Some(url.to_owned()),
            data: stored.body,
            content_type: stored.content_type,
            dirty: Some(unsent.is_some()),
            timestamp: (!self.has(Bug::NoTimestamp)).then_some(world.wall()),
            status: Some(stored.status),
        };
        let change = |outbox, entry| Change { key: url.to_owned(), outbox, entry };
        let changes = if self.style.outbox {
            let queued = unsent.is_some().then(|| entry.clone());
            vec![change(false, Some(Entry { dirty: Some(false), ..entry.clone() })), change(true, queued)]
        } else {
            vec![change(false, Some(entry.clone()))]
        };
        world.record(What::Committed { realm: Some(Realm::Worker), changes });
        self.disk.entries.insert(url.to_owned(), (entry, unsent));
    }

    fn put_write(&mut self, world: &mut World, write: &Write, dirty: bool) {
        let unsent = dirty.then(|| (write.number, write.request.clone()));
        self.put(world, &write.request.url, reply(200, write.request.body.clone()), unsent);
    }

    fn stored(&self, url: &str) -> Option<Reply> {
        self.disk.entries.get(url).map(|(entry, _)| reply(200, entry.data.clone().unwrap_or_default()))
    }

    fn unsent(&self, url: &str) -> Option<&(u32, Request)> {
        self.disk.entries.get(url)?.1.as_ref()
    }

    pub fn read(&mut self, world: &mut World, by: Asker, request: Request) {
        let page = world.ask(PAGE, by, None, &request);
        let online_first = request.url.contains("wahlvorstand") && !self.has(Bug::NeverRefreshes);
        match self.stored(&request.url).filter(|_| !online_first && !self.has(Bug::AlwaysAsks)) {
            Some(stored) => world.answer(page, Some(stored)),
            None => {
                let latest =
                    self.latest.get(&request.url).copied().filter(|_| !self.lanes.contains_key(&request.url));
                self.waiting
                    .insert(world.fetch(Some(page), request.clone()), Waiting::Read(page, request, latest));
            }
        }
    }

    pub fn save(&mut self, world: &mut World, request: Request) {
        let page = world.ask(PAGE, Asker::Harness, None, &request);
        let write = Write { number: page, request, page: Some(page), resend: false };
        self.latest.insert(write.request.url.clone(), page);
        if (self.style.stores_first || self.lanes.contains_key(&write.request.url))
            && !self.has(Bug::ForgetsFailedSave)
        {
            self.put_write(world, &write, true);
        }
        self.enqueue(world, write);
    }

    fn enqueue(&mut self, world: &mut World, write: Write) {
        match self.lanes.get_mut(&write.request.url) {
            Some(lane) => lane.push_back(write),
            None => {
                self.lanes.insert(write.request.url.clone(), VecDeque::new());
                let mut sent = write.request.clone();
                if write.resend && self.has(Bug::AltersResend) {
                    sent.body = Payload::Json(serde_json::json!({ "n": "garbled" }));
                    sent.read_back = Some(sent.body.clone());
                }
                self.waiting.insert(world.fetch(write.page, sent), Waiting::Write(write));
            }
        }
    }

    fn is_latest(&self, write: &Write) -> bool {
        self.latest.get(&write.request.url).is_none_or(|latest| *latest == write.number)
    }

    fn written(&mut self, world: &mut World, write: Write, taken: bool) {
        let url = write.request.url.clone();
        let kept = self.unsent(&url).is_some_and(|(number, _)| *number == write.number);
        let blind = self.has(Bug::MarksCleanBlindly);
        if taken && (self.is_latest(&write) || blind) && !(write.resend && self.has(Bug::StaysDirty)) {
            self.put_write(world, &write, false);
        } else if !taken
            && self.is_latest(&write)
            && !kept
            && !write.resend
            && !self.has(Bug::ForgetsFailedSave)
        {
            self.put_write(world, &write, true);
        }
        if let Some(page) = write.page {
            let shown = !taken && self.has(Bug::ShowsFailure);
            world.answer(page, Some(reply(if shown { 500 } else { 200 }, Payload::Empty)));
        }
        let mut resent = write.resend;
        for next in self.lanes.remove(&url).unwrap_or_default() {
            if self.is_latest(&next) && self.unsent(&url).is_some() {
                self.enqueue(world, next);
            } else {
                resent |= next.resend;
                next.page.into_iter().for_each(|page| world.answer(page, Some(reply(200, Payload::Empty))));
            }
        }
        if !taken && write.resend && self.has(Bug::StopsAtFailure) {
            self.sync = Some(VecDeque::new());
        }
        if resent {
            self.resend_next(world);
        }
    }

    pub fn start_sync(&mut self, world: &mut World) {
        if self.sync.is_some() || !self.open {
            self.sync_again = self.open;
            return;
        }
        let unsent =
            self.disk.entries.iter().filter_map(|(url, (_, unsent))| Some((unsent.as_ref()?.0, url.clone())));
        let mut unsent: Vec<_> = unsent.collect();
        unsent.sort();
        if self.has(Bug::NewestFirst) {
            unsent.reverse();
        }
        self.sync = Some(unsent.into_iter().map(|(_, url)| url).collect());
        self.resend_next(world);
    }

    fn resend_next(&mut self, world: &mut World) {
        while let Some(url) = self.sync.as_mut().and_then(VecDeque::pop_front) {
            if let Some((number, request)) = self.unsent(&url).cloned() {
                let page =
                    self.style.syncs_from_page.then(|| world.ask(PAGE, Asker::Application, None, &request));
                if self.has(Bug::ResendsFromMemory) {
                    Self::erase(world, self.disk.entries.remove_entry(&url).map(|(url, _)| url).into_iter());
                }
                return self.enqueue(world, Write { number, request, page, resend: true });
            }
        }
        self.sync = None;
        if std::mem::take(&mut self.sync_again) {
            return self.start_sync(world);
        }
        if let Some(report) = self.report.take().filter(|_| !self.disk.is_dirty() || self.has(Bug::NoGate)) {
            let page = world.ask(PAGE, Asker::Application, None, &report);
            self.waiting.insert(world.fetch(Some(page), report), Waiting::Report(page));
        }
    }

    pub fn send(&mut self, world: &mut World, report: Request) {
        self.report = Some(report);
        self.start_sync(world);
    }

    /// Takes up every answer, until nothing more happens in this moment.
    pub fn settle(&mut self, world: &mut World) {
        while !world.ended.is_empty() {
            let (id, answer) = world.ended.remove(0);
            let portal = |answer: &Reply| {
                matches!(answer.body, Some(Payload::Text(_))) && !self.has(Bug::TrustsPortal)
            };
            let good = answer.filter(|answer| answer.status < 300 && !portal(answer));
            match self.waiting.remove(&id) {
                Some(Waiting::Write(write)) => self.written(world, write, good.is_some()),
                Some(Waiting::Read(page, request, latest)) => {
                    self.fetched(world, page, &request.url, latest, good)
                }
                Some(Waiting::Report(page)) => {
                    world.answer(
                        page,
                        good.or(self.has(Bug::MasksReport).then(|| reply(200, Payload::Empty))),
                    );
                }
                Some(Waiting::User(page)) => {
                    world.answer(page, good);
                    self.started(world);
                }
                None => {}
            }
        }
        let notice = match &self.report {
            Some(_) => (!self.has(Bug::NoProgress)).then_some(Sign::SyncProgress),
            None => (!self.has(Bug::NoNotice)).then_some(Sign::BackgroundSync),
        };
        let signs: Vec<_> = [Sign::Ready].into_iter().chain(notice.filter(|_| self.sync.is_some())).collect();
        if self.open && self.shown.replace(signs.clone()).as_ref() != Some(&signs) {
            world.record(What::Shows { tab: 1, signs, usable: true, controlled: true });
        }
    }

    fn fetched(&mut self, world: &mut World, page: u32, url: &str, latest: Option<u32>, good: Option<Reply>) {
        let untouched = self.unsent(url).is_none() && self.latest.get(url).copied() == latest;
        let answer = match good {
            Some(good) if untouched || self.has(Bug::ReadOverwrites) => {
                self.put(world, url, good.clone(), None);
                Some(good)
            }
            Some(good) => self.stored(url).or(Some(good)),
            None if self.has(Bug::NoFallback) => None,
            None if self.has(Bug::StoresFailedRead) => {
                self.put(world, url, reply(204, Payload::Empty), None);
                self.stored(url)
            }
            None => self.stored(url).or(self.has(Bug::InventsEmpty).then(|| reply(204, Payload::Empty))),
        };
        world.answer(page, answer);
    }
}
