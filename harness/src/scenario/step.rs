//! The steps that a scenario file can have. `docs/scenarios.md` describes them for its authors.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use wls_mock::contract::Verb;
use wls_mock::{Duration, Rule, Selector};

use super::TimeOfDay;
use crate::brief::{Brief, HasMainKey};
use crate::history::{Level, Meldung, Sign};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// This user gets a session and opens the application.
    Login(String),
    /// The profile's `logout` action.
    Logout,
    /// The same, without waiting for its end.
    StartLogout,
    /// Saves a valid value that differs from every earlier one.
    Save(Brief<Save>),
    Read(Brief<Read>),
    /// Reads all that the district needs.
    ReadEverything,
    /// Saves all that the Ergebnismeldung of this election, counted from 1, needs.
    EnterResults(Wahl),
    Send(Brief<Report>),
    Print(Brief<Report>),
    /// The profile's `sync` action.
    Sync,

    /// `online`, `offline`, `dead` or another network profile.
    Network(Brief<Network>),
    Fault(Box<Rule>),
    ClearFaults,
    /// Lets the clock run until a request for this resource has reached the backend.
    WaitFor(Brief<WaitFor>),
    /// Lets held requests go: `all`, `oldest`, `newest`, or those for a resource.
    Release(Brief<Selector>),
    /// The backend's data changes by itself.
    ChangeBackend(Brief<ChangeBackend>),
    Broadcast(String),
    ExpireSession,

    /// Time passes and every timer fires.
    Wait(Duration),
    WaitUntil(TimeOfDay),
    /// Time passes with nobody at the notebook.
    Inactive(Duration),
    /// Time jumps and no timer fires meanwhile.
    CloseLid(Duration),
    /// Time jumps to this time on the following day.
    NextDay(TimeOfDay),
    /// Only the notebook's wall clock moves.
    SetClockBack(Duration),

    Reload,
    /// A reload that bypasses the worker.
    ForceReload,
    OpenTab,
    /// Work goes on in this tab, counted from 1.
    Tab(u32),
    CloseTab,
    StopWorker,
    /// The current release replaces the previous one.
    Deploy,
    Quit,
    /// The browser ends by `kill -9`.
    Kill,
    /// The browser starts again on the same profile.
    Start,
    Storage(Storage),
    /// Koffertausch: this notebook, counted from 1, takes the place of the one in use.
    Notebook(u32),

    Expect(Box<Expect>),
    /// Records all of IndexedDB under this name.
    Snapshot(String),
    /// Stands for the steps in this file.
    Include(String),
}

impl Step {
    /// The action of the profile without which it cannot be played.
    pub fn needed_action(&self) -> Option<String> {
        match self {
            Self::Logout | Self::StartLogout => Some("logout".into()),
            Self::Send(report) => Some(report.meldung.send_action()),
            Self::Print(report) => Some(report.meldung.print_action()),
            _ => None,
        }
    }
}

fn yes() -> bool {
    true
}

/// Defines a step that names a resource. Serde's `flatten` would cost the errors their line.
macro_rules! about_a_resource {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            pub resource: String,
            pub wahl: Option<Wahl>,
            /// A stack's name, or its number among those that the report needs.
            pub stapel: Option<Stapel>,
            /// Whose district; by default that of the user who logged in last.
            pub user: Option<String>,
            $($(#[$meta])* pub $field: $type),*
        }

        impl HasMainKey for $name {
            const MAIN_KEY: &str = "resource";
        }

        impl $name {
            pub fn subject(&self) -> Subject<'_> {
                Subject { resource: &self.resource, wahl: self.wahl, stapel: self.stapel.as_ref(), user: self.user.as_deref() }
            }
        }
    };
}

/// How a step names a resource.
#[derive(Debug, Clone, Copy, Default)]
pub struct Subject<'a> {
    pub resource: &'a str,
    pub wahl: Option<Wahl>,
    pub stapel: Option<&'a Stapel>,
    pub user: Option<&'a str>,
}

/// Which of the day's elections, counted from 1. `last` fits a day with any number of them.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(extend("anyOf" = [{ "type": "integer", "minimum": 1 }, { "const": "last" }]))]
pub enum Wahl {
    Number(usize),
    Last,
}

impl Wahl {
    pub fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("last") { Some(Self::Last) } else { text.parse().ok().map(Self::Number) }
    }

    pub fn number(self, user: &wls_mock::User) -> usize {
        match self {
            Self::Number(number) => number,
            Self::Last => user.elections.len(),
        }
    }
}

impl TryFrom<Value> for Wahl {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let wahl = value.as_str().map_or_else(|| Self::parse(&value.to_string()), Self::parse);
        wahl.ok_or("`wahl` takes a number, counted from 1, or `last`")
    }
}

impl Default for Wahl {
    fn default() -> Self {
        Self::Number(1)
    }
}

impl From<usize> for Wahl {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`stapel` takes a stack's name or number")]
pub enum Stapel {
    Number(usize),
    Name(String),
}

impl From<&str> for Stapel {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Name(text.into()), Self::Number)
    }
}

about_a_resource!(Resource {});
about_a_resource!(Save {
    /// The JSON to send, in place of a made-up value.
    value: Option<Value>,
    /// Sends no body.
    #[serde(default)]
    empty: bool,
    /// `request` is a `fetch` from the page even where the profile has a recipe.
    level: Option<Level>,
    /// `false` goes on without the client's answer.
    #[serde(default = "yes")]
    wait: bool,
});
about_a_resource!(Read {
    /// `request` is a `fetch` from the page even where the profile has a recipe.
    level: Option<Level>,
    /// `false` goes on without the client's answer.
    #[serde(default = "yes")]
    wait: bool,
});
about_a_resource!(WaitFor { method: Option<Verb>, within: Option<Duration> });
about_a_resource!(ChangeBackend {
    /// The new JSON or text, in place of a made-up value.
    value: Option<Value>,
});

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    pub meldung: Meldung,
    #[serde(default)]
    pub wahl: Wahl,
    /// `false` goes on without waiting for the end.
    #[serde(default = "yes")]
    pub wait: bool,
}

impl HasMainKey for Report {
    const MAIN_KEY: &str = "meldung";
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub to: String,
    /// What `navigator.onLine` says; by default `offline` only with the network `offline`.
    pub browser: Option<Belief>,
    /// `false` goes on before the client can have noticed.
    #[serde(default = "yes")]
    pub wait: bool,
}

impl HasMainKey for Network {
    const MAIN_KEY: &str = "to";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Belief {
    Online,
    Offline,
}

impl HasMainKey for Selector {
    const MAIN_KEY: &str = "which";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Storage {
    Full,
    Free,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Expect {
    /// Of all that the scenario has saved, exactly these are dirty.
    #[serde(deserialize_with = "given")]
    pub dirty: Option<Vec<Brief<Resource>>>,
    pub stored: Vec<Brief<Resource>>,
    pub not_stored: Vec<Brief<Resource>>,
    /// The backend holds the value last saved for each; `all` means everything saved.
    #[serde(deserialize_with = "given")]
    pub at_backend: Option<Saved>,
    pub not_at_backend: Vec<Brief<Resource>>,
    /// What the page was told about the last save or read.
    #[serde(deserialize_with = "given")]
    pub answer: Option<Answer>,
    /// The backend has accepted exactly these kinds of Ergebnismeldung.
    #[serde(deserialize_with = "given")]
    pub sent: Option<Vec<Meldung>>,
    pub shows: Vec<Sign>,
    pub hides: Vec<Sign>,
    /// The current tab shows this text.
    #[serde(deserialize_with = "given")]
    pub text: Option<String>,
}

/// A key without a value must not pass for an absent one, or the condition would go unchecked.
fn given<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let missing = || {
        serde::de::Error::custom(
            "the value is missing; write [] for none, and quote a text that begins with #",
        )
    };
    Option::deserialize(deserializer)?.map(Some).ok_or_else(missing)
}

impl Expect {
    pub fn resources(&self) -> impl Iterator<Item = &Brief<Resource>> {
        let at_backend = match &self.at_backend {
            Some(Saved::These(resources)) => &resources[..],
            _ => &[],
        };
        let lists = [&self.stored, &self.not_stored, &self.not_at_backend];
        self.dirty.iter().chain(lists).flatten().chain(at_backend)
    }

    pub fn is_empty(&self) -> bool {
        self.resources().next().is_none()
            && self.dirty.is_none()
            && !matches!(self.at_backend, Some(Saved::All(_)))
            && self.answer.is_none()
            && self.sent.is_none()
            && self.shows.is_empty()
            && self.hides.is_empty()
            && self.text.is_none()
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`at-backend` takes `all` or a list of resources")]
pub enum Saved {
    All(All),
    These(Vec<Brief<Resource>>),
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum All {
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Success,
    Failure,
}
