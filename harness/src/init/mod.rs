//! Works out a client's profile by trying the client out. Each visit runs on the draft that the last one left.

mod controls;
mod day;
mod draft;
mod evening;
mod files;
mod gaps;
mod habits;
mod prefixes;
mod screen;
mod store;
mod yaml;

use wls_mock::{Error, Result};

use crate::history::{Gap, GapCause};
use crate::runner::{self, Theatre, Visit};
use crate::scenario::{Home, Scenario};
use crate::source::Source;
pub use draft::Draft;
pub use files::Files;

/// A client that starts step by step reveals only its next URL with each start.
const MOST_STARTS: usize = 8;
const MORNING: &str = "{ time: '08:00' }";
const CLOSED: &str = "{ time: '19:00', stage: closed }";
const COUNTED: &str = "{ time: '19:00', stage: counted }";

/// Fails only if the client does not start. What goes wrong later is noted in the draft.
pub async fn survey(theatre: &mut Theatre, draft: &mut Draft, progress: impl Fn(&str)) -> Result<()> {
    progress("logging in");
    for _ in 0..MOST_STARTS {
        let known = draft.api.clone();
        match visit(theatre, draft, MORNING, day::start).await? {
            _ if draft.api != known => {}
            Some(gap) => return Err(Error::new(gap.reason)),
            None => break,
        }
    }
    progress("saving with and without a line");
    let mut gaps = vec![visit(theatre, draft, MORNING, day::work).await?];
    progress("looking for forms and buttons");
    gaps.push(visit(theatre, draft, COUNTED, evening::send_print_and_leave).await?);
    gaps.push(visit(theatre, draft, COUNTED, evening::fail_to_send).await?);
    gaps.push(visit(theatre, draft, CLOSED, evening::count).await?);
    draft.mishaps = gaps.into_iter().flatten().map(|gap| gap.reason).collect();
    Ok(())
}

async fn visit(
    theatre: &mut Theatre,
    draft: &mut Draft,
    start: &str,
    work: impl AsyncFnOnce(&mut Visit<'_, '_>, &mut Draft) -> runner::Result,
) -> Result<Option<Gap>> {
    let client = draft.client()?;
    let user = serde_json::json!(client.election.users().next().map(|user| &user.name));
    let scene = format!("{{ version: 1, title: init, start: {start}, steps: [login: {user}] }}");
    let scene = Scenario::parse("init", Source::new("init", &scene), &Home::BuiltIn, &client.election)?;
    match theatre.visit(&client, &scene[0], async |visit| work(visit, draft).await).await {
        Some(Gap { cause: GapCause::Browser, reason, .. }) => Err(Error::new(reason)),
        gap => Ok(gap),
    }
}
