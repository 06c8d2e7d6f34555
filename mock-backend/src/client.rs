//! Where the client's own files come from: a folder, or another server.

use std::path::{Path, PathBuf};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    response::Response,
};
use http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
};
use url::Url;

use crate::{
    Error, Result,
    message::{Reply, TEXT, header_text},
};

/// Serves the files in `path`, and nothing outside it. A page that is no file gets `index.html`.
pub fn folder(path: impl Into<PathBuf>) -> Router {
    Router::new().fallback(serve_file).with_state(path.into())
}

async fn serve_file(State(root): State<PathBuf>, request: Request) -> Response {
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    let wants_page =
        header_text(request.headers(), "accept").is_some_and(|accept| accept.starts_with("text/html"));
    let is_read = request.method().is_safe();
    let read = move || {
        let is_route = wants_page && Path::new(&path).extension().is_none();
        read_file(&root, &path).or_else(|| is_route.then(|| read_file(&root, "/")).flatten())
    };
    let reply = match tokio::task::spawn_blocking(read).await {
        _ if !is_read => Reply::empty(405),
        Ok(Some((kind, body))) => {
            Reply { body: body.into(), ..Reply::empty(200) }.with(header::CONTENT_TYPE, &kind)
        }
        _ => Reply::new(404, TEXT, "Not found"),
    };
    uncached(reply.into_response())
}

fn read_file(root: &Path, path: &str) -> Option<(String, Vec<u8>)> {
    // Hidden files hold things like .env and .git; `:` and `\` would name another drive or host on Windows.
    let is_barred =
        |part: &str| (part.starts_with('.') && part != ".well-known") || part.contains([':', '\\']);
    if path.split('/').any(is_barred) {
        return None;
    }
    let root = root.canonicalize().ok()?;
    let file = root.join(path.trim_start_matches('/'));
    let file = if file.is_dir() { file.join("index.html") } else { file };
    let target = file.canonicalize().ok().filter(|target| target.starts_with(&root) && target.is_file())?;
    let kind = mime_guess::from_path(&file).first_or_octet_stream();
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    Some((format!("{kind}{charset}"), std::fs::read(target).ok()?))
}

fn uncached(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// Marks an answer as the proxy's own.
#[derive(Clone)]
pub(crate) struct Unreachable;

#[derive(Clone)]
struct Proxy {
    target: Url,
    http: Client<HttpsConnector<HttpConnector>, Body>,
}

/// Passes every request on to the server at `url`, WebSockets included, and to no other.
pub fn proxy(url: &str) -> Result<Router> {
    let target = Url::parse(url).ok().filter(|target| ["http", "https"].contains(&target.scheme()));
    let target = target.ok_or_else(|| Error::new(format!("`{url}` is not an http:// or https:// URL")))?;
    let mut roots = rustls::RootCertStore::empty();
    if target.scheme() == "https" {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    #[allow(deprecated, reason = "it lacks only post-quantum ciphers, and needs far less of a C toolchain")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .expect("ring supports them")
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.enforce_http(false);
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http()
        .enable_http1()
        .wrap_connector(connector);
    let http = Client::builder(TokioExecutor::new()).build(connector);
    Ok(Router::new().fallback(pass_on).with_state(Proxy { target, http }))
}

async fn pass_on(State(proxy): State<Proxy>, request: Request) -> Response {
    let origin = proxy.target.origin().ascii_serialization();
    relay(&proxy, &origin, request).await.unwrap_or_else(|error| {
        let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().unwrap_or(&*error);
        let mut response = Reply::new(502, TEXT, format!("{origin} did not answer: {cause}")).into_response();
        response.extensions_mut().insert(Unreachable);
        response
    })
}

async fn relay(proxy: &Proxy, origin: &str, mut request: Request) -> Result<Response, axum::BoxError> {
    let client_side = request.extensions_mut().remove::<hyper::upgrade::OnUpgrade>();
    let path = request.uri().path_and_query().map_or("/", |url| url.as_str());
    let authority = &proxy.target[url::Position::BeforeHost..url::Position::AfterPort];
    *request.uri_mut() =
        Uri::builder().scheme(proxy.target.scheme()).authority(authority).path_and_query(path).build()?;
    let headers = request.headers_mut();
    if client_side.is_none() {
        drop_hop_by_hop(headers);
    }
    // The answer must come whole and uncompressed, so that faults and filters can work on it.
    for name in [header::ACCEPT_ENCODING, header::IF_NONE_MATCH, header::IF_MODIFIED_SINCE] {
        headers.remove(name);
    }
    if let Some(host) = headers.remove(header::HOST) {
        headers.insert("x-forwarded-host", host);
    }
    let mut response = proxy.http.request(request).await?;
    if let (StatusCode::SWITCHING_PROTOCOLS, Some(client_side)) = (response.status(), client_side) {
        let server_side = hyper::upgrade::on(&mut response);
        tokio::spawn(async move {
            if let Ok((client, server)) = tokio::try_join!(client_side, server_side) {
                _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(server)).await;
            }
        });
        return Ok(response.map(|_| Body::empty()));
    }
    let headers = response.headers_mut();
    drop_hop_by_hop(headers);
    let own_path = header_text(headers, "location").and_then(|location| location.strip_prefix(origin));
    if let Some(path) = own_path.filter(|path| path.starts_with('/')).map(HeaderValue::from_str) {
        headers.insert(header::LOCATION, path?);
    }
    Ok(uncached(response.map(Body::new)))
}

fn drop_hop_by_hop(headers: &mut HeaderMap) {
    for name in
        ["connection", "proxy-connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"]
    {
        headers.remove(name);
    }
}
