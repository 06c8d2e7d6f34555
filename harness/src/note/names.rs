//! What an event is about: a resource, an Ergebnismeldung, a stack, an election or a user.

use wls_mock::{Contract, Error, Result, User, suggest};

use super::words::plain;
use crate::history::Meldung;
use crate::scenario::District;
use crate::scenario::stacks::Stacks;

const COLUMN_WHAT: &str = "a header calls that column `what` or `Was`";

/// The name that the contract would have for it.
fn canonical(word: &str) -> String {
    match plain(word).as_str() {
        "ergebnis" | "stapel" => "ergebnisse",
        "eroeffnung" => "eroeffnungsuhrzeit",
        "schliessung" => "schliessungsuhrzeit",
        name => name,
    }
    .to_owned()
}

/// `Ergebnisse Stapel A` and `Stapel A` name a stack too.
fn split_off_stack(text: &str) -> (&str, &str) {
    let found = crate::pattern!(r"(?i)^(.*?)[\s,]*\b((?:stapel|stack)[\s-]+\S.*)$").captures(text);
    match found.map(|parts| parts.extract().1) {
        Some(["", stack]) => ("Ergebnisse", stack),
        Some([what, stack]) => (what, stack),
        None => (text, ""),
    }
}

pub fn is_subject(text: &str) -> bool {
    let (what, _) = split_off_stack(text);
    known_meldung(what).is_some()
        || Contract::builtin().resources().iter().any(|it| it.name == canonical(what))
}

/// From the three cells that may name them.
pub fn what_and_stack(in_event: &str, what: &str, stack: &str) -> Result<(String, String)> {
    let (first, second) = (split_off_stack(in_event), split_off_stack(what));
    let what = agreed(&[first.0, second.0], canonical)?;
    Ok((what, agreed(&[first.1, second.1, stack], |text| bare_stack(text).to_lowercase())?))
}

fn agreed(texts: &[&str], meaning: fn(&str) -> String) -> Result<String> {
    let mut filled = texts.iter().copied().filter(|text| !text.is_empty());
    let first = filled.next().unwrap_or_default();
    match filled.find(|other| meaning(other) != meaning(first)) {
        Some(other) => Err(Error::new(format!(
            "this row names both `{first:.40}` and `{other:.40}`; keep one, and write a stack like `Stapel 2`"
        ))),
        None => Ok(first.to_owned()),
    }
}

pub fn resource(word: &str) -> Result<&'static str> {
    if word.is_empty() {
        return Err(Error::new(format!("say what, as in `17:40;save;ergebnisse`; {COLUMN_WHAT}")));
    }
    if known_meldung(word).is_some() {
        return Err(Error::new(format!(
            "a {word} is only sent or printed; write `gesendet;{word}`, or for its figures `gespeichert;Ergebnisse`"
        )));
    }
    let contract = Contract::builtin();
    contract.resource(&canonical(word)).map(|resource| resource.name).map_err(|_| {
        let likely = suggest::one_slip_from(word, contract.resources().iter().map(|resource| resource.name));
        let usual = ["Ergebnisse", "Eröffnung", "Schließung", "Wahlvorstand", "or any in docs/faults.md"];
        suggest::refusal("resource", word, &likely, &usual)
    })
}

fn known_meldung(word: &str) -> Option<Meldung> {
    Meldung::ALL.into_iter().find(|meldung| meldung.name() == plain(word))
}

pub fn meldung(word: &str) -> Result<Meldung> {
    if word.is_empty() {
        return Err(Error::new(format!(
            "say which, as in `17:38;gesendet;Schnellmeldung` or `17:38;gedruckt;Niederschrift`; {COLUMN_WHAT}"
        )));
    }
    known_meldung(word)
        .ok_or_else(|| suggest::unknown_word("Ergebnismeldung", word, Meldung::ALL.map(Meldung::name)))
}

/// A spreadsheet may write 2 as `2.0`.
fn number(text: &str) -> Option<usize> {
    crate::pattern!(r"^\+?(\d+)([.,]0*)?$").captures(text)?[1].parse().ok()
}

fn bare_stack(text: &str) -> &str {
    let lead = crate::pattern!(r"(?i)^((stapel|stack)[\s-]*)?(nr\.?\s*)?").find(text);
    &text[lead.map_or(0, |lead| lead.end())..]
}

/// Its number or its full name; by default the first.
pub fn stack(text: &str, stacks: &Stacks) -> Result<String> {
    let bare = bare_stack(text);
    if let Some(number) = if text.is_empty() { Some(1) } else { number(bare) } {
        return Ok(number.to_string());
    }
    let is_meant = |name: &&&str| {
        let short = name.strip_prefix(&stacks.prefix).unwrap_or(name);
        [plain(name), plain(short), plain(&format!("{}{short}", stacks.wahlart))].contains(&plain(bare))
    };
    stacks.names.iter().find(is_meant).map(|name| (*name).to_owned()).ok_or_else(|| {
        Error::new(format!("{}; another election is named in the column `Wahl`", stacks.unknown(text)))
    })
}

/// By its number, its kind or its name. Counted from 1.
pub fn wahl(text: &str, district: District) -> Result<usize> {
    let wahlen = district.election.wahlen();
    let names = |index: usize| [wahlen[index].wahlart.as_str(), wahlen[index].name.as_str()];
    let is_meant = |index: &usize| {
        names(*index).into_iter().chain([wahlen[*index].wahlart.title()]).any(|it| plain(it) == plain(text))
    };
    let by_number = number(text).filter(|number| (1..=wahlen.len()).contains(number));
    let found = by_number.or_else(|| (0..wahlen.len()).find(is_meant).map(|index| index + 1));
    found.ok_or_else(|| suggest::unknown_word("wahl", text, (0..wahlen.len()).flat_map(names)))
}

/// By default the one who works the day.
pub fn user<'a>(text: &str, district: District<'a>) -> Result<&'a User> {
    if text.is_empty() {
        return Ok(district.user);
    }
    let advice = format!("an empty cell means the day's user, `{}`", district.user.name);
    district.election.user(text).map_err(|error| Error::new(format!("{error} ({advice})")))
}
