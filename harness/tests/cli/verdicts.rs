//! A broken client fails, and the message is enough to find the fault.

use crate::support::{Desk, project};

fn run_mutant(desk: &Desk, mutant: &str, scenario: &str) -> crate::support::Ran {
    desk.harness(&[
        "run",
        "--only",
        scenario,
        "--patch",
        &project(&format!("fixtures/mutants/{mutant}.yaml")),
    ])
}

#[test]
fn the_built_in_client_passes_in_an_empty_folder() {
    let desk = Desk::new();
    desk.harness(&["run", "--only", "sync/reconnect"]).exits(0).says("passed  sync/reconnect");
    assert_eq!(desk.verdict("sync.reconnect"), "passed");
    assert_eq!(desk.verdict("safe.crash"), "not-verified");
}

#[test]
fn a_client_that_never_sets_dirty_fails() {
    run_mutant(&Desk::new(), "never-dirty", "sync/reconnect")
        .exits(1)
        .says("FAILED  write.dirty")
        .says("at  scenarios/sync/reconnect.yaml:8")
        .says("expected  the eroeffnungsuhrzeit saved at line 8 is stored dirty")
        .says("seen  the store holds the eroeffnungsuhrzeit saved at line 8, clean");
}

#[test]
fn a_client_that_syncs_newest_first_fails() {
    run_mutant(&Desk::new(), "newest-first", "sync/order")
        .exits(1)
        .says("FAILED  sync.order")
        .says("at  scenarios/sync/order.yaml:12")
        .says("goes out before the waehlerverzeichnis saved at line 10")
        .says("seen  the later save did not wait its turn");
}

#[test]
fn a_client_that_clears_its_store_at_logout_fails() {
    run_mutant(&Desk::new(), "logout-clears-store", "logout/failed-sync")
        .exits(1)
        .says("FAILED  logout.keeps")
        .says("FAILED  safe.no-lost-write")
        .says("at  scenarios/logout/failed-sync.yaml:")
        .says("seen  the backend ends up with nothing");
}

#[test]
fn a_client_without_a_worker_gets_one_reason_and_no_further_scenario() {
    let desk = Desk::new();
    desk.harness(&["run", "-j1", "--patch", &project("fixtures/mutants/no-worker.yaml")])
        .exits(1)
        .says("service worker");
    let report = desk.report();
    let played = report["scenarios"].as_array().unwrap().iter().filter(|it| !it["history"].is_null());
    assert_eq!(played.count(), 1);
}

#[test]
fn a_fault_that_never_fires_gives_no_verdict() {
    let scenario = "version: 1\ntitle: Idle fault\nsteps:\n  - login: uwb\n  \
                    - fault: { resource: ergebnisse, method: POST, effect: { status: 503 } }\n";
    Desk::new()
        .write("idle.yaml", scenario)
        .harness(&["run", "idle.yaml"])
        .exits(3)
        .says("not verified  idle");
}

#[test]
fn a_misspelt_step_is_refused_with_its_line_and_a_suggestion() {
    let desk = Desk::new();
    desk.write("typo.yaml", "version: 1\ntitle: A typo\nsteps:\n  - login: uwb\n  - netwrok: offline\n");
    desk.harness(&["run", "typo.yaml"])
        .exits(2)
        .says("typo.yaml")
        .says(":5")
        .says("id you mean")
        .says("network");
    assert!(!desk.path("wls-report").exists());
}
