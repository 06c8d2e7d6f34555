//! What run.json says of a run.

use super::Args;
use crate::client::{Client, digest};
use crate::history::{FORMAT_VERSION, RunInfo};
use crate::scenario::Scenario;

pub fn describe(
    args: &Args,
    client: &Client,
    suite: &[Scenario],
    planned: &[&Scenario],
    browser_version: &str,
) -> wls_mock::Result<RunInfo> {
    let profile = &client.profile;
    let steps = |scenario: &Scenario| {
        format!(
            "{} {:?} {:?}",
            scenario.full_name(),
            scenario.source.text,
            scenario.steps.iter().map(|line| &line.text).collect::<Vec<_>>()
        )
    };
    let paths = args.scenarios.iter().map(|path| format!("scenarios from {}", path.display()));
    let election =
        args.client.election.as_ref().or(profile.election.as_ref()).and_then(|path| path.file_name());
    Ok(RunInfo {
        version: FORMAT_VERSION,
        harness: env!("CARGO_PKG_VERSION").into(),
        date: format!("{:.0}", jiff::Timestamp::now()),
        client: profile.name.clone(),
        client_digest: client.digest()?,
        profile_digest: digest([&profile.source.text].into_iter().chain(profile.hooks.values())),
        suite_digest: digest(suite.iter().map(steps)),
        election: election.map_or("kommunalwahl".into(), |name| name.to_string_lossy().into_owned()),
        browser: args.browser.brand().name().into(),
        browser_version: browser_version.into(),
        seed: args.seed,
        real_time: args.real_time,
        partial: paths.chain(args.only.iter().map(|pattern| format!("--only {pattern}"))).collect(),
        shard: args.shard,
        planned: planned.iter().map(|scenario| scenario.full_name()).collect(),
        fail_on: args.fail_on.clone(),
        expected: profile.expected(),
        local_only: profile.local_only.clone(),
    })
}
