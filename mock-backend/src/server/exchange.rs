//! One request from its arrival to its end, each of which is recorded exactly once.

use std::sync::Arc;

use axum::{Router, response::Response};
use bytes::Bytes;
use http::request::Parts;
use tower::ServiceExt;

use crate::{
    Mock,
    faults::{Decision, Turn, Wait},
    gateway,
    journal::{Answer, Entry, Event, Outcome},
    message::{Reply, Request, TEXT, header_text},
};

/// The largest file that is taken from the client's folder or a proxied server.
const MAX_RESPONSE_BODY: usize = 256 << 20;

pub(super) struct Exchange {
    pub mock: Mock,
    pub request: Arc<Request>,
    decision: Option<Decision>,
    rule: Option<Arc<str>>,
    era: u64,
    turn: Option<Turn>,
    has_waited: bool,
    has_ended: bool,
}

impl Exchange {
    pub fn begin(mock: &Mock, head: Parts, body: Bytes) -> Self {
        let inner = &mock.0;
        let _in_order = inner.in_order();
        let at = mock.now();
        let user = inner.gateway.user(&head.headers, at);
        let mut request = Request { id: 0, at, head, body, route: None, user, connected: true.into() };
        let rewrite = inner.rewrite.as_ref().filter(|_| !request.is_navigation());
        if let Some(uri) = rewrite.and_then(|rewrite| rewrite(request.url())?.parse().ok()) {
            request.head.uri = uri;
        }
        if request.is_api() {
            request.route = inner.contract.resolve(&request.head.method, request.url());
        }
        let (decision, era) = inner.line.enter(&request);
        let rule = decision.as_ref().map(|decision| decision.rule.clone());
        let mut entry = Entry { rule: rule.clone(), ..Entry::new(&request) };
        if request.path() == gateway::LOGIN {
            // It holds the password.
            entry.request.text.clear();
        }
        request.id = inner.journal.lock().push(entry);
        inner.tell(&Event::Arrived {
            id: request.id,
            at,
            method: &request.head.method,
            url: request.url(),
            headers: &request.head.headers,
            body: &request.body,
            user: request.user.as_deref(),
            operation: request.operation(),
        });
        Self {
            mock: mock.clone(),
            request: Arc::new(request),
            decision,
            rule,
            era,
            turn: None,
            has_waited: false,
            has_ended: false,
        }
    }

    /// Gives nothing if the connection is to be reset.
    pub async fn run(mut self) -> Option<Response> {
        match self.decision.take() {
            // Boxed, or every request would be moved about with room for this rare one.
            Some(decision) => Box::pin(self.suffer(decision)).await,
            None => {
                let reply = self.forward().await;
                Some(self.answer(reply))
            }
        }
    }

    /// Gives nothing if the request was ended while it waited.
    pub async fn wait(&mut self, wait: Wait, headers_sent: bool) -> Option<()> {
        let woken = self.mock.0.line.park(&self.request, wait, headers_sent, self.era)?;
        (self.turn, self.has_waited) = (None, true);
        let turn = self.turn.insert(woken.await.ok()?);
        turn.come().await;
        turn.goes_on.then_some(())
    }

    pub async fn await_turn_to_answer(&mut self, headers_sent: bool) {
        if self.mock.0.answers_in_turn && self.has_waited && self.request.is_connected() {
            self.wait(Wait::InTurn, headers_sent).await;
        }
    }

    /// Hands the request to the gateway and whatever lies behind it.
    pub async fn forward(&mut self) -> Reply {
        let router = match self.serve_here() {
            Ok(reply) => return reply,
            Err(router) => router,
        };
        // Another server may take any time, and must not hold up the requests woken after this one.
        self.turn = None;
        let reply = Box::pin(ask(router, self.request.clone())).await;
        if self.request.is_api() && !self.request.head.method.is_safe() && reply.status.is_success() {
            let _in_order = self.mock.0.in_order();
            self.applied(None);
        }
        reply
    }

    /// The mock's own answer, or else the router that has it.
    fn serve_here(&self) -> Result<Reply, Router> {
        let (inner, request) = (&self.mock.0, &*self.request);
        if let Some(upstream) = &inner.upstream {
            let is_backends = request.is_api() || gateway::owns(request.path());
            return Err(inner.client.as_ref().filter(|_| !is_backends).unwrap_or(upstream).clone());
        }
        let _in_order = inner.in_order();
        let now = self.mock.now();
        if let Some(reply) = inner.gateway.intercept(request, now) {
            return Ok(reply);
        }
        match (&request.route, &request.user, &inner.client) {
            (Some((operation, params)), Some(user), _) => {
                let served = inner.backend.serve(request, operation, params, user, now);
                if served.applied {
                    self.applied(served.report);
                }
                Ok(served.reply)
            }
            _ if request.is_api() => Ok(self.unknown_route()),
            (.., Some(client)) => Err(client.clone()),
            (.., None) => Ok(Reply::new(
                404,
                TEXT,
                "No client is served here. Start wls-mock with --client, or open /__mock/.",
            )),
        }
    }

    fn unknown_route(&self) -> Reply {
        let is_served = |verb: &&str| self.mock.0.contract.resolve(verb, self.request.path()).is_some();
        let allowed = Vec::from_iter(["GET", "POST"].into_iter().filter(is_served)).join(", ");
        if !allowed.is_empty() {
            return Reply::empty(405)
                .with(http::header::ALLOW, &allowed)
                .noting(format!("this path takes only {allowed}"));
        }
        let nearest = self.mock.0.contract.nearest(self.request.head.method.as_str(), self.request.path());
        let hint = nearest
            .map(|operation| format!("; the nearest is {} {}", operation.method, operation.template()));
        let note = format!("unknown route{}", hint.unwrap_or_default());
        Reply::json(404, &serde_json::json!({ "status": 404, "error": "Not Found", "message": note }))
            .noting(note)
    }

    fn applied(&self, report: Option<crate::Report>) {
        let (inner, id) = (&self.mock.0, self.request.id);
        if inner.observer.is_some() {
            inner.tell(&Event::Applied { id, at: self.mock.now(), report: report.as_ref() });
        }
        inner.journal.lock().update(id, |entry| {
            entry.applied += 1;
            entry.report = report.map(Box::new);
        });
    }

    pub fn answer(mut self, mut reply: Reply) -> Response {
        self.end(&mut reply, true);
        reply.into_response()
    }

    /// Records the end, with `reply` as the answer if it `is_sent`.
    pub fn end(&mut self, reply: &mut Reply, is_sent: bool) {
        let notes = std::mem::take(&mut reply.notes);
        let Reply { status, body, genuine, .. } = &*reply;
        let answer = Outcome::Answer {
            status: status.as_u16(),
            content_type: reply.content_type(),
            body,
            genuine: *genuine,
        };
        self.record_end(if is_sent { answer } else { Outcome::NoAnswer }, notes);
    }

    fn record_end(&mut self, outcome: Outcome, notes: Vec<String>) {
        self.has_ended = true;
        let (inner, id) = (&self.mock.0, self.request.id);
        let _in_order = inner.in_order();
        let is_stored = self.request.route.is_some() && inner.upstream.is_none();
        let (at, answer) = (self.mock.now(), Answer::of(outcome, is_stored));
        if let (Some(resends), None) = (&inner.resends, &answer) {
            resends.note_unanswered(&self.request.head.headers, at);
        }
        inner
            .journal
            .lock()
            .update(id, |entry| (entry.ended, entry.answer, entry.notes) = (Some(at), answer, notes));
        inner.tell(&Event::Ended { id, at, rule: self.rule.as_deref(), outcome });
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if !self.has_ended {
            self.record_end(Outcome::NoAnswer, Vec::new());
        }
        self.mock.0.line.leave();
    }
}

async fn ask(router: Router, request: Arc<Request>) -> Reply {
    let mut head = request.head.clone();
    head.uri = request.url().parse().unwrap_or_default();
    let Ok(response) =
        router.oneshot(http::Request::from_parts(head, axum::body::Body::from(request.body.clone()))).await;
    let (head, body) = response.into_parts();
    let is_endless =
        header_text(&head.headers, "content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
    let genuine = head.extensions.get::<crate::client::Unreachable>().is_none();
    let reply = Reply { status: head.status, headers: head.headers, genuine, ..Reply::empty(200) };
    if is_endless {
        return Reply { stream: Some(body), ..reply };
    }
    match axum::body::to_bytes(body, MAX_RESPONSE_BODY).await {
        Ok(body) => Reply { body, ..reply },
        Err(cause) => gateway::failure(502).noting(format!("the answer could not be read: {cause}")),
    }
}
