//! Walks through the client's pages, and makes recipes of the controls on them.

use std::collections::VecDeque;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use wls_mock::{Contract, Params};

use super::screen::View;
use crate::pattern;
use crate::profile::recipe::Selector;
use crate::runner::{Result, Visit};

const MOST_PAGES: usize = 60;
/// For a page to build itself.
pub const SETTLING: i64 = 1_000;

/// A recipe as it is written.
pub type Steps = Vec<Value>;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub selector: Option<Selector>,
    /// Its text, label and names, in lower case.
    pub words: String,
    is_link: bool,
    /// Where a link leads, if that is within the application.
    address: Option<String>,
    pub is_field: bool,
    in_menu: bool,
    in_dialog: bool,
}

pub struct Page {
    /// The way there from any other page.
    pub way: Steps,
    pub view: View,
}

pub fn logout_words() -> &'static Regex {
    pattern!(r"abmeld|auslogg|log.?(out|off)|sign.?out")
}

/// As a profile writes it.
pub fn brief(selector: &Selector) -> Value {
    if selector.text.is_some() { json!(selector) } else { json!(selector.css) }
}

impl Control {
    pub fn click(&self) -> Option<Value> {
        self.selector.as_ref().filter(|_| !self.is_field).map(|selector| json!({ "click": brief(selector) }))
    }

    pub fn is_button(&self) -> bool {
        !self.is_link && !self.is_field
    }

    /// The steps to the page that it leads to, if it looks like navigation.
    fn way(&self, from: &Page) -> Option<Steps> {
        let acts =
            logout_words().is_match(&self.words) || pattern!(r"senden|druck|sync").is_match(&self.words);
        match &self.address {
            Some(address) if logout_words().is_match(&format!("{address} {}", self.words)) => None,
            Some(address) if pattern!(r"/api/|\.(pdf|csv)\b").is_match(address) => None,
            Some(address) => Some(vec![json!({ "goto": address })]),
            None if self.in_menu && self.is_button() && !acts => {
                Some([&from.way[..], &[self.click()?]].concat())
            }
            None => None,
        }
    }
}

impl View {
    pub fn dialog_button(&self, words: &Regex) -> Option<&Selector> {
        let mut buttons = self.controls.iter().filter(|control| control.in_dialog && control.is_button());
        buttons.find(|button| words.is_match(&button.words))?.selector.as_ref()
    }
}

/// The pages about the district and its first election, the nearest first.
pub async fn crawl(visit: &mut Visit<'_, '_>) -> Result<Vec<Page>> {
    let others: Vec<_> = visit.district().user.elections[1..].iter().map(|it| &it.wahl_id).collect();
    let view: View = visit.outline().await?;
    let home = view.address.clone();
    let mut pages = vec![Page { way: Vec::new(), view }];
    let (mut known, mut ways) = (Vec::new(), VecDeque::new());
    while pages.len() < MOST_PAGES {
        let page = pages.last().expect("there is the first page");
        for way in page.view.controls.iter().filter_map(|control| control.way(page)) {
            let last = way.last().map(Value::to_string).unwrap_or_default();
            if !known.contains(&last) && !others.iter().any(|wahl| last.contains(*wahl)) {
                known.push(last);
                ways.push_back(way);
            }
        }
        let Some(way) = ways.pop_front() else { break };
        if visit.follow(&way, &Params::new()).await? {
            visit.pass(SETTLING).await?;
            pages.push(Page { way, view: visit.outline().await? });
        }
    }
    if pages.iter().any(|page| page.view.address != home) {
        pages[0].way = vec![json!({ "goto": home })];
    }
    Ok(pages)
}

/// A recipe for each control that is wanted. One that every page has needs no way to it.
pub fn recipes(pages: &[Page], is_wanted: impl Fn(&Page, &Control) -> bool) -> Vec<Steps> {
    let mut recipes = Vec::new();
    for page in pages {
        for control in page.view.controls.iter().filter(|control| is_wanted(page, control)) {
            let has_it = |other: &Page| other.view.controls.iter().any(|it| it.selector == control.selector);
            let way = if pages.iter().all(has_it) { &[] } else { &page.way[..] };
            let recipe = control.click().map(|click| [way, &[click]].concat());
            recipes.extend(recipe.filter(|recipe| !recipes.contains(recipe)));
        }
    }
    recipes
}

/// Puts placeholders where the steps name this district, its election or a stack.
pub fn generalised(steps: &Steps, values: &Params) -> Steps {
    let mut text = json!(steps).to_string();
    let is_of_election = values.get("wahlID").is_some_and(|id| text.contains(id));
    let district = if is_of_election { "wahlbezirkID" } else { "hauptwahlbezirkID" };
    let named =
        [district, "wahlID", "wahltagID", "wahlart"].map(|name| values.get(name).map(|it| (name, it)));
    let stacks = Contract::builtin().choices("stapelart").into_iter().map(|stack| ("stapelart", stack));
    for (name, value) in stacks.chain(named.into_iter().flatten()) {
        let whole =
            Regex::new(&format!(r"\b{}\b", regex::escape(value))).expect("an escaped text is a pattern");
        text = whole.replace_all(&text, format!("{{{name}}}")).into_owned();
    }
    serde_json::from_str(&text).unwrap_or_else(|_| steps.clone())
}
