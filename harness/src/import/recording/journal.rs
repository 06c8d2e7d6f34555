//! What `GET /__mock/journal` gives.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::body::{Content, Text};
use super::{LONGEST_REQUEST, Request, path_and_query};

#[derive(Deserialize)]
#[serde(from = "Full")]
pub struct Entry(pub Request);

#[derive(Deserialize)]
struct Full {
    arrived: Timestamp,
    ended: Option<Timestamp>,
    method: String,
    url: String,
    user: Option<String>,
    request: Excerpt,
    applied: u32,
    answer: Option<Answer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Answer {
    status: u16,
    genuine: bool,
    content_type: Option<String>,
    body: Excerpt,
}

#[derive(Deserialize)]
struct Excerpt {
    text: Text,
    size: usize,
}

/// The journal has no headers, so a page is known by its path.
pub fn is_start_page(url: &str) -> bool {
    crate::pattern!(r"^[^?]*/(index\.html)?(\?|$)").is_match(url)
}

impl Answer {
    fn content(&self) -> Content {
        /// What the mock garbles a body with.
        const NOISE: u8 = 0x1a;
        let Excerpt { text: Text(text), size } = &self.body;
        let is_damaged = self.status < 300 && !self.genuine;
        match Content::of(self.content_type.as_deref().unwrap_or_default(), text, *size) {
            _ if is_damaged && text.ends_with(&[NOISE]) => Content::Garbled,
            Content::Other | Content::Garbled if is_damaged => Content::Cut,
            content => content,
        }
    }
}

impl From<Full> for Entry {
    fn from(full: Full) -> Self {
        /// For a request that was still waiting when the journal was read.
        const UNENDING: SignedDuration = SignedDuration::from_mins(1);
        let url = path_and_query(&full.url);
        Self(Request {
            at: full.arrived,
            took: full
                .ended
                .map_or(UNENDING, |ended| ended.duration_since(full.arrived))
                .clamp(SignedDuration::ZERO, LONGEST_REQUEST),
            value: full.request.text.fingerprint(),
            loads_page: is_start_page(&url),
            method: full.method,
            url,
            via_worker: false,
            user: full.user,
            applied: full.applied,
            status: full.answer.as_ref().map(|answer| answer.status),
            content: full.answer.as_ref().map(Answer::content).unwrap_or_default(),
            location: String::new(),
            error: String::new(),
        })
    }
}
