//! The words of a note, in English and German.

use std::collections::HashMap;
use std::sync::LazyLock;

use wls_mock::{Contract, Error, Result, suggest};

use crate::history::Meldung;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// With the name of a network profile.
    Line(&'static str),
    Save,
    Read,
    Send,
    Print,
    Login,
    OtherUser,
    Logout,
    Reload,
    CloseTab,
    Crash,
    Quit,
    Koffertausch,
    /// A step that needs no open application.
    Step(&'static str),
}

const EVENTS: [(Event, &[&str]); 22] = [
    (Event::Line("offline"), &["offline", "Ausfall", "Leitung weg", "Verbindung weg", "keine Verbindung"]),
    (Event::Line("online"), &["online", "wieder online", "Leitung zurück", "Verbindung zurück"]),
    (Event::Line("dead"), &["dead", "hängt", "keine Antwort"]),
    (Event::Line("weak-mobile"), &["slow", "langsam"]),
    (Event::Line("flapping"), &["flapping", "wackelt"]),
    (Event::Line("evening-overload"), &["overload", "überlastet"]),
    (Event::Line("service-down"), &["service down", "Serverfehler", "Störung"]),
    (Event::Line("captive-portal"), &["portal", "Gastnetz"]),
    (Event::Save, &["save", "speichern", "gespeichert", "Korrektur", "geändert"]),
    (Event::Read, &["read", "lesen", "öffnen", "geöffnet"]),
    (Event::Send, &["send", "senden", "gesendet", "übermitteln", "übermittelt"]),
    (Event::Print, &["print", "drucken", "gedruckt"]),
    (Event::Login, &["login", "anmelden", "angemeldet", "Anmeldung"]),
    (Event::OtherUser, &["other user", "Benutzerwechsel"]),
    (Event::Logout, &["logout", "abmelden", "abgemeldet", "Abmeldung"]),
    (Event::Reload, &["reload", "neu laden", "neu geladen", "F5"]),
    (Event::CloseTab, &["close tab", "Tab schließen", "Tab geschlossen"]),
    (Event::Crash, &["crash", "Absturz", "abgestürzt", "Akku leer"]),
    (Event::Quit, &["quit", "restart", "Neustart", "ausgeschaltet"]),
    (Event::Koffertausch, &["swap notebook", "Koffertausch"]),
    (Event::Step("expire-session"), &["session expired", "Sitzung abgelaufen"]),
    (Event::Step("storage: full"), &["storage full", "Speicher voll"]),
];

/// Without letter case, umlauts, spaces and punctuation.
pub fn plain(word: &str) -> String {
    suggest::folded(word).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub fn known_event(word: &str) -> Option<Event> {
    static BY_WORD: LazyLock<HashMap<String, Event>> = LazyLock::new(|| {
        EVENTS.iter().flat_map(|(event, words)| words.iter().map(|word| (plain(word), *event))).collect()
    });
    BY_WORD.get(&plain(word)).copied()
}

pub fn event(word: &str) -> Result<Event> {
    if word.is_empty() {
        return Err(Error::new("this row has no event; a row reads like `17:38;offline`"));
    }
    let words = || EVENTS.iter().flat_map(|(_, words)| words.iter().copied());
    known_event(word).ok_or_else(|| match suggest::closest(word, words()) {
        Some(_) => suggest::unknown("event", word, words()),
        None => suggest::unknown("event", word, EVENTS.iter().map(|(_, words)| words[0])),
    })
}

pub fn resource(word: &str) -> Result<&'static str> {
    let name = match plain(word).as_str() {
        "" => {
            return Err(Error::new(
                "say what, as in `17:40;save;ergebnisse`; a header calls that column `what` or `Was`",
            ));
        }
        "ergebnis" | "stapel" => "ergebnisse".to_owned(),
        name => name.to_owned(),
    };
    Ok(Contract::builtin().resource(&name)?.name)
}

pub fn meldung(word: &str) -> Result<Meldung> {
    let found = Meldung::ALL.into_iter().find(|meldung| meldung.name() == plain(word));
    found.ok_or_else(|| suggest::unknown("Ergebnismeldung", word, Meldung::ALL.map(Meldung::name)))
}
