//! A backend, a line and a clock, recording a history as the runner would.

use std::collections::BTreeMap;

use serde_json::json;

use crate::history::{
    Act, Asker, ClientFacts, Event, History, Outcome, Payload, Realm, Reply, Request, Sign, Step, Strategy,
    Target, What,
};

pub const TIMEOUT: i64 = 20_000;
const STARTED: i64 = 1_772_953_200_000;

/// What can be saved, by number. The first is ONLINE_FIRST.
pub const OBJECTS: [&str; 4] = ["wahlvorstand", "ergebnisse", "eroeffnungsuhrzeit", "ereignisse"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Error,
    Reset,
    LoseReply,
    Portal,
    Delay,
    Hold,
    HoldReply,
    Hang,
}

pub fn request(method: &str, resource: &str, user: &str, body: Payload) -> Request {
    let strategy = match resource {
        "wahlvorstand" => Strategy::OnlineFirst,
        "user" => Strategy::OnlineOnly,
        "ergebnismeldung" => Strategy::Free,
        _ => Strategy::OfflineFirst,
    };
    let url = format!("/api/{resource}/{user}");
    let read_back = match &body {
        Payload::Json(value) => Some(Payload::Json(json!({ "id": user, "n": value["n"] }))),
        _ => None,
    };
    let target = Some(Target { resource: resource.to_owned(), strategy, canonical: url.clone() });
    Request { method: method.to_owned(), url, target, headers: BTreeMap::new(), body, read_back }
}

pub fn reply(status: u16, body: Payload) -> Reply {
    let content_type = match body {
        Payload::Json(_) => Some("application/json".to_owned()),
        Payload::Text(_) => Some("text/html".to_owned()),
        _ => None,
    };
    Reply { status, content_type, body: Some(body), redirected: false }
}

/// A request that waits at the backend.
struct Parked {
    id: u32,
    request: Request,
    effect: Effect,
    since: i64,
    answer: Option<Reply>,
    connected: bool,
}

#[derive(Default)]
pub struct World {
    pub history: History,
    pub now: i64,
    pub clock_offset: i64,
    pub notebook: u32,
    pub user: &'static str,
    pub offline: bool,
    pub logged_out: bool,
    /// By method and resource.
    pub faults: BTreeMap<(&'static str, &'static str), Effect>,
    pub data: BTreeMap<String, Payload>,
    /// Requests that have ended, for the client to take up.
    pub ended: Vec<(u32, Option<Reply>)>,
    parked: Vec<Parked>,
    moment: u32,
    requests: u32,
}

impl World {
    pub fn new() -> Self {
        let signs = vec![Sign::Ready, Sign::BackgroundSync, Sign::SyncProgress];
        let client = ClientFacts {
            patience: 60_000,
            notices_offline: 30_000,
            notices_online: 30_000,
            signs,
            ..Default::default()
        };
        Self {
            history: History { started: STARTED, client, ..History::default() },
            notebook: 1,
            ..Self::default()
        }
    }

    pub fn wall(&self) -> i64 {
        STARTED + self.now + self.clock_offset
    }

    pub fn begin(&mut self, act: Act, closing: bool) {
        let (file, line, text) = (String::new(), self.history.steps.len() + 1, format!("{act:?}"));
        self.history.steps.push(Step {
            file,
            line,
            text,
            closing,
            at: self.now,
            act,
            outcome: Outcome::Done,
        });
        self.moment += 1;
    }

    pub fn record(&mut self, what: What) {
        let step = self.history.steps.len() - 1;
        self.history.events.push(Event {
            step,
            moment: self.moment,
            at: self.now,
            notebook: self.notebook,
            what,
        });
    }

    pub fn ask(&mut self, realm: Realm, by: Asker, parent: Option<u32>, request: &Request) -> u32 {
        self.requests += 1;
        self.record(What::Asked {
            id: self.requests,
            realm,
            by,
            parent,
            wall: self.wall(),
            request: request.clone(),
        });
        self.requests
    }

    pub fn answer(&mut self, id: u32, reply: Option<Reply>) {
        self.record(match reply {
            Some(reply) => What::Answered { id, reply },
            None => What::Failed { id, error: "network".to_owned() },
        });
    }

    /// The worker sends a request.
    pub fn fetch(&mut self, parent: Option<u32>, request: Request) -> u32 {
        let id = self.ask(Realm::Worker, Asker::Application, parent, &request);
        let user = (!self.logged_out).then(|| self.user.to_owned());
        self.record(What::Arrived { id: id.into(), asked: Some(id), user, request: request.clone() });
        let resource = request.target.as_ref().map_or("", |target| &target.resource);
        let fault = self.faults.iter().find(|(rule, _)| **rule == (request.method.as_str(), resource));
        let effect = if self.offline { Some(Effect::Reset) } else { fault.map(|(_, effect)| *effect) };
        let effect = if self.logged_out { Some(Effect::Portal) } else { effect };
        let answer = matches!(effect, None | Some(Effect::LoseReply | Effect::HoldReply))
            .then(|| self.serve(id, &request));
        match effect {
            None => self.end(id, answer, true),
            Some(Effect::Error) => self.end(id, Some(reply(500, Payload::Empty)), false),
            Some(Effect::Portal) => self.end(id, Some(reply(200, Payload::Text("<html>".to_owned()))), false),
            Some(Effect::Reset | Effect::LoseReply) => self.end(id, None, false),
            Some(effect) => {
                self.parked.push(Parked { id, request, effect, since: self.now, answer, connected: true })
            }
        }
        id
    }

    fn serve(&mut self, id: u32, request: &Request) -> Reply {
        if request.method == "GET" {
            return self
                .data
                .get(&request.url)
                .map_or(reply(204, Payload::Empty), |value| reply(200, value.clone()));
        }
        self.data.extend(request.read_back.clone().map(|value| (request.url.clone(), value)));
        self.record(What::Applied { id: id.into(), report: None });
        reply(200, Payload::Empty)
    }

    fn end(&mut self, id: u32, reply: Option<Reply>, genuine: bool) {
        self.record(What::Ended { id: id.into(), rule: None, reply: reply.clone(), genuine });
        self.answer(id, reply.clone());
        self.ended.push((id, reply));
    }

    fn finish(&mut self, parked: Parked, serve: bool) {
        let answer = serve.then(|| parked.answer.unwrap_or_else(|| self.serve(parked.id, &parked.request)));
        if parked.connected {
            self.end(parked.id, answer, serve);
        } else {
            self.record(What::Ended { id: parked.id.into(), rule: None, reply: None, genuine: false });
        }
    }

    fn finish_where(&mut self, serve: bool, test: impl Fn(&Parked) -> bool) {
        let (done, waiting) = std::mem::take(&mut self.parked).into_iter().partition(test);
        self.parked = waiting;
        done.into_iter().for_each(|parked| self.finish(parked, serve));
    }

    pub fn release(&mut self) {
        self.finish_where(true, |parked| matches!(parked.effect, Effect::Hold | Effect::HoldReply));
    }

    pub fn go_offline(&mut self) {
        self.offline = true;
        self.finish_where(false, |parked| parked.connected);
    }

    /// The worker is gone, and hears no more.
    pub fn disconnect(&mut self) {
        self.parked.iter_mut().for_each(|parked| parked.connected = false);
        self.finish_where(false, |parked| parked.effect == Effect::Hang);
    }

    pub fn tick(&mut self, times_out: bool) {
        self.now += 1000;
        self.moment += 1;
        let now = self.now;
        self.finish_where(true, |parked| parked.effect == Effect::Delay && now - parked.since >= 4000);
        let late = self
            .parked
            .iter_mut()
            .filter(|parked| times_out && parked.connected && now - parked.since >= TIMEOUT);
        let given_up = |parked: &mut Parked| {
            parked.connected = false;
            parked.id
        };
        for id in late.map(given_up).collect::<Vec<_>>() {
            self.answer(id, None);
            self.ended.push((id, None));
        }
        self.finish_where(false, |parked| parked.effect == Effect::Hang && !parked.connected);
    }
}
