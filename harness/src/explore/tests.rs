use wls_mock::Election;

use super::shrink::shrink;
use super::triage::ingredients;
use super::*;

fn texts(draft: &Draft) -> Vec<&str> {
    draft.lines.iter().map(|line| line.text.as_str()).collect()
}

fn draft(steps: &[&str]) -> Draft {
    let mut draft = Draft::default();
    steps.iter().for_each(|step| draft.push(*step));
    draft
}

#[test]
fn a_seed_gives_the_same_day_everywhere() {
    let text = day(&Election::builtin(), 1, 1).text(&[], "Day 1 of seed 1");
    assert_eq!(text, include_str!("seed-1-day-1.yaml").replace("\r\n", "\n"));
}

/// Whoever changes these days must measure the figures in `docs/explore.md` again.
#[test]
fn the_measured_days_stay_the_same() {
    let election = Election::builtin();
    let days =
        (1..=200).map(|number| day(&election, 0, number).text(&[], &format!("Day {number} of seed 0")));
    assert_eq!(&crate::client::digest(days)[..16], "29986f9768be9e3c");
}

#[test]
fn no_form_is_opened_for_a_value_that_found_no_room() {
    let day = day(&Election::builtin(), 0, 28);
    let later: Vec<_> = texts(&day).into_iter().skip_while(|step| *step != "storage: full").collect();
    assert!(later.contains(&"save: { resource: ergebnisse, stapel: 3, level: request }"));
    assert!(!later.contains(&"save: { resource: ergebnisse, stapel: 3 }"));
}

#[test]
fn days_are_valid_scenarios_and_differ() {
    let mut seen = std::collections::HashSet::new();
    for name in ["kommunalwahl", "mbw"] {
        let election = Election::named(name).unwrap();
        for number in 1..=40 {
            let day = day(&election, 7, number);
            assert_eq!(day.scenario("day", &election).unwrap().steps.len(), day.lines.len());
            assert!(seen.insert(day), "day {number} of {name} came before");
        }
    }
}

#[test]
fn days_around_a_note_keep_its_events_in_order() {
    let election = Election::builtin();
    let save = "save: { resource: ergebnisse, stapel: 2, level: request }";
    let known = draft(&["login: bwb", "network: offline", save, "reload", "network: online", "logout"]);
    assert_eq!(day_around(&known, &election, 3, 1), known);
    let days: std::collections::HashSet<_> =
        (2..40).map(|number| day_around(&known, &election, 3, number)).collect();
    assert!(days.len() > 20);
    for day in days {
        day.scenario("day", &election).unwrap();
        let mut steps = texts(&day).into_iter();
        for event in ["login: bwb", "network", save, "reload", "online", "logout"] {
            assert!(steps.any(|step| step.contains(event)), "{event} in {day:?}");
        }
    }
}

#[tokio::test]
async fn shrinking_leaves_only_what_the_failure_needs() {
    let election = Election::builtin();
    let fails = |draft: &Draft| {
        let mut steps = texts(draft).into_iter();
        ["fault", "save", "stop-worker"].iter().all(|needed| steps.any(|step| step.starts_with(needed)))
    };
    let day = (1..).map(|number| day(&election, 0, number)).find(fails).unwrap();
    let shrunk = shrink(&day, Some(3), async |it| fails(it) && it.scenario("day", &election).is_ok()).await;
    let kinds: Vec<_> = texts(&shrunk).iter().map(|step| step.split(':').next().unwrap()).collect();
    assert!(matches!(
        kinds[..],
        ["login", "fault", "save", "stop-worker"] | ["fault", "login", "save", "stop-worker"]
    ));
    assert_eq!(shrunk.time, None);
}

#[test]
fn failures_are_told_apart_by_their_kind_of_trouble() {
    let kinds = |step: &str| {
        ingredients(&draft(&["login: uwb", step, "network: online"]).lines).into_iter().collect::<String>()
    };
    let failed = kinds("network: { to: offline, browser: online }");
    assert_eq!(failed, kinds("fault: { resource: ereignisse, effect: { status: 500 } }"));
    assert_ne!(failed, kinds("fault: { resource: ereignisse, effect: captive-portal }"));
    assert_ne!(failed, kinds("fault: { resource: ereignisse, effect: hold }"));
}
