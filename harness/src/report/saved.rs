//! Judges saved runs again, and joins the shards of one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{HISTORIES, RUN_JSON, history_files, read_versioned};
use super::{Error, Folder, Options, ScenarioResult, Summary};
use crate::history::{History, RunInfo};

/// Writes the reports on one saved run, or on all shards of one, into `target`.
pub fn rebuild(sources: &[PathBuf], target: &Path, options: &Options) -> Result<(Summary, Folder), Error> {
    let parts = (sources.iter())
        .map(|dir| Ok((dir.as_path(), read_versioned(&dir.join(RUN_JSON))?)))
        .collect::<Result<Vec<_>, Error>>()?;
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

fn join(parts: Vec<(&Path, RunInfo)>) -> Result<RunInfo, String> {
    let (first_dir, first) = parts.first().ok_or("no folder was given")?;
    let mut by_number = BTreeMap::new();
    for (dir, run) in &parts {
        if let Some(((what, a), (_, b))) =
            identity(first).into_iter().zip(identity(run)).find(|(a, b)| a != b)
        {
            let (first_dir, dir) = (first_dir.display(), dir.display());
            return Err(format!("the parts differ in {what}: {first_dir} has {a}, and {dir} has {b}"));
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

/// What all shards of one run have in common.
fn identity(run: &RunInfo) -> [(&'static str, String); 11] {
    [
        ("the client", run.client.clone()),
        ("the client's files", run.client_digest.clone().unwrap_or_else(|| "no digest".to_owned())),
        ("the profile", run.profile_digest.clone()),
        ("the selected scenarios", run.suite_digest.clone()),
        ("the election", run.election.clone()),
        ("the browser", format!("{} {}", run.browser, run.browser_version)),
        ("the harness", run.harness.clone()),
        ("the seed", run.seed.to_string()),
        ("--real-time", run.real_time.to_string()),
        ("--fail-on", format!("{:?}", run.fail_on)),
        ("the number of shards", shard(run).1.to_string()),
    ]
}
