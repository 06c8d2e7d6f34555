//! Puts an event into words: a chip in its lane, and the details behind it.

use super::rows::{Group, Item};
use crate::history::{Asker, Payload, Realm, Reply, Request, Sign, What};
use crate::report::text::{count, shorten};

/// In characters. The history keeps the whole body.
pub const LONGEST_BODY: usize = 6000;
pub const LONGEST_ROUTINE_BODY: usize = 400;
const LONGEST_CHIP: usize = 90;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Page,
    Store,
    Line,
    Backend,
}

/// Each has a shape or a sign of its own as well as a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Good,
    Pending,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Pending => "pending",
            Self::Bad => "bad",
        }
    }
}

pub struct Detail {
    pub heading: String,
    pub text: String,
}

pub fn chip(group: &Group, item: &Item) -> Option<(Lane, Tone, String)> {
    let caller = if item.realm == Some(Realm::Worker) { Lane::Line } else { Lane::Page };
    // One chip is enough where two witnesses say the same.
    let has = |wanted: fn(&What) -> bool| group.items.iter().any(|other| wanted(other.what));
    let is_refusal =
        |what: &What| matches!(what, What::Ended { reply: Some(reply), .. } if tone(reply) == Tone::Bad);
    let (lane, tone, text) = match item.what {
        What::Asked { .. } if caller == Lane::Line && has(|what| matches!(what, What::Arrived { .. })) => {
            return None;
        }
        What::Asked { id, .. } => {
            let ends = |other: &Item| matches!(other.what, What::Answered { id: of, .. } | What::Failed { id: of, .. } if of == id);
            (!group.items.iter().any(ends)).then(|| (caller, Tone::Pending, "waits".into()))?
        }
        What::Answered { reply, .. } => {
            let verb = if caller == Lane::Page { "told" } else { "got" };
            (caller, tone(reply), format!("{verb} {}", status(reply)))
        }
        What::Failed { .. }
            if caller == Lane::Line && has(|what| matches!(what, What::Ended { reply: None, .. })) =>
        {
            return None;
        }
        What::Failed { .. } => (caller, Tone::Bad, "failed".into()),
        What::Committed { .. } => match item.change.map(|change| (change.outbox, change.entry.as_ref()))? {
            (true, Some(_)) => (Lane::Store, Tone::Pending, "queued".into()),
            (_, Some(entry)) if entry.dirty == Some(true) => (Lane::Store, Tone::Pending, "dirty".into()),
            (_, Some(_)) => (Lane::Store, Tone::Good, "clean".into()),
            (_, None) => (Lane::Store, Tone::Plain, "removed".into()),
        },
        What::Arrived { id, .. } => {
            let ends = |other: &Item| matches!(other.what, What::Ended { id: of, .. } if of == id);
            (!group.items.iter().any(ends)).then(|| (Lane::Line, Tone::Pending, "waits".into()))?
        }
        What::Applied { report: None, .. } => (Lane::Backend, Tone::Good, "stored".into()),
        What::Applied { .. } => (Lane::Backend, Tone::Good, "accepted".into()),
        What::Ended { reply: None, .. } => (Lane::Line, Tone::Bad, "reset".into()),
        What::Ended { genuine: true, .. }
            if has(|what| matches!(what, What::Applied { .. })) && !has(is_refusal) =>
        {
            return None;
        }
        What::Ended { reply: Some(reply), genuine: true, .. } => (Lane::Backend, tone(reply), status(reply)),
        What::Ended { reply: Some(reply), .. } => {
            (Lane::Backend, Tone::Bad, format!("fault {}", status(reply)))
        }
        What::BackendChanged { .. } => (Lane::Backend, Tone::Pending, "changed by itself".into()),
        What::BackendHolds { value: Payload::Empty, .. } => {
            (Lane::Backend, Tone::Plain, "holds nothing".into())
        }
        What::BackendHolds { .. } => (Lane::Backend, Tone::Plain, "holds".into()),
        What::FaultFired { name, .. } => (Lane::Backend, Tone::Pending, format!("{name} never fired")),
        What::Opened { realm: opened } => (Lane::Page, Tone::Plain, format!("{} starts", realm(*opened))),
        What::Closed { realm: closed } => (Lane::Page, Tone::Plain, format!("{} ends", realm(*closed))),
        What::Shows { tab, signs, usable, controlled } => {
            (Lane::Page, Tone::Plain, shows(*tab, signs, *usable, *controlled))
        }
        What::Printed { .. } => (Lane::Page, Tone::Good, "prints".into()),
        What::Logged { level, text, .. } if level == "error" => (Lane::Page, Tone::Bad, text.clone()),
        What::Logged { level, text, .. } => (Lane::Page, Tone::Plain, format!("{level}: {text}")),
        What::Blocked { host } => (Lane::Line, Tone::Bad, format!("{host} blocked")),
        What::Expectation { met: true, expected, .. } => (Lane::Page, Tone::Good, expected.clone()),
        What::Expectation { seen, .. } => (Lane::Page, Tone::Bad, seen.clone()),
    };
    Some((lane, tone, shorten(&text, LONGEST_CHIP)))
}

/// Each body is given once, however many witnesses saw it.
pub fn details(group: &Group, longest: usize) -> Vec<Detail> {
    let mut shown: Vec<&Payload> = Vec::new();
    let mut details = Vec::new();
    for item in &group.items {
        let Some((heading, mut text, payload)) = detail(item) else { continue };
        match payload.filter(|payload| !payload.is_empty()) {
            Some(payload) if shown.contains(&payload) => text += "(the same body)",
            Some(payload) => {
                text += &body(payload, longest);
                shown.push(payload);
            }
            None => {}
        }
        details.push(Detail { heading, text: text.trim_end().to_owned() });
    }
    details
}

fn detail<'a>(item: &Item<'a>) -> Option<(String, String, Option<&'a Payload>)> {
    let caller = item.realm.map_or_else(|| "caller".to_owned(), realm);
    let answer = |heading: String, reply: &'a Reply| {
        let content_type = reply.content_type.as_ref().map(|name| format!("content-type: {name}\n"));
        (format!("{heading} {}", status(reply)), content_type.unwrap_or_default(), reply.body.as_ref())
    };
    Some(match item.what {
        What::Asked { by, request, .. } => {
            let by = if *by == Asker::Harness { " for the harness" } else { "" };
            (format!("{caller} asks{by}"), head(request), Some(&request.body))
        }
        What::Answered { reply, .. } => answer(format!("{caller} gets"), reply),
        What::Failed { error, .. } => (format!("{caller} gets an error"), error.clone(), None),
        What::Committed { .. } => {
            let change = item.change?;
            let verb = if change.entry.is_some() { "writes" } else { "removes" };
            let entry = change.entry.as_ref().or(item.before);
            (
                format!("store {verb}"),
                format!("{}\n", change.key),
                entry.and_then(|entry| entry.data.as_ref()),
            )
        }
        What::Arrived { user, request, .. } => {
            let user = user.as_deref().unwrap_or("nobody who is logged in");
            (format!("mock receives from {user}"), String::new(), Some(&request.body))
        }
        What::Applied { report, .. } => {
            let report = Payload::Json(report.clone()?);
            ("backend passes on".into(), body(&report, LONGEST_BODY), None)
        }
        What::Ended { rule, reply, .. } => {
            let by = rule.as_ref().map_or_else(|| "backend".to_owned(), |rule| format!("rule “{rule}”"));
            match reply {
                Some(reply) => answer(format!("{by} answers"), reply),
                None => (format!("{by} resets the connection"), String::new(), None),
            }
        }
        What::BackendChanged { url, value } | What::BackendHolds { url, value } => {
            ("backend holds".into(), format!("{url}\n"), Some(value))
        }
        What::Printed { text, .. } => ("printed text".into(), shorten(text, LONGEST_BODY), None),
        What::Logged { realm: source, level, text } => {
            (format!("{}: {level}", realm(*source)), shorten(text, LONGEST_BODY), None)
        }
        What::Expectation { expected, seen, .. } => {
            ("expect".into(), format!("expected: {expected}\nseen: {seen}"), None)
        }
        _ => return None,
    })
}

pub fn body(payload: &Payload, longest: usize) -> String {
    match payload {
        Payload::Json(value) => shorten(&format!("{value:#}"), longest),
        Payload::Text(text) => shorten(text, longest),
        Payload::Empty | Payload::Binary { .. } => payload.to_string(),
    }
}

pub fn realm(realm: Realm) -> String {
    match realm {
        Realm::Page(tab) => format!("tab {tab}"),
        Realm::Worker => "worker".to_owned(),
    }
}

/// What a fold stands for in each lane.
pub fn totals(groups: &[Group]) -> [String; 4] {
    let total = |noun: &str, counts: fn(&Item) -> bool| {
        let number = groups.iter().flat_map(|group| &group.items).filter(|item| counts(item)).count();
        if number == 0 { String::new() } else { count(number, noun) }
    };
    [
        total("request", |item| matches!(item.what, What::Asked { realm: Realm::Page(_), .. })),
        total("change", |item| item.change.is_some()),
        total("reset", |item| matches!(item.what, What::Ended { reply: None, .. })),
        total("answer", |item| matches!(item.what, What::Ended { reply: Some(_), .. })),
    ]
}

fn head(request: &Request) -> String {
    let headers = request.headers.iter().map(|(name, value)| format!("{name}: {value}\n"));
    format!("{} {}\n{}", request.method, request.url, headers.collect::<String>())
}

fn tone(reply: &Reply) -> Tone {
    if (200..300).contains(&reply.status) && reply.body.is_some() { Tone::Good } else { Tone::Bad }
}

fn status(reply: &Reply) -> String {
    match reply {
        Reply { status: 0, .. } => "a redirect".to_owned(),
        Reply { status, redirected: true, .. } => format!("{status} after a redirect"),
        Reply { status, body: None, .. } => format!("{status}, cut short"),
        Reply { status, .. } => status.to_string(),
    }
}

fn shows(tab: u32, signs: &[Sign], usable: bool, controlled: bool) -> String {
    let signs = signs.iter().map(|sign| match sign {
        Sign::Ready => "ready",
        Sign::BackgroundSync => "sync notice",
        Sign::SyncProgress => "sync progress",
        Sign::Saved => "“saved”",
        Sign::Sent => "“sent”",
        Sign::Error => "an error",
        Sign::Offline => "“offline”",
    });
    let states: Vec<_> =
        signs.chain((!usable).then_some("covered")).chain((!controlled).then_some("no worker")).collect();
    format!("tab {tab}: {}", if states.is_empty() { "not ready".to_owned() } else { states.join(", ") })
}
