//! `--state`: a header line, then one JSON line per write. The last line for a URL counts.

use std::{
    fs::{File, OpenOptions},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::store::Entries;
use crate::{Error, Result, error::check_version};

/// Replaced lines are dropped once the file has doubled and grown by this much.
const SLACK: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(rename = "wls-mock-state")]
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    url: T,
    body: T,
}

pub(super) struct StateFile {
    path: PathBuf,
    /// Absent after a failed write, whose remains must not be appended to.
    log: Option<File>,
    room: u64,
    _lock: File,
}

impl StateFile {
    pub fn open(path: &Path) -> Result<(Self, Entries)> {
        let fail = |error: Error| error.within(path.display());
        // The file itself is replaced from time to time, so the lock lies beside it.
        let mut lock_path = path.as_os_str().to_owned();
        lock_path.push(".lock");
        read_header(path).map_err(fail)?;
        let lock = OpenOptions::new().create(true).append(true).open(lock_path);
        let lock = lock.map_err(|cause| Error::file(path, cause))?;
        lock.try_lock().map_err(|_| Error::file(path, "another wls-mock is using this file"))?;
        let entries = read(path).map_err(fail)?;
        let mut file = Self { path: path.into(), log: None, room: 0, _lock: lock };
        file.rewrite(&entries)?;
        Ok((file, entries))
    }

    pub fn append(&mut self, entries: &Entries, url: &str, body: &str) -> Result<()> {
        let mut log = match self.log.take() {
            Some(log) if self.room > 0 => log,
            _ => self.replace(entries).map_err(|cause| Error::file(&self.path, cause))?,
        };
        let line = line(url, body);
        log.write_all(&line).map_err(|cause| Error::file(&self.path, cause))?;
        self.room = self.room.saturating_sub(line.len() as u64);
        self.log = Some(log);
        Ok(())
    }

    pub fn rewrite(&mut self, entries: &Entries) -> Result<()> {
        self.log = None;
        self.log = Some(self.replace(entries).map_err(|cause| Error::file(&self.path, cause))?);
        Ok(())
    }

    fn replace(&mut self, entries: &Entries) -> io::Result<File> {
        let path = std::path::absolute(&self.path)?;
        let mut fresh = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?);
        writeln!(fresh, "{}", serde_json::to_string(&Header { version: 1 })?)?;
        for (url, body) in entries {
            fresh.write_all(&line(url, &String::from_utf8_lossy(body)))?;
        }
        let fresh = fresh.into_inner()?;
        fresh.as_file().sync_all()?;
        self.room = fresh.as_file().metadata()?.len() + SLACK;
        Ok(fresh.persist(&path)?)
    }
}

fn line(url: &str, body: &str) -> Vec<u8> {
    let mut line = serde_json::to_vec(&Line { url, body }).expect("text is valid JSON");
    line.push(b'\n');
    line
}

/// The rest of the file, unless there is none yet.
fn read_header(path: &Path) -> Result<Option<BufReader<File>>> {
    let mut reader = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => BufReader::new(opened.map_err(|cause| Error::new(cause.to_string()))?),
    };
    let foreign = || Error::new("this is not a state file of wls-mock, so it was left as it is");
    let mut first = String::new();
    if reader.by_ref().take(100).read_line(&mut first).map_err(|_| foreign())? == 0 {
        return Ok(None);
    }
    let header: Header = serde_json::from_str(first.trim_start_matches('\u{feff}')).map_err(|_| foreign())?;
    check_version(header.version)?;
    Ok(Some(reader))
}

fn read(path: &Path) -> Result<Entries> {
    let mut entries = Entries::new();
    let Some(reader) = read_header(path)? else { return Ok(entries) };
    for line in serde_json::Deserializer::from_reader(reader).into_iter::<Line<String>>() {
        match line {
            Ok(line) => _ = entries.insert(line.url, line.body.into()),
            // The process was killed in mid-write, so that write was never answered.
            Err(cause) if cause.is_eof() => break,
            Err(cause) => return Err(Error::new(format!("line {} is damaged", cause.line() + 1))),
        }
    }
    Ok(entries)
}
