//! What the browser can ask the harness for, whatever the state of the line.

use std::sync::Arc;

use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, SET_COOKIE};
use axum::response::{AppendHeaders, Html, IntoResponse, IntoResponseParts, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;

use super::Stage;
use super::background_sync::News;
use super::protocol::{AGENT_PATH, Identity, LARGEST_REPORT};

type Current = State<Arc<Stage>>;

pub fn router(stage: Arc<Stage>) -> Router {
    let routes = Router::new()
        .route("/socket", get(socket))
        .route("/conditions", get(async |stage: Current| Json(stage.realms.conditions())))
        .route("/worker.js", get(worker_script))
        .route("/module-worker", get(note_module_worker))
        .route("/sync", get(background_sync))
        .route("/session", get(async |stage: Current| session_cookies(&stage)))
        .route(
            "/login",
            get(async |stage: Current| (session_cookies(&stage), Redirect::to(&stage.site.start))),
        )
        .route("/blank", get(async |stage: Current| Html(stage.site.with_agent("<!doctype html>"))));
    Router::new()
        .nest(AGENT_PATH.trim_end_matches('/'), routes)
        .layer(axum::middleware::map_response(uncached))
        .with_state(stage)
}

async fn uncached(response: Response) -> impl IntoResponse {
    ([(CACHE_CONTROL, "no-store")], response)
}

async fn socket(
    State(stage): Current,
    Query(identity): Query<Identity>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade =
        upgrade.max_message_size(LARGEST_REPORT).max_frame_size(LARGEST_REPORT).read_buffer_size(16 << 10);
    upgrade.on_upgrade(async move |socket| stage.realms.attend(identity, socket).await)
}

async fn worker_script(stage: Current) -> impl IntoResponse {
    // Other bytes would count as a new release, so this always has the conditions of the start.
    (
        [(CONTENT_TYPE, "text/javascript; charset=utf-8")],
        stage.site.agent.worker_script(stage.first_conditions),
    )
}

#[derive(Deserialize)]
struct Script {
    path: String,
}

async fn note_module_worker(stage: Current, Query(script): Query<Script>) {
    stage.site.module_workers.lock().insert(script.path);
}

#[derive(Deserialize)]
struct SyncNews {
    #[serde(default)]
    tag: String,
    news: Option<News>,
}

async fn background_sync(
    stage: Current,
    Query(SyncNews { tag, news }): Query<SyncNews>,
) -> Json<Vec<String>> {
    let now = stage.realms.conditions().now;
    let mut syncs = stage.background_sync.lock();
    if let Some(news) = news {
        syncs.hear(tag, news, now);
    }
    Json(syncs.tags())
}

fn session_cookies(stage: &Stage) -> impl IntoResponseParts + IntoResponse + use<> {
    AppendHeaders(stage.cookies.lock().clone().into_iter().map(|cookie| (SET_COOKIE, cookie)))
}
