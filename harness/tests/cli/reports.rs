//! The reports of the real program on a real client.

use base64::prelude::{BASE64_STANDARD, Engine};
use wls_mock::Election;

use crate::support::{Desk, gunzip};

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

/// The first scenario's view, which a search of the file would miss.
fn unpacked(html: &str) -> String {
    let packed = html.split(r#"id="packed-0">"#).nth(1).unwrap().split('<').next().unwrap();
    gunzip(&BASE64_STANDARD.decode(packed).unwrap())
}

#[test]
fn no_cookie_token_or_pin_is_in_any_output() {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference", "client").write("secrets.yaml", SCENARIO);
    desk.write("client/app/page/main.js", format!("{TELLTALE}{}", desk.read("client/app/page/main.js")));

    let ran = desk.harness(&["run", "secrets.yaml", "--client", "client"]);
    let printed = &ran.exits(1).says("secrets.yaml:8").says("--client client --report-dir wls-repeat").text;
    assert!(!printed.contains('\x1b'), "{printed}");

    let files = [
        "run.json",
        "report.json",
        "junit.xml",
        "summary.md",
        "report.html",
        "histories/secrets.history.json",
    ];
    let [files @ .., html, history] = files.map(|name| desk.read(&format!("wls-report/{name}")));
    let view = unpacked(&html);
    assert!(view.contains("told XSRF-TOKEN=[removed] and [removed]"), "the client did not tell: {history}");

    let pin = Election::builtin().user("uwb").unwrap().pin.clone();
    for text in files.iter().chain([printed, &html, &history, &view]) {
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

    desk.harness(&["report", "wls-report", "--report-dir", "again"]).exits(1);
    assert_eq!(desk.json("again/report.json"), desk.report());
}

/// The files are as format version 1 was written, and must never be edited. Their client takes a 500
/// for success.
#[test]
fn a_run_saved_in_format_version_1_still_opens() {
    let desk = Desk::new();
    desk.write("histories/a.history.json", gunzip(include_bytes!("version-1/history.json.gz")));
    desk.write("run.json", include_bytes!("version-1/run.json"));
    desk.write("earlier.json", gunzip(include_bytes!("version-1/report.json.gz")));

    desk.harness(&["report", ".", "--baseline", "earlier.json"]).exits(1);
    let report = desk.json("report.json");
    let judged = &report["scenarios"][0]["judged"];
    assert_eq!([&judged["safe.no-lost-write"], &judged["init.preload"]], ["failed", "passed"]);
    assert_eq!(report["baseline"]["run"]["client"], "Example client");
    let view = unpacked(&desk.read("report.html"));
    assert!(
        view.contains("sent again, the request failed, stored clean"),
        "the lost write's story is not told"
    );
    assert!(view.contains("times in Europe/Berlin"));

    desk.harness(&["report", ".", "--lang", "de"]).exits(1).says("Since Example client");
    assert_eq!(desk.json("report.json")["baseline"], report["baseline"]);
}
