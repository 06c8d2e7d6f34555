//! Connections, and the way of each request: journal, faults, gateway, then a service or the client's files.

mod effects;
mod exchange;
mod listener;
mod resends;
mod socket;

use std::{
    io,
    mem::replace,
    pin::pin,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use axum::{Router, response::Response};
use exchange::Exchange;
use http::Uri;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
pub(crate) use resends::Resends;
use socket::{Flags, Socket};
use tokio::net::TcpStream;
use tower::ServiceExt;

use crate::{
    Mock, control,
    message::{Reply, TEXT},
};

pub(crate) const MAX_REQUEST_BODY: usize = 8 << 20;

/// Where a request goes that reaches the mock as a browser's proxy.
pub enum Way {
    /// Over the line, with its faults and its journal.
    Line,
    /// Past both, to this router.
    Aside(Router),
    /// Its connection is reset.
    Nowhere,
}

impl Mock {
    /// Serves one accepted connection to its end. Under a manual clock it stays open for further requests
    /// until the line has a rule, so rules must be added only while no request is on its way.
    pub async fn serve_as_proxy(&self, stream: TcpStream, way: impl Fn(&Uri) -> Way + Send + Sync) {
        self.serve_connection(stream, self.0.has_control_api, Some(&way)).await;
    }

    async fn serve_connection(
        &self,
        stream: TcpStream,
        with_control: bool,
        proxy: Option<&(dyn Fn(&Uri) -> Way + Sync)>,
    ) {
        self.keep_time();
        _ = stream.set_nodelay(true);
        let is_local = stream.local_addr().is_ok_and(|address| address.ip().to_canonical().is_loopback());
        let flags = Arc::new(Flags::default());
        let service = service_fn(|request: http::Request<Incoming>| async {
            flags.on_line.store(false, Relaxed);
            let response = match proxy.map_or(Way::Line, |way| way(request.uri())) {
                Way::Line => self.respond(request, &flags, is_local, with_control).await,
                Way::Aside(router) => Box::pin(router.oneshot(request)).await.ok(),
                Way::Nowhere => None,
            };
            response.map(|response| self.keep_or_close(response, &flags, proxy.is_some())).ok_or_else(|| {
                flags.reset.store(true, Relaxed);
                io::Error::from(io::ErrorKind::ConnectionReset)
            })
        });
        let socket = TokioIo::new(Socket { stream, flags: flags.clone() });
        let mut connection = pin!(http1::Builder::new().serve_connection(socket, service).with_upgrades());
        let mut notices = self.0.line.notices.subscribe();
        let mut outages = notices.borrow().outages;
        loop {
            let notice = *notices.borrow_and_update();
            let is_cut = replace(&mut outages, notice.outages) != outages && flags.on_line.load(Relaxed);
            if is_cut || notice.is_closed {
                return flags.reset.store(true, Relaxed);
            }
            if notice.has_rules && flags.is_kept_while_clean.load(Relaxed) {
                connection.as_mut().graceful_shutdown();
            }
            tokio::select! {
                biased;
                _ = notices.changed() => {}
                _ = &mut connection => return,
            }
        }
    }

    /// Browsers silently resend on a reused connection, which would hide a fault.
    fn keep_or_close(&self, mut response: Response, flags: &Flags, is_proxy: bool) -> Response {
        let line = &self.0.line;
        if self.0.keep_alive || response.status() == http::StatusCode::SWITCHING_PROTOCOLS {
            return response;
        }
        if !is_proxy || line.clock.is_real() || line.notices.borrow().has_rules {
            response.headers_mut().insert(http::header::CONNECTION, http::HeaderValue::from_static("close"));
        } else {
            flags.is_kept_while_clean.store(true, Relaxed);
        }
        response
    }

    /// Gives nothing if the connection is to be reset.
    async fn respond(
        &self,
        request: http::Request<Incoming>,
        flags: &Flags,
        is_local: bool,
        with_control: bool,
    ) -> Option<Response> {
        let is_control = with_control && control::is_addressed(request.uri().path());
        let (head, body) = request.into_parts();
        if self.0.resends.as_ref().is_some_and(|resends| resends.include(&head.headers, self.now())) {
            return None;
        }
        let is_too_large = hyper::body::Body::size_hint(&body).lower() > MAX_REQUEST_BODY as u64;
        let body = match is_too_large {
            true => None,
            false => match Limited::new(body, MAX_REQUEST_BODY).collect().await {
                Ok(body) => Some(body.to_bytes()),
                Err(error) if error.is::<LengthLimitError>() => None,
                Err(_) => return None,
            },
        };
        // An outage ends a parked request in any case, and must not take it out of its turn.
        flags.on_line.store(!is_control && !self.0.answers_in_turn, Relaxed);
        let response = match body {
            Some(body) if is_control => Box::pin(control::respond(self, head, body, is_local)).await,
            Some(body) => Exchange::begin(self, head, body).run().await?,
            None if is_control => too_large().into_response(),
            None => Exchange::begin(self, head, Default::default()).answer(too_large()),
        };
        flags.on_line.store(!is_control, Relaxed);
        Some(response)
    }

    async fn closed(&self) {
        _ = self.0.line.notices.subscribe().wait_for(|notice| notice.is_closed).await;
    }

    /// Under the real clock, one task wakes whatever falls due.
    fn keep_time(&self) {
        if !self.0.line.clock.is_real() || self.0.keeps_time.swap(true, Relaxed) {
            return;
        }
        let mock = self.clone();
        self.run_until_closed(async move {
            loop {
                mock.advance_to(mock.now());
                let wait =
                    mock.next_due().map(|due| due.duration_since(mock.now()).try_into().unwrap_or_default());
                tokio::select! {
                    () = mock.0.line.rescheduled.notified() => {}
                    () = tokio::time::sleep(wait.unwrap_or_default()), if wait.is_some() => {}
                }
            }
        });
    }
}

fn too_large() -> Reply {
    let reason = format!("the request body is larger than the limit of {} MiB", MAX_REQUEST_BODY >> 20);
    Reply::new(413, TEXT, reason.clone()).noting(reason)
}
