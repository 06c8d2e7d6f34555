//! `wls-harness init` on clients that are built in different ways. `npm run build:clients` must have run.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::clients::run;
use crate::support::{Desk, project};

#[test]
fn the_reference_clients_profile_runs_as_it_is() {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference/app", "client/app");
    desk.harness(&["init", "client"]).exits(0).says("Nothing is left open");
    assert!(desk.read("profile.yaml").contains("serve: ./client/app"));
    run(&desk, ".", &["send/failure[503]", "send/progress[niederschrift]", "sync/indicator[fails]"]).exits(0);
    assert_eq!(desk.verdict("store.fields"), "passed");
}

#[test]
fn the_workbox_clients_cache_and_queue_are_found_at_its_url() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let files = wls_mock::client::folder(project("fixtures/clients/workbox/dist"));
    runtime.spawn(axum::serve(listener, files).into_future());

    let desk = Desk::new();
    let init = desk.harness(&["init", &url]);
    init.exits(0).says("sync.indicator is not verified");
    run(&desk, ".", &["sync/reconnect"]).exits(1);
    let verdicts = ["init.preload", "write.dirty", "sync.reconnect", "sync.clean"].map(|id| desk.verdict(id));
    assert_eq!(verdicts, ["passed", "passed", "passed", "failed"]);
}

#[test]
fn a_client_that_is_unlike_the_concepts_example_in_everything_is_worked_out() {
    let desk = Desk::new();
    desk.copy("fixtures/clients/plain/dist", "dist");
    let page = desk.read("dist/index.html");
    let script = page.split('"').find_map(|part| part.strip_prefix("/wls/").filter(|it| it.ends_with(".js")));
    let digest = BASE64_STANDARD.encode(Sha256::digest(desk.read(&format!("dist/{}", script.unwrap()))));
    desk.edit("dist/index.html", "<script ", &format!("<script integrity=\"sha256-{digest}\" "));

    desk.harness(&["init", "dist"]).exits(0).says("actions.print-niederschrift: no button did it");
    let keys = |text: &str| wls_mock::yaml::parse::<serde_json::Value>(text, "profile").unwrap();
    let mut kept = keys(&std::fs::read_to_string(project("fixtures/clients/plain/profile.yaml")).unwrap());
    kept.as_object_mut().unwrap().remove("expected");
    assert_eq!(keys(&desk.read("profile.yaml")), kept);
}

#[test]
fn what_cannot_be_tried_out_leaves_no_profile_and_replaces_none() {
    let desk = Desk::new();
    desk.write("site/index.html", "<p>No worker").write("empty/notes.txt", "").write("mine.yaml", "mine");
    desk.harness(&["init", "empty"]).exits(2).says("no index.html");
    desk.harness(&["init", "missing"]).exits(2).says("missing");
    desk.harness(&["init", "site", "--output", "mine.yaml"]).exits(2).says("--force");
    desk.harness(&["init", "site", "--output", "mine.yaml", "--force"])
        .exits(3)
        .says("no active service worker");
    assert_eq!(desk.read("mine.yaml"), "mine");
}
