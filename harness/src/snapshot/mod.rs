//! Compares snapshots of IndexedDB with the accepted ones, which are insta files beside the profile.

mod render;

use std::io;
use std::path::{Path, PathBuf};

use crate::history::{Comparison, History};
use crate::report::write_atomically;
pub use render::render;

/// A client's `snapshots` folder.
pub struct Accepted {
    pub folder: PathBuf,
    pub update: bool,
    /// In real time no two times are equal, so their order is not compared, and no file is touched.
    pub real_time: bool,
}

impl Accepted {
    pub fn compare(&self, history: &mut History) -> io::Result<()> {
        if !self.update && !self.folder.is_dir() {
            return Ok(());
        }
        for snapshot in &mut history.snapshots {
            let scenario = history.scenario.full_name();
            let path = self.folder.join(file_name(&scenario, &snapshot.name));
            let content = format!("---\nsource: {}\n---\n{}", serde_json::json!(scenario), snapshot.text);
            snapshot.comparison = self
                .settle(&path, &snapshot.text, &content)
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
        }
        Ok(())
    }

    fn settle(&self, path: &Path, text: &str, content: &str) -> io::Result<Comparison> {
        let pending = path.with_extension("snap.new");
        let accepted = path.exists().then(|| read(path));
        if self.real_time {
            return Ok(compare_without_times(path, accepted, text));
        }
        let same = matches!(&accepted, Some(Ok(accepted)) if accepted.trim_end() == text.trim_end());
        // Another run may remove it at the same moment.
        if (same || self.update)
            && let Err(error) = std::fs::remove_file(&pending)
            && pending.exists()
        {
            return Err(error);
        }
        if same {
            return Ok(Comparison::Same);
        }
        let target = if self.update { path } else { &pending };
        std::fs::create_dir_all(&self.folder)?;
        write_atomically(target, |file| file.write_all(content.as_bytes())).map_err(io::Error::other)?;
        let file = target.display().to_string();
        Ok(match accepted {
            _ if self.update => Comparison::Accepted { file },
            None => Comparison::New { file },
            Some(Ok(accepted)) => Comparison::Differs { file, diff: diff(&accepted, text) },
            Some(Err(problem)) => {
                Comparison::Differs { file, diff: format!("{} cannot be read: {problem}\n", path.display()) }
            }
        })
    }
}

fn compare_without_times(path: &Path, accepted: Option<Result<String, String>>, text: &str) -> Comparison {
    let Some(Ok(accepted)) = accepted else { return Comparison::NotCompared };
    let [accepted, text] =
        [&accepted, text].map(|it| crate::pattern!(r"\[time \d+\]").replace_all(it, "[time]"));
    if accepted.trim_end() == text.trim_end() {
        return Comparison::Same;
    }
    Comparison::Differs { file: path.display().to_string(), diff: diff(&accepted, &text) }
}

/// Characters that a file's name cannot hold everywhere are given by number, so that names stay distinct.
pub fn file_name(scenario: &str, snapshot: &str) -> String {
    let spelt = scenario.chars().map(|character| match character {
        '/' => "__".into(),
        '[' => "@".into(),
        ']' => String::new(),
        plain if plain.is_alphanumeric() || "-_".contains(plain) => plain.to_string(),
        other => format!("%{:x}", u32::from(other)),
    });
    format!("{}.{snapshot}.snap", spelt.collect::<String>())
}

fn read(path: &Path) -> Result<String, String> {
    let snapshot = insta::Snapshot::from_file(path).map_err(|error| error.to_string())?;
    Ok(snapshot.as_text().ok_or("it holds no text")?.to_string() + "\n")
}

/// With enough lines around a change to show the key of its record.
fn diff(accepted: &str, now: &str) -> String {
    similar::TextDiff::from_lines(accepted, now)
        .unified_diff()
        .context_radius(4)
        .header("accepted", "now")
        .to_string()
}
