//! Reads a scenario file with its cases and fragments.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use wls_mock::yaml::Spanned;
use wls_mock::{Election, Error, Result, suggest};

use super::step::Step;
use super::validate::Walk;
use super::{Home, Line, Scenario, Start, cases};
use crate::checks;
use crate::source::Source;

const DEEPEST_INCLUDE: usize = 8;
const MOST_STEPS: usize = 100_000;
const MOST_CASES: usize = 500;
/// Of the file and its fragments, each counted whenever a case or an include reads it.
const MOST_TEXT: usize = 16 << 20;

/// What happens at the polling station.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scenario")]
pub struct File {
    /// The format's version, 1.
    #[serde(rename = "version")]
    _version: u32,
    title: String,
    /// The requirements whose situation it stages. Each must come out passed.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    verifies: Vec<Spanned<String>>,
    /// Those that it can show broken, though a correct client may never get into their situation.
    #[serde(default, rename = "also-tests")]
    #[schemars(with = "Vec<String>")]
    also_tests: Vec<Spanned<String>>,
    #[serde(default)]
    start: Start,
    /// It runs once for each row, with each value `$column` replaced. A row needs a `name`.
    #[serde(default, rename = "cases")]
    _cases: Vec<cases::Row>,
    #[schemars(with = "Vec<Step>")]
    steps: Vec<Spanned<Step>>,
}

impl Scenario {
    /// One for each case.
    pub fn parse(name: &str, source: Source, home: &Home, election: &Election) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Table {
            #[serde(default)]
            cases: Vec<Spanned<cases::Row>>,
        }
        source.check_version()?;
        let source = Arc::new(source);
        let Table { cases } = source.parse()?;
        let mut spent = Spent::default();
        if cases.is_empty() {
            return Ok(vec![Self::parse_case(name, &source, None, home, election, &mut spent)?]);
        }
        if let Some(row) = cases.get(MOST_CASES) {
            return Err(source.error_at(row.referenced, format!("a scenario has at most {MOST_CASES} cases")));
        }
        let mut scenarios: Vec<Self> = Vec::new();
        for row in &cases {
            let problem = |text: &str| source.error_at(row.referenced, text);
            let case = row.value.get("name").ok_or_else(|| problem("this case has no `name`"))?;
            let case = Some(case.as_str().map_or_else(|| case.to_string(), str::to_owned));
            if scenarios.iter().any(|earlier| earlier.case == case) {
                return Err(problem("an earlier case has the same `name`"));
            }
            scenarios.push(Self {
                case,
                ..Self::parse_case(name, &source, Some(&row.value), home, election, &mut spent)?
            });
        }
        Ok(scenarios)
    }

    fn parse_case(
        name: &str,
        source: &Arc<Source>,
        row: Option<&cases::Row>,
        home: &Home,
        election: &Election,
        spent: &mut Spent,
    ) -> Result<Self> {
        let mut reader = Reader { row, home, walk: Walk::new(election), steps: Vec::new(), spent };
        let filled = reader.fill_in(source)?;
        let file: File = filled.parse()?;
        let known = || checks::requirements().iter().map(|requirement| requirement.id);
        let look_up = |id: &Spanned<String>| {
            let unknown =
                || filled.error_at(id.referenced, suggest::unknown("requirement", &id.value, known()));
            known().find(|known| known.eq_ignore_ascii_case(&id.value)).map(str::to_owned).ok_or_else(unknown)
        };
        let verifies = file.verifies.iter().map(look_up).collect::<Result<_>>()?;
        let also_tests = file.also_tests.iter().map(look_up).collect::<Result<_>>()?;
        reader.add(&filled, file.steps, 0)?;
        if !reader.walk.logged_in() {
            return Err(Error::new("nobody logs in, so nothing would be tested; add a `login` step")
                .within(&source.file));
        }
        Ok(Self {
            name: name.to_owned(),
            case: None,
            title: file.title,
            verifies,
            also_tests,
            start: file.start,
            source: source.clone(),
            argument: source.file.clone(),
            steps: reader.steps,
        })
    }
}

struct Reader<'a> {
    row: Option<&'a cases::Row>,
    home: &'a Home,
    walk: Walk<'a>,
    steps: Vec<Line>,
    spent: &'a mut Spent,
}

/// Over all cases of a file.
#[derive(Default)]
struct Spent {
    /// Includes count too, so that fragments of nothing but includes meet the limit.
    steps: usize,
    text: usize,
}

impl Reader<'_> {
    fn fill_in(&mut self, source: &Source) -> Result<Source> {
        let filled = self.row.map_or_else(|| Ok(source.clone()), |row| cases::fill_in(source, row))?;
        self.spent.text += filled.text.len().max(source.text.len());
        if self.spent.text > MOST_TEXT {
            let problem = format!(
                "with its cases and includes, a scenario has at most {} MiB of text",
                MOST_TEXT >> 20
            );
            return Err(Error::new(problem).within(&source.file));
        }
        Ok(filled)
    }

    fn add(&mut self, source: &Source, steps: Vec<Spanned<Step>>, depth: usize) -> Result<()> {
        let file: Arc<str> = source.file.as_str().into();
        for Spanned { value: step, referenced, .. } in steps {
            let here = |problem: Error| source.error_at(referenced, problem);
            self.spent.steps += 1;
            if self.spent.steps > MOST_STEPS {
                return Err(here(Error::new(format!(
                    "with its cases and includes, a scenario has at most {MOST_STEPS} steps"
                ))));
            }
            if let Step::Include(path) = &step {
                if depth == DEEPEST_INCLUDE {
                    let problem = format!(
                        "includes nest more than {DEEPEST_INCLUDE} deep; does a file include itself?"
                    );
                    return Err(here(Error::new(problem)));
                }
                let fragment = self.home.beside(&source.file, path).map_err(here)?;
                let fragment = self.fill_in(&fragment)?;
                self.add(&fragment, fragment.parse()?, depth + 1)?;
                continue;
            }
            self.walk.check(&step).map_err(here)?;
            let number = referenced.line() as usize;
            let rest = referenced.span().byte_offset().and_then(|start| source.text.get(start as usize..));
            let text = as_written(rest.unwrap_or_default(), referenced.column() as usize);
            self.steps.push(Line { step, file: file.clone(), number, text });
        }
        Ok(())
    }
}

/// The step at the start of `rest`, which is at `column` of its line, with the lines indented below it.
fn as_written(rest: &str, column: usize) -> String {
    const LONGEST: usize = 160;
    // A file may be one long line, which must not be searched anew for each step.
    let near = rest.char_indices().nth(4 * LONGEST).map_or(rest, |(end, _)| &rest[..end]);
    let mut lines = near.lines();
    let first = lines.next().unwrap_or_default();
    let below = lines.take_while(|line| line.len() - line.trim_start().len() >= column).take(8);
    let parts: Vec<_> =
        [first].into_iter().chain(below).filter_map(|line| line.split(" #").next()).map(str::trim).collect();
    parts.join(" ").trim().chars().take(LONGEST).collect()
}
