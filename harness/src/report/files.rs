//! The files of a report folder: their names, and how they are read and written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Error;
use crate::history::FORMAT_VERSION;

pub const RUN_JSON: &str = "run.json";
pub const REPORT_JSON: &str = "report.json";
pub const JUNIT_XML: &str = "junit.xml";
pub const REPORT_HTML: &str = "report.html";
pub const SUMMARY_MD: &str = "summary.md";
pub const HISTORIES: &str = "histories";
pub const HISTORY_ENDING: &str = ".history.json";

pub fn history_files(dir: &Path) -> Result<Vec<PathBuf>, Error> {
    let histories = dir.join(HISTORIES);
    if !histories.is_dir() {
        return Ok(Vec::new());
    }
    let mut files = fs::read_dir(&histories)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
        .map_err(Error::read(&histories))?;
    files.retain(|path| path.to_string_lossy().ends_with(HISTORY_ENDING));
    files.sort();
    Ok(files)
}

pub fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let text = fs::read_to_string(path).map_err(Error::read(path))?;
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |cause| Error::Damaged { path: path.to_owned(), cause };
    let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
    if version > FORMAT_VERSION {
        return Err(Error::Newer { path: path.to_owned(), version });
    }
    serde_json::from_str(text).map_err(damaged)
}

/// The temporary name is this call's alone, as two runs may write the same snapshot.
pub fn write_atomically(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let write = || {
        // A file that tempfile creates itself is readable by its owner only.
        let (file, temporary) = tempfile::Builder::new()
            .prefix("")
            .suffix(".wls-tmp")
            .make_in(path.with_file_name(""), |name| File::create_new(name))?
            .into_parts();
        let mut out = BufWriter::new(file);
        content(&mut out)?;
        drop(out.into_inner()?);
        temporary.persist(path).map_err(io::Error::from)
    };
    write().map_err(Error::write(path))
}
