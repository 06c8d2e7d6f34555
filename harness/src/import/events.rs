//! Sorts the requests into logins, page loads and calls of the API.
//!
//! Chromium records a call twice: as the page asked the worker, and as the worker asked the backend. The first
//! says when the user acted and the second what the line did, so they are joined.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use wls_mock::{Contract, Operation, Params};

use super::fate::{Ending, is_about_login};
use super::recording::{Content, Request, UserRecord};
use crate::profile::api::Api;

pub struct Event {
    pub at: Timestamp,
    /// The real user, where the request tells.
    pub user: Option<String>,
    pub what: What,
}

pub enum What {
    Login,
    PageLoad,
    Call(Call),
}

pub struct Call {
    pub operation: &'static Operation,
    pub params: Params,
    pub value: Option<u64>,
    /// How long its sender waited.
    pub took: SignedDuration,
    /// False where only the worker can have made it.
    pub by_page: bool,
    /// Absent if it did not reach the line, or nothing is known.
    pub ending: Option<Ending>,
}

impl Event {
    pub fn call(&self) -> Option<&Call> {
        match &self.what {
            What::Call(call) => Some(call),
            What::Login | What::PageLoad => None,
        }
    }
}

#[derive(Default)]
pub struct Events {
    pub all: Vec<Event>,
    pub users: Vec<UserRecord>,
    /// The recording has the worker's answers, and none of its requests.
    pub is_masked: bool,
    /// Writes below the API's prefix that the contract lacks.
    pub unknown_writes: usize,
}

impl Events {
    pub fn new(requests: &[Request], api: &Api) -> Self {
        let (partners, has_worker) = (partners(requests), requests.iter().any(|request| request.via_worker));
        let is_api = |index: &usize| api.real(&requests[*index].url).is_some();
        let mut events = Self { is_masked: has_worker && !partners.keys().any(is_api), ..Self::default() };
        let mut is_joined = vec![false; requests.len()];
        partners.values().for_each(|index| is_joined[*index] = true);

        for (index, request) in requests.iter().enumerate().filter(|(index, _)| !is_joined[*index]) {
            let on_the_line = partners.get(&index).map_or(request, |partner| &requests[*partner]);
            let mut user = request.user.clone();
            let what = match api.real(&request.url) {
                None if request.method == "POST"
                    && crate::pattern!(r"^[^?]*/login(\?|$|-actions/)").is_match(&request.url) =>
                {
                    What::Login
                }
                None if request.loads_page && request.method == "GET" && is_application(&request.url) => {
                    What::PageLoad
                }
                None => continue,
                Some(url) => {
                    let Some((operation, params)) = Contract::builtin().resolve(&request.method, &url) else {
                        events.unknown_writes += usize::from(request.method == "POST");
                        continue;
                    };
                    if let (Content::User(record), "user") = (&on_the_line.content, &*operation.resource) {
                        user = Some(record.username.clone());
                        events.users.push((**record).clone());
                    }
                    let ending = match (on_the_line.via_worker, events.is_masked) {
                        (false, _) => Ending::on_the_line(on_the_line, operation),
                        (true, true) => Ending::as_the_worker_tells(on_the_line, operation),
                        (true, false) => None,
                    };
                    let (value, by_page) =
                        (request.value.or(on_the_line.value), request.via_worker || !has_worker);
                    What::Call(Call { operation, params, value, took: request.took, by_page, ending })
                }
            };
            events.all.push(Event { at: request.at, user, what });
        }
        events
    }
}

fn is_application(url: &str) -> bool {
    !url.is_empty() && !url.starts_with("/__mock") && !is_about_login(url)
}

/// For each request that the worker passed on, the one that it made: the first of its kind while the page waited.
fn partners(requests: &[Request]) -> HashMap<usize, usize> {
    /// The two are timed in different processes.
    const SLACK: SignedDuration = SignedDuration::from_millis(250);
    let mut waiting: HashMap<_, std::collections::VecDeque<usize>> = HashMap::new();
    let mut partners = HashMap::new();
    for (index, request) in requests.iter().enumerate() {
        let queue = waiting.entry((&request.method, &request.url)).or_default();
        let has_ended =
            |page: &usize| request.at.duration_since(requests[*page].at) > requests[*page].took + SLACK;
        while queue.front().is_some_and(has_ended) {
            queue.pop_front();
        }
        let is_same =
            |page: &usize| requests[*page].value.zip(request.value).is_none_or(|(one, other)| one == other);
        if request.via_worker {
            queue.push_back(index);
        } else if let Some(place) = queue.iter().take(16).position(is_same) {
            partners.extend(queue.remove(place).map(|page| (page, index)));
        }
    }
    partners
}
