//! `wls-harness inspect`: lists and exports what a notebook has not sent.

use std::path::PathBuf;

use serde_json::{Value, json};
use wls_mock::yaml;

use super::inputs::{ClientArgs, with_scratch};
use super::{Exit, NO_VERDICT, output};
use crate::browser::{self, Brand, Programs};
use crate::client::Client;
use crate::history::Payload;
use crate::inspect::{self, Family, Folder, Holdings, Unsent};
use crate::jobs;
use crate::report::{entries, text};

#[derive(Debug, clap::Args)]
#[command(mut_arg("patch", |it| it.hide(true)), mut_arg("webdriver", |it| it.hide(true)), mut_arg("listen", |it| it.hide(true)))]
pub struct Args {
    /// A copy of the notebook's browser profile, or a folder around it
    folder: PathBuf,
    #[command(flatten)]
    client: ClientArgs,
    /// Only what this address has stored [default: every one]
    #[arg(long, value_name = "URL")]
    origin: Option<String>,
    /// The PIN, for a client that encrypts its entries with it
    #[arg(long, env = "WLS_PIN", hide_env_values = true)]
    pin: Option<String>,
    /// The backend's user record as JSON, for a `decode` that needs more than the PIN
    #[arg(long, value_name = "FILE")]
    user_record: Option<PathBuf>,
    /// Write the unsent entries to this new JSON file
    #[arg(long, short = 'o', value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    browser: browser::Options,
}

pub fn run(args: Args) -> Exit {
    let mut folder = Folder::find(&args.folder)?;
    args.origin.as_deref().map(|origin| folder.keep_only(origin)).transpose()?;
    let mut user: serde_json::Map<_, _> =
        args.user_record.as_ref().map(yaml::read).transpose()?.unwrap_or_default();
    user.extend(args.pin.clone().map(|pin| ("pin".to_owned(), pin.into())));
    let options = args.browser_for(folder.family)?;
    with_scratch(|scratch| {
        let client = args.client.load(scratch)?;
        let all = jobs::runtime()?.block_on(async {
            let programs = Programs::find(&options, std::env::current_exe()?).await?;
            inspect::read(&folder, &client, &user.into(), &programs).await
        })?;
        let (found, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.entries.is_some());
        if found.is_empty() {
            return Err(no_store(&client, &others).into());
        }
        found.iter().for_each(|holdings| output::print(&describe(holdings, &client)));
        let unsent: Vec<_> =
            found.iter().flat_map(|it| it.unsent.iter().map(|unsent| (&*it.origin, unsent))).collect();
        if let Some(path) = &args.export {
            let all: Vec<_> = unsent.iter().map(|(origin, unsent)| exported(origin, unsent)).collect();
            let text = format!("{:#}\n", json!({ "version": 1, "unsent": all }));
            output::write_new(path, text.as_bytes(), output::Readers::OwnerOnly)?;
            output::print(&format!("Exported to {}", path.display()));
        }
        let problems: Vec<_> = unsent.iter().filter_map(|(_, unsent)| unsent.problem.as_deref()).collect();
        let Some(first) = problems.first() else { return Ok(0) };
        eprintln!(
            "error: {} could not be decoded ({}); give the right --pin or --user-record",
            problems.len(),
            text::line(first)
        );
        Ok(NO_VERDICT)
    })
}

impl Args {
    fn browser_for(&self, family: Family) -> Result<browser::Options, &'static str> {
        let mut options = browser::Options { webdriver: None, ..self.browser.clone() };
        if family == Family::Firefox {
            options.browser = Some(Brand::Firefox);
        } else if options.brand() == Brand::Firefox {
            return Err("this profile is one of Chromium, Chrome or Edge, which Firefox cannot read");
        }
        Ok(options)
    }
}

fn no_store(client: &Client, origins: &[Holdings]) -> String {
    let places = client
        .profile
        .store
        .places()
        .map(|place| format!("`{}` with a store `{}`", place.database, place.name));
    let held = origins.iter().map(|it| match it.databases.join(", ") {
        none if none.is_empty() => format!("\n    {}: none that this browser can read", it.origin),
        names => format!("\n    {}: {}", it.origin, text::line(&names)),
    });
    format!(
        "no origin has a database {}, so nothing is known about unsent entries. There are:{}\n\
         Name the right client with --client, and use a browser that is no older than the notebook's.",
        places.collect::<Vec<_>>().join(" or "),
        held.collect::<String>()
    )
}

fn describe(holdings: &Holdings, client: &Client) -> String {
    let Holdings { origin, entries, unsent, has_flags, .. } = holdings;
    let entries = entries.unwrap_or_default();
    let mut lines = vec![format!("{origin}: {} of {entries} entries unsent", unsent.len())];
    lines.extend(unsent.iter().map(|it| entries::line(&it.key, &it.entry, client.election.time_zone())));
    if !has_flags && entries > 0 {
        lines.push(
            "  No entry says whether it was sent. If anything was saved here, check `store` in the profile."
                .into(),
        );
    }
    lines.join("\n")
}

fn exported(origin: &str, unsent: &Unsent) -> Value {
    let Unsent { key, entry, record, problem } = unsent;
    let data = match &entry.data {
        Some(Payload::Json(value)) => value.clone(),
        Some(Payload::Text(text)) => text.as_str().into(),
        Some(Payload::Empty | Payload::Binary { .. }) | None => Value::Null,
    };
    json!({
        "origin": origin,
        "key": key,
        "url": entry.url,
        "saved": entry.timestamp.and_then(|time| jiff::Timestamp::from_millisecond(time).ok()),
        "content-type": entry.content_type,
        "data": data,
        "record": record,
        "problem": problem,
    })
}
