//! What an entry is, and how it is found.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "api.same-url",
        "Anforderungen an die REST-Schnittstellen",
        "Each kind of object is read and written at one URL; only the method differs.",
        "Jede Objektart wird unter einer einzigen URL gelesen und geschrieben; nur die Methode \
             unterscheidet sich.",
    ),
    Rule::concept(
        "store.key",
        "Umgesetztes Verhalten",
        "The URL alone identifies an entry, and a later request to it replaces the value.",
        "Allein die URL bestimmt einen Eintrag; eine spätere Anfrage an sie ersetzt den Wert.",
    ),
    Rule::concept(
        "store.fields",
        "Beispieleintrag in der IndexedDB",
        "Every entry holds the payload, its content type, the dirty flag, a timestamp and the \
             status.",
        "Jeder Eintrag enthält Nutzdaten, Inhaltstyp, dirty-Kennzeichen, Zeitstempel und Status.",
    ),
    Rule::concept(
        "store.replay",
        "Beispieleintrag in der IndexedDB",
        "An answer from the store has the payload and content type that were stored, be it JSON, \
             CSV, PDF or an empty 204.",
        "Eine Antwort aus dem Speicher hat dieselben Nutzdaten und denselben Inhaltstyp wie das \
             Gespeicherte, ob JSON, CSV, PDF oder ein leeres 204.",
    ),
];
