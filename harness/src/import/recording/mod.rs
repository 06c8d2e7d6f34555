//! Reads a HAR file or a mock's journal as a stream, and keeps of each request only what a replay needs.

mod body;
mod har;
mod journal;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::error::Category;
use wls_mock::{Error, Result};

pub use body::{Content, UserRecord};

const MAX_BYTES: u64 = 1 << 30;
const LONGEST_REQUEST: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug)]
pub struct Request {
    pub at: Timestamp,
    pub took: SignedDuration,
    pub method: String,
    /// Path and query.
    pub url: String,
    /// Equal for equal values, however they are spelt. Absent if the body was not recorded.
    pub value: Option<u64>,
    pub loads_page: bool,
    /// The page asked and the service worker answered, so this says nothing certain of the line.
    pub via_worker: bool,
    /// Whose session it was, which only the mock knows.
    pub user: Option<String>,
    /// How often the backend stored it, which only the mock knows.
    pub applied: u32,
    /// Absent if none came.
    pub status: Option<u16>,
    pub content: Content,
    /// Where a redirect led.
    pub location: String,
    /// Chromium's name for what went wrong, such as `net::ERR_CONNECTION_RESET`.
    pub error: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `log` or `entries`")]
struct Either {
    log: Option<har::Log>,
    version: Option<u32>,
    #[serde(default)]
    dropped: u64,
    entries: Option<Vec<journal::Entry>>,
}

pub struct Recording {
    /// In the order in which they began.
    pub requests: Vec<Request>,
    /// How many earlier ones the journal had lost.
    pub dropped: u64,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| Error::new(error.to_string());
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            return Err(Error::new(format!("larger than the limit of {} GiB", MAX_BYTES >> 30)));
        }
        Self::parse(file.take(MAX_BYTES))
    }

    pub fn parse(bytes: impl Read) -> Result<Self> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let file: Either =
            serde_json::from_reader(BufReader::with_capacity(1 << 16, text)).map_err(explain)?;
        let mut requests = match (file.log, file.entries, file.version) {
            (Some(log), ..) => log.into_requests(),
            (None, Some(entries), Some(1)) => entries.into_iter().map(|entry| entry.0).collect(),
            (None, Some(_), Some(_)) => {
                return Err(Error::new("this release reads journals of version 1 only"));
            }
            _ => return Err(Error::new("this JSON is neither a HAR file nor a mock's journal")),
        };
        requests.sort_by_key(|request| request.at);
        Ok(Self { requests, dropped: file.dropped })
    }
}

fn explain(error: serde_json::Error) -> Error {
    Error::new(match error.classify() {
        Category::Io => error.to_string(),
        Category::Eof if error.column() == 0 && error.line() == 1 => "the file is empty".into(),
        Category::Eof => format!("the file breaks off at line {}; was it copied whole?", error.line()),
        Category::Syntax => {
            format!("this is no JSON, as a HAR file or a journal is; unpack it if it is packed ({error})")
        }
        Category::Data => format!("this is no HAR file or journal: {error}"),
    })
}

/// Empty for a URL that reaches no server, such as `data:`.
fn path_and_query(url: &str) -> String {
    let found = crate::pattern!(r"^(?:https?://[^/]*)?(/[^#]*)").captures(url);
    found.map(|found| found[1].to_owned()).unwrap_or_default()
}
