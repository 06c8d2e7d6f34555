//! wls-mock against WireMock, which is given the mock's answers as exact-URL stubs.

use std::process::Command;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::{Figure, median};
use crate::load::{self, Exchange, block_on};
use crate::server::{HEALTH, Server};
use crate::{Kit, Result};

const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(2);

const JAR: &str = "scripts/peers/node_modules/wiremock/build/wiremock-standalone-3.13.3.jar";
const LEAN: &str = "--bind-address 127.0.0.1 --no-request-journal --disable-request-logging --disable-banner \
    --disable-gzip --disable-http2-plain --disable-response-templating --disable-extensions-scanning \
    --use-chunked-encoding never";
/// Both are put under load, and each comparison takes WireMock's better result.
const SMALL_JVM: &str = "-XX:+UseSerialGC -Xmx64m";
const LARGE_JVM: &str = "-XX:+UseParallelGC -Xms1g";
const QUICK_JVM: &str = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";

fn wiremock(kit: &Kit, jvm: &str, mix: &[Exchange]) -> Result<Server> {
    let stub = |method: &str, url: &str, status: u16, body: &str| {
        let headers = json!({ "Content-Type": "application/json" });
        let response = json!({ "status": status, "body": body, "headers": headers });
        json!({ "request": { "method": method, "url": url }, "response": response })
    };
    let stubs = mix.iter().map(|it| stub(it.method, &it.url, it.status, &it.answer));
    let stubs: Vec<_> = [stub("GET", HEALTH, 200, "{}")].into_iter().chain(stubs).collect();
    kit.write("wiremock/mappings/mix.json", json!({ "mappings": stubs }).to_string())?;
    let mut java = Command::new("java");
    java.args(jvm.split(' ')).arg("-jar").arg(kit.root.join(JAR)).args(LEAN.split_whitespace());
    Server::start(java.arg("--root-dir").arg(kit.scratch("wiremock")))
}

pub fn compare_start(kit: &Kit) -> Result<Figure> {
    let mix = block_on(load::record_mix(Server::mock(kit, &[])?.address))?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(Server::mock(kit, &[])?.usage()?);
        theirs.push(wiremock(kit, QUICK_JVM, &mix)?.usage()?);
    }
    let [our, their] = [&ours, &theirs].map(|runs| 1e3 * median(runs.iter().map(|run| run.seconds)));
    Ok(Figure {
        ratio: their / our,
        summary: format!("{our:.1} ms against {their:.0} ms"),
        runs: json!({ "wls-mock": ours, "wiremock": theirs }),
    })
}

#[derive(Serialize)]
struct Round {
    requests_per_second: f64,
    cpu_microseconds_per_request: f64,
    peak_megabytes: f64,
}

fn round(server: &Server, mix: &[Exchange], length: Duration) -> Result<Round> {
    let (before, end) = (server.usage()?, Instant::now() + length);
    let count = block_on(load::repeat(mix, server.address, |_| Instant::now() < end))? as f64;
    let after = server.usage()?;
    Ok(Round {
        requests_per_second: count / (after.seconds - before.seconds),
        cpu_microseconds_per_request: 1e6 * (after.cpu_seconds - before.cpu_seconds) / count,
        peak_megabytes: after.megabytes.unwrap_or_default(),
    })
}

#[derive(Serialize)]
struct Side {
    name: &'static str,
    rounds: Vec<Round>,
}

impl Side {
    fn rate(&self) -> f64 {
        median(self.rounds.iter().map(|round| round.requests_per_second))
    }

    fn cpu(&self) -> f64 {
        median(self.rounds.iter().map(|round| round.cpu_microseconds_per_request))
    }

    fn megabytes(&self) -> f64 {
        self.rounds[ROUNDS - 1].peak_megabytes
    }
}

/// The mock, then WireMock on each JVM.
#[derive(Serialize)]
pub struct UnderLoad([Side; 3]);

impl UnderLoad {
    pub fn measure(kit: &Kit, warm_up: u64) -> Result<Self> {
        let ours = Server::mock(kit, &[])?;
        let mix = block_on(load::record_mix(ours.address))?;
        let warm = |jvm| -> Result<Server> {
            let server = wiremock(kit, jvm, &mix)?;
            round(&server, &mix, Duration::from_secs(warm_up))?;
            Ok(server)
        };
        let servers = [ours, warm(SMALL_JVM)?, warm(LARGE_JVM)?];
        let mut sides = ["wls-mock", SMALL_JVM, LARGE_JVM].map(|name| Side { name, rounds: Vec::new() });
        for _ in 0..ROUNDS {
            for (side, server) in sides.iter_mut().zip(&servers) {
                side.rounds.push(round(server, &mix, ROUND)?);
            }
        }
        Ok(Self(sides))
    }

    pub fn throughput(&self) -> Figure {
        let [ours, small, large] = &self.0;
        let theirs = if small.rate() > large.rate() { small } else { large };
        let [our, their, our_cpu, their_cpu] = [ours.rate(), theirs.rate(), ours.cpu(), theirs.cpu()];
        let summary = format!(
            "{our:.0} requests/s against {their:.0} ({our_cpu:.0} µs of CPU each against {their_cpu:.0})"
        );
        Figure { ratio: our / their, summary, runs: json!(self) }
    }

    pub fn memory(&self) -> Figure {
        let [our, small, large] = self.0.each_ref().map(Side::megabytes);
        let their = small.min(large);
        Figure {
            ratio: their / our,
            summary: format!("{our:.1} MB against {their:.0} MB"),
            runs: json!(self),
        }
    }
}
