//! The client's files as the browser gets them: those of the current release, with the agent put in.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use tower::ServiceExt;

use super::agent::{self, Agent};
use super::protocol::TAG_HEADER;
use super::realms::Realms;
use crate::profile::api::Api;

const LARGEST_SCRIPT: usize = 256 << 20;

/// Where a client's files come from.
#[derive(Clone)]
pub struct Releases {
    pub current: Router,
    pub previous: Router,
}

pub struct Site {
    pub agent: Arc<Agent>,
    /// The application's path.
    pub start: String,
    /// The path under which its files are served.
    pub base: String,
    pub api: Api,
    pub module_workers: Mutex<HashSet<String>>,
    /// Paths that the client asked for, and that are neither its files nor the API's.
    pub strays: Mutex<BTreeSet<String>>,
    pub serves_previous: AtomicBool,
    pub releases: Releases,
    pub realms: Arc<Realms>,
}

impl Site {
    pub fn router(self: &Arc<Self>) -> Router {
        Router::new().fallback(serve_and_note_strays).with_state(self.clone())
    }

    pub fn with_agent(&self, html: &str) -> String {
        self.agent.enter_page(html, self.realms.conditions())
    }
}

async fn serve_and_note_strays(State(site): State<Arc<Site>>, request: Request) -> Response {
    let (path, by_script) = (request.uri().path().to_owned(), request.headers().contains_key(TAG_HEADER));
    let response = serve(&site, request).await;
    // A development server answers every unknown path with the application's page.
    let is_page =
        response.headers().get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    let is_stand_in = by_script && is_page && !path.ends_with('/') && !path.ends_with(".html");
    if (response.status().as_u16() >= 400 || is_stand_in) && path != "/favicon.ico" {
        site.strays.lock().insert(path);
    }
    response
}

async fn serve(site: &Site, mut request: Request) -> Response {
    let path = request.uri().path().to_owned();
    match path.strip_prefix(site.base.trim_end_matches('/')).filter(|file| file.starts_with('/')) {
        None => return StatusCode::NOT_FOUND.into_response(),
        Some(file) if file != path => *request.uri_mut() = file.parse().unwrap_or_default(),
        Some(_) => {}
    }
    // When Firefox looks for an update, it sends this header for the worker's imports too.
    let is_worker = request.headers().contains_key("service-worker")
        && request.headers().get("sec-fetch-mode").is_none_or(|mode| mode != "no-cors");
    request.headers_mut().remove(ACCEPT_ENCODING);
    let previous = site.serves_previous.load(Ordering::Relaxed);
    let files = if previous { &site.releases.previous } else { &site.releases.current };
    let Ok(response) = files.clone().oneshot(request).await;

    let content_type =
        response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_page = content_type.starts_with("text/html");
    if !is_page && !content_type.contains("javascript") {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let Ok(bytes) = axum::body::to_bytes(body, LARGEST_SCRIPT).await else {
        return StatusCode::BAD_GATEWAY.into_response();
    };
    let text = String::from_utf8_lossy(&bytes);
    let served = if is_page {
        site.with_agent(&text)
    } else if is_worker {
        // With no previous release in the profile, this comment is what makes a deployment an update.
        let release = if previous { "\n// previous release" } else { "" };
        agent::enter_worker(&text, site.module_workers.lock().contains(&path)) + release
    } else {
        agent::follow_imports(&text).into_owned()
    };
    head.headers.remove(CONTENT_LENGTH);
    for (_, policy) in head.headers.iter_mut().filter(|(name, _)| *name == CONTENT_SECURITY_POLICY) {
        let admit = if is_worker { agent::admit_agent_to_worker } else { agent::admit_agent };
        if let Some(widened) = policy.to_str().ok().and_then(|text| admit(text).parse().ok()) {
            *policy = widened;
        }
    }
    Response::from_parts(head, Body::from(served))
}
