//! The checks against a simulated client: never blame a correct one, always catch a broken one.

mod client;
mod day;
mod docs;
mod world;

use std::collections::{BTreeMap, HashMap, VecDeque};

use client::{Bug, Style};
use day::{Move, Move::*, play};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use world::Effect::{self, *};

use super::{Verdict, judge, requirements, selects};
use crate::history::{Event, Gap, GapCause, History, Realm, What};

fn verdicts(history: &History) -> BTreeMap<String, Verdict> {
    let judgements = judge(history);
    let crashed = judgements
        .iter()
        .find(|judgement| judgement.reason.as_ref().is_some_and(|reason| reason.contains("crashed")));
    assert!(crashed.is_none(), "{crashed:?}");
    judgements.into_iter().map(|judgement| (judgement.id, judgement.verdict)).collect()
}

fn with(verdict: Verdict, history: &History) -> Vec<String> {
    verdicts(history).into_iter().filter(|(_, given)| *given == verdict).map(|(id, _)| id).collect()
}

fn styles() -> impl Iterator<Item = Style> {
    (0..16).map(|bits| Style {
        stores_first: bits & 1 != 0,
        syncs_from_page: bits & 2 != 0,
        outbox: bits & 4 != 0,
        retries: bits & 8 != 0,
    })
}

fn any_day() -> impl Strategy<Value = Vec<Move>> {
    let object = || 0..world::OBJECTS.len();
    let effect = || select::<Effect>(&[Error, Reset, LoseReply, Portal, Delay, Hold, HoldReply, Hang]);
    let step = prop_oneof![
        8 => (object(), select(&[Save as fn(usize) -> Move, Save, StartSave, Read, StartRead])).prop_map(|(object, step)| step(object)),
        3 => (object(), effect()).prop_map(|(object, effect)| FailWrites(object, effect)),
        1 => (object(), effect()).prop_map(|(object, effect)| FailReads(object, effect)),
        1 => effect().prop_map(FailReport),
        8 => select(&[Offline, Online, Online, Send, ClearFaults, Release, ChangeBackend, Wait(5), Wait(90), Wait(400)]),
        2 => select(&[SetClockBack, Logout, Kill, NextDay, OtherUser, OtherNotebook]),
    ];
    prop::collection::vec(step, 0..50)
}

/// Interleaves the witnesses of each moment anew, as another machine might have recorded them.
fn reshuffled(history: &History, seed: u64) -> History {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut realms = HashMap::new();
    let mut events = Vec::new();
    for moment in history.events.chunk_by(|one, next| one.moment == next.moment) {
        let mut witnesses = [VecDeque::new(), VecDeque::new(), VecDeque::new()];
        for event in moment {
            let realm = match &event.what {
                What::Asked { id, realm, .. } => Some(*realms.entry(*id).or_insert(*realm)),
                What::Answered { id, .. } | What::Failed { id, .. } => Some(realms[id]),
                What::Committed { realm, .. } => *realm,
                What::Opened { realm } | What::Closed { realm } => Some(*realm),
                What::Shows { tab, .. } => Some(Realm::Page(*tab)),
                _ => None,
            };
            witnesses[realm.map_or(0, |realm| 1 + usize::from(realm == Realm::Worker))]
                .push_back(event.clone());
        }
        while witnesses.iter().any(|witness| !witness.is_empty()) {
            events.extend(witnesses[random.random_range(0..3)].pop_front());
        }
    }
    History { events, ..history.clone() }
}

const UNSENT: [Move; 4] = [Offline, Save(2), Save(1), Save(3)];

/// Each bug, moves that bring it out, the requirement that it breaks, and what it drags down with it.
fn bugs() -> Vec<(Bug, Vec<Move>, &'static str, &'static [&'static str])> {
    const LOSS: &[&str] = &["safe.no-lost-write"];
    let unsent = |moves: &[Move]| [&UNSENT, moves].concat();
    let failing = |moves: &[Move]| [&[FailWrites(1, Error), Save(1)], moves].concat();
    vec![
        (Bug::AlwaysAsks, vec![Read(1)], "offline-first.hit", &[]),
        (Bug::NeverRefreshes, vec![ChangeBackend, Read(0)], "online-first.fresh", &[]),
        (
            Bug::NoFallback,
            vec![ChangeBackend, Read(0), FailReads(0, Error), Read(0)],
            "online-first.fallback",
            &[],
        ),
        (Bug::InventsEmpty, vec![Offline, Read(3)], "safe.read-honest", &[]),
        (Bug::ShowsFailure, failing(&[]), "write.masked", &[]),
        (Bug::ForgetsFailedSave, failing(&[]), "write.dirty", LOSS),
        (Bug::NoTimestamp, vec![], "store.fields", &[]),
        (Bug::NoPreload, vec![], "init.preload", &[]),
        (Bug::AlwaysWipes, unsent(&[NextDay]), "init.same-user", LOSS),
        (Bug::AlwaysWipes, unsent(&[Kill]), "safe.crash", LOSS),
        (Bug::NeverWipes, unsent(&[OtherUser]), "init.other-user", &[]),
        (Bug::NoSyncOnReconnect, unsent(&[Online]), "sync.reconnect", LOSS),
        (Bug::NoSyncAtStart, unsent(&[NextDay, Wait(400)]), "sync.next-day", &[]),
        (Bug::NoSyncAtLogout, failing(&[Logout]), "logout.sync", &[]),
        (Bug::WipesAtLogout, vec![Save(1), Logout], "logout.keeps", &[]),
        (Bug::WipesAtLogout, failing(&[Logout]), "logout.keeps", LOSS),
        (
            Bug::LogsOutAtOnce,
            failing(&[FailWrites(2, Error), Save(2), ClearFaults, FailWrites(1, Delay), Logout]),
            "logout.sync",
            &[],
        ),
        (Bug::StoresFailedRead, vec![Offline, Read(3)], "safe.read-honest", &["read.failure"]),
        (
            Bug::StoresFailedRead,
            vec![ChangeBackend, Read(0), FailReads(0, Error), Read(0)],
            "online-first.fallback",
            &["read.failure"],
        ),
        (
            Bug::ResendsFromMemory,
            vec![FailWrites(1, Error), Save(1), FailWrites(1, Hang), Offline, StartOnline, Kill],
            "safe.crash",
            LOSS,
        ),
        (Bug::NewestFirst, unsent(&[Online]), "sync.order", &[]),
        (Bug::StaysDirty, unsent(&[Online]), "sync.clean", &[]),
        (Bug::StopsAtFailure, unsent(&[FailWrites(2, Error), Online, Wait(90)]), "sync.failure", &[]),
        (Bug::NoNotice, unsent(&[FailWrites(2, Delay), Online]), "sync.indicator", &[]),
        (Bug::NoProgress, failing(&[FailWrites(1, Delay), Send]), "send.progress", &[]),
        (Bug::NoGate, failing(&[Send]), "send.gate", &["safe.report-current"]),
        (Bug::NoGate, failing(&[Send]), "safe.report-current", &["send.gate"]),
        (Bug::MasksReport, vec![FailReport(Reset), Send], "safe.send-honest", &[]),
        (Bug::TrustsPortal, vec![FailWrites(1, Portal), Save(1)], "safe.clean-means-stored", LOSS),
        (Bug::TrustsPortal, vec![FailReads(3, Portal), Read(3)], "safe.clean-means-stored", &[]),
        (
            Bug::MarksCleanBlindly,
            vec![FailWrites(1, Hold), StartSave(1), FailWrites(1, Error), StartSave(1), Release],
            "safe.write-during-sync",
            LOSS,
        ),
        (Bug::ReadOverwrites, vec![FailWrites(0, Error), Save(0), Read(0)], "safe.dirty-survives-read", LOSS),
        (Bug::NoTimeout, vec![FailWrites(1, Hold), Save(1), Wait(90)], "safe.no-hang", &[]),
    ]
}

#[test]
fn each_bug_is_blamed_under_its_own_requirement_and_passes_once_mended() {
    for (bug, moves, breaks, drags) in bugs() {
        // Retries would make up for some of these bugs.
        for style in styles().filter(|style| !style.retries) {
            let mut expected = [&[breaks], drags].concat();
            expected.sort_unstable();
            assert_eq!(
                with(Verdict::Failed, &play(style, Some(bug), &moves)),
                expected,
                "{bug:?} in {style:?}"
            );
            assert_eq!(
                verdicts(&play(style, None, &moves))[breaks],
                Verdict::Passed,
                "{breaks} in {style:?}"
            );
        }
    }
}

#[test]
fn hazards_are_observed_and_excuse_the_loss_that_they_cause() {
    let hazards = [
        ("hazard.wipe-unsent", vec![Offline, Save(1), OtherUser]),
        ("hazard.stale-device", vec![Offline, Save(1), OtherNotebook, Save(1), OtherNotebook]),
        ("hazard.stale-read", vec![Save(1), OtherNotebook, Save(1), OtherNotebook, Read(1)]),
        ("hazard.late-write", vec![FailWrites(1, Hold), Save(1), ClearFaults, Save(1), Release]),
        ("hazard.unsynced-while-online", vec![FailWrites(1, Error), Save(1), ClearFaults, Wait(400)]),
    ];
    for (hazard, moves) in hazards {
        let history = play(Style::default(), None, &moves);
        assert_eq!(with(Verdict::Observed, &history), [hazard]);
        assert_eq!(with(Verdict::Failed, &history), [""; 0], "{hazard}");
    }
    let set_back = [Offline, Save(1), SetClockBack, Save(2), Online];
    assert_eq!(verdicts(&play(Style::default(), None, &set_back))["hazard.clock"], Verdict::NotObserved);
    let reordered = play(Style::default(), Some(Bug::NewestFirst), &set_back);
    assert_eq!(
        (with(Verdict::Observed, &reordered), with(Verdict::Failed, &reordered)),
        (vec!["hazard.clock".to_owned()], vec![])
    );
}

#[test]
fn a_later_change_of_user_does_not_excuse_an_earlier_loss() {
    let history = play(
        Style::default(),
        Some(Bug::ReadOverwrites),
        &[FailWrites(0, Error), Save(0), Read(0), OtherUser],
    );
    assert_eq!(verdicts(&history)["safe.no-lost-write"], Verdict::Failed);
}

#[test]
fn a_value_may_be_stored_in_the_moment_of_its_first_resend() {
    let mut history = play(Style::default(), None, &[Offline, Save(1), FailWrites(1, Hang), Online]);
    let stored =
        history.events.iter().position(|it| it.step == 2 && matches!(it.what, What::Committed { .. }));
    let what = history.events.remove(stored.unwrap()).what;
    let resend = history.events.iter().position(|event| event.step == 4).unwrap();
    history.events.insert(resend, Event { what, ..history.events[resend].clone() });
    assert_eq!(verdicts(&history)["sync.failure"], Verdict::Passed);
}

#[test]
fn the_time_of_a_save_is_not_read_from_an_older_record_with_the_same_value() {
    let mut history = play(Style::default(), None, &[Offline, Save(1)]);
    let commit = history.events.iter_mut().rev().find_map(|event| match &mut event.what {
        What::Committed { changes, .. } if event.step == 2 => Some(changes),
        _ => None,
    });
    let changes = commit.unwrap();
    let mut older = changes[0].clone();
    older.key += " as it was read";
    let entry = older.entry.as_mut().unwrap();
    (entry.dirty, entry.timestamp) = (Some(false), Some(0));
    changes.insert(0, older);
    assert_eq!(verdicts(&history)["write.dirty"], Verdict::Passed);
}

#[test]
fn a_loss_shows_without_the_store_and_the_store_checks_say_nothing() {
    let mut history = play(Style::default(), Some(Bug::ForgetsFailedSave), &UNSENT);
    history.events.retain(|event| !matches!(event.what, What::Committed { .. }));
    assert_eq!(with(Verdict::Failed, &history), ["safe.no-lost-write"]);
    assert_eq!(with(Verdict::Passed, &history), ["api.same-url", "write.masked"]);
}

#[test]
fn a_finding_names_the_value_and_points_at_its_step() {
    let history = play(Style::default(), Some(Bug::ForgetsFailedSave), &[Save(1), Offline, Save(1)]);
    let judgement = judge(&history).into_iter().find(|judgement| judgement.id == "write.dirty").unwrap();
    let [finding] = &judgement.findings[..] else { panic!("{judgement:?}") };
    assert_eq!((finding.step, finding.url.as_deref()), (3, Some("/api/ergebnisse/uwb")));
    assert_eq!(
        finding.expected,
        r#"the ergebnisse saved at line 4 is stored dirty, with the time of the attempt: {"n":2}"#
    );
    assert_eq!(finding.seen, "the store holds the ergebnisse saved at line 2, clean");
}

#[test]
fn a_finding_shows_what_an_altered_resend_carried() {
    let history = play(Style::default(), Some(Bug::AltersResend), &[Offline, Save(1), Online]);
    let judgement = judge(&history).into_iter().find(|it| it.id == "safe.clean-means-stored").unwrap();
    assert_eq!(
        judgement.findings[0].seen,
        r#"it is clean, though what went out was another value: {"n":"garbled"}"#
    );
}

#[test]
fn before_a_gap_violations_stand_and_no_write_counts_as_safe() {
    let mut history = play(Style::default(), Some(Bug::ShowsFailure), &[Save(0), Offline, Save(1), Online]);
    history.gap =
        Some(Gap { step: 4, cause: GapCause::Browser, reason: "the browser broke down".to_owned() });
    assert_eq!(with(Verdict::Failed, &history), ["write.masked"]);
    assert_eq!(verdicts(&history)["safe.no-lost-write"], Verdict::NotVerified);
}

#[test]
fn writes_that_are_local_by_design_are_not_lost() {
    let mut history = play(Style::default(), Some(Bug::NoSyncOnReconnect), &[Offline, Save(1), Online]);
    history.client.local_only = vec!["ergebnisse".to_owned()];
    assert_eq!(with(Verdict::Failed, &history), [""; 0]);
}

#[test]
fn an_empty_history_verifies_nothing() {
    assert_eq!(with(Verdict::NotVerified, &History::default()).len(), requirements().len());
}

#[test]
fn a_pattern_selects_whole_parts_of_an_id() {
    assert!(selects("sync", "sync.order") && selects("sync.order", "sync.order"));
    assert!(
        !selects("syn", "sync.order")
            && !selects("offline", "offline-first.hit")
            && !selects("", "sync.order")
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_correct_client_is_never_blamed(style in select(styles().collect::<Vec<_>>()), moves in any_day(), seed: u64) {
        let failed: Vec<_> = judge(&reshuffled(&play(style, None, &moves), seed)).into_iter().filter(|judgement| judgement.verdict == Verdict::Failed).collect();
        prop_assert!(failed.is_empty(), "{failed:#?}");
    }

    #[test]
    fn no_verdict_depends_on_how_the_witnesses_interleave(bug in select(bugs()), moves in any_day(), seed: u64) {
        let history = play(Style::default(), Some(bug.0), &moves);
        prop_assert_eq!(verdicts(&history), verdicts(&reshuffled(&history, seed)));
    }

    #[test]
    fn a_bug_is_caught_whatever_follows((bug, moves, breaks, _) in select(bugs()), rest in any_day()) {
        let history = play(Style::default(), Some(bug), &[&moves[..], &[Wait(90)], &rest].concat());
        prop_assert_eq!(verdicts(&history)[breaks], Verdict::Failed);
    }

    #[test]
    fn a_history_may_break_off_anywhere(moves in any_day(), at in 0..60usize) {
        let mut history = play(Style::default(), None, &moves);
        history.gap = Some(Gap { step: at, cause: GapCause::Client, reason: String::new() });
        prop_assert_eq!(with(Verdict::Failed, &history), [""; 0]);
    }
}
