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

const JAR: &str = "scripts/peers/node_modules/wiremock/build/wiremock-standalone-3.13.2.jar";
const LEAN: &str = "--bind-address 127.0.0.1 --no-request-journal --disable-request-logging --disable-banner \
    --disable-gzip --disable-http2-plain --disable-response-templating --disable-extensions-scanning \
    --use-chunked-encoding never";
/// Left to itself, the JVM takes several times the memory and is no faster.
const JVM_FOR_LOAD: &str = "-XX:+UseSerialGC -Xmx64m";
const JVM_FOR_START: &str = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";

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
        theirs.push(wiremock(kit, JVM_FOR_START, &mix)?.usage()?);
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

#[derive(Default, Serialize)]
pub struct UnderLoad {
    #[serde(rename = "wls-mock")]
    mock: Vec<Round>,
    wiremock: Vec<Round>,
}

impl UnderLoad {
    pub fn measure(kit: &Kit, warm_up: u64) -> Result<Self> {
        let ours = Server::mock(kit, &[])?;
        let mix = block_on(load::record_mix(ours.address))?;
        let theirs = wiremock(kit, JVM_FOR_LOAD, &mix)?;
        round(&theirs, &mix, Duration::from_secs(warm_up))?;
        let mut rounds = Self::default();
        for _ in 0..ROUNDS {
            rounds.mock.push(round(&ours, &mix, ROUND)?);
            rounds.wiremock.push(round(&theirs, &mix, ROUND)?);
        }
        Ok(rounds)
    }

    fn medians(&self, of: fn(&Round) -> f64) -> [f64; 2] {
        [&self.mock, &self.wiremock].map(|rounds| median(rounds.iter().map(of)))
    }

    pub fn throughput(&self) -> Figure {
        let [our, their] = self.medians(|round| round.requests_per_second);
        let [our_cpu, their_cpu] = self.medians(|round| round.cpu_microseconds_per_request);
        let summary = format!(
            "{our:.0} requests/s against {their:.0} ({our_cpu:.0} µs of CPU each against {their_cpu:.0})"
        );
        Figure { ratio: our / their, summary, runs: json!(self) }
    }

    pub fn memory(&self) -> Figure {
        let [our, their] = [&self.mock, &self.wiremock].map(|rounds| rounds[ROUNDS - 1].peak_megabytes);
        Figure {
            ratio: their / our,
            summary: format!("{our:.1} MB against {their:.0} MB"),
            runs: json!(self),
        }
    }
}
