//! Makes up an election file from a seed.

use super::Wahlart::{self, *};
use crate::random::Dice;

/// Elections that are held together.
const DAYS: &[&[Wahlart]] = &[
    &[Obw, Srw, Baw],
    &[Ltw, Bzw],
    &[Ltw, Bzw, Ve],
    &[Btw],
    &[Euw],
    &[Euw, Beb],
    &[Obw],
    &[Mbw],
    &[Svw],
    &[Beb, Beb],
];
const TOWNS: &[&str] = &["Musterstadt", "Oberbeispielbach", "Bad Probingen", "Großmusterhausen"];

/// The text of an election file. A third of its districts are postal ones.
pub fn generate(seed: u64, districts: u32) -> String {
    let mut dice = Dice::new(seed, &["election file"]);
    let day = DAYS[dice.below(DAYS.len() as u64) as usize];
    let sunday = jiff::civil::date(2026, 3, 8) + jiff::Span::new().weeks(dice.below(200) as i64);
    let mut file =
        format!("version: 1\ndate: {sunday}\nmunicipality: {}\nseed: {seed}\nelections:\n", dice.pick(TOWNS));
    for kind in day {
        let (lists, candidates) = match kind {
            Beb | Ve => (1, 1),
            Obw => (3 + dice.below(8), 1),
            _ => (4 + dice.below(10), 5 + dice.below(20)),
        };
        file += &format!("  - {{ kind: {kind}, lists: {lists}, candidates: {candidates} }}\n");
    }
    file + &format!("generate: {{ uwb: {}, bwb: {} }}\n", districts - districts / 3, districts / 3)
}
