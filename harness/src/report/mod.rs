//! Turns histories into verdicts on scenarios and on the run, and presents them.

mod baseline;
pub mod entries;
mod error;
mod folder;
mod html;
mod json;
mod junit;
mod markdown;
mod options;
mod result;
mod saved;
mod summary;
pub mod terminal;
pub mod text;

pub use baseline::{Baseline, Shift, Trend};
pub use error::Error;
pub use folder::Folder;
pub(crate) use folder::write_atomically;
pub use options::{Lang, Options};
pub use result::{BROWSER, NO_WORKER, Place, Problem, ScenarioResult, Surprise};
pub use saved::rebuild;
pub use summary::{Headline, RequirementResult, Summary};
