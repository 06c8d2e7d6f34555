//! The stacks of one kind of election.

use wls_mock::{Contract, DistrictKind, Error, Meldungsart, Wahlart};

/// Every kind of election has this one.
const ENVELOPES: &str = "STIMMZETTEL_UMSCHLAEGE";

pub struct Stacks {
    pub wahlart: Wahlart,
    /// What their names begin with, such as `SRW_BAW_`.
    pub prefix: String,
    pub names: Vec<&'static str>,
}

impl Stacks {
    pub fn of(wahlart: Wahlart) -> Self {
        let contract = Contract::builtin();
        let required = contract.required_stacks(wahlart, DistrictKind::Uwb, Meldungsart::Niederschrift);
        let first = required.first().and_then(|name| crate::pattern!(r"^([A-Z]{2,}_)+").find(name));
        let prefix = first.map_or_else(|| format!("{wahlart}_"), |found| found.as_str().to_owned());
        let mut names = contract.choices("stapelart");
        names.retain(|name| name.starts_with(&prefix) || *name == ENVELOPES);
        Self { wahlart, prefix, names }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Lists them all, as the most similar name is another stack.
    pub fn unknown(&self, name: &str) -> Error {
        Error::new(format!("unknown stapel `{name:.200}`; {} has {}", self.wahlart, self.names.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use wls_mock::Election;

    use super::*;
    use crate::scenario::draft::Draft;

    #[test]
    fn each_kind_has_the_stacks_that_its_report_needs() {
        for wahlart in Wahlart::ALL.iter().copied() {
            let needed =
                Contract::builtin().required_stacks(wahlart, DistrictKind::Bwb, Meldungsart::Niederschrift);
            assert!(needed.iter().all(|name| Stacks::of(wahlart).has(name)), "{wahlart}");
        }
    }

    #[test]
    fn only_a_request_reaches_the_stack_of_another_election() {
        let check = |step: &str, fields: &str| {
            let mut draft = Draft::default();
            draft.push_login("uwb");
            draft.push(format!("{step}: {{ resource: ergebnisse, stapel: {fields} }}"));
            draft.scenario("s", &Election::builtin()).map(drop).map_err(|error| error.to_string())
        };
        for (step, name) in [("save", "LTW_BZW_A"), ("read", "SRW_BAW_A"), ("save", "A")] {
            let error = check(step, name).unwrap_err();
            assert!(error.contains("OBW has OBW_A, ") && !error.contains("BTW"), "{error}");
        }
        for fields in [
            "obw_a",
            "SRW_BAW_A_B, wahl: 2",
            "LTW_BZW_A, level: request",
            "LTW_BZW_A, empty: true",
            "LTW_BZW_A, user: bwb",
        ] {
            assert_eq!(check("save", fields), Ok(()), "{fields}");
        }
    }
}
