//! One mutant or variant: what is to be run for it, and whether the suite judged it rightly.

use std::error::Error;
use std::path::{Path, PathBuf};

use wls_harness::checks::Verdict;
use wls_harness::client::{Client, digest};
use wls_harness::history::RunInfo;
use wls_harness::patch::{Patch, breakable};
use wls_harness::profile::Profile;
use wls_harness::report::{BROWSER, Problem, ScenarioResult, Summary};
use wls_harness::scenario::{self, Scenario};
use wls_mock::{Election, suggest};

const REFERENCE: &str = "fixtures/clients/reference";
const KINDS: [&str; 2] = ["variants", "mutants"];

pub struct Row {
    pub name: String,
    pub client: Client,
    pub digest: String,
    pub scenarios: Vec<Scenario>,
    pub file: String,
    /// Empty for a variant.
    breaks: Vec<String>,
    may_break: Vec<String>,
    is_whole: bool,
}

/// What the suite said about one requirement, set against what it should have said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Clear,
    Caught,
    Consequence,
    Missed,
    Blamed,
}

pub struct Outcome<'a> {
    pub row: &'a Row,
    /// One for each of [`breakable`].
    pub cells: Vec<Cell>,
    pub complaints: Vec<String>,
}

/// The rows with these names, in that order; with none, all. Paths start at the project's root.
/// With `further`, a row has its own scenarios and that many others; without, it has all.
pub fn load(names: &[String], further: Option<usize>) -> Result<Vec<Row>, Box<dyn Error>> {
    let mut files = Vec::new();
    for kind in KINDS {
        let entries = std::fs::read_dir(Path::new("fixtures").join(kind))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        paths.sort();
        files.extend(paths.into_iter().map(|path| (kind, stem(&path), path)));
    }
    let mut chosen: Vec<&(&str, String, PathBuf)> = Vec::new();
    for name in names {
        let before = chosen.len();
        chosen.extend(files.iter().filter(|(kind, stem, _)| kind == name || stem == name));
        if chosen.len() == before {
            return Err(suggest::unknown(
                "mutant or variant",
                name,
                files.iter().map(|(_, stem, _)| &**stem),
            )
            .into());
        }
    }
    if names.is_empty() {
        chosen.extend(&files);
    }
    let suite = scenario::load_suite(&[], &Election::builtin())?;
    let rows = chosen.into_iter().map(|(kind, _, path)| Row::load(path, *kind == "mutants", &suite, further));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let has_mutant = |id: &&str| rows.iter().any(|row| row.breaks.iter().any(|broken| broken == id));
    match breakable().find(|id| !has_mutant(id)) {
        Some(id) if names.is_empty() => Err(format!("no mutant breaks {id}").into()),
        _ => Ok(rows),
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Row {
    fn load(
        path: &Path,
        is_mutant: bool,
        suite: &[Scenario],
        further: Option<usize>,
    ) -> Result<Self, Box<dyn Error>> {
        let (patch, file) = (Patch::load(path)?, path.display().to_string());
        if patch.breaks.is_empty() == is_mutant || patch.scenarios.is_empty() {
            return Err(format!(
                "{file}: a mutant has `breaks`, a variant has none, and both have `scenarios`"
            )
            .into());
        }
        let client = Client::new(Profile::load(Path::new(REFERENCE))?, None)?.patched(&patch)?;
        let mut scenarios =
            scenario::select(suite.to_vec(), &patch.scenarios).map_err(|error| error.within(&file))?;
        let mut others = suite.to_vec();
        others.retain(|other| scenarios.iter().all(|own| own.full_name() != other.full_name()));
        // The order depends on the names alone, so a larger sample holds every smaller one.
        others.sort_by_cached_key(|other| digest([stem(path), other.full_name()]));
        scenarios.extend(others.into_iter().take(further.unwrap_or(usize::MAX)));
        scenarios.sort_by_key(|scenario| std::cmp::Reverse(scenario.effort()));
        let [breaks, may_break] =
            [patch.breaks, patch.may_break].map(|ids| ids.into_iter().map(|id| id.value).collect());
        let digest = client.digest()?.unwrap_or_default();
        Ok(Self {
            name: stem(path),
            digest,
            client,
            scenarios,
            file,
            breaks,
            may_break,
            is_whole: further.is_none(),
        })
    }

    pub fn is_mutant(&self) -> bool {
        !self.breaks.is_empty()
    }

    pub fn judge(&self, results: Vec<ScenarioResult>) -> Outcome<'_> {
        let summary = Summary::new(RunInfo::default(), results);
        let problems =
            || summary.scenarios.iter().flat_map(|result| result.problems.iter().map(move |it| (result, it)));
        let failures =
            |id| problems().filter(move |(_, it)| it.subject == id && it.verdict == Verdict::Failed);
        let mut complaints = Vec::new();
        let mut cells = Vec::new();
        for id in breakable() {
            let is_among = |ids: &[String]| ids.iter().any(|listed| listed == id);
            let cell =
                Cell::of(failures(id).next().is_some(), is_among(&self.breaks), is_among(&self.may_break));
            match cell {
                Cell::Missed => complaints.push(format!("{id} did not fail")),
                Cell::Blamed if self.is_mutant() => complaints.extend(failures(id).take(3).map(describe)),
                _ => {}
            }
            cells.push(cell);
        }
        // A mutant may fail an `expect` step, or never reach a scenario's situation. A variant may not.
        let counts = |it: &Problem| {
            if self.is_mutant() { it.subject == BROWSER } else { it.verdict != Verdict::Observed }
        };
        complaints.extend(problems().filter(|(_, it)| counts(it)).map(describe));
        if !self.is_mutant() && self.is_whole {
            let open = summary.headlines().into_iter().filter(|headline| headline.verdict != Verdict::Passed);
            complaints
                .extend(open.map(|headline| format!("not every {:?} requirement passed", headline.class)));
        }
        Outcome { row: self, cells, complaints }
    }
}

fn describe((result, problem): (&ScenarioResult, &Problem)) -> String {
    let line = problem.place.as_ref().map(|place| format!(" at “{}”", place.text)).unwrap_or_default();
    let wanted = problem.wanted.as_ref().map(|wanted| format!("expected {wanted}; ")).unwrap_or_default();
    format!("{} in {}{line}: {wanted}{}", problem.subject, result.name, problem.seen)
}

impl Cell {
    fn of(failed: bool, must_fail: bool, may_fail: bool) -> Self {
        match (failed, must_fail) {
            (true, true) => Self::Caught,
            (false, true) => Self::Missed,
            (true, false) if may_fail => Self::Consequence,
            (true, false) => Self::Blamed,
            (false, false) => Self::Clear,
        }
    }
}

impl Outcome<'_> {
    pub fn is_right(&self) -> bool {
        self.complaints.is_empty()
    }
}
