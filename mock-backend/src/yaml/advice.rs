//! Words the parser's errors for the person who typed the file.

use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};

use super::{MAX_ALIAS_EXPANSION, MAX_DEPTH, MAX_TEXT, MAX_VALUES};
use crate::suggest;

pub fn describe(error: &Error) -> String {
    let message = match error.original_error() {
        Error::SerdeUnknownField { field, expected, .. } => {
            suggest::unknown("field", field, expected.clone()).to_string()
        }
        Error::SerdeUnknownVariant { variant, expected, .. } => {
            suggest::unknown("name", variant, expected.clone()).to_string()
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
            "past a limit: a file has at most {MAX_DEPTH} levels, {MAX_VALUES} values, \
             {MAX_ALIAS_EXPANSION} values from aliases, and {} MiB of text with them",
            MAX_TEXT >> 20
        ),
        other => UserMessageFormatter.format_message(other).into_owned(),
    };
    let plainer = [
        ("invalid u", "expected a whole number, in digits only"),
        ("expected sequence start", "expected a list; write a single entry in [brackets]"),
        ("invalid type: unit value", "the value is missing; one that begins with # needs quotes"),
        ("null is not allowed", "the value is missing; one that begins with # needs quotes"),
        (
            "mapping values are not allowed",
            "a text with `: ` in it needs quotes, or this line is indented too far",
        ),
        (
            "expected end of mapping after enum",
            "only one key belongs here; a further step begins with its own `- `",
        ),
    ];
    plainer
        .into_iter()
        .find(|(start, _)| message.starts_with(start))
        .map_or(message, |(_, plain)| plain.into())
}

/// What is hard to see on a line that has an error.
pub fn hint(line: &str) -> &'static str {
    if line.contains('\u{a0}') {
        " (this line has a non-breaking space; type a plain one)"
    } else if line.contains(['„', '“', '”', '‚', '‘']) {
        " (this line has typographic quotes; type plain ones)"
    } else if line.starts_with("```") {
        " (remove the ``` lines around the text)"
    } else {
        ""
    }
}
