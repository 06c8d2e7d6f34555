//! The `wls-mock` program.

use std::{path::Path, process::Stdio};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use wls_mock::Contract;

use crate::support::*;

fn program(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wls-mock"));
    command.args(arguments.split(' ')).current_dir(folder).env_remove("WLS_MOCK_TOKEN").kill_on_drop(true);
    command
}

/// The exit code, and all that was printed.
async fn run(folder: &Path, arguments: &str) -> (i32, String) {
    let output = in_time(program(folder, arguments).output()).await.unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn start(folder: &Path, arguments: &str) -> (Child, Client) {
    listen(&mut program(folder, &format!("--port 0 {arguments}"))).await
}

async fn listen(program: &mut Command) -> (Child, Client) {
    let mut child = program.stdout(Stdio::piped()).spawn().unwrap();
    let line =
        in_time(BufReader::new(child.stdout.take().unwrap()).lines().next_line()).await.unwrap().unwrap();
    let address = line.strip_prefix("listening on http://").unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    (child, Client::new(address.parse().unwrap()))
}

#[tokio::test]
async fn state_survives_a_kill_even_in_mid_write() {
    let folder = tempfile::tempdir().unwrap();
    let (arguments, file) = ("--as uwb --state day.state", folder.path().join("day.state"));
    let printout = "/api/ergebnismeldung-service/businessActions/ausdruck/wahl-obw/wbz-0101-obw/V1/html";
    let (mut child, client) = start(folder.path(), arguments).await;
    client.post(OPENING, &opened_at("08:05")).await;
    for round in 0..30 {
        client.post(printout, &json!({ "content": format!("{round}\n{}", "ä".repeat(50_000)) })).await;
    }
    let (code, output) = run(folder.path(), &format!("--port 0 {arguments}")).await;
    assert!(code == 2 && output.contains("another wls-mock is using this file"), "{output}");
    child.kill().await.unwrap();

    let saved = std::fs::read(&file).unwrap();
    assert!(saved.len() < 1_500_000, "replaced values are dropped");
    std::fs::write(&file, [&saved, &b"{\"url\":\"/api/half\xc3"[..]].concat()).unwrap();
    let (_child, client) = start(folder.path(), arguments).await;
    assert_eq!(client.get(OPENING).await.json()["eroeffnungsuhrzeit"], "2026-03-08T08:05:00");
    assert!(client.get(printout).await.body.starts_with("29\nä"));
}

/// Puts TLS in front of a mock. Gives its URL and its certificate.
async fn behind_tls(mock: &wls_mock::Mock) -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    #[allow(deprecated, reason = "as in the mock")]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], made.signing_key.into()).unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(std::sync::Arc::new(config));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, plain) =
        (format!("https://{}", listener.local_addr().unwrap()), mock.url("").replace("http://", ""));
    tokio::spawn(async move {
        loop {
            if let Ok(mut outer) = acceptor.accept(listener.accept().await.unwrap().0).await {
                let mut inner = tokio::net::TcpStream::connect(&plain).await.unwrap();
                tokio::io::copy_bidirectional(&mut outer, &mut inner).await.ok();
            }
        }
    });
    (url, made.cert.pem())
}

#[tokio::test]
async fn an_https_upstream_needs_a_trusted_certificate() {
    let (folder, backend) = (tempfile::tempdir().unwrap(), Station::new().await);
    let (url, certificate) = behind_tls(&backend.mock).await;
    std::fs::write(folder.path().join("own.pem"), certificate).unwrap();
    let mut front = program(folder.path(), &format!("--port 0 --upstream {url}"));

    let (_child, client) = listen(&mut front).await;
    let refusal = client.get("/login").await;
    assert!(refusal.status == 502 && refusal.body.contains("certificate"), "{}", refusal.body);

    let (_child, client) = listen(front.env("SSL_CERT_FILE", "own.pem")).await;
    assert!(client.get("/login").await.body.contains("<form"));
}

#[tokio::test]
async fn bad_input_exits_2_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("notes.txt", "my notes"),
        ("damaged.state", "{\"wls-mock-state\":1}\nrubbish\n"),
        ("loop.yaml", "{ version: 1, schemas: { A: { items: { $ref: '#/components/schemas/A' } } } }"),
        (
            "twin.yaml",
            "{ version: 1, operations: [{ id: x, service: auth, resource: user, method: GET, path: /me }] }",
        ),
        (
            "path.yaml",
            "{ version: 1, operations: [{ id: x, service: auth, resource: me, method: GET, path: me }] }",
        ),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let taken = Station::new().await;
    for (arguments, expected) in [
        ("--state notes.txt", "not a state file"),
        ("--state damaged.state", "line 2 is damaged"),
        ("--as ubw", "did you mean `uwb`?"),
        ("--election citty", "did you mean `city`?"),
        ("--election missing.yaml", "missing.yaml"),
        ("--network flaping", "did you mean `flapping`?"),
        ("--client dist", "neither a folder nor"),
        ("--contract loop.yaml", "schemas.A: the schema contains itself"),
        ("--contract twin.yaml", "use the id `getUser`"),
        ("--contract path.yaml", "operations[0]: path:"),
        ("drift loop.yaml", "not an OpenAPI 3 document"),
        (&format!("--port {}", taken.address.port()), &format!("cannot listen on {}: ", taken.address)),
        (&format!("--port 0 --control-port {}", taken.address.port()), "port 0 picks a free one"),
    ] {
        let (code, output) = run(folder.path(), arguments).await;
        assert!(code == 2 && output.contains(expected), "{arguments}: {output}");
    }
    assert!(
        files.iter().all(|(name, text)| std::fs::read_to_string(folder.path().join(name)).unwrap() == *text)
    );
}

#[tokio::test]
async fn the_manuals_contract_file_adds_and_replaces_operations() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("extra.yaml"), &crate::docs::examples("mock-contract.md")[0]).unwrap();
    let (_child, client) = start(folder.path(), "--as uwb --contract extra.yaml").await;
    let url = "/api/wahlvorbereitung-service/businessActions/notiz/wbz-0101-obw";
    assert_eq!(client.get(url).await.status, 204);
    assert_eq!(client.post(url, &json!({})).await.error(), "400 902");
    assert_eq!(client.post(url, &json!({ "text": "Hallo" })).await.status, 201);
    assert_eq!(client.get(url).await.json(), json!({ "text": "Hallo", "wahlbezirkID": "wbz-0101-obw" }));
    assert_eq!(client.get("/api/auth-service/me").await.json()["username"], "uwb");
    assert_eq!(client.get(USER).await.status, 404);
    assert!(run(folder.path(), "openapi --contract extra.yaml").await.1.contains("postNotiz"));
}

#[tokio::test]
async fn drift_finds_nothing_in_our_own_document_and_each_change_in_a_services() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.json"), run(folder.path(), "openapi").await.1).unwrap();
    let (code, output) = run(folder.path(), "drift own.json").await;
    assert!(code == 0 && output.lines().count() == 1, "{output}");

    let mut document = Contract::builtin().openapi();
    let prefix = "/api/wahlvorbereitung-service";
    let paths = document["paths"].as_object().unwrap().iter();
    let mut paths: Value =
        paths.filter_map(|(path, item)| Some((path.strip_prefix(prefix)?, item.clone()))).collect();
    let opening =
        paths["/businessActions/eroeffnungsuhrzeit/{wahlbezirkID}"].as_object_mut().unwrap().remove("post");
    paths["/businessActions/eroeffnen/{id}"]["post"] = opening.unwrap();
    paths["/businessActions/fortsetzungsUhrzeit/{wahlbezirkID}"]["post"]["responses"] = json!({ "200": {} });
    document["paths"] = paths;
    let urne = &mut document["components"]["schemas"]["WahlurneDTO"]["properties"];
    urne["anzahl"]["type"] = "string".into();
    urne["inhalt"] = json!({ "$ref": "#/components/schemas/WahlurneDTO" });
    std::fs::write(folder.path().join("theirs.json"), document.to_string()).unwrap();
    let (code, output) = run(folder.path(), "drift theirs.json").await;
    assert_eq!(code, 1);
    insta::assert_snapshot!(output);
}

#[tokio::test]
async fn it_prints_help_completions_and_schemas() {
    for (arguments, expected) in [
        ("--help", "Examples:"),
        ("--version", env!("CARGO_PKG_VERSION")),
        ("completions bash", "--upstream"),
        ("schema rule", "lose-reply"),
        ("schema election", "time-zone"),
        ("generate --districts 1500", "uwb: 1000, bwb: 500"),
    ] {
        let (code, output) = run(Path::new("."), arguments).await;
        assert!(code == 0 && output.contains(expected), "{arguments}: {output}");
    }
}
