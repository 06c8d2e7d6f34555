//! Damages the project's own files at random: each must then be read, or refused in words, without a panic.
//! `scripts/fuzz` runs this for longer.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use wls_harness::import::{self, Excerpt, Recording};
use wls_harness::patch::Patch;
use wls_harness::profile::{Profile, api::Api};
use wls_harness::scenario::{Home, Scenario};
use wls_harness::source::Source;
use wls_mock::{Election, Mock, Network};

use crate::support::{Desk, project, recording};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", "0", "-1", "1.5", "1e999", "4294967296", "18446744073709551615", "999999999999999999999h", "366d", "1ns", "null",
    "~", "[]", "{}", "[", "}", ":", ": ", "- ", "\"", "'", "#", ",", ";", "&a ", "*a", "<<: *a", "!!binary ", "|\n", "---\n",
    "$name", "$x", "{wahlID}", "{", "\n", "\r", "\t", "\0", "\u{feff}", "\u{85}", "\u{2028}", "ä", "İ", "ß", "😀", "..", "/",
    "\\", "24:00", "0:00..0:00", "31.12.9999", "0001-01-01", "Uhr", "nan%", "uwb", "all", "online", "include: _none.yaml",
];

fn number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect(name))
}

/// `test` says whether the file was accepted.
fn fuzz<S: Strategy>(usual_cases: u64, strategy: S, test: impl Fn(S::Value) -> bool) {
    let config = Config {
        cases: (usual_cases * number("WLS_FUZZ_FACTOR").unwrap_or(1)) as u32,
        rng_seed: RngSeed::Fixed(number("WLS_FUZZ_SEED").unwrap_or(1)),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let (cases, accepted) = (config.cases, std::cell::Cell::new(0));
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        accepted.set(accepted.get() + u32::from(test(value)));
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    println!("{} of {cases} accepted", accepted.get());
    assert!(accepted.get() > cases / 50, "the damage is too great to get past the parser");
}

/// A sample's path, and its text with up to three words replaced, inserted, swapped or removed.
fn damaged(samples: Vec<(String, String)>) -> impl Strategy<Value = (String, String)> {
    assert!(!samples.is_empty());
    let edit = (any::<Index>(), any::<Index>(), prop::sample::select(WORDS), 0..5);
    (prop::sample::select(samples), prop::collection::vec(edit, 1..4)).prop_map(|((path, text), edits)| {
        let letters: Vec<_> = text.chars().collect();
        let words = letters.chunk_by(|one, next| one.is_alphanumeric() && next.is_alphanumeric());
        let mut words: Vec<String> = words.map(String::from_iter).collect();
        for (here, there, word, kind) in edits {
            let full: Vec<_> = (0..words.len()).filter(|index| !words[*index].trim().is_empty()).collect();
            // Damage elsewhere mostly ends at the YAML parser.
            let is_value = |index: &usize| {
                words[..*index].ends_with(&[":".into(), " ".into()])
                    && words[*index].starts_with(char::is_alphanumeric)
            };
            let values: Vec<_> = full.iter().copied().filter(is_value).collect();
            let full = if kind == 1 || kind == 4 || values.is_empty() { full } else { values };
            let (here, there) = (*here.get(&full), *there.get(&full));
            match kind {
                0 | 1 => words[here] = word.into(),
                2 => words[here] += word,
                3 => words[here] = words[there].clone(),
                _ => words.iter_mut().skip(here + 1).take(there % 40).for_each(String::clear),
            }
        }
        (path, words.concat())
    })
}

fn samples(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(project(folder))
        .max_depth(2)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let files = files.filter(|file| {
        file.file_name().to_str().is_some_and(|name| name.ends_with(".yaml") && is_wanted(name))
    });
    files
        .map(|file| (file.path().display().to_string(), std::fs::read_to_string(file.path()).unwrap()))
        .collect()
}

#[track_caller]
fn names_a_file<T>(outcome: wls_mock::Result<T>, ending: &str) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.to_string().contains(ending), "{error}")).ok()
}

#[test]
fn scenarios() {
    fuzz(150, damaged(samples("scenarios", |name| !name.starts_with('_'))), |(path, text)| {
        let read = Scenario::parse("s", Source::new(path, &text), &Home::Disk, &Election::builtin());
        names_a_file(read, ".yaml").inspect(|cases| assert!(cases.iter().all(|it| it.effort() > 0))).is_some()
    });
}

#[test]
fn profiles_and_patches() {
    fuzz(100, damaged(samples("fixtures/clients", |name| name == "profile.yaml")), |(path, text)| {
        names_a_file(Profile::parse(Source::new(&path, &text), Path::new(&path).with_file_name("")), ".yaml")
            .is_some()
    });
    let (desk, app) = (Desk::new(), project("fixtures/clients/reference/app"));
    fuzz(100, damaged(samples("fixtures/mutants", |_| true)), |(_, text)| {
        let file = desk.write("p.yaml", text).path("p.yaml");
        names_a_file(Patch::load(&file).and_then(|patch| patch.apply(app.as_ref())), ".yaml").is_some()
    });
}

#[test]
fn elections_and_networks() {
    fuzz(200, damaged(samples("fixtures/elections", |name| name != "city.yaml")), |(path, text)| {
        let election = names_a_file(Election::parse(&text, &path), ".yaml");
        election
            .inspect(|election| assert!(!election.preload(election.users().next().unwrap()).is_empty()))
            .is_some()
    });
    fuzz(200, damaged(samples("fixtures/networks", |_| true)), |(path, text)| {
        let mock = Mock::builder().manual_clock("2026-03-08T17:00:00Z".parse().unwrap()).build();
        let network = names_a_file(Network::parse(&text, &path), ".yaml");
        let is_set = network.is_some_and(|network| mock.set_network_profile(network).is_ok());
        assert!(mock.next_due().is_none_or(|due| due > mock.now()));
        is_set
    });
}

#[test]
fn notes() {
    let note = "Datum;Zeit;Ereignis;Was\n08.03.2026;17:38;offline\n;17:40;save;ergebnisse\n;18.05 Uhr;online\n;18:06;reload\n";
    let (desk, election) = (Desk::new(), Election::builtin());
    let read = |text: &str| {
        import::read(
            &desk.write("n.csv", text).path("n.csv"),
            &election,
            &Api::default(),
            &Excerpt::default(),
        )
    };
    read(note).unwrap();
    fuzz(100, damaged(vec![(String::new(), note.into())]), |(_, text)| {
        let imported = names_a_file(read(&text), "n.csv");
        imported.map(|imported| imported.draft.scenario("note", &election).unwrap()).is_some()
    });
}

const SECRET: &str = "GEHEIM";

/// The entries that are no reads of files or of master data, without what the import does not look at.
fn gist(entries: &Value) -> Vec<Value> {
    let is_telling = |entry: &&Value| {
        let request = if entry["url"].is_string() { entry } else { &entry["request"] };
        let url = request["url"].as_str().unwrap();
        request["method"] == "POST" || url.ends_with("/user") || url.ends_with('/')
    };
    let mut entries: Vec<_> = entries.as_array().unwrap().iter().filter(is_telling).cloned().collect();
    for pointer in ["/_initiator", "/request/headers", "/request/cookies", "/response/headers", "/timings"] {
        entries
            .iter_mut()
            .filter_map(|entry| entry.pointer_mut(pointer))
            .for_each(|unread| *unread = json!([]));
    }
    entries
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

#[test]
fn recordings_give_a_valid_scenario_without_a_word_of_theirs() {
    let files = ["chromium.har", "firefox.har", "chromium-journal.json"].map(|name| {
        let mut file: Value = serde_json::from_str(&recording(name)).unwrap();
        let place = if name.ends_with(".har") { "/log/entries" } else { "/entries" };
        let entries = gist(&file.pointer_mut(place).unwrap().take());
        (file, place, entries)
    });
    let numbers = [-1.0, 0.0, 2.0, 204.0, 302.0, 401.0, 503.0, 999.0, 30_000.0, 1e300];
    let times =
        ["-009999-01-03T00:00:00Z", "1970-01-01T00:00:00Z", "2027-01-04T12:05:00Z", "9999-12-29T00:00:00Z"];
    let edit = (any::<[Index; 4]>(), 0..5);
    fuzz(100, (0..files.len(), prop::collection::vec(edit, 1..30)), |(sample, edits)| {
        let (mut file, place, mut entries) = files[sample].clone();
        for ([entry, other, leaf, choice], kind) in edits {
            let (other, entry) = (other.get(&entries).clone(), entry.index(entries.len()));
            if kind == 0 {
                entries[entry] = other;
                continue;
            }
            let mut leaves = leaves(&mut entries[entry]);
            let leaf = leaves.swap_remove(leaf.index(leaves.len()));
            *leaf = match &*leaf {
                Value::Number(_) if kind == 1 => (*choice.get(&numbers) as u16).into(),
                Value::Number(_) if place != "/entries" => (*choice.get(&numbers)).into(),
                Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => {
                    (*choice.get(&times)).into()
                }
                Value::String(text) => {
                    let words: Vec<_> = text.split(['/', '"', '=']).collect();
                    text.replacen(choice.get(&words), SECRET, 1).into()
                }
                other => other.clone(),
            };
        }
        *file.pointer_mut(place).unwrap() = entries.into();
        let read = Recording::parse(file.to_string().as_bytes());
        let imported =
            read.and_then(|it| it.to_scenario(&Election::builtin(), &Api::default(), &Excerpt::default()));
        match &imported {
            Ok(imported) => assert!(!imported.draft.text(&imported.remarks, "t").contains(SECRET)),
            Err(error) => assert!(!error.to_string().contains("would not be valid"), "{error}"),
        }
        imported.is_ok()
    });
}
