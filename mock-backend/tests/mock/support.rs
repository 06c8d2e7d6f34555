//! A client that speaks HTTP on a bare socket, so that it sees exactly what the mock does.

use std::{io::ErrorKind, net::SocketAddr, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use wls_mock::{Builder, Election, Mock, Params, Rule, RuleId, journal::Entry};

pub const OPENING: &str = "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/wbz-0101-obw";
pub const USER: &str = "/api/auth-service/user";
/// Only ends a test that would otherwise never end.
const GIVE_UP: Duration = Duration::from_mins(1);

/// 08:00 in Munich on the built-in election day.
pub fn morning() -> Timestamp {
    "2026-03-08T07:00:00Z".parse().unwrap()
}

pub fn opened_at(time: &str) -> Value {
    json!({ "eroeffnungsuhrzeit": format!("2026-03-08T{time}:00") })
}

pub async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(GIVE_UP, future).await.expect("waited in vain")
}

#[derive(Debug)]
pub struct Answer {
    /// 0 if no answer came.
    pub status: u16,
    pub head: String,
    pub body: String,
    pub was_reset: bool,
}

impl Answer {
    pub fn headers(&self, name: &str) -> Vec<&str> {
        self.head.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).collect()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers(name).first().unwrap_or(&"")
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The status and the WLS error code.
    pub fn error(&self) -> String {
        format!("{} {}", self.status, self.json()["code"].as_str().unwrap())
    }

    pub fn is_bare_reset(&self) -> bool {
        self.was_reset && self.status == 0
    }
}

pub struct Pending(pub TcpStream);

impl Pending {
    pub async fn answer(mut self) -> Answer {
        let mut bytes = Vec::new();
        let end = in_time(self.0.read_to_end(&mut bytes)).await;
        let mut text = String::from_utf8_lossy(&bytes);
        if text.contains("content-type: application/pdf") {
            // One character for each byte, as the mock keeps it.
            text = bytes.iter().copied().map(char::from).collect();
        }
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_default();
        Answer {
            status: head.split(' ').nth(1).map_or(0, |status| status.parse().unwrap()),
            head: head.into(),
            body: body.into(),
            was_reset: end.is_err_and(|error| error.kind() == ErrorKind::ConnectionReset),
        }
    }

    /// Reads until `end` has come, and leaves the connection open.
    pub async fn read_until(&mut self, end: &str) -> String {
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            bytes.push(in_time(self.0.read_u8()).await.unwrap());
        }
        String::from_utf8_lossy(&bytes).into()
    }
}

#[derive(Clone)]
pub struct Client {
    pub address: SocketAddr,
    headers: Vec<(String, String)>,
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, headers: vec![("host".into(), address.to_string())] }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let others = self.headers.iter().filter(|(other, _)| other != name).cloned();
        Self { address: self.address, headers: others.chain([(name.into(), value.into())]).collect() }
    }

    /// Carries these Set-Cookie values, and repeats the CSRF token among them.
    pub fn with_cookies(&self, cookies: &[impl AsRef<str>]) -> Self {
        let pairs: Vec<_> = cookies.iter().filter_map(|cookie| cookie.as_ref().split(';').next()).collect();
        let token = pairs.iter().find_map(|pair| pair.strip_prefix("XSRF-TOKEN=")).unwrap_or_default();
        self.with("cookie", &pairs.join("; ")).with("x-xsrf-token", token)
    }

    pub async fn begin(&self, method: &str, url: &str, body: &str) -> Pending {
        let mut request = format!("{method} {url} HTTP/1.1\r\n");
        if !body.is_empty() {
            request += &format!("content-length: {}\r\n", body.len());
        }
        self.headers.iter().for_each(|(name, value)| request += &format!("{name}: {value}\r\n"));
        let mut stream = TcpStream::connect(self.address).await.unwrap();
        stream.write_all(format!("{request}\r\n{body}").as_bytes()).await.unwrap();
        Pending(stream)
    }

    pub async fn send(&self, method: &str, url: &str, body: &str) -> Answer {
        self.begin(method, url, body).await.answer().await
    }

    pub async fn get(&self, url: &str) -> Answer {
        self.send("GET", url, "").await
    }

    pub async fn post(&self, url: &str, body: &Value) -> Answer {
        self.send("POST", url, &if body.is_null() { String::new() } else { body.to_string() }).await
    }
}

/// A mock under a manual clock.
pub struct Station {
    pub mock: Mock,
    /// Has no session.
    pub stranger: Client,
    user: String,
    client: Client,
}

impl std::ops::Deref for Station {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Station {
    fn drop(&mut self) {
        self.mock.shutdown();
    }
}

impl Station {
    /// Logged in as `uwb`.
    pub async fn new() -> Self {
        Self::with(Mock::builder(), "uwb").await
    }

    pub async fn of(election: &str, user: &str) -> Self {
        Self::with(Mock::builder().election(Election::parse(election, "test").unwrap()), user).await
    }

    pub async fn with(builder: Builder, user: &str) -> Self {
        Self::around(builder.manual_clock(morning()).build(), user).await
    }

    pub async fn around(mock: Mock, user: &str) -> Self {
        let stranger = Client::new(mock.listen("127.0.0.1:0").await.unwrap());
        let client = stranger.with_cookies(&mock.open_session(user).unwrap());
        Self { mock, stranger, client, user: user.into() }
    }

    pub fn as_user(&self, user: &str) -> Client {
        self.stranger.with_cookies(&self.mock.open_session(user).unwrap())
    }

    pub fn fault(&self, rule: &str) -> RuleId {
        self.mock.add_fault(Rule::parse(rule).unwrap()).unwrap()
    }

    /// The URL of a resource in the user's main election.
    pub fn url(&self, resource: &str, overrides: &[(&str, &str)]) -> String {
        let (election, resource) = (self.mock.election(), self.mock.contract().resource(resource).unwrap());
        let overrides: Params = overrides.iter().copied().collect();
        election.url(
            resource.read.or(resource.write).unwrap(),
            election.user(&self.user).unwrap(),
            0,
            &overrides,
        )
    }

    pub fn sample(&self, url: &str, n: u64) -> Value {
        let (operation, params) = self.mock.contract().resolve("POST", url).unwrap();
        self.mock.election().sample(operation, &params, n)
    }

    pub async fn save(&self, url: &str) -> Answer {
        self.post(url, &self.sample(url, 1)).await
    }

    pub fn pass(&self, time: &str) {
        self.mock.advance_to(self.mock.now() + time.parse::<wls_mock::Duration>().unwrap().0);
    }

    pub async fn until(&self, condition: impl Fn(&Mock) -> bool) {
        in_time(self.mock.changes().wait_for(|_| condition(&self.mock))).await.unwrap();
    }

    /// Sends an opening time, and returns once the request waits in the mock.
    pub async fn park(&self, time: &str) -> Pending {
        let before = self.mock.parked().len();
        let pending = self.begin("POST", OPENING, &opened_at(time).to_string()).await;
        self.until(|mock| mock.parked().len() > before).await;
        pending
    }

    /// The stored opening time, as hours and minutes.
    pub fn opening(&self) -> Option<String> {
        Some(self.mock.stored(OPENING)?["eroeffnungsuhrzeit"].as_str()?[11..16].into())
    }

    pub fn last_entry(&self) -> Entry {
        self.mock.journal().entries.pop().unwrap()
    }
}
