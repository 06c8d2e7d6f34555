//! What the runner needs to know of the requests so far, without reading the whole history again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::history::{Act, Asker, Event, Payload, Realm, RequestId, Step, What};

/// These repeat by themselves, so no action waits for them.
const POLLED: [&str; 2] = ["lastseen", "message"];

#[derive(Default)]
pub struct Traffic {
    /// Requests with no end yet: who asked, and in which step.
    open: BTreeMap<RequestId, (Realm, usize)>,
    /// What the backend should hold for each URL that a step has saved.
    pub saved: BTreeMap<String, Payload>,
    /// Every URL that anyone has written to and that can be read.
    pub written: BTreeSet<String>,
    /// Every URL that a page has written to.
    posted: BTreeSet<String>,
    /// The page's request in the last save or read step, and its status: 0 if it failed.
    pub last: Option<Last>,
    /// The headers that the application sends, by resource and method.
    pub habits: HashMap<(String, String), BTreeMap<String, String>>,
    /// The last step in which a request arrived, by URL and method.
    pub arrivals: HashMap<(String, String), usize>,
    /// The `meldungsart` of every Ergebnismeldung accepted.
    pub reports: BTreeSet<String>,
}

#[derive(Clone, Copy)]
pub struct Last {
    pub step: usize,
    id: RequestId,
    pub status: Option<u16>,
}

impl Traffic {
    pub fn is_open_since(&self, step: usize, by: impl Fn(Realm) -> bool) -> bool {
        self.open.values().any(|(realm, asked_in)| *asked_in >= step && by(*realm))
    }

    pub fn follow(&mut self, event: &Event, step: &Step) {
        match &event.what {
            What::Asked { id, realm, by, request, .. } => {
                let Some(target) = &request.target else { return };
                if !POLLED.contains(&target.resource.as_str()) || *by == Asker::Harness {
                    self.open.insert(*id, (*realm, event.step));
                }
                if request.read_back.is_some() {
                    self.written.insert(target.canonical.clone());
                }
                if *realm == Realm::Worker {
                    return;
                }
                let is_the_steps_own = match &step.act {
                    Act::Save { url, .. } => request.method != "GET" && *url == target.canonical,
                    Act::Read { url, .. } => request.method == "GET" && *url == target.canonical,
                    _ => false,
                };
                let is_the_steps_own =
                    is_the_steps_own && self.last.is_none_or(|last| last.step != event.step);
                // A page that syncs by itself may mark its resends, and a new save must not carry that mark.
                let may_be_resend = request.method != "GET"
                    && !self.posted.insert(target.canonical.clone())
                    && !is_the_steps_own;
                if *by == Asker::Application && !may_be_resend {
                    self.habits
                        .insert((target.resource.clone(), request.method.clone()), request.headers.clone());
                }
                if is_the_steps_own {
                    self.last = Some(Last { step: event.step, id: *id, status: None });
                    self.saved
                        .extend(request.read_back.clone().map(|value| (target.canonical.clone(), value)));
                }
            }
            What::Answered { id, reply } => self.end(*id, reply.status),
            What::Failed { id, .. } => self.end(*id, 0),
            What::Closed { realm } => self.open.retain(|_, (asker, _)| asker != realm),
            What::Arrived { request, .. } => {
                if let Some(target) = &request.target {
                    self.arrivals.insert((target.canonical.clone(), request.method.clone()), event.step);
                }
            }
            What::Applied { report: Some(report), .. } => {
                self.reports.extend(report["meldungsart"].as_str().map(str::to_owned));
            }
            _ => {}
        }
    }

    fn end(&mut self, id: RequestId, status: u16) {
        self.open.remove(&id);
        if let Some(last) = self.last.as_mut().filter(|last| last.id == id) {
            last.status = Some(status);
        }
    }
}
