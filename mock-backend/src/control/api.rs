//! The control API. Bodies are JSON or YAML, whatever their content type says.

use axum::{
    Extension, Json, Router,
    extract::{Path, Query},
    response::{IntoResponse, Response},
    routing::{delete, get, post, put},
};
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal;
use crate::{
    Error, Mock, Network, Result, Rule, RuleId, Selector, Stage, journal::Entry, message::header_text, yaml,
};

type Handle = Extension<Mock>;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        refusal(400, &self.to_string())
    }
}

pub(super) fn router() -> Router {
    let routes = Router::new()
        .route("/status", get(status))
        .route("/setup", get(setup))
        .route("/network", get(async |mock: Handle| Json(mock.network())).put(set_network))
        .route("/faults", get(async |mock: Handle| Json(mock.faults())).post(add_fault).delete(clear_faults))
        .route("/faults/{id}", delete(remove_fault))
        .route("/release", post(release))
        .route("/journal", get(journal))
        .route("/journal.har", get(har))
        .route("/state", get(state).put(store))
        .route("/stage", put(set_stage))
        .route("/broadcast", post(broadcast))
        .route("/sessions", post(open_session).delete(expire_sessions))
        .route("/reset", post(async |mock: Handle| done(mock.reset())));
    Router::new().nest("/__mock", routes).fallback(async || refusal(404, "the control API has no such path"))
}

fn done(result: Result<()>) -> Result<StatusCode> {
    result.map(|()| StatusCode::NO_CONTENT)
}

fn parse<T: serde::de::DeserializeOwned>(body: &str) -> Result<T> {
    yaml::parse(if body.trim().is_empty() { "{}" } else { body }, "body")
}

async fn status(mock: Handle) -> Json<Value> {
    Json(
        json!({ "network": mock.network(), "faults": mock.faults(), "parked": mock.parked(), "now": mock.now() }),
    )
}

/// What there is to choose from; it never changes while the mock runs.
async fn setup(mock: Handle) -> Result<Json<Value>> {
    let (election, contract) = (mock.election(), mock.contract());
    let networks = Network::names().iter().map(|name| Network::named(name)).collect::<Result<Vec<_>>>()?;
    let users =
        election.users().map(|user| json!({ "name": user.name, "kind": user.kind, "number": user.number }));
    let resources = contract
        .resources()
        .iter()
        .map(|resource| json!({ "name": resource.name, "service": resource.service }));
    Ok(Json(json!({
        "date": election.date(),
        "elections": election.wahlen().iter().map(|wahl| wahl.name.as_str()).collect::<Value>(),
        "users": users.collect::<Value>(),
        "services": contract.services(),
        "resources": resources.collect::<Value>(),
        "networks": networks,
    })))
}

/// Takes a built-in profile's name or a whole profile, but never a path: callers may not read the host's files.
async fn set_network(mock: Handle, body: String) -> Result<StatusCode> {
    done(match parse(&body)? {
        Value::String(name) => mock.set_network(&name),
        _ => mock.set_network_profile(Network::parse(&body, "custom")?),
    })
}

async fn add_fault(mock: Handle, body: String) -> Result<impl IntoResponse> {
    Ok((StatusCode::CREATED, Json(json!({ "id": mock.add_fault(Rule::parse(&body)?)? }))))
}

async fn clear_faults(mock: Handle) -> StatusCode {
    mock.clear_faults();
    StatusCode::NO_CONTENT
}

async fn remove_fault(mock: Handle, Path(id): Path<u64>) -> Response {
    match mock.remove_fault(RuleId(id)) {
        true => StatusCode::NO_CONTENT.into_response(),
        false => refusal(404, &format!("no rule has the id {id}")),
    }
}

async fn release(Extension(mock): Handle, body: String) -> Result<Json<Value>> {
    Ok(Json(json!({ "released": mock.0.line.release(&parse::<Selector>(&body)?)? })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Page {
    after: Option<u64>,
    last: Option<usize>,
    /// Leaves out heartbeats and the client's files.
    #[serde(default)]
    quiet: bool,
}

async fn journal(Extension(mock): Handle, Query(page): Query<Page>) -> impl IntoResponse {
    let is_noise = |entry: &Entry| !entry.url.starts_with("/api/") || entry.resource == Some("lastseen");
    let wanted = |entry: &Entry| entry.id > page.after.unwrap_or(0) && !(page.quiet && is_noise(entry));
    Json(mock.0.journal.lock().read(page.last.unwrap_or(usize::MAX), wanted))
}

async fn har(mock: Handle, headers: HeaderMap) -> Json<Value> {
    Json(mock.journal().to_har(&format!("http://{}", header_text(&headers, "host").unwrap_or("localhost"))))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scope {
    district: Option<String>,
}

async fn state(Extension(mock): Handle, Query(scope): Query<Scope>) -> Result<Json<Value>> {
    let district = scope.district.map(|name| mock.election().find_district(&name)).transpose()?;
    district.map_or(Ok(()), |district| mock.0.backend.fill_stage_of(district))?;
    Ok(Json(json!({ "version": 1, "stored": mock.0.backend.written(district) })))
}

async fn store(mock: Handle, body: String) -> Result<StatusCode> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Change {
        url: String,
        value: Value,
    }
    let change: Change = parse(&body)?;
    done(mock.store(&change.url, change.value))
}

async fn set_stage(mock: Handle, body: String) -> Result<StatusCode> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Change {
        district: String,
        stage: Stage,
    }
    let change: Change = parse(&body)?;
    done(mock.set_stage(&change.district, change.stage))
}

async fn broadcast(mock: Handle, body: String) -> Result<StatusCode> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Message {
        district: Option<String>,
        text: String,
    }
    let Message { district, text } = parse(&body)?;
    let everywhere = mock.election().users().filter(|user| user.is_clerk()).map(|user| &user.wahlbezirk_id);
    let districts: Vec<_> = district.as_ref().map_or_else(|| everywhere.collect(), |district| vec![district]);
    done(districts.into_iter().try_for_each(|district| mock.broadcast(district, &text)))
}

async fn open_session(mock: Handle, body: String) -> Result<Json<Value>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Login {
        user: String,
    }
    Ok(Json(json!({ "cookies": mock.open_session(&parse::<Login>(&body)?.user)? })))
}

async fn expire_sessions(mock: Handle) -> StatusCode {
    mock.expire_sessions();
    StatusCode::NO_CONTENT
}
