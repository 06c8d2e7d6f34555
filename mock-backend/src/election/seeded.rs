//! The data that the election office has entered before the day begins.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{DistrictKind, Election, User, WAHLTAG_ID, Wahl, Wahlart, names, pdf, user};
use crate::{Operation, Params};

const CONFIGURATION: &[(&str, &str)] = &[
    ("WLK_TIME_OUT", "10800000"),
    ("FRUEHESTE_EROEFFNUNGSZEIT_UW", "08:00"),
    ("FRUEHESTE_EROEFFNUNGSZEIT_BW", "15:00"),
    ("SPAETESTE_EROEFFNUNGSZEIT_UW", "17:59"),
    ("SPAETESTE_EROEFFNUNGSZEIT_BW", "17:59"),
    ("FRUEHESTE_SCHLIESSUNGSZEIT_UW", "18:00"),
    ("FRUEHESTE_SCHLIESSUNGSZEIT_BW", "18:00"),
    ("MELDUNGSZEIT_ANWESENHEIT_CHECK", "13:00"),
    ("MELDUNGSZEIT_WAHL_SCHLIESSEN", "18:00"),
    ("DSE_AKTIV", "true"),
    ("WILLKOMMENSTEXT", "Willkommen im Wahllokal"),
    ("ABSCHLUSSTEXT", "Vielen Dank für Ihren Einsatz"),
    ("FRUEHESTE_LOGIN_UHRZEIT", ""),
    ("SPAETESTE_LOGIN_UHRZEIT", ""),
];

const BOARD: &[(&str, &str)] = &[
    ("W", "Wahlvorsteher*in"),
    ("SB", "Schriftführer*in"),
    ("SWB", "Stellvertretende*r Wahlvorsteher*in"),
    ("SSB", "Stellvertretende*r Schriftführer*in"),
    ("B", "Beisitzer*in"),
    ("B", "Beisitzer*in"),
];

fn revised(text: &str, revision: u64) -> String {
    if revision == 0 { text.into() } else { format!("{text}, Stand {revision}") }
}

impl Election {
    /// What a read gives before anyone has written. Every `revision` above 0 is a changed form of it.
    pub(crate) fn seeded(&self, operation: &Operation, params: &Params, revision: u64) -> Option<Value> {
        if params.get("wahltagID").is_some_and(|id| id != WAHLTAG_ID) {
            return None;
        }
        let district_id = params.get("wahlbezirkID").unwrap_or_default();
        let district = || self.district(district_id);
        // The election to which this id of the district belongs.
        let wahl = || {
            let own = district()?.elections.iter().find(|election| election.wahlbezirk_id == district_id)?;
            self.wahl(&own.wahl_id).filter(|wahl| params.get("wahlID").is_none_or(|id| id == wahl.id))
        };
        Some(match operation.resource.as_str() {
            "rolemappings" => json!({
                "schriftfuehrung": user::CLERK,
                "erfassungsteam": user::ENTRY_TEAM,
                "admin": revised("MONITORING_HELPDESK", revision),
            }),
            "wahlen" => {
                (1..).zip(&self.wahlen).map(|(place, wahl)| self.wahl_record(place, wahl, revision)).collect()
            }
            "konfiguration" => self.configuration(revision),
            "kopfdaten" => self.header(wahl()?, district()?, district_id, revision),
            "wahlvorschlaege" => json!({
                "wahlID": wahl()?.id,
                "wahlbezirkID": district_id,
                "stimmzettelgebietID": "gebiet-1",
                "wahlvorschlaege": self.ballot(wahl()?, revision),
            }),
            "ungueltigews" => self.invalid_cards(revision).into(),
            "handbuch" => {
                let kind: DistrictKind = params.get("wahlbezirksart")?.parse().ok()?;
                pdf::page(&revised(&format!("Handbuch {kind}"), revision), self.handbuch_megabytes).into()
            }
            "nachlieferungsbezirke" if revision > 0 => (revision % 2 == 1).into(),
            "wahlvorstand" => json!({
                "wahlbezirkID": district_id,
                "anwesenheitBeginn": null,
                "wahlvorstandsmitglieder": self.board(district()?, false),
            }),
            "awerte" => json!([{
                "bezirkUndWahlID": { "wahlID": wahl()?.id, "wahlbezirkID": district_id },
                "a1": self.eligible(district()?) + revision,
                "a2": self.eligible(district()?) / 4,
            }]),
            _ => return None,
        })
    }

    pub(super) fn eligible(&self, district: &User) -> u64 {
        800 + self.dice(&["eligible", &district.number]).below(600)
    }

    pub(super) fn board(&self, district: &User, present: bool) -> Value {
        let mut dice = self.dice(&["board", &district.number]);
        let member = |(place, (role, title)): (u64, &(&str, &str))| {
            let (surname, first_name) = names::person(&mut dice);
            json!({
                "identifikator": format!("mitglied-{}-{place}", district.number),
                "familienname": surname,
                "vorname": first_name,
                "funktion": role,
                "funktionsname": title,
                "anwesend": present,
            })
        };
        (1..).zip(BOARD).map(member).collect()
    }

    fn wahl_record(&self, place: u64, wahl: &Wahl, revision: u64) -> Value {
        let mut dice = self.dice(&["colour", &wahl.id]);
        let [r, g, b] = [(); 3].map(|()| 128 + dice.below(128));
        json!({
            "wahlID": wahl.id,
            "name": revised(&wahl.name, revision),
            "reihenfolge": place,
            "waehlerverzeichnisNummer": wahl.register,
            "wahltag": self.date,
            "wahlart": wahl.wahlart,
            "farbe": { "r": r, "g": g, "b": b },
            "nummer": (place - 1).to_string(),
            "kennzeichen": wahl.wahlart,
        })
    }

    fn configuration(&self, revision: u64) -> Value {
        let defaults = BTreeMap::from_iter(CONFIGURATION.iter().copied());
        let mut values = defaults.clone();
        values.extend(self.configuration.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        let entry = |(key, value)| {
            let value = revised(value, if key == "WILLKOMMENSTEXT" { revision } else { 0 });
            json!({ "schluessel": key, "wert": value, "beschreibung": "", "standardwert": defaults.get(key) })
        };
        values.into_iter().map(entry).collect()
    }

    fn header(&self, wahl: &Wahl, district: &User, district_id: &str, revision: u64) -> Value {
        let area = match wahl.wahlart {
            Wahlart::Btw => "WK",
            Wahlart::Ltw | Wahlart::Bzw => "SK",
            Wahlart::Baw => "SB",
            _ => "SG",
        };
        json!({
            "wahlID": wahl.id,
            "wahlbezirkID": district_id,
            "gemeinde": self.municipality,
            "stimmzettelgebietsart": area,
            "stimmzettelgebietsnummer": "1",
            "stimmzettelgebietsname": revised(&self.municipality, revision),
            "wahlname": wahl.name,
            "wahlbezirknummer": district.number,
            "maximalErlaubteStimmenProWaehler": wahl.candidates,
        })
    }

    fn ballot(&self, wahl: &Wahl, revision: u64) -> Value {
        let mut dice = self.dice(&["ballot", &wahl.id]);
        let list = |place: u64| {
            let candidate = |position: u64| {
                let (surname, first_name) = names::person(&mut dice);
                json!({
                    "identifikator": wahl.candidate_id(place, position),
                    "name": format!("{first_name} {surname}"),
                    "listenposition": position,
                    "direktkandidat": position == 1 && matches!(wahl.wahlart, Wahlart::Btw | Wahlart::Ltw | Wahlart::Bzw),
                    "tabellenSpalteInNiederschrift": 1,
                    "einzelbewerber": false,
                    "anzahlNennungen": 1,
                })
            };
            let (name, candidates) = match wahl.wahlart.is_referendum() {
                true => (format!("Frage {place}"), 0),
                false => (names::party(place - 1), wahl.candidates),
            };
            json!({
                "identifikator": wahl.list_id(place),
                "ordnungszahl": place,
                "kurzname": revised(&name, revision),
                "erhaeltStimmen": true,
                "kandidaten": (1..=candidates).map(candidate).collect::<Value>(),
            })
        };
        (1..=wahl.lists).map(list).collect()
    }

    fn invalid_cards(&self, revision: u64) -> String {
        let mut dice = self.dice(&["invalid cards"]);
        let line = |number: u64| {
            let (surname, first_name) = names::person(&mut dice);
            format!("{surname};{first_name};{number}\n")
        };
        [1207, 2318, 3429]
            .into_iter()
            .chain((revision > 0).then(|| revision.saturating_add(5000)))
            .map(line)
            .collect()
    }
}

impl Wahl {
    pub(super) fn list_id(&self, place: u64) -> String {
        format!("{}-liste-{place}", self.id)
    }

    pub(super) fn candidate_id(&self, place: u64, position: u64) -> String {
        format!("{}-kandidat-{position}", self.list_id(place))
    }
}
