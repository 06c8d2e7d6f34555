//! A request that has been read whole, and the answer to it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, request::Parts};
use jiff::Timestamp;

use crate::{Operation, Params, User};

pub(crate) const JSON: &str = "application/json";
pub(crate) const HTML: &str = "text/html; charset=utf-8";
pub(crate) const TEXT: &str = "text/plain; charset=utf-8";

pub(crate) struct Request {
    /// Its number in the journal.
    pub id: u64,
    pub at: Timestamp,
    pub head: Parts,
    pub body: Bytes,
    pub route: Option<(&'static Operation, Params)>,
    /// Whose session it carried when it arrived.
    pub user: Option<Arc<User>>,
    pub connected: AtomicBool,
}

impl Request {
    pub fn path(&self) -> &str {
        self.head.uri.path()
    }

    /// Path and query, also where the target came in absolute form.
    pub fn url(&self) -> &str {
        self.head.uri.path_and_query().map_or("/", |url| url.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        header_text(&self.head.headers, name)
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.header("host").unwrap_or("localhost"))
    }

    pub fn operation(&self) -> Option<&'static Operation> {
        self.route.as_ref().map(|(operation, _)| *operation)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.route.as_ref()?.1.get(name)
    }

    pub fn is_api(&self) -> bool {
        self.path().starts_with("/api/")
    }

    pub fn is_navigation(&self) -> bool {
        self.header("sec-fetch-mode") == Some("navigate")
            || self.header("accept").is_some_and(|accept| accept.starts_with("text/html"))
    }

    pub fn is_connected(&self) -> bool {
        self.connected.load(Ordering::SeqCst)
    }
}

pub(crate) fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Takes the place of `body` for an answer that has no end, such as a dev server's event stream.
    pub stream: Option<axum::body::Body>,
    /// It is the service's own answer, not the gateway's or a fault's.
    pub genuine: bool,
    /// Remarks for the journal.
    pub notes: Vec<String>,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        let mut headers = HeaderMap::with_capacity(3);
        headers
            .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache, no-store, must-revalidate"));
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        Self { status, headers, body: Bytes::new(), stream: None, genuine: false, notes: Vec::new() }
    }

    pub fn new(status: u16, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        let mut reply = Self { body: body.into(), ..Self::empty(status) };
        reply.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        reply
    }

    pub fn json(status: u16, value: &serde_json::Value) -> Self {
        Self::new(status, JSON, value.to_string())
    }

    pub fn redirect(location: &str) -> Self {
        Self::empty(302).with(header::LOCATION, location)
    }

    /// Adds a header, unless the text cannot be one.
    pub fn with(mut self, name: HeaderName, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.append(name, value);
        }
        self
    }

    pub fn genuine(self) -> Self {
        Self { genuine: true, ..self }
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn content_type(&self) -> Option<&str> {
        self.headers.get(header::CONTENT_TYPE)?.to_str().ok()
    }

    pub fn into_response(self) -> axum::response::Response {
        let mut response = http::Response::new(self.stream.unwrap_or_else(|| self.body.into()));
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers;
        response
    }
}
