//! Where the client's files are, and under which path it expects them.

use std::path::{Path, PathBuf};

use wls_mock::{Error, Result};

use crate::pattern;

/// Where build tools put their output. A project's own `index.html` is only its source.
const BUILT: [&str; 2] = ["dist", "build"];

pub enum Files {
    Folder { path: PathBuf, base: String },
    Server { url: String, start: String },
}

impl Files {
    pub fn find(given: &str) -> Result<Self> {
        if given.contains("://") {
            let url = url::Url::parse(given).map_err(|error| Error::new(format!("{given}: {error}")))?;
            wls_mock::client::proxy(given).map(drop)?;
            let start = url[url::Position::BeforePath..].to_owned();
            return Ok(Self::Server { url: url.origin().ascii_serialization(), start });
        }
        let path = with_page(Path::new(given)).map_err(|error| error.within(given))?;
        let page = std::fs::read(path.join("index.html"))
            .map_err(|error| Error::new(format!("{given}: {error}")))?;
        let base = base_of(&String::from_utf8_lossy(&page), &path);
        Ok(Self::Folder { path, base })
    }
}

fn with_page(folder: &Path) -> Result<PathBuf> {
    let has_page = |folder: &PathBuf| folder.join("index.html").is_file();
    let inside =
        folder.read_dir().map_err(|error| Error::new(format!("this is no folder to be read: {error}")))?;
    let inside: Vec<_> = inside.flatten().map(|entry| entry.path()).filter(has_page).collect();
    let alone = inside.first().filter(|_| inside.len() == 1).cloned();
    let choices = BUILT.map(|name| folder.join(name)).into_iter().chain([folder.to_owned()]).chain(alone);
    choices
        .into_iter()
        .find(has_page)
        .ok_or_else(|| Error::new("it has no index.html; name the built client's folder"))
}

/// The part that must be taken off the page's absolute paths to find the files.
fn base_of(page: &str, folder: &Path) -> String {
    let paths =
        pattern!(r#"(?i)<(base|script|link)\b[^>]*?\s(?:src|href)\s*=\s*["']?(/[^/"'\s>?#][^"'\s>?#]*)"#);
    let base = |found: regex::Captures| {
        let path = &found[2];
        if found[1].eq_ignore_ascii_case("base") {
            return Some(path[..=path.rfind('/')?].to_owned());
        }
        let mut splits = path.match_indices('/').map(|(slash, _)| path.split_at(slash + 1));
        splits.find(|(_, file)| folder.join(file).is_file()).map(|(base, _)| base.to_owned())
    };
    paths.captures_iter(page).filter_map(base).max_by_key(String::len).unwrap_or_else(|| "/".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_folder_and_its_base_are_found() {
        let project = tempfile::tempdir().unwrap();
        let dist = project.path().join("dist");
        std::fs::create_dir_all(dist.join("assets")).unwrap();
        for file in ["index.html", "dist/assets/app.js"] {
            std::fs::write(project.path().join(file), "").unwrap();
        }
        for (page, expected) in [
            ("<script type=module src='/wls/gui/assets/app.js'>", "/wls/gui/"),
            ("<script src=\"/assets/app.js\"><link href=//cdn.example/assets/app.js>", "/"),
            ("<BASE href=\"/wls/\"><script src=assets/app.js>", "/wls/"),
        ] {
            std::fs::write(dist.join("index.html"), page).unwrap();
            let found = Files::find(project.path().to_str().unwrap()).unwrap();
            assert!(
                matches!(found, Files::Folder { path, base } if path == dist && base == expected),
                "{page}"
            );
        }
    }
}
