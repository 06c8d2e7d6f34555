//! `wls-harness explore`, on the reference client and on mutants of it.

use serde_json::Value;

use crate::support::{Desk, project};

fn mutant(name: &str) -> String {
    project(&format!("fixtures/mutants/{name}.yaml"))
}

fn summary(desk: &Desk) -> Value {
    desk.json("wls-explore/explore.json")
}

#[test]
fn seeded_days_raise_no_alarm_on_the_reference_client() {
    let desk = Desk::new();
    desk.harness(&["explore", "--seed", "1", "--days", "2", "--shrink", "faults"])
        .exits(0)
        .says("2 days of seed 1");
    let summary = summary(&desk);
    assert_eq!(summary["judged"]["safe.no-lost-write"], 2);
    assert!(summary["situations"]["save with unsent entries"].as_u64() > Some(0), "{summary}");
}

#[test]
fn a_note_leads_to_a_short_scenario_that_fails_until_the_client_is_mended() {
    let (desk, mutant) = (Desk::new(), mutant("resend-dropped-on-500"));
    desk.write("note.csv", "17:38;offline\n17:40;save;ergebnisse\n17:41;online\n17:42;logout\n");
    desk.write("wls-explore/findings/mine.yaml", "# kept");
    desk.harness(&["import", "note.csv", "-o", "noted.yaml"]).exits(0);
    desk.harness(&["run", "noted.yaml", "--patch", &mutant]).exits(0);

    let finding = "wls-explore/findings/safe-no-lost-write.yaml";
    let search = ["explore", "--around", "note.csv", "--seed", "25", "--fail-fast", "--replays", "2", "-j1"];
    desk.harness(&[&search[..], &["--patch", &mutant]].concat())
        .exits(1)
        .says("safe.no-lost-write: down to ")
        .says(&format!("run {finding} --patch"));
    let found = &summary(&desk)["findings"][0];
    assert!(found["steps"].as_u64().unwrap() <= 5 && found["repeated"] == 2, "{found}");
    assert_eq!(desk.read("wls-explore/findings/mine.yaml"), "# kept");

    desk.harness(&["run", finding, "--patch", &mutant]).exits(1).says("safe.no-lost-write");
    desk.harness(&["run", finding]).exits(0);
}

#[test]
fn bad_input_is_refused_before_a_browser_starts() {
    let desk = Desk::new();
    desk.write("note.csv", "17:38;ofline\n");
    desk.harness(&["explore", "--around", "note.csv"]).exits(2).says("note.csv:1: unknown event");
    desk.harness(&["explore", "--only", "sync.ordre"]).exits(2).says("did you mean `sync.order`");
    desk.harness(&["explore", "--only", "sync", "--skip", "sync"]).exits(2).says("nothing to look for");
    desk.harness(&["explore", "--show", "0"]).exits(2).says("days count from 1");
    assert!(!desk.path("wls-explore").exists());
}
