//! Carries out each [`Effect`].

use std::{io, sync::Arc, time::Duration};

use axum::{body::Body, response::Response};
use bytes::Bytes;
use http::{StatusCode, header};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::exchange::Exchange;
use crate::{
    Effect, Mock, backend,
    faults::{Decision, Rate, Wait},
    gateway,
    message::{Reply, Request},
};

/// Lives as long as the client waits for its answer.
struct Presence(Mock, Arc<Request>);

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.0.line.disconnect(&self.1);
    }
}

/// Takes the answer, and the rest of its body if that comes in pieces. Dropping it resets the connection.
type Client = oneshot::Sender<(Response, Option<mpsc::Receiver<Bytes>>)>;

impl Exchange {
    /// A task of its own carries the fault out, so that a lingering request outlives its connection.
    pub(super) async fn suffer(self, decision: Decision) -> Option<Response> {
        let presence = Presence(self.mock.clone(), self.request.clone());
        let (client, answer) = oneshot::channel();
        tokio::spawn(self.carry_out(decision, client));
        let (response, pieces) = answer.await.ok()?;
        Some(match pieces {
            Some(pieces) => response.map(|_| in_pieces(pieces, presence)),
            None => response,
        })
    }

    async fn carry_out(mut self, decision: Decision, client: Client) {
        let mut client = Some(client);
        let reply = self.apply(decision, &mut client).await;
        if client.is_some() {
            self.await_turn_to_answer(false).await;
        }
        // The end is recorded before the client can notice it.
        let Some(mut reply) = reply else { return drop(self) };
        let is_sent = self.request.is_connected();
        self.end(&mut reply, is_sent);
        drop(self);
        if let Some(client) = client {
            _ = client.send((reply.into_response(), None));
        }
    }

    /// Gives the reply that is still to be sent whole, if any.
    async fn apply(&mut self, decision: Decision, client: &mut Option<Client>) -> Option<Reply> {
        let mut elapsed = decision.latency;
        self.wait_until(elapsed, false).await?;
        let (mock, request) = (self.mock.clone(), self.request.clone());
        Some(match decision.effect {
            Effect::Pass => self.forward().await,
            Effect::Status(status) => bare_status(status),
            Effect::Gateway(status) => gateway::failure(status),
            Effect::WlsError(code) => {
                let operation = request.operation()?;
                backend::error_reply(operation, mock.0.contract.error(operation, &code)?)
            }
            Effect::Delay(delay) => {
                elapsed += delay.at(decision.jitter);
                self.wait_until(elapsed, false).await?;
                self.forward().await
            }
            Effect::DelayReply(delay) => {
                let reply = self.forward().await;
                self.wait_until(elapsed + delay.at(decision.jitter), false).await?;
                reply
            }
            Effect::Bandwidth(rate) => return self.throttle(rate, elapsed, client).await,
            Effect::Hang => {
                self.wait(Wait::Hung, false).await;
                return None;
            }
            Effect::Refuse | Effect::Reset => return None,
            Effect::LoseReply => {
                let mut reply = self.forward().await;
                self.end(&mut reply, false);
                return None;
            }
            Effect::CutBody => return self.break_off(false, client).await,
            Effect::StallBody => return self.break_off(true, client).await,
            Effect::GarbleBody => garbled(self.forward().await),
            Effect::Hold => {
                self.wait(Wait::Held, false).await?;
                self.forward().await
            }
            Effect::HoldReply => {
                let reply = self.forward().await;
                self.wait(Wait::Held, false).await?;
                reply
            }
            Effect::Duplicate => {
                self.forward().await;
                self.forward().await
            }
            Effect::ExpireSession => {
                mock.0.gateway.end_session(&request);
                mock.0.gateway.to_login(&request)
            }
            Effect::CaptivePortal => mock.0.gateway.captive_portal(&request),
        })
    }

    /// Waits until the request is `elapsed` old.
    async fn wait_until(&mut self, elapsed: Duration, headers_sent: bool) -> Option<()> {
        match elapsed.is_zero() {
            true => Some(()),
            false => self.wait(Wait::Until(self.request.at.checked_add(elapsed).ok()?), headers_sent).await,
        }
    }

    async fn throttle(
        &mut self,
        rate: Rate,
        elapsed: Duration,
        client: &mut Option<Client>,
    ) -> Option<Reply> {
        let mut reply = self.forward().await;
        let (uploaded, length) = (self.request.body.len(), reply.body.len());
        let due = |sent: usize| elapsed + rate.time_for(uploaded + sent);
        let piece = (rate.bytes_per_second() / 10).max(1);
        if !self.mock.0.line.clock.is_real() || length <= piece {
            self.wait_until(due(length), false).await?;
            return Some(reply);
        }
        self.wait_until(due(0), false).await?;
        let pieces = send_headers(client, &reply, length)?;
        let mut sent = 0;
        while sent < length {
            let end = length.min(sent + piece);
            if self.wait_until(due(end), true).await.is_none()
                || pieces.send(reply.body.slice(sent..end)).await.is_err()
            {
                break;
            }
            sent = end;
        }
        reply.body.truncate(sent);
        reply.genuine &= sent == length;
        self.end(&mut reply, true);
        None
    }

    /// Announces more than it sends. An answer that can have no body is lost whole.
    async fn break_off(&mut self, stalls: bool, client: &mut Option<Client>) -> Option<Reply> {
        let mut reply = Reply { genuine: false, ..self.forward().await };
        let announced = reply.body.len().max(1);
        reply.body.truncate(announced / 2);
        let pieces = can_have_body(&reply).then(|| send_headers(client, &reply, announced)).flatten();
        if let Some(pieces) = &pieces {
            _ = pieces.send(reply.body.clone()).await;
        }
        if stalls {
            self.wait(Wait::Hung, pieces.is_some()).await;
            self.await_turn_to_answer(pieces.is_some()).await;
        }
        self.end(&mut reply, pieces.is_some());
        None
    }
}

fn can_have_body(reply: &Reply) -> bool {
    !matches!(reply.status, StatusCode::NO_CONTENT | StatusCode::NOT_MODIFIED)
        && !reply.status.is_informational()
}

fn send_headers(client: &mut Option<Client>, reply: &Reply, length: usize) -> Option<mpsc::Sender<Bytes>> {
    let mut head = Reply { status: reply.status, headers: reply.headers.clone(), ..Reply::empty(200) };
    head.headers.insert(header::CONTENT_LENGTH, length.into());
    let (pieces, receiver) = mpsc::channel(1);
    client.take()?.send((head.into_response(), Some(receiver))).ok()?;
    Some(pieces)
}

/// A body that fails when its pieces run out. If they made up the announced length, nobody reads that far.
fn in_pieces(pieces: mpsc::Receiver<Bytes>, presence: Presence) -> Body {
    Body::from_stream(futures_util::stream::unfold((pieces, presence), |(mut pieces, presence)| async {
        let piece = pieces.recv().await;
        if piece.is_none() {
            // hyper flushes only while the body is pending, and drops what it has buffered on an error.
            tokio::task::yield_now().await;
        }
        Some((piece.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof)), (pieces, presence)))
    }))
}

fn bare_status(status: u16) -> Reply {
    match status {
        401 => Reply::json(status, &json!({ "status": status, "error": "Authentication Error" })),
        301..=303 | 307 | 308 => Reply::empty(status).with(header::LOCATION, gateway::LOGIN),
        _ => Reply::empty(status),
    }
}

fn garbled(mut reply: Reply) -> Reply {
    if !can_have_body(&reply) {
        return reply;
    }
    let mut body = reply.body[..reply.body.len() / 2].to_vec();
    body.resize(reply.body.len().max(1), 0x1a);
    reply.headers.remove(header::CONTENT_LENGTH);
    Reply { body: body.into(), stream: None, genuine: false, ..reply }
}
