//! Days that the browsers' own recordings in `harness/tests/recordings` do not have.

use serde_json::{Value, json};

use super::*;

const COUNT: &str = "ergebnismeldung-service/businessActions/ergebnisse/b-77/w-42/SRW_BAW_A";
const BOARD: &str = "wahlvorstand-service/businessActions/wahlvorstand/b-77";
const BEAT: &str = "monitoring-service/businessActions/lastSeen?wahlbezirkID=b-77&teamID=A";
const SAVE: &str = "save: { resource: ergebnisse, wahl: 2, stapel: SRW_BAW_A, level: request }";

/// `at` and `took` are in seconds. An empty `body` makes it a GET.
fn call(at: i64, took: i64, path: &str, body: &str, status: u16) -> Value {
    json!({
        "startedDateTime": jiff::Timestamp::from_second(1_772_989_200 + at).unwrap(),
        "time": took * 1000 + 50,
        "request": {
            "method": if body.is_empty() { "GET" } else { "POST" },
            "url": format!("https://wls.example/api/{path}"),
            "postData": { "text": body },
        },
        "response": { "status": status },
    })
}

fn with(mut entry: Value, field: &str, value: Value) -> Value {
    entry["response"][field] = value;
    entry
}

fn user(at: i64, name: &str, district: &str, kind: &str) -> Value {
    let record = json!({ "username": name, "wahlbezirkID": district, "wahlbezirksArt": kind });
    let content = json!({ "mimeType": "application/json", "text": record.to_string() });
    with(call(at, 0, "auth-service/user", "", 200), "content", content)
}

fn import(entries: &[Value], excerpt: &Excerpt) -> Result<Vec<String>> {
    let har = json!({ "log": { "entries": entries } }).to_string();
    let imported =
        Recording::parse(har.as_bytes())?.to_scenario(&Election::builtin(), &Api::default(), excerpt)?;
    Ok(imported.draft.lines.into_iter().map(|line| line.text).collect())
}

/// Those after the first login.
fn steps(entries: &[Value]) -> Vec<String> {
    import(entries, &Excerpt::default()).unwrap().split_off(1)
}

fn fault(effect: &str) -> String {
    format!(
        "fault: {{ resource: ergebnisse, wahl: 2, stapel: SRW_BAW_A, method: POST, times: 1, effect: {effect}, name: maybe }}"
    )
}

#[test]
fn each_ending_becomes_its_effect() {
    let save = |took, status| call(0, took, COUNT, "1", status);
    let body =
        |status, kind, text| with(save(0, status), "content", json!({ "mimeType": kind, "text": text }));
    for (entry, effect) in [
        (save(0, 0), "reset"),
        (save(20, 0), "hang"),
        (save(7, 200), "{ delay: 7s }"),
        (save(0, 418), "{ status: 418 }"),
        (body(500, "application/json", r#"{"code": "999"}"#), r#"{ wls-error: "999" }"#),
        (body(500, "application/json", r#"{"code": "Erika Mustermann"}"#), "{ status: 500 }"),
        (body(504, "application/json", r#"{"code": "000"}"#), "{ gateway: 504 }"),
        (body(200, "text/html", "<p>WLAN"), "captive-portal"),
        (with(save(0, 302), "redirectURL", json!("http://hotspot.example/")), "captive-portal"),
        (body(200, "application/json", "{\"a"), "garble-body"),
        (with(save(0, 200), "_error", json!("net::ERR_CONTENT_LENGTH_MISMATCH")), "cut-body"),
    ] {
        assert_eq!(steps(&[entry]), [&fault(effect), SAVE]);
    }
    assert_eq!(steps(&[with(save(0, 0), "_error", json!("net::ERR_ABORTED"))]), [SAVE]);
    assert_eq!(steps(&[save(0, 401)]), ["expire-session", SAVE]);
}

#[test]
fn each_kind_of_outage_lasts_until_the_next_answer() {
    let disconnected = with(call(0, 0, BEAT, "-", 0), "_error", json!("net::ERR_INTERNET_DISCONNECTED"));
    for (failure, begins, ends) in [
        (disconnected, "network: { to: offline, wait: false }", "network: online"),
        (call(0, 20, BEAT, "-", 0), "network: { to: dead, wait: false }", "network: online"),
        (call(0, 0, BEAT, "-", 502), "fault: { effect: { status: 502 }, name: maybe }", "clear-faults"),
    ] {
        assert_eq!(steps(&[failure, call(303, 0, BEAT, "-", 200)]), [begins, "wait: 5m", ends]);
    }
}

#[test]
fn a_resend_is_no_save_however_it_is_spelt_and_a_correction_is() {
    let day =
        [(r#"{"a":1,"b":2}"#, 503), (r#"{ "b": 2, "a": 1 }"#, 200), ("2", 200), (r#"{"a":1,"b":2}"#, 200)];
    let entries: Vec<_> =
        (0..).zip(day).map(|(at, (body, status))| call(at, 0, COUNT, body, status)).collect();
    assert_eq!(steps(&entries), [&fault("{ status: 503 }"), SAVE, SAVE, SAVE]);
}

#[test]
fn a_save_that_overtook_another_does_so_again() {
    let unawaited = SAVE.replace(" }", ", wait: false }");
    let steps = steps(&[call(0, 9, COUNT, "1", 200), call(2, 0, COUNT, "2", 200)]);
    assert_eq!(steps, [&fault("{ delay: 9s }"), &unawaited, SAVE]);
}

#[test]
fn a_save_that_met_a_resend_waits_for_it() {
    let steps = steps(&[
        call(0, 0, COUNT, "1", 0),
        call(1, 0, BEAT, "-", 0),
        call(2, 0, BEAT, "-", 200),
        call(3, 9, COUNT, "1", 200),
        call(5, 0, COUNT, "2", 200),
    ]);
    let wait = "wait-for: { resource: ergebnisse, wahl: 2, stapel: SRW_BAW_A, method: POST }";
    assert_eq!(steps[2..], [&fault("{ delay: 9s }"), "network: { to: online, wait: false }", wait, SAVE]);
}

#[test]
fn users_get_stand_ins_of_their_kind_and_a_night_is_slept() {
    let entries = [user(0, "erika", "b-77", "UWB"), user(36_000, "max", "b-78", "BWB")];
    assert_eq!(
        import(&entries, &Excerpt::default()).unwrap(),
        ["login: uwb", "close-lid: 10h", "login: bwb"]
    );
}

#[test]
fn of_two_notebooks_one_must_be_picked() {
    let entries =
        [user(0, "erika", "b-77", "UWB"), user(1, "max", "b-78", "UWB"), call(2, 0, BOARD, "1", 200)];
    let error = import(&entries, &Excerpt::default()).unwrap_err().to_string();
    assert_eq!(error, "several users work at once (erika, max); pick one with --user");
    let of = |name: &str| import(&entries, &Excerpt { user: Some(name.into()), between: None }).unwrap();
    assert_eq!(of("Erika"), ["login: uwb", "save: { resource: wahlvorstand, level: request }"]);
    assert_eq!(of("max"), ["login: uwb"]);
}

#[test]
fn an_excerpt_is_cut_by_the_elections_clock() {
    let entries = [call(0, 0, BOARD, "1", 200), call(600, 0, COUNT, "1", 200)];
    let between = |hours: &str| import(&entries, &Excerpt { user: None, between: hours.parse().ok() });
    assert_eq!(between("18:05-18:15").unwrap(), ["login: uwb", SAVE]);
    assert!(between("08:00..09:00").unwrap_err().to_string().ends_with("runs from 18:00 to 18:10"));
}

#[test]
fn half_a_surrogate_pair_in_a_body_does_no_harm() {
    let har = json!({ "log": { "entries": [call(0, 0, COUNT, "HALF", 200)] } }).to_string();
    assert_eq!(Recording::parse(har.replace("HALF", r"\ud83d").as_bytes()).unwrap().requests.len(), 1);
}
