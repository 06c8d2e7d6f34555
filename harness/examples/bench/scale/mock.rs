//! Large jobs for wls-mock. The figures are those of its own process.

use std::net::SocketAddr;

use futures_util::{StreamExt, TryStreamExt, stream};
use wls_mock::{Contract, Election, Meldungsart, Operation, Params, Stage, User};

use crate::load::{self, Connection, block_on, request};
use crate::server::Server;
use crate::usage::Usage;
use crate::{Kit, Result};

/// A whole city has its connections open at the same time.
const AT_ONCE: usize = 1_500;
/// Neighbouring districts save different values, so that a mix-up shows.
const VARIANTS: usize = 7;

fn city(kit: &Kit, districts: u32) -> Result<String> {
    let usual = std::fs::read_to_string(kit.root.join("fixtures/elections/city.yaml"))?;
    let (elections, _) = usual.split_once("generate:").ok_or("city.yaml generates no districts")?;
    let text =
        format!("{elections}generate: {{ uwb: {}, bwb: {} }}\n", districts - districts / 3, districts / 3);
    Ok(kit.write("city.yaml", text)?.display().to_string())
}

/// Every district sends heartbeats, its counts and its reports at once. The mock is then killed, and its
/// successor on the same state file must hold every write.
pub fn evening(kit: &Kit, districts: u32) -> Result<Usage> {
    let (file, state) = (city(kit, districts)?, kit.scratch(&format!("{districts}.state")));
    let election = Election::load(&file)?;
    let start = || Server::mock(kit, &["--election", &file, "--state", &state.to_string_lossy()]);
    let users: Vec<_> = election.users().collect();
    let kinds: Vec<_> = users.chunk_by(|a, b| a.kind == b.kind).collect();
    let variants =
        |users: &&[&User]| (0..VARIANTS).map(|n| Evening::of(&election, users[0], n as u64)).collect();
    let evenings: Vec<Vec<_>> = kinds.iter().map(variants).collect::<Result<_>>()?;
    let all = || {
        let districts =
            kinds.iter().zip(&evenings).flat_map(|(users, own)| users.iter().zip(own.iter().cycle()));
        stream::iter(districts).map(Ok)
    };

    let mock = start()?;
    block_on(all().try_for_each_concurrent(AT_ONCE, |(user, evening)| evening.send(mock.address, user)))?;
    let usage = mock.usage()?;
    drop(mock);
    let mock = start()?;
    block_on(
        all().try_for_each_concurrent(AT_ONCE, |(user, evening)| evening.read_back(mock.address, user)),
    )?;
    block_on(async {
        let mut connection = Connection::open(mock.address).await?;
        let state = str::from_utf8(connection.ask(&request("GET", "/__mock/state", "", "")).await?.1)?;
        let reports = 2 * election.wahlen().len();
        match ["/lastSeen", "/sendErgebnismeldung/"].map(|part| state.matches(part).count()) {
            counts if counts == [users.len(), reports * users.len()] => Ok(usage),
            [heartbeats, reports] => {
                Err(format!("{heartbeats} heartbeats and {reports} reports are left").into())
            }
        }
    })
}

/// One district's requests, which fit any other of its kind once the ids are replaced.
struct Evening {
    id_prefix: String,
    heartbeat: String,
    /// URL, body, and what a read then gives.
    writes: Vec<[String; 3]>,
    reports: Vec<String>,
}

fn id_prefix(user: &User) -> String {
    format!("wbz-{}-", user.number)
}

impl Evening {
    fn of(election: &Election, user: &User, n: u64) -> Result<Self> {
        let contract = Contract::builtin();
        let url = |resource, wahl, params: &Params| -> Result<String> {
            let operation = contract.resource(resource)?.write.ok_or("the contract lacks a write")?;
            Ok(election.url(operation, user, wahl, params))
        };
        let write = |(operation, params): (&Operation, Params)| {
            let body = election.sample(operation, &params, n);
            [
                operation.url(&params),
                body.to_string(),
                contract.read_back(operation, &params, &body).to_string(),
            ]
        };
        let kinds = [Meldungsart::Schnellmeldung, Meldungsart::Niederschrift]
            .map(|kind| Params::new().with("meldungsart", kind.as_str()));
        let reports = (0..user.elections.len())
            .flat_map(|wahl| kinds.iter().map(move |kind| url("ergebnismeldung", wahl, kind)));
        Ok(Self {
            id_prefix: id_prefix(user),
            heartbeat: url("lastseen", 0, &Params::new())?,
            writes: election.writes_until(user, Stage::Counted).into_iter().map(write).collect(),
            reports: reports.collect::<Result<_>>()?,
        })
    }

    fn for_district(&self, user: &User, text: &str) -> String {
        text.replace(&self.id_prefix, &id_prefix(user))
    }

    async fn send(&self, mock: SocketAddr, user: &User) -> Result {
        let mut connection = Connection::open(mock).await?;
        let headers = connection.log_in(&user.name).await?;
        let own = |text| self.for_district(user, text);
        let heartbeat = request("POST", &own(&self.heartbeat), &headers, "");
        let writes = self.writes.iter().map(|[url, body, _]| (url.as_str(), body.as_str()));
        for (url, body) in writes.chain(self.reports.iter().map(|url| (url.as_str(), ""))) {
            connection.ask(&heartbeat).await?;
            connection.ask(&request("POST", &own(url), &headers, &own(body))).await?;
        }
        Ok(())
    }

    async fn read_back(&self, mock: SocketAddr, user: &User) -> Result {
        let mut connection = Connection::open(mock).await?;
        let headers = connection.log_in(&user.name).await?;
        for [url, _, stored] in &self.writes {
            let [url, stored] = [url, stored].map(|text| self.for_district(user, text));
            if connection.ask(&request("GET", &url, &headers, "")).await?.1 != stored.as_bytes() {
                return Err(format!("the write to {url} was lost").into());
            }
        }
        Ok(())
    }
}

/// The start, and each request that the dashboard makes.
pub fn dashboard(kit: &Kit, districts: u32) -> Result<Usage> {
    let mock = Server::mock(kit, &["--election", &city(kit, districts)?, "--stage", "counted"])?;
    block_on(async {
        let mut connection = Connection::open(mock.address).await?;
        connection.ask(&request("POST", "/__mock/broadcast", "", "text: An alle")).await?;
        for path in ["", "setup", "status", "journal?last=200", "state?district=0001", "state"] {
            connection.ask(&request("GET", &format!("/__mock/{path}"), "", "")).await?;
        }
        mock.usage()
    })
}

pub fn requests(kit: &Kit, count: u32) -> Result<Usage> {
    let mock = Server::mock(kit, &[])?;
    block_on(async {
        let mix = load::record_mix(mock.address).await?;
        load::repeat(&mix, mock.address, |answered| answered < count.into()).await?;
        mock.usage()
    })
}

/// Twenty downloads.
pub fn pdf(kit: &Kit, megabytes: u32) -> Result<Usage> {
    let mock = Server::mock(kit, &["--as", "uwb", "--election", &super::election_with_pdf(kit, megabytes)?])?;
    let download = request("GET", "/api/basisdaten-service/businessActions/handbuch/wahltag-1/UWB", "", "");
    block_on(async {
        let mut connection = Connection::open(mock.address).await?;
        for _ in 0..20 {
            if connection.ask(&download).await?.1.len() < megabytes as usize * 1_000_000 {
                return Err("the PDF is too short".into());
            }
        }
        mock.usage()
    })
}
