//! The reports of the real program on a real client.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use tempfile::tempdir;
use wls_mock::Election;

use crate::sample::{read, report_json};

/// Added to the reference client's page: it puts its secrets wherever a history could pick them up.
const TELLTALE: &str = r#"
fetch("/api/auth-service/user").then((answer) => answer.json()).then((user) => {
  const secrets = `told ${document.cookie} and ${user.pin}`;
  console.log(secrets, user);
  setTimeout(() => { throw new Error(secrets); });
  const headers = { "x-secrets": secrets };
  fetch(`/api/telltale?${new URLSearchParams({ secrets })}`, { method: "POST", headers, body: secrets });
  indexedDB.open("telltale").onupgradeneeded = ({ target }) =>
    target.result.createObjectStore("secrets").put({ secrets, user }, secrets);
  document.body.append(secrets);
  print();
});
"#;

const SCENARIO: &str = "
version: 1
title: A client that cannot keep a secret
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - snapshot: stored
  - expect: { text: not on the page }
";

fn harness(dir: &Path, args: &[&str]) -> (Option<i32>, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_wls-harness")).current_dir(dir).args(args).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn gunzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

/// The first scenario's view, which a search of the file would miss.
fn unpacked(html: &str) -> String {
    let packed = html.split(r#"id="packed-0">"#).nth(1).unwrap().split('<').next().unwrap();
    gunzip(&BASE64_STANDARD.decode(packed).unwrap())
}

#[test]
fn no_cookie_token_or_pin_is_in_any_output() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    copy_folder(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/clients/reference"),
        &dir.join("client"),
    );
    fs::write(
        dir.join("client/app/page/main.js"),
        format!("{TELLTALE}{}", read(dir, "client/app/page/main.js")),
    )
    .unwrap();
    fs::write(dir.join("secrets.yaml"), SCENARIO).unwrap();

    let (code, printed) = harness(dir, &["run", "secrets.yaml", "--client", "client"]);
    assert_eq!(code, Some(1), "{printed}");
    assert!(!printed.contains('\x1b') && printed.contains("secrets.yaml:8"), "{printed}");

    let files = [
        "run.json",
        "report.json",
        "junit.xml",
        "summary.md",
        "report.html",
        "histories/secrets.history.json",
    ];
    let [files @ .., html, history] = files.map(|name| read(&dir.join("wls-report"), name));
    let view = unpacked(&html);
    assert!(view.contains("told XSRF-TOKEN=[removed] and [removed]"), "the client did not tell: {history}");

    let pin = Election::builtin().user("uwb").unwrap().pin.clone();
    for text in files.iter().chain([&printed, &html, &history, &view]) {
        // The mock's session ids and tokens are 32 hexadecimal digits, and a digest has 64.
        let text = text.replace("%3D", "=");
        let mut words = text.split(|c: char| !c.is_ascii_hexdigit());
        if let Some(secret) = words.find(|word| word.len() == 32 || *word == pin) {
            let at = text.find(secret).unwrap();
            panic!(
                "a secret after {}",
                String::from_utf8_lossy(&text.as_bytes()[at.saturating_sub(200)..at])
            );
        }
    }

    let first = report_json(&dir.join("wls-report"));
    assert_eq!(harness(dir, &["report", "wls-report", "--report-dir", "again"]).0, Some(1));
    assert_eq!(report_json(&dir.join("again")), first);
}

/// The files are as format version 1 was written, and must never be edited. Their client takes a 500
/// for success.
#[test]
fn a_run_saved_in_format_version_1_still_opens() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    fs::create_dir(dir.join("histories")).unwrap();
    fs::write(dir.join("histories/a.history.json"), gunzip(include_bytes!("version-1/history.json.gz")))
        .unwrap();
    fs::write(dir.join("run.json"), include_bytes!("version-1/run.json")).unwrap();
    fs::write(dir.join("earlier.json"), gunzip(include_bytes!("version-1/report.json.gz"))).unwrap();

    let (code, printed) = harness(dir, &["report", ".", "--baseline", "earlier.json"]);
    assert_eq!(code, Some(1), "{printed}");
    let report = report_json(dir);
    let judged = &report["scenarios"][0]["judged"];
    assert_eq!([&judged["safe.no-lost-write"], &judged["init.preload"]], ["failed", "passed"]);
    assert_eq!(report["baseline"]["run"]["client"], "Example client");
    let view = unpacked(&read(dir, "report.html"));
    assert!(
        view.contains("sent again, the request failed, stored clean"),
        "the lost write's story is not told"
    );
}
