//! Runs scenarios against an offline client and judges it: act, record, then judge.

mod brief;
pub mod browser;
pub mod checks;
pub mod cli;
pub mod client;
#[cfg(target_os = "linux")]
mod cores;
pub mod explore;
pub mod history;
pub mod import;
mod init;
pub mod inspect;
pub mod jobs;
mod note;
pub mod patch;
pub mod profile;
mod record;
pub mod report;
pub mod runner;
pub mod scenario;
pub mod snapshot;
pub mod source;
pub mod stage;
pub mod tapes;
mod walk;

/// A pattern that is compiled once.
macro_rules! pattern {
    ($pattern:literal) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*COMPILED
    }};
}
pub(crate) use pattern;
