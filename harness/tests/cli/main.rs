//! The programs as their users meet them, with real browsers.

mod agent;
mod browsers;
mod check;
#[cfg(target_os = "linux")]
mod children;
mod clients;
mod docs;
mod explore;
mod fuzz;
mod import;
mod init;
mod inspect;
mod leftovers;
mod limits;
mod list;
mod mock_in_browser;
mod releases;
mod reports;
mod setup;
mod snapshots;
mod spellings;
mod stalls;
mod stepping;
mod support;
mod survival;
mod verdicts;
