//! What the client's requests say of its headers and its pace.

use std::collections::BTreeMap;

use crate::history::{Asker, Event, Realm, Request, Strategy, Target, What};

pub type Headers = BTreeMap<Strategy, BTreeMap<String, String>>;

/// A resend that follows the line's return this closely was set off by the browser's event.
const AT_ONCE: i64 = 10_000;

/// All in milliseconds.
#[derive(Default)]
pub struct Pace {
    pub heartbeat: Option<i64>,
    pub resends_after: Option<i64>,
    pub answers_after: Option<i64>,
}

impl Pace {
    pub fn hears_the_browser(&self) -> bool {
        self.resends_after.is_some_and(|delay| delay <= AT_ONCE)
    }

    /// In seconds, and never less than a profile's default.
    pub fn notices(&self) -> i64 {
        // The line may have returned at any point between two beats that were not seen.
        let unseen =
            self.resends_after.filter(|delay| *delay > self.heartbeat.unwrap_or(0)).map(|delay| 2 * delay);
        seconds(unseen.or(self.heartbeat).unwrap_or(0)).clamp(30, 300)
    }

    pub fn patience(&self) -> i64 {
        seconds(self.answers_after.unwrap_or(0)).clamp(60, 120)
    }
}

pub fn seconds(milliseconds: i64) -> i64 {
    (milliseconds + 999) / 1000
}

fn own_requests(events: &[Event]) -> impl Iterator<Item = (i64, Realm, &Request, &Target)> {
    events.iter().filter_map(|event| match &event.what {
        What::Asked { by: Asker::Application, realm, request, .. } => {
            Some((event.at, *realm, request, request.target.as_ref()?))
        }
        _ => None,
    })
}

/// The longest pause between two heartbeats.
pub fn heartbeat(events: &[Event]) -> Option<i64> {
    let beats = own_requests(events).filter(|(.., target)| target.resource == "lastseen");
    let times: Vec<_> = beats.map(|(at, ..)| at).collect();
    times.array_windows().map(|[earlier, later]| later - earlier).max().filter(|pause| *pause > 0)
}

/// For each strategy, the headers that the page sends with most of its resources.
pub fn headers(events: &[Event]) -> Headers {
    let mut sent: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for (_, _, request, target) in own_requests(events).filter(|(_, realm, ..)| *realm != Realm::Worker) {
        sent.entry(target.strategy).or_default().insert(&target.resource, &request.headers);
    }
    let usual = sent.into_iter().map(|(strategy, by_resource)| {
        let all = by_resource.values().copied().flatten().filter(|(name, _)| *name != "content-type");
        let is_usual = |header: &(&String, &String)| {
            2 * all.clone().filter(|it| it == header).count() > by_resource.len()
        };
        let usual = all.clone().filter(is_usual).map(|(name, value)| (name.clone(), value.clone()));
        (strategy, usual.collect::<BTreeMap<_, _>>())
    });
    usual.filter(|(_, headers)| !headers.is_empty()).collect()
}
