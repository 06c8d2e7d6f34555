//! The rule language for faults, and the line on which they act.

mod effect;
mod filter;
mod line;
mod network;
mod rule;
mod schedule;
mod selector;
mod table;
mod waiting;

pub use effect::{Delay, Effect, Rate};
pub(crate) use line::Line;
pub use line::MAX_RULES;
pub use network::Network;
pub use rule::{Rule, Traffic};
pub use schedule::Hours;
pub use selector::{Selector, Which};
pub(crate) use table::Decision;
pub use table::{ActiveRule, RuleId};
pub(crate) use waiting::Turn;
pub use waiting::{Parked, Wait};
