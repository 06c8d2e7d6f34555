//! An HTTP client that does as little as it can, because it shares the cores with the server.

use std::cell::Cell;
use std::net::SocketAddr;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use wls_mock::{Contract, Election, Params};

use crate::Result;

const CONNECTIONS: usize = 32;

/// What a polling station asks in the evening: four writes and six reads.
const MIX: [(&str, &str); 10] = [
    ("POST", "lastseen"),
    ("GET", "message"),
    ("POST", "ergebnisse"),
    ("GET", "ergebnisse"),
    ("GET", "awerte"),
    ("POST", "schliessungsuhrzeit"),
    ("GET", "kopfdaten"),
    ("POST", "wahlvorstand"),
    ("GET", "wahlvorstand"),
    ("GET", "wahlvorschlaege"),
];

pub fn request(method: &str, url: &str, headers: &str, body: &str) -> Vec<u8> {
    let about_body = match method {
        "GET" => String::new(),
        _ => format!("Content-Type: application/json\r\nContent-Length: {}\r\n", body.len()),
    };
    format!("{method} {url} HTTP/1.1\r\nHost: localhost\r\n{headers}{about_body}\r\n{body}").into()
}

pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, buffer: Vec::with_capacity(8 << 10) })
    }

    /// The status and the body. Anything but a success is an error.
    pub async fn ask(&mut self, request: &[u8]) -> Result<(u16, &[u8])> {
        self.stream.write_all(request).await?;
        self.buffer.clear();
        loop {
            if self.stream.read_buf(&mut self.buffer).await? == 0 {
                return Err("the server closed the connection".into());
            }
            match self.whole_answer()? {
                Some((status @ 200..300, start)) => return Ok((status, &self.buffer[start..])),
                Some(_) => {
                    let [asked, told] = [request, &self.buffer].map(String::from_utf8_lossy);
                    return Err(format!("{asked}\nwas answered with\n{told}").into());
                }
                None => {}
            }
        }
    }

    /// The status, and where the body starts.
    fn whole_answer(&self) -> Result<Option<(u16, usize)>> {
        let mut headers = [httparse::EMPTY_HEADER; 12];
        let mut head = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = head.parse(&self.buffer)? else { return Ok(None) };
        let length = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let length: usize = str::from_utf8(length.map_or(b"0", |header| header.value))?.parse()?;
        Ok(head.code.zip((self.buffer.len() >= start + length).then_some(start)))
    }

    /// The headers that the user's requests then need.
    pub async fn log_in(&mut self, user: &str) -> Result<String> {
        let login = request("POST", "/__mock/sessions", "", &json!({ "user": user }).to_string());
        let session: Value = serde_json::from_slice(self.ask(&login).await?.1)?;
        let cookie = |index: usize| session["cookies"][index].as_str()?.split(';').next();
        let (session, xsrf) = cookie(0).zip(cookie(1)).ok_or("the login gave no cookies")?;
        Ok(format!(
            "Cookie: {session}; {xsrf}\r\nX-XSRF-TOKEN: {}\r\n",
            xsrf.trim_start_matches("XSRF-TOKEN=")
        ))
    }
}

/// One request of the mix, with the answer that the mock gives.
pub struct Exchange {
    pub method: &'static str,
    pub url: String,
    pub status: u16,
    pub answer: String,
    request: Vec<u8>,
}

pub async fn record_mix(mock: SocketAddr) -> Result<Vec<Exchange>> {
    let election = Election::builtin();
    let (user, mut connection) = (election.user("uwb")?, Connection::open(mock).await?);
    let headers = connection.log_in(&user.name).await?;
    let mut mix = Vec::new();
    for (method, resource) in MIX {
        let resource = Contract::builtin().resource(resource)?;
        let operation = if method == "GET" { resource.read } else { resource.write };
        let operation = operation.ok_or("the contract lacks an operation of the mix")?;
        let params = election.params_for(operation, user, 0, &Params::new());
        let body = operation.request.as_ref().map(|_| election.sample(operation, &params, 1).to_string());
        let url = operation.url(&params);
        let request = request(method, &url, &headers, &body.unwrap_or_default());
        let (status, answer) = connection.ask(&request).await?;
        mix.push(Exchange { method, url, status, answer: str::from_utf8(answer)?.into(), request });
    }
    Ok(mix)
}

/// Repeats the mix for as long as the count of answers `goes_on`, checks each answer, and gives that count.
pub async fn repeat(mix: &[Exchange], address: SocketAddr, goes_on: impl Fn(u64) -> bool) -> Result<u64> {
    let count = Cell::new(0);
    let on_one_connection = async |first: usize| -> Result {
        let mut connection = Connection::open(address).await?;
        for exchange in mix.iter().cycle().skip(first).take_while(|_| goes_on(count.get())) {
            if connection.ask(&exchange.request).await? != (exchange.status, exchange.answer.as_bytes()) {
                return Err(format!("{} {} got another answer", exchange.method, exchange.url).into());
            }
            count.set(count.get() + 1);
        }
        Ok(())
    };
    try_join_all((0..CONNECTIONS).map(on_one_connection)).await?;
    Ok(count.get())
}

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    wls_harness::jobs::runtime()?.block_on(work)
}
