//! A browser process that hardly gets the processor makes a run slower, and changes nothing else.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Desk, processes_below};

/// Stops the process for most of the time, until it is gone.
const STALL: &str = "while kill -STOP $0; do sleep 0.012; kill -CONT $0; sleep 0.002; done 2>/dev/null";

fn assert_unmoved_by_stalls_of(mark: &str, selection: &[&str]) {
    let desk = Desk::new();
    let args = [&["run", "-j1"], selection].concat();
    let mut run = desk.command(&args).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    let stall = |process: u32| Command::new("sh").args(["-c", STALL, &process.to_string()]).spawn().unwrap();
    let stalls: Vec<_> = processes_below(run.id(), &[mark]).into_iter().map(stall).collect();
    assert!(!stalls.is_empty());

    let rest: Vec<_> = lines.collect();
    assert!(run.wait().unwrap().success(), "{first}\n{}", rest.join("\n"));
    for mut stall in stalls {
        stall.wait().unwrap();
    }
}

/// That process answers `skipWaiting()`, during which nothing else stirs.
#[test]
fn the_browsers_main_process() {
    assert_unmoved_by_stalls_of("--remote-debugging-port", &["--only", "store/entry", "--repeat", "8"]);
}

#[test]
#[ignore = "slow"]
fn each_process_in_races_and_updates() {
    let scenarios =
        ["race/", "crash/update", "crash/worker-stopped", "crash/forced-reload", "init/other-user"];
    for mark in ["--remote-debugging-port", "NetworkService", "--type=renderer"] {
        assert_unmoved_by_stalls_of(mark, &scenarios.map(|name| ["--only", name]).concat());
    }
}
