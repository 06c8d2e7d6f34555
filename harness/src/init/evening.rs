//! The visits that find the actions. A recipe is kept only once it has been seen to do its job.

use serde_json::json;
use wls_mock::Params;

use super::Draft;
use super::controls::{self, Control, Page, SETTLING, Steps, brief, generalised, logout_words};
use super::screen::View;
use crate::history::{Event, Meldung, Sign, What};
use crate::pattern;
use crate::runner::{Result, Visit};
use crate::scenario::Place;

const MOST_TRIALS: usize = 3;
/// For an action to show its effect.
const EFFECT: i64 = 30_000;
/// For the page to tell of it. A toast does not stay long.
const TELLING: i64 = 500;

pub async fn send_print_and_leave(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    visit.login(&visit.district().user.name).await?;
    // Some clients print only once the day's events are on record.
    visit.play("[save: ereignisse, reload]").await?;
    let pages = controls::crawl(visit).await?;
    draft.views.working.extend(pages.iter().map(|page| (Sign::Ready, page.view.clone())));
    let values = visit.district().placeholders(0);
    draft.count_forms = count_forms(&pages, &values);

    for meldung in Meldung::ALL {
        let url = visit.district().report(meldung, 1)?.url;
        let sending = pattern!(r"send|übermitt|schick|submit");
        let recipes = controls::recipes(&pages, |page, control| is_for(meldung, sending, page, control));
        if try_each(visit, draft, &meldung.send_action(), recipes, &values, posts_to(&url)).await? {
            look(visit, draft, Sign::Sent).await?;
        }
        let printing = pattern!(r"druck|print");
        let recipes = controls::recipes(&pages, |page, control| is_for(meldung, printing, page, control));
        let prints = |event: &Event| {
            matches!(&event.what, What::Printed { text, .. }
                if meldung == Meldung::Niederschrift || text.to_lowercase().contains(meldung.name()))
        };
        try_each(visit, draft, &meldung.print_action(), recipes, &values, prints).await?;
        visit.play("[reload]").await?;
    }
    find_sync(visit, draft, &pages, &values).await?;
    find_logout(visit, draft, &pages, &values).await
}

/// A control that names neither kind is for the one that its page names, or else the Niederschrift.
fn is_for(meldung: Meldung, verb: &regex::Regex, page: &Page, control: &Control) -> bool {
    let named = |text: &str| Meldung::ALL.into_iter().find(|it| text.to_lowercase().contains(it.name()));
    let kind = named(&control.words).or(named(&page.view.address)).unwrap_or(Meldung::Niederschrift);
    control.is_button() && verb.is_match(&control.words) && kind == meldung && !control.words.contains("test")
}

fn posts_to(url: &str) -> impl Fn(&Event) -> bool {
    move |event| {
        matches!(&event.what, What::Arrived { request, .. }
            if request.method != "GET" && request.target.as_ref().is_some_and(|it| it.canonical == url))
    }
}

async fn look(visit: &mut Visit<'_, '_>, draft: &mut Draft, sign: Sign) -> Result {
    visit.pass(TELLING).await?;
    draft.views.working.push((sign, visit.outline().await?));
    Ok(())
}

/// Follows the recipe, and then adds the click on a dialog that asks whether it was meant.
async fn follow_and_confirm(visit: &mut Visit<'_, '_>, recipe: &mut Steps, values: &Params) -> Result<bool> {
    if !visit.follow(recipe, values).await? {
        return Ok(false);
    }
    if !visit.has_page() {
        return Ok(true);
    }
    let view: View = visit.outline().await?;
    let agreeing = pattern!(r"\bja\b|\byes\b|bestätigen|confirm|senden|abmelden|drucken");
    let Some(button) = view.dialog_button(agreeing) else { return Ok(true) };
    recipe.push(json!({ "click-if-shown": brief(button) }));
    visit.follow(&recipe[recipe.len() - 1..], values).await
}

/// Makes the first recipe that has the effect the profile's action, and says whether one had.
async fn try_each(
    visit: &mut Visit<'_, '_>,
    draft: &mut Draft,
    action: &str,
    recipes: Vec<Steps>,
    values: &Params,
    is_effect: impl Fn(&Event) -> bool,
) -> Result<bool> {
    for recipe in recipes.iter().take(MOST_TRIALS) {
        let (mut recipe, since) = (generalised(recipe, values), visit.history().events.len());
        if follow_and_confirm(visit, &mut recipe, values).await?
            && visit.await_event(since, EFFECT, &is_effect).await?
        {
            draft.actions.insert(action.into(), recipe);
            return Ok(true);
        }
    }
    Ok(false)
}

/// Leaves a count unsent that the client has stopped retrying, and gives its URL.
async fn leave_unsent(visit: &mut Visit<'_, '_>) -> Result<String> {
    let fault = "fault: { resource: ergebnisse, method: POST, effect: { status: 500 } }";
    let save = "save: { resource: ergebnisse, stapel: 1, level: request }";
    visit.play(&format!("[{fault}, {save}, wait: 2m 7s, clear-faults]")).await?;
    Ok(first_stack(visit)?.url)
}

fn first_stack(visit: &Visit<'_, '_>) -> Result<Place> {
    let mut results = visit.district().results(1)?.into_iter();
    Ok(results
        .find(|place| place.resource.name == "ergebnisse")
        .ok_or(wls_mock::Error::new("no stack is counted"))?)
}

async fn find_sync(visit: &mut Visit<'_, '_>, draft: &mut Draft, pages: &[Page], values: &Params) -> Result {
    let syncing = pattern!(r"sync|abgleich|nachsenden");
    let recipes =
        controls::recipes(pages, |_, control| control.is_button() && syncing.is_match(&control.words));
    if !recipes.is_empty() {
        let url = leave_unsent(visit).await?;
        try_each(visit, draft, "sync", recipes, values, posts_to(&url)).await?;
        visit.play("[reload]").await?;
    }
    Ok(())
}

async fn find_logout(
    visit: &mut Visit<'_, '_>,
    draft: &mut Draft,
    pages: &[Page],
    values: &Params,
) -> Result {
    let recipes = controls::recipes(pages, |_, control| logout_words().is_match(&control.words));
    let leaves = |event: &Event| match &event.what {
        What::Shows { signs, .. } => !signs.contains(&Sign::Ready),
        What::Asked { request, .. } => logout_words().is_match(&request.url.to_lowercase()),
        _ => false,
    };
    if try_each(visit, draft, "logout", recipes, values, leaves).await? {
        visit.pass(EFFECT).await?;
        if visit.has_page() {
            draft.views.logged_out = Some(visit.outline().await?);
        }
    }
    Ok(())
}

/// Shows the progress of the sync before sending, and the page after a failure.
pub async fn fail_to_send(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    for meldung in Meldung::ALL {
        let Some(recipe) = draft.actions.get(&meldung.send_action()).cloned() else { continue };
        visit.login(&visit.district().user.name).await?;
        leave_unsent(visit).await?;
        visit.play("[fault: { resource: ergebnisse, method: POST, effect: { delay: 4s } }]").await?;
        visit.play("[fault: { resource: ergebnismeldung, effect: { gateway: 503 } }]").await?;
        let (report, since) = (visit.district().report(meldung, 1)?, visit.history().events.len());
        visit.follow(&recipe, &report.placeholders).await?;
        let is_sent =
            |visit: &Visit<'_, '_>| visit.history().events[since..].iter().any(posts_to(&report.url));
        if !is_sent(visit) {
            visit.pass(2_000).await?;
        }
        if !is_sent(visit) && visit.is_backend_holding() {
            look(visit, draft, Sign::SyncProgress).await?;
        }
        if visit.await_event(since, EFFECT, posts_to(&report.url)).await? {
            look(visit, draft, Sign::Error).await?;
        }
        visit.play("[clear-faults]").await?;
    }
    Ok(())
}

/// Recipes for the pages that are about one stack and have a number to enter.
fn count_forms(pages: &[Page], values: &Params) -> Vec<Steps> {
    let form = |page: &Page| {
        let controls = &page.view.controls;
        let field = controls.iter().position(|control| control.is_field)?;
        let saves =
            |it: &&Control| it.is_button() && pattern!(r"speicher|save|übernehmen").is_match(&it.words);
        let click = controls[field..].iter().find(saves)?.click()?;
        let typing =
            json!({ "type": { "into": brief(controls[field].selector.as_ref()?), "text": "{count}" } });
        Some(generalised(&[&page.way[..], &[typing, click]].concat(), values))
    };
    let mut forms: Vec<_> = pages.iter().filter_map(form).collect();
    forms.retain(|form| json!(form).to_string().contains("{stapelart}"));
    forms.dedup();
    forms
}

/// Another kind of district, with nothing counted yet, shows whether `ready` and the form hold there too.
pub async fn count(visit: &mut Visit<'_, '_>, draft: &mut Draft) -> Result {
    let district = visit.district();
    let other =
        district.election.users().find(|user| user.kind != district.user.kind).unwrap_or(district.user);
    visit.login(&other.name).await?;
    visit.pass(SETTLING).await?;
    draft.views.working.push((Sign::Ready, visit.outline().await?));
    let stack = first_stack(visit)?;
    let (forms, values) = (draft.count_forms.clone(), stack.placeholders.with("count", "307"));
    if try_each(visit, draft, "save-ergebnisse", forms, &values, posts_to(&stack.url)).await? {
        look(visit, draft, Sign::Saved).await?;
    }
    Ok(())
}
