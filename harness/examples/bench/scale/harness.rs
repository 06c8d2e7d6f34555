//! Large jobs for wls-harness. The figures include its browsers.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::load::{self, Connection, block_on, request};
use crate::server::Server;
use crate::usage::{Usage, measure, measure_with_memory};
use crate::{Kit, Result};

const OUTAGE: [&str; 5] = [
    "network: offline",
    "save: ereignisse",
    "expect: { dirty: [ereignisse] }",
    "network: online",
    "read: { resource: wahlvorstand, level: request }",
];

fn succeed(command: &mut Command) -> Result<Usage> {
    measure_with_memory(command)?.succeeded()
}

/// A login, then outages of five steps each.
fn scenario(kit: &Kit, name: &str, steps: u32) -> Result<PathBuf> {
    let steps = OUTAGE.iter().cycle().take(steps as usize).map(|step| format!("  - {step}\n"));
    let head = "version: 1\ntitle: Outages\nsteps:\n  - login: uwb\n";
    kit.write(&format!("{name}.yaml"), format!("{head}{}", steps.collect::<String>()))
}

fn suite(kit: &Kit, scenarios: u32) -> Result<PathBuf> {
    for number in 0..scenarios {
        scenario(kit, &format!("suite-{scenarios}/{number}"), 5)?;
    }
    Ok(kit.scratch(&format!("suite-{scenarios}")))
}

fn run(kit: &Kit, scenarios: PathBuf) -> Command {
    let mut run = kit.run(&kit.client("reference"));
    run.arg(scenarios);
    run
}

pub fn check(kit: &Kit, scenarios: u32) -> Result<Usage> {
    succeed(kit.harness("check").arg(suite(kit, scenarios)?))
}

pub fn list(kit: &Kit, scenarios: u32) -> Result<Usage> {
    succeed(kit.harness("list").arg(suite(kit, scenarios)?))
}

pub fn scenarios(kit: &Kit, scenarios: u32) -> Result<Usage> {
    succeed(&mut run(kit, suite(kit, scenarios)?))
}

pub fn steps(kit: &Kit, steps: u32) -> Result<Usage> {
    succeed(&mut run(kit, scenario(kit, "long", steps)?))
}

/// The client fills its store with entries of 1 kB when it starts.
pub fn entries(kit: &Kit, entries: u32) -> Result<Usage> {
    let ready = "  enter(\"working\");";
    let fill = format!(
        r#"const opening = indexedDB.open("wahldb");
        await new Promise((resolve) => (opening.onsuccess = resolve));
        const filling = opening.result.transaction("wahlstore", "readwrite");
        const [data, timestamp] = [JSON.stringify("x".repeat(1000)), new Date().toISOString()];
        const entry = {{ data, timestamp, contentType: "application/json", dirty: false, status: 200 }};
        for (let n = 0; n < {entries}; n++) filling.objectStore("wahlstore").put(entry, `/archive/${{n}}`);
        await new Promise((resolve) => (filling.oncomplete = resolve));
        {ready}"#
    );
    let edit = json!({ "in": "page/main.js", "replace": ready, "with": fill });
    let patch = json!({ "version": 1, "title": "A full store", "edits": [edit] });
    succeed(
        run(kit, scenario(kit, "short", 20)?).arg("--patch").arg(kit.write("patch.json", patch.to_string())?),
    )
}

pub fn pdf(kit: &Kit, megabytes: u32) -> Result<Usage> {
    succeed(
        run(kit, scenario(kit, "short", 20)?)
            .args(["--election", &super::election_with_pdf(kit, megabytes)?]),
    )
}

/// One history, saved under many names.
pub fn report(kit: &Kit, histories: u32) -> Result<Usage> {
    measure(&mut run(kit, scenario(kit, "short", 20)?))?.succeeded()?;
    let mut history = kit.whole_history()?;
    for number in 1..histories {
        history.scenario.name = format!("copy-{number}");
        kit.write(&format!("report/histories/copy-{number}.history.json"), serde_json::to_vec(&history)?)?;
    }
    succeed(kit.harness("report").arg(kit.report_dir()))
}

/// The mock's own journal of the mix, repeated.
pub fn import(kit: &Kit, megabytes: u32) -> Result<Usage> {
    let mock = Server::mock(kit, &[])?;
    let mut har: Value = block_on(async {
        load::record_mix(mock.address).await?;
        let mut connection = Connection::open(mock.address).await?;
        Ok(serde_json::from_slice(connection.ask(&request("GET", "/__mock/journal.har", "", "")).await?.1)?)
    })?;
    drop(mock);
    let entries = std::mem::replace(&mut har["log"]["entries"], json!(["ENTRIES"])).to_string();
    let entries =
        vec![&entries[1..entries.len() - 1]; megabytes as usize * 1_000_000 / entries.len()].join(",");
    let file = kit.write("day.har", har.to_string().replace("\"ENTRIES\"", &entries))?;
    succeed(kit.harness("import").arg(file))
}
