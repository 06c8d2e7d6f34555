//! Gives each real user and election a stand-in from the fixture election. No real id gets past this file.

use std::collections::{HashMap, HashSet};

use wls_mock::{Contract, DistrictKind, Election, Error, Meldungsart, Result, User};

use super::events::{Call, Event, Events};
use crate::scenario::draft::Item;

/// Stands for whoever worked at the notebook, where the recording never says.
pub const NAMELESS: &str = "";

pub struct Cast<'a> {
    users: HashMap<String, &'a User>,
    /// Counted from 1.
    wahlen: HashMap<String, usize>,
}

/// Names the user of each call that addresses a district known from a user record.
pub fn attribute(events: &mut Events) {
    let mut owners = HashMap::new();
    for record in &events.users {
        let districts = record.elections().into_iter().map(|pair| pair.district);
        for district in districts.chain([record.main_district.clone()]) {
            // Entry teams share a district, which then tells nothing.
            let owner = owners.entry(district).or_insert(Some(&record.username));
            *owner = owner.filter(|name| **name == record.username);
        }
    }
    for event in events.all.iter_mut().filter(|event| event.user.is_none()) {
        let district = event.call().and_then(|call| call.params.get("wahlbezirkID"));
        event.user = district.and_then(|id| *owners.get(id)?).cloned();
    }
}

/// The real users, in the order of their first request.
pub fn users_of(events: &[Event]) -> Vec<&str> {
    distinct(events.iter().filter(|event| event.call().is_some()).filter_map(|event| event.user.as_deref()))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

impl<'a> Cast<'a> {
    pub fn new(events: &Events, election: &'a Election) -> Result<Self> {
        Ok(Self { users: cast_users(events, election)?, wahlen: cast_wahlen(events, election)? })
    }

    pub fn user(&self, real: &str) -> &'a User {
        self.users[real]
    }

    /// None if the call names a stack that the contract lacks.
    pub fn item(&self, call: &Call) -> Option<Item> {
        let known = |name| Contract::builtin().choices("stapelart").into_iter().find(|known| *known == name);
        let stapel = match call.params.get("stapelart") {
            Some(name) => Some(known(name)?.to_owned()),
            None => None,
        };
        let wahl = call.params.get("wahlID").map_or(1, |id| self.wahlen[id]);
        Some(Item { resource: call.operation.resource.clone(), wahl, stapel })
    }
}

fn cast_users<'a>(events: &Events, election: &'a Election) -> Result<HashMap<String, &'a User>> {
    let mut names = users_of(&events.all);
    if names.is_empty() {
        names.push(NAMELESS);
    }
    let mut kinds = HashMap::new();
    for event in &events.all {
        if event.call().is_some_and(is_postal) {
            kinds.insert(event.user.as_deref().unwrap_or(NAMELESS), DistrictKind::Bwb);
        }
    }
    kinds.extend(events.users.iter().filter_map(|record| Some((record.username.as_str(), record.kind?))));

    let (present, mut cast): (HashSet<_>, _) = (names.iter().copied().collect(), HashMap::new());
    let mut free: Vec<_> =
        election.users().filter(|user| user.is_clerk() && !present.contains(&*user.name)).collect();
    for name in names {
        let kind = kinds.get(name).copied().unwrap_or(DistrictKind::Uwb);
        let itself = election.users().find(|user| user.name == name);
        let stand_in = itself.or_else(|| Some(free.remove(free.iter().position(|user| user.kind == kind)?)));
        let too_few = || {
            Error::new(format!(
                "the election has too few {kind} users to stand in; name a larger one with --election, or pick one user with --user"
            ))
        };
        cast.insert(name.to_owned(), stand_in.ok_or_else(too_few)?);
    }
    Ok(cast)
}

fn is_postal(call: &Call) -> bool {
    call.params.get("wahlbezirksart") == Some("BWB")
        || (call.operation.is_write() && call.operation.resource.contains("brief"))
}

/// Of a real wahlID and the fixture's election at an index.
type Likeness<'a> = &'a dyn Fn(&str, usize) -> bool;

/// By the same id, else by the stacks that were counted, else in the order of the user record.
fn cast_wahlen(events: &Events, election: &Election) -> Result<HashMap<String, usize>> {
    let calls = || {
        events.all.iter().filter_map(Event::call).filter_map(|call| Some((call.params.get("wahlID")?, call)))
    };
    let listed: Vec<_> = events.users.iter().take(1).flat_map(|record| record.elections()).collect();
    let mut ids = distinct(calls().map(|(id, _)| id));
    let wahlen = election.wahlen();
    if ids.len() > wahlen.len() {
        return Err(Error::new(format!(
            "the recording has {} elections, and the fixture {}; name a larger one with --election, such as `city`",
            ids.len(),
            wahlen.len()
        )));
    }
    ids.sort_by_key(|id| listed.iter().position(|pair| pair.wahl == *id).unwrap_or(usize::MAX));

    let stacks: HashSet<_> =
        calls().filter_map(|(id, call)| Some((id, call.params.get("stapelart")?))).collect();
    let counts_alike = |id: &str, index: usize| {
        let needed = Contract::builtin().required_stacks(
            wahlen[index].wahlart,
            DistrictKind::Bwb,
            Meldungsart::Niederschrift,
        );
        needed.into_iter().any(|stack| stacks.contains(&(id, stack)))
    };
    let likenesses: [Likeness; 3] = [&|id, index| wahlen[index].id == id, &counts_alike, &|_, _| true];
    let mut cast = HashMap::new();
    for is_alike in likenesses {
        for id in &ids {
            let is_free = |index: &usize| !cast.values().any(|number| *number == index + 1);
            if let Some(index) = (0..wahlen.len()).filter(is_free).find(|index| is_alike(id, *index)) {
                cast.entry((*id).to_owned()).or_insert(index + 1);
            }
        }
    }
    Ok(cast)
}
