//! The work of a standard election day.

use jiff::civil::{Time, time};
use wls_mock::{DistrictKind, Election, Meldungsart, Stage, User};

use super::draft::Item;
use crate::history::Meldung;

#[derive(Debug, Clone)]
pub enum Work {
    /// With the stage that the district has reached afterwards.
    Save(Vec<Item>, Option<Stage>),
    /// Saves that only some days have.
    Incident(Vec<Item>),
    Report(Meldung),
}

/// The count and the reports are those of one election, counted from 1.
pub fn timetable(election: &Election, user: &User, wahl: usize) -> Vec<(Time, Work)> {
    let at = |hour, minute| time(hour, minute, 0, 0);
    let items = |resources: &[&str]| resources.iter().map(|name| Item::new(name)).collect();
    let (opened, closed) = (Some(Stage::Opened), Some(Stage::Closed));
    let mut day = match user.kind {
        DistrictKind::Uwb => vec![
            (
                at(7, 50),
                Work::Save(items(&["wahlvorstand", "urnenwahlvorbereitung", "waehlerverzeichnis"]), None),
            ),
            (at(8, 0), Work::Save(items(&["eroeffnungsuhrzeit", "ereignisse"]), opened)),
            (at(9, 45), Work::Incident(items(&["ereignisse", "wahlvorstand", "wahlbeteiligung"]))),
            (at(18, 0), Work::Save(items(&["schliessungsuhrzeit", "wahlvorstand"]), closed)),
        ],
        DistrictKind::Bwb => vec![
            (
                at(15, 0),
                Work::Save(items(&["wahlvorstand", "briefwahlvorbereitung", "eroeffnungsuhrzeit"]), opened),
            ),
            (
                at(18, 0),
                Work::Save(items(&["wahlbriefdaten", "beanstandetewahlbriefe", "ereignisse"]), closed),
            ),
        ],
    };
    let mut stacks = 0;
    let required = election.required_for_report(user, wahl - 1, Meldungsart::Niederschrift);
    let count = required.iter().map(|(operation, _)| {
        let stapel = operation.has_parameter("stapelart").then(|| {
            stacks += 1;
            stacks.to_string()
        });
        Item { resource: operation.resource.clone(), wahl, stapel }
    });
    let status = Item { wahl, ..Item::new("status") };
    day.extend([
        (at(18, 10), Work::Save(count.chain([status]).collect(), Some(Stage::Counted))),
        (at(18, 20), Work::Report(Meldung::Schnellmeldung)),
        (at(18, 30), Work::Report(Meldung::Niederschrift)),
    ]);
    day
}
