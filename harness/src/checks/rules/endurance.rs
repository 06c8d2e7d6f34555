//! Silence, crashes, a second tab and a full disk.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.no-hang",
        "When the backend stays silent, the page gets an answer within the client's stated \
             patience.",
        "Schweigt das Backend, erhält die Seite innerhalb der angegebenen Wartezeit eine Antwort.",
    ),
    Rule::safety(
        "safe.crash",
        "Every confirmed write outlasts a stopped worker, a killed browser and an update.",
        "Jede bestätigte Speicherung übersteht einen gestoppten Service Worker, einen Absturz des \
             Browsers und ein Update.",
    ),
    Rule::safety(
        "safe.tabs",
        "Nothing is lost while two tabs are open.",
        "Mit zwei offenen Tabs geht nichts verloren.",
    ),
    Rule::safety(
        "safe.storage-full",
        "A write that could be neither sent nor stored is not confirmed.",
        "Was weder gesendet noch gespeichert werden konnte, wird nicht bestätigt.",
    ),
];
