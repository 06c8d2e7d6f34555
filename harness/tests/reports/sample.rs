//! Small made-up histories and runs.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use wls_harness::checks::{self, Finding, Judgement, Verdict};
use wls_harness::history::{
    Act, Asker, Change, Comparison, Entry, Event, Expected, FORMAT_VERSION, History, Level, Outcome, Payload,
    Realm, Reply, Request, RunInfo, ScenarioInfo, Snapshot, Step, Strategy, Target, What,
};
use wls_harness::report::{Folder, Options, ScenarioResult, Summary};

pub const URL: &str = "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/district-1";

pub fn run(planned: &[&str]) -> RunInfo {
    RunInfo {
        version: FORMAT_VERSION,
        harness: "0.1.0".into(),
        date: "2026-03-08T09:30:00Z".into(),
        client: "Sample client".into(),
        client_digest: Some("c1".repeat(32)),
        profile_digest: "a2".repeat(32),
        suite_digest: "b3".repeat(32),
        election: "Sample election".into(),
        browser: "chromium".into(),
        browser_version: "140".into(),
        planned: planned.iter().map(ToString::to_string).collect(),
        ..RunInfo::default()
    }
}

pub fn expected(scenario: &str, requirement: &str, verdict: &str) -> Expected {
    Expected {
        scenario: scenario.into(),
        case: None,
        browser: None,
        requirement: requirement.into(),
        verdict: verdict.into(),
        reason: "Planned for the next release".into(),
    }
}

/// A scenario whose one `expect` step, on line 4, holds or does not.
pub fn looking(name: &str, met: bool) -> History {
    let mut history = empty(name);
    step(&mut history, "expect dirty", Act::Look);
    moment(
        &mut history,
        0,
        [What::Expectation { met, expected: "nothing dirty".into(), seen: "one dirty".into() }],
    );
    history
}

/// A value is saved offline, and lost when the line returns after `heartbeats` failed ones.
pub fn losing(name: &str, value: Value, heartbeats: u32) -> History {
    let mut history = empty(name);
    let line = |network: &str| Act::Line {
        network: network.into(),
        browser_online: network == "online",
        noticed: true,
    };
    let request = |resource: &str, url: &str, strategy, body| Request {
        method: "POST".into(),
        url: url.into(),
        target: Some(Target { resource: resource.into(), strategy, canonical: url.into() }),
        body,
        ..Request::default()
    };
    let asked =
        |id, by, request| What::Asked { id, realm: Realm::Page(1), by, parent: None, wall: 0, request };
    let stored = |entry| What::Committed {
        realm: Some(Realm::Worker),
        changes: vec![Change { key: URL.into(), outbox: false, entry }],
    };

    step(&mut history, "network offline", line("offline"));
    for id in 1..=heartbeats {
        let heartbeat = request("lastseen", "/api/lastSeen", Strategy::OnlineOnly, Payload::Empty);
        let failed = What::Failed { id, error: "Failed to fetch".into() };
        moment(&mut history, 30, [asked(id, Asker::Application, heartbeat), failed]);
    }
    let body = Payload::from_value(value);
    let entry =
        Entry { url: Some(URL.into()), data: Some(body.clone()), dirty: Some(true), ..Entry::default() };
    let confirmed = Reply { status: 200, body: Some(Payload::Empty), ..Reply::default() };
    step(
        &mut history,
        "save eroeffnungsuhrzeit",
        Act::Save { url: URL.into(), level: Level::Request, typed: vec![] },
    );
    let save = asked(0, Asker::Harness, request("eroeffnungsuhrzeit", URL, Strategy::OfflineFirst, body));
    moment(&mut history, 1, [save, stored(Some(entry)), What::Answered { id: 0, reply: confirmed }]);
    step(&mut history, "network online", line("online"));
    moment(&mut history, 30, [stored(None)]);
    step(&mut history, "look at the backend", Act::Look);
    moment(&mut history, 60, [What::BackendHolds { url: URL.into(), value: Payload::Empty }]);
    history
}

fn empty(name: &str) -> History {
    let scenario = ScenarioInfo {
        name: name.into(),
        title: format!("The story of {name}"),
        file: format!("scenarios/{name}.yaml"),
        source: "version: 1\ntitle: A story\nsteps:\n".into(),
        repeat: format!("wls-harness run --only {name}"),
        ..ScenarioInfo::default()
    };
    let started = "2026-03-08T08:00:00+01:00".parse::<jiff::Timestamp>().unwrap().as_millisecond();
    History { version: FORMAT_VERSION, scenario, started, ..History::default() }
}

fn step(history: &mut History, text: &str, act: Act) {
    history.scenario.source += &format!("  - {text}\n");
    let (file, line) = (history.scenario.file.clone(), history.steps.len() + 4);
    history.steps.push(Step {
        file,
        line,
        text: text.into(),
        closing: false,
        at: history.events.last().map_or(0, |last| last.at),
        act,
        outcome: Outcome::Done,
    });
}

pub fn moment(history: &mut History, seconds_later: i64, events: impl IntoIterator<Item = What>) {
    let (moment, at) = history.events.last().map_or((0, 0), |last| (last.moment + 1, last.at));
    let (step, at) = (history.steps.len() - 1, at + seconds_later * 1000);
    history.events.extend(events.into_iter().map(|what| Event { step, moment, at, notebook: 1, what }));
}

/// As if the checks had given these verdicts, each at the last event, and had verified nothing else.
pub fn judged(history: &History, run: &RunInfo, verdicts: &[(&str, Verdict)]) -> ScenarioResult {
    let finding = Finding {
        step: history.steps.len() - 1,
        event: Some(history.events.len() - 1),
        url: Some(URL.into()),
        expected: "the value last saved".into(),
        seen: "the backend holds nothing".into(),
    };
    let judgement = |id: &str| {
        let verdict =
            verdicts.iter().find(|(given, _)| *given == id).map_or(Verdict::NotVerified, |given| given.1);
        let findings =
            Vec::from_iter(matches!(verdict, Verdict::Failed | Verdict::Observed).then(|| finding.clone()));
        Judgement { id: id.into(), verdict, level: Some(Level::Request), findings, reason: None }
    };
    ScenarioResult::from_judgements(
        history,
        run,
        checks::requirements().iter().map(|r| judgement(r.id)).collect(),
    )
}

/// Writes a whole report folder, as a run does.
pub fn report(
    dir: &Path,
    run: &RunInfo,
    histories: &[(History, &[(&str, Verdict)])],
    options: &Options,
) -> Summary {
    let folder = Folder::begin(dir, run).unwrap();
    let results = histories.iter().map(|(history, verdicts)| {
        let mut result = judged(history, run, verdicts);
        folder.save(history, &mut result).unwrap();
        result
    });
    let summary = Summary::new(run.clone(), results.collect());
    folder.finish(&summary, options).unwrap();
    summary
}

pub fn read(dir: &Path, name: &str) -> String {
    fs::read_to_string(dir.join(name)).unwrap()
}

pub fn report_json(dir: &Path) -> Value {
    serde_json::from_str(&read(dir, "report.json")).unwrap()
}

/// Markup of every format, terminal codes, and characters that XML forbids.
const HOSTILE: &str = "</script></style><img id=injected src=x onerror=\"document.title='injected'\">\
    ]]>&amp;`` [link](https://example.org) @someone | \u{1b}[2J\u{7}\u{0}\u{9b}\u{202e}\u{ffff}\r\n::error::x\n# Heading";

/// A failing run with [`HOSTILE`] in every text that comes from outside.
pub fn hostile_report(dir: &Path) -> Summary {
    let text = || HOSTILE.to_owned();
    let mut history = losing(HOSTILE, json!({ HOSTILE: HOSTILE }), 0);
    history.scenario.verifies = vec![text()];
    history.screenshot = Some(text());
    step(&mut history, HOSTILE, Act::Fault { name: text(), rule: json!(HOSTILE) });
    let events = [
        What::Logged { realm: Realm::Worker, level: "error".into(), text: text() },
        What::Printed {
            text: text(),
            html: format!("<script>parent.document.title='injected'</script>{HOSTILE}"),
        },
        What::FaultFired { name: text(), times: 0 },
        What::Blocked { host: text() },
        What::Expectation { met: false, expected: text(), seen: text() },
    ];
    moment(&mut history, 1, events);
    let comparison = Comparison::Differs { file: text(), diff: text() };
    history.snapshots.push(Snapshot { step: 0, name: text(), text: text(), comparison });

    let excuse = |requirement| Expected { reason: text(), ..expected(HOSTILE, requirement, "failed") };
    let run = RunInfo {
        client: text(),
        client_digest: Some(text()),
        date: text(),
        election: text(),
        browser_version: text(),
        partial: vec![text()],
        local_only: vec![text()],
        expected: vec![excuse("sync.order"), excuse("sync.clean")],
        ..run(&[HOSTILE])
    };
    let verdicts = [("sync.order", Verdict::Failed), ("safe.no-lost-write", Verdict::Failed)];
    report(dir, &run, &[(history, &verdicts)], &Options::default())
}
