//! The visits that show how the client starts, stores and notices the line.

use serde_json::json;
use wls_mock::Params;

use super::controls::{SETTLING, brief};
use super::habits::{self, Pace};
use super::screen::View;
use super::store::{self, Evidence};
use super::{Draft, prefixes};
use crate::history::{Asker, Event, Sign, What};
use crate::pattern;
use crate::runner::{Result, Visit};

const MINUTE: i64 = 60_000;
/// Longer than any client may take to notice the line.
const LONG_ENOUGH: i64 = 5 * MINUTE + 10_000;
/// A client that has asked for nothing for this long has started.
const QUIET: i64 = 5_000;

pub async fn start(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    let started = async {
        visit.login(&visit.district().user.name).await?;
        visit.pass(MINUTE).await
    };
    let started = started.await;
    prefixes::learn(&mut draft.api, &visit.strays());
    started
}

pub async fn work(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    start_slowly(visit, draft).await?;
    dismiss_dialog(visit, draft).await?;
    let idle_since = visit.history().events.len();
    visit.pass(LONG_ENOUGH).await?;
    draft.views.working.push((Sign::Ready, visit.outline().await?));

    visit.play("[read: wahlen, save: eroeffnungsuhrzeit, network: offline]").await?;
    visit.pass(LONG_ENOUGH).await?;
    let heartbeat = habits::heartbeat(&visit.history().events[idle_since..]);
    draft.views.working.push((Sign::Offline, visit.outline().await?));
    visit.play("[save: ereignisse, wait: 10s]").await?;
    draft.views.working.push((Sign::Offline, visit.outline().await?));
    let offline = visit.dump().await?;

    let resends_after = reconnect(visit, draft).await?;
    let evidence = Evidence { history: visit.history(), offline, synced: visit.dump().await? };
    draft.store = store::find(&evidence, &draft.client()?);
    draft.headers = habits::headers(&visit.history().events);
    draft.pace = Pace { heartbeat, resends_after, answers_after: None };
    draft.pace.answers_after = save_on_a_dead_line(visit).await?;
    Ok(())
}

/// With the preload slowed down, the page can be seen before it is ready.
async fn start_slowly(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    for service in ["basisdaten", "wahlvorbereitung", "ergebnismeldung"] {
        visit.play(&format!("[fault: {{ service: {service}, effect: {{ delay: 500ms }} }}]")).await?;
    }
    visit.login(&visit.district().user.name).await?;
    let mut last_busy = visit.now();
    let has_started = async |visit: &Visit<'_, '_>| {
        if visit.is_backend_holding() {
            last_busy = visit.now();
            draft.views.starting.push(visit.outline().await?);
        }
        Ok(visit.now() > last_busy + QUIET)
    };
    visit.until(2 * MINUTE, has_started).await?;
    visit.play("[clear-faults]").await
}

async fn dismiss_dialog(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    let view: View = visit.outline().await?;
    draft.name.clone_from(&view.title);
    let declining = pattern!(r"abbrechen|cancel|schlie(ß|ss)en|close|später|überspringen|\bnein\b");
    let accepting = pattern!(r"\bok\b|weiter|verstanden|gelesen|bestätigen");
    if let Some(button) = view.dialog_button(declining).or(view.dialog_button(accepting)) {
        let recipe = vec![json!({ "click-if-shown": brief(button) })];
        if visit.follow(&recipe, &Params::new()).await? {
            draft.actions.insert("after-login".into(), recipe);
            visit.pass(SETTLING).await?;
        }
    }
    Ok(())
}

/// How long after the line's return the unsent save goes out, if it does.
async fn reconnect(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result<Option<i64>> {
    visit.play("[fault: { resource: ereignisse, method: POST, effect: { delay: 4s } }]").await?;
    let since = visit.history().events.len();
    visit.play("[network: { to: online, wait: false }]").await?;
    let returned = visit.now();
    let is_resend = |event: &Event| {
        matches!(&event.what, What::Arrived { request, .. }
            if request.method != "GET" && request.target.as_ref().is_some_and(|it| it.resource == "ereignisse"))
    };
    let resends_after =
        visit.await_event(since, LONG_ENOUGH, is_resend).await?.then(|| visit.now() - returned);
    if resends_after.is_some() {
        visit.pass(2_500).await?;
        draft.views.working.push((Sign::BackgroundSync, visit.outline().await?));
    }
    visit.play("[wait: 1m, clear-faults]").await?;
    Ok(resends_after)
}

/// How long the page waits for its answer, if it gets one.
async fn save_on_a_dead_line(visit: &mut Visit<'_, '_>) -> Result<Option<i64>> {
    let since = visit.history().events.len();
    visit.play("[network: { to: dead, wait: false }, save: { resource: ereignisse, wait: false }]").await?;
    let (began, events) = (visit.now(), &visit.history().events[since..]);
    let save = events.iter().find_map(|event| match event.what {
        What::Asked { id, by: Asker::Harness, .. } => Some(id),
        _ => None,
    });
    let is_answer = |event: &Event| matches!(event.what, What::Answered { id, .. } | What::Failed { id, .. } if Some(id) == save);
    Ok(visit.await_event(since, 2 * MINUTE, is_answer).await?.then(|| visit.now() - began))
}
