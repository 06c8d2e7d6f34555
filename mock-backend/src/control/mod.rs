//! Everything under `/__mock/`. No fault touches it, and the journal leaves it out.

mod api;
mod dashboard;
mod guard;

use std::sync::LazyLock;

use axum::{Router, body::Body, response::Response};
use bytes::Bytes;
use http::{HeaderValue, request::Parts};
use tower::ServiceExt;

use crate::{Mock, message::Reply};

pub(crate) fn is_addressed(path: &str) -> bool {
    path == "/__mock" || path.starts_with("/__mock/")
}

fn refusal(status: u16, reason: &str) -> Response {
    Reply::json(status, &serde_json::json!({ "error": reason })).into_response()
}

pub(crate) async fn respond(mock: &Mock, mut head: Parts, body: Bytes, is_local: bool) -> Response {
    static API: LazyLock<Router> = LazyLock::new(api::router);
    if let Some(file) = dashboard::file(head.uri.path()) {
        return file.into_response();
    }
    if let Err((status, reason)) = guard::check(&head, mock.0.token.as_deref(), is_local) {
        return refusal(status, reason);
    }
    head.extensions.insert(mock.clone());
    let Ok(mut response) = API.clone().oneshot(http::Request::from_parts(head, Body::from(body))).await;
    response.headers_mut().insert(http::header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
