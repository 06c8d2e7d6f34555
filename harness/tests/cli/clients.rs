//! Profiles of clients that are built in different ways. `scripts/clients` runs the whole suite on them.

use crate::support::{Desk, Ran, project};

pub fn run(desk: &Desk, client: &str, scenarios: &[&str]) -> Ran {
    let only = scenarios.iter().flat_map(|scenario| ["--only", scenario]);
    desk.harness(&["run", "--jobs", "1", "--client", client].into_iter().chain(only).collect::<Vec<_>>())
}

/// The run must show all of the profile's expected shortfalls in these scenarios, and no other.
fn assert_as_expected(client: &str, scenarios: &[&str], passed: &[&str], failed: &[&str]) {
    let desk = Desk::new();
    run(&desk, &project(&format!("fixtures/clients/{client}")), scenarios).exits(0);
    for scenario in desk.report()["scenarios"].as_array().unwrap() {
        assert_eq!(scenario["unexpected_passes"], serde_json::json!([]));
    }
    for (ids, verdict) in [(passed, "passed"), (failed, "failed")] {
        ids.iter().for_each(|id| assert_eq!(desk.verdict(id), verdict, "{id}"));
    }
}

#[test]
fn the_model_is_decrypted_worked_and_found_out() {
    assert_as_expected(
        "model",
        &["send/failure[503]", "race/save-during-sync[fails]", "silence/dead-line"],
        &["offline-first.miss", "write.online", "write.dirty", "safe.print-current", "safe.send-honest"],
        &["store.fields", "safe.write-during-sync", "safe.no-lost-write", "safe.no-hang"],
    );
}

#[test]
fn the_workbox_client_loses_a_write_whose_resend_gets_an_error() {
    assert_as_expected(
        "workbox",
        &["crash/worker-stopped", "sync/failure[first-500]"],
        &["write.masked", "write.dirty", "safe.crash", "sync.order"],
        &["sync.failure", "safe.no-lost-write"],
    );
}

#[test]
fn the_plain_client_is_blamed_for_its_first_visit_and_not_for_its_ways() {
    assert_as_expected(
        "plain",
        // Its owner is in localStorage, and its resends have a header and a content type of their own.
        &[
            "init/preload[uwb]",
            "crash/killed",
            "write/clean-dirty-clean",
            "sync/entry-without-body",
            "sync/indicator[succeeds]",
        ],
        &[
            "store.fields",
            "write.masked",
            "write.dirty",
            "sync.indicator",
            "safe.crash",
            "safe.no-lost-write",
        ],
        &["init.preload"],
    );
}

#[test]
fn the_real_clients_profile_is_valid() {
    let desk = Desk::new();
    for file in ["wls-gui/profile.yaml", "model/decode.js"] {
        desk.write(file, std::fs::read(project(&format!("fixtures/clients/{file}"))).unwrap());
    }
    desk.harness(&["check", "wls-gui"]).exits(2).says("is the client built?");
    desk.write("wls-gui/dist/index.html", "").harness(&["check", "wls-gui"]).exits(0);
}

const FIRST_PAGE: &str =
    r#"<!doctype html><h1>Postbox</h1><script>navigator.serviceWorker.register("worker.js")</script>"#;

const FORM_PAGE: &str = r#"<!doctype html><h1>Form</h1><input id="time"><input type="button" value="Save" onclick="
fetch('/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/' + location.search.slice(1), {
  method: 'POST',
  headers: { 'content-type': 'application/json', 'x-xsrf-token': document.cookie.split('=')[1] },
  body: JSON.stringify({ eroeffnungsuhrzeit: `2026-03-08T${time.value}:00` }),
})">"#;

/// Keeps a failed write as a blob, and leaves sending it to the browser's Background Sync.
const WORKER: &str = r#"
const settled = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
const opening = indexedDB.open("post");
opening.onupgradeneeded = () => opening.result.createObjectStore("box");
const database = settled(opening);
const box = async (ask) => settled(ask((await database).transaction("box", "readwrite").objectStore("box")));
onactivate = (event) => event.waitUntil(clients.claim());
addEventListener("fetch", (event) => event.request.method === "POST" && event.respondWith(fetch(event.request.clone()).catch(async () => {
  const { url, headers } = event.request;
  const letter = { url, headers: [...headers], body: await event.request.blob(), sent: 0, at: Date.now() };
  await box((store) => store.put(letter, url));
  await registration.sync.register(url);
  return new Response(null, { status: 202 });
})));
onsync = (event) => event.waitUntil(box((store) => store.get(event.tag)).then(async (letter) => {
  await fetch(letter.url, { method: "POST", headers: letter.headers, body: letter.body });
  await box((store) => store.put({ ...letter, sent: 1 }, letter.url));
}));
"#;

const PROFILE: &str = r##"version: 1
name: Postbox
serve: .
ready: h1
store: { database: post, name: box, fields: { data: body, clean: sent, timestamp: at } }
expected: [{ scenario: "*", requirement: init.preload, verdict: failed, reason: It only writes }]
actions:
  save-eroeffnungsuhrzeit:
    - goto: "/form.html?{hauptwahlbezirkID}"
    - type: { into: "#time", text: "{time}" }
    - click: { css: input, text: Save }
"##;

fn run_postbox(further_step: &str, steps: &str) -> (Desk, Ran) {
    let desk = Desk::new();
    desk.write("app/index.html", FIRST_PAGE).write("app/form.html", FORM_PAGE).write("app/worker.js", WORKER);
    desk.write("app/profile.yaml", format!("{PROFILE}{further_step}"));
    desk.write("day.yaml", format!("{{ version: 1, title: Day, steps: [login: uwb, {steps}] }}"));
    let ran = desk.harness(&["run", "day.yaml", "--client", "app"]);
    (desk, ran)
}

#[test]
fn a_form_on_a_page_of_its_own_a_blob_and_background_sync_are_followed() {
    let outage = "fault: { method: POST, times: 2, effect: reset }, save: eroeffnungsuhrzeit";
    let [unsent, sent] =
        ["not-at-backend", "at-backend"].map(|it| format!("expect: {{ {it}: [eroeffnungsuhrzeit] }}"));
    // The recipe waits for a success that the outage rules out. The second attempt comes after five minutes.
    let (desk, _) =
        run_postbox("    - wait-for: '#saved'", &format!("{outage}, wait: 3m, {unsent}, wait: 1m, {sent}"));
    assert_eq!(["write.masked", "write.dirty", "sync.clean"].map(|id| desk.verdict(id)), ["passed"; 3]);
    let problems = desk.report()["scenarios"][0]["problems"].take();
    assert!(problems.as_array().unwrap().iter().all(|problem| problem["subject"] != "expect"), "{problems}");
}

#[test]
fn a_recipe_that_does_not_fit_is_the_profiles_fault_with_its_line_and_a_screenshot() {
    let (desk, ran) = run_postbox("    - click: '#gone'", "save: eroeffnungsuhrzeit");
    ran.says("profile.yaml:12: in the action `save-eroeffnungsuhrzeit`, `#gone` did not appear");
    assert_eq!(desk.verdict("safe.no-lost-write"), "not-verified");
    let history =
        desk.read(&format!("wls-report/{}", desk.report()["scenarios"][0]["history"].as_str().unwrap()));
    assert!(history.contains("\"screenshot\":\"iVBOR"));
}
