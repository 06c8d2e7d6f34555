//! A deployed release must really run, in each browser.

use crate::support::{Desk, project};

const BROWSERS: [&str; 2] = ["--browser=chromium", "--browser=firefox"];

fn desk_with_two_releases() -> Desk {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference", "client").copy("fixtures/clients/reference/app", "client/old");
    desk.edit("client/profile.yaml", "serve:", "previous: old\nserve:");
    desk
}

fn write_day(desk: &Desk, name: &str, deployment: &str) {
    let steps = format!(
        "[login: uwb, fault: {{method: POST, service: wahlvorbereitung, effect: {{gateway: 503}}}}, \
         save: {{resource: eroeffnungsuhrzeit, level: request}}, {deployment}]"
    );
    let head = "version: 1, title: T, verifies: [safe.no-lost-write], start: {release: previous}";
    desk.write(&format!("days/{name}.yaml"), format!("{{{head}, steps: {steps}}}"));
}

#[test]
fn a_release_that_loses_data_is_caught_even_if_no_page_was_open_at_its_deployment() {
    let desk = Desk::new();
    write_day(&desk, "open", "deploy, close-tab, login: uwb");
    write_day(&desk, "closed", "close-tab, deploy, login: uwb, reload");
    let (client, mutant) =
        (project("fixtures/clients/reference"), project("fixtures/mutants/update-recreates-store.yaml"));
    for browser in BROWSERS {
        desk.harness(&["run", "days", "--client", &client, browser]).exits(0);
        desk.harness(&["run", "days", "--client", &client, "--patch", &mutant, browser]).exits(1);
        for scenario in desk.report()["scenarios"].as_array().unwrap() {
            assert_eq!(scenario["judged"]["safe.no-lost-write"], "failed", "{browser} {}", scenario["name"]);
        }
    }
}

#[test]
fn a_release_whose_worker_cannot_be_installed_gets_no_pass() {
    for (file, old, new, cause) in [
        ("service-worker.js", "const RELEASE", "missing();\nconst RELEASE", "TypeError"),
        ("worker/shell.js", "\"style.css\",", "\"missing.css\",", "`install` event failed"),
    ] {
        let desk = desk_with_two_releases();
        desk.edit(&format!("client/app/{file}"), old, new);
        for browser in BROWSERS {
            let ran = desk.harness(&["run", "--client", "client", "--only=crash/update", browser]);
            ran.exits(3).says("did not install the new release's worker").says(cause);
        }
    }
}

#[test]
fn a_release_that_the_line_holds_up_is_not_blamed() {
    let desk = desk_with_two_releases();
    write_day(&desk, "offline", "network: offline, deploy");
    write_day(&desk, "slow", "fault: {traffic: files, effect: {delay: 1s}}, deploy");
    for browser in BROWSERS {
        desk.harness(&["run", "days", "--client", "client", browser]).exits(0);
    }
}
