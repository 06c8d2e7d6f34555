//! `--step` and `--pause-on-failure`: shows where a scenario stands, and waits for a key.

use jiff::tz::TimeZone;

use crate::checks::Verdict;
use crate::cli::output;
use crate::client::Client;
use crate::jobs::Stop;
use crate::report::{ScenarioResult, entries, text};
use crate::runner::{Breakpoint, Pauses, Standstill};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Debugging")]
#[group(id = "debugging-options")]
pub struct Options {
    /// Stop after each step, show the store and the dashboard's address, and go on at Enter
    #[arg(long, conflicts_with_all = ["jobs", "real_time", "update_snapshots"])]
    step: bool,
    /// Play a scenario that did not pass again, and stop likewise at the step where it went wrong
    #[arg(long, conflicts_with_all = ["jobs", "real_time"])]
    pause_on_failure: bool,
    /// Run again whenever the client, its profile or a scenario changes
    #[arg(long, conflicts_with = "update_snapshots")]
    pub watch: bool,
}

impl Options {
    pub fn may_pause(&self) -> bool {
        self.step || self.pause_on_failure
    }

    pub fn while_playing(&self, client: &Client, stop: &Stop) -> Option<Pauses> {
        self.step.then(|| pauses(Breakpoint::EveryLine, String::new(), client, stop))
    }

    /// The checks judge only a whole history, and by then the closing phase has wiped out the traces.
    pub fn for_replay(&self, result: &ScenarioResult, client: &Client, stop: &Stop) -> Option<Pauses> {
        let counts =
            |verdict| self.pause_on_failure && verdict != Verdict::Passed && verdict == result.verdict;
        let problems =
            result.problems.iter().filter(|problem| counts(problem.verdict) && problem.excuse.is_none());
        let steps =
            problems.map(|problem| (problem.place.as_ref().map_or(usize::MAX, |place| place.step), problem));
        let (step, problem) = steps.min_by_key(|(step, _)| *step)?;
        let reason = format!("\n{}: {}", problem.subject, text::line(&problem.seen));
        Some(pauses(Breakpoint::After(step), reason, client, stop))
    }
}

fn pauses(at: Breakpoint, reason: String, client: &Client, stop: &Stop) -> Pauses {
    let (zone, stop) = (client.election.time_zone().clone(), stop.clone());
    let onlooker = move |standstill| {
        output::print(&reason);
        Box::pin(converse(standstill, zone.clone(), stop.clone())) as _
    };
    Pauses::new(at, Box::new(onlooker))
}

/// Says whether to stop again. Without anyone to ask, the scenario runs to its end.
async fn converse(standstill: Standstill, zone: TimeZone, stop: Stop) -> bool {
    let mut whole_store = false;
    loop {
        output::print(&describe(&standstill, whole_store, &zone));
        match typed_line().await.as_deref() {
            Some("s") => whole_store = true,
            Some("q") => {
                stop.raise();
                return std::future::pending().await;
            }
            Some("c") | None => return false,
            Some(_) => return true,
        }
    }
}

async fn typed_line() -> Option<String> {
    let (typed, line) = tokio::sync::oneshot::channel();
    // Not tokio's stdin, whose pending read would keep the runtime from ending.
    std::thread::spawn(move || typed.send(std::io::stdin().lines().next()));
    Some(line.await.ok()??.ok()?.trim().to_lowercase())
}

fn describe(standstill: &Standstill, whole_store: bool, zone: &TimeZone) -> String {
    let Standstill { now, done, next, store, written, dashboard } = standstill;
    let (unsent, rest): (Vec<_>, Vec<_>) = store.iter().partition(|(_, entry)| entry.dirty == Some(true));
    let (saved, read): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|(_, entry)| entry.url.as_ref().is_some_and(|url| written.contains(url)));
    let mut lines = vec![
        format!("Paused at {} after  {}", zone.to_datetime(*now).strftime("%T"), text::line(done)),
        format!("Store: {} of {} entries unsent", unsent.len(), store.len()),
    ];
    let groups = [("Unsent:", unsent), ("Saved, and not marked unsent:", saved)].into_iter();
    for (heading, mut group) in groups.chain(whole_store.then_some(("Read:", read))) {
        group.sort_by_key(|(_, entry)| entry.timestamp);
        lines.extend((!group.is_empty()).then(|| heading.to_owned()));
        lines.extend(group.iter().map(|(key, entry)| entries::line(key, entry, zone)));
    }
    lines.push(format!("Dashboard: http://{dashboard}/__mock/"));
    lines.extend(next.iter().map(|next| format!("Next: {}", text::line(next))));
    lines.push("Press Enter to go on, or first s (the whole store), c (on to the end) or q (quit).".into());
    lines.join("\n")
}
