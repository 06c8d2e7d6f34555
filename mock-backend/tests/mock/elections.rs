//! Election files, and the data made up for them.

use futures_util::{StreamExt, stream};
use wls_mock::{Election, Mock, Stage, election};

use crate::support::*;

const CLEAN: &str = "version: 1\ndate: 2026-03-08\nelections:\n  - kind: OBW\ndistricts:\n  - user: Süd\n    kind: UWB\n    number: \"0101\"\n";

#[test]
fn a_file_as_people_save_it_reads_like_the_clean_one() {
    let record = |text: &str| Election::parse(text, "test").unwrap().user("süd").unwrap().record();
    for text in [
        format!("\u{feff}{}\r\n\r\n", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace("2026-03-08", "8.3.2026"),
        CLEAN.replace("version: 1", "version: \"1\""),
        CLEAN.replace("\"0101\"", "0101"),
        CLEAN.replace("OBW", "obw").replace("UWB", "Uwb"),
    ] {
        assert_eq!(record(&text), record(CLEAN), "{text}");
    }
}

#[test]
fn a_bad_file_names_the_field() {
    let twice = |entry: &str| format!("{CLEAN}  - {entry}\n");
    let bomb = (1..12).fold("a0: &a0 [x, x]\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
    });
    for (text, expected) in [
        (
            CLEAN.replace("districts", "distrikts"),
            "day.yaml:5:1: unknown field `distrikts`; did you mean `districts`?",
        ),
        (CLEAN.replace("OBW", "OBV"), "day.yaml:4:11: unknown kind of election `OBV`; did you mean `OBW`?"),
        (CLEAN.replace("2026-03-08", "03/08/26"), "day.yaml:2:7: `03/08/26` is not a date"),
        (CLEAN.replace("version: 1", "version: 2"), "version: this release reads version 1, not 2"),
        (CLEAN.replace(": 1", ":\u{a0}1"), "non-breaking space"),
        ("\r\n".into(), "day.yaml: the file is empty"),
        (CLEAN.replace("0101", "01/01"), "districts[0].number"),
        (twice("{ user: b, kind: BWB, number: '0101' }"), "districts[1]: number `0101` is used twice"),
        (twice("{ user: SÜD, kind: BWB, number: '2' }"), "districts[1]: user `SÜD` is used twice"),
        (format!("{CLEAN}time-zone: Europa/München"), "time-zone: unknown zone"),
        (format!("{CLEAN}generate: {{ uwb: 4000000000 }}"), "limit of 20000"),
        (format!("{CLEAN}# {}", "x".repeat(5 << 20)), "limit of 4 MiB"),
    ] {
        let error = Election::parse(&text, "day.yaml").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    for text in [bomb, "[".repeat(100_000)] {
        assert!(wls_mock::yaml::parse::<serde_json::Value>(&text, "deep.yaml").is_err());
    }
}

#[test]
fn preload_follows_the_kind_of_district() {
    let election = Election::builtin();
    let resources = |user| {
        let name =
            |url: &String| wls_mock::Contract::builtin().resolve("GET", url).unwrap().0.resource.clone();
        election.preload(election.user(user).unwrap()).iter().map(name).collect::<Vec<_>>()
    };
    let count = |user, name| resources(user).iter().filter(|resource| *resource == name).count();
    for (name, uwb, bwb) in [
        ("ergebnisse", 9, 10),
        ("awerte", 2, 0),
        ("wahlscheine", 0, 2),
        ("handbuch", 1, 1),
        ("beanstandetewahlbriefe", 0, 1),
        ("user", 0, 0),
        ("kopfdaten", 0, 0),
    ] {
        assert_eq!((count("uwb", name), count("bwb", name)), (uwb, bwb), "{name}");
    }
    let urls = election.preload(election.user("uwb").unwrap());
    for end in [
        "/awerte/wbz-0101-srw",
        "/wahlvorstand/wbz-0101-obw",
        "/begruendung/wbz-0101-srw/wahl-srw/STIMMZETTEL_UMSCHLAEGE",
    ] {
        assert!(urls.iter().any(|url| url.ends_with(end)), "{end}");
    }
}

#[tokio::test]
async fn a_district_of_a_city_starts_at_its_stage() {
    let city = Election::named("city").unwrap();
    assert_eq!(city.users().count(), 1500);
    for (stage, statuses) in
        [(Stage::Opened, [200, 204, 409]), (Stage::Closed, [200, 200, 409]), (Stage::Counted, [200; 3])]
    {
        let station = Station::with(Mock::builder().election(city.at_stage(stage)), "uwb-1000").await;
        let read = async |resource| station.get(&station.url(resource, &[])).await.status;
        let send = station.url("ergebnismeldung", &[]);
        assert_eq!(
            [
                read("eroeffnungsuhrzeit").await,
                read("schliessungsuhrzeit").await,
                station.save(&send).await.status
            ],
            statuses
        );
    }
}

#[tokio::test]
async fn a_stage_keeps_what_was_saved_and_its_counts_add_up() {
    let station = Station::new().await;
    station.post(OPENING, &opened_at("08:07")).await;
    station.mock.set_stage("uwb", Stage::Counted).unwrap();
    assert_eq!(station.opening().as_deref(), Some("08:07"));
    station.save(&station.url("ergebnismeldung", &[])).await;
    let figures = station.last_entry().report.unwrap().figures;
    let rows = figures.values().filter_map(|figure| figure["ergebnisse"].as_array()).flatten();
    let ballots: u64 = rows.map(|row| row["ergebnis"].as_u64().unwrap()).sum();
    assert_eq!(figures[&station.url("stimmzettelumschlaege", &[])]["anzahlWaehler"], ballots);
}

#[tokio::test]
async fn generated_elections_can_be_loaded_and_reported() {
    let files: std::collections::BTreeSet<_> = (0..20).map(|seed| election::generate(seed, 3)).collect();
    assert_eq!(files.len(), 20);
    for file in files {
        let station = Station::of(&format!("{file}stage: counted"), "bwb-0003").await;
        let election = station.mock.election();
        for url in election.preload(election.user("bwb-0003").unwrap()) {
            assert!([200, 204].contains(&station.get(&url).await.status), "{url}");
        }
        assert_eq!(
            station.save(&station.url("ergebnismeldung", &[("meldungsart", "V1")])).await.status,
            200,
            "{file}"
        );
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn no_write_is_lost_when_a_whole_city_closes_at_once() {
    let city = Election::named("city").unwrap();
    let station = Station::with(Mock::builder().election(city.clone()), "uwb-0001").await;
    let (contract, resource) =
        (station.mock.contract(), station.mock.contract().resource("ergebnisse").unwrap());
    let write = resource.write.unwrap();
    let save = async |(n, user): (u64, &wls_mock::User)| {
        let params = city.params(user, 0);
        let (url, body) = (write.url(&params), city.sample(write, &params, n));
        assert_eq!(station.as_user(&user.name).post(&url, &body).await.status, 200);
        (url, contract.read_back(write, &params, &body))
    };
    // Few enough sockets for the usual limit of 256 open files on macOS.
    let saved: Vec<_> = stream::iter((0..).zip(city.users())).map(save).buffer_unordered(64).collect().await;
    assert_eq!(
        saved.into_iter().filter(|(url, body)| station.mock.stored(url).as_ref() == Some(body)).count(),
        1500
    );
}

#[test]
fn the_handbuch_is_padded_to_the_size_that_the_file_gives() {
    let padded = |megabytes| {
        let file = "version: 1\ndate: 2026-03-08\nelections: [{ kind: OBW }]\ngenerate: { uwb: 1 }";
        Election::parse(&format!("{file}\nhandbuch-megabytes: {megabytes}"), "file")
    };
    let mock = Mock::builder().election(padded(2).unwrap()).build();
    let pdf = mock.stored("/api/basisdaten-service/businessActions/handbuch/wahltag-1/UWB").unwrap();
    assert_eq!(pdf.as_str().unwrap().len() / 1000, 2000);
    assert!(padded(101).unwrap_err().to_string().contains("handbuch-megabytes: must be 0 to 100"));
}
