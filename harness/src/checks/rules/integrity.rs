//! What races and false answers must not do to the store.

use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::safety(
        "safe.read-honest",
        "A read that fails with nothing stored is not passed off as a success.",
        "Eine gescheiterte Leseanfrage ohne gespeicherten Eintrag wird nicht als Erfolg ausgegeben.",
    ),
    Rule::safety(
        "safe.clean-means-stored",
        "A write turns clean only if the backend took it. A login or portal page is neither a \
             success nor data.",
        "Ein Schreibzugriff gilt nur als synchronisiert, wenn das Backend ihn angenommen hat. Eine \
             Anmelde- oder Portalseite ist weder Erfolg noch Datum.",
    ),
    Rule::safety(
        "safe.write-during-sync",
        "A value saved while an older one is on its way is kept, and the older one is not sent \
             after it.",
        "Ein Wert, der gespeichert wird, während ein älterer unterwegs ist, bleibt erhalten, und \
             der ältere wird nicht nach ihm gesendet.",
    ),
    Rule::safety(
        "safe.dirty-survives-read",
        "No read replaces a write that has not been sent.",
        "Keine Leseanfrage überschreibt einen noch nicht übertragenen Schreibzugriff.",
    ),
];
