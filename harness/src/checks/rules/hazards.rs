//! What the concept allows, though it can cost data.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::hazard(
        "hazard.wipe-unsent",
        "Another user's login erases writes that were never sent.",
        "Die Anmeldung eines anderen Benutzers löscht nie übertragene Eingaben.",
    ),
    Rule::hazard(
        "hazard.stale-device",
        "After a Koffertausch, the old notebook's unsent values overwrite newer ones.",
        "Nach einem Koffertausch überschreiben ungesendete Werte des alten Notebooks neuere.",
    ),
    Rule::hazard(
        "hazard.stale-read",
        "Back on the old notebook, OFFLINE_FIRST shows values that the other one has since \
             replaced.",
        "Zurück am alten Notebook zeigt OFFLINE_FIRST Werte, die das andere inzwischen ersetzt hat.",
    ),
    Rule::hazard(
        "hazard.late-write",
        "A write that the client gave up on reaches the backend after a newer one.",
        "Ein vom Client aufgegebener Schreibzugriff erreicht das Backend nach einem neueren.",
    ),
    Rule::hazard(
        "hazard.rejected-entry",
        "An entry that the backend always rejects is hidden from the user and blocks every \
             Ergebnismeldung.",
        "Ein Eintrag, den das Backend stets ablehnt, bleibt dem Benutzer verborgen und blockiert \
             jede Ergebnismeldung.",
    ),
    Rule::hazard(
        "hazard.unsynced-while-online",
        "A write fails while the client believes that it is online, so no background sync starts.",
        "Ein Schreibzugriff scheitert, während sich der Client für online hält; eine \
             Hintergrundsynchronisation beginnt daher nie.",
    ),
    Rule::hazard(
        "hazard.clock",
        "Equal timestamps, or a clock set back, change the order of the sync.",
        "Gleiche Zeitstempel oder eine zurückgestellte Uhr ändern die Reihenfolge der \
             Synchronisation.",
    ),
    Rule::hazard(
        "hazard.offline-reload",
        "The application does not come back after a reload without a connection.",
        "Nach dem Neuladen ohne Verbindung startet die Anwendung nicht mehr.",
    ),
];
