//! What is known of the client so far, and the profile that says it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, json};
use wls_mock::Result;

use super::controls::{Steps, brief};
use super::files::Files;
use super::habits::{Headers, Pace, seconds};
use super::prefixes::Prefixes;
use super::screen::Views;
use super::store::Found;
use super::yaml::{flow, section, word};
use crate::client::Client;
use crate::history::Sign;
use crate::profile::Profile;
use crate::source::Source;

const SIGNS: [Sign; 6] =
    [Sign::BackgroundSync, Sign::SyncProgress, Sign::Saved, Sign::Sent, Sign::Error, Sign::Offline];

const DECODE: &str =
    "  # The payloads are not as they were sent. Write decode.js beside this file, and name it here:
  #   async function decode(entry, user) { return { ...entry, data: await decrypt(entry.data, user.pin) }; }
  # decode: decode.js
";

const EPILOGUE: &str = r##"
# More actions test more of the client's own forms. Without one, a save is a fetch from its page.
#   save-eroeffnungsuhrzeit:
#     - goto: "#/eroeffnung"
#     - type: { into: "#uhrzeit", text: "{time}" }
#     - click: { css: button, text: Speichern }

# Known shortfalls stay in the report, and leave the exit code alone.
# expected:
#   - { scenario: sync/next-day, requirement: sync.next-day, verdict: failed, reason: No sync at start-up yet }
"##;

pub struct Draft {
    /// Where the profile will be.
    file: PathBuf,
    files: Files,
    election: Option<PathBuf>,
    pub(super) name: String,
    pub(super) api: Prefixes,
    pub(super) views: Views,
    pub(super) store: Option<Found>,
    pub(super) headers: Headers,
    pub(super) pace: Pace,
    pub(super) actions: BTreeMap<String, Steps>,
    /// Recipes that may prove to be `save-ergebnisse`.
    pub(super) count_forms: Vec<Steps>,
    /// Why visits broke off.
    pub(super) mishaps: Vec<String>,
}

impl Draft {
    pub fn new(file: PathBuf, files: Files, election: Option<PathBuf>) -> Self {
        Self {
            file,
            files,
            election,
            name: String::new(),
            api: Prefixes::new(),
            views: Views::default(),
            store: None,
            headers: Headers::new(),
            pace: Pace::default(),
            actions: BTreeMap::new(),
            count_forms: Vec::new(),
            mishaps: Vec::new(),
        }
    }

    pub fn client(&self) -> Result<Client> {
        let source = Source::new(self.file.display().to_string(), &self.keys());
        Client::new(Profile::parse(source, self.file.with_file_name(""))?, None)
    }

    pub fn profile(&self) -> Result<String> {
        let gaps = self.gaps()?;
        let mut text = "# Written by `wls-harness init`; docs/profiles.md explains every key.\n".to_owned();
        if !gaps.is_empty() {
            text += "# Left open:\n";
            text.extend(gaps.iter().map(|gap| format!("# - {}\n", gap.replace(char::is_control, " "))));
        }
        Ok(text + &self.keys() + EPILOGUE)
    }

    fn keys(&self) -> String {
        let name = if self.name.is_empty() { "Client" } else { &self.name };
        let mut text = format!("version: 1\nname: {}\n", flow(&json!(name)));
        let (place, path) = match &self.files {
            Files::Folder { path, base } => (("serve", self.relative(path)), ("base", base)),
            Files::Server { url, start } => (("url", url.clone()), ("start", start)),
        };
        let path = (path.1 != "/").then(|| (path.0, path.1.clone()));
        let election = self.election.as_ref().map(|given| match given.extension() {
            Some(_) => ("election", self.relative(given)),
            None => ("election", given.display().to_string()),
        });
        for (key, value) in [place].into_iter().chain(path).chain(election) {
            text += &format!("{key}: {}\n", flow(&value.into()));
        }
        let ready = flow(&self.views.ready().unwrap_or("html").into());
        text += &format!("ready: {ready} # visible once initialisation has ended\n");

        text +=
            &section("The backend's URLs, each with what the client writes in its place.", "api", &self.api);
        let no_store = json!({ "database": "unknown", "name": "unknown" });
        let store = self.store.as_ref().map_or(no_store, |found| found.keys.clone().into());
        text += &section("Where the entries are, and where in a record each field is.", "store", &store);
        if self.store.as_ref().is_some_and(|found| found.is_encoded) {
            text += DECODE;
        }
        text +=
            &section("What the application sends with each strategy's resources.", "headers", &self.headers);
        let [notices, patience] = [self.pace.notices(), self.pace.patience()].map(|it| format!("{it}s"));
        let timing = json!({ "notices-offline": notices, "notices-online": notices, "patience": patience });
        text += &section(&self.describe_pace(), "timing", &timing);
        let signs: Map<_, _> =
            SIGNS.iter().filter_map(|sign| Some((word(sign), brief(&self.views.sign(*sign)?)))).collect();
        text += &section("Each was seen in its own situation, and in no other.", "signs", &signs);
        text + &section("Each was seen to do its job.", "actions", &self.actions)
    }

    fn describe_pace(&self) -> String {
        let events = self.pace.hears_the_browser().then(|| "the browser's events".to_owned());
        let heartbeat = self.pace.heartbeat.map(|pause| format!("a heartbeat every {} s", seconds(pause)));
        let ways: Vec<_> = events.into_iter().chain(heartbeat).collect();
        let ways = if ways.is_empty() { "no way that was seen".into() } else { ways.join(" and ") };
        let answer = self.pace.answers_after.map(|it| format!("is answered after {} s", seconds(it)));
        format!(
            "It notices the line by {ways}. A save on a dead line {}.",
            answer.as_deref().unwrap_or("hangs")
        )
    }

    /// A path below the profile's folder is written from there, so that both can move together.
    fn relative(&self, path: &Path) -> String {
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let path = whole(path);
        match path.strip_prefix(whole(&self.file).with_file_name("")) {
            Ok(below) => Path::new(".").join(below).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}
