//! Pure functions from a history to a verdict, one for each requirement.

mod verdict;

pub use verdict::{Class, Finding, Judgement, Requirement, Verdict};
