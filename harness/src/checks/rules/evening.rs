//! Sending the Ergebnismeldung, logging out, and the day as a whole.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "send.gate",
        "Vordergrundsynchronisation beim Senden",
        "A Schnellmeldung or Niederschrift is sent only after a sync that left nothing dirty.",
        "Schnellmeldung und Niederschrift werden erst nach einer Synchronisation gesendet, die \
             nichts Ungesendetes übrig lässt.",
    ),
    Rule::concept(
        "send.progress",
        "Vordergrundsynchronisation beim Senden",
        "The progress of the sync before sending is shown.",
        "Der Fortschritt der Synchronisation vor dem Senden wird angezeigt.",
    ),
    Rule::concept(
        "logout.sync",
        "Vordergrundsynchronisation beim Ausloggen",
        "Logging out first tries to send every dirty entry.",
        "Vor dem Abmelden wird versucht, jeden dirty-Eintrag zu senden.",
    ),
    Rule::concept(
        "logout.keeps",
        "Logout eines Benutzers",
        "The store outlasts logout, inactivity, a closed tab and a Koffertausch.",
        "Der Speicher übersteht Abmeldung, Inaktivität, das Schließen des Tabs und einen \
             Koffertausch.",
    ),
    Rule::concept(
        "day.offline",
        "Einleitung",
        "After login, all work up to the printed Niederschrift can be done without a connection.",
        "Nach der Anmeldung lässt sich bis zum Druck der Niederschrift ohne Verbindung arbeiten.",
    ),
];
