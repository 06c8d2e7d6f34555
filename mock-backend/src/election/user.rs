use serde_json::{Value, json};

use super::{DistrictKind, Stage, Wahlart};

pub(super) const CLERK: &str = "WLS_WAHLVORSTAND";
pub(super) const ENTRY_TEAM: &str = "ERFASSUNGSTEAM";
pub(super) const FIRST_TEAM: &str = "A";

/// A login, which belongs to one district.
#[derive(Clone, Debug)]
pub struct User {
    pub name: String,
    pub kind: DistrictKind,
    /// The district's number, such as 0101.
    pub number: String,
    pub team: String,
    pub pin: String,
    /// The main district, which paths without a wahlID use.
    pub wahlbezirk_id: String,
    /// The main election first.
    pub elections: Vec<UserElection>,
    pub(crate) password: Option<String>,
    pub(crate) stage: Option<Stage>,
    pub(super) date: jiff::civil::Date,
}

/// A district has an id of its own in each election.
#[derive(Clone, Debug)]
pub struct UserElection {
    pub wahl_id: String,
    pub wahlbezirk_id: String,
    pub wahlart: Wahlart,
    /// The waehlerverzeichnisNummer.
    pub register: u32,
}

impl User {
    /// What `GET /api/auth-service/user` answers.
    pub fn record(&self) -> Value {
        let pair = |(index, own): (usize, &UserElection)| json!({ "wahlbezirkID": own.wahlbezirk_id, "wahlnummer": index.to_string(), "wahlID": own.wahl_id });
        let pairs: Value = self.elections.iter().enumerate().map(pair).collect();
        json!({
            "username": self.name,
            "email": null,
            "userEnabled": true,
            "pin": self.pin,
            "teamID": self.team,
            "wahltagID": super::WAHLTAG_ID,
            "wahltag": self.date,
            "wahlbezirkID": self.wahlbezirk_id,
            "wahlbezirkNummer": self.number,
            "wahlbezirksArt": self.kind,
            "authorities": [if self.is_clerk() { CLERK } else { ENTRY_TEAM }],
            "wbid_wahlnummer": json!({ "wbid_wahlnummer": pairs }).to_string(),
        })
    }

    /// Whether this is the district's Schriftführung, rather than a further entry team.
    pub fn is_clerk(&self) -> bool {
        self.team == FIRST_TEAM
    }

    pub fn owns(&self, wahlbezirk_id: &str) -> bool {
        self.elections.iter().any(|election| election.wahlbezirk_id == wahlbezirk_id)
    }
}
