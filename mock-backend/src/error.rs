/// Why an input was refused, worded for the person who wrote it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// Names the file or field that the error is about.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    pub(crate) fn file(path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

/// Returns an [`Error`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Refuses a stored file that a later release wrote.
pub(crate) fn check_version(version: u32) -> Result<()> {
    ensure!(version == 1, "version: this release reads version 1, not {version}");
    Ok(())
}
