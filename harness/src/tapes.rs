//! Histories kept between runs, so that a long run can be resumed, and a mended check needs no browser.

use std::error::Error;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use crate::client::{Client, digest};
use crate::history::History;
use crate::runner::Theatre;
use crate::scenario::Scenario;

/// Those of one client. With no folder, none is kept.
#[derive(Default)]
pub struct Tapes {
    pub folder: Option<PathBuf>,
    /// Of the client's files.
    pub digest: String,
}

impl Tapes {
    /// Plays the scenario, unless a whole history of the same steps on the same client is kept.
    pub async fn history(&self, theatre: &mut Theatre, client: &Client, scenario: &Scenario) -> History {
        let file = self.folder.as_ref().map(|folder| folder.join(self.file_name(client, scenario)));
        let kept = file.as_ref().and_then(|file| read(file).ok());
        if let Some(history) = kept.filter(|history| history.gap.is_none()) {
            return history;
        }
        let history = theatre.play(client, scenario, 0).await;
        if let Some(file) = file
            && let Err(error) = write(&file, &history)
        {
            eprintln!("warning: {} was not kept: {error}", file.display());
        }
        history
    }

    fn file_name(&self, client: &Client, scenario: &Scenario) -> String {
        let inputs = [&self.digest, &client.profile.source.text, &scenario.source.text];
        let digest = digest(inputs.into_iter().chain(scenario.steps.iter().map(|line| &line.text)));
        format!("{}.{}.json.gz", scenario.full_name().replace('/', "-"), &digest[..12])
    }
}

fn read(file: &Path) -> Result<History, Box<dyn Error>> {
    let mut json = Vec::new();
    GzDecoder::new(fs::File::open(file)?).read_to_end(&mut json)?;
    Ok(serde_json::from_slice(&json)?)
}

fn write(file: &Path, history: &History) -> std::io::Result<()> {
    fs::create_dir_all(file.with_file_name(""))?;
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&serde_json::to_vec(history)?)?;
    fs::write(file, packed.finish()?)
}
