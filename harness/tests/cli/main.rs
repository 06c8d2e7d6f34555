//! The programs as their users meet them, with real browsers.

mod agent;
mod browsers;
mod clients;
mod docs;
mod explore;
mod import;
mod init;
mod inspect;
mod leftovers;
mod mock_in_browser;
mod setup;
mod snapshots;
mod stepping;
mod support;
mod survival;
mod verdicts;
