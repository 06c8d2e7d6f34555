//! The five ratios, each from interleaved runs of both sides.

mod day;
mod plan;
mod playwright;
mod wiremock;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use crate::kit::cores;
use crate::{Kit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Only these [default: all]
    names: Vec<Name>,
    /// The counts of jobs and of Playwright workers to try [default: 1, 1.5 and 2 for each core]
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    jobs: Vec<usize>,
    /// How often each side plays the suite at each count
    #[arg(long, value_name = "N", default_value_t = 1)]
    rounds: usize,
    /// How long WireMock is under load before it is measured
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    warm_up: u64,
    /// Where the ratios go. What they were made from goes beside it, as NAME.details.json
    #[arg(long, value_name = "FILE", default_value = "target/bench.json")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[value(rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
enum Name {
    SuiteVsPlaywright,
    DayVsRealTime,
    MockVsWiremock,
    StartVsWiremock,
    MemoryVsWiremock,
}

impl Name {
    fn target(self) -> f64 {
        match self {
            Self::SuiteVsPlaywright => 2.0,
            Self::DayVsRealTime => 2000.0,
            Self::MockVsWiremock => 2.5,
            Self::StartVsWiremock => 50.0,
            Self::MemoryVsWiremock => 10.0,
        }
    }
}

/// Above 1 is in our favour.
#[derive(Serialize)]
struct Figure {
    ratio: f64,
    summary: String,
    runs: Value,
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Says whether every target is met.
pub fn run(kit: &Kit, args: &Args) -> Result<bool> {
    let jobs = if args.jobs.is_empty() {
        vec![cores(), (3 * cores()).div_ceil(2), 2 * cores()]
    } else {
        args.jobs.clone()
    };
    let names =
        Name::value_variants().iter().filter(|name| args.names.is_empty() || args.names.contains(name));
    let (mut figures, mut under_load, mut all_hold) = (BTreeMap::new(), None, true);
    std::fs::create_dir_all(args.output.with_file_name(""))?;
    for &name in names {
        let figure = match name {
            Name::SuiteVsPlaywright => playwright::compare(kit, &jobs, args.rounds),
            Name::DayVsRealTime => day::compare(kit),
            Name::StartVsWiremock => wiremock::compare_start(kit),
            Name::MockVsWiremock | Name::MemoryVsWiremock => under_load
                .get_or_insert_with(|| wiremock::UnderLoad::measure(kit, args.warm_up))
                .as_ref()
                .map(|load| if name == Name::MockVsWiremock { load.throughput() } else { load.memory() })
                .map_err(|error| error.to_string().into()),
        };
        let label = name.to_possible_value().unwrap_or_default();
        all_hold &= figure.as_ref().is_ok_and(|figure| figure.ratio >= name.target());
        match figure {
            Ok(figure) => {
                let verdict = if figure.ratio >= name.target() { "meets" } else { "MISSES" };
                let (ratio, target, summary) = (figure.ratio, name.target(), &figure.summary);
                println!("{:<20} {ratio:>7.1}x  {verdict} {target}x\n    {summary}", label.get_name());
                figures.insert(name, figure);
            }
            Err(error) => println!("{:<20} could not be measured: {error}", label.get_name()),
        }
    }
    let ratios: BTreeMap<_, _> = figures.iter().map(|(name, figure)| (name, figure.ratio)).collect();
    std::fs::write(&args.output, serde_json::to_string_pretty(&ratios)?)?;
    std::fs::write(args.output.with_extension("details.json"), serde_json::to_string_pretty(&figures)?)?;
    Ok(all_hold)
}
