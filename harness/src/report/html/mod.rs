//! report.html: the acceptance record and the list of scenarios, then each scenario's own view,
//! compressed. The page unpacks a view only when it is opened.

mod describe;
mod record;
mod rows;
mod scenario;
mod store;
mod timeline;
mod writes;

use std::io::{self, Write};
use std::path::Path;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::files::read_versioned;
use super::{Options, Summary};
use crate::browser::TIME_ZONE;
use crate::checks::{Class, Verdict};
use crate::history::History;
use record::Record;
use scenario::ScenarioView;

const SCRIPT: &str = include_str!("../../../templates/report/report.js");
const STYLE: &str = concat!(
    include_str!("../../../templates/report/page.css"),
    include_str!("../../../templates/report/record.css"),
    include_str!("../../../templates/report/scenario.css"),
);

#[derive(Template)]
#[template(path = "report/page.j2")]
struct Page<'a> {
    record: Record<'a>,
    style: &'a str,
    script: &'a str,
    script_hash: String,
}

pub fn write(out: &mut dyn Write, summary: &Summary, options: &Options, dir: &Path) -> io::Result<()> {
    // A browser hashes the script after it has normalised the line ends.
    let script = SCRIPT.replace("\r\n", "\n");
    let script_hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    Page { record: Record::new(summary, options), style: STYLE, script: &script, script_hash }
        .write_into(out)?;

    for (index, result) in summary.scenarios.iter().enumerate() {
        let history: History = match &result.history_file {
            Some(file) => read_versioned(&dir.join(file)).map_err(io::Error::other)?,
            None => History::default(),
        };
        let mut packed = GzEncoder::new(Vec::new(), Compression::new(4));
        packed.write_all(ScenarioView::new(result, &history).render()?.as_bytes())?;
        let packed = BASE64_STANDARD.encode(packed.finish()?);
        writeln!(out, r#"<script type="text/plain" id="packed-{index}">{packed}</script>"#)?;
    }
    writeln!(out, "</body></html>")
}

/// Times are shown as the browser had them.
fn local(time: jiff::Timestamp) -> jiff::ZonedDateTime {
    time.in_tz(TIME_ZONE).unwrap_or_else(|_| time.to_zoned_datetime(jiff::tz::TimeZone::UTC))
}
