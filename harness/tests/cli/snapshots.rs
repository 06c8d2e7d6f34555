//! Snapshots of IndexedDB: a difference, the file that it leaves, and accepting it.

use crate::support::Desk;

const ACCEPTED: &str = "client/snapshots/sync__reconnect.saved-offline.snap";

#[test]
fn a_difference_fails_until_it_is_accepted() {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference", "client");
    desk.edit("client/app/shared/store.js", "dirty: true,", "dirty: true, attempts: 0,");
    let (before, pending) = (desk.read(ACCEPTED), format!("{ACCEPTED}.new"));
    let run = ["run", "--client", "client", "--only", "sync/reconnect"];

    desk.harness(&run).exits(1).says(&format!("seen  the store as in {pending}")).says("+    attempts: 0");
    assert_eq!(desk.read(ACCEPTED), before);
    let new = desk.read(&pending);

    desk.harness(&[&run[..], &["--update-snapshots"]].concat()).exits(0);
    assert_eq!(desk.read(ACCEPTED), new);
    assert!(!desk.path(&pending).exists());
    let snapshot = insta::Snapshot::from_file(&desk.path(ACCEPTED)).unwrap();
    assert!(snapshot.as_text().unwrap().to_string().contains("attempts"));

    // As a checkout on Windows has it.
    desk.write(ACCEPTED, new.replace('\n', "\r\n")).harness(&run).exits(0);
}
