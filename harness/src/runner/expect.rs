//! The `expect` step: notes what was expected and what was seen.

use std::collections::BTreeSet;

use super::{Player, Result};
use crate::brief::Brief;
use crate::history::{Act, Meldung, What};
use crate::scenario::step::{Answer, Expect, Resource, Saved};

/// The end of a URL says enough, and keeps the message short.
fn short(url: &str) -> &str {
    url.split_once("/businessActions/").map_or(url, |(_, rest)| rest)
}

fn listed<'t>(names: impl IntoIterator<Item = &'t str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    if names.is_empty() { "nothing".into() } else { names.join(", ") }
}

impl Player<'_> {
    pub(super) async fn expect(&mut self, expect: &Expect) -> Result {
        self.begin(Act::Look, "").await?;
        if !self.recorder.undecoded().is_empty() {
            self.provide_page().await?;
        }
        self.expect_of_store(expect)?;
        self.expect_of_backend(expect)?;
        self.expect_of_page(expect).await?;
        if self.has_failed_expectation {
            self.photograph().await;
        }
        self.record_store().await
    }

    fn note(&mut self, met: bool, expected: String, seen: String) {
        self.has_failed_expectation |= !met;
        self.recorder.note(What::Expectation { met, expected, seen });
    }

    fn urls(&self, resources: &[Brief<Resource>]) -> Result<BTreeSet<String>> {
        resources.iter().map(|resource| Ok(self.district.place(resource.subject())?.url)).collect()
    }

    fn expect_of_store(&mut self, expect: &Expect) -> Result {
        let notebook = self.recorder.position.notebook;
        if expect.dirty.is_some() || !expect.stored.is_empty() || !expect.not_stored.is_empty() {
            self.require_store()?;
        }
        if let Some(resources) = &expect.dirty {
            let (wanted, mut dirty) = (self.urls(resources)?, self.dirty_urls(notebook));
            dirty.retain(|url| wanted.contains(url) || self.recorder.traffic.saved.contains_key(url));
            let [expected, seen] =
                [&wanted, &dirty].map(|urls| format!("dirty: {}", listed(urls.iter().map(|url| short(url)))));
            self.note(wanted == dirty, expected, seen);
        }
        for (resources, wanted) in [(&expect.stored, true), (&expect.not_stored, false)] {
            for url in self.urls(resources)? {
                let stored =
                    self.recorder.mirror(notebook).entries().any(|entry| entry.url.as_ref() == Some(&url));
                let [expected, seen] = [wanted, stored]
                    .map(|is| format!("{} entry for {}", if is { "an" } else { "no" }, short(&url)));
                self.note(stored == wanted, expected, seen);
            }
        }
        Ok(())
    }

    fn expect_of_backend(&mut self, expect: &Expect) -> Result {
        let there = match &expect.at_backend {
            Some(Saved::All(_)) => self.recorder.traffic.saved.keys().cloned().collect(),
            Some(Saved::These(resources)) => self.urls(resources)?,
            None => BTreeSet::new(),
        };
        for (urls, wanted) in [(there, true), (self.urls(&expect.not_at_backend)?, false)] {
            for url in urls {
                let (held, name) = (self.backend_value(&url), short(&url));
                let Some(saved) = self.recorder.traffic.saved.get(&url).cloned() else {
                    self.note(!wanted, format!("a saved value of {name}"), "no step has saved it".into());
                    continue;
                };
                let expected = format!(
                    "the backend {} {saved} for {name}",
                    if wanted { "holds" } else { "does not hold" }
                );
                self.note((held == saved) == wanted, expected, format!("it holds {held}"));
            }
        }
        if let Some(wanted) = &expect.sent {
            let sent = listed(
                Meldung::ALL
                    .iter()
                    .filter(|kind| self.recorder.traffic.reports.contains(kind.meldungsart()))
                    .map(|kind| kind.name()),
            );
            let wanted =
                listed(Meldung::ALL.iter().filter(|kind| wanted.contains(kind)).map(|kind| kind.name()));
            self.note(wanted == sent, format!("sent: {wanted}"), format!("sent: {sent}"));
        }
        Ok(())
    }

    async fn expect_of_page(&mut self, expect: &Expect) -> Result {
        if let Some(wanted) = expect.answer {
            let (answer, seen) = match self.recorder.traffic.last.and_then(|last| last.status) {
                None => (None, "the page has no answer".into()),
                Some(0) => (Some(Answer::Failure), "the request failed".into()),
                Some(status @ 200..=299) => (Some(Answer::Success), format!("status {status}")),
                Some(status) => (Some(Answer::Failure), format!("status {status}")),
            };
            let expected = if wanted == Answer::Success {
                "the page is told of a success"
            } else {
                "the page is told of a failure"
            };
            self.note(answer == Some(wanted), expected.into(), seen);
        }
        let known = self.client.profile.signs();
        for (signs, wanted) in [(&expect.shows, true), (&expect.hides, false)] {
            for (sign, selector) in signs.iter().filter_map(|sign| known.get_key_value(sign)) {
                let shown = self.shows(*sign);
                let [expected, seen] = [wanted, shown]
                    .map(|is| format!("{selector} is {}", if is { "shown" } else { "not shown" }));
                self.note(shown == wanted, expected, seen);
            }
        }
        if let Some(wanted) = &expect.text {
            let shown = self.in_page("text", ()).await?;
            let shown = self.recorder.secrets.scrub(shown.as_str().unwrap_or_default());
            self.note(
                shown.contains(wanted),
                format!("the page shows {wanted:?}"),
                format!("it shows \"{shown:.400}\""),
            );
        }
        Ok(())
    }
}
