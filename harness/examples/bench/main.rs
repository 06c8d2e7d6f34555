//! Measures the two programs from outside, on Linux. See docs/performance.md.

mod flakes;
mod kit;
mod load;
mod peers;
mod scale;
mod server;
mod usage;

use std::process::ExitCode;

use clap::Parser;

use kit::Kit;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Command {
    /// Compares the two programs with Playwright Test and WireMock
    #[command(bin_name = "scripts/bench")]
    Bench(peers::Args),
    /// Times each command on a usual input and on one of ten times the size
    #[command(bin_name = "scripts/scale")]
    Scale(scale::Args),
    /// Runs the suite again and again, and compares verdicts and snapshots
    #[command(bin_name = "scripts/flakes")]
    Flakes(flakes::Args),
}

fn main() -> ExitCode {
    let command = Command::parse();
    let holds = Kit::new().and_then(|kit| match command {
        Command::Bench(args) => peers::run(&kit, &args),
        Command::Scale(args) => scale::run(&kit, &args),
        Command::Flakes(args) => flakes::run(&kit, &args),
    });
    match holds {
        Ok(holds) => u8::from(!holds).into(),
        Err(error) => {
            eprintln!("error: {error}");
            3.into()
        }
    }
}
