//! Runs scenarios against an offline client and judges it: act, record, then judge.

pub mod checks;
pub mod history;
pub mod report;
