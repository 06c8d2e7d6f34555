//! The report folder.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::files::{
    HISTORIES, HISTORY_ENDING, JUNIT_XML, REPORT_HTML, REPORT_JSON, RUN_JSON, SUMMARY_MD, history_files,
    read_versioned, write_atomically,
};
use super::{Error, Options, ScenarioResult, Summary, html, json, junit, markdown};
use crate::history::{FORMAT_VERSION, History, RunInfo};

const OWN_FILES: [&str; 5] = [REPORT_JSON, JUNIT_XML, REPORT_HTML, SUMMARY_MD, RUN_JSON];
const LOCK: &str = ".wls-harness.lock";
const LONGEST_STEM: usize = 100;

/// A folder that this process alone writes to, for as long as the value lives.
#[derive(Debug)]
pub struct Folder {
    dir: PathBuf,
    history_names: Mutex<HashSet<String>>,
    lock: File,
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
            Ok(()) => Ok(Self { dir: dir.to_owned(), history_names: Mutex::default(), lock }),
            Err(TryLockError::WouldBlock) => Err(Error::Busy(dir.to_owned())),
            Err(TryLockError::Error(cause)) => Err(Error::Write { path, cause }),
        }
    }

    /// The page to open once the run has finished.
    pub fn html(&self) -> PathBuf {
        self.dir.join(REPORT_HTML)
    }

    /// Notes in the history's result where it went.
    pub fn save(&self, history: &History, result: &mut ScenarioResult) -> Result<(), Error> {
        // Lower case, since some file systems ignore case.
        let stem: String = (history.scenario.full_name().chars().take(LONGEST_STEM))
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("scenario");
        let mut file = format!("{stem}{HISTORY_ENDING}");
        let mut number = 1;
        while !self.history_names.lock().insert(file.clone()) {
            number += 1;
            file = format!("{stem}.{number}{HISTORY_ENDING}");
        }
        let file = format!("{HISTORIES}/{file}");
        write_atomically(&self.dir.join(&file), |out| Ok(serde_json::to_writer(out, history)?))?;
        result.history_file = Some(file);
        Ok(())
    }

    pub fn finish(&self, summary: &Summary, options: &Options) -> Result<(), Error> {
        let write = |name: &str, content: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            write_atomically(&self.dir.join(name), content)
        };
        write(REPORT_JSON, &|out| json::write(out, summary, options))?;
        write(JUNIT_XML, &|out| junit::write(out, summary))?;
        write(SUMMARY_MD, &|out| markdown::write(out, summary, options))?;
        write(REPORT_HTML, &|out| html::write(out, summary, options, &self.dir))
    }
}

impl Drop for Folder {
    /// Closing is not enough: a child process that is just being started shares the file for a moment.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}
