//! `--step`, `--pause-on-failure` and `--watch`, worked through the terminal's pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::{Desk, project};

const DAY: &str = "version: 1
title: A day
steps:
  - login: uwb
  - network: offline
  - save: eroeffnungsuhrzeit
  - include: _end.yaml
";
const PROMPT: &str = "Press Enter";
const WAITING: &str = "Waiting for changes";

struct Terminal {
    harness: Child,
    lines: Receiver<String>,
}

impl Terminal {
    fn start(desk: &Desk, args: &[&str]) -> Self {
        let (output, writer) = std::io::pipe().unwrap();
        let mut command = desk.command(args);
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { harness: command.spawn().unwrap(), lines }
    }

    /// All that was printed up to the line with these words.
    #[track_caller]
    fn until(&self, words: &str) -> String {
        let mut text = String::new();
        while !text.contains(words) {
            let Ok(line) = self.lines.recv_timeout(Duration::from_mins(2)) else {
                panic!("no “{words}” in:\n{text}")
            };
            text += &(line + "\n");
        }
        text
    }

    fn press(&mut self, key: &str) -> &Self {
        writeln!(self.harness.stdin.as_mut().unwrap(), "{key}").unwrap();
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.harness.kill().ok();
        self.harness.wait().ok();
    }
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "“{part}” is missing from:\n{text}"));
}

fn desk(end: &str) -> Desk {
    let desk = Desk::new();
    desk.write("day.yaml", DAY).write("_end.yaml", end);
    desk
}

#[tokio::test]
async fn each_step_shows_the_store_and_a_dashboard_of_that_moment() {
    let desk = desk("[{ network: online }, { wait: 1m }]");
    let mut terminal = Terminal::start(&desk, &["run", "day.yaml", "--step"]);
    has(&terminal.until(PROMPT), &["after  login: uwb", "Store: 0 of", "Next: network: offline"]);
    terminal.press("").until(PROMPT);
    let shown = terminal.press("").until(PROMPT);
    has(&shown, &["Store: 1 of", "/eroeffnungsuhrzeit/wbz-0101-obw"]);

    assert!(!shown.contains("/kopfdaten/"));
    has(&terminal.press("s").until(PROMPT), &["/kopfdaten/"]);

    let dashboard = shown.lines().find_map(|line| line.strip_prefix("Dashboard: ")).unwrap();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let get = async |path| http.get(format!("{dashboard}{path}")).send().await.unwrap().text().await.unwrap();
    has(&get("").await, &["<title>"]);
    has(&get("network").await, &["offline"]);

    assert!(!terminal.press("c").until("Report:").contains(PROMPT));
    assert_eq!(terminal.harness.wait().unwrap().code(), Some(0));
}

#[test]
fn a_failure_stops_at_its_step_and_quitting_keeps_the_verdict() {
    let desk = desk("[{ network: online }, { wait: 1m }]");
    let mutant = project("fixtures/mutants/never-dirty.yaml");
    let mut terminal = Terminal::start(&desk, &["run", "day.yaml", "--pause-on-failure", "--patch", &mutant]);
    has(
        &terminal.until(PROMPT),
        &["write.dirty: ", "after  save: eroeffnungsuhrzeit", "Saved, and not marked unsent:"],
    );
    terminal.press("q").until("Report:");
    assert_eq!(terminal.harness.wait().unwrap().code(), Some(1));
    assert_eq!(desk.verdict("write.dirty"), "failed");
}

#[test]
fn watch_outlasts_a_typo_and_follows_fragments_and_a_rebuilt_client() {
    let desk = desk("[sync]");
    desk.copy("fixtures/clients/reference", "client");
    let terminal = Terminal::start(&desk, &["run", "day.yaml", "--client", "client", "--watch"]);
    has(&terminal.until(WAITING), &["exit 0"]);
    desk.write("_end.yaml", "[synk]");
    has(&terminal.until(WAITING), &["_end.yaml has changed", "did you mean `sync`?"]);
    std::fs::rename(desk.path("client/app"), desk.path("client/old")).unwrap();
    has(&terminal.until(WAITING), &["app has changed", "is the client built?"]);
    std::fs::rename(desk.path("client/old"), desk.path("client/app")).unwrap();
    has(&terminal.until(WAITING), &["did you mean `sync`?"]);
    desk.write("_end.yaml", "[{ expect: { dirty: [] } }]");
    has(&terminal.until("exit 1"), &["_end.yaml has changed"]);
}
