//! A profile: all that is particular to one client.

pub mod api;
mod expected;
pub mod recipe;
pub mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;
use wls_mock::yaml::{self, Spanned};
use wls_mock::{Contract, Duration, Error, Result};

use crate::brief::Brief;
use crate::history::{ClientFacts, Expected, Sign, Strategy};
use crate::source::{self, Source};
use api::Api;
use expected::Shortfall;
use recipe::{RecipeStep, Selector};
use store::Store;

const LONGEST_PATIENCE: i64 = 2 * 60_000;
const LONGEST_TO_NOTICE: i64 = 5 * 60_000;

pub type Recipe = Vec<Spanned<RecipeStep>>;

/// How to work one client, and how to read its store. Paths are relative to this file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// The format's version, 1.
    pub version: u32,
    pub name: String,
    /// The folder with the client's files.
    pub serve: Option<PathBuf>,
    /// In place of `serve`, the address of a running server.
    pub url: Option<String>,
    /// The folder with the last release, for update scenarios.
    pub previous: Option<PathBuf>,
    /// An election file, or the name of a built-in one.
    pub election: Option<PathBuf>,
    /// The path under which `serve` is served.
    #[serde(default = "root")]
    pub base: String,
    /// The path at which the application is opened; by default `base`.
    #[serde(default)]
    pub start: String,
    #[serde(default)]
    pub api: Api,
    /// On a fresh notebook, the worker controls the application only from its second load on.
    #[serde(default)]
    pub load_twice: bool,
    /// Visible once initialisation has ended.
    pub ready: Brief<Selector>,
    pub store: Store,
    /// For a client whose caller picks the strategy: the headers that say each.
    #[serde(default)]
    pub headers: BTreeMap<Strategy, BTreeMap<String, String>>,
    #[serde(default)]
    pub timing: Timing,
    #[serde(default)]
    signs: BTreeMap<Sign, Brief<Selector>>,
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<RecipeStep>>")]
    actions: BTreeMap<String, Spanned<Recipe>>,
    /// Resources whose writes stay on the notebook by design.
    #[serde(default)]
    pub local_only: Vec<String>,
    /// What the browser may reach besides the mock while the line is `online`, such as `https://fonts.example`.
    #[serde(default)]
    allowed_origins: Vec<String>,
    /// Known shortfalls.
    #[serde(default)]
    #[schemars(with = "Vec<Shortfall>")]
    expected: Vec<Spanned<Shortfall>>,

    #[serde(skip)]
    pub source: Source,
    #[serde(skip)]
    pub folder: PathBuf,
    /// The profile's own code as JavaScript expressions, by the name under which the page knows each.
    #[serde(skip)]
    pub hooks: BTreeMap<String, String>,
}

fn parse_origin(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.path() == "/" && !text.contains('*')).then_some(url)
}

fn root() -> String {
    "/".into()
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Timing {
    /// How long the client may take to notice that the line is down; at most 5m.
    pub notices_offline: Duration,
    /// And that it is back; at most 5m.
    pub notices_online: Duration,
    /// How long it may take to answer the page when the backend never does; at most 2m.
    pub patience: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        let [notices_offline, notices_online, patience] =
            [30, 30, 60].map(|s| std::time::Duration::from_secs(s).into());
        Self { notices_offline, notices_online, patience }
    }
}

/// In `click: form #save`, YAML sees a comment, and the selector would silently be `form`.
fn refuse_lost_ids(source: &Source) -> Result<()> {
    let unquoted = crate::pattern!(
        r#"(?im)^[^#'"\n]*\b(?:ready|goto|click|click-if-shown|wait-for|wait-until-gone|into|css|background-sync|sync-progress|saved|sent|error|offline):(?: +[^#'"\[{\s|>][^#'"\n\]}]*)? +(#[a-z/]\S*)"#
    );
    let Some(id) = unquoted.captures(&source.text).and_then(|found| found.get(1)) else { return Ok(()) };
    let (file, line) = (&source.file, source.text[..id.start()].matches('\n').count() + 1);
    Err(Error::new(format!(
        "{file}:{line}: YAML takes `{}` for a comment; put the whole value in quotes, or begin a comment with `# `",
        id.as_str()
    )))
}

pub fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis() as i64
}

impl Profile {
    /// `path` is the file, or a folder with a `profile.yaml`.
    pub fn load(path: &Path) -> Result<Self> {
        let path = Self::file_at(path);
        Self::parse(Source::read(&path)?, path.with_file_name(""))
    }

    pub fn parse(source: Source, folder: PathBuf) -> Result<Self> {
        refuse_lost_ids(&source)?;
        source.check_version()?;
        let mut profile = Self { folder, ..source.parse()? };
        profile.source = source;
        profile.check_actions()?;
        profile.check_expected()?;
        profile.complete().map_err(|error| error.within(&profile.source.file))?;
        Ok(profile)
    }

    pub fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() { path.join("profile.yaml") } else { path.to_owned() }
    }

    /// The files and folders that it names.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let scripts =
            self.store.places().filter_map(|place| Some(source::below(&self.folder, place.decode.as_ref()?)));
        [&self.serve, &self.previous, &self.election].into_iter().flatten().cloned().chain(scripts)
    }

    pub fn signs(&self) -> BTreeMap<Sign, &Selector> {
        self.signs
            .iter()
            .chain([(&Sign::Ready, &self.ready)])
            .map(|(sign, selector)| (*sign, &selector.0))
            .collect()
    }

    pub fn allowed_origins(&self) -> Vec<Url> {
        self.allowed_origins.iter().filter_map(|text| parse_origin(text)).collect()
    }

    pub fn action(&self, name: &str) -> Option<&Recipe> {
        self.actions.get(name).map(|recipe| &recipe.value)
    }

    pub fn expected(&self) -> Vec<Expected> {
        self.expected.iter().flat_map(|shortfall| shortfall.value.per_scenario()).collect()
    }

    pub fn facts(&self) -> ClientFacts {
        ClientFacts {
            patience: milliseconds(self.timing.patience),
            notices_offline: milliseconds(self.timing.notices_offline),
            notices_online: milliseconds(self.timing.notices_online),
            signs: self.signs().into_keys().collect(),
            local_only: self.local_only.clone(),
        }
    }

    /// The name under which the page knows a recipe's `script` step.
    pub fn script_name(step: &Spanned<RecipeStep>) -> String {
        format!("script {}:{}", step.defined.line(), step.defined.column())
    }

    fn check_actions(&self) -> Result<()> {
        for (name, recipe) in &self.actions {
            recipe::check_action_name(name)
                .map_err(|error| self.source.error_at(recipe.referenced, error))?;
            for step in &recipe.value {
                step.value
                    .check_placeholders()
                    .map_err(|error| self.source.error_at(step.referenced, error))?;
            }
        }
        Ok(())
    }

    fn check_expected(&self) -> Result<()> {
        self.expected.iter().try_for_each(|Spanned { value, referenced, .. }| {
            value.check().map_err(|error| self.source.error_at(*referenced, error))
        })
    }

    /// Checks what has no line of its own, and reads the files that the profile names.
    fn complete(&mut self) -> Result<()> {
        if self.serve.is_some() == self.url.is_some() {
            return Err(Error::new("give either `serve`, the client's folder, or `url`, a running server"));
        }
        for (key, folder) in [("serve", &mut self.serve), ("previous", &mut self.previous)] {
            let Some(folder) = folder else { continue };
            *folder = source::below(&self.folder, &*folder);
            if !folder.is_dir() {
                return Err(Error::new(format!(
                    "{key}: there is no folder {}; is the client built?",
                    folder.display()
                )));
            }
        }
        if let Some(election) = self.election.as_mut().filter(|election| election.extension().is_some()) {
            *election = source::below(&self.folder, &*election);
        }
        if !api::is_folder(&self.base) || (self.url.is_some() && self.base != "/") {
            return Err(Error::new(
                "base: must be a path that begins and ends with /, and goes only with `serve`",
            ));
        }
        if self.start.is_empty() {
            self.start = self.base.clone();
        }
        self.api.complete().map_err(|error| error.within("api"))?;
        self.store.complete().map_err(|error| error.within("store"))?;
        if !self.start.starts_with('/')
            || self.start.starts_with("//")
            || http::HeaderValue::from_str(&self.start).is_err()
        {
            return Err(Error::new("start: must be a path that begins with /"));
        }
        for (name, value) in self.headers.values().flatten() {
            if name.parse::<http::HeaderName>().is_err() || value.parse::<http::HeaderValue>().is_err() {
                return Err(Error::new(format!("headers: `{name}: {value}` is no valid header")));
            }
        }
        if let Some(text) = self.allowed_origins.iter().find(|text| parse_origin(text).is_none()) {
            return Err(Error::new(format!(
                "allowed-origins: `{text}` is no origin; write it like https://fonts.example, with no path or wildcard"
            )));
        }
        let facts = self.facts();
        if facts.patience > LONGEST_PATIENCE
            || facts.notices_offline.max(facts.notices_online) > LONGEST_TO_NOTICE
        {
            return Err(Error::new(
                "timing: `patience` is at most 2m, and the time to notice the line at most 5m",
            ));
        }
        for name in &mut self.local_only {
            *name =
                Contract::builtin().resource(name).map_err(|error| error.within("local-only"))?.name.into();
        }
        self.read_hooks()
    }

    fn read_hooks(&mut self) -> Result<()> {
        for store in self.store.places() {
            let Some(file) = &store.decode else { continue };
            let script = yaml::read_text(&source::below(&self.folder, file))
                .map_err(|error| error.within("decode"))?;
            self.hooks.insert(store.hook_name(), format!("(() => {{\n{script}\n;return decode;}})()"));
        }
        for step in self.actions.values().flat_map(|recipe| &recipe.value) {
            if let RecipeStep::Script(body) = &step.value {
                self.hooks.insert(Self::script_name(step), format!("async (values) => {{\n{body}\n}}"));
            }
        }
        Ok(())
    }
}
