//! Judges saved runs again, and joins the shards of one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{HISTORIES, RUN_JSON, history_files, read_versioned};
use super::{Error, Folder, Options, ScenarioResult, Summary};
use crate::history::{History, RunInfo};

/// Writes the reports on one saved run, or on all shards of one, into `target`.
pub fn rebuild(sources: &[PathBuf], target: &Path, options: &Options) -> Result<(Summary, Folder), Error> {
    let parts =
        (sources.iter()).map(|dir| Ok((dir.as_path(), read_run(dir)?))).collect::<Result<Vec<_>, Error>>()?;
    let run = join(parts).map_err(Error::Merge)?;

    let real_target = target.canonicalize().ok();
    let in_place = sources.iter().any(|dir| real_target.is_some() && dir.canonicalize().ok() == real_target);
    if in_place && sources.len() > 1 {
        return Err(Error::Merge(format!(
            "{} is one of the parts; choose another --report-dir",
            target.display()
        )));
    }
    let folder = if in_place { Folder::lock(target)? } else { Folder::begin(target, &run)? };

    let mut results = Vec::new();
    for dir in sources {
        for file in history_files(dir)? {
            let history: History = read_versioned(&file)?;
            let mut result = ScenarioResult::judge(&history, &run);
            if in_place {
                result.history_file = file.file_name().map(|name| format!("{HISTORIES}/{}", name.display()));
            } else {
                folder.save(&history, &mut result)?;
            }
            results.push(result);
        }
    }
    let summary = Summary::new(run, results);
    folder.finish(&summary, options)?;
    Ok((summary, folder))
}

fn read_run(dir: &Path) -> Result<RunInfo, Error> {
    let holds_run = |dir: &Path| dir.join(RUN_JSON).exists();
    let mut below = dir.read_dir().into_iter().flatten().flatten();
    if !holds_run(dir) && below.any(|entry| holds_run(&entry.path())) {
        return Err(Error::Merge(format!(
            "{} holds no run, but folders in it do; name one, or all shards with {}",
            dir.display(),
            dir.join("*").display()
        )));
    }
    read_versioned(&dir.join(RUN_JSON))
}

fn join(parts: Vec<(&Path, RunInfo)>) -> Result<RunInfo, String> {
    let (first_dir, first) = parts.first().ok_or("no folder was given")?;
    let mut by_number = BTreeMap::new();
    for (dir, run) in &parts {
        if let Some((what, how)) = difference((first_dir, first), (dir, run)) {
            return Err(format!("the parts differ in {what}: {how}"));
        }
        let (number, of) = shard(run);
        if let Some((other, _)) = by_number.insert(number, (dir, run)) {
            let what = if of == 1 { "a whole run".to_owned() } else { format!("shard {number}/{of}") };
            return Err(format!("{} and {} each hold {what}", other.display(), dir.display()));
        }
    }
    let of = shard(first).1;
    if let Some(missing) = (1..=of).find(|number| !by_number.contains_key(number)) {
        return Err(format!("shard {missing}/{of} is missing; name the folders of all {of} shards"));
    }

    let mut joined = RunInfo { shard: None, planned: Vec::new(), partial: Vec::new(), ..first.clone() };
    for (_, run) in by_number.into_values() {
        joined.planned.extend_from_slice(&run.planned);
        joined.date = joined.date.min(run.date.clone());
        for reason in &run.partial {
            if !joined.partial.contains(reason) {
                joined.partial.push(reason.clone());
            }
        }
    }
    if of > 1 {
        joined.planned.sort();
    }
    Ok(joined)
}

fn shard(run: &RunInfo) -> (u32, u32) {
    run.shard.unwrap_or((1, 1))
}

/// In what two runs differ that shards of one do not, and how. Digests come last, as they tell least.
fn difference(
    (a_dir, a): (&Path, &RunInfo),
    (b_dir, b): (&Path, &RunInfo),
) -> Option<(&'static str, String)> {
    let (a_dir, b_dir) = (a_dir.display(), b_dir.display());
    if let Some(((what, a), (_, b))) = settings(a).into_iter().zip(settings(b)).find(|(a, b)| a != b) {
        return Some((what, format!("{a_dir} has {a}, and {b_dir} has {b}")));
    }
    let (what, cause) = if a.client_digest != b.client_digest {
        ("the client's files", "another build or --patch; build once, and give every shard that build")
    } else if a.profile_digest != b.profile_digest {
        ("the profile", "another text of the profile, or of a script that it names")
    } else if a.suite_digest != b.suite_digest {
        ("the selected scenarios", "other files, folders or --only, or an edited scenario or fragment")
    } else {
        return None;
    };
    Some((what, format!("{b_dir} was run otherwise than {a_dir}, with {cause}")))
}

fn settings(run: &RunInfo) -> [(&'static str, String); 8] {
    [
        ("the client", run.client.clone()),
        ("the election", run.election.clone()),
        ("the browser", format!("{} {}", run.browser, run.browser_version)),
        ("the harness", run.harness.clone()),
        ("the seed", run.seed.to_string()),
        ("--real-time", run.real_time.to_string()),
        ("--fail-on", format!("{:?}", run.fail_on)),
        ("the number of shards", shard(run).1.to_string()),
    ]
}
