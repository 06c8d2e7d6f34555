//! The rule language for faults, and the line on which they act.

mod effect;
mod filter;
mod line;
mod network;
mod rule;
mod schedule;
mod table;
mod waiting;

pub use effect::{Delay, Effect, Rate};
pub(crate) use line::Line;
pub use line::{MAX_PARKED, MAX_RULES};
pub use network::Network;
pub use rule::{Rule, Traffic};
pub use schedule::Hours;
pub(crate) use table::Decision;
pub use table::{ActiveRule, RuleId};
pub(crate) use waiting::Turn;
pub use waiting::{Parked, Selector, Wait, Which};
