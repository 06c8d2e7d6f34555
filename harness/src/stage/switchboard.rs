//! The browser's proxy. It hands each request to the running scenario's mock or to the agent's
//! routes, and drops every other unless the profile allows its origin.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use http::uri::{Authority, Uri};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use wls_mock::Way;

use super::Stage;
use super::protocol::AGENT_PATH;

type Current = Arc<Mutex<Option<Arc<Stage>>>>;

pub struct Switchboard {
    address: SocketAddr,
    current: Current,
    called: Arc<Notify>,
    accepting: JoinHandle<()>,
}

impl Switchboard {
    pub async fn open(ip: IpAddr) -> io::Result<Self> {
        let mut listener = TcpListener::bind((ip, 0)).await?;
        let address = listener.local_addr()?;
        let current = Current::default();
        let called = Arc::new(Notify::new());
        let (shared, calls) = (current.clone(), called.clone());
        let accepting = tokio::spawn(async move {
            loop {
                // Unlike the listener's own, this one pauses when the system is out of file descriptors.
                let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
                calls.notify_one();
                tokio::spawn(put_through(stream, shared.clone()));
            }
        });
        Ok(Self { address, current, called, accepting })
    }

    pub async fn has_been_called(&self) {
        self.called.notified().await;
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn connect(&self, stage: Option<Arc<Stage>>) {
        if let Some(previous) = std::mem::replace(&mut *self.current.lock(), stage) {
            previous.strike();
        }
    }
}

impl Drop for Switchboard {
    fn drop(&mut self) {
        self.accepting.abort();
        self.connect(None);
    }
}

async fn put_through(mut stream: TcpStream, current: Current) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (method, target) = peek_request(&stream).await?;
    let Some(stage) = current.lock().clone() else { return Ok(()) };
    let is_tunnel = method == "CONNECT";
    if is_tunnel {
        let host = target.strip_suffix(":80").unwrap_or(&target);
        if !stage.owns(host) && stage.allowed_origin(host).is_none() {
            return Ok(());
        }
        open_tunnel(&mut stream).await?;
        if !stage.owns(host) {
            return stage.tunnel(&mut stream, &target).await;
        }
    }
    stage.mock.serve_as_proxy(stream, |uri| way(&stage, uri, is_tunnel)).await;
    Ok(())
}

/// Asked for each request, since Firefox sends those for several hosts over one connection to its proxy.
fn way(stage: &Arc<Stage>, uri: &Uri, is_own_tunnel: bool) -> Way {
    let host = uri.authority().map_or("", Authority::as_str);
    if !is_own_tunnel && !stage.owns(host) {
        stage.allowed_origin(host).and_then(super::outside::router).map_or(Way::Nowhere, Way::Aside)
    } else if uri.path().starts_with(AGENT_PATH) {
        Way::Aside(super::routes::router(stage.clone()))
    } else {
        Way::Line
    }
}

/// The method and the start of the target, left unread for whoever serves the request.
async fn peek_request(stream: &TcpStream) -> io::Result<(String, String)> {
    let mut start = [0; 128];
    for _ in 0..1000 {
        let length = stream.peek(&mut start).await?;
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if length == start.len() || start[..length].contains(&b'\n') {
            let text = String::from_utf8_lossy(&start[..length]);
            let mut words = text.split(' ').map(str::to_owned);
            return Ok((words.next().unwrap_or_default(), words.next().unwrap_or_default()));
        }
        // Peeking cannot wait for more than is there. Browsers write the head in one piece.
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
    }
    Err(io::ErrorKind::TimedOut.into())
}

/// A WebSocket asks for a tunnel, and sends nothing more until it has one.
async fn open_tunnel(stream: &mut TcpStream) -> io::Result<()> {
    let mut head = BufReader::new(&mut *stream).lines();
    while head.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await
}
