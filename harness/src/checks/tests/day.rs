//! Plays a list of moves with the simulated client, closing phase included.

use std::collections::BTreeMap;

use serde_json::json;

use super::{
    client::{Bug, Client, Disk, PAGE, Style},
    world::{Effect, OBJECTS, World, request},
};
use crate::history::{Act, Asker, History, Level, Meldung, Outcome, Payload, Realm, What};

#[derive(Debug, Clone, Copy)]
pub enum Move {
    Save(usize),
    /// Goes on without the answer.
    StartSave(usize),
    Read(usize),
    StartRead(usize),
    Send,
    Offline,
    Online,
    /// Goes on while the sync is under way.
    StartOnline,
    FailWrites(usize, Effect),
    FailReads(usize, Effect),
    FailReport(Effect),
    ClearFaults,
    Release,
    ChangeBackend,
    Wait(i64),
    SetClockBack,
    /// Each of these ends with a login on a good line.
    Logout,
    Kill,
    NextDay,
    OtherUser,
    OtherNotebook,
}

struct Day {
    world: World,
    client: Client,
    other_disk: Disk,
    values: u32,
    closing: bool,
}

pub fn play(style: Style, bug: Option<Bug>, moves: &[Move]) -> History {
    let mut client = Client::default();
    (client.style, client.bug) = (style, bug);
    let mut day = Day { world: World::new(), client, other_disk: Disk::default(), values: 0, closing: false };
    day.world.data.insert("/api/wahlen/".to_owned(), Payload::Json(json!(["OBW"])));
    day.login("uwb");
    moves.iter().for_each(|step| day.make(*step));

    day.closing = true;
    [Move::ClearFaults, Move::Release, Move::Online, Move::Wait(90), Move::Offline, Move::Online]
        .into_iter()
        .for_each(|step| day.make(step));
    if day.other_disk.is_dirty() {
        day.make(Move::OtherNotebook);
    }
    day.begin(Act::Look);
    let holds: BTreeMap<_, _> = day.world.data.clone();
    holds.into_iter().for_each(|(url, value)| day.world.record(What::BackendHolds { url, value }));
    day.world.history
}

impl Day {
    fn begin(&mut self, act: Act) {
        if !self.world.history.steps.is_empty() {
            self.client.settle(&mut self.world);
            self.pass(1);
        }
        self.world.begin(act, self.closing);
    }

    fn pass(&mut self, seconds: i64) {
        for _ in 0..seconds {
            self.client.settle(&mut self.world);
            self.world.tick(!self.client.has(Bug::NoTimeout));
            if self.client.style.retries && self.world.now % 7000 == 0 {
                self.client.start_sync(&mut self.world);
            }
            self.client.settle(&mut self.world);
        }
    }

    fn finish(&mut self, wait: bool) {
        self.client.settle(&mut self.world);
        for _ in (0..60).filter(|_| wait) {
            self.pass(i64::from(!self.client.idle()));
        }
        if let Some(step) = self.world.history.steps.last_mut().filter(|_| !self.client.idle()) {
            step.outcome = if wait { Outcome::Unfinished } else { Outcome::Started };
        }
    }

    fn value(&mut self) -> Payload {
        self.values += 1;
        Payload::Json(json!({ "n": self.values }))
    }

    fn line(&mut self, online: bool, noticed: bool) {
        let network = if online { "online" } else { "offline" }.to_owned();
        self.begin(Act::Line { network, browser_online: online, noticed });
        if !online {
            self.world.go_offline();
        } else if std::mem::take(&mut self.world.offline) && !self.client.has(Bug::NoSyncOnReconnect) {
            self.client.start_sync(&mut self.world);
        }
        self.pass(if noticed { 30 } else { 0 });
    }

    fn end_browser(&mut self, act: Act) {
        self.begin(act);
        self.world.disconnect();
        self.client.die();
    }

    fn login(&mut self, user: &'static str) {
        if self.world.offline {
            self.line(true, true);
        }
        let preload = OBJECTS[..3].iter().map(|resource| format!("/api/{resource}/{user}")).collect();
        self.begin(Act::Login { user: user.to_owned(), preload });
        (self.world.user, self.world.logged_out) = (user, false);
        self.client.start(&mut self.world);
        self.finish(true);
    }

    fn fault(&mut self, method: &'static str, resource: &'static str, effect: Effect) {
        self.begin(Act::Fault { name: String::new(), rule: json!(null) });
        self.world.faults.insert((method, resource), effect);
    }

    fn make(&mut self, step: Move) {
        let user = self.world.user;
        match step {
            Move::Save(object) | Move::StartSave(object) => {
                let request = request("POST", OBJECTS[object], user, self.value());
                self.begin(Act::Save { url: request.url.clone(), level: Level::Request, typed: Vec::new() });
                self.client.save(&mut self.world, request);
                self.finish(matches!(step, Move::Save(_)));
            }
            Move::Read(object) | Move::StartRead(object) => {
                let request = request("GET", OBJECTS[object], user, Payload::Empty);
                self.begin(Act::Read { url: request.url.clone(), level: Level::Request });
                self.client.read(&mut self.world, Asker::Harness, request);
                self.finish(matches!(step, Move::Read(_)));
            }
            Move::Send => {
                let report = request("POST", "ergebnismeldung", user, Payload::Empty);
                self.begin(Act::Send {
                    url: report.url.clone(),
                    meldung: Meldung::Schnellmeldung,
                    wahl_id: String::new(),
                });
                self.client.send(&mut self.world, report);
                self.finish(true);
            }
            Move::Offline => self.line(false, true),
            Move::StartOnline => self.line(true, false),
            Move::Online => self.line(true, true),
            Move::FailWrites(object, effect) => self.fault("POST", OBJECTS[object], effect),
            Move::FailReads(object, effect) => self.fault("GET", OBJECTS[object], effect),
            Move::FailReport(effect) => self.fault("POST", "ergebnismeldung", effect),
            Move::ClearFaults => {
                self.begin(Act::ClearFaults);
                self.world.faults.clear();
            }
            Move::Release => {
                self.begin(Act::Release);
                self.world.release();
            }
            Move::ChangeBackend => {
                self.begin(Act::ChangeBackend);
                let (url, value) = (format!("/api/{}/{user}", OBJECTS[0]), self.value());
                self.world.data.insert(url.clone(), value.clone());
                self.world.record(What::BackendChanged { url, value });
            }
            Move::Wait(seconds) => {
                self.begin(Act::Wait { user_active: true });
                self.pass(seconds);
            }
            Move::SetClockBack => {
                self.begin(Act::SetClock { by: -3_600_000 });
                self.world.clock_offset -= 3_600_000;
            }
            Move::Logout => {
                self.begin(Act::Logout);
                if !self.client.has(Bug::NoSyncAtLogout) {
                    self.client.start_sync(&mut self.world);
                }
                self.world.logged_out = self.client.has(Bug::LogsOutAtOnce);
                self.finish(true);
                if self.client.has(Bug::WipesAtLogout) {
                    self.client.wipe(&mut self.world);
                }
                if self.client.idle() {
                    [PAGE, Realm::Worker]
                        .into_iter()
                        .for_each(|realm| self.world.record(What::Closed { realm }));
                    self.client.die();
                    self.make(Move::Wait(15));
                    self.login(user);
                }
            }
            Move::Kill => {
                self.end_browser(Act::Kill);
                self.login(user);
            }
            Move::NextDay => {
                self.end_browser(Act::Quit);
                self.begin(Act::Suspend);
                self.world.now += 12 * 3_600_000;
                self.login(user);
            }
            Move::OtherUser => {
                self.end_browser(Act::Quit);
                self.login(if user == "uwb" { "uwb2" } else { "uwb" });
            }
            Move::OtherNotebook => {
                let number = 3 - self.world.notebook;
                self.end_browser(Act::Notebook { number });
                self.world.notebook = number;
                std::mem::swap(&mut self.client.disk, &mut self.other_disk);
                self.login(Some(self.client.disk.owner()).filter(|owner| !owner.is_empty()).unwrap_or(user));
            }
        }
    }
}
