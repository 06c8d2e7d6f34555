//! Request bodies that are valid and plausible, made from the operation's schema.

use jiff::{ToSpan, civil::time};
use serde_json::{Value, json};

use super::{DistrictKind, Election, Meldungsart, User, Wahl};
use crate::{
    Contract, Operation, Params,
    contract::binding::{non_null, type_of},
};

/// Keeps counts well within what the services' integers hold.
const DISTINCT: u64 = 1_000_000;

struct Sample<'a> {
    election: &'a Election,
    params: &'a Params,
    district: &'a User,
    wahl: &'a Wahl,
    n: u64,
    /// The bits of `n` that no yes-or-no field has shown yet.
    flags: u64,
}

impl Election {
    /// A body that `operation` accepts, or null if it takes none. It differs with `n` wherever the schema allows.
    pub fn sample(&self, operation: &Operation, params: &Params, n: u64) -> Value {
        let params = &*operation.own_params(params);
        let district = params.get("wahlbezirkID").and_then(|id| self.district(id)).unwrap_or(&self.users[0]);
        let wahl = params.get("wahlID").and_then(|id| self.wahl(id)).unwrap_or(&self.wahlen[0]);
        let mut sample = Sample { election: self, params, district, wahl, n: n % DISTINCT, flags: n };
        sample.value("", operation.request_schema())
    }
}

impl Sample<'_> {
    fn value(&mut self, name: &str, schema: &Value) -> Value {
        let schema = non_null(schema);
        if let Some(value) = self.known_field(name) {
            return value;
        }
        if let Some(names) = schema["enum"].as_array().filter(|names| !names.is_empty()) {
            return names[self.n as usize % names.len()].clone();
        }
        match (type_of(schema), schema["format"].as_str()) {
            ("object", _) => match schema["properties"].as_object() {
                Some(fields) => {
                    fields.iter().map(|(name, field)| (name.clone(), self.value(name, field))).collect()
                }
                None => json!({}),
            },
            ("array", _) => json!([self.value("", &schema["items"])]),
            ("integer" | "number", _) => (1 + self.n).into(),
            ("boolean", _) => {
                let flag = self.flags & 1 == 1;
                self.flags >>= 1;
                flag.into()
            }
            ("string", Some("local-date-time")) => self.time(name),
            ("string", Some("date")) => json!(self.election.date),
            ("string", _) => format!("Vermerk {}", self.n).into(),
            _ => Value::Null,
        }
    }

    /// The fields that must agree with the path, the ballot or each other.
    fn known_field(&self, name: &str) -> Option<Value> {
        let (n, elections) = (self.n, self.district.elections.iter());
        Some(match name {
            "wahlID" | "wahlbezirkID" | "stapelart" | "waehlerverzeichnisNummer" => {
                Contract::builtin().typed_param(name, self.params.get(name)?)
            }
            "anzahlWaehler" | "stimmabgabevermerke" | "wahlbriefe" => (self.voters() + n).into(),
            "anzahlWaehler2" | "beschlussfassung" => Value::Null,
            "vermerke" => {
                json!([{ "blattnummer": 1, "stimmzettel": [{ "anzahl": self.voters() + n, "stimmzettelart": "KLEIN" }] }])
            }
            "eingenommeneWahlscheine" => json!([{ "anzahl": 0, "stimmzettelart": "KLEIN" }]),
            "wahlvorstandsmitglieder" => self.election.board(self.district, true),
            "urnenAnzahl" => elections
                .map(|e| json!({ "wahlID": e.wahl_id, "anzahl": 1 + n, "urneVersiegelt": true }))
                .collect(),
            "beanstandeteWahlbriefe" => {
                let decision = |bit| if n >> bit & 1 == 1 { "UNTERSCHRIFT_FEHLT" } else { "ZUGELASSEN" };
                let decisions: Value = (0..=n.checked_ilog2().unwrap_or(0)).map(decision).collect();
                elections.map(|election| (election.wahl_id.clone(), decisions.clone())).collect()
            }
            "keineVorfaelle" => false.into(),
            "keineVorkommnisse" => true.into(),
            "ereignisart" => "VORFALL".into(),
            "wahlvorschlagID" => self.wahl.list_id(1).into(),
            "kandidatID" => self.wahl.candidate_id(1, 1).into(),
            "nennungsNummer" => 1.into(),
            "content" => format!("<!doctype html><title>Ausdruck</title><p>Ausdruck Nr. {n}</p>").into(),
            "ergebnisse" => self.counts(self.params.get("stapelart")?),
            _ => return None,
        })
    }

    fn time(&self, name: &str) -> Value {
        let (earliest, minutes) = match (name, self.district.kind) {
            ("schliessungsuhrzeit" | "urneneroeffnungsUhrzeit" | "sendeuhrzeit", _) => (18, 300),
            (_, DistrictKind::Bwb) => (15, 170),
            (_, DistrictKind::Uwb) => (8, 590),
        };
        // Minutes first, as forms show no seconds.
        let (minute, rest) = ((self.n % minutes) as i64, (self.n / minutes) as i64);
        let offset = minute.minutes().seconds(rest % 60).milliseconds(rest / 60);
        format!("{:.3}", self.election.date.to_datetime(time(earliest, 0, 0, 0)) + offset).into()
    }

    fn voters(&self) -> u64 {
        self.election.eligible(self.district) * 3 / 5
    }

    /// With `n` at 0, the stacks that a Schnellmeldung needs add up to the number of voters.
    fn counts(&self, stack: &str) -> Value {
        let is_void = |stack: &str| {
            ["UNGUELTIG", "UNGEKENNZEICHNET", "LEER", "_G_"].iter().any(|word| stack.contains(word))
        };
        let minor = |stack: &str| if is_void(stack) { 3 } else { 24 };
        let required = Contract::builtin().required_stacks(
            self.wahl.wahlart,
            self.district.kind,
            Meldungsart::Schnellmeldung,
        );
        let mut left = match required.split_first() {
            Some((first, others)) if *first == stack => {
                self.voters() - others.iter().map(|s| minor(s)).sum::<u64>()
            }
            _ => minor(stack),
        };
        let row = |list: Option<u64>, count: u64| {
            json!({
                "wahlvorschlagID": list.map(|place| self.wahl.list_id(place)),
                "kandidatID": list.filter(|_| stack.ends_with("_B_C")).map(|place| self.wahl.candidate_id(place, 1)),
                "wahlvorschlagsordnungszahl": list,
                "ergebnis": count,
                "numIndex": null,
            })
        };
        if is_void(stack) {
            return json!([row(None, left + self.n)]);
        }
        let share = |place: u64| {
            let count = if place == self.wahl.lists { left } else { left * 2 / 5 };
            left -= count;
            row(Some(place), count + if place == 1 { self.n } else { 0 })
        };
        (1..=self.wahl.lists).map(share).collect()
    }
}
