//! A browser or driver that is missing or does not fit.
#![cfg(unix)]

use std::process::Command;

use crate::support::{Desk, Ran};

const REMEDY: &str = "apt-get install chromium-headless-shell chromium-driver";

#[test]
fn a_missing_browser_gives_the_command_that_installs_it() {
    let desk = Desk::new();
    let mut command = desk.command(&["run"]);
    command.env("PATH", desk.path("tmp")).env_remove("WLS_BROWSER_PATH").env_remove("WLS_DRIVER_PATH");
    Ran::from(command.output().unwrap()).exits(3).says(REMEDY);
}

#[test]
fn a_missing_driver_gives_the_command_that_installs_it() {
    Desk::new().harness(&["run", "--driver-path", "./nowhere"]).exits(3).says("./nowhere").says(REMEDY);
}

#[test]
fn a_driver_of_another_version_is_named_with_both_versions() {
    let desk = Desk::new();
    // Written by another process: a file that we hold open while a neighbouring test forks cannot be run.
    let script = "printf '#!/bin/sh\\necho ChromeDriver 99.0.1\\n' > old-driver && chmod +x old-driver";
    assert!(Command::new("sh").args(["-c", script]).current_dir(desk.path("")).status().unwrap().success());
    desk.harness(&["run", "--driver-path", "./old-driver"]).exits(3).says("version 99.0.1").says(REMEDY);
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_needs_a_display() {
    let desk = Desk::new();
    let mut command = desk.command(&["run", "--headed"]);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WLS_WEBDRIVER");
    Ran::from(command.output().unwrap()).exits(3).says("--headed needs a display");
}
