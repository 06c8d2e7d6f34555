//! What went wrong on a walk through a folder.

use wls_mock::Error;

/// The library's own text leaves out the cause.
pub fn explain(error: walkdir::Error) -> Error {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => Error::new(cause.to_string()).within(path.display()),
        None => Error::new(error.to_string()),
    }
}
