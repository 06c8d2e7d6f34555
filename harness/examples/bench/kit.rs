//! The programs under measurement, and what a run of the harness leaves behind.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wls_harness::history::History;

use crate::Result;

pub struct Kit {
    /// The checkout.
    pub root: PathBuf,
    programs: PathBuf,
    scratch: TempDir,
}

impl Kit {
    pub fn new() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?;
        let programs =
            std::env::var_os("WLS_PROGRAMS").ok_or("WLS_PROGRAMS must name the two programs' folder")?;
        Ok(Self { root, programs: std::path::absolute(programs)?, scratch: TempDir::new()? })
    }

    pub fn mock(&self) -> PathBuf {
        self.programs.join("wls-mock")
    }

    pub fn harness(&self, command: &str) -> Command {
        let mut harness = Command::new(self.programs.join("wls-harness"));
        harness.arg(command).env_remove("WLS_CLIENT");
        harness
    }

    /// `wls-harness run`, whose results [`Kit::report`] and [`Kit::histories`] then give.
    pub fn run(&self, client: &Path) -> Command {
        let mut run = self.harness("run");
        run.arg("--client").arg(client).arg("--report-dir").arg(self.report_dir());
        run
    }

    pub fn client(&self, name: &str) -> PathBuf {
        self.root.join("fixtures/clients").join(name)
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Puts a file into the scratch folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, content)?;
        Ok(path)
    }

    pub fn report_dir(&self) -> PathBuf {
        self.scratch("report")
    }

    pub fn report(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.report_dir().join("report.json"))?)?)
    }

    pub fn histories(&self) -> Result<impl Iterator<Item = Result<History>>> {
        let files = fs::read_dir(self.report_dir().join("histories"))?;
        Ok(files.map(|file| Ok(serde_json::from_slice(&fs::read(file?.path())?)?)))
    }

    /// The history of a run of one scenario, which must have been played to its end.
    pub fn whole_history(&self) -> Result<History> {
        let history = self.histories()?.next().ok_or("the run left no history")??;
        match history.gap {
            Some(gap) => Err(format!("{} broke off: {}", history.scenario.name, gap.reason).into()),
            None => Ok(history),
        }
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
