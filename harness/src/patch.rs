//! Small edits to a client's files, applied as they are served. The files themselves stay as they are.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tower::ServiceExt;
use wls_mock::yaml::Spanned;
use wls_mock::{Result, suggest};

use crate::checks::{self, Class};
use crate::report::NO_WORKER;
use crate::source::Source;

/// A mutant, which `breaks` something, or a variant, which does not.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Patch {
    pub version: u32,
    pub title: String,
    /// What the suite must find.
    #[serde(default)]
    pub breaks: Vec<Spanned<String>>,
    /// What it may find besides, as a consequence.
    #[serde(default)]
    pub may_break: Vec<Spanned<String>>,
    /// Those that are enough to show it.
    #[serde(default)]
    pub scenarios: Vec<String>,
    /// The previous release of an update scenario is served without the edits.
    #[serde(default)]
    pub new_release: bool,
    edits: Vec<Edit>,

    #[serde(skip)]
    pub source: Source,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    #[serde(rename = "in")]
    file: Spanned<String>,
    /// Without it, `with` is the whole file.
    replace: Option<Spanned<String>>,
    with: String,
}

/// The edited files, by their path below the client's folder.
#[derive(Debug, Clone)]
pub struct Edited(Arc<BTreeMap<String, String>>);

/// All that a client can be blamed for.
pub fn breakable() -> impl Iterator<Item = &'static str> + Clone {
    let binding = checks::requirements().iter().filter(|requirement| requirement.class != Class::Hazard);
    binding.map(|requirement| requirement.id).chain([NO_WORKER])
}

impl Patch {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(Source::read(path)?)
    }

    fn parse(source: Source) -> Result<Self> {
        source.check_version()?;
        let mut patch: Self = source.parse()?;
        patch.source = source;
        let mut named = patch.breaks.iter().chain(&patch.may_break);
        if let Some(id) = named.find(|id| !breakable().any(|known| known == id.value)) {
            let unknown = suggest::unknown("requirement", &id.value, breakable());
            return Err(patch.source.error_at(id.referenced, unknown));
        }
        Ok(patch)
    }

    /// Each edit works on the result of those before it.
    pub fn apply(&self, folder: &Path) -> Result<Edited> {
        let mut files = BTreeMap::new();
        for Edit { file, replace, with } in &self.edits {
            let name = file.value.trim_start_matches("./").trim_start_matches('/');
            let Some(old) = replace else {
                files.insert(name.to_owned(), with.clone());
                continue;
            };
            let text = match files.remove(name) {
                Some(text) => text,
                None => std::fs::read_to_string(folder.join(name))
                    .map_err(|error| {
                        self.source.error_at(file.referenced, format!("cannot read {name}: {error}"))
                    })?
                    .replace("\r\n", "\n"),
            };
            let times = text.matches(&old.value).count();
            if times != 1 {
                let problem =
                    format!("this text must occur exactly once in {name}, and occurs {times} times");
                return Err(self.source.error_at(old.referenced, problem));
            }
            files.insert(name.to_owned(), text.replace(&old.value, with));
        }
        Ok(Edited(Arc::new(files)))
    }
}

impl Edited {
    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.0
    }

    /// Serves the edited files, and leaves the others to `original`.
    pub fn over(self, original: Router) -> Router {
        Router::new().fallback(serve).with_state((self, original))
    }
}

async fn serve(State((edited, original)): State<(Edited, Router)>, request: Request) -> Response {
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    let mut name = path.trim_matches('/').to_owned();
    let is_read = request.method().is_safe();
    let Ok(response) = original.oneshot(request).await;
    // A folder's page, or the application's, which stands in for its routes.
    if response.status() == StatusCode::OK && Path::new(&name).extension().is_none() {
        name =
            if path.ends_with('/') && !name.is_empty() { name + "/index.html" } else { "index.html".into() };
    }
    let Some(text) = edited.0.get(&name).filter(|_| is_read) else { return response };
    let kind = format!("{}; charset=utf-8", mime_guess::from_path(&name).first_or_text_plain());
    ([(CONTENT_TYPE, kind.as_str()), (CACHE_CONTROL, "no-store")], text.clone()).into_response()
}

#[cfg(test)]
mod tests {
    use axum::body::{Body, to_bytes};

    use super::*;

    fn client() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("index.html", "<p>old"), ("a.js", "one\r\ntwo two"), ("b.js", "as it is")] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    }

    fn apply(folder: &Path, rest: &str) -> Result<Edited> {
        Patch::parse(Source::new("p.yaml", &format!("version: 1\ntitle: t\n{rest}")))?.apply(folder)
    }

    #[tokio::test]
    async fn edits_are_served_in_turn_and_other_files_as_they_are() {
        let folder = client();
        let edits = r#"edits:
            - { in: a.js, replace: "one\ntwo", with: three }
            - { in: ./a.js, replace: three two, with: four }
            - { in: index.html, replace: old, with: new }
            - { in: c.js, with: added }"#;
        let site = apply(folder.path(), edits).unwrap().over(wls_mock::client::folder(folder.path()));
        let expected = [
            ("/a.js?v=1", "four"),
            ("/", "<p>new"),
            ("/route", "<p>new"),
            ("/b.js", "as it is"),
            ("/c.js", "added"),
        ];
        for (url, text) in expected {
            let request = Request::get(url).header("accept", "text/html").body(Body::empty()).unwrap();
            let response = site.clone().oneshot(request).await.unwrap();
            assert_eq!(to_bytes(response.into_body(), 100).await.unwrap(), text, "{url}");
        }
    }

    #[test]
    fn a_patch_that_does_not_fit_is_refused_with_its_line() {
        let refusals = [
            ("edits: [{ in: a.js, replace: two, with: x }]", "exactly once in a.js, and occurs 2 times"),
            ("edits: [{ in: a.js, replace: nine, with: x }]", "occurs 0 times"),
            ("edits: [{ in: z.js, replace: two, with: x }]", "cannot read z.js"),
            ("breaks: [sync.ordre]\nedits: []", "sync.order"),
        ];
        for (rest, message) in refusals {
            let error = apply(client().path(), rest).unwrap_err().to_string();
            assert!(error.starts_with("p.yaml:3:") && error.contains(message), "{error}");
        }
    }
}
