//! Each job at a usual size and at ten times that. Nothing may grow faster than the job.

mod harness;
mod mock;

use clap::builder::PossibleValuesParser;

use crate::usage::Usage;
use crate::{Kit, Result};

/// Ten times the work, with room for noise and for `n log n`.
const MOST_GROWTH: f64 = 15.0;
const MOST_GROWTH_IF_FLAT: f64 = 1.5;
/// Less than this is too little to divide by.
const LEAST_CPU_SECONDS: f64 = 0.05;

struct Job {
    name: &'static str,
    usual: u32,
    unit: &'static str,
    has_flat_memory: bool,
    run: fn(&Kit, u32) -> Result<Usage>,
}

const fn job(name: &'static str, usual: u32, unit: &'static str, run: fn(&Kit, u32) -> Result<Usage>) -> Job {
    Job { name, usual, unit, has_flat_memory: false, run }
}

const JOBS: [Job; 12] = [
    job("mock-evening", 1_500, "districts", mock::evening),
    job("mock-dashboard", 1_500, "districts", mock::dashboard),
    Job { has_flat_memory: true, ..job("mock-requests", 300_000, "requests", mock::requests) },
    job("mock-pdf", 2, "MB", mock::pdf),
    job("check", 100, "scenarios", harness::check),
    job("list", 100, "scenarios", harness::list),
    Job { has_flat_memory: true, ..job("run-scenarios", 100, "scenarios", harness::scenarios) },
    job("run-steps", 500, "steps", harness::steps),
    job("run-entries", 1_000, "entries", harness::entries),
    job("run-pdf", 2, "MB", harness::pdf),
    job("report", 100, "histories", harness::report),
    job("import", 20, "MB of HAR", harness::import),
];

#[derive(clap::Args)]
pub struct Args {
    /// Only these [default: all]
    #[arg(value_parser = PossibleValuesParser::new(JOBS.map(|job| job.name)))]
    names: Vec<String>,
    /// Divide every size by this, for a quick look
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    shrink: u32,
}

pub fn run(kit: &Kit, args: &Args) -> Result<bool> {
    let mut all_hold = true;
    println!("| job | sizes | seconds | CPU seconds | peak MB | growth |\n|---|---|---|---|---|---|");
    for job in JOBS.iter().filter(|job| args.names.is_empty() || args.names.iter().any(|it| it == job.name)) {
        let size = job.usual.div_ceil(args.shrink);
        let (usual, large) = ((job.run)(kit, size)?, (job.run)(kit, 10 * size)?);
        let most_memory = if job.has_flat_memory { MOST_GROWTH_IF_FLAT } else { MOST_GROWTH };
        let holds = large.cpu_seconds <= MOST_GROWTH * usual.cpu_seconds.max(LEAST_CPU_SECONDS)
            && usual.megabytes.zip(large.megabytes).is_none_or(|(usual, large)| large <= most_memory * usual);
        let both = |of: fn(&Usage) -> String| format!("{}, {}", of(&usual), of(&large));
        println!(
            "| `{}` | {size}, {} {} | {} | {} | {} | {} |",
            job.name,
            10 * size,
            job.unit,
            both(|usage| format!("{:.2}", usage.seconds)),
            both(|usage| format!("{:.2}", usage.cpu_seconds)),
            both(|usage| usage.megabytes.map_or("-".into(), |megabytes| format!("{megabytes:.0}"))),
            if holds { "in proportion" } else { "TOO STEEP" },
        );
        all_hold &= holds;
    }
    Ok(all_hold)
}

/// The built-in election, with a Handbuch of this size.
fn election_with_pdf(kit: &Kit, megabytes: u32) -> Result<String> {
    let usual = std::fs::read_to_string(kit.root.join("fixtures/elections/kommunalwahl.yaml"))?;
    Ok(kit.write("election.yaml", format!("{usual}handbuch-megabytes: {megabytes}\n"))?.display().to_string())
}
