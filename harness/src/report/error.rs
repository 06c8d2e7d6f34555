use std::io;
use std::path::{Path, PathBuf};

use crate::history::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is damaged or was not written by wls-harness: {cause}", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error(
        "{} has format version {version}, and this wls-harness reads up to {FORMAT_VERSION}; use a newer one",
        path.display()
    )]
    Newer { path: PathBuf, version: u32 },
    #[error("another run is writing to {}; wait for it, or choose another --report-dir", .0.display())]
    Busy(PathBuf),
    #[error("{} is not from an earlier run and would be replaced; choose another --report-dir", .0.display())]
    Foreign(PathBuf),
    #[error("cannot put the report together: {0}")]
    Merge(String),
}

impl Error {
    pub(super) fn write(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(super) fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
