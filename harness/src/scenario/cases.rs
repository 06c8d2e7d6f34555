//! Puts a row of a `cases` table into the steps.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use wls_mock::yaml::{MAX_BYTES, Spanned};
use wls_mock::{Result, suggest};

use crate::source::Source;

pub type Row = BTreeMap<String, Value>;

/// Replaces each whole value `$column` by the row's value as JSON, which is YAML on one line. So the
/// lines keep their numbers, and a text stays a text whatever it holds.
pub fn fill_in(source: &Source, row: &Row) -> Result<Source> {
    let mut holes = Vec::new();
    collect(&source.parse::<Spanned<Node>>()?, &mut holes);
    let (mut text, mut copied) = (String::new(), 0);
    for (column, location) in holes {
        let unknown =
            || source.error_at(location, suggest::unknown("column", &column, row.keys().map(String::as_str)));
        let value = row.get(&column).ok_or_else(unknown)?;
        let span = location.span();
        let (Some(start), Some(length)) = (span.byte_offset(), span.byte_len()) else { continue };
        // An alias repeats a hole that has been filled.
        if start as usize >= copied {
            text += &source.text[copied..start as usize];
            text += &value.to_string();
            copied = (start + length) as usize;
        }
        if text.len() > MAX_BYTES {
            return Err(source.error_at(
                location,
                format!("filled in, the file is larger than the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
    }
    Ok(Source { file: source.file.clone(), text: text + &source.text[copied..] })
}

fn collect(node: &Spanned<Node>, holes: &mut Vec<(String, wls_mock::yaml::Location)>) {
    match &node.value {
        Node::Hole(column) => holes.push((column.clone(), node.defined)),
        Node::Other(children) => children.iter().for_each(|child| collect(child, holes)),
    }
}

enum Node {
    Hole(String),
    Other(Vec<Spanned<Node>>),
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

macro_rules! plain {
    ($($method:ident($($type:ty)?))*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<Node, E> {
            Ok(Node::Other(Vec::new()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    plain!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_unit() visit_none());

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        let is_name = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        Ok(text
            .strip_prefix('$')
            .filter(is_name)
            .map_or(Node::Other(Vec::new()), |name| Node::Hole(name.into())))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Node, S::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::Other)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut entries: M) -> Result<Node, M::Error> {
        let values = std::iter::from_fn(|| entries.next_entry::<String, _>().transpose());
        values.map(|entry| entry.map(|(_, value)| value)).collect::<Result<_, _>>().map(Node::Other)
    }
}
