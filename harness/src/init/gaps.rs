//! What a draft lacks, and what that leaves unverified.

use std::collections::BTreeSet;

use wls_mock::Result;

use super::Draft;
use super::yaml::word;
use crate::history::Sign;
use crate::scenario::{self, Scenario};

impl Draft {
    /// A sentence for each.
    pub fn gaps(&self) -> Result<Vec<String>> {
        let mut gaps: Vec<_> =
            self.mishaps.iter().map(|reason| format!("A trial broke off: {reason}")).collect();
        let store_checks = "Every requirement that looks into the store is not verified";
        match &self.store {
            None => gaps.push(format!("store: nothing in IndexedDB or a cache is filed under a URL. {store_checks}.")),
            Some(found) if found.is_encoded => gaps.push(format!(
                "store.decode: the payloads seem to be encrypted or packed. {store_checks} until a script decodes them."
            )),
            Some(_) => {}
        }
        if self.views.ready().is_none() {
            gaps.push("ready: no element marks the end of the start, so steps may begin too early.".into());
        }
        if self.pace.resends_after.is_none() {
            gaps.push("timing: nothing was resent when the line returned, so the defaults stand.".into());
        }
        for (sign, consequence) in [
            (Sign::BackgroundSync, "sync.indicator is not verified"),
            (Sign::SyncProgress, "send.progress is not verified"),
            (Sign::Sent, "safe.send-honest goes by the requests alone"),
            (Sign::Error, "nothing checks that a failure is shown"),
        ] {
            if self.views.sign(sign).is_none() {
                gaps.push(format!("signs.{}: none was seen, so {consequence}.", word(&sign)));
            }
        }
        if !self.actions.contains_key("save-ergebnisse") {
            gaps.push(
                "actions.save-ergebnisse: no form was found, so safe.print-current is not verified.".into(),
            );
        }
        let suite = scenario::load_suite(&[], &self.client()?.election).unwrap_or_default();
        let needs = |scenario: &Scenario| {
            scenario.steps.iter().filter_map(|line| line.step.needed_action()).collect::<Vec<_>>()
        };
        let needed: BTreeSet<_> = suite.iter().flat_map(needs).collect();
        for action in needed.into_iter().filter(|action| !self.actions.contains_key(action)) {
            let stuck: Vec<_> = suite.iter().filter(|scenario| needs(scenario).contains(&action)).collect();
            let ids: BTreeSet<_> =
                stuck.iter().flat_map(|scenario| &scenario.verifies).map(String::as_str).collect();
            let (count, ids) = (stuck.len(), Vec::from_iter(ids).join(", "));
            gaps.push(format!(
                "actions.{action}: no button did it, so {count} scenarios break off. They verify {ids}."
            ));
        }
        Ok(gaps)
    }
}
