//! Other browsers, real time and `doctor`. `scripts/agree` and `scripts/grid` do the same on the whole suite.

use crate::support::Desk;

#[test]
fn firefox_stages_the_steps_that_webdriver_lacks_and_has_the_same_snapshots() {
    let desk = Desk::new();
    let steps = "[login: uwb, network: offline, save: {resource: eroeffnungsuhrzeit}, stop-worker, network: online, \
                 force-reload, quit, start, login: uwb, snapshot: end]";
    desk.write("day.yaml", format!("{{version: 1, title: T, verifies: [sync.reconnect], steps: {steps}}}"));
    desk.copy("fixtures/clients/reference", "client");
    let run = |option| desk.harness(&["run", "day.yaml", "--client", "client", option]);
    run("--update-snapshots").exits(0);
    run("--browser=firefox").exits(0);
    assert_eq!(desk.report()["run"]["browser"], "firefox");
    assert!(desk.read("wls-report/histories/day.history.json").contains(r#""comparison":"same""#));
}

#[test]
fn in_real_time_the_client_has_its_own_clock_and_the_report_names_what_was_left_out() {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference", "client");
    desk.edit("client/profile.yaml", "notices-online: 30s", "notices-online: 1s");
    desk.edit(
        "client/app/index.html",
        "<title>",
        "<script>console.error(`now ${Date.now()}`)</script><title>",
    );
    for (name, step) in [("short", "save: {resource: eroeffnungsuhrzeit}"), ("long", "wait: 2h")] {
        let scenario =
            format!("{{version: 1, title: T, verifies: [write.online], steps: [login: uwb, {step}]}}");
        desk.write(&format!("day/{name}.yaml"), scenario);
    }
    let before = jiff::Timestamp::now().as_millisecond();
    desk.harness(&["run", "day", "--client", "client", "--real-time"])
        .exits(0)
        .says("--real-time leaves out");

    assert!(desk.report()["partial"].to_string().contains("long"));
    assert_eq!(desk.report()["scenarios"].as_array().unwrap().len(), 1);
    let history = desk.read("wls-report/histories/short.history.json");
    let seen: i64 = history.split_once(r#""now "#).unwrap().1[..13].parse().unwrap();
    assert!((before..jiff::Timestamp::now().as_millisecond()).contains(&seen));
    desk.harness(&["run", "day/long.yaml", "--real-time"]).exits(2).says("leaves out");
}

#[test]
fn doctor_tries_the_browser_or_says_what_to_install() {
    let desk = Desk::new();
    desk.harness(&["doctor"]).exits(0).says("Ready: chromium started");
    desk.harness(&["doctor", "--browser", "edge", "--browser-path", "./none"]).exits(3).says("Install Edge");
}

#[test]
fn a_grid_that_refuses_gives_no_verdict_and_its_password_stays_secret() {
    let grid = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://tester:geheim@{}", grid.local_addr().unwrap());
    std::thread::spawn(move || grid.incoming().for_each(drop));
    let ran = Desk::new().harness(&["run", "--only", "sync/reconnect", "--webdriver", &url]);
    ran.exits(3).says("gave no chromium");
    assert!(!ran.text.contains("geheim"));
}
