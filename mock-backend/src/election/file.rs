//! The election file.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{DistrictKind, Stage, Wahlart};
use crate::{
    Error, Result,
    error::{check_version, ensure},
    suggest,
    text_type::text_type,
    typed,
};

pub const MAX_DISTRICTS: usize = 20_000;
const MAX_ELECTIONS: usize = 12;
const MAX_USERS: usize = 50_000;
const LONGEST_NAME: usize = 100;
const MAX_LISTS: u64 = 50;
const MAX_CANDIDATES: u64 = 100;
const MAX_HANDBUCH_MEGABYTES: usize = 100;
/// The one spelling in which the real service reads the login's limits.
pub(super) const LOGIN_LIMIT: &str = "%d.%m.%Y %H:%M";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ElectionFile {
    pub(super) version: u32,
    pub(super) date: Day,
    /// Europe/Berlin unless given.
    pub(super) time_zone: Option<String>,
    pub(super) municipality: Option<String>,
    /// Decides the invented names and numbers.
    #[serde(default)]
    pub(super) seed: u64,
    /// The main election first.
    pub(super) elections: Vec<ElectionEntry>,
    #[serde(default)]
    pub(super) districts: Vec<DistrictEntry>,
    /// Further districts, numbered from 0001.
    #[serde(default)]
    pub(super) generate: Generate,
    /// Where the day stands in every district that names no stage of its own.
    pub(super) stage: Option<Stage>,
    /// Pads the Handbuch PDF to this size, up to 100.
    #[serde(default)]
    pub(super) handbuch_megabytes: usize,
    /// Values for the `konfiguration` resource.
    #[serde(default)]
    pub(super) configuration: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ElectionEntry {
    pub kind: Wahlart,
    pub name: Option<String>,
    /// How many Wahlvorschläge are on the ballot.
    pub lists: Option<u64>,
    /// How many candidates each has.
    pub candidates: Option<u64>,
    /// The number of its Wählerverzeichnis.
    pub register: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DistrictEntry {
    pub user: String,
    pub kind: DistrictKind,
    pub number: String,
    /// Without one, any password is accepted.
    pub password: Option<String>,
    pub stage: Option<Stage>,
    /// Further teams for digital ballot entry. Team B logs in as `<user>-b`.
    #[serde(default)]
    pub teams: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Generate {
    pub uwb: u32,
    pub bwb: u32,
}

#[derive(Debug)]
pub(super) struct Day(pub Date);

text_type!(Day, "description": "A date, as 2026-03-08 or 08.03.2026");

impl std::str::FromStr for Day {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        typed::date(text).map(Self).ok_or_else(|| {
            Error::new(format!("`{text}` is not a date; write it like 2026-03-08 or 08.03.2026"))
        })
    }
}

impl std::fmt::Display for Day {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl ElectionFile {
    pub(super) fn check(&self) -> Result<()> {
        check_version(self.version)?;
        ensure!((1..=MAX_ELECTIONS).contains(&self.elections.len()), "elections: give 1 to {MAX_ELECTIONS}");
        for (index, election) in self.elections.iter().enumerate() {
            let within = |count: Option<u64>, max| count.is_none_or(|count| (1..=max).contains(&count));
            ensure!(within(election.lists, MAX_LISTS), "elections[{index}].lists: must be 1 to {MAX_LISTS}");
            ensure!(
                within(election.candidates, MAX_CANDIDATES),
                "elections[{index}].candidates: must be 1 to {MAX_CANDIDATES}"
            );
            ensure!(election.register != Some(0), "elections[{index}].register: must be 1 or more");
        }
        ensure!(
            self.handbuch_megabytes <= MAX_HANDBUCH_MEGABYTES,
            "handbuch-megabytes: must be 0 to {MAX_HANDBUCH_MEGABYTES}"
        );
        let count = self.districts.len() as u64 + u64::from(self.generate.uwb) + u64::from(self.generate.bwb);
        ensure!(count > 0, "districts: list at least one, or have some made with `generate`");
        ensure!(
            count <= MAX_DISTRICTS as u64,
            "districts: {count} are more than the limit of {MAX_DISTRICTS}"
        );
        let users =
            count as usize + self.districts.iter().map(|district| district.teams.len()).sum::<usize>();
        ensure!(
            users <= MAX_USERS,
            "districts: {users} users with the teams are more than the limit of {MAX_USERS}"
        );
        for (index, district) in self.districts.iter().enumerate() {
            let names = [&district.user, &district.number]
                .into_iter()
                .chain(&district.password)
                .chain(&district.teams);
            ensure!(
                names.map(|name| name.chars().count()).max() <= Some(LONGEST_NAME),
                "districts[{index}]: a name, number or password has at most {LONGEST_NAME} characters"
            );
            let is_plain =
                |text: &String| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric());
            ensure!(!district.user.trim().is_empty(), "districts[{index}].user: must not be blank");
            ensure!(is_plain(&district.number), "districts[{index}].number: use only letters and digits");
            ensure!(
                district.teams.iter().all(is_plain),
                "districts[{index}].teams: use only letters and digits"
            );
        }
        Ok(())
    }

    /// Keys in upper case, and the login's limits spelt as [`LOGIN_LIMIT`].
    pub(super) fn settings(&self) -> Result<BTreeMap<String, String>> {
        let setting = |(key, value): (&String, &String)| {
            let key = suggest::folded(key).to_uppercase();
            if !key.ends_with("_LOGIN_UHRZEIT") || value.trim().is_empty() {
                return Ok((key, value.clone()));
            }
            let read = |(at, _)| {
                Some(
                    typed::date(value[..at].trim_end_matches(','))?
                        .to_datetime(typed::time(&value[at + 1..])?),
                )
            };
            let moment = value.match_indices([' ', 'T']).take(8).find_map(read).ok_or_else(|| {
                Error::new(format!(
                    "configuration.{key}: `{value}` is no date and time; write it like 08.03.2026 18:00"
                ))
            })?;
            Ok((key, moment.strftime(LOGIN_LIMIT).to_string()))
        };
        self.configuration.iter().map(setting).collect()
    }

    /// The listed districts, then the generated ones under the numbers still free.
    pub(super) fn all_districts(&self) -> Vec<DistrictEntry> {
        let taken: std::collections::HashSet<_> =
            self.districts.iter().map(|district| &district.number).collect();
        let numbers = (1..).map(|number| format!("{number:04}")).filter(|number| !taken.contains(number));
        let kinds = std::iter::repeat_n(DistrictKind::Uwb, self.generate.uwb as usize)
            .chain(std::iter::repeat_n(DistrictKind::Bwb, self.generate.bwb as usize));
        let generated = kinds.zip(numbers).map(|(kind, number)| DistrictEntry {
            user: format!("{}-{number}", kind.as_str().to_lowercase()),
            kind,
            number,
            password: None,
            stage: None,
            teams: Vec::new(),
        });
        self.districts.iter().cloned().chain(generated).collect()
    }
}
