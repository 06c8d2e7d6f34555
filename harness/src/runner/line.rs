//! The steps about the line and the backend.

use wls_mock::{Contract, Rule, Selector};

use super::{Player, Result};
use crate::history::{Act, Outcome, Payload, What};
use crate::profile::milliseconds;
use crate::scenario::step::{Belief, ChangeBackend, WaitFor};
use crate::stage::protocol::Kind;

impl Player<'_> {
    pub(super) async fn switch_network(
        &mut self,
        name: &str,
        belief: Option<Belief>,
        noticed: bool,
    ) -> Result {
        let network = name.trim().to_lowercase();
        let online = belief.map_or(network != "offline", |belief| belief == Belief::Online);
        let detail = format!("network: {network}");
        self.begin(
            Act::Line { network: network.clone(), browser_online: online, noticed },
            self.in_closing(&detail),
        )
        .await?;

        let realms = &self.stage.realms;
        let belief_changes = realms.conditions().online != online;
        realms.change_conditions(|conditions| conditions.online = online).await;
        self.stage.mock.set_network(&network)?;
        self.rest().await?;
        if belief_changes {
            for page in realms.of_kind(Kind::Page) {
                self.tell(page, "announceLine").await?;
            }
        }
        let facts = &self.recorder.history.client;
        let to_notice = if network == "online" { facts.notices_online } else { facts.notices_offline };
        self.network = network;
        if noticed { self.pass(to_notice).await } else { Ok(()) }
    }

    pub(super) async fn add_fault(&mut self, rule: &Rule) -> Result {
        let mut rule = self.district.rule(rule)?;
        let line = self.line.map_or(0, |line| line.number);
        let name = rule.name.get_or_insert_with(|| format!("the fault of line {line}")).clone();
        self.begin(Act::Fault { name: name.clone(), rule: serde_json::json!(rule) }, "").await?;
        self.faults.push((name, self.stage.mock.add_fault(rule)?));
        self.rest().await
    }

    pub(super) async fn clear_faults(&mut self) -> Result {
        self.begin(Act::ClearFaults, self.in_closing("clear the faults")).await?;
        for (name, id) in std::mem::take(&mut self.faults) {
            self.recorder.note(What::FaultFired { name, times: self.stage.mock.fired(id) });
        }
        self.stage.mock.clear_faults();
        self.rest().await
    }

    pub(super) async fn release(&mut self, selector: &Selector) -> Result {
        self.begin(Act::Release, self.in_closing("release what is held")).await?;
        self.stage.mock.release(selector);
        self.rest().await
    }

    pub(super) async fn wait_for_request(&mut self, request: &WaitFor) -> Result {
        let place = self.district.place(request.subject())?;
        let since = self.recorder.position.step;
        self.begin(Act::Wait { user_active: true }, "").await?;
        let method = request.method.map(|verb| http::Method::from(verb).to_string());
        let is_meant = |actual: &str, url: &str| {
            let resolved = Contract::builtin().resolve(actual, url);
            method.as_ref().is_none_or(|method| method == actual)
                && resolved.is_some_and(|(operation, params)| {
                    // The kind of Ergebnismeldung and a message's id are not for a step to say.
                    let unspoken = operation.is_report() || operation.has_parameter("nachrichtID");
                    operation.resource == place.resource.name
                        && (unspoken || operation.url(&params) == place.url)
                })
        };
        let facts = &self.recorder.history.client;
        let within = request.within.map_or(facts.notices_online + facts.patience, milliseconds);
        let has_come = async |player: &mut Self| {
            let mut arrivals = player.recorder.traffic.arrivals.iter();
            Ok(arrivals.any(|((url, method), step)| *step >= since && is_meant(method, url))
                || player
                    .stage
                    .mock
                    .parked()
                    .iter()
                    .any(|parked| is_meant(parked.method.as_str(), &parked.url)))
        };
        if !self.run_until(within, has_come).await? {
            self.conclude(Outcome::Unfinished);
        }
        Ok(())
    }

    pub(super) async fn change_backend(&mut self, change: &ChangeBackend) -> Result {
        let url = self.district.place(change.subject())?.url;
        self.begin(Act::ChangeBackend, "").await?;
        self.serial += 1;
        match &change.value {
            Some(value) => self.stage.mock.store(&url, value.clone())?,
            None => self.stage.mock.revise(&url, self.serial)?,
        }
        self.recorder.note(What::BackendChanged { value: self.backend_value(&url), url });
        self.rest().await
    }

    pub(super) fn backend_value(&self, url: &str) -> Payload {
        self.recorder
            .secrets
            .scrub_payload(Payload::from_value(self.stage.mock.stored(url).unwrap_or_default()))
    }

    pub(super) async fn broadcast(&mut self, text: &str) -> Result {
        self.begin(Act::ChangeBackend, "").await?;
        Ok(self.stage.mock.broadcast(&self.district.user.name, text)?)
    }

    pub(super) async fn expire_session(&mut self) -> Result {
        self.begin(Act::ExpireSession, "").await?;
        self.stage.mock.expire_sessions();
        Ok(())
    }
}
