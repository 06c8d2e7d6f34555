//! What reaches the backend and the paper.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.no-lost-write",
        "In the end the backend holds the last confirmed save of every URL, or a later one.",
        "Am Ende hält das Backend zu jeder URL die zuletzt bestätigte Speicherung oder eine \
             spätere.",
    ),
    Rule::safety(
        "safe.report-current",
        "No Ergebnismeldung reaches the backend ahead of a save that was confirmed before it.",
        "Keine Ergebnismeldung erreicht das Backend vor einer zuvor bestätigten Speicherung.",
    ),
    Rule::safety(
        "safe.send-honest",
        "The page is not told that an Ergebnismeldung went out unless it did.",
        "Der Seite wird eine Ergebnismeldung nur dann als gesendet gemeldet, wenn sie angekommen \
             ist.",
    ),
    Rule::safety(
        "safe.print-current",
        "A printout shows the figures last saved.",
        "Ein Ausdruck zeigt die zuletzt gespeicherten Zahlen.",
    ),
];
