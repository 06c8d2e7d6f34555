//! Wording and escaping that several formats share.

use std::fmt;

use askama::filters::{Escaper, Html};

use crate::checks::{Class, Verdict};

/// The spelling in report.json and in a profile's `expected`.
pub fn key(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "passed",
        Verdict::Failed => "failed",
        Verdict::NotVerified => "not-verified",
        Verdict::Observed => "observed",
        Verdict::NotObserved => "not-observed",
    }
}

pub fn words(verdict: Verdict) -> String {
    key(verdict).replace('-', " ")
}

pub fn class_name(class: Class) -> &'static str {
    match class {
        Class::Concept => "Concept",
        Class::Safety => "Safety",
        Class::Hazard => "Hazards",
    }
}

/// Whether it could steer a terminal, reorder the text around it or be illegal in XML.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line, with every unprintable character spelt out.
pub fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The templates' escaper: markup is escaped, and unprintable characters are spelt out.
#[derive(Debug, Clone, Copy)]
pub struct AsText;

impl Escaper for AsText {
    fn write_escaped_str<W: fmt::Write>(&self, mut out: W, mut text: &str) -> fmt::Result {
        while let Some((at, c)) =
            text.char_indices().find(|&(_, c)| is_unprintable(c) && !"\n\r\t".contains(c))
        {
            Html.write_escaped_str(&mut out, &text[..at])?;
            write!(out, "{}", c.escape_default())?;
            text = &text[at + c.len_utf8()..];
        }
        Html.write_escaped_str(out, text)
    }
}

pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 4 more`
pub fn some_of(names: &[&str], most: usize) -> String {
    let listed = names[..names.len().min(most)].join(", ");
    match names.len().saturating_sub(most) {
        0 => listed,
        rest => format!("{listed} and {rest} more"),
    }
}
