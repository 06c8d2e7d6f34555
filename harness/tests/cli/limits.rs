//! Each limit of `docs/limits.md` on a file, tried under a cap on memory and on processor time.
#![cfg(unix)]

use std::io::{BufWriter, Write};
use std::process::Command;

use serde_json::Value;

use crate::support::{Desk, Ran, recording};

const HEAD: &str = "version: 1\ntitle: t\n";
const LOGIN: &str = "steps:\n  - login: uwb\n";

/// The time is generous, for a build without optimisation. Unchecked, most of these files would take hours.
fn capped(desk: &Desk, mebibytes: u32, args: &[&str]) -> Ran {
    let script = format!("ulimit -d {} && ulimit -t 60 && exec \"$@\"", mebibytes << 10);
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_wls-harness")]).args(args);
    command.current_dir(desk.path("")).env_remove("WLS_CLIENT").output().unwrap().into()
}

#[track_caller]
fn refuses(desk: &Desk, scenario: &str, cause: &str) {
    capped(desk.write("s.yaml", format!("{HEAD}{scenario}")), 256, &["check", "s.yaml"]).exits(2).says(cause);
}

fn saving(value: &str) -> String {
    format!("{LOGIN}  - save: {{ resource: wahlvorstand, value: {value} }}\n")
}

fn cases(count: usize) -> String {
    (0..count).fold("cases:\n".into(), |table, name| table + &format!("  - name: c{name}\n"))
}

#[test]
fn a_huge_file_is_not_read() {
    let desk = Desk::new();
    desk.write("s.yaml", format!("{HEAD}{LOGIN}"));
    std::fs::File::create(desk.path("huge")).unwrap().set_len(50 << 30).unwrap();
    for args in [&["check", "huge"][..], &["check", "s.yaml", "--election", "./huge"], &["import", "huge"]] {
        capped(&desk, 64, args).exits(2).says("larger than the limit");
    }
    refuses(&desk, &format!("{LOGIN}  - include: huge"), "larger than the limit of 4 MiB");
}

#[test]
fn nesting_and_aliases_are_bounded() {
    let desk = Desk::new();
    refuses(&desk, &saving(&format!("{}{}", "[".repeat(40), "]".repeat(40))), "at most 32 levels");
    refuses(&desk, &saving(&"[".repeat(1_000_000)), "s.yaml:5:");
    let laughs: String =
        (1..12).map(|n| format!(", &a{n} [{}]", format!("*a{}, ", n - 1).repeat(10))).collect();
    refuses(&desk, &saving(&format!("[&a0 x{laughs}]")), "100000 values from aliases");
    let echoes = format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(40_000));
    refuses(&desk, &saving(&echoes), "16 MiB of text");
}

#[test]
fn includes_and_cases_cannot_multiply_a_scenario() {
    let desk = Desk::new();
    desk.write("_self.yaml", "- include: _self.yaml");
    refuses(&desk, &format!("{LOGIN}  - include: _self.yaml"), "does a file include itself?");
    refuses(&desk, &format!("{}{LOGIN}", cases(501)), "at most 500 cases");

    desk.write("_many.yaml", format!("[{}]", "sync,".repeat(10_000)));
    refuses(&desk, &format!("{}{LOGIN}  - include: _many.yaml", cases(500)), "at most 100000 steps");
    desk.write("_long.yaml", format!("[]{}", " ".repeat(3 << 20)));
    refuses(&desk, &format!("{LOGIN}{}", "  - include: _long.yaml\n".repeat(1000)), "at most 16 MiB of text");

    let wide = format!("cases: [{{ name: a, x: {} }}]\n", "x".repeat(100_000));
    refuses(
        &desk,
        &(wide + &saving(&format!("[{}]", "$x,".repeat(10_000)))),
        "filled in, the file is larger",
    );
}

#[test]
fn an_election_cannot_multiply_its_users() {
    let desk = Desk::new();
    desk.write("s.yaml", format!("{HEAD}{LOGIN}"));
    let district = |user: &str, teams: usize| {
        format!("districts: [{{ user: {user}, kind: UWB, number: '1', teams: [{}] }}]", "B,".repeat(teams))
    };
    for (districts, cause) in [
        ("generate: { uwb: 4000000000 }".into(), "limit of 20000"),
        (district("uwb", 50_000), "limit of 50000"),
        (district(&"u".repeat(101), 1), "at most 100 characters"),
    ] {
        desk.write(
            "e.yaml",
            format!("version: 1\ndate: 2026-03-08\nelections: [{{ kind: OBW }}]\n{districts}"),
        );
        capped(&desk, 256, &["check", "s.yaml", "--election", "e.yaml"]).exits(2).says(cause);
    }
}

#[test]
fn a_recording_is_read_in_less_memory_than_its_size() {
    let (desk, har) = (Desk::new(), recording("chromium.har"));
    let expected = desk.write("small.har", &har).harness(&["import", "small.har"]).text;
    let har: Value = serde_json::from_str(&har).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    let mut script =
        entries.iter().find(|it| it["request"]["url"].as_str().unwrap().ends_with(".js")).unwrap().clone();
    script["response"]["content"]["text"] = "x".repeat(1 << 20).into();
    let (script, mut file) =
        (script.to_string(), BufWriter::new(std::fs::File::create(desk.path("large.har")).unwrap()));
    write!(file, r#"{{"log": {{"entries": ["#).unwrap();
    (0..32).for_each(|_| write!(file, "{script},").unwrap());
    write!(file, "{}}}}}", &serde_json::to_string(entries).unwrap()[1..]).unwrap();
    drop(file);
    assert_eq!(capped(&desk, 24, &["import", "large.har"]).exits(0).text, expected);

    desk.write("deep.har", format!(r#"{{"other": {}"#, "[".repeat(1_000_000)));
    capped(&desk, 24, &["import", "deep.har"]).exits(2).says("breaks off");
}
