//! A Selenium Grid, which starts and ends the browsers itself.

use std::fmt;
use std::net::IpAddr;

use fantoccini::Client;
use serde_json::Value;
use tokio::net::TcpStream;
use url::Url;

use super::{Brand, Error, connect, in_time};

#[derive(Clone)]
pub struct Grid(Url);

impl Grid {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "http");
        let mut url = url.ok_or("write it like http://grid.example:4444; https is not supported")?;
        // Commands are relative to it.
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self(url))
    }

    /// This machine's address on the way to the Grid, which its nodes most likely reach too.
    pub(super) async fn own_address(&self) -> Result<IpAddr, Error> {
        let hub = format!("{}:{}", self.0.host_str().unwrap_or_default(), self.0.port().unwrap_or(80));
        let own = in_time(TcpStream::connect(hub)).await?.and_then(|stream| stream.local_addr());
        own.map(|own| own.ip()).map_err(|error| self.failure(format!("cannot be reached: {error}")))
    }

    pub(super) async fn open_session(&self, brand: Brand, capabilities: Value) -> Result<Client, Error> {
        let session = connect(self.0.as_str(), capabilities).await;
        session.map_err(|error| self.failure(format!("gave no {}: {error}", brand.name())))
    }

    fn failure(&self, what: String) -> Error {
        Error::Setup(format!(
            "The Grid at {self} {what}\n\
             Check that it runs, and that it has a free slot of the browser for each job:\n    \
             curl {self}status"
        ))
    }
}

/// Without the password that the URL may carry.
impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.0.origin().ascii_serialization(), self.0.path())
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
