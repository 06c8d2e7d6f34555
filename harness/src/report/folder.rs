//! The report folder.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::result::HistoryKey;
use super::{Error, Options, ScenarioResult, Summary, html, json, junit, markdown};
use crate::history::{FORMAT_VERSION, History, RunInfo};

pub(super) const RUN_JSON: &str = "run.json";
pub(super) const REPORT_JSON: &str = "report.json";
const JUNIT_XML: &str = "junit.xml";
const REPORT_HTML: &str = "report.html";
const SUMMARY_MD: &str = "summary.md";
const OWN_FILES: [&str; 5] = [REPORT_JSON, JUNIT_XML, REPORT_HTML, SUMMARY_MD, RUN_JSON];
const HISTORIES: &str = "histories";
const HISTORY_ENDING: &str = ".history.json";
const LOCK: &str = ".wls-harness.lock";
const LONGEST_STEM: usize = 100;

/// A folder that this process alone writes to, for as long as the value lives.
#[derive(Debug)]
pub struct Folder {
    dir: PathBuf,
    histories: Mutex<Histories>,
    lock: File,
}

#[derive(Debug, Default)]
struct Histories {
    file_of: HashMap<HistoryKey, String>,
    taken: HashSet<String>,
}

impl Folder {
    /// Removes what an earlier run wrote, and nothing else, so that no stale report passes for this run's.
    pub fn begin(dir: impl AsRef<Path>, run: &RunInfo) -> Result<Self, Error> {
        let dir = dir.as_ref();
        fs::create_dir_all(dir).map_err(Error::write(dir))?;
        let own_files = OWN_FILES.map(|name| dir.join(name));
        // An artefact store may have dropped the hidden lock file.
        let used_before = dir.join(LOCK).exists() || read_versioned::<RunInfo>(&dir.join(RUN_JSON)).is_ok();
        let present = || {
            history_files(dir)
                .map(|histories| own_files.iter().filter(|path| path.exists()).cloned().chain(histories))
        };
        if let Some(foreign) = present()?.next().filter(|_| !used_before) {
            return Err(Error::Foreign(foreign));
        }

        let folder = Self::lock(dir)?;
        for stale in present()? {
            fs::remove_file(&stale).map_err(Error::write(&stale))?;
        }
        let histories = dir.join(HISTORIES);
        fs::create_dir_all(&histories).map_err(Error::write(&histories))?;
        let run = RunInfo { version: FORMAT_VERSION, ..run.clone() };
        write_atomically(&dir.join(RUN_JSON), |out| Ok(serde_json::to_writer_pretty(out, &run)?))?;
        Ok(folder)
    }

    /// Takes the folder as it is.
    pub(super) fn lock(dir: &Path) -> Result<Self, Error> {
        let path = dir.join(LOCK);
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(&path)
            .map_err(Error::write(dir))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { dir: dir.to_owned(), histories: Mutex::default(), lock }),
            Err(TryLockError::WouldBlock) => Err(Error::Busy(dir.to_owned())),
            Err(TryLockError::Error(cause)) => Err(Error::Write { path, cause }),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The page to open once the run has finished.
    pub fn html(&self) -> PathBuf {
        self.dir.join(REPORT_HTML)
    }

    pub fn save(&self, history: &History) -> Result<(), Error> {
        // Lower case, since some file systems ignore case.
        let stem: String = (history.scenario.full_name().chars().take(LONGEST_STEM))
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("scenario");
        let mut file = format!("{stem}{HISTORY_ENDING}");
        let mut number = 1;
        while !self.histories.lock().taken.insert(file.clone()) {
            number += 1;
            file = format!("{stem}.{number}{HISTORY_ENDING}");
        }
        write_atomically(&self.dir.join(HISTORIES).join(&file), |out| {
            Ok(serde_json::to_writer(out, history)?)
        })?;
        self.register(history, file);
        Ok(())
    }

    pub(super) fn register(&self, history: &History, file: String) {
        self.histories.lock().file_of.insert(HistoryKey::of(history), file);
    }

    /// Where a scenario's history is, relative to the folder.
    pub(super) fn history_file(&self, result: &ScenarioResult) -> Option<String> {
        self.histories.lock().file_of.get(result.history.as_ref()?).map(|file| format!("{HISTORIES}/{file}"))
    }

    pub fn finish(&self, summary: &Summary, options: &Options) -> Result<(), Error> {
        let write = |name: &str, content: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            write_atomically(&self.dir.join(name), content)
        };
        write(REPORT_JSON, &|out| json::write(out, summary, options, self))?;
        write(JUNIT_XML, &|out| junit::write(out, summary))?;
        write(SUMMARY_MD, &|out| markdown::write(out, summary, options))?;
        write(REPORT_HTML, &|out| html::write(out, summary, options, self))
    }
}

impl Drop for Folder {
    /// Closing is not enough: a child process that is just being started shares the file for a moment.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

pub(super) fn history_files(dir: &Path) -> Result<Vec<PathBuf>, Error> {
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

pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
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
pub(crate) fn write_atomically(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let temporary = path.with_extension(format!("{:x}.wls-tmp", rand::random::<u64>()));
    let written = File::create(&temporary).and_then(|file| {
        let mut out = BufWriter::new(file);
        content(&mut out)?;
        drop(out.into_inner()?);
        fs::rename(&temporary, path)
    });
    if written.is_err() {
        // The write's own error is the one to tell.
        let _ = fs::remove_file(&temporary);
    }
    written.map_err(Error::write(path))
}
