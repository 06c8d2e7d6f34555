//! Requests: what pages and worker asked for, and what went over the line.

use std::collections::HashMap;

use super::{Marks, Moment, NEVER, Timeline};
use crate::history::{Act, Asker, Level, Payload, Realm, Reply, Request, Strategy, What};

/// One `fetch` or XHR, as its caller saw it.
pub struct Call<'h> {
    pub event: usize,
    pub request: &'h Request,
    pub realm: Realm,
    pub by: Asker,
    pub wall: i64,
    pub from: Moment,
    /// When it was answered, failed or lost its realm.
    pub until: Moment,
    /// The `Answered` or `Failed` event.
    pub end: Option<usize>,
    pub reply: Option<&'h Reply>,
    /// No worker controlled the page, so the client's offline logic never saw it.
    pub bypassed: bool,
    /// When the worker was stopped under it. The browser then hands it to a new one.
    pub restarted: Option<Moment>,
    parent: Option<usize>,
}

/// One attempt to reach the backend.
pub struct Trip<'h> {
    /// `Arrived`, or the worker's `Asked` where the line refused it.
    pub event: usize,
    pub request: &'h Request,
    pub notebook: u32,
    /// Whose session it carried.
    pub user: Option<&'h str>,
    /// The call that went out.
    pub hop: Option<usize>,
    /// The page's call behind it, where the history names one.
    pub origin: Option<usize>,
    pub from: Moment,
    /// When the client stopped waiting.
    pub until: Moment,
    /// When the backend was done with it too.
    pub gone: Moment,
    pub applied: Option<usize>,
    pub ended: Option<usize>,
    pub reply: Option<&'h Reply>,
    pub genuine: bool,
    pub fate: Fate,
}

/// What the client learnt from a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Succeeded,
    /// An error status, a reset, a cut body or the client's own timeout.
    Failed,
    /// A redirect to the login, or a portal's page. The concept does not foresee these.
    Deceived,
    /// A success that the service did not give, and that no client could tell from a real one.
    Faked,
    /// Its sender was gone before the end, or is still waiting.
    Unheard,
}

pub struct Traffic<'h> {
    pub calls: Vec<Call<'h>>,
    /// In the order of their events.
    pub trips: Vec<Trip<'h>>,
    /// Whether the client is waiting for the backend at the end of each moment.
    waiting: Vec<bool>,
    /// Moments that gave the client reason to doubt the line.
    troubles: Marks,
}

/// What the contract says of a request, in the terms that the checks use.
pub trait RequestExt {
    fn is_read(&self) -> bool;
    fn is_write(&self) -> bool;
    fn resource(&self) -> &str;
    /// Names the object at the backend, however the URL was spelt.
    fn key(&self) -> &str;
    fn strategy(&self) -> Strategy;
    /// Whether the concept wants it kept on the notebook.
    fn is_stored(&self) -> bool;
    fn is_report(&self) -> bool;
    fn content_type(&self) -> Option<String>;
}

impl RequestExt for Request {
    fn is_read(&self) -> bool {
        self.method == "GET"
    }

    fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    fn resource(&self) -> &str {
        self.target.as_ref().map_or(&self.url, |target| &target.resource)
    }

    fn key(&self) -> &str {
        self.target.as_ref().map_or(&self.url, |target| &target.canonical)
    }

    fn strategy(&self) -> Strategy {
        self.target.as_ref().filter(|_| !self.is_report()).map_or(Strategy::Free, |target| target.strategy)
    }

    fn is_stored(&self) -> bool {
        matches!(self.strategy(), Strategy::OfflineFirst | Strategy::OnlineFirst)
    }

    fn is_report(&self) -> bool {
        self.resource() == "ergebnismeldung"
    }

    fn content_type(&self) -> Option<String> {
        self.headers.get("content-type").map(|header| essence(header))
    }
}

/// A media type without its parameters.
pub fn essence(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_success(status: u16) -> bool {
    matches!(status, 200 | 201 | 204)
}

pub fn is_html(reply: &Reply) -> bool {
    reply.content_type.as_deref().is_some_and(|content_type| essence(content_type) == "text/html")
}

impl<'h> Call<'h> {
    pub fn by_page(&self) -> bool {
        self.realm != Realm::Worker
    }

    /// A page takes any 2xx for the success of a write, such as a worker's 202 for one that it has queued.
    pub fn succeeded(&self) -> bool {
        let is_lenient = self.by_page() && self.request.is_write();
        self.reply.is_some_and(|reply| is_success(reply.status) || (is_lenient && reply.status / 100 == 2))
    }

    /// The body of a whole, successful answer.
    pub fn data(&self) -> Option<&'h Payload> {
        self.reply.filter(|reply| is_success(reply.status))?.body.as_ref()
    }

    pub fn level(&self) -> Level {
        if self.by == Asker::Harness { Level::Request } else { Level::Ui }
    }

    /// What the caller got, for a finding.
    pub fn told(&self) -> String {
        match self.reply {
            Some(Reply { status, body: Some(body), .. }) => format!("status {status} with {body}"),
            Some(Reply { status, .. }) => format!("status {status} with a body that broke off"),
            None if self.end.is_some() => "a network error".to_owned(),
            None => "no answer".to_owned(),
        }
    }
}

impl<'h> Trip<'h> {
    pub fn data(&self) -> Option<&'h Payload> {
        self.reply?.body.as_ref()
    }

    /// A status which says that sending the same again is of no use.
    pub fn rejected(&self) -> bool {
        self.reply.is_some_and(|reply| matches!(reply.status, 400 | 422))
    }

    /// How it ended, for a finding.
    pub fn outcome(&self) -> String {
        match (self.fate, self.reply) {
            (Fate::Deceived, _) => "a login or portal page".to_owned(),
            (Fate::Succeeded, Some(reply)) => format!("status {}", reply.status),
            (_, Some(reply)) if !is_success(reply.status) => format!("status {}", reply.status),
            _ => "no complete answer".to_owned(),
        }
    }

    fn new(event: usize, request: &'h Request, hop: Option<usize>, from: Moment) -> Self {
        Self {
            event,
            request,
            notebook: 0,
            user: None,
            hop,
            origin: None,
            from,
            until: NEVER,
            gone: NEVER,
            applied: None,
            ended: None,
            reply: None,
            genuine: false,
            fate: Fate::Unheard,
        }
    }

    fn settle(&mut self, calls: &[Call], time: &Timeline) {
        let hop = self.hop.map(|hop| &calls[hop]);
        let ended = self.ended.map(|event| time.moment(event));
        let arrived = hop.is_none_or(|hop| hop.event != self.event);
        self.from = hop.map_or(self.from, |hop| hop.from.min(self.from));
        self.until = hop.map(|hop| hop.until).filter(|until| *until != NEVER).or(ended).unwrap_or(NEVER);
        self.gone = if arrived { ended.unwrap_or(NEVER).max(self.until) } else { self.until };
        self.notebook = time.world(self.from).notebook;
        self.origin = hop.and_then(|hop| if hop.by_page() { self.hop } else { hop.parent });

        // Where HTML is the data, nothing tells a portal's page from it.
        let wants_html = self.request.is_read() && self.request.resource() == "ausdruck";
        let misleads = |reply: &Reply| {
            (300..400).contains(&reply.status) || (reply.status == 200 && is_html(reply) && !wants_html)
        };
        let heard = hop.map_or(self.reply, |hop| hop.reply);
        let whole = heard.is_some_and(|reply| reply.body.is_some() || self.request.is_write());
        self.fate = if hop.map_or(self.ended, |hop| hop.end).is_none() {
            Fate::Unheard
        } else if !self.genuine && self.reply.is_some_and(misleads) {
            Fate::Deceived
        } else if !whole || heard.is_some_and(|reply| !is_success(reply.status)) {
            Fate::Failed
        } else if self.genuine && self.reply.is_some_and(|reply| is_success(reply.status)) {
            Fate::Succeeded
        } else if arrived && self.reply.is_none_or(|reply| !is_success(reply.status)) {
            // The browser sent it again by itself, and the caller heard only of the later attempt.
            Fate::Failed
        } else {
            Fate::Faked
        };
    }
}

impl<'h> Traffic<'h> {
    pub fn new(time: &Timeline<'h>) -> Self {
        let (mut calls, ids) = calls(time);
        let mut trips = trips(time, &calls, &ids);
        // An answer is recorded with its headers. If its body stalls, the caller waits until the connection ends.
        for trip in trips.iter_mut().filter(|trip| trip.request.is_read() && trip.gone > trip.until) {
            let stalled = |call: &usize| calls[*call].succeeded() && calls[*call].data().is_none();
            let waiting: Vec<_> = [trip.hop, trip.origin].into_iter().flatten().take_while(stalled).collect();
            for call in waiting {
                (calls[call].until, trip.until) = (trip.gone, trip.gone);
            }
        }

        let mut direct = vec![false; calls.len()];
        trips.iter().filter_map(|trip| trip.hop).for_each(|hop| direct[hop] = true);
        for (call, direct) in calls.iter_mut().zip(direct) {
            if let Realm::Page(tab) = call.realm {
                let (before, after) = (time.screen(call.from - 1), time.screen(call.from));
                let all_along = before.controls(tab) && !after.loaded(tab);
                call.bypassed = !all_along && (direct || !after.controls(tab));
            }
        }

        let mut reach = vec![0; time.last() + 1];
        trips.iter().for_each(|trip| reach[trip.from] = trip.until.max(reach[trip.from]));
        let mut latest = 0;
        let waiting = reach.into_iter().enumerate().map(|(moment, until)| {
            latest = until.max(latest);
            latest > moment
        });

        let failures = trips.iter().filter(|trip| trip.fate != Fate::Succeeded);
        let failures =
            failures.filter(|trip| !(trip.genuine && trip.request.is_read())).map(|trip| trip.until);
        let returns = time
            .stages
            .array_windows()
            .filter(|[before, _]| !before.world.line_up())
            .map(|[_, after]| after.first);
        let troubles = failures.chain(returns).collect();
        Self { waiting: waiting.collect(), troubles, calls, trips }
    }

    pub fn waiting(&self, moment: Moment) -> bool {
        self.waiting[moment]
    }

    /// The line has been good for so long that a client must believe in it.
    pub fn calm(&self, time: &Timeline, moment: Moment, notices_online: i64) -> bool {
        let world = time.world(moment);
        let forgotten = |trouble| time.awake(moment) - time.awake(trouble) > notices_online;
        world.line_up()
            && world.session
            && !self.waiting(moment - 1)
            && self.troubles.latest(moment).is_none_or(forgotten)
    }
}

fn calls<'h>(time: &Timeline<'h>) -> (Vec<Call<'h>>, HashMap<u32, usize>) {
    let mut calls = Vec::new();
    let mut ids = HashMap::new();
    let mut deaths: HashMap<Realm, Vec<(Moment, usize)>> = HashMap::new();
    for (event, moment, what) in time.each() {
        match what {
            What::Asked { id, realm, by, wall, request, .. } => {
                ids.insert(*id, calls.len());
                calls.push(Call {
                    event,
                    request,
                    realm: *realm,
                    by: *by,
                    wall: *wall,
                    from: moment,
                    until: NEVER,
                    end: None,
                    reply: None,
                    bypassed: false,
                    restarted: None,
                    parent: None,
                });
            }
            What::Answered { id, .. } | What::Failed { id, .. } => {
                if let Some(call) = ids.get(id).map(|call| &mut calls[*call]) {
                    (call.until, call.end) = (moment, Some(event));
                    if let What::Answered { reply, .. } = what {
                        call.reply = Some(reply);
                    }
                }
            }
            What::Closed { realm } => deaths.entry(*realm).or_default().push((moment, event)),
            _ => {}
        }
    }

    let begun = |test: fn(&super::Stage) -> bool| {
        time.stages.iter().filter(move |stage| test(stage)).map(|stage| stage.first)
    };
    let browser_ends: Marks = begun(|stage| stage.ends_browser()).collect();
    let worker_stops: Marks = begun(|stage| *stage.act() == Act::StopWorker).collect();
    let death = |realm: Realm, call: &Call| {
        let deaths = deaths.get(&realm).map_or(&[][..], Vec::as_slice);
        let closed = deaths.get(deaths.partition_point(|(_, event)| *event < call.event));
        let stopped = if realm == Realm::Worker { worker_stops.after(call.from) } else { NEVER };
        closed.map_or(NEVER, |(moment, _)| *moment).min(stopped).min(browser_ends.after(call.from))
    };
    for call in &mut calls {
        if call.end.is_none() {
            call.until = death(call.realm, call);
        }
        call.restarted = Some(death(Realm::Worker, call))
            .filter(|stop| *stop < call.until || (*stop == call.until && call.end.is_some()));
        if let What::Asked { parent: Some(parent), .. } = &time.events[call.event].what {
            call.parent = ids.get(parent).copied();
        }
    }
    (calls, ids)
}

fn trips<'h>(time: &Timeline<'h>, calls: &[Call<'h>], ids: &HashMap<u32, usize>) -> Vec<Trip<'h>> {
    let mut trips = Vec::new();
    let mut arrivals = HashMap::new();
    let mut arrived = vec![false; calls.len()];
    for (event, moment, what) in time.each() {
        match what {
            What::Arrived { id, asked, user, request } => {
                let hop = asked.and_then(|asked| ids.get(&asked).copied());
                hop.into_iter().for_each(|hop| arrived[hop] = true);
                arrivals.insert(*id, trips.len());
                trips.push(Trip { user: user.as_deref(), ..Trip::new(event, request, hop, moment) });
            }
            What::Applied { id, .. } => {
                if let Some(&trip) = arrivals.get(id) {
                    trips[trip].applied = Some(event);
                }
            }
            What::Ended { id, reply, genuine, .. } => {
                if let Some(trip) = arrivals.get(id).map(|trip| &mut trips[*trip]) {
                    (trip.ended, trip.reply, trip.genuine) = (Some(event), reply.as_ref(), *genuine);
                }
            }
            _ => {}
        }
    }
    let refused = calls.iter().enumerate().filter(|(index, call)| !call.by_page() && !arrived[*index]);
    trips.extend(refused.map(|(index, call)| Trip::new(call.event, call.request, Some(index), call.from)));
    trips.sort_by_key(|trip| trip.event);
    trips.iter_mut().for_each(|trip| trip.settle(calls, time));
    trips
}
