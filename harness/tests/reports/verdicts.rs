use wls_harness::checks::Verdict::{self, Failed, NotObserved, NotVerified, Observed, Passed};
use wls_harness::checks::{self, Class};
use wls_harness::history::{Comparison, Expected, Gap, GapCause, History, RunInfo, Snapshot, What};
use wls_harness::report::{RequirementResult, Summary};

use crate::sample::{expected, judged, looking, moment, run};

fn staging(name: &str, verifies: &[&str]) -> History {
    let mut history = looking(name, true);
    history.scenario.verifies = verifies.iter().map(ToString::to_string).collect();
    history
}

fn cut_short(history: History, cause: GapCause) -> History {
    History { gap: Some(Gap { step: 0, cause, reason: "it stopped".into() }), ..history }
}

fn expecting(entry: Expected) -> RunInfo {
    RunInfo { expected: vec![entry], ..run(&[]) }
}

/// The scenario's verdict and the exit code of a run of it alone.
fn outcome(history: &History, run: &RunInfo, verdicts: &[(&str, Verdict)]) -> (Verdict, u8) {
    let result = judged(history, run, verdicts);
    (result.verdict, Summary::new(run.clone(), vec![result]).exit_code())
}

fn requirement<'a>(summary: &'a Summary, id: &str) -> &'a RequirementResult {
    summary.requirements.iter().find(|result| result.requirement.id == id).unwrap()
}

#[test]
fn a_scenario_passes_only_if_all_that_it_stages_was_verified() {
    let (history, run) = (staging("a", &["sync.order", "hazard.clock"]), run(&[]));
    assert_eq!(
        outcome(&history, &run, &[("sync.order", Passed), ("hazard.clock", NotObserved)]),
        (Passed, 0)
    );
    assert_eq!(outcome(&history, &run, &[("sync.order", Passed), ("hazard.clock", Observed)]), (Passed, 0));
    assert_eq!(outcome(&history, &run, &[("sync.order", Passed)]), (NotVerified, 3));
    assert_eq!(outcome(&history, &run, &[("safe.tabs", Failed)]), (Failed, 1));
    assert_eq!(outcome(&staging("a", &["no.such-id"]), &run, &[]), (NotVerified, 3));
}

#[test]
fn steps_snapshots_gaps_and_faults_count_too() {
    let run = run(&[]);
    assert_eq!(outcome(&looking("a", false), &run, &[]), (Failed, 1));
    assert_eq!(outcome(&cut_short(looking("a", true), GapCause::NoWorker), &run, &[]), (Failed, 1));
    assert_eq!(outcome(&cut_short(looking("a", true), GapCause::Profile), &run, &[]), (NotVerified, 3));

    let differs = Comparison::Differs { file: "a.snap".into(), diff: "-a\n+b".into() };
    for (comparison, wanted) in
        [(differs, (Failed, 1)), (Comparison::New { file: "a.snap".into() }, (Passed, 0))]
    {
        let snapshots = vec![Snapshot { step: 0, name: "a".into(), text: String::new(), comparison }];
        assert_eq!(outcome(&History { snapshots, ..looking("a", true) }, &run, &[]), wanted);
    }
    for (name, times, wanted) in
        [("slow", 0, (NotVerified, 3)), ("slow", 1, (Passed, 0)), ("maybe-slow", 0, (Passed, 0))]
    {
        let mut history = looking("a", true);
        moment(&mut history, 0, [What::FaultFired { name: name.into(), times }]);
        assert_eq!(outcome(&history, &run, &[]), wanted, "{name} {times}");
    }
}

#[test]
fn a_hazard_fails_only_where_it_is_selected() {
    let (history, seen) = (looking("a", true), [("hazard.clock", Observed)]);
    let failing_on = |pattern: &str| RunInfo { fail_on: vec![pattern.into()], ..run(&[]) };
    assert_eq!(outcome(&history, &failing_on("hazard"), &seen), (Failed, 1));
    assert_eq!(outcome(&history, &failing_on("hazard.late-write"), &seen), (Passed, 0));
    let known = RunInfo { expected: vec![expected("a", "hazard.clock", "failed")], ..failing_on("hazard") };
    assert_eq!(outcome(&history, &known, &seen), (Failed, 0));
}

#[test]
fn an_expected_entry_excuses_exactly_what_it_names() {
    let mut history = looking("a", true);
    history.scenario.case = Some("503".into());
    let entry = || expected("a", "sync.order", "failed");
    let exit = |entry| outcome(&history, &expecting(entry), &[("sync.order", Failed)]);
    assert_eq!(exit(entry()), (Failed, 0));
    assert_eq!(
        exit(Expected { case: Some("503".into()), browser: Some("chromium".into()), ..entry() }),
        (Failed, 0)
    );
    for other in [
        expected("b", "sync.order", "failed"),
        expected("a", "sync", "failed"),
        expected("a", "expect", "failed"),
        expected("a", "sync.order", "not-verified"),
        Expected { case: Some("500".into()), ..entry() },
        Expected { browser: Some("firefox".into()), ..entry() },
    ] {
        assert_eq!(exit(other.clone()), (Failed, 1), "{other:?}");
    }
    let run = expecting(entry());
    assert_eq!(outcome(&history, &run, &[("sync.order", Failed), ("sync.clean", Failed)]), (Failed, 1));
    assert_eq!(outcome(&staging("a", &["sync.clean"]), &run, &[("sync.order", Failed)]), (Failed, 3));
    assert_eq!(
        outcome(&looking("a", false), &expecting(expected("a", "expect", "failed")), &[]),
        (Failed, 0)
    );
}

#[test]
fn a_gap_is_expected_with_all_that_it_leaves_unverified_unless_the_browser_broke() {
    let run = expecting(expected("a", "safe.crash", "not-verified"));
    let with = |verifies, cause| outcome(&cut_short(staging("a", verifies), cause), &run, &[]);
    assert_eq!(with(&["safe.crash"], GapCause::Unsupported), (NotVerified, 0));
    assert_eq!(with(&["safe.crash", "safe.tabs"], GapCause::Unsupported), (NotVerified, 3));
    assert_eq!(with(&["safe.crash"], GapCause::Browser), (NotVerified, 3));
    assert_eq!(with(&["safe.crash"], GapCause::NoWorker), (Failed, 1));
}

#[test]
fn an_entry_that_did_not_come_true_is_an_unexpected_pass() {
    let run = expecting(expected("a", "sync.order", "failed"));
    let result = judged(&looking("a", true), &run, &[("sync.order", Passed)]);
    assert_eq!((result.verdict, result.surprises[0].verdict), (Passed, Passed));
    assert!(judged(&looking("a", true), &run, &[("sync.order", Failed)]).surprises.is_empty());
    assert!(judged(&looking("b", true), &run, &[("sync.order", Passed)]).surprises.is_empty());
}

#[test]
fn a_requirement_is_judged_over_all_scenarios() {
    let run = expecting(expected("b", "sync.clean", "failed"));
    let all = ["sync.order", "sync.clean", "safe.tabs"].map(|id| (id, Passed));
    let summary = Summary::new(
        run.clone(),
        vec![
            judged(&staging("a", &[]), &run, &all),
            judged(&staging("b", &["safe.tabs"]), &run, &[("sync.clean", Failed)]),
        ],
    );
    let of = |id| (requirement(&summary, id).verdict, requirement(&summary, id).expected);
    assert_eq!(of("sync.order"), (Passed, false));
    assert_eq!(of("sync.clean"), (Failed, true));
    assert_eq!(of("safe.tabs"), (NotVerified, false));
    assert_eq!(of("safe.crash"), (NotVerified, false));
    assert_eq!(summary.headlines().map(|headline| headline.verdict), [Failed, NotVerified]);
}

#[test]
fn what_did_not_run_is_never_a_pass() {
    assert_eq!(Summary::new(run(&[]), Vec::new()).exit_code(), 3);

    let mut idle = looking("a", true);
    idle.events[0].what = What::Blocked { host: "example.org".into() };
    assert_eq!(outcome(&idle, &run(&[]), &[]).1, 3);

    let conforming = checks::requirements().iter().filter(|requirement| requirement.class != Class::Hazard);
    let conforming: Vec<_> = conforming.map(|requirement| (requirement.id, Passed)).collect();
    for (planned, headline, exit) in
        [(&["a"][..], Passed, 0), (&["a", "b"], NotVerified, 3), (&["a", "a"], NotVerified, 3)]
    {
        let summary =
            Summary::new(run(planned), vec![judged(&looking("a", true), &run(planned), &conforming)]);
        assert_eq!((summary.headlines()[0].verdict, summary.exit_code()), (headline, exit), "{planned:?}");
        assert_eq!(summary.scenarios.len(), planned.len());
    }
}
