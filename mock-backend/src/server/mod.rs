//! Connections, and the way of each request: journal, faults, gateway, then a service or the client's files.

mod effects;
mod exchange;
mod listener;
mod socket;

use std::{
    io,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use axum::response::Response;
use exchange::Exchange;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use socket::{Flags, Socket};
use tokio::net::TcpStream;

use crate::{
    Mock, control,
    message::{Reply, TEXT},
};

pub(crate) const MAX_REQUEST_BODY: usize = 8 << 20;

impl Mock {
    /// Serves one accepted connection to its end.
    pub async fn serve(&self, stream: TcpStream) {
        self.serve_connection(stream, self.0.has_control_api).await;
    }

    async fn serve_connection(&self, stream: TcpStream, with_control: bool) {
        self.keep_time();
        _ = stream.set_nodelay(true);
        let is_local = stream.local_addr().is_ok_and(|address| address.ip().to_canonical().is_loopback());
        let flags = Arc::new(Flags::default());
        let mut cuts = self.0.line.cuts.subscribe();
        let outage = async { while cuts.changed().await.is_ok() && !flags.on_line.load(Relaxed) {} };
        let service = service_fn(|request| async {
            let response = self.respond(request, &flags, is_local, with_control).await;
            response.ok_or_else(|| {
                flags.reset.store(true, Relaxed);
                io::Error::from(io::ErrorKind::ConnectionReset)
            })
        });
        let socket = TokioIo::new(Socket { stream, flags: flags.clone() });
        let connection = http1::Builder::new().serve_connection(socket, service).with_upgrades();
        tokio::pin!(connection);
        tokio::select! {
            biased;
            () = self.closed() => {}
            () = outage => {}
            _ = &mut connection => return,
        }
        flags.reset.store(true, Relaxed);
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
        flags.on_line.store(false, Relaxed);
        let (head, body) = request.into_parts();
        let is_too_large = hyper::body::Body::size_hint(&body).lower() > MAX_REQUEST_BODY as u64;
        let body = match is_too_large {
            true => None,
            false => match Limited::new(body, MAX_REQUEST_BODY).collect().await {
                Ok(body) => Some(body.to_bytes()),
                Err(error) if error.is::<LengthLimitError>() => None,
                Err(_) => return None,
            },
        };
        flags.on_line.store(!is_control, Relaxed);
        let mut response = match body {
            Some(body) if is_control => control::respond(self, head, body, is_local).await,
            Some(body) => Exchange::begin(self, head, body).run().await?,
            None if is_control => too_large().into_response(),
            None => Exchange::begin(self, head, Default::default()).answer(too_large()),
        };
        // Browsers silently resend on a reused connection, which would hide a fault.
        if !self.0.keep_alive && response.status() != http::StatusCode::SWITCHING_PROTOCOLS {
            response.headers_mut().insert(http::header::CONNECTION, http::HeaderValue::from_static("close"));
        }
        Some(response)
    }

    async fn closed(&self) {
        _ = self.0.closed.subscribe().wait_for(|closed| *closed).await;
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
