//! Files as people type and save them read like clean ones, or are refused with the cause.

use wls_harness::profile::Profile;
use wls_harness::scenario::{District, Home, Scenario, load_suite};
use wls_harness::source::Source;
use wls_mock::{Election, Result, Rule};

use crate::support::Desk;

fn day(step: &str) -> String {
    format!("version: 1\ntitle: Grüße\nsteps:\n  - login: uwb\n  - {step}\n")
}

fn meaning(step: &str) -> Result<String> {
    let read = Scenario::parse("s", Source::new("s.yaml", &day(step)), &Home::Disk, &Election::builtin())?;
    Ok(format!("{:?}", read[0].steps[1].step))
}

#[test]
fn a_step_means_the_same_however_it_is_typed() {
    for (typed, clean) in [
        ("Reload", "reload"),
        ("clear_faults", "clear-faults"),
        ("clearFaults", "clear-faults"),
        ("SEND: Schnellmeldung", "send: schnellmeldung"),
        ("Save: { Resource: ergebnisse, Level: UI }", "save: { resource: ergebnisse, level: ui }"),
        ("release: Oldest", "release: oldest"),
        ("expect: { Answer: Success, shows: [Error] }", "expect: { answer: success, shows: [error] }"),
        ("wait: 5 Minuten", "wait: 5m"),
        ("wait: 2 Std. 30 Sek.", "wait: 2h 30s"),
        ("wait: 1,5 Stunden", "wait: 90m"),
        ("wait: 1.5s", "wait: 1500ms"),
        ("close-lid: 1 Tag", "close-lid: 24h"),
        ("wait-until: 18.30", "wait-until: '18:30'"),
        ("fault: { effect: Reset, probability: 25 % }", "fault: { effect: reset, probability: 0.25 }"),
        ("fault: { effect: reset, probability: '0,25' }", "fault: { effect: reset, probability: 0.25 }"),
        ("fault: { effect: { Delay: 1s - 3s } }", "fault: { effect: { delay: 1s..3s } }"),
        ("fault: { effect: hang, between: 18-19 Uhr }", "fault: { effect: hang, between: '18:00..19:00' }"),
        (
            "fault: { effect: hang, between: 8.00 bis 8.30 Uhr }",
            "fault: { effect: hang, between: '08:00..08:30' }",
        ),
    ] {
        assert_eq!(meaning(typed).unwrap(), meaning(clean).unwrap(), "{typed}");
    }
    assert!(
        meaning("save: { resource: wahlvorstand, value: { Own_Key: Text } }")
            .unwrap()
            .contains(r#""Own_Key": String("Text")"#)
    );
}

#[test]
fn names_are_found_with_umlauts_and_numbers_without_their_zeros() {
    let election = Election::builtin();
    for rule in [
        "resource: Eröffnungsuhrzeit",
        "resource: Ero\u{308}ffnungsuhrzeit",
        "service: VorfälleUndVorkommnisse",
    ] {
        District::first(&election)
            .rule(&Rule::parse(&format!("{{ {rule}, effect: reset }}")).unwrap())
            .unwrap();
    }
    assert_eq!(election.find_district("102").unwrap().name, "uwb2");
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_the_cause() {
    for (typed, cause) in [
        ("wait: 1:30", "is not a length of time"),
        ("wait: -5m", "is not a length of time"),
        ("wait-until: „18:00“", "typographic quotes"),
        ("broadcast: Achtung: bitte anrufen", "needs quotes"),
        ("expect: { dirty: ergebnisse }", "[brackets]"),
        ("expect: { dirty: , answer: success }", "the value is missing"),
        ("expect:\n      answer: success\n      text: #1", "quote a text that begins with #"),
        ("tab: 1.000", "a whole number"),
        ("wait: 5m\n    reload:", "its own `- `"),
        ("fault: { effect: reset, probability: 25 }", "from 0 to 1"),
    ] {
        let error = meaning(typed).unwrap_err().to_string();
        assert!(error.starts_with("s.yaml:") && error.contains(cause), "{typed}: {error}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    desk.write("parts/_end.yaml", "- reload");
    let read = |bytes: &[u8]| {
        let suite = load_suite(&[desk.write("s.yaml", bytes).path("s.yaml")], &Election::builtin())?;
        let lines: Vec<_> = suite[0].steps.iter().map(|line| (line.number, line.text.clone())).collect();
        Result::<_>::Ok((suite[0].title.clone(), lines))
    };
    let clean = day("include: parts/_end.yaml");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace('/', "\\"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.as_bytes(), &utf16, clean.replace('\n', "\r").as_bytes()] {
        assert_eq!(
            read(saved).unwrap(),
            ("Grüße".into(), vec![(4, "login: uwb".into()), (1, "reload".into())])
        );
    }
    let latin1: Vec<_> = clean.chars().map(|letter| letter as u8).collect();
    assert!(read(&latin1).unwrap_err().to_string().contains("line 2 is not UTF-8"));
}

#[test]
fn an_elections_dates_are_read_in_german_too() {
    let election = |date: &str, limit: &str| {
        let text = format!(
            "version: 1\ndate: {date}\nelections: [{{ kind: obw }}]\ngenerate: {{ uwb: 1 }}\nconfiguration:\n  SPÄTESTE_LOGIN_UHRZEIT: {limit}"
        );
        Election::parse(&text, "e.yaml").map(|election| format!("{} {:?}", election.date(), election))
    };
    for date in ["2026-03-08", "8.3.2026", "08.03.26", "8. März 2026", "Sonntag, 8. Maerz 2026"] {
        for limit in [format!("{date} 18:30"), format!("{date}, 18.30 Uhr")] {
            let read = election(date, &limit).unwrap();
            assert!(
                read.starts_with("2026-03-08")
                    && read.contains(r#""SPAETESTE_LOGIN_UHRZEIT": "08.03.2026 18:30""#),
                "{limit}"
            );
        }
    }
    assert!(election("08/03/2026", "''").unwrap_err().to_string().contains("is not a date"));
    assert!(election("2026-03-08", "abends").unwrap_err().to_string().contains("is no date and time"));
}

#[test]
fn a_selector_that_yaml_would_cut_short_is_refused() {
    let desk = Desk::new();
    desk.write("build/app/index.html", "");
    let load = |ready: &str| {
        let text = format!(
            "Version: 1\nname: n\nserve: .\\build\\app #built\nstore: {{ database: d, name: s }}\nready: {ready}"
        );
        Profile::load(&desk.write("profile.yaml", text).path("profile.yaml"))
    };
    for ready in ["#home", "main #home"] {
        assert!(
            load(ready).unwrap_err().to_string().contains("profile.yaml:5: YAML takes `#home` for a comment")
        );
    }
    for (ready, css) in [("'main #home'", "main #home"), ("main # the page", "main"), ("a#home", "a#home")] {
        assert_eq!(load(ready).unwrap().ready.css, css);
    }
}
