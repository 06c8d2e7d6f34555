//! Writes to the terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::report::{Folder, Options, Summary, terminal};

/// Ends a command that repeats a failure, so that it does not replace the report of a whole run.
pub const REPEAT_APART: &str = " --report-dir wls-repeat";

pub fn colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A reader that has gone, such as `head`, does not change the verdict.
pub fn print(text: &str) {
    let _ = writeln!(io::stdout(), "{text}");
}

pub fn print_notes(notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("note: {note}"));
}

pub fn print_summary(summary: &Summary, folder: &Folder, options: &Options) {
    let changes = options.baseline.as_ref().map(|baseline| terminal::changes(summary, baseline, colour()));
    let text = changes.unwrap_or_default() + &terminal::summary(summary, colour());
    print(&format!("{text}\nReport: {}", folder.html().display()));
}

/// Who may read a new file.
pub enum Readers {
    /// As the umask has it.
    Usual,
    OwnerOnly,
}

/// Writes a file whole or not at all, and never over another.
pub fn write_new(path: &Path, content: &[u8], readers: Readers) -> Result<(), String> {
    let write = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        let mut file = match readers {
            Readers::Usual => tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?,
            Readers::OwnerOnly => tempfile::NamedTempFile::new_in(folder)?,
        };
        file.write_all(content)?;
        file.persist_noclobber(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!("{} exists already; remove it, or name another", path.display())
        }
        kind => format!("{} cannot be written: {kind}", path.display()),
    })
}

/// One word for a POSIX shell.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
