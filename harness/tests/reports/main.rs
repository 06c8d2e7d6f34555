//! Verdicts on scenarios and runs, the report folder, and every format.

mod folder;
mod formats;
mod page;
mod sample;
mod verdicts;
