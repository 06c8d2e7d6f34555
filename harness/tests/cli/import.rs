//! `import`, on what real browsers recorded of the evening in `scripts/record-har/main.js`.

use crate::support::{Desk, project, recording};

fn imported(content: impl AsRef<[u8]>) -> String {
    Desk::new().write("day.har", content).harness(&["import", "day.har"]).exits(0).text.clone()
}

#[test]
fn each_recording_gives_the_evening_that_was_played() {
    for name in ["chromium.har", "firefox.har", "chromium-journal.json"] {
        insta::assert_snapshot!(name, imported(recording(name)));
    }
}

#[test]
fn real_ids_are_mapped_and_nothing_private_is_carried_over() {
    let har = recording("chromium.har");
    let real = [
        ("uwb2", "erika.mustermann"),
        ("wbz-0102-obw", "3f1c9a52-7d10-4e0b-9b57-0c1f6a2d8e41"),
        ("wbz-0102-srw", "b8e4d7c0-52aa-4f3d-8c19-77e0d5a3c962"),
        ("wahl-obw", "e02b6f18-94c7-4a55-b3d2-5a9c81f0e7d3"),
        ("wahl-srw", "0a7d3e99-1b64-48c2-a0f5-c4d2b97e6153"),
        ("http://127.0.0.1", "https://wls.example"),
    ];
    let disguised = real.iter().fold(har.clone(), |har, (fixture, real)| har.replace(fixture, real));
    for secret in ["Geheimes-Kennwort", "SESSION=", "XSRF-TOKEN=", r#"\"pin\""#, "familienname"] {
        assert!(disguised.contains(secret), "{secret}");
    }
    assert_eq!(imported(disguised), imported(har).replace("uwb2", "uwb"));
}

#[test]
fn a_file_that_windows_has_saved_again_reads_the_same() {
    let har = recording("firefox.har");
    let windows = format!("\u{feff}{}", har.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = imported(har);
    assert_eq!([imported(windows), imported(utf16)], [expected.as_str(); 2]);
}

#[test]
fn the_imported_day_fails_a_client_that_loses_data_and_passes_one_that_does_not() {
    let desk = Desk::new();
    desk.write("day.har", recording("chromium.har"))
        .harness(&["import", "day.har", "-o", "day.yaml"])
        .exits(0);
    desk.harness(&["run", "day.yaml"]).exits(0);
    desk.harness(&["run", "day.yaml", "--patch", &project("fixtures/mutants/login-page-makes-clean.yaml")])
        .exits(1);
    assert_eq!(desk.verdict("safe.no-lost-write"), "failed");
    desk.harness(&["import", "day.har", "-o", "day.yaml"]).exits(2).says("day.yaml exists already");
}

#[test]
fn a_file_that_is_no_recording_is_refused_with_the_cause() {
    let desk = Desk::new();
    for (content, cause) in [
        ("", "the file is empty"),
        (&recording("firefox.har")[..5000], "breaks off at line"),
        ("PK\u{3}\u{4}", "unpack it"),
        ("{}", "neither a HAR file nor a mock's journal"),
        (r#"{"version": 2, "entries": []}"#, "version 1 only"),
        (r#"{"log": {"entries": [{"time": 1}]}}"#, "missing field `startedDateTime` at line 1"),
        (r#"{"log": {"entries": []}}"#, "none of its 0 requests is for the WLS API"),
    ] {
        desk.write("day.har", content).harness(&["import", "day.har"]).exits(2).says("day.har: ").says(cause);
    }
}

#[test]
fn the_scenario_is_as_readable_as_any_new_file() {
    let desk = Desk::new();
    desk.write("note.csv", "17:38;offline\n").harness(&["import", "note.csv", "-o", "day.yaml"]).exits(0);
    let [note, day] = ["note.csv", "day.yaml"].map(|name| desk.path(name).metadata().unwrap().permissions());
    assert_eq!(day, note);
}

#[test]
fn a_spreadsheet_is_to_be_saved_as_csv() {
    Desk::new()
        .write("note.XLSX", "PK")
        .harness(&["import", "note.XLSX"])
        .exits(2)
        .says("save the sheet as CSV");
}
