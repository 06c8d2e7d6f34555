//! The steps that the user takes once logged in.

use serde_json::{Value, json};
use wls_mock::{Contract, Operation, Params};

use super::recipes::End;
use super::{Halt, Player, Result};
use crate::history::{Act, GapCause, Level, Outcome, Sign};
use crate::record::strategy_of;
use crate::scenario::Place;
use crate::scenario::step::{Report, Save, Wahl};

impl Player<'_> {
    pub(super) async fn logout(&mut self, wait: bool) -> Result {
        self.begin(Act::Logout, self.in_closing("logout")).await?;
        self.act("logout", &self.district.placeholders(0), End::Sync.unless(!wait)).await
    }

    pub(super) async fn sync(&mut self) -> Result {
        if self.client.profile.action("sync").is_none() {
            return Ok(());
        }
        self.begin(Act::Sync, self.in_closing("sync")).await?;
        self.act("sync", &self.district.placeholders(0), End::Sync).await
    }

    pub(super) async fn send(&mut self, report: &Report) -> Result {
        let (Place { url, placeholders, .. }, wahl_id) = self.report_place(report)?;
        self.begin(Act::Send { url, meldung: report.meldung, wahl_id }, "").await?;
        self.act(&report.meldung.send_action(), &placeholders, End::Sync.unless(!report.wait)).await
    }

    pub(super) async fn print(&mut self, report: &Report) -> Result {
        let (place, wahl_id) = self.report_place(report)?;
        self.begin(Act::Print { meldung: report.meldung, wahl_id }, "").await?;
        self.act(&report.meldung.print_action(), &place.placeholders, End::Sync.unless(!report.wait)).await
    }

    fn report_place(&self, report: &Report) -> Result<(Place, String)> {
        let place = self.district.report(report.meldung, report.wahl)?;
        let wahl_id = place.params.get("wahlID").unwrap_or_default().to_owned();
        Ok((place, wahl_id))
    }

    pub(super) async fn save_step(&mut self, save: &Save) -> Result {
        let body = if save.empty { Some(Value::Null) } else { save.value.clone() };
        self.save(&self.district.place(save.subject())?, body, save.level, save.wait, "").await
    }

    pub(super) async fn enter_results(&mut self, wahl: Wahl) -> Result {
        for place in self.district.results(wahl)? {
            self.save(&place, None, None, true, place.params.get("stapelart").unwrap_or(place.resource.name))
                .await?;
        }
        Ok(())
    }

    async fn save(
        &mut self,
        place: &Place,
        body: Option<Value>,
        level: Option<Level>,
        wait: bool,
        detail: &str,
    ) -> Result {
        let operation = place.write()?;
        self.serial += 1;
        let sample = self.client.election.sample(operation, &place.params, self.serial);
        let action = format!("save-{}", place.resource.name);
        let level = if body.is_some() { Level::Request } else { self.level(&action, place, level) };
        self.begin(Act::Save { url: place.url.clone(), level, typed: Vec::new() }, detail).await?;
        if level == Level::Request {
            return self.request(operation, &place.url, body.unwrap_or(sample), wait).await;
        }
        self.use_form(&action, &typed_values(&place.placeholders, &sample, self.serial), &place.url, wait)
            .await
    }

    pub(super) async fn read(&mut self, place: &Place, level: Option<Level>, wait: bool) -> Result {
        let action = format!("read-{}", place.resource.name);
        let level = self.level(&action, place, level);
        self.begin(Act::Read { url: place.url.clone(), level }, "").await?;
        match level {
            Level::Request => self.request(place.read()?, &place.url, Value::Null, wait).await,
            Level::Ui => self.act(&action, &place.placeholders, End::Requests.unless(!wait)).await,
        }
    }

    pub(super) async fn read_everything(&mut self) -> Result {
        for url in self.client.election.preload(self.district.user) {
            let (operation, _) =
                Contract::builtin().resolve("GET", &url).expect("the contract made this URL");
            self.begin(Act::Read { url: url.clone(), level: Level::Request }, &operation.resource).await?;
            self.request(operation, &url, Value::Null, true).await?;
        }
        Ok(())
    }

    /// The forms show only the user's own district.
    fn level(&self, action: &str, place: &Place, chosen: Option<Level>) -> Level {
        let is_own = place.placeholders.get("hauptwahlbezirkID") == Some(&self.district.user.wahlbezirk_id);
        let has_form = is_own && self.client.profile.action(action).is_some();
        if has_form { chosen.unwrap_or(Level::Ui) } else { Level::Request }
    }

    async fn use_form(&mut self, action: &str, values: &Params, url: &str, wait: bool) -> Result {
        self.act(action, values, End::Requests.unless(!wait)).await?;
        let step = self.recorder.position.step;
        let has_saved =
            async |player: &mut Self| Ok(player.recorder.traffic.last.is_some_and(|last| last.step == step));
        if self.recorder.history.steps[step].outcome == Outcome::Refused
            || self.run_until(self.patience(), has_saved).await?
        {
            return Ok(());
        }
        // On a good line, an error more likely means that the recipe typed something invalid.
        if self.shows(Sign::Error) && (self.network != "online" || !self.faults.is_empty()) {
            self.conclude(Outcome::Refused);
            return Ok(());
        }
        let file = &self.client.profile.source.file;
        Err(Halt(
            GapCause::Profile,
            format!("{file}: the action `{action}` made the page send nothing to {url}"),
        ))
    }

    /// A `fetch` from the client's page, with the headers that the application would send.
    async fn request(&mut self, operation: &Operation, url: &str, body: Value, wait: bool) -> Result {
        let method = operation.method.to_string();
        let seen = self.recorder.traffic.habits.get(&(operation.resource.clone(), method.clone()));
        let declared = || self.client.profile.headers.get(&strategy_of(operation.strategy));
        let given = seen
            .or_else(declared)
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.to_lowercase(), json!(value)));
        let mut headers: serde_json::Map<_, _> = given.collect();
        let body = (!body.is_null()).then(|| body.to_string());
        if body.is_some() {
            headers.entry("content-type").or_insert("application/json".into());
        }
        let url = self.client.profile.api.own(url);
        self.in_page("request", json!({ "method": method, "url": url, "headers": headers, "body": body }))
            .await?;
        self.rest().await?;
        self.await_end(End::Requests.unless(!wait)).await
    }
}

/// Adds what a recipe can type: the sample's time of day, and a count that stands out in a printout.
fn typed_values(placeholders: &Params, sample: &Value, serial: u64) -> Params {
    let text = sample.to_string();
    let time =
        crate::pattern!(r"T(\d\d:\d\d)").captures(&text).map_or("08:00".into(), |found| found[1].to_owned());
    placeholders.clone().with("time", time).with("count", (300 + 7 * serial).to_string())
}
