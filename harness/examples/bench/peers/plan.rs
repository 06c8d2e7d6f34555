//! Resolves scenario files into the plain steps of scripts/peers/plan.js, so that the two sides cannot drift.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wls_harness::client::Client;
use wls_harness::history::Level;
use wls_harness::profile::milliseconds;
use wls_harness::profile::recipe::{RecipeStep, escape_url, fill};
use wls_harness::scenario::step::{Answer, Belief, Expect, Network, Saved, Step};
use wls_harness::scenario::{District, Place, Scenario};
use wls_mock::{Contract, Mock, Params};

use crate::Result;

pub fn of(client: &Client, suite: &[Scenario]) -> Result<Value> {
    let (profile, election) = (&client.profile, &client.election);
    let scenario = |scenario: &Scenario| -> Result<Value> {
        let mut planner =
            Planner { client, scenario, district: District::first(election), serial: 0, steps: Vec::new() };
        for line in &scenario.steps {
            planner.add(&line.step).map_err(|error| format!("{}:{}: {error}", line.file, line.number))?;
        }
        let start = election.time_zone().to_timestamp(election.date().to_datetime(scenario.start.time.0))?;
        Ok(json!({ "name": scenario.full_name(), "start": start.as_millisecond(), "steps": planner.steps }))
    };
    let (store, facts) = (&profile.store, profile.facts());
    Ok(json!({
        "store": { "database": store.database, "name": store.name, "ignoreKeys": store.ignore_keys },
        "signs": profile.signs().into_iter().map(|(sign, it)| (sign, &it.css)).collect::<BTreeMap<_, _>>(),
        "logout": recipe(client, "logout", &Params::new())?,
        "notices": { "offline": facts.notices_offline, "online": facts.notices_online },
        "scenarios": suite.iter().map(scenario).collect::<Result<Value>>()?,
    }))
}

/// Null if the profile has none.
fn recipe(client: &Client, action: &str, values: &Params) -> Result<Value> {
    let Some(recipe) = client.profile.action(action) else { return Ok(Value::Null) };
    let resolved = recipe.iter().map(|step| match &step.value {
        RecipeStep::Goto(address) => Ok(json!({ "goto": fill(address, values, escape_url) })),
        RecipeStep::Click(selector) => Ok(json!({ "click": selector.filled(values).css })),
        RecipeStep::Type { into, text } => {
            Ok(json!({ "into": into.filled(values).css, "text": fill(text, values, str::to_owned) }))
        }
        _ => Err(format!("Playwright's side cannot follow the action `{action}`").into()),
    });
    resolved.collect()
}

struct Planner<'a> {
    client: &'a Client,
    scenario: &'a Scenario,
    district: District<'a>,
    serial: u64,
    steps: Vec<Value>,
}

impl Planner<'_> {
    fn add(&mut self, step: &Step) -> Result {
        let district = self.district;
        match step {
            Step::Login(name) => self.login(name)?,
            Step::Logout => self.steps.push(json!({ "do": "logout" })),
            Step::Reload => self.steps.push(json!({ "do": "reload" })),
            Step::Save(save) if save.wait && !save.empty && save.value.is_none() => {
                self.save(&district.place(save.subject())?, save.level)?
            }
            Step::EnterResults(wahl) => {
                district.results(*wahl)?.iter().try_for_each(|place| self.save(place, None))?
            }
            Step::Read(read) if read.wait => {
                let place = district.place(read.subject())?;
                self.read(&place.url, self.form("read", &place, read.level)?)?
            }
            Step::ReadEverything => district
                .election
                .preload(district.user)
                .iter()
                .try_for_each(|url| self.read(url, Value::Null))?,
            Step::Send(report) if report.wait => {
                let Place { url, placeholders, .. } = district.report(report.meldung, report.wahl)?;
                let recipe = recipe(self.client, &report.meldung.send_action(), &placeholders)?;
                self.steps.push(json!({ "do": "send", "url": url, "recipe": recipe }))
            }
            Step::Network(network) => self.network(network),
            Step::Fault(rule) => self.control("POST", "/faults", json!(district.rule(rule)?)),
            Step::ClearFaults => self.control("DELETE", "/faults", Value::Null),
            Step::ExpireSession => self.control("DELETE", "/sessions", Value::Null),
            Step::ChangeBackend(change) if change.value.is_none() => {
                self.change_backend(&district.place(change.subject())?.url)?
            }
            Step::Wait(length) => self.steps.push(json!({ "do": "wait", "lasts": milliseconds(*length) })),
            Step::Expect(expect) => self.expect(expect)?,
            Step::Snapshot(name) => self.snapshot(name)?,
            _ => return Err("Playwright's side has no such step".into()),
        }
        Ok(())
    }

    fn control(&mut self, method: &str, path: &str, body: Value) {
        self.steps.push(json!({ "do": "control", "method": method, "path": path, "body": body }));
    }

    fn login(&mut self, name: &str) -> Result {
        let election = self.district.election;
        self.district.user = election.user(name)?;
        if let Some(stage) = self.scenario.start.stage {
            self.control("PUT", "/stage", json!({ "district": name, "stage": stage }));
        }
        self.steps
            .push(json!({ "do": "login", "user": name, "preload": election.preload(self.district.user) }));
        Ok(())
    }

    fn form(&self, verb: &str, place: &Place, level: Option<Level>) -> Result<Value> {
        let values = (place.placeholders.clone())
            .with("time", format!("18:{:02}", self.serial % 60))
            .with("count", (300 + self.serial).to_string());
        match level {
            Some(Level::Request) => Ok(Value::Null),
            _ => recipe(self.client, &format!("{verb}-{}", place.resource.name), &values),
        }
    }

    fn save(&mut self, place: &Place, level: Option<Level>) -> Result {
        self.serial += 1;
        let body = self.district.election.sample(place.write()?, &place.params, self.serial).to_string();
        let recipe = self.form("save", place, level)?;
        self.steps.push(json!({ "do": "save", "url": place.url, "body": body, "recipe": recipe }));
        Ok(())
    }

    fn read(&mut self, url: &str, recipe: Value) -> Result {
        let (operation, _) = Contract::builtin().resolve("GET", url).ok_or("this cannot be read")?;
        self.steps
            .push(json!({ "do": "read", "url": url, "strategy": operation.strategy, "recipe": recipe }));
        Ok(())
    }

    fn network(&mut self, Network { to, browser, wait }: &Network) {
        let facts = self.client.profile.facts();
        let to_notice = if to == "online" { facts.notices_online } else { facts.notices_offline };
        let online = browser.map_or(to != "offline", |belief| belief == Belief::Online);
        let lasts = if *wait { to_notice } else { 0 };
        self.steps.push(json!({ "do": "network", "to": to, "browserOnline": online, "lasts": lasts }));
    }

    fn change_backend(&mut self, url: &str) -> Result {
        self.serial += 1;
        let mock = Mock::builder().election(self.client.election.clone()).build();
        mock.revise(url, self.serial)?;
        self.control("PUT", "/state", json!({ "url": url, "value": mock.stored(url) }));
        Ok(())
    }

    fn expect(&mut self, expect: &Expect) -> Result {
        let Expect { dirty, not_stored, not_at_backend, text, .. } = expect;
        if dirty.is_some() || text.is_some() || !not_stored.is_empty() || !not_at_backend.is_empty() {
            return Err("Playwright's side has no such condition".into());
        }
        let url = |subject| Ok(self.district.place(subject)?.url);
        let at_backend = match &expect.at_backend {
            Some(Saved::All(_)) => json!("all"),
            Some(Saved::These(these)) => these.iter().map(|it| url(it.subject())).collect::<Result<_>>()?,
            None => json!([]),
        };
        let report = |meldung: &_| Ok(self.district.report(*meldung, 1)?.url);
        let sent = expect.sent.as_ref().map(|kinds| kinds.iter().map(report).collect::<Result<Value>>());
        let signs = (expect.shows.iter().map(|sign| (sign, true)))
            .chain(expect.hides.iter().map(|sign| (sign, false)));
        let step = json!({
            "do": "expect",
            "answer": expect.answer.map(|answer| answer == Answer::Success),
            "atBackend": at_backend,
            "stored": expect.stored.iter().map(|it| url(it.subject())).collect::<Result<Value>>()?,
            "sent": sent.transpose()?,
            "signs": signs.collect::<BTreeMap<_, _>>(),
        });
        self.steps.push(step);
        Ok(())
    }

    /// The accepted snapshot's entries. Their data is left out, as Playwright's side compares it at every step.
    fn snapshot(&mut self, name: &str) -> Result {
        let file = wls_harness::snapshot::file_name(&self.scenario.full_name(), name);
        let text = std::fs::read_to_string(self.client.profile.folder.join("snapshots").join(file))?;
        let mut entries = json!({});
        for record in text.split("\n  /").skip(1) {
            let (url, fields) = record.split_once(":\n").ok_or("the snapshot has an entry without fields")?;
            let fields = fields.lines().map_while(|line| line.strip_prefix("    ")?.split_once(": "));
            for (field, value) in
                fields.filter(|(field, _)| ["contentType", "dirty", "status"].contains(field))
            {
                entries[format!("/{url}")][field] = serde_json::from_str(value)?;
            }
        }
        self.steps.push(json!({ "do": "snapshot", "entries": entries }));
        Ok(())
    }
}
