//! `wls-harness list`.

use crate::support::{Desk, project};

#[test]
fn a_built_in_file_is_shown_by_any_name_that_a_user_meets() {
    let desk = Desk::new();
    for (name, file) in [
        ("sync/failure[503]", "sync/failure"),
        ("scenarios/sync/order.yaml:7", "sync/order"),
        ("../_three-unsent.yaml", "_three-unsent"),
        ("_evening.yaml", "day/_evening"),
    ] {
        let text = std::fs::read_to_string(project(&format!("scenarios/{file}.yaml"))).unwrap();
        assert_eq!(desk.harness(&["list", "--show", name]).exits(0).text.trim_end(), text.trim_end());
    }
    desk.harness(&["list", "--show", "sync/ordre"]).exits(2).says("did you mean `sync/order`");
}
