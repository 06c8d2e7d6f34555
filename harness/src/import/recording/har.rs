//! HAR 1.2, with the fields that Chromium and the mock add. Browsers leave much of it out or null.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::body::{Content, Text};
use super::{LONGEST_REQUEST, Request, path_and_query};

#[derive(Deserialize)]
pub struct Log {
    #[serde(default)]
    creator: Creator,
    entries: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Creator {
    name: Option<String>,
}

/// Each is reduced as soon as it is read.
#[derive(Deserialize)]
#[serde(from = "Full")]
struct Entry {
    request: Request,
    reached_server: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Full {
    started_date_time: Timestamp,
    time: Option<f64>,
    request: Sent,
    response: Option<Received>,
    #[serde(rename = "serverIPAddress")]
    server: Option<String>,
    #[serde(rename = "_resourceType")]
    resource_type: Option<String>,
    #[serde(rename = "_applied")]
    applied: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sent {
    method: String,
    url: String,
    headers: Option<Vec<Header>>,
    post_data: Option<Body>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: Option<Text>,
}

#[derive(Default, Deserialize)]
struct Received {
    status: Option<f64>,
    content: Option<Body>,
    #[serde(rename = "redirectURL")]
    location: Option<String>,
    #[serde(rename = "_error")]
    error: Option<String>,
    #[serde(rename = "_fetchedViaServiceWorker")]
    via_worker: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    mime_type: Option<String>,
    text: Option<Text>,
    size: Option<f64>,
    encoding: Option<String>,
}

impl Body {
    fn content(self) -> Content {
        let (content_type, mut text) = (self.mime_type.unwrap_or_default(), self.text.unwrap_or_default().0);
        if content_type.contains("json") && self.encoding.as_deref() == Some("base64") {
            text = BASE64_STANDARD.decode(text).unwrap_or_default();
        }
        Content::of(&content_type, &text, self.size.unwrap_or(0.0) as usize)
    }
}

impl From<Full> for Entry {
    fn from(full: Full) -> Self {
        let (sent, received) = (full.request, full.response.unwrap_or_default());
        let asks_for_page = |header: &Header| {
            header.name.eq_ignore_ascii_case("sec-fetch-dest")
                && header.value.as_ref().is_some_and(|value| value.0 == b"document")
        };
        let url = path_and_query(&sent.url);
        let error = received.error.unwrap_or_default();
        let is_cut =
            ["CONTENT_LENGTH_MISMATCH", "INCOMPLETE_CHUNKED_ENCODING"].iter().any(|it| error.contains(it));
        let request = Request {
            at: full.started_date_time,
            took: SignedDuration::from_millis(full.time.unwrap_or(0.0).max(0.0) as i64).min(LONGEST_REQUEST),
            value: sent.post_data.and_then(|body| body.text?.fingerprint()),
            loads_page: match sent.headers.unwrap_or_default().as_slice() {
                [] if full.resource_type.is_none() => super::journal::is_start_page(&url),
                headers => {
                    full.resource_type.as_deref() == Some("document") || headers.iter().any(asks_for_page)
                }
            },
            method: sent.method.to_uppercase(),
            url,
            via_worker: received.via_worker == Some(true),
            user: None,
            applied: full.applied.unwrap_or(0),
            status: received.status.map(|status| status as u16).filter(|status| *status > 0),
            content: if is_cut { Content::Cut } else { received.content.unwrap_or_default().content() },
            location: received.location.unwrap_or_default(),
            error,
        };
        Self { request, reached_server: full.server.is_some_and(|address| !address.is_empty()) }
    }
}

impl Log {
    pub fn into_requests(self) -> Vec<Request> {
        // Firefox does not mark a worker's answer, but gives it no server's address.
        let is_firefox = self.creator.name.is_some_and(|name| name.contains("Firefox"));
        let marked = |Entry { mut request, reached_server }| {
            request.via_worker |= is_firefox && !reached_server && request.status.is_some();
            request
        };
        self.entries.into_iter().map(marked).collect()
    }
}
