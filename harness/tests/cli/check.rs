//! `wls-harness check`.

use crate::support::{Desk, project};

#[test]
fn a_refusal_says_which_files_are_read() {
    let patch = project("fixtures/mutants/never-dirty.yaml");
    Desk::new().harness(&["check", &patch]).exits(2).says("reads scenarios and profiles");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_among_the_scenarios_is_named_with_its_cause() {
    let desk = Desk::new();
    desk.write("days/notes.txt", "");
    std::os::unix::fs::symlink("gone.yaml", desk.path("days/link.yaml")).unwrap();
    desk.harness(&["check", "days"]).exits(2).says("link.yaml: No such file");
}
