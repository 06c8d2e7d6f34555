//! A stateful mock of the Wahllokalsystem backend, with injectable outages and errors.
//!
//! ```
//! # #[tokio::main] async fn main() -> wls_mock::Result<()> {
//! let mock = wls_mock::Mock::start().await;
//! mock.set_network("offline")?;
//! assert!(reqwest::get(mock.url("/api/auth-service/user")).await.is_err());
//! # Ok(()) }
//! ```

mod backend;
mod builder;
pub mod client;
mod clock;
pub mod contract;
mod control;
mod duration;
pub mod election;
mod error;
pub mod faults;
mod gateway;
pub mod journal;
mod message;
mod mock;
mod random;
mod server;
pub mod suggest;
mod text_type;
pub mod typed;
pub mod yaml;

pub use backend::Report;
pub use builder::Builder;
pub use contract::{Contract, Operation, Params, Resource, Strategy};
pub use duration::Duration;
pub use election::{DistrictKind, Election, Meldungsart, Stage, User, Wahlart};
pub use error::{Error, Result};
pub use faults::{Effect, Network, Parked, Rule, RuleId, Selector};
pub use mock::Mock;
pub use server::Way;
