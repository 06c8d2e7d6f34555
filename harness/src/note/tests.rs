use super::*;

const NOTE: &str =
    "17:38;offline\n17:40;save;ergebnisse;2\n17:41;save;eroeffnungsuhrzeit\n17:45;online\n17:50;logout\n";

fn draft(note: impl AsRef<[u8]>) -> Result<Draft> {
    let election = Election::builtin();
    let draft = parse(note.as_ref(), "n.csv", &election, None)?;
    draft.scenario("note", &election).expect("a valid scenario");
    Ok(draft)
}

fn steps(note: &str) -> Vec<String> {
    draft(note).unwrap().lines.into_iter().map(|line| line.text).collect()
}

#[test]
fn a_note_becomes_its_events_with_the_time_between_them() {
    let expected = r#"version: 1
title: "t"
start: { time: "17:38", stage: opened }
steps:
  - login: uwb
  - network: { to: offline, wait: false } # 17:38
  - wait: 2m
  - save: { resource: ergebnisse, stapel: 2 } # 17:40
  - wait: 1m
  - save: eroeffnungsuhrzeit # 17:41
  - wait: 4m
  - network: { to: online, wait: false } # 17:45
  - wait: 5m
  - logout # 17:50
"#;
    assert_eq!(draft(NOTE).unwrap().text(&[], "t"), expected);
}

#[test]
fn it_is_read_as_people_save_and_type_it() {
    let german = "Störung im Wahllokal, Frau Müller;;;\r\n\r\nNr.;Uhrzeit;Ereignis;Was;Stapel;Bemerkung\r\n\
        1;17.38 Uhr;Leitung weg;;;\"Router; blinkt\r\nrot\"\r\n;;;;;\r\n2;ca. 17:40;Gespeichert;Ergebnisse;2\r\n\
        3;17:41:00;GEÄNDERT;Eröffnungsuhrzeit\r\n4;17:45; Leitung zurück \r\n5;17:50;Abmelden\r\n";
    let each_row = |before: &str| NOTE.lines().map(|row| format!("{before}{row}\n")).collect::<String>();
    let spellings: [Vec<u8>; 11] = [
        german.into(),
        format!("\u{feff}{german}").into(),
        german.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{german}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        german.replace('ö', "o\u{308}").into(),
        NOTE.replace(';', ",").into(),
        NOTE.replace(';', "\t").replace('\n', "\r").into(),
        each_row("8.3.26;").into(),
        each_row("08.03.2026 ").into(),
        each_row("2026-03-08T").into(),
        each_row(";").into(),
    ];
    for bytes in spellings {
        assert_eq!(draft(&bytes), draft(NOTE), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn the_standard_day_fills_in_what_the_note_does_not_speak_of() {
    let day = steps("17:59;offline\n18:05;save;ergebnisse;obw_a\n18:15;online\n18:16;send;Schnellmeldung");
    let place = |words: &str| day.iter().position(|step| step.contains(words)).unwrap_or(usize::MAX);
    let order =
        ["offline", "schliessungsuhrzeit", "OBW_A", "stapel: 2", "online", "schnellmeldung", "niederschrift"];
    assert!(order.map(place).is_sorted() && place("niederschrift") < day.len(), "{day:?}");
    assert_eq!(place("stapel: 1"), usize::MAX, "a later save would hide the loss of the noted one");
    assert_eq!(day.iter().filter(|step| step.contains("schnellmeldung")).count(), 1);
}

#[test]
fn steps_that_go_without_saying_are_added() {
    let day = steps("08.03. 23:50;Anmeldung;BWB\n23:50;Absturz\n00:10;Korrektur;Ereignisse\n09.03. 08:10;F5");
    let expected = [
        "login: bwb",
        "kill",
        "wait: 20m",
        "start",
        "login: bwb",
        "save: ereignisse",
        "close-lid: 8h",
        "reload",
    ];
    assert_eq!(day, expected);
}

#[test]
fn any_event_may_follow_any_other() {
    let events = [
        "offline",
        "save;status",
        "print;niederschrift",
        "login",
        "other user",
        "logout",
        "reload",
        "close tab",
        "crash",
        "quit",
        "Koffertausch",
    ];
    for (first, second) in events.iter().flat_map(|first| events.map(|second| (first, second))) {
        let lines = draft(format!("12:00;{first}\n12:01;{second}")).unwrap().lines;
        assert_eq!(lines.iter().filter(|line| line.at.is_some()).count(), 2, "{first}, {second}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let mistakes = [
        ("17:38;ofline", "n.csv:1: unknown event `ofline`; did you mean `offline`?"),
        ("Titel\r\n\r\n17:3B;offline", "n.csv:3: `17:3B` is not a time of day"),
        ("17:38;offline\n17.4;online", "n.csv:2: `17.4` is not a time of day"),
        ("17:38;offline\n\n\n08:00;online", "n.csv:4: 08.03. 08:00 is before the event of line 1"),
        ("3/8/2026 17:38;offline", "n.csv:1: `3/8/2026` is not a date"),
        ("8.3.26 17:38;offline\n8.4.26 17:39;online", "n.csv:2: a note covers at most a week"),
        ("Störung\n17:38,offline\n17:39;online\n17:40;F5", "n.csv:2: `17:38,offline` is not a time"),
        ("17:38;save", "n.csv:1: say what"),
        ("17:38;save;handbuch", "`handbuch` cannot be saved"),
        ("17:38;save;ergebnisse;1, value: 7", "unknown stapel"),
        ("17:38;save;ergebnisse;1;9", "unknown wahl `9`"),
        ("17:38;login;Frau Müller", "unknown user"),
        ("Uhrzeit;Ereignis\n", "n.csv: it has no events"),
    ];
    for (note, message) in mistakes {
        let error = draft(note).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
