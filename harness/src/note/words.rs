//! The events of a note, in English and German.

use std::collections::HashMap;
use std::sync::LazyLock;

use wls_mock::{Error, suggest};

use super::names;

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

impl Event {
    /// Whether it is about a resource or an Ergebnismeldung.
    pub fn has_subject(self) -> bool {
        matches!(self, Self::Save | Self::Read | Self::Send | Self::Print)
    }
}

pub const ONLINE: Event = Event::Line("online");

/// Each begins with an English and a German word, which the list of events shows.
#[rustfmt::skip]
const EVENTS: [(Event, &[&str]); 22] = [
    (Event::Line("offline"), &[
        "offline", "Internet weg", "Ausfall", "kein Internet", "keine Verbindung", "Internetausfall", "Internet ausgefallen",
    ]),
    (ONLINE, &["online", "Internet wieder da", "wieder online", "Internet zurück", "Internet geht wieder"]),
    (Event::Line("dead"), &["dead", "keine Antwort", "hängt"]),
    (Event::Line("weak-mobile"), &["slow", "langsam", "Internet langsam"]),
    (Event::Line("flapping"), &["flapping", "wackelt", "Internet wackelt"]),
    (Event::Line("evening-overload"), &["overload", "überlastet"]),
    (Event::Line("service-down"), &["service down", "Serverfehler", "Störung"]),
    (Event::Line("captive-portal"), &["portal", "Gastnetz"]),
    (Event::Save, &[
        "save", "gespeichert", "speichern", "erfasst", "eingegeben", "eingetragen", "Korrektur", "korrigiert", "geändert",
    ]),
    (Event::Read, &["read", "geöffnet", "lesen", "öffnen"]),
    (Event::Send, &["send", "gesendet", "senden", "übermitteln", "übermittelt", "abgeschickt", "verschickt"]),
    (Event::Print, &["print", "gedruckt", "drucken", "ausgedruckt"]),
    (Event::Login, &["login", "angemeldet", "anmelden", "Anmeldung", "eingeloggt"]),
    (Event::OtherUser, &["other user", "Benutzerwechsel"]),
    (Event::Logout, &["logout", "abgemeldet", "abmelden", "Abmeldung", "ausgeloggt"]),
    (Event::Reload, &["reload", "neu geladen", "neu laden", "F5"]),
    (Event::CloseTab, &["close tab", "Tab geschlossen", "Tab schließen"]),
    (Event::Crash, &["crash", "Absturz", "abgestürzt", "Laptop abgestürzt", "Akku leer", "Stromausfall", "Strom weg"]),
    (Event::Quit, &[
        "quit", "Neustart", "restart", "neu gestartet", "Laptop neu gestartet", "ausgeschaltet", "Laptop ausgeschaltet",
    ]),
    (Event::Koffertausch, &["swap notebook", "Koffertausch"]),
    (Event::Step("expire-session"), &["session expired", "Sitzung abgelaufen"]),
    (Event::Step("storage: full"), &["storage full", "Speicher voll"]),
];

/// The others may stand wherever an event has the first.
const NOUNS: [&[&str]; 2] = [
    &["Internet", "Netz", "Netzwerk", "WLAN", "Leitung", "Verbindung"],
    &["Laptop", "Notebook", "Rechner", "PC", "Browser"],
];

/// In a cell that has both an event and its subject.
const MOST_WORDS: usize = 8;

static SPELLINGS: LazyLock<Vec<(String, Event)>> = LazyLock::new(|| {
    let variants = |word: &str| match NOUNS.iter().find(|nouns| word.contains(nouns[0])) {
        Some(nouns) => nouns.iter().map(|noun| word.replace(nouns[0], noun)).collect(),
        None => vec![word.to_owned()],
    };
    let words = EVENTS.iter().flat_map(|(event, words)| words.iter().map(|word| (*word, *event)));
    words.flat_map(|(word, event)| variants(word).into_iter().map(move |word| (word, event))).collect()
});

/// Without letter case, umlauts, spaces and punctuation.
pub fn plain(word: &str) -> String {
    suggest::folded(word).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

fn bare_event(word: &str) -> Option<Event> {
    static BY_WORD: LazyLock<HashMap<String, Event>> =
        LazyLock::new(|| SPELLINGS.iter().map(|(word, event)| (plain(word), *event)).collect());
    BY_WORD.get(&plain(word)).copied()
}

/// With the subject that the cell names too, as in `Schnellmeldung gesendet`.
pub fn known_event(cell: &str) -> Option<(Event, String)> {
    if let Some(event) = bare_event(cell) {
        return Some((event, String::new()));
    }
    let words: Vec<_> = cell.split_whitespace().collect();
    let splits = words.split_last().into_iter().chain(words.split_first());
    splits.filter(|_| words.len() <= MOST_WORDS).find_map(|(verb, rest)| {
        let (event, subject) = (bare_event(verb)?, rest.join(" "));
        (event.has_subject() && names::is_subject(&subject)).then_some((event, subject))
    })
}

/// The error, and whether it says what to write.
pub fn unknown_event(cell: &str) -> (Error, bool) {
    if cell.is_empty() {
        return (Error::new("this row has no event; a row reads like `17:38;offline`"), true);
    }
    let likely = suggest::one_slip_from(cell, SPELLINGS.iter().map(|(word, _)| word.as_str()));
    (suggest::refusal("event", cell, &likely, &[]), !likely.is_empty())
}

pub fn list_of_events() -> String {
    format!("The events are {}", EVENTS.map(|(_, words)| format!("{} ({})", words[0], words[1])).join(", "))
}
