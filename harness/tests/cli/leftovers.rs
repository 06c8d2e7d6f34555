//! However a run ends, no process and no temporary folder stays behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Desk;

/// Only ends a test that would otherwise never end.
const GIVE_UP: Duration = Duration::from_mins(1);

/// Every process of a run has the desk's `tmp` in its environment or among its arguments.
fn leftovers(desk: &Desk) -> Vec<String> {
    let tmp = desk.path("tmp");
    let names = |folder| fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path());
    let processes = names("/proc".into()).filter(|process| {
        let text =
            |file| String::from_utf8_lossy(&fs::read(process.join(file)).unwrap_or_default()).into_owned();
        (text("environ") + &text("cmdline")).contains(tmp.to_str().unwrap())
    });
    processes.chain(names(tmp.clone())).map(|path| path.display().to_string()).collect()
}

/// The system takes a moment to end a killed process.
fn assert_all_gone(desk: &Desk) {
    let began = Instant::now();
    while !leftovers(desk).is_empty() {
        assert!(began.elapsed() < GIVE_UP, "{:?}", leftovers(desk));
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Sends the signal once the first scenario has its verdict, and gives the exit code.
fn interrupt(desk: &Desk, signal: &str) -> Option<i32> {
    let args = ["run", "--only", "sync/reconnect", "--repeat", "1000", "-j1"];
    let mut harness = desk.command(&args).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(harness.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("passed")));
    assert!(leftovers(desk).len() > 3, "the search finds a running browser");
    let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {}", harness.id())]).status();
    assert!(kill.unwrap().success());
    lines.for_each(drop);
    harness.wait().unwrap().code()
}

#[test]
fn after_a_whole_run() {
    let desk = Desk::new();
    desk.harness(&["run", "--only", "crash/killed"]).exits(0);
    assert_all_gone(&desk);
}

#[test]
fn after_ctrl_c_or_a_request_to_end() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        assert_eq!(interrupt(&desk, signal), Some(3));
        assert_all_gone(&desk);
        assert_eq!(desk.report()["exit_code"], 3);
        assert_eq!(desk.verdict("sync.reconnect"), "passed");
    }
}

#[test]
fn after_kill_9() {
    let desk = Desk::new();
    assert_eq!(interrupt(&desk, "KILL"), None);
    assert_all_gone(&desk);
    assert!(!desk.path("wls-report/report.json").exists());
}
