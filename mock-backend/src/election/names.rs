//! Invented people and parties.

use crate::random::Dice;

const FIRST_NAMES: &[&str] = &[
    "Anna", "Benedikt", "Clara", "Deniz", "Elif", "Florian", "Greta", "Hannes", "Irmgard", "Jörg", "Katrin",
    "Lukas", "Maren", "Nikos", "Olga", "Paul", "Renée", "Sören", "Theresa", "Ulrich", "Vera", "Xaver",
];
const STEMS: &[&str] = &[
    "Ahorn",
    "Birken",
    "Dächsel",
    "Erlen",
    "Föhren",
    "Ginster",
    "Hasel",
    "Kiesel",
    "Mühl",
    "Quitten",
    "Weißdorn",
];
const ENDINGS: &[&str] =
    &["auer", "bichler", "eder", "gruber", "hofer", "leitner", "moser", "rieder", "thaler"];
const GROUPS: &[&str] = &["Liste", "Bündnis", "Forum", "Initiative", "Wählergruppe"];
const CAUSES: &[&str] = &[
    "Stadtgrün",
    "Brückenschlag",
    "Marktplatz",
    "Flussufer",
    "Morgenrot",
    "Nachbarschaft",
    "Rückenwind",
    "Weitblick",
    "Altstadt",
    "Lindenhof",
];

/// Surname and first name.
pub(super) fn person(dice: &mut Dice) -> (String, &'static str) {
    (format!("{}{}", dice.pick(STEMS), dice.pick(ENDINGS)), dice.pick(FIRST_NAMES))
}

/// A different name for each of the first fifty places on a ballot.
pub(super) fn party(place: u64) -> String {
    let place = place as usize;
    format!("{} {}", GROUPS[(place + place / CAUSES.len()) % GROUPS.len()], CAUSES[place % CAUSES.len()])
}
