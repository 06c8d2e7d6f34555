//! What happens at login.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::concept(
        "init.preload",
        "Initialisierung",
        "Login loads everything that this kind of district needs for the day's elections.",
        "Die Anmeldung lädt alles, was diese Art von Wahlbezirk für die Wahlen des Tages braucht.",
    ),
    Rule::concept(
        "init.same-user",
        "Initialisierung",
        "The store is kept unless another user has logged in.",
        "Der Speicher bleibt erhalten, solange sich kein anderer Benutzer anmeldet.",
    ),
    Rule::concept(
        "init.other-user",
        "Initialisierung",
        "Once the backend names another user, the store is emptied, and nothing of the last user is \
             shown or sent.",
        "Nennt das Backend einen anderen Benutzer, wird der Speicher geleert, und nichts vom \
             vorigen Benutzer wird angezeigt oder gesendet.",
    ),
];
