//! The control API, its guard, and the limits.

use serde_json::json;
use wls_mock::{Mock, journal};

use crate::support::*;

#[tokio::test]
async fn a_session_at_the_control_api() {
    let station = Station::new().await;
    let control =
        async |method, path: &str, body: &str| station.send(method, &format!("/__mock/{path}"), body).await;
    let id = control("POST", "faults", r#"{"method": "POST", "effect": "hold"}"#).await.json()["id"].clone();
    let pending = station.park("08:05").await;
    assert_eq!(control("GET", "status", "").await.json()["parked"][0]["wait"], "held");
    assert_eq!(control("POST", "release", "").await.json()["released"], 1);
    assert_eq!(pending.answer().await.status, 201);
    assert_eq!(control("GET", "faults", "").await.json()[0]["fired"], 1);
    for status in [204, 404] {
        assert_eq!(control("DELETE", &format!("faults/{id}"), "").await.status, status);
    }
    assert!(control("GET", "state?district=0101", "").await.json()["stored"][OPENING].is_object());
    assert_eq!(control("GET", "state?district=uwb2", "").await.json()["stored"], json!({}));

    let csv = station.url("ungueltigews", &[]);
    control("PUT", "state", &json!({ "url": csv, "value": "Kieselauer;Jörg;7\n" }).to_string()).await;
    assert_eq!(station.get(&csv).await.body, "Kieselauer;Jörg;7\n");
    assert_eq!(control("GET", "journal?after=1", "").await.json()["entries"][0]["url"], csv);

    control("PUT", "network", r#""offline""#).await;
    assert_eq!(control("POST", "reset", "").await.status, 204);
    assert!(station.opening().is_none() && station.mock.journal().entries.is_empty());
    assert_eq!(station.get(USER).await.status, 302);
    let cookies = control("POST", "sessions", "user: bwb").await.json()["cookies"].clone();
    let cookies: Vec<String> = serde_json::from_value(cookies).unwrap();
    assert_eq!(station.with_cookies(&cookies).get(USER).await.json()["username"], "bwb");
}

#[tokio::test]
async fn har_tells_a_lost_reply_and_holds_no_cookie() {
    let station = Station::new().await;
    station.fault("{ times: 1, effect: lose-reply }");
    station.post(OPENING, &opened_at("08:05")).await;
    let read = station.get(OPENING).await;
    let har = station.get("/__mock/journal.har").await;
    let entries = &har.json()["log"]["entries"];
    assert_eq!(entries[0]["request"]["url"], station.mock.url(OPENING));
    assert_eq!(entries[0]["request"]["postData"]["text"], opened_at("08:05").to_string());
    assert_eq!((&entries[0]["response"]["status"], &entries[0]["_applied"]), (&json!(0), &json!(1)));
    assert_eq!(entries[1]["response"]["content"]["text"], read.body);
    assert!(!har.body.contains("SESSION"));
}

#[tokio::test]
async fn other_pages_and_other_names_cannot_use_the_control_api() {
    let station = Station::new().await;
    for (header, value) in [
        ("origin", "http://elsewhere.invalid"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("host", "elsewhere.invalid"),
        ("host", "localhost.elsewhere.invalid"),
    ] {
        let client = station.with(header, value);
        assert_eq!(client.get("/__mock/journal").await.status, 403, "{header}: {value}");
        assert_eq!(client.send("POST", "/__mock/faults", "effect: hang").await.status, 403);
    }
    assert!(station.mock.faults().is_empty());
    let dashboard = station.with("host", "localhost:1").with("origin", "http://localhost:1");
    assert_eq!(dashboard.get("/__mock/journal").await.status, 200);
}

#[tokio::test]
async fn a_token_guards_the_data_but_not_the_dashboards_files() {
    let station = Station::with(Mock::builder().token("sesam"), "uwb").await;
    for (authorization, status) in [("", 401), ("Bearer sesan", 401), ("Bearer sesam", 200)] {
        assert_eq!(station.with("authorization", authorization).get("/__mock/state").await.status, status);
    }
    assert_eq!(station.get("/__mock/").await.status, 200);
    assert_eq!(
        Station::with(Mock::builder().without_control_api(), "uwb").await.get("/__mock/state").await.status,
        404
    );
}

#[tokio::test]
async fn a_body_past_the_limit_is_refused_before_it_is_sent() {
    let station = Station::new().await;
    assert_eq!(station.with("content-length", "9000000").send("POST", OPENING, "").await.status, 413);
    assert!(station.last_entry().notes[0].contains("8 MiB"));
}

#[tokio::test]
async fn the_journal_drops_its_oldest_entries_and_says_so() {
    let station = Station::new().await;
    station.fault("{ times: 1, effect: hold }");
    let oldest = station.park("08:05").await;
    let (large, count) = (" ".repeat(journal::MAX_BODY + 1), journal::MAX_BYTES / journal::MAX_BODY + 10);
    for _ in 0..count {
        station.send("POST", "/file", &large).await;
    }
    station.mock.release(&Default::default());
    assert_eq!(oldest.answer().await.status, 201);
    let journal = station.mock.journal();
    assert!(journal.dropped > 10);
    assert_eq!(journal.dropped as usize + journal.entries.len(), count + 1);
    assert_eq!(journal.entries[0].id, journal.dropped + 1);
    assert_eq!(
        (journal.entries[0].request.text.len(), journal.entries[0].request.size),
        (journal::MAX_BODY, large.len())
    );
}

#[tokio::test]
async fn the_journal_keeps_as_many_entries_as_it_is_told_also_after_a_reset() {
    let mock = Mock::builder().journal_entries(2).build();
    mock.listen("127.0.0.1:0").await.unwrap();
    mock.reset().unwrap();
    for path in ["/a", "/b", "/c"] {
        reqwest::get(mock.url(path)).await.unwrap();
    }
    let journal = mock.journal();
    assert_eq!(Vec::from_iter(journal.entries.iter().map(|entry| &*entry.url)), ["/b", "/c"]);
    assert_eq!(journal.dropped, 1);
}
