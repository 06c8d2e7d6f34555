//! `--watch`: runs again whenever one of the run's files changes.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use crate::cli::{Exit, NO_VERDICT, output};
use crate::jobs::Stop;

/// A build writes many files. It counts as done once it has written none for this long.
const QUIET: Duration = Duration::from_millis(300);

/// Ends only at a signal. `inputs` names the files and folders to watch; a run writes to `report` by itself.
pub fn repeat(stop: &Stop, report: &Path, inputs: impl Fn() -> Vec<PathBuf>, run: impl Fn() -> Exit) -> Exit {
    let mut roots = Vec::new();
    loop {
        // A profile that is broken for now names nothing, so the earlier roots stay.
        roots.extend(inputs().iter().filter_map(|path| real(path)));
        roots.sort();
        roots.dedup();
        let (_watcher, changes) = watch(&roots, real(report).unwrap_or_default())?;
        if let Err(error) = run() {
            eprintln!("error: {error}");
        }
        stop.lower();
        output::print("\nWaiting for changes; Ctrl-C ends.");
        let changed = loop {
            if stop.is_raised() {
                return Ok(NO_VERDICT);
            }
            if let Ok(path) = changes.recv_timeout(QUIET) {
                break path;
            }
        };
        while changes.recv_timeout(QUIET).is_ok() && !stop.is_raised() {}
        output::print(&format!("{} has changed.\n", changed.display()));
    }
}

/// As the system names it in its events, even if it is not there yet.
fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(Path::new(".").join(path)).ok()?;
    path.canonicalize().ok().or_else(|| Some(real(path.parent()?)?.join(path.file_name()?)))
}

/// Made anew for each run, as a build may have replaced a watched folder.
fn watch(
    roots: &[PathBuf],
    report: PathBuf,
) -> Result<(impl Watcher + use<>, mpsc::Receiver<PathBuf>), Box<dyn Error>> {
    let ((changed, changes), watched) = (mpsc::channel(), roots.to_vec());
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
        for path in paths.filter(|path| !path.starts_with(&report)) {
            if watched.iter().any(|root| path.strip_prefix(root).is_ok_and(is_source)) {
                changed.send(path).ok();
            }
        }
    })?;
    // Editors and builds put a new file or folder in the place of the old, which only its parent sees.
    for parent in roots.iter().filter_map(|root| root.ancestors().skip(1).find(|folder| folder.is_dir())) {
        watcher.watch(parent, RecursiveMode::NonRecursive)?;
    }
    for folder in roots.iter().filter(|root| root.is_dir()) {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok((watcher, changes))
}

/// Not an editor's or a tool's own file, nor the snapshots that a run leaves.
fn is_source(relative: &Path) -> bool {
    let noise = crate::pattern!(r"^\.|~$|^node_modules$|^snapshots$");
    !relative.iter().any(|part| noise.is_match(&part.to_string_lossy()))
}
