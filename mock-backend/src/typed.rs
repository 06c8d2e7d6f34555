//! Dates, times and numbers as people type them, in English or German.

use jiff::civil::{Date, Time};

/// `18:00`, `8.05`, `18:00:30`, `18 Uhr`, `6:00 PM`. A spreadsheet's `17.4` is no time.
pub fn time(text: &str) -> Option<Time> {
    let text = text.trim().to_lowercase().replace('.', ":");
    let text = match text.strip_suffix("uhr").map(str::trim) {
        Some(hour) if !hour.contains(':') => format!("{hour}:00"),
        Some(time) => time.to_owned(),
        None => text,
    };
    let has_two_digits = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count() == 2;
    let mut formats = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"].into_iter();
    formats
        .find_map(|format| Time::strptime(format, &text).ok())
        .filter(|_| text.split(':').skip(1).all(has_two_digits))
}

/// `2026-03-08`, `8.3.2026`, `08.03.26`, `Sonntag, 8. März 2026`. In `08/03/2026` the order is unknown.
pub fn date(text: &str) -> Option<Date> {
    const MONTHS: [&str; 12] = [
        "januar",
        "februar",
        "märz",
        "april",
        "mai",
        "juni",
        "juli",
        "august",
        "september",
        "oktober",
        "november",
        "dezember",
    ];
    let text = text.trim().to_lowercase().replace("maerz", "märz");
    let text = match text.split_once(',') {
        Some((weekday, date)) if weekday.chars().all(|c| c.is_alphabetic() || c == '.') => date.trim(),
        _ => &text,
    };
    let text = (1..)
        .zip(MONTHS)
        .fold(text.to_owned(), |text, (number, name)| text.replace(name, &format!("{number}.")));
    let mut dates = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y"]
        .into_iter()
        .filter_map(|format| Date::strptime(format, &text).ok());
    dates.find(|date| (1970..9000).contains(&date.year()))
}

/// The two ends of `a..b`, `a-b` or `a bis b`.
pub fn range(text: &str) -> Option<(&str, &str)> {
    ["..", " bis ", "-", "–"].into_iter().find_map(|between| text.split_once(between))
}

/// A length of time in lower case, with its German units in English.
pub(crate) fn english_units(text: &str) -> String {
    let text: Vec<char> = text.trim().to_lowercase().chars().collect();
    let mut english = String::new();
    for part in text.chunk_by(|one, next| one.is_alphabetic() == next.is_alphabetic()) {
        let part = String::from_iter(part);
        let is_after_unit = english.ends_with(char::is_alphabetic);
        english += match part.as_str() {
            "sek" | "sekunde" | "sekunden" => "s",
            "minuten" => "m",
            "std" | "stunde" | "stunden" => "h",
            "tag" | "tage" => "d",
            _ if is_after_unit => part.trim_start_matches('.'),
            other => other,
        };
    }
    english
}

/// `0.5`, `0,5` or `50 %`.
pub(crate) fn share(text: &str) -> Option<f64> {
    let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    Some(number.trim().replace(',', ".").parse::<f64>().ok()? / whole)
}
