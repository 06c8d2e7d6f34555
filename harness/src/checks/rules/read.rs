//! The three strategies, and reads that fail.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "offline-first.hit",
        "Strategien",
        "By default, a read of something stored is answered from the store, and the backend is not \
             asked.",
        "Standardmäßig wird Gespeichertes aus dem Speicher gelesen, ohne das Backend zu fragen.",
    ),
    Rule::concept(
        "offline-first.miss",
        "Strategien",
        "With nothing stored, a read goes to the backend, and its answer is stored clean.",
        "Ist nichts gespeichert, wird das Backend gefragt und seine Antwort als synchronisiert \
             abgelegt.",
    ),
    Rule::concept(
        "online-first.fresh",
        "Beispieldaten pro Offline-Strategie",
        "An ONLINE_FIRST read asks the backend first; new data is stored and returned.",
        "ONLINE_FIRST fragt zuerst das Backend; neue Daten werden gespeichert und zurückgegeben.",
    ),
    Rule::concept(
        "online-first.fallback",
        "Beispieldaten pro Offline-Strategie",
        "When an ONLINE_FIRST read fails, the stored entry is returned.",
        "Scheitert eine ONLINE_FIRST-Anfrage, wird der gespeicherte Eintrag zurückgegeben.",
    ),
    Rule::concept(
        "online-only.unstored",
        "Strategien",
        "An ONLINE_ONLY request is not stored, not answered from the store and not sent again \
             later.",
        "Eine ONLINE_ONLY-Anfrage wird weder gespeichert noch aus dem Speicher beantwortet noch \
             später nachgesendet.",
    ),
    Rule::concept(
        "read.failure",
        "Ist offline oder ein Fehler ist aufgetreten",
        "A read that failed leaves the store as it was.",
        "Eine gescheiterte Leseanfrage lässt den Speicher unverändert.",
    ),
];
