use super::*;

const NOTE: &str =
    "17:38;offline\n17:40;save;ergebnisse;2\n17:41;save;eroeffnungsuhrzeit\n17:45;online\n17:50;logout\n";

fn draft(note: impl AsRef<[u8]>) -> Result<Draft> {
    let election = Election::builtin();
    let (draft, _) = parse(note.as_ref(), "n.csv", &election, None)?;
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
        ("17:38;ofline", "n.csv:1: unknown event `ofline`; did you mean `offline` or `online`?"),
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
        ("17:38;angemeldet;Müller", "an empty cell means the day's user"),
        ("17:38;gesendet", "say which, as in `17:38;gesendet;Schnellmeldung`"),
        ("17:38;gespeichert;Schnellmeldung", "write `gesendet;Schnellmeldung`"),
        ("17:38;save;Ergebnise", "did you mean `ergebnisse`?"),
        ("17:38;save;ergebnisse;LTW_BZW_A", "unknown stapel `LTW_BZW_A`; OBW has OBW_A, "),
        ("17:38;save;ergebnisse;B", "unknown stapel `B`"),
        ("17:38;save;ergebnisse;OBW A;SRW", "SRW has SRW_BAW_A, "),
        ("17:38;save;ergebnisse;2.5", "unknown stapel"),
        ("17:38;Ergebnisse gespeichert;Wahlvorstand", "names both"),
        ("17:38;save;Stapel 2;3", "names both"),
        ("17:38-17:50;save;ergebnisse", "only an outage takes a range"),
        ("17:38-17:30;offline", "ends before it begins"),
        ("17:38-17:50;offline\n17:40;langsam", "n.csv:2: this falls within the outage of line 1"),
        ("Zeit;Ereignis;Was;Bemerkung\n18:38;save;ergebnisse;;2", "n.csv:2: `2` stands under no heading"),
        ("Uhrzeit;Ereignis\n", "n.csv: it has no events"),
    ];
    for (note, message) in mistakes {
        let error = draft(note).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn refusal(note: &str) -> String {
    draft(note).unwrap_err().to_string()
}

#[test]
fn a_stack_and_an_election_are_read_under_any_heading_or_none() {
    let clean = steps("18:38;save;ergebnisse;2;2");
    assert!(clean.contains(&"save: { resource: ergebnisse, wahl: 2, stapel: 2 }".into()));
    for rest in [";Stapel-Nr.;Wahlart", ";Stapel Nr;Wahl", ";Stapelart", "", ";;"] {
        let note = format!("Uhrzeit;Ereignis;Was{rest}\n18:38;gespeichert;Ergebnisse;2;SRW");
        assert_eq!(steps(&note), clean, "{rest}");
    }
}

#[test]
fn what_is_not_read_is_named() {
    let unread = |note: &str| parse(note.as_bytes(), "n.csv", &Election::builtin(), None).unwrap().1;
    assert_eq!(unread(NOTE), [""; 0]);
    assert_eq!(
        unread("Zeit;Ereignis;Was;Haufen;Leer\n18:38;save;ergebnisse;2\n18:40;Neustart;Router"),
        ["n.csv: columns that were not read: `Haufen`", "n.csv:3: not read: `Router`"]
    );
    assert_eq!(unread("18:38;gesendet;Schnellmeldung;SRW"), ["n.csv:1: not read: `SRW`"]);
}

#[test]
fn standard_work_waits_for_the_earlier_stages_of_the_note() {
    let work = |note| {
        let names = ["schliessung", "stapel: 1", "stapel: 2", "schnellmeldung", "niederschrift"];
        let name = |step: &String| names.into_iter().find(|name| step.contains(name));
        steps(note).iter().filter_map(name).collect::<Vec<_>>().join(", ")
    };
    let late =
        "18:20;offline\n18:40;save;Ergebnisse\n18:55;online\n19:05;send;Schnellmeldung\n19:10;Neustart";
    assert_eq!(work(late), "stapel: 1, schnellmeldung, niederschrift");
    assert_eq!(
        work("18:40;save;Schließung"),
        "schliessung, stapel: 1, stapel: 2, schnellmeldung, niederschrift"
    );
    assert_eq!(work("18:40;send;Niederschrift\n19:00;Korrektur;Ergebnisse"), "niederschrift, stapel: 1");
    assert_eq!(work("19:00;save;Wahlvorstand"), "");
}

#[test]
fn everyday_words_give_the_same_day_as_clean_ones() {
    let alike: [(&str, &[&str]); 10] = [
        ("offline", &["kein Internet", "Internet weg", "Netzausfall", "Leitung weg", "Verbindung weg"]),
        ("online", &["Verbindung wieder da", "Internet wieder da", "Verbindung zurück"]),
        ("crash", &["Stromausfall"]),
        ("quit", &["neu gestartet", "Laptop neu gestartet"]),
        ("logout", &["ausgeloggt"]),
        ("send;schnellmeldung", &["Schnellmeldung gesendet", "send Schnellmeldung;Schnellmeldung"]),
        ("save;ergebnisse", &["erfasst;Ergebnisse", "eingegeben;Ergebnis", "Ergebnisse gespeichert"]),
        ("save;ergebnisse;2", &["save;ergebnisse;2.0", "save;ergebnisse;Stapel 2", "Stapel 2 erfasst"]),
        ("save;ergebnisse;OBW_A", &["save;Stapel;A", "save;Stapel;OBW A", "Ergebnisse gespeichert;Stapel A"]),
        (
            "save;ergebnisse;SRW_BAW_A;2",
            &["save;ergebnisse;Stapel a;Stadtratswahl", "save;ergebnisse;SRW A;2.0"],
        ),
    ];
    for (clean, spellings) in alike {
        let clean = steps(&format!("17:38;{clean}"));
        for typed in spellings {
            assert_eq!(steps(&format!("17:38 h;{typed}")), clean, "{typed}");
        }
    }
    assert_eq!(steps("Stromausfall;Bezirk 12\nZeit;Ereignis\n17:38;offline"), steps("17:38;offline"));
}

#[test]
fn a_range_is_an_outage_with_its_end() {
    let clean = draft("17:00;offline\n17:40;save;status\n18:00;online\n18:05;F5").unwrap();
    for range in ["17:00-18:00", "17.00 – 18.00 Uhr", "von 17 bis 18 Uhr", "8.3.26 17:00-18:00 h"] {
        assert_eq!(draft(format!("{range};offline\n17:40;save;status\n18:05;F5")).unwrap(), clean, "{range}");
    }
    assert_eq!(draft("23:50-00:10;offline"), draft("23:50;offline\n00:10;online"));
}

#[test]
fn no_hint_has_another_meaning() {
    for words in ["Router neu gestartet", "nicht gespeichert", "Schnellmeldung nicht gesendet", "kein Strom"]
    {
        let error = refusal(&format!("17:38;{words}"));
        assert!(!error.contains("did you mean") && error.contains("save (gespeichert)"), "{error}");
    }
    assert!(!refusal("17:38;save;Meldung").contains("did you mean"));
}

#[test]
fn up_to_ten_bad_rows_are_named_at_once() {
    let error = refusal(&format!("17:38;send\n17:39;offline\n{}", "17:40;Kaffee\n".repeat(11)));
    let lines: Vec<_> = error.lines().collect();
    assert!(
        lines[0].starts_with("n.csv:1: say which") && lines[1].starts_with("n.csv:3: unknown"),
        "{error}"
    );
    assert_eq!((lines.len(), lines[10]), (12, "n.csv: and 2 more"));
}

#[test]
fn a_spreadsheet_is_to_be_saved_as_csv() {
    let read = crate::import::read(
        "n.XLSX".as_ref(),
        &Election::builtin(),
        &Default::default(),
        &Default::default(),
    );
    assert!(read.is_err_and(|error| error.to_string().contains("save the sheet as CSV")));
}

#[test]
fn a_help_desk_s_own_sheet_reads_as_a_clean_one() {
    let typed = "Störungsprotokoll Wahlbezirk 0101;;;;\nAufgenommen von: Frau Müller;;;;\n;;;;\n\
        Datum;Uhrzeit;Ereignis;Was;Bemerkung\n08.03.2026;17:38 Uhr;Internet weg;;Router blinkt rot\n\
        ;18:02;Schließung gespeichert;;\n;ca. 18:40;Ergebnisse gespeichert;Stapel A;\"laut; Hr. Özdemir\"\n\
        ;18:55;Internet wieder da;;\n;19:05;Schnellmeldung gesendet;;\n;19:10;Laptop neu gestartet;;\n;;;;\n";
    let clean = "17:38;offline\n18:02;save;schliessungsuhrzeit\n18:40;save;ergebnisse;OBW_A\n18:55;online\n\
        19:05;send;schnellmeldung\n19:10;quit";
    assert_eq!(steps(typed), steps(clean));
}
