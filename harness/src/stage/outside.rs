//! The origins besides the mock that a profile lets the browser reach.

use std::io;
use std::sync::atomic::Ordering;

use axum::Router;
use tokio::net::TcpStream;
use url::Url;

use super::Stage;

impl Stage {
    /// `authority` is a host, with its port unless that is 80.
    pub(super) fn allowed_origin(&self, authority: &str) -> Option<&Url> {
        let wanted = Url::parse(&format!("http://{authority}")).ok()?;
        let is_wanted = |origin: &&Url| {
            origin.host() == wanted.host() && origin.port_or_known_default() == wanted.port_or_known_default()
        };
        self.allowed_origins.iter().find(is_wanted).filter(|_| self.has_good_line())
    }

    /// An offline client cannot count on any other server either.
    fn has_good_line(&self) -> bool {
        !self.is_struck.load(Ordering::Relaxed) && self.mock.network() == "online"
    }

    /// Passes bytes both ways for as long as the line is good.
    pub(super) async fn tunnel(&self, browser: &mut TcpStream, authority: &str) -> io::Result<()> {
        let (mut server, mut changes) = (TcpStream::connect(authority).await?, self.mock.changes());
        let line_fails = async { while self.has_good_line() && changes.changed().await.is_ok() {} };
        tokio::select! {
            copied = tokio::io::copy_bidirectional(browser, &mut server) => copied.map(drop),
            () = line_fails => Ok(()),
        }
    }
}

pub(super) fn router(origin: &Url) -> Option<Router> {
    wls_mock::client::proxy(origin.as_str()).ok()
}
