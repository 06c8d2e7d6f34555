//! Finds scenario files, on disk or built in, and picks among them.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;
use wls_builtin::Scenarios;
use wls_mock::{Election, Error, Result, suggest};

use super::Scenario;
use crate::checks;
use crate::source::{self, Source};

/// Scenarios below a folder of this name are named from there, however they were found.
const SUITE_FOLDER: &str = "scenarios";

/// Where a scenario's fragments are looked for.
pub enum Home {
    BuiltIn,
    Disk,
}

impl Home {
    pub(super) fn beside(&self, file: &str, relative: &str) -> Result<Source> {
        let path = source::below(&Path::new(file).with_file_name(""), relative);
        match self {
            Self::Disk => Source::read(&path),
            Self::BuiltIn => {
                built_in(&slashed(without_dots(&path).strip_prefix(SUITE_FOLDER).unwrap_or(&path)))
            }
        }
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn built_in(path: &str) -> Result<Source> {
    let file =
        Scenarios::get(path).ok_or_else(|| Error::new(format!("{path} is not in the built-in suite")))?;
    Ok(Source::new(format!("{SUITE_FOLDER}/{path}"), &String::from_utf8_lossy(&file.data)))
}

fn is_scenario(path: &Path) -> bool {
    let is_yaml = path
        .extension()
        .is_some_and(|ending| ["yaml", "yml"].iter().any(|yaml| ending.eq_ignore_ascii_case(yaml)));
    is_yaml && !path.file_name().unwrap_or_default().to_string_lossy().starts_with(['_', '.'])
}

/// The scenarios in these files and folders; with none, the built-in suite.
pub fn load_suite(paths: &[PathBuf], election: &Election) -> Result<Vec<Scenario>> {
    let mut suite = Vec::new();
    if paths.is_empty() {
        let mut files: Vec<_> = Scenarios::iter().filter(|file| is_scenario(Path::new(&**file))).collect();
        files.sort();
        for file in files {
            let name = slashed(&Path::new(&*file).with_extension(""));
            let cases = Scenario::parse(&name, built_in(&file)?, &Home::BuiltIn, election)?;
            suite.extend(cases.into_iter().map(|case| Scenario { argument: String::new(), ..case }));
        }
    }
    let mut named: HashMap<String, PathBuf> = HashMap::new();
    for path in paths {
        for file in files_in(path)? {
            let absolute =
                without_dots(&std::path::absolute(&file).map_err(|error| Error::new(error.to_string()))?);
            let name = name_of(&absolute, file.strip_prefix(path).unwrap_or(&file));
            match named.insert(name.clone(), absolute.clone()) {
                Some(earlier) if earlier == absolute => continue,
                Some(earlier) => {
                    let (earlier, file) = (earlier.display(), file.display());
                    return Err(Error::new(format!(
                        "{earlier} and {file} would both be called `{name}`; rename one"
                    )));
                }
                None => {}
            }
            let cases = Scenario::parse(&name, Source::read(&file)?, &Home::Disk, election)?;
            suite.extend(
                cases.into_iter().map(|case| Scenario { argument: path.display().to_string(), ..case }),
            );
        }
    }
    Ok(suite)
}

fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.map(|entry| entry.into_path()).map_err(crate::walk::explain));
    let files: Vec<_> =
        paths.collect::<Result<Vec<_>>>()?.into_iter().filter(|path| is_scenario(path)).collect();
    if files.is_empty() {
        return Err(Error::new("this folder has no scenario (*.yaml)").within(path.display()));
    }
    Ok(files)
}

fn name_of(absolute: &Path, below_argument: &Path) -> String {
    let suite = absolute.ancestors().skip(1).find(|folder| folder.ends_with(SUITE_FOLDER));
    let relative = match suite.and_then(|suite| absolute.strip_prefix(suite).ok()) {
        Some(relative) => relative,
        None if below_argument.as_os_str().is_empty() => Path::new(absolute.file_name().unwrap_or_default()),
        None => below_argument,
    };
    slashed(&relative.with_extension(""))
}

/// Keeps those that verify a requirement with one of these ids or prefixes, or have one as their name.
pub fn select(suite: Vec<Scenario>, patterns: &[String]) -> Result<Vec<Scenario>> {
    let matches = |scenario: &Scenario, pattern: &String| {
        scenario.tests().any(|id| checks::selects(pattern, id))
            || [&scenario.name, &scenario.full_name()].contains(&pattern)
            || (pattern.ends_with('/') && scenario.name.starts_with(pattern))
    };
    if let Some(pattern) =
        patterns.iter().find(|pattern| !suite.iter().any(|scenario| matches(scenario, pattern)))
    {
        let names = suite.iter().flat_map(|scenario| scenario.tests().chain([&scenario.name]));
        let unknown = suggest::unknown(
            "requirement or scenario",
            pattern,
            names.map(String::as_str).collect::<std::collections::BTreeSet<_>>(),
        );
        return Err(unknown.within("--only selects nothing"));
    }
    let chosen = |scenario: &Scenario| {
        patterns.is_empty() || patterns.iter().any(|pattern| matches(scenario, pattern))
    };
    Ok(suite.into_iter().filter(chosen).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_selects_a_scenario_that_tests_it_without_having_to_verify_it() {
        let suite = load_suite(&[], &Election::builtin()).unwrap();
        let chosen = select(suite, &["logout.sync".into()]).unwrap();
        let scenario = chosen.iter().find(|scenario| scenario.name == "logout/sync").unwrap();
        assert_eq!(scenario.verifies, ["safe.no-lost-write"]);
    }
}
