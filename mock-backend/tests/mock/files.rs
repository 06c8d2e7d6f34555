//! The client's folder, a proxied dev server, and a real backend behind the faults.

use axum::{Router, extract::WebSocketUpgrade, response::Redirect, routing::get};
use tokio::{io::AsyncWriteExt, net::TcpListener};
use wls_mock::{Mock, client};

use crate::support::*;

#[tokio::test]
async fn a_folder_is_served_and_nothing_outside_it() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("dist");
    std::fs::create_dir(&root).unwrap();
    for (file, text) in [
        ("dist/index.html", "Start"),
        ("dist/ü b.js", "code"),
        ("dist/.env", "secret"),
        ("secret.txt", "secret"),
    ] {
        std::fs::write(outer.path().join(file), text).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(outer.path().join("secret.txt"), root.join("link.txt")).unwrap();
    let station = Station::with(Mock::builder().client(client::folder(root)), "uwb").await;

    let page = station.with("if-none-match", "*").get("/").await;
    assert_eq!(
        (&*page.body, page.header("content-type"), page.header("cache-control")),
        ("Start", "text/html; charset=utf-8", "no-store")
    );
    assert_eq!(station.with("accept", "text/html").get("/abend/zaehlung").await.body, "Start");
    assert_eq!(station.stranger.get("/%C3%BC%20b.js?v=1").await.body, "code");
    let absolute = format!("/{}", outer.path().join("secret.txt").display()).replace(['\\', ' '], "/");
    for url in [
        "/missing.js",
        "/../secret.txt",
        "/%2e%2e%2fsecret.txt",
        "/..%5csecret.txt",
        "/link.txt",
        "/.env",
        &absolute,
    ] {
        assert_eq!(station.get(url).await.status, 404, "{url}");
    }
    station.fault("{ path: /index, effect: cut-body }");
    assert_eq!(station.get("/index.html").await.body, "St");
}

#[tokio::test]
async fn a_dev_server_is_proxied_with_its_websocket() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let moved = format!("{origin}/main.js");
    let echo = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket| {
            let message = socket.recv().await.unwrap().unwrap();
            socket.send(message).await.unwrap();
        })
    };
    let server = Router::new()
        .route(
            "/main.js",
            get(async |headers: http::HeaderMap| format!("{:?}", headers.get("accept-encoding"))),
        )
        .route("/old.js", get(async move || Redirect::to(&moved)))
        .route("/hot", get(echo));
    tokio::spawn(axum::serve(listener, server).into_future());
    let station = Station::with(Mock::builder().client(client::proxy(&origin).unwrap()), "uwb").await;

    assert_eq!(station.with("accept-encoding", "gzip").get("/main.js").await.body, "None");
    assert_eq!(station.get("/old.js").await.header("location"), "/main.js");
    // Whatever host a request names, it goes to the configured server.
    let other = Station::new().await;
    assert_eq!(station.get(&other.mock.url("/main.js")).await.body, "None");
    assert!(other.mock.journal().entries.is_empty());

    let handshake = (station.with("connection", "Upgrade").with("upgrade", "websocket"))
        .with("sec-websocket-version", "13")
        .with("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==");
    let mut socket = handshake.begin("GET", "/hot", "").await;
    assert!(socket.read_until("\r\n\r\n").await.starts_with("HTTP/1.1 101"));
    // A final text frame of six bytes, masked with zeros.
    socket.0.write_all(b"\x81\x86\0\0\0\0reload").await.unwrap();
    socket.read_until("\x06reload").await;
}

#[tokio::test]
async fn faults_and_the_journal_stand_in_front_of_an_upstream() {
    let backend = Station::new().await;
    let front =
        Station::with(Mock::builder().upstream(client::proxy(&backend.mock.url("")).unwrap()), "uwb").await;
    let login = front.stranger.send("POST", "/login", "username=uwb").await;
    let user = front.with_cookies(&login.headers("set-cookie"));
    front.fault("{ resource: eroeffnungsuhrzeit, times: 1, effect: lose-reply }");
    assert!(user.post(OPENING, &opened_at("08:05")).await.is_bare_reset());
    assert_eq!(front.last_entry().applied, 1);
    assert_eq!((backend.opening().as_deref(), front.opening()), (Some("08:05"), None));
    assert_eq!(user.get(OPENING).await.status, 200);

    backend.mock.set_network("offline").unwrap();
    assert_eq!(user.get(OPENING).await.status, 502);
    assert!(!front.last_entry().answer.unwrap().genuine);
}
