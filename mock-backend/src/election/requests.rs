//! Which requests a district makes, and with which parameters.

use super::{DistrictKind, Election, Meldungsart, Stage, User, WAHLTAG_ID, Wahlart};
use crate::{
    Contract, Operation, Params,
    contract::{ELECTION_DISTRICT, FIRST_STACK, Per},
};

pub type Write = (&'static Operation, Params);

fn write(resource: &str, params: &Params) -> Write {
    let operation = Contract::builtin().resource(resource).ok().and_then(|resource| resource.write);
    let operation = operation.expect("the built-in contract can write this resource");
    (operation, operation.own_params(params).into_owned())
}

impl Election {
    /// A default for every parameter, for the user's election at `wahl_index`.
    ///
    /// `wahlbezirkID` and `stapelart` depend on the operation, so unless they are set, whatever takes
    /// both an operation and these parameters settles them.
    pub fn params(&self, user: &User, wahl_index: usize) -> Params {
        let own = &user.elections[wahl_index];
        let stacks = Contract::builtin().required_stacks(own.wahlart, user.kind, Meldungsart::Schnellmeldung);
        Params::from_iter([
            ("wahltagID", WAHLTAG_ID),
            ("wahlID", &own.wahl_id),
            (ELECTION_DISTRICT, &own.wahlbezirk_id),
            ("hauptwahlbezirkID", &user.wahlbezirk_id),
            ("wahlbezirksart", user.kind.as_str()),
            ("waehlerverzeichnisNummer", &own.register.to_string()),
            ("wvzNummer", &own.register.to_string()),
            (FIRST_STACK, stacks.first().unwrap_or(&"STIMMZETTEL_UMSCHLAEGE")),
            ("meldungsart", Meldungsart::Schnellmeldung.as_str()),
            ("dokumentart", Meldungsart::Schnellmeldung.as_str()),
            ("teamID", &user.team),
            ("nachrichtID", "00000000-0000-4000-8000-000000000000"),
        ])
    }

    /// Exactly the parameters that `operation` takes: the defaults, unless overridden.
    pub fn params_for(
        &self,
        operation: &Operation,
        user: &User,
        wahl_index: usize,
        overrides: &Params,
    ) -> Params {
        let all: Params = self.params(user, wahl_index).iter().chain(overrides.iter()).collect();
        operation.own_params(&all).iter().filter(|(name, _)| operation.has_parameter(name)).collect()
    }

    pub fn url(&self, operation: &Operation, user: &User, wahl_index: usize, overrides: &Params) -> String {
        operation.url(&self.params_for(operation, user, wahl_index, overrides))
    }

    /// The URLs that a client must load at login to work this district offline.
    pub fn preload(&self, user: &User) -> Vec<String> {
        let contract = Contract::builtin();
        let mut urls = Vec::new();
        for operation in contract.operations() {
            let Some(preload) = &operation.preload else { continue };
            for (index, own) in user.elections.iter().enumerate() {
                if preload.only.is_some_and(|kind| kind != user.kind)
                    || preload.election.is_some_and(|kind| kind != own.wahlart)
                {
                    continue;
                }
                let variants = match preload.per {
                    Per::District if index > 0 => Vec::new(),
                    Per::District | Per::Election | Per::Register => vec![Params::new()],
                    Per::Stack => (contract.preloaded_stacks(own.wahlart, user.kind).into_iter())
                        .map(|stack| Params::new().with("stapelart", stack))
                        .collect(),
                };
                for url in variants.iter().map(|overrides| self.url(operation, user, index, overrides)) {
                    if !urls.contains(&url) {
                        urls.push(url);
                    }
                }
            }
        }
        urls
    }

    /// The writes without which the server refuses this report, in the order of the evening.
    pub fn required_for_report(
        &self,
        user: &User,
        wahl_index: usize,
        meldungsart: Meldungsart,
    ) -> Vec<Write> {
        let (params, wahlart) = (self.params(user, wahl_index), user.elections[wahl_index].wahlart);
        let voters: &[_] = match user.kind {
            DistrictKind::Uwb => &["stimmabgabevermerke"],
            DistrictKind::Bwb => &["stimmzettelumschlaege", "wahlscheine"],
        };
        let stacks = Contract::builtin().required_stacks(wahlart, user.kind, meldungsart);
        let voters = voters.iter().map(|resource| write(resource, &params));
        let counts =
            stacks.into_iter().map(|stack| write("ergebnisse", &params.clone().with("stapelart", stack)));
        let doubtful = (wahlart == Wahlart::Mbw).then(|| write("bedenklichestimmzettel", &params));
        voters.chain(counts).chain(doubtful).collect()
    }

    /// Everything that a district has saved by the time it reaches `stage`.
    pub fn writes_until(&self, user: &User, stage: Stage) -> Vec<Write> {
        let (opening, closing): (&[_], &[_]) = match user.kind {
            DistrictKind::Uwb => (&["urnenwahlvorbereitung", "waehlerverzeichnis"], &["schliessungsuhrzeit"]),
            DistrictKind::Bwb => (&["briefwahlvorbereitung"], &["wahlbriefdaten", "beanstandetewahlbriefe"]),
        };
        let closing = closing.iter().filter(|_| stage >= Stage::Closed);
        let main = self.params(user, 0);
        let resources = ["wahlvorstand"].iter().chain(opening).chain(&["eroeffnungsuhrzeit"]).chain(closing);
        let mut writes: Vec<_> = resources.map(|resource| write(resource, &main)).collect();
        for index in 0..user.elections.len() {
            // A postal district closes by opening its ballot box.
            if let (Stage::Closed, DistrictKind::Bwb) | (Stage::Counted, DistrictKind::Uwb) =
                (stage, user.kind)
            {
                writes.push(write("stimmzettelumschlaege", &self.params(user, index)));
            }
            if stage == Stage::Counted {
                writes.extend(self.required_for_report(user, index, Meldungsart::Niederschrift));
            }
        }
        writes
    }
}
