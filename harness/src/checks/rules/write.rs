//! Saving, with and without a working backend.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "write.online",
        "Ist online und kein Fehler tritt auf",
        "A write is passed on unchanged, and once the backend has taken it, the data sent is stored \
             clean.",
        "Ein Schreibzugriff wird unverändert weitergeleitet; nimmt das Backend ihn an, werden die \
             gesendeten Daten als synchronisiert gespeichert.",
    ),
    Rule::concept(
        "write.masked",
        "Ist offline oder ein Fehler ist aufgetreten",
        "The page does not notice that a write failed.",
        "Die Seite merkt nicht, dass ein Schreibzugriff gescheitert ist.",
    ),
    Rule::concept(
        "write.dirty",
        "Ist offline oder ein Fehler ist aufgetreten",
        "A write that failed is stored dirty, with the time of the attempt.",
        "Ein gescheiterter Schreibzugriff wird als dirty gespeichert, mit dem Zeitpunkt des \
             Versuchs.",
    ),
    Rule::concept(
        "write.read-back",
        "Beispieleintrag in der IndexedDB",
        "A read gives the value last saved, whether or not it has been sent.",
        "Lesen liefert den zuletzt gespeicherten Wert, ob schon übertragen oder nicht.",
    ),
];
