//! The programs as their users meet them, with real browsers.

mod agent;
mod browsers;
mod clients;
mod docs;
mod explore;
mod fuzz;
mod import;
mod init;
mod inspect;
mod leftovers;
mod limits;
mod mock_in_browser;
mod setup;
mod snapshots;
mod spellings;
mod stalls;
mod stepping;
mod support;
mod survival;
mod verdicts;
