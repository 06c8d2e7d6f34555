//! The clients that days are played on, and what is sought in each.

use std::path::Path;

use wls_harness::client::Client;
use wls_harness::patch::{Patch, breakable};
use wls_harness::profile::Profile;
use wls_harness::scenario::{self, Scenario};

use crate::Result;

/// A mutant that breaks one of these loses, corrupts or reorders data.
const ABOUT_DATA: [&str; 12] = [
    "safe.no-lost-write",
    "safe.clean-means-stored",
    "safe.write-during-sync",
    "safe.dirty-survives-read",
    "safe.crash",
    "safe.tabs",
    "safe.storage-full",
    "store.replay",
    "write.read-back",
    "safe.print-current",
    "sync.order",
    "safe.report-current",
];

/// As docs/reference-client.md numbers them, with the requirement that tells each apart, and its scenario.
const MODEL_DEFECTS: [(&str, &str, &str); 6] = [
    ("1, failed user request", "init.same-user", "init/user-request-fails"),
    ("2, newer save overwritten", "safe.write-during-sync", "race/two-saves"),
    ("3, read replaces a save", "safe.dirty-survives-read", "race/read-before-sync"),
    ("4, login page as success", "safe.clean-means-stored", "false-success/write"),
    ("5, entry without a body", "sync.reconnect", "sync/entry-without-body"),
    ("6, stopped worker", "write.masked", "crash/worker-stopped"),
];

pub struct Subject {
    pub name: String,
    /// For its histories.
    pub folder: String,
    pub client: Client,
    pub sought: Vec<String>,
    /// Those of the suite that show its fault.
    pub scenarios: Vec<Scenario>,
}

fn client(name: &str) -> Result<Client> {
    Ok(Client::new(Profile::load(&Path::new("fixtures/clients").join(name))?, None)?)
}

pub fn reference() -> Result<Subject> {
    let (name, sought) = ("reference".to_owned(), breakable().map(String::from).collect());
    Ok(Subject { client: client(&name)?, folder: name.clone(), name, sought, scenarios: Vec::new() })
}

/// With no names, all that harm data.
pub fn mutants(names: &[String]) -> Result<Vec<Subject>> {
    let folder = Path::new("fixtures/mutants");
    let mut files: Vec<_> = names.iter().map(|name| folder.join(format!("{name}.yaml"))).collect();
    if names.is_empty() {
        files = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        files.sort();
    }
    let suite = scenario::load_suite(&[], &client("reference")?.election)?;
    let mut mutants = Vec::new();
    for file in files {
        let patch = Patch::load(&file)?;
        if names.is_empty() && !patch.breaks.iter().any(|id| ABOUT_DATA.contains(&id.value.as_str())) {
            continue;
        }
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        mutants.push(Subject {
            folder: name.clone(),
            name,
            client: client("reference")?.patched(&patch)?,
            sought: patch.breaks.iter().chain(&patch.may_break).map(|id| id.value.clone()).collect(),
            scenarios: scenario::select(suite.clone(), &patch.scenarios)?,
        });
    }
    Ok(mutants)
}

pub fn model_defects() -> Result<Vec<Subject>> {
    let defect = |(name, requirement, shown_by): &(&str, &str, &str)| {
        let client = client("model")?;
        let scenarios =
            scenario::select(scenario::load_suite(&[], &client.election)?, &[shown_by.to_string()])?;
        let sought = vec![requirement.to_string()];
        Ok(Subject {
            name: format!("model defect {name}"),
            folder: "model".into(),
            client,
            sought,
            scenarios,
        })
    };
    MODEL_DEFECTS.iter().map(defect).collect()
}
