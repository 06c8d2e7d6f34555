//! Verdicts on scenarios and runs, the report folder, and every format.

mod folder;
mod formats;
mod page;
mod real_run;
mod sample;
mod verdicts;
