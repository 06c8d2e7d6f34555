//! An election day: its elections, districts and users, and the data that is made up for them.

mod file;
mod generate;
mod kinds;
mod names;
mod pdf;
mod requests;
mod sample;
mod seeded;
mod user;

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::{Arc, LazyLock},
};

pub use file::{ElectionFile, MAX_DISTRICTS};
pub use generate::generate;
use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
pub use kinds::{DistrictKind, Meldungsart, Stage, Wahlart};
pub use user::{User, UserElection};
use wls_builtin::Elections;

use crate::{Error, Result, error::ensure, random::Dice, suggest, yaml};

pub const WAHLTAG_ID: &str = "wahltag-1";

#[derive(Clone, Debug)]
pub struct Election {
    date: Date,
    zone: TimeZone,
    municipality: String,
    seed: u64,
    handbuch_megabytes: usize,
    wahlen: Vec<Wahl>,
    configuration: BTreeMap<String, String>,
    users: Vec<Arc<User>>,
    by_name: HashMap<String, usize>,
    /// Each wahlbezirkID, with the district's first user.
    by_district: HashMap<String, usize>,
}

/// One of the day's elections.
#[derive(Clone, Debug)]
pub struct Wahl {
    pub id: String,
    pub wahlart: Wahlart,
    pub name: String,
    pub register: u32,
    lists: u64,
    candidates: u64,
}

impl Election {
    /// OBW and SRW on one day, with the users `uwb`, `uwb2` and `bwb`.
    pub fn builtin() -> Arc<Self> {
        static DEFAULT: LazyLock<Arc<Election>> =
            LazyLock::new(|| Election::named("kommunalwahl").expect("the built-in election is valid"));
        DEFAULT.clone()
    }

    /// One of the built-in elections.
    pub fn named(name: &str) -> Result<Arc<Self>> {
        Self::parse(&yaml::builtin::<Elections>("election", name)?, name)
    }

    /// Reads a file or, where there is none at `path`, the built-in election of that name.
    pub fn load(path: impl AsRef<Path>) -> Result<Arc<Self>> {
        let path = path.as_ref();
        Self::parse(&yaml::file_or_builtin::<Elections>("election", path)?, &path.display().to_string())
    }

    pub fn load_or_builtin(path: Option<&Path>) -> Result<Arc<Self>> {
        path.map_or_else(|| Ok(Self::builtin()), Self::load)
    }

    pub fn parse(text: &str, file_name: &str) -> Result<Arc<Self>> {
        Self::new(yaml::parse(text, file_name)?).map(Arc::new).map_err(|error| error.within(file_name))
    }

    fn new(file: ElectionFile) -> Result<Self> {
        file.check()?;
        let zone = file.time_zone.as_deref().unwrap_or("Europe/Berlin");
        let (districts, configuration) = (file.all_districts(), file.settings()?);
        let mut election = Self {
            date: file.date.0,
            zone: TimeZone::get(zone).map_err(|_| {
                Error::new(format!("time-zone: unknown zone `{zone}`; write it like Europe/Berlin"))
            })?,
            municipality: file.municipality.unwrap_or_else(|| "Musterstadt".into()),
            seed: file.seed,
            handbuch_megabytes: file.handbuch_megabytes,
            wahlen: Vec::new(),
            configuration,
            users: Vec::new(),
            by_name: HashMap::new(),
            by_district: HashMap::new(),
        };
        file.elections.into_iter().for_each(|entry| election.add_wahl(entry));
        for (index, mut entry) in districts.into_iter().enumerate() {
            entry.stage = entry.stage.or(file.stage);
            election.add_district(entry).map_err(|error| error.within(format_args!("districts[{index}]")))?;
        }
        Ok(election)
    }

    fn add_wahl(&mut self, entry: file::ElectionEntry) {
        let earlier = self.wahlen.iter().filter(|wahl| wahl.wahlart == entry.kind).count();
        let suffix = if earlier == 0 { String::new() } else { (earlier + 1).to_string() };
        self.wahlen.push(Wahl {
            id: format!("wahl-{}{suffix}", entry.kind.as_str().to_lowercase()),
            wahlart: entry.kind,
            name: entry.name.unwrap_or_else(|| format!("{} {suffix}", entry.kind.title()).trim().into()),
            register: entry.register.unwrap_or(1),
            lists: entry.lists.unwrap_or(if entry.kind.is_referendum() { 1 } else { 3 }),
            candidates: entry.candidates.unwrap_or(1),
        });
    }

    fn add_district(&mut self, entry: file::DistrictEntry) -> Result<()> {
        let number = entry.number;
        let elections: Vec<_> = (self.wahlen.iter())
            .map(|wahl| UserElection {
                wahl_id: wahl.id.clone(),
                wahlbezirk_id: wahl.id.replacen("wahl", &format!("wbz-{number}"), 1),
                wahlart: wahl.wahlart,
                register: wahl.register,
            })
            .collect();
        for election in &elections {
            let earlier = self.by_district.insert(election.wahlbezirk_id.clone(), self.users.len());
            ensure!(earlier.is_none(), "number `{number}` is used twice");
        }
        let clerk = User {
            name: entry.user.trim().into(),
            kind: entry.kind,
            team: user::FIRST_TEAM.into(),
            pin: (100_000 + self.dice(&["pin", &number]).below(900_000)).to_string(),
            number,
            wahlbezirk_id: elections[0].wahlbezirk_id.clone(),
            elections,
            password: entry.password,
            stage: entry.stage,
            date: self.date,
        };
        let helper = |team: String| User {
            name: format!("{}-{}", clerk.name, team.to_lowercase()),
            team,
            ..clerk.clone()
        };
        let helpers: Vec<_> =
            entry.teams.into_iter().filter(|team| team != user::FIRST_TEAM).map(helper).collect();
        for user in std::iter::once(clerk).chain(helpers) {
            let earlier = self.by_name.insert(user.name.to_lowercase(), self.users.len());
            ensure!(earlier.is_none(), "user `{}` is used twice", user.name);
            self.users.push(Arc::new(user));
        }
        Ok(())
    }

    /// The same election, with every district already at `stage`.
    pub fn at_stage(&self, stage: Stage) -> Arc<Self> {
        let users = self.users().map(|user| Arc::new(User { stage: Some(stage), ..user.clone() })).collect();
        Arc::new(Self { users, ..self.clone() })
    }

    pub fn date(&self) -> Date {
        self.date
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn wahlen(&self) -> &[Wahl] {
        &self.wahlen
    }

    pub fn users(&self) -> impl Iterator<Item = &User> {
        self.users.iter().map(|user| &**user)
    }

    pub fn user(&self, name: &str) -> Result<&User> {
        self.shared_user(name).map(|user| &**user)
    }

    pub(crate) fn shared_user(&self, name: &str) -> Result<&Arc<User>> {
        let index = self.by_name.get(&name.trim().to_lowercase());
        let unknown = || suggest::unknown("user", name, self.users().map(|user| user.name.as_str()));
        index.map(|index| &self.users[*index]).ok_or_else(unknown)
    }

    /// The first user of the district that has this id in any election.
    pub fn district(&self, wahlbezirk_id: &str) -> Option<&User> {
        self.by_district.get(wahlbezirk_id).map(|index| &*self.users[*index])
    }

    /// The district that people mean by a wahlbezirkID, a district number or a user's name.
    pub fn find_district(&self, name: &str) -> Result<&User> {
        let numbered = || self.users().find(|user| user.number == name);
        let unpadded = || self.users().find(|user| user.number.trim_start_matches('0') == name);
        let found = self.district(name).or_else(numbered).or_else(unpadded);
        found.map_or_else(|| self.user(name), Ok)
    }

    /// The election that people mean by a wahlID or by its kind.
    pub fn find_wahl(&self, name: &str) -> Result<&Wahl> {
        match self.wahl(name) {
            Some(wahl) => Ok(wahl),
            None => suggest::find("election", name, &self.wahlen, |wahl| wahl.wahlart.as_str()),
        }
    }

    pub(crate) fn wahl(&self, id: &str) -> Option<&Wahl> {
        self.wahlen.iter().find(|wahl| wahl.id == id)
    }

    /// What a clock on the wall of the polling station shows.
    pub(crate) fn wall_clock(&self, at: Timestamp) -> DateTime {
        self.zone.to_datetime(at)
    }

    pub(crate) fn allows_login_at(&self, at: Timestamp) -> bool {
        let limit = |key: &str| DateTime::strptime(file::LOGIN_LIMIT, self.configuration.get(key)?).ok();
        let time = self.wall_clock(at);
        limit("FRUEHESTE_LOGIN_UHRZEIT").is_none_or(|earliest| time >= earliest)
            && limit("SPAETESTE_LOGIN_UHRZEIT").is_none_or(|latest| time <= latest)
    }

    fn dice(&self, purpose: &[&str]) -> Dice {
        Dice::new(self.seed, purpose)
    }
}
