use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;
use wls_harness::history::{History, RunInfo};
use wls_harness::report::{Folder, Options, Summary, rebuild};

use crate::sample::{looking, read, report, report_json, run};

fn one_scenario(dir: &Path, run: &RunInfo, met: bool) -> PathBuf {
    report(dir, run, &[(looking(&run.planned[0], met), &[])], &Options::default());
    dir.to_owned()
}

fn shard(number: u32, name: &str) -> RunInfo {
    RunInfo { shard: Some((number, 2)), ..run(&[name]) }
}

fn again(sources: &[&Path], target: &Path) -> Result<Summary, String> {
    let sources: Vec<_> = sources.iter().map(|dir| dir.to_path_buf()).collect();
    rebuild(&sources, target, &Options::default())
        .map(|(summary, _)| summary)
        .map_err(|error| error.to_string())
}

fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

#[test]
fn a_new_run_removes_the_last_one_and_nothing_else() {
    let dir = tempdir().unwrap();
    let dir = one_scenario(dir.path(), &run(&["a"]), true);
    assert_eq!(
        names(&dir),
        ["histories", "junit.xml", "report.html", "report.json", "run.json", "summary.md"]
    );
    fs::write(dir.join("notes.txt"), "mine").unwrap();
    fs::write(dir.join("histories/notes.json"), "mine").unwrap();

    let _folder = Folder::begin(&dir, &run(&["b"])).unwrap();
    assert_eq!(names(&dir), ["histories", "notes.txt", "run.json"]);
    assert_eq!(names(&dir.join("histories")), ["notes.json"]);
}

#[test]
fn a_folder_that_is_foreign_busy_or_unwritable_is_refused() {
    let dir = tempdir().unwrap();
    let refusal = |dir: &Path| Folder::begin(dir, &run(&[])).unwrap_err().to_string();
    fs::write(dir.path().join("summary.md"), "mine").unwrap();
    assert!(refusal(dir.path()).contains("summary.md is not from an earlier run"));
    assert_eq!(read(dir.path(), "summary.md"), "mine");
    assert!(refusal(&dir.path().join("summary.md/below")).starts_with("cannot write"));

    let busy = dir.path().join("busy");
    let first = Folder::begin(&busy, &run(&["first"])).unwrap();
    assert!(refusal(&busy).starts_with("another run is writing"));
    assert!(read(&busy, "run.json").contains("first"));
    drop(first);
}

#[test]
fn repeats_and_awkward_names_each_keep_their_history() {
    let dir = tempdir().unwrap();
    let long = "ü".repeat(300);
    let planned = ["a/b", "a/b", "A-b", "../../up", &long];
    let history = |(took, name)| (History { took, ..looking(name, took != 1) }, &[][..]);
    let histories: Vec<_> = (0..).zip(planned).map(history).collect();
    report(dir.path(), &run(&planned), &histories, &Options::default());

    assert_eq!(names(&dir.path().join("histories")).len(), planned.len());
    for scenario in report_json(dir.path())["scenarios"].as_array().unwrap() {
        let saved: History =
            serde_json::from_str(&read(dir.path(), scenario["history"].as_str().unwrap())).unwrap();
        assert_eq!(scenario["took_ms"], saved.took);
    }
}

#[test]
fn repeats_of_equal_length_and_duration_each_keep_their_history() {
    let dir = tempdir().unwrap();
    let repeats = [false, true].map(|met| (looking("a", met), &[][..]));
    report(dir.path(), &run(&["a", "a"]), &repeats, &Options::default());
    let assert_own_histories = || {
        for scenario in report_json(dir.path())["scenarios"].as_array().unwrap() {
            let history = read(dir.path(), scenario["history"].as_str().unwrap());
            assert_eq!(history.contains(r#""met":true"#), scenario["verdict"] == "passed");
        }
    };
    assert_own_histories();
    again(&[dir.path()], dir.path()).unwrap();
    assert_own_histories();
}

#[test]
fn a_saved_run_is_judged_again_in_place() {
    let dir = tempdir().unwrap();
    let dir = one_scenario(dir.path(), &run(&["a", "interrupted"]), false);
    fs::remove_file(dir.join("report.json")).unwrap();
    fs::write(dir.join("run.json"), format!("\u{feff}{}", read(&dir, "run.json").replace('\n', "\r\n")))
        .unwrap();

    assert_eq!(again(&[&dir], &dir).unwrap().exit_code(), 1);
    let scenarios = &report_json(&dir)["scenarios"];
    assert_eq!([&scenarios[0]["verdict"], &scenarios[1]["verdict"]], ["failed", "not-verified"]);
    assert_eq!(scenarios[0]["history"], "histories/a.history.json");
}

#[test]
fn damaged_and_newer_files_are_named() {
    let dir = tempdir().unwrap();
    assert!(again(&[dir.path()], dir.path()).unwrap_err().contains("run.json"));
    let dir = one_scenario(dir.path(), &run(&["a"]), true);
    for (content, complaint) in
        [("{\"version\": 1, \"scen", "is damaged"), ("{\"version\": 99}", "has format version 99")]
    {
        fs::write(dir.join("histories/a.history.json"), content).unwrap();
        assert!(again(&[&dir], &dir).unwrap_err().contains(&format!("a.history.json {complaint}")));
    }
}

#[test]
fn shards_merge_into_a_whole_run() {
    let dir = tempdir().unwrap();
    let first = one_scenario(&dir.path().join("1"), &shard(1, "a"), true);
    let second = one_scenario(&dir.path().join("2"), &shard(2, "b"), false);
    assert_eq!(report_json(&first)["partial"][0], "shard 1/2");

    let merged = dir.path().join("merged");
    assert_eq!(again(&[&second, &first], &merged).unwrap().exit_code(), 1);
    let json = report_json(&merged);
    assert_eq!([&json["scenarios"][0]["name"], &json["scenarios"][1]["name"]], ["a", "b"]);
    assert_eq!(json["partial"], serde_json::json!([]));
    again(&[&merged], &merged).unwrap();
    assert_eq!(report_json(&merged), json);
}

#[test]
fn shards_that_are_missing_doubled_or_of_another_run_are_refused() {
    let dir = tempdir().unwrap();
    let (merged, second) = (dir.path().join("merged"), dir.path().join("2"));
    let first = one_scenario(&dir.path().join("1"), &shard(1, "a"), true);
    assert!(again(&[&first], &merged).unwrap_err().contains("shard 2/2 is missing"));
    assert!(again(&[&first, &first], &merged).unwrap_err().contains("each hold shard 1/2"));
    assert!(again(&[dir.path()], &merged).unwrap_err().ends_with(dir.path().join("*").to_str().unwrap()));

    for (what, other) in [
        ("the client's files", RunInfo { client_digest: Some("other".into()), ..shard(2, "b") }),
        ("the profile", RunInfo { profile_digest: "other".into(), ..shard(2, "b") }),
        ("the selected scenarios", RunInfo { suite_digest: "other".into(), ..shard(2, "b") }),
        ("the browser", RunInfo { browser: "firefox".into(), ..shard(2, "b") }),
        ("the seed", RunInfo { seed: 7, ..shard(2, "b") }),
        ("the number of shards", RunInfo { shard: Some((2, 3)), ..shard(2, "b") }),
    ] {
        one_scenario(&second, &other, true);
        let refusal = again(&[&first, &second], &merged).unwrap_err();
        assert!(refusal.contains(&format!("differ in {what}:")), "{refusal}");
        assert!(!refusal.contains("b3b3b3b3"), "a digest tells nothing: {refusal}");
    }
    assert!(!merged.exists());

    one_scenario(&second, &shard(2, "b"), true);
    assert!(again(&[&first, &second], &first).unwrap_err().contains("is one of the parts"));
    assert_eq!(names(&first.join("histories")), ["a.history.json"]);
}
