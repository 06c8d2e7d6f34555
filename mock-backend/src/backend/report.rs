//! Schnellmeldung and Niederschrift. The server builds them from what it has stored, and checks presence, never sums.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Backend, Failure, Served, Store};
use crate::{
    DistrictKind, Meldungsart, Operation, Params, User, Wahlart,
    message::{Reply, Request},
};

/// An accepted Ergebnismeldung.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Report {
    pub meldungsart: Meldungsart,
    pub wahl_id: String,
    pub wahlbezirk_id: String,
    pub at: Timestamp,
    /// What the backend held at that moment, by URL.
    pub figures: BTreeMap<String, Value>,
}

const SOURCES: &[&str] = &[
    "stimmzettelumschlaege",
    "stimmabgabevermerke",
    "wahlscheine",
    "awerte",
    "bedenklichestimmzettel",
    "erfassungsstatus",
];

impl Backend {
    pub(super) fn send_report(
        &self,
        request: &Request,
        operation: &'static Operation,
        params: &Params,
        user: &User,
        now: Timestamp,
    ) -> Result<Served, Failure<'static>> {
        let param = |name| params.get(name).unwrap_or_default();
        let mut store = self.store.lock();
        if request.header("forceergebnismeldung") == Some("true") {
            let status = store.json(&self.url_of("status", params)).unwrap_or_default();
            let is_unsent = |report: &str| status[report]["validierungsstatus"] == "NICHT_GESENDET";
            return match is_unsent("schnellmeldung") && is_unsent("niederschrift") {
                true => Err(Failure("627", "neither report has been sent".into())),
                false => Ok(Reply::empty(operation.status)
                    .noting("forced: nothing was checked or passed on")
                    .into()),
            };
        }
        let report = Report {
            meldungsart: param("meldungsart").parse()?,
            wahl_id: param("wahlID").into(),
            wahlbezirk_id: param("wahlbezirkID").into(),
            at: now,
            figures: self.figures(&store, params),
        };
        if let Some(refusal) = self.check_report(&report, operation, params, user.kind) {
            return Ok(refusal.into());
        }
        store.put(operation.url(params), json!(report).to_string())?;
        Ok(Served { reply: Reply::empty(operation.status), applied: true, report: Some(report) })
    }

    fn figures(&self, store: &Store, params: &Params) -> BTreeMap<String, Value> {
        let json = |body: &[u8]| serde_json::from_slice::<Value>(body).ok();
        let sources = SOURCES.iter().filter_map(|name| {
            let read = self.contract.resource(name).ok()?.read?;
            let url = read.url(params);
            let body =
                store.get(&url).cloned().or_else(|| self.seeded_body(url.clone(), read, params, None))?;
            Some((url, json(&body)?))
        });
        let stacks = self.url_of("ergebnisse", &params.clone().with("stapelart", ""));
        sources
            .chain(store.starting_with(&stacks).filter_map(|(url, body)| Some((url.clone(), json(body)?))))
            .collect()
    }

    /// The first of the server's checks that fails.
    fn check_report(
        &self,
        report: &Report,
        operation: &Operation,
        params: &Params,
        kind: DistrictKind,
    ) -> Option<Reply> {
        let figure = |resource| report.figures.get(&self.url_of(resource, params));
        let refuse = |code| Some(self.refuse(operation, code));
        // In a ballot-box district, the real server takes a missing closing time as closed.
        let is_open =
            figure("stimmzettelumschlaege").is_none_or(|stored| stored["urneneroeffnungsUhrzeit"].is_null());
        if kind == DistrictKind::Bwb && is_open {
            return refuse("625");
        }
        let Some(wahl) = self.election.wahl(&report.wahl_id) else { return refuse("302") };
        let is_entered = match figure("erfassungsstatus").and_then(|stored| stored["status"].as_str()) {
            Some("BE_ABGESCHLOSSEN") => true,
            Some("STE_ABGESCHLOSSEN") => report.meldungsart == Meldungsart::Schnellmeldung,
            _ => false,
        };
        if wahl.wahlart == Wahlart::Mbw && is_entered {
            return None;
        }
        for stack in self.contract.required_stacks(wahl.wahlart, kind, report.meldungsart) {
            if !report
                .figures
                .contains_key(&self.url_of("ergebnisse", &params.clone().with("stapelart", stack)))
            {
                let mut error = self.contract.error(operation, "632")?.clone();
                error.message += &format!(" {stack}");
                return Some(super::error_reply(operation, &error));
            }
        }
        let needed: &[_] = match kind {
            DistrictKind::Uwb => &[("stimmabgabevermerke", "633"), ("awerte", "635")],
            DistrictKind::Bwb => &[("wahlscheine", "634")],
        };
        if let Some((_, code)) = needed.iter().find(|(resource, _)| figure(resource).is_none()) {
            return refuse(code);
        }
        let lacks_doubtful = wahl.wahlart == Wahlart::Mbw && figure("bedenklichestimmzettel").is_none();
        lacks_doubtful.then(|| Reply::empty(409).noting("bedenklicheStimmzettel were never posted"))
    }
}
