//! Paths with `{parameters}`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Params;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Debug, Default)]
pub(super) struct Template {
    pub text: String,
    /// How much of `text` comes before the first parameter; most paths are told apart by that.
    fixed: usize,
}

pub(super) fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

pub(super) fn encode(value: Option<&str>) -> impl Iterator<Item = &str> {
    utf8_percent_encode(value.unwrap_or_default(), RESERVED)
}

impl Template {
    pub fn new(text: String) -> Self {
        Self { fixed: text.find('{').unwrap_or(text.len()), text }
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.text[self.fixed..].split('/').filter_map(parameter)
    }

    pub fn read(&self, path: &str) -> Option<Params> {
        let (fixed, rest) = self.text.split_at(self.fixed);
        let mut given = path.strip_prefix(fixed)?.split('/');
        let mut params = Params::new();
        for expected in rest.split('/') {
            match (parameter(expected), given.next()?) {
                (Some(_), "") => return None,
                (Some(name), value) => _ = params.set(name, percent_decode_str(value).decode_utf8_lossy()),
                (None, segment) if segment == expected => {}
                (None, _) => return None,
            }
        }
        given.next().is_none().then_some(params)
    }

    pub fn fill(&self, params: &Params) -> String {
        let (fixed, rest) = self.text.split_at(self.fixed);
        let mut path = String::with_capacity(self.text.len() + 32);
        path.push_str(fixed);
        for segment in rest.split('/') {
            match parameter(segment) {
                Some(name) => path.extend(encode(params.get(name))),
                None => path.push_str(segment),
            }
            path.push('/');
        }
        path.pop();
        path
    }
}
