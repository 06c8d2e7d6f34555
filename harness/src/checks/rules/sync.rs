//! The background sync.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "sync.reconnect",
        "Hintergrundsynchronisation",
        "When the line returns, every dirty entry is tried, and no clean one.",
        "Kehrt die Verbindung zurück, wird jeder dirty-Eintrag gesendet und kein anderer.",
    ),
    Rule::concept(
        "sync.order",
        "Hintergrundsynchronisation",
        "Dirty entries are sent in the order in which they were saved.",
        "Dirty-Einträge werden in der Reihenfolge gesendet, in der sie gespeichert wurden.",
    ),
    Rule::concept(
        "sync.clean",
        "Hintergrundsynchronisation",
        "An entry turns clean when its resend succeeds.",
        "Gelingt das Nachsenden, gilt der Eintrag als synchronisiert.",
    ),
    Rule::concept(
        "sync.failure",
        "Hintergrundsynchronisation",
        "An entry whose resend fails stays dirty and unchanged, and the sync goes on with the next.",
        "Scheitert das Nachsenden, bleibt der Eintrag unverändert dirty, und es geht mit dem \
             nächsten weiter.",
    ),
    Rule::concept(
        "sync.indicator",
        "Hintergrundsynchronisation",
        "A notice shows while a background sync runs and goes when it ends; the page stays usable.",
        "Während der Hintergrundsynchronisation erscheint ein Hinweis, der danach verschwindet; die \
             Seite bleibt bedienbar.",
    ),
    Rule::concept(
        "sync.next-day",
        "Einleitung",
        "What is left goes out unprompted when the notebook is started online the next day and the \
             same user logs in.",
        "Was übrig ist, wird von selbst übertragen, wenn das Notebook am nächsten Tag online \
             startet und sich derselbe Benutzer anmeldet.",
    ),
];
