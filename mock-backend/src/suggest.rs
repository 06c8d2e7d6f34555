//! "Did you mean" for names that people type.

use crate::Error;

const LISTED: usize = 20;

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(200).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let contained = word.len() >= 3 && candidate.contains(&word);
        strsim::normalized_damerau_levenshtein(&word, &candidate).max(if contained { 0.6 } else { 0.0 })
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// "unknown `what` `word`", with the likely intended name or else the choices.
pub fn unknown<'a>(what: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Error {
    let candidates: Vec<_> = candidates.into_iter().collect();
    refusal(what, word, closest(word, candidates.iter().copied()).as_slice(), &candidates)
}

/// As [`unknown`], for everyday words, of which a similar one may mean the opposite. It hints only at
/// those that are one slip of the finger away, and at all of them.
pub fn unknown_word<'a>(what: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Error {
    let candidates: Vec<_> = candidates.into_iter().collect();
    refusal(what, word, &one_slip_from(word, candidates.iter().copied()), &candidates)
}

/// The candidates that differ from `word` in one letter. An abbreviation has none.
pub fn one_slip_from<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let word = folded(word);
    let is_near =
        |name: &&str| (4..200).contains(&word.len()) && strsim::osa_distance(&word, &folded(name)) <= 1;
    candidates.into_iter().filter(is_near).collect()
}

/// With the `likely` names, or else the `choices`.
pub fn refusal(what: &str, word: &str, likely: &[&str], choices: &[&str]) -> Error {
    let hint = match choices.len() {
        _ if !likely.is_empty() => format!("; did you mean `{}`?", likely.join("` or `")),
        0 => String::new(),
        1..=LISTED => format!("; expected one of {}", choices.join(", ")),
        _ => format!("; expected one of {}, …", choices[..LISTED].join(", ")),
    };
    Error::new(format!("unknown {what} `{word:.200}`{hint}"))
}

/// In lower case, with umlauts spelt out, also those that macOS writes as a letter and two dots.
pub fn folded(word: &str) -> String {
    let spellings = [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ß', "ss"), ('\u{308}', "e")];
    spellings
        .iter()
        .fold(word.trim().to_lowercase(), |word, (letter, spelling)| word.replace(*letter, spelling))
}

/// The item whose name is `word` in any letter case.
pub(crate) fn find<'a, T>(
    what: &str,
    word: &str,
    items: &'a [T],
    name: fn(&T) -> &str,
) -> Result<&'a T, Error> {
    let plain = folded(word);
    let found = items.iter().find(|item| name(item).eq_ignore_ascii_case(&plain));
    found.ok_or_else(|| unknown(what, word, items.iter().map(name)))
}
