//! The journal as HAR 1.2. It holds no cookies or tokens, because the journal keeps none.

use serde_json::{Value, json};

use super::{Entry, Excerpt, Journal};
use crate::message::JSON;

impl Journal {
    pub fn to_har(&self, origin: &str) -> Value {
        json!({ "log": {
            "version": "1.2",
            "creator": { "name": "wls-mock", "version": env!("CARGO_PKG_VERSION") },
            "comment": format!("{} older entries were dropped", self.dropped),
            "entries": self.entries.iter().map(|entry| har_entry(entry, origin)).collect::<Value>(),
        }})
    }
}

fn text(body: &Excerpt) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&body.text)
}

fn har_entry(entry: &Entry, origin: &str) -> Value {
    let millis = entry.ended.map_or(0, |ended| ended.duration_since(entry.arrived).as_millis().max(0) as u64);
    let query = url::form_urlencoded::parse(entry.url.split_once('?').unwrap_or_default().1.as_bytes());
    let mut request = json!({
        "method": entry.method.as_str(),
        "url": format!("{origin}{}", entry.url),
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": [],
        "queryString": query.map(|(name, value)| json!({ "name": name, "value": value })).collect::<Value>(),
        "headersSize": -1,
        "bodySize": entry.request.size,
    });
    if entry.request.size > 0 {
        request["postData"] = json!({ "mimeType": JSON, "text": text(&entry.request) });
    }
    let answer = entry.answer.as_ref();
    let content_type = answer.and_then(|answer| answer.content_type.as_deref());
    // Status 0 is how browsers record a request that got no answer.
    let status = answer.map_or(0, |answer| answer.status);
    let size = answer.map_or(0, |answer| answer.body.size);
    json!({
        "startedDateTime": format!("{:.3}", entry.arrived),
        "time": millis,
        "request": request,
        "response": {
            "status": status,
            "statusText": http::StatusCode::from_u16(status).ok().and_then(|s| s.canonical_reason()).unwrap_or_default(),
            "httpVersion": "HTTP/1.1",
            "cookies": [],
            "headers": content_type.iter().map(|value| json!({ "name": "Content-Type", "value": value })).collect::<Value>(),
            "content": {
                "size": size,
                "mimeType": content_type.unwrap_or_default(),
                "text": answer.map(|answer| text(&answer.body)).unwrap_or_default(),
            },
            "redirectURL": "",
            "headersSize": -1,
            "bodySize": size,
        },
        "cache": {},
        "timings": { "send": 0, "wait": millis, "receive": 0 },
        "comment": entry.notes.join("; "),
        "_rule": entry.rule,
        "_applied": entry.applied,
    })
}
