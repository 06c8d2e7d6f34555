//! How to work a client's pages.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wls_mock::{Contract, Params, Result, suggest};

use crate::brief::{Brief, HasMainKey};
use crate::pattern;

/// A CSS selector, or the innermost element that matches `css` and holds `text`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selector {
    #[serde(default = "any_element")]
    pub css: String,
    pub text: Option<String>,
}

fn any_element() -> String {
    "body *".into()
}

impl HasMainKey for Selector {
    const MAIN_KEY: &str = "css";
}

impl Selector {
    pub fn filled(&self, values: &Params) -> Self {
        Self {
            css: fill(&self.css, values, escape_css),
            text: self.text.as_ref().map(|text| fill(text, values, str::to_owned)),
        }
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}`", self.css)?;
        self.text.iter().try_for_each(|text| write!(f, " with the text {text:?}"))
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum RecipeStep {
    /// A hash or a path within the application.
    Goto(String),
    Click(Brief<Selector>),
    /// For a dialog that comes only at times.
    ClickIfShown(Brief<Selector>),
    Type {
        into: Brief<Selector>,
        text: String,
    },
    WaitFor(Brief<Selector>),
    WaitUntilGone(Brief<Selector>),
    /// The body of an async function that runs in the page, with the placeholders in `values`.
    Script(String),
}

/// The actions that are no `save-RESOURCE` or `read-RESOURCE`.
const ACTIONS: [&str; 7] = [
    "after-login",
    "logout",
    "sync",
    "send-schnellmeldung",
    "send-niederschrift",
    "print-schnellmeldung",
    "print-niederschrift",
];

const PLACEHOLDERS: [&str; 11] = [
    "wahlID",
    "wahlart",
    "wahlbezirkID",
    "hauptwahlbezirkID",
    "wahlbezirksart",
    "wahltagID",
    "waehlerverzeichnisNummer",
    "teamID",
    "stapelart",
    "count",
    "time",
];

pub fn check_action_name(name: &str) -> Result<()> {
    let resources = Contract::builtin().resources().iter();
    let by_resource = resources.flat_map(|resource| {
        let verbs = resource.write.map(|_| "save").into_iter().chain(resource.read.map(|_| "read"));
        verbs.map(|verb| format!("{verb}-{}", resource.name))
    });
    let known: Vec<_> = ACTIONS.into_iter().map(String::from).chain(by_resource).collect();
    if known.iter().any(|action| action == name) {
        return Ok(());
    }
    Err(suggest::unknown("action", name, known.iter().map(String::as_str)))
}

impl RecipeStep {
    pub fn is_wait(&self) -> bool {
        matches!(self, Self::WaitFor(_) | Self::WaitUntilGone(_))
    }

    pub fn check_placeholders(&self) -> Result<()> {
        let (selector, text) = match self {
            Self::Goto(address) => (None, Some(address)),
            Self::Click(it) | Self::ClickIfShown(it) | Self::WaitFor(it) | Self::WaitUntilGone(it) => {
                (Some(it), None)
            }
            Self::Type { into, text } => (Some(into), Some(text)),
            Self::Script(_) => (None, None),
        };
        let in_selector =
            selector.into_iter().flat_map(|selector| selector.text.iter().chain([&selector.css]));
        let mut used = in_selector.chain(text).flat_map(|text| placeholder().captures_iter(text));
        match used.find(|found| !PLACEHOLDERS.contains(&&found[1])) {
            Some(found) => Err(suggest::unknown("placeholder", &found[1], PLACEHOLDERS)),
            None => Ok(()),
        }
    }
}

fn placeholder() -> &'static regex::Regex {
    pattern!(r"\{([A-Za-z]+)\}")
}

/// Replaces each `{name}` that has a value, which `escape` keeps a plain text where it lands.
pub fn fill(template: &str, values: &Params, escape: fn(&str) -> String) -> String {
    let value = |found: &regex::Captures| values.get(&found[1]).map_or_else(|| found[0].to_owned(), escape);
    placeholder().replace_all(template, value).into_owned()
}

pub fn escape_url(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// A code point's number means that character in an identifier and in a string alike.
fn escape_css(text: &str) -> String {
    text.chars().fold(String::new(), |mut escaped, character| {
        match character {
            'a'..='z' | 'A'..='Z' => escaped.push(character),
            other => write!(escaped, "\\{:x} ", u32::from(other)).expect("a string takes any text"),
        }
        escaped
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text_in_selectors_and_addresses() {
        let values = Params::new().with("wahlID", "a\"] b/#");
        assert_eq!(fill("[id=\"{wahlID}\"]", &values, escape_css), "[id=\"a\\22 \\5d \\20 b\\2f \\23 \"]");
        assert_eq!(fill("#/m/{wahlID}", &values, escape_url), "#/m/a%22%5D%20b%2F%23");
    }
}
