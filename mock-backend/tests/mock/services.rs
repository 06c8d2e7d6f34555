//! The operations, against the mock's own OpenAPI document and the known ways of the real services.

use serde_json::{Value, json};
use wls_mock::{Contract, Election, Meldungsart, Mock, Operation, Params, Stage, Wahlart};

use crate::support::*;

fn assert_valid(schema: &Value, value: &Value, operation: &Operation) {
    let document = json!({ "allOf": [schema], "components": Contract::builtin().openapi()["components"] });
    if let Err(error) = jsonschema::validate(&document, value) {
        panic!("{}: {error} in {value}", operation.id);
    }
}

fn body_of(answer: &Answer, operation: &Operation) -> Value {
    if operation.answers_json() { answer.json() } else { answer.body.clone().into() }
}

#[tokio::test]
async fn every_resource_is_written_read_back_and_revised_within_its_schema() {
    let station = Station::new().await;
    let (contract, election) = (Contract::builtin(), Election::builtin());
    assert_eq!(contract.operations().len(), 65);
    for resource in contract.resources() {
        let (Some(read), url) = (resource.read, station.url(resource.name, &[])) else { continue };
        if let Some(write) = resource.write {
            assert_eq!(
                station.get(&url).await.status,
                match resource.name {
                    "wahlvorstand" => 200,
                    "ausdruck" => 404,
                    _ => 204,
                }
            );
            let params = election.params(election.user("uwb").unwrap(), 0);
            let body = election.sample(write, &params, 5);
            assert_valid(write.request.as_ref().unwrap(), &body, write);
            assert_ne!(body, election.sample(write, &params, 6), "{url}");
            let answer = station.post(&url, &body).await;
            assert_eq!((answer.status, &*answer.body), (write.status, ""), "{url}");
            assert_eq!(station.last_entry().notes, [""; 0], "{url}");
            assert_eq!(body_of(&station.get(&url).await, read), contract.read_back(write, &params, &body));
        }
        let answer = station.get(&url).await;
        if answer.status == 204 {
            assert_eq!(resource.name, "message");
            continue;
        }
        assert_eq!((answer.status, answer.header("content-type")), (200, &*read.content_type), "{url}");
        assert_valid(read.response.as_ref().unwrap(), &body_of(&answer, read), read);
        if !["logouturl", "teamstatusliste", "anzahlstimmzettel"].contains(&resource.name) {
            station.mock.revise(&url, 0).unwrap();
            let revised = body_of(&station.get(&url).await, read);
            assert_valid(read.response.as_ref().unwrap(), &revised, read);
            assert_ne!(revised, body_of(&answer, read), "{url}");
            assert_eq!(station.mock.stored(&url), Some(revised));
        }
    }
}

#[tokio::test]
async fn times_lose_their_z_and_an_offset_is_refused() {
    let station = Station::new().await;
    let post = async |time: &str| station.post(OPENING, &json!({ "eroeffnungsuhrzeit": time })).await;
    for (sent, read) in [("08:00:00.000Z", "08:00:00"), ("08:01:02.500", "08:01:02.5"), ("08:02", "08:02:00")]
    {
        assert_eq!(post(&format!("2026-03-08T{sent}")).await.status, 201);
        let expected =
            json!({ "wahlbezirkID": "wbz-0101-obw", "eroeffnungsuhrzeit": format!("2026-03-08T{read}") });
        assert_eq!(station.get(OPENING).await.json(), expected);
    }
    for time in ["2026-03-08T08:00:00+01:00", "2026-03-08 08:00:00", "2026-02-30T08:00:00", "2026-03-08"] {
        assert_eq!(post(time).await.error(), "400 450", "{time}");
    }
}

#[tokio::test]
async fn it_refuses_what_the_services_refuse() {
    let station = Station::new().await;
    let (boxes, incidents) = (station.url("urnenwahlvorbereitung", &[]), station.url("ereignisse", &[]));
    let heartbeat = "/api/monitoring-service/businessActions/lastSeen";
    for (method, url, body, expected) in [
        ("POST", OPENING, "", "400 450"),
        ("POST", OPENING, "{", "400 450"),
        ("POST", OPENING, "[]", "400 450"),
        ("POST", OPENING, "{}", "400 902"),
        ("POST", &boxes, r#"{"urnenAnzahl": []}"#, "400 902"),
        ("POST", &incidents, r#"{"ereigniseintraege": [{"ereignisart": "UNFALL"}]}"#, "400 450"),
        ("GET", &OPENING.replace("wbz-0101-obw", "%20"), "", "400 901"),
        ("GET", &OPENING.replace("0101", "0102"), "", "403 403"),
        ("POST", &OPENING.replace("0101", "0102"), &opened_at("08:00").to_string(), "403 403"),
        ("GET", &station.url("teamstatus", &[("teamID", "B")]), "", "403 403"),
        ("GET", &station.url("ergebnisse", &[("stapelart", "OBW_X")]), "", "500 999"),
        ("GET", &station.url("beanstandetewahlbriefe", &[("waehlerverzeichnisNummer", "0")]), "", "400 100"),
        ("GET", &station.url("wahlen", &[("wahltagID", "other")]), "", "400 313"),
        ("GET", &station.url("handbuch", &[("wahltagID", "other")]), "", "500 302"),
        ("GET", &station.url("kopfdaten", &[("wahlID", "wahl-srw")]), "", "400 321"),
        ("POST", &station.url("messageread", &[("nachrichtID", "7")]), "", "400 150"),
        ("POST", &format!("{heartbeat}?wahlbezirkID=wbz-0101-obw"), "", "400 103"),
    ] {
        assert_eq!(station.send(method, url, body).await.error(), expected, "{method} {url} {body}");
    }
    assert_eq!(station.get("/__mock/state").await.json()["stored"], json!({}));
    assert_eq!(station.get(&station.url("awerte", &[("wahlbezirkID", "wbz-0102-obw")])).await.status, 200);
}

#[tokio::test]
async fn a_body_off_its_schema_is_accepted_and_noted() {
    let station = Station::new().await;
    let url = station.url("wahlbeteiligung", &[]);
    assert_eq!(station.post(&url, &json!({ "anzahlWaehler": "12", "extra": 1 })).await.status, 200);
    let notes = station.last_entry().notes.join("\n");
    assert!(notes.contains("body/anzahlWaehler") && notes.contains("uhrzeit"), "{notes}");
    assert_eq!(station.get(&url).await.json(), json!({ "anzahlWaehler": 12, "uhrzeit": null }));
}

#[tokio::test]
async fn counts_are_stored_under_the_key_in_their_body_but_never_for_another_district() {
    let station = Station::new().await;
    let (a, c) =
        (station.url("ergebnisse", &[]), station.url("ergebnisse", &[("stapelart", "OBW_C_GUELTIG")]));
    assert_eq!(station.post(&a, &station.sample(&c, 1)).await.status, 200);
    assert_eq!((station.get(&a).await.status, station.get(&c).await.status), (204, 200));
    assert_eq!(station.post(&a, &station.sample(&a.replace("0101", "0102"), 1)).await.error(), "403 403");
}

#[tokio::test]
async fn files_have_their_names_and_the_pdf_a_true_index() {
    let station = Station::new().await;
    let csv = station.get(&station.url("ungueltigews", &[])).await;
    assert_eq!(csv.header("content-disposition"), "attachment; filename=UWBUngueltigews.csv");
    assert_eq!(Vec::from_iter(csv.body.lines().map(|line| line.split(';').count())), [3; 3]);

    let pdf = station.get(&station.url("handbuch", &[])).await.body;
    let index = &pdf[pdf.lines().rev().nth(1).unwrap().parse().unwrap()..];
    assert!(pdf.starts_with("%PDF-") && index.starts_with("xref"));
    assert!(pdf.contains("%\u{e2}\u{e3}\u{cf}\u{d3}"), "it must not pass for text");
    for (number, line) in (1..=5).zip(index.lines().skip(3)) {
        assert!(pdf[line[..10].parse().unwrap()..].starts_with(&format!("{number} 0 obj")));
    }
}

#[tokio::test]
async fn messages_stay_until_they_are_confirmed() {
    let station = Station::new().await;
    let url = station.url("message", &[]);
    station.mock.broadcast("uwb", "Erste").unwrap();
    station.post("/__mock/broadcast", &json!({ "text": "Zweite" })).await;
    for text in ["Erste", "Zweite"] {
        let message = station.get(&url).await.json();
        assert_eq!(
            (&message["nachricht"], &message["empfangsZeit"]),
            (&json!(text), &json!("2026-03-08T08:00:00"))
        );
        assert_eq!(station.get(&url).await.json(), message);
        let confirm = station.url("messageread", &[("nachrichtID", message["oid"].as_str().unwrap())]);
        assert_eq!(station.save(&confirm).await.status, 200);
    }
    assert_eq!(station.get(&url).await.status, 204);
    assert_eq!(station.get(&url.replace("0101", "0151")).await.json()["nachricht"], "Zweite");
}

#[tokio::test]
async fn monitoring_takes_the_time_at_new_and_older_paths() {
    let station = Station::new().await;
    let older = "/api/monitoring-service/businessActions/letzteAbmeldung/wbz-0101-obw";
    for url in [&station.url("lastseen", &[]), older] {
        assert_eq!(station.save(url).await.status, 200);
        assert_eq!(station.mock.stored(url), Some(json!({ "uhrzeit": "2026-03-08T08:00:00" })));
    }
    assert_eq!(station.get("/api/sso/userinfo").await.json()["username"], "uwb");
}

#[tokio::test]
async fn teams_add_up_and_can_be_reopened() {
    let station = Station::with(Mock::builder().election(Election::named("mbw").unwrap()), "uwb").await;
    for (user, team) in [("uwb", "A"), ("uwb-b", "B")] {
        let (client, ballots) = (station.as_user(user), station.url("stimmzettel", &[("teamID", team)]));
        client.post(&ballots, &station.sample(&ballots, 1)).await;
        client
            .post(&station.url("teamstatus", &[("teamID", team)]), &json!({ "status": "ABGESCHLOSSEN" }))
            .await;
    }
    assert_eq!(station.save(&station.url("inbearbeitung", &[("teamID", "B")])).await.status, 201);
    let read = async |resource| station.get(&station.url(resource, &[])).await.json();
    assert_eq!(read("anzahlstimmzettel").await, 2);
    assert_eq!(read("erfassungsstatus").await["status"], "STE_BEARBEITUNG");
    let teams =
        json!([{ "teamID": "A", "status": "ABGESCHLOSSEN" }, { "teamID": "B", "status": "IN_BEARBEITUNG" }]);
    assert_eq!(read("teamstatusliste").await, teams);
}

fn single(wahlart: Wahlart, kind: &str) -> String {
    format!(
        "{{ version: 1, date: 2026-03-08, elections: [{{ kind: {wahlart} }}], districts: [{{ user: u, kind: {kind}, number: 1 }}] }}"
    )
}

#[tokio::test]
async fn every_kind_of_report_is_refused_until_the_last_figure_is_stored() {
    for (wahlart, kind) in Wahlart::ALL.iter().flat_map(|wahlart| [(*wahlart, "UWB"), (*wahlart, "BWB")]) {
        let station = Station::of(&single(wahlart, kind), "u").await;
        let (election, send) =
            (station.mock.election(), station.url("ergebnismeldung", &[("meldungsart", "V1")]));
        let writes = election.required_for_report(election.user("u").unwrap(), 0, Meldungsart::Niederschrift);
        let urls: Vec<_> = writes.iter().map(|(operation, params)| operation.url(params)).collect();
        for url in &urls {
            assert_eq!(station.save(&send).await.status, 409, "{wahlart} {kind} before {url}");
            station.save(url).await;
        }
        assert_eq!(station.save(&send).await.status, 200, "{wahlart} {kind}");
        let figures = station.last_entry().report.unwrap().figures;
        assert!(urls.iter().all(|url| figures.get(url) == station.mock.stored(url).as_ref()));
    }
}

#[tokio::test]
async fn a_refused_report_says_what_is_missing() {
    let station = Station::of(&single(Wahlart::Mbw, "BWB"), "u").await;
    let send = station.url("ergebnismeldung", &[]);
    assert_eq!(station.save(&send).await.error(), "409 625");
    station.mock.set_stage("u", Stage::Closed).unwrap();
    for stack in ["MBW_A", "MBW_B", "MBW_D_UNGUELTIG"] {
        let answer = station.save(&send).await;
        assert!(answer.error() == "409 632" && answer.json()["message"].as_str().unwrap().ends_with(stack));
        station.save(&station.url("ergebnisse", &[("stapelart", stack)])).await;
    }
    assert_eq!(station.save(&send).await.error(), "409 634");
    station.save(&station.url("wahlscheine", &[])).await;
    let answer = station.save(&send).await;
    assert_eq!((answer.status, &*answer.body), (409, ""));

    // Finished digital entry stands in for the stacks of a Schnellmeldung, but not yet of a Niederschrift.
    station.post(&station.url("erfassungsstatus", &[]), &json!({ "status": "STE_ABGESCHLOSSEN" })).await;
    assert_eq!(station.save(&send).await.status, 200);
    assert_eq!(station.save(&send.replace("V3", "V1")).await.status, 409);
}

#[tokio::test]
async fn an_unknown_route_names_the_nearest() {
    let station = Station::new().await;
    assert_eq!(station.get(&OPENING.replace("eroeffnungsuhrzeit", "eroeffnungsUhrzeit")).await.status, 404);
    let nearest = format!("the nearest is GET {}", OPENING.replace("wbz-0101-obw", "{wahlbezirkID}"));
    assert!(station.last_entry().notes[0].ends_with(&nearest));
    assert_eq!(station.send("PUT", OPENING, "").await.header("allow"), "GET, POST");
}

#[test]
fn any_text_survives_as_a_parameter() {
    let operation = Contract::builtin().resource("lastseen").unwrap().write.unwrap();
    let status = Contract::builtin().resource("teamstatus").unwrap().write.unwrap();
    for operation in [operation, status] {
        let params: Params = operation.parameters().map(|name| (name, "a/b?c=d&e+f %ü#")).collect();
        assert_eq!(Contract::builtin().resolve("POST", &operation.url(&params)), Some((operation, params)));
    }
}
