//! Reads every YAML (and JSON) file, with the same limits and the same kind of error.

mod advice;
mod any_case;

use std::{io::Read, path::Path};

use advice::describe;
pub use any_case::AnyCase;
use serde::de::DeserializeOwned;
pub use serde_saphyr::{Location, Spanned};

use crate::{Error, Result, error::ensure, suggest};

pub const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// How many values all aliases of a file may expand to.
const MAX_ALIAS_EXPANSION: usize = 100_000;
const MAX_VALUES: usize = 1_000_000;
/// Of all texts together, with aliases expanded.
const MAX_TEXT: usize = 4 * MAX_BYTES;

const SNIPPET_RADIUS: usize = 60;

pub fn read<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    parse(&read_text(path.as_ref())?, &path.as_ref().display().to_string())
}

/// The file's text, read no further than the size limit.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file(path, cause))?;
    check_size(bytes.len(), &path.display().to_string())?;
    // A byte order mark decides, as Windows PowerShell writes UTF-16.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(Error::file(path, format!("line {line} is not UTF-8; save the file with that encoding")));
    }
    Ok(text.into_owned())
}

pub fn parse<T: DeserializeOwned>(text: &str, file_name: &str) -> Result<T> {
    check_size(text.len(), file_name)?;
    let text = text.trim_start_matches('\u{feff}');
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        coerce_quoted_scalars: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_VALUES, max_events: 2 * MAX_VALUES, max_total_scalar_bytes: MAX_TEXT },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EXPANSION },
    };
    serde_saphyr::from_str_with_options(text, options).map(|AnyCase(value)| value).map_err(
        |error| match error.location() {
            _ if text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#')) => {
                Error::new("the file is empty").within(file_name)
            }
            Some(location) => error_at(text, file_name, location, &describe(&error)),
            None => Error::new(describe(&error)).within(file_name),
        },
    )
}

/// An error that shows `file:line:column` and that line, for a value that parsed but makes no sense.
pub fn error_at(text: &str, file_name: &str, location: Location, message: &str) -> Error {
    let (line, column) = (location.line() as usize, location.column() as usize);
    let source = text.trim_start_matches('\u{feff}').lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let skipped = column.saturating_sub(1 + SNIPPET_RADIUS);
    let shown: String = source.chars().skip(skipped).take(2 * SNIPPET_RADIUS).collect();
    let shown = shown.replace(char::is_control, " ");
    let (gutter, indent) =
        (" ".repeat(line.to_string().len()), " ".repeat(column.saturating_sub(1 + skipped)));
    let hint = advice::hint(source);
    Error::new(format!(
        "{file_name}:{line}:{column}: {message}{hint}\n {line} | {shown}\n {gutter} | {indent}^"
    ))
}

pub(crate) fn builtin_names<Folder: rust_embed::RustEmbed>() -> Vec<String> {
    Folder::iter().filter_map(|file| file.strip_suffix(".yaml").map(String::from)).collect()
}

pub(crate) fn builtin<Folder: rust_embed::RustEmbed>(what: &str, name: &str) -> Result<String> {
    let names = builtin_names::<Folder>();
    let name = suggest::find(what, name.trim_end_matches(".yaml"), &names, String::as_str)?;
    let file =
        Folder::get(&format!("{name}.yaml")).ok_or_else(|| Error::new(format!("cannot read {name}")))?;
    Ok(String::from_utf8_lossy(&file.data).into_owned())
}

/// A bare name that is no file names a built-in one.
pub(crate) fn file_or_builtin<Folder: rust_embed::RustEmbed>(what: &str, path: &Path) -> Result<String> {
    let is_name = !path.is_file() && path.extension().is_none() && path.components().count() == 1;
    if is_name { builtin::<Folder>(what, &path.to_string_lossy()) } else { read_text(path) }
}

fn check_size(bytes: usize, file_name: &str) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "{file_name}: larger than the limit of {} MiB", MAX_BYTES >> 20);
    Ok(())
}
