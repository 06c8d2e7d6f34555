//! Everything that has been written, by URL.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::Value;

use super::state_file::StateFile;
use crate::Result;

pub(super) type Entries = BTreeMap<String, Bytes>;

#[derive(Default)]
pub(super) struct Store {
    entries: Entries,
    file: Option<StateFile>,
}

impl Store {
    pub fn persistent(path: &std::path::Path) -> Result<Self> {
        let (file, entries) = StateFile::open(path)?;
        Ok(Self { entries, file: Some(file) })
    }

    pub fn get(&self, url: &str) -> Option<&Bytes> {
        self.entries.get(url)
    }

    pub fn json(&self, url: &str) -> Option<Value> {
        serde_json::from_slice(self.get(url)?).ok()
    }

    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a String, &'a Bytes)> {
        self.entries.range(prefix.to_owned()..).take_while(move |(url, _)| url.starts_with(prefix))
    }

    /// Nothing counts as stored until the state file has it.
    pub fn put(&mut self, url: String, body: String) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.append(&self.entries, &url, &body)?;
        }
        // A copy, as a text that was built up has room to spare.
        self.entries.insert(url, Bytes::copy_from_slice(body.as_bytes()));
        Ok(())
    }

    pub fn clear(&mut self) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.rewrite(&Entries::new())?;
        }
        self.entries.clear();
        Ok(())
    }
}
