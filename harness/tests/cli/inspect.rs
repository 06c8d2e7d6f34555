//! `inspect`, on profiles that a real browser has just written. `WLS_BROWSER` picks the browser.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use serde_json::{Value, json};
use wls_harness::browser::{Brand, Browser, Options, Programs};
use wls_mock::{Election, Mock};

use crate::support::{Desk, project};

const OPENING: &str = "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/wbz-0101-obw";
const CLOSING: &str =
    "/api/wahlvorbereitung-service/businessActions/urnenwahlSchliessungsUhrzeit/wbz-0101-obw";

/// Works in a browser, pulls the plug, and leaves the profile in the folder `notebook`.
async fn notebook_after(work: impl AsyncFnOnce(&Browser)) -> Desk {
    let browser = std::env::var("WLS_BROWSER").ok().map(|name| Brand::from_str(&name, true).unwrap());
    let options = Options { browser, ..Options::default() };
    let programs = Programs::find(&options, env!("CARGO_BIN_EXE_wls-harness").into()).await.unwrap();
    let mut profile = PathBuf::new();
    let note_place = |path: &std::path::Path| {
        profile = path.to_owned();
        Ok(())
    };
    let mut browser = Browser::launch_on(&programs, None, note_place).await.unwrap();
    work(&browser).await;
    browser.kill().await;
    let desk = Desk::new();
    desk.copy(profile.to_str().unwrap(), "notebook");
    browser.close().await;
    desk
}

async fn in_page(browser: &Browser, expression: &str) -> Value {
    browser.execute(&format!("return {expression}"), Vec::new()).await.unwrap()
}

fn files(desk: &Desk) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths =
        walkdir::WalkDir::new(desk.path("notebook")).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}

fn export(desk: &Desk, name: &str) -> Vec<Value> {
    desk.json(name)["unsent"].as_array().unwrap().clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn what_was_saved_offline_is_found_and_neither_notebook_nor_backend_is_touched() {
    let client = wls_mock::client::folder(project("fixtures/clients/reference/app"));
    let mock = Mock::builder().as_user(Election::builtin().user("uwb").unwrap()).client(client).build();
    mock.listen("127.0.0.1:0").await.unwrap();
    let value = json!({ "schliessungsuhrzeit": "2026-03-08T18:02:00" });
    let desk = notebook_after(async |browser| {
        let session = browser.session().unwrap();
        session.goto(&mock.url("/")).await.unwrap();
        let is_ready = "return navigator.serviceWorker.controller && document.querySelector('#home')?.checkVisibility()";
        let ready = async {
            while !browser.execute(is_ready, Vec::new()).await.is_ok_and(|ready| ready == true) {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::time::timeout(Duration::from_mins(1), ready).await.unwrap();
        let sent = json!({ "eroeffnungsuhrzeit": "2026-03-08T08:01:00" });
        for (network, url, body) in [("online", OPENING, &sent), ("offline", CLOSING, &value)] {
            mock.set_network(network).unwrap();
            let save = format!("fetch('{url}', {{ method: 'POST', body: '{body}', headers: {{ 'content-type': 'application/json' }} }})");
            assert_eq!(in_page(browser, &format!("{save}.then((answer) => answer.ok)")).await, true);
        }
    })
    .await;
    mock.reset().unwrap();

    let before = files(&desk);
    desk.harness(&["inspect", "notebook", "--export", "unsent.json"]).exits(0).says(": 1 of ").says(CLOSING);
    let [entry] = &export(&desk, "unsent.json")[..] else { panic!("not one entry") };
    assert_eq!(
        [&entry["origin"], &entry["url"], &entry["data"]],
        [&json!(mock.url("")), &json!(CLOSING), &value]
    );
    assert!(before == files(&desk), "the notebook's files have changed");
    assert_eq!(mock.journal().entries.len(), 0);
    assert_eq!(std::fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

/// As the model client stores them: under absolute URLs, and encrypted with the PIN 12345678.
const STORE_ENCRYPTED: &str = r#"new Promise((resolve) => {
    const request = indexedDB.open("wahldb");
    request.onupgradeneeded = () => {
        const store = request.result.createObjectStore("wahlstore");
        const data = Uint8Array.fromHex("57aab2bfd7f2c1b43805d0ce6f7c8eef7cddccd2c9da24").buffer;
        store.put("erika", "owner");
        store.put({ data, httpStatus: 200 }, `${origin}/api/read`);
        store.put({ data, dirty: false, timestamp: 1772989200000 }, `${origin}/api/sent`);
        store.put({ data, dirty: true, timestamp: 1772989320000 }, `${origin}/api/a-later`);
        store.put({ data, dirty: true, timestamp: 1772989260000 }, `${origin}/api/b-earlier`);
    };
    request.onsuccess = () => resolve(true);
})"#;

#[tokio::test]
async fn encrypted_entries_of_an_https_origin_are_listed_without_the_pin_and_read_with_it() {
    let desk = notebook_after(async |browser| {
        browser.impersonate("https://wls.example").await.unwrap();
        browser.execute("return window.eval(arguments[0])", vec![STORE_ENCRYPTED.into()]).await.unwrap();
        browser.impersonate("https://other.example:8443").await.unwrap();
        in_page(
            browser,
            "new Promise((resolve) => { indexedDB.open('mail').onsuccess = () => resolve(true) })",
        )
        .await;
    })
    .await;
    let model = project("fixtures/clients/model");
    let inspect =
        |more: &[&str]| desk.harness(&[&["inspect", "notebook", "--client", &model], more].concat());

    inspect(&["--pin", "12345678"]).exits(0).says(
        "https://wls.example: 2 of 4 entries unsent\n  \
         2026-03-08 18:01:00  /api/b-earlier\n      {\"a\":1}\n  2026-03-08 18:02:00  /api/a-later\n",
    );
    inspect(&["--pin", "1", "-o", "sealed.json"])
        .exits(3)
        .says("2 of 4 entries unsent")
        .says("2 could not be decoded");
    assert_eq!(
        export(&desk, "sealed.json")[0]["record"]["data"]["$bytes"],
        "V6qyv9fywbQ4BdDOb3yO73zdzNLJ2iQ="
    );
    inspect(&["--origin", "other.example:8443"])
        .exits(2)
        .says("nothing is known")
        .says("other.example:8443: mail");
    inspect(&["--origin", "https://wls.exampel"]).exits(2).says("did you mean `https://wls.example`?");
}

#[test]
fn a_folder_with_no_profile_or_several_is_refused() {
    let desk = Desk::new();
    desk.harness(&["inspect", "."]).exits(2).says("there is no browser profile");
    desk.write("User Data/Default/IndexedDB/https_wls.example_0.indexeddb.leveldb/CURRENT", "");
    desk.write("Profiles/a1.default/storage/default/https+++wls.example/idb/1.sqlite", "");
    desk.harness(&["inspect", "."])
        .exits(2)
        .says("several browser profiles")
        .says("a1.default")
        .says("Default");
}
