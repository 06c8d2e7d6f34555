//! Accepting connections, for a mock that has a port of its own.

use std::{io, net::SocketAddr, time::Duration};

use tokio::net::{TcpListener, TcpSocket, ToSocketAddrs};

use crate::Mock;

/// Room for every district of a city to connect at once.
const BACKLOG: u32 = 4096;
const RETRY: Duration = Duration::from_millis(10);

/// A socket that is bound but does not listen keeps the port, and refuses connections.
fn reserve(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this option would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket)
}

impl Mock {
    /// Accepts connections in the background until [`Mock::shutdown`], and gives the address that was bound.
    pub async fn listen(&self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        let (mock, (listener, address)) = (self.clone(), self.bind(address).await?);
        self.run_until_closed(async move { mock.accept(listener, mock.0.has_control_api).await });
        Ok(address)
    }

    /// Like [`Mock::listen`], with the control API even if the mock was built without it.
    pub async fn listen_for_control(&self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        let (mock, (listener, address)) = (self.clone(), self.bind(address).await?);
        self.run_until_closed(async move { mock.accept(listener, true).await });
        Ok(address)
    }

    /// Like [`Mock::listen`], but the port is closed while the whole line is down. Connections are then
    /// refused rather than reset, and never reach the journal or the control API.
    pub async fn listen_refusing(&self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        let (mock, (mut listener, address)) = (self.clone(), self.bind(address).await?);
        let mut notices = self.0.line.notices.subscribe();
        self.run_until_closed(async move {
            loop {
                tokio::select! {
                    _ = notices.wait_for(|notice| notice.is_cut) => {}
                    () = mock.accept(listener, mock.0.has_control_api) => {}
                }
                let reserved = reserve(address);
                _ = notices.wait_for(|notice| !notice.is_cut).await;
                let mut reopened = reserved.and_then(|socket| socket.listen(BACKLOG));
                listener = loop {
                    match reopened {
                        Ok(listener) => break listener,
                        Err(_) => tokio::time::sleep(RETRY).await,
                    }
                    reopened = reserve(address).and_then(|socket| socket.listen(BACKLOG));
                };
            }
        });
        Ok(address)
    }

    async fn bind(&self, address: impl ToSocketAddrs) -> io::Result<(TcpListener, SocketAddr)> {
        let address =
            tokio::net::lookup_host(address).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
        let listener = reserve(address)?.listen(BACKLOG)?;
        let address = listener.local_addr()?;
        _ = self.0.address.set(address);
        self.keep_time();
        Ok((listener, address))
    }

    pub(super) fn run_until_closed(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mock = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = mock.closed() => {}
                () = task => {}
            }
        });
    }

    async fn accept(&self, listener: TcpListener, with_control: bool) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let mock = self.clone();
                    tokio::spawn(async move { mock.serve_connection(stream, with_control, None).await });
                }
                // Out of file descriptors, most likely: others will close.
                Err(_) => tokio::time::sleep(RETRY).await,
            }
        }
    }
}
