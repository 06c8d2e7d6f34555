//! `wls-harness check`.

use crate::support::{Desk, project};

#[test]
fn a_refusal_says_which_files_are_read() {
    let patch = project("fixtures/mutants/never-dirty.yaml");
    Desk::new().harness(&["check", &patch]).exits(2).says("reads scenarios and profiles");
}
