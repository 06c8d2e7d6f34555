//! Turns histories into verdicts on scenarios and on the run, and presents them.

mod baseline;
pub mod entries;
mod error;
mod expected;
mod files;
mod folder;
mod html;
mod json;
mod junit;
mod markdown;
mod options;
mod problem;
mod result;
mod saved;
mod summary;
pub mod terminal;
pub mod text;

pub use baseline::{Baseline, Shift, Trend};
pub use error::Error;
pub use expected::Surprise;
pub(crate) use files::write_atomically;
pub use folder::Folder;
pub use options::{Lang, Options};
pub use problem::{BROWSER, NO_WORKER, Place, Problem};
pub use result::ScenarioResult;
pub use saved::rebuild;
pub use summary::{Headline, RequirementResult, Summary};
