use std::path::Path;

use roxmltree::Document;
use serde_json::json;
use tempfile::tempdir;
use wls_harness::checks::Verdict::{Failed, Observed, Passed};
use wls_harness::history::{Gap, GapCause, History, RunInfo};
use wls_harness::report::{Baseline, Lang, Options, Summary, terminal};

use crate::sample::{URL, expected, hostile_report, judged, looking, read, report, report_json, run};

/// One scenario of each kind.
fn mixed(dir: &Path, options: &Options) -> Summary {
    let run = RunInfo {
        expected: vec![
            expected("sync/known", "sync.next-day", "failed"),
            expected("sync/good", "sync.clean", "failed"),
        ],
        ..run(&["sync/good", "sync/bad", "sync/also-bad", "sync/known", "sync/missing"])
    };
    let histories = [
        (looking("sync/good", true), &[("sync.clean", Passed), ("hazard.clock", Observed)][..]),
        (looking("sync/bad", true), &[("sync.order", Failed)]),
        (looking("sync/also-bad", true), &[("sync.order", Failed)]),
        (looking("sync/known", true), &[("sync.next-day", Failed)]),
    ];
    report(dir, &run, &histories, options)
}

#[test]
fn the_terminal_tells_a_failure_first_and_once() {
    let summary = mixed(tempdir().unwrap().path(), &Options::default());
    let text = terminal::summary(&summary, false);
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(lines[1].starts_with("FAILED sync.order Required: "), "{text}");
    assert_eq!(
        lines[2..9],
        [
            "scenario sync/bad",
            "at scenarios/sync/bad.yaml:4 (expect dirty)",
            &format!("url {URL}"),
            "expected the value last saved",
            "seen the backend holds nothing",
            "repeat wls-harness run --only sync/bad",
            "also in sync/also-bad",
        ]
    );
    for line in [
        "failed sync.next-day in sync/known: Planned for the next release",
        "passed sync.clean",
        "exit 1 Failed",
    ] {
        assert!(lines.iter().any(|printed| printed == line), "{line} is not in {text}");
    }
    assert!(text.contains("observed  hazard.clock") && text.contains("Unexpected passes"), "{text}");
    assert!(!text.contains('\x1b') && terminal::summary(&summary, true).contains("\x1b[31m"));

    let known = terminal::scenario_line(&summary.scenarios[3], false);
    assert_eq!(known.trim(), "failed  sync/known (0.0 s)  as expected: sync.next-day");
}

#[test]
fn a_client_with_no_worker_gets_that_one_reason() {
    let gap = Some(Gap { step: 0, cause: GapCause::NoWorker, reason: "none was registered".into() });
    let run = run(&["a", "b", "c"]);
    let result = judged(&History { gap, ..looking("a", false) }, &run, &[]);
    let text = terminal::summary(&Summary::new(run, vec![result]), false);
    assert!(text.trim_start().starts_with("FAILED  service-worker"), "{text}");
    assert!(text.lines().count() < 15, "{text}");
}

#[test]
fn an_expected_shortfall_is_a_pass_in_no_format() {
    let dir = tempdir().unwrap();
    mixed(dir.path(), &Options::default());

    let json = report_json(dir.path());
    let requirement =
        json["requirements"].as_array().unwrap().iter().find(|r| r["id"] == "sync.next-day").unwrap();
    for entry in [requirement, &json["scenarios"][3]] {
        assert_eq!((&entry["verdict"], &entry["expected"]), (&json!("failed"), &json!(true)));
    }
    assert_eq!((&json["concept"], &requirement["class"]), (&json!("failed"), &json!("concept")));
    assert!(
        read(dir.path(), "summary.md").contains("- `sync.next-day` failed in `sync/known`: `Planned for")
    );

    let xml = read(dir.path(), "junit.xml");
    let junit = Document::parse(&xml).unwrap();
    let cases = junit.descendants().filter(|node| node.has_tag_name("testcase"));
    let statuses: Vec<_> = cases.map(|case| case.first_element_child().unwrap().tag_name().name()).collect();
    assert_eq!(statuses, ["system-out", "failure", "failure", "skipped", "error"]);
    let suite = junit.root_element().first_element_child().unwrap();
    let totals =
        ["name", "tests", "failures", "errors", "skipped"].map(|name| suite.attribute(name).unwrap());
    assert_eq!(totals, ["sync", "5", "2", "1", "1"]);
}

#[test]
fn a_baseline_shows_what_changed_and_calls_nothing_better_that_went_unverified() {
    let dir = tempdir().unwrap();
    let before =
        [("sync.order", Passed), ("sync.clean", Failed), ("safe.tabs", Failed), ("sync.next-day", Failed)];
    report(dir.path(), &run(&[]), &[(looking("sync/good", true), &before)], &Options::default());
    let baseline = Some(Baseline::read(dir.path()).unwrap());
    mixed(dir.path(), &Options { baseline, ..Options::default() });

    let json = report_json(dir.path());
    let changes = json["baseline"]["changes"].as_array().unwrap();
    let trend = |name| {
        changes.iter().find(|change| change["name"] == name).and_then(|change| change["trend"].as_str())
    };
    let trends = ["sync.order", "hazard.clock", "sync.clean", "sync/good", "safe.tabs"].map(trend);
    assert_eq!(trends, ["worse", "worse", "better", "better", "unknown"].map(Some));
    assert_eq!(trend("sync.next-day"), None);
    assert!(read(dir.path(), "summary.md").contains("**worse** `sync.order: was passed, is failed`"));
}

#[test]
fn outside_text_stays_text_in_the_terminal_in_xml_and_in_markdown() {
    let dir = tempdir().unwrap();
    let summary = hostile_report(dir.path());
    let printed = terminal::summary(&summary, false) + &terminal::scenario_line(&summary.scenarios[0], false);
    let [xml, markdown] = ["junit.xml", "summary.md"].map(|name| read(dir.path(), name));
    for text in [&printed, &xml, &markdown] {
        assert!(text.contains("\\u{1b}[2J"), "{text}");
        assert!(
            !text.contains(|c: char| c.is_control() && c != '\n' || "\u{202e}\u{ffff}".contains(c)),
            "{text}"
        );
    }
    // CI runners obey a line that begins so, after any spaces.
    assert!(!printed.lines().any(|line| line.trim_start().starts_with("::")), "{printed}");

    let junit = Document::parse(&xml).unwrap();
    let elements: Vec<_> = junit.root_element().descendants().filter(|node| node.is_element()).collect();
    assert_eq!(elements.len(), 4, "{xml}");
    assert!(elements[2].attribute("name").unwrap().starts_with("</script></style><img id=injected"));

    // The text's longest run of backticks is two, so every second piece is outside a code span.
    let outside: String = markdown.lines().flat_map(|line| line.split("```").step_by(2)).collect();
    assert!(!outside.contains(['<', '@', '[']) && !outside.contains("# Heading"), "{outside}");
}

#[test]
fn the_record_says_what_was_seen_of_a_failure() {
    for (lang, label) in [(Lang::En, "Seen:"), (Lang::De, "Beobachtet:")] {
        let dir = tempdir().unwrap();
        mixed(dir.path(), &Options { lang, ..Options::default() });
        let html = read(dir.path(), "report.html");
        assert!(html.contains(&format!(r#"{label} <span lang="en">the backend holds nothing"#)));
        assert_eq!(html.contains("headings are those of the German concept"), lang == Lang::En);
    }
}

#[test]
fn an_unfinished_scenario_shows_in_the_heading_of_the_summary() {
    let dir = tempdir().unwrap();
    mixed(dir.path(), &Options::default());
    let markdown = read(dir.path(), "summary.md");
    assert!(markdown.starts_with("## Offline tests (partial run): Failed"), "{markdown}");
    assert!(markdown.contains("the run ended before this scenario was finished"), "{markdown}");
}
