//! What the acceptance record says, in either language.

use std::collections::BTreeMap;

use super::local;
use crate::checks::{Class, Verdict};
use crate::history::Level;
use crate::report::problem::NO_WORKER;
use crate::report::summary::Group;
use crate::report::text::{self, key};
use crate::report::{Headline, Lang, Options, RequirementResult, ScenarioResult, Shift, Summary, Trend};

/// About as many fit on the first sheet, below the headline verdicts.
const ITEMS_ON_FIRST_PAGE: usize = 12;
const LONGEST_SEEN: usize = 160;

pub struct Record<'a> {
    pub summary: &'a Summary,
    pub lang: Lang,
    /// The baseline's client and date, and what changed since.
    pub since: Option<(String, Vec<Shift>)>,
}

/// A verdict as the page shows it: by sign and word as well as by colour.
pub struct Badge {
    pub class: &'static str,
    pub word: String,
}

/// Something that stands on the first page, with the scenarios that show it.
pub struct Item<'a> {
    pub subject: &'a str,
    pub meaning: String,
    /// For a failure, what its first scenario showed.
    pub seen: Option<String>,
    pub badge: Badge,
    pub reason: Option<&'a str>,
    /// Further subjects that fall short for the same reason.
    pub also: Vec<&'a str>,
    pub scenarios: Vec<usize>,
}

pub struct Section<'a> {
    pub heading: &'static str,
    pub results: Vec<&'a RequirementResult>,
}

impl Badge {
    pub fn new(verdict: Verdict, expected: bool, lang: Lang) -> Self {
        let german = match verdict {
            Verdict::Passed => "bestanden",
            Verdict::Failed => "nicht bestanden",
            Verdict::NotVerified => "nicht nachgewiesen",
            Verdict::Observed => "beobachtet",
            Verdict::NotObserved => "nicht beobachtet",
        };
        let suffix = if expected { lang.pick(", known", ", bekannt") } else { "" };
        Self { class: key(verdict), word: lang.pick(text::words(verdict), german.to_owned()) + suffix }
    }
}

impl<'a> Record<'a> {
    pub fn new(summary: &'a Summary, options: &Options) -> Self {
        let lang = options.lang;
        let since = options.baseline.as_ref().map(|baseline| {
            (format!("{}, {}", baseline.run.client, date(&baseline.run.date, lang)), baseline.shifts(summary))
        });
        Self { summary, lang, since }
    }

    pub fn say(&self, english: &'static str, german: &'static str) -> &'static str {
        self.lang.pick(english, german)
    }

    pub fn badge(&self, verdict: &Verdict, expected: &bool) -> Badge {
        Badge::new(*verdict, *expected, self.lang)
    }

    pub fn date(&self) -> String {
        date(&self.summary.run.date, self.lang)
    }

    /// Ties each printed page to its run. It stands in a style sheet, so only harmless characters stay.
    pub fn footer(&self) -> String {
        let digest = self.summary.run.client_digest.as_deref().unwrap_or_default();
        let footer = format!("{}  {digest:.16}", self.date());
        footer.chars().filter(|c| c.is_ascii_alphanumeric() || " .:,-".contains(*c)).collect()
    }

    pub fn class_name(&self, class: &Class) -> &'static str {
        match class {
            Class::Concept => self.say("Offline concept", "Offlinekonzept"),
            Class::Safety => self.say("Safety of the data", "Schutz vor Datenverlust"),
            Class::Hazard => self.say("Hazards", "Risiken"),
        }
    }

    pub fn plain_words(&self, headline: &Headline) -> &'static str {
        match (headline.class, headline.verdict) {
            (Class::Concept, Verdict::Passed) => self.say(
                "The client does what the offline concept asks of it.",
                "Der Client verhält sich, wie es das Offlinekonzept verlangt.",
            ),
            (Class::Concept, Verdict::Failed) => {
                self.say("The client departs from the offline concept.", "Der Client weicht vom Offlinekonzept ab.")
            }
            (_, Verdict::Passed) => self.say(
                "Apart from any hazards listed here, no test lost an entry or reported one wrongly.",
                "Von hier genannten Risiken abgesehen, ging in keinem Test eine Eingabe verloren oder wurde falsch gemeldet.",
            ),
            (_, Verdict::Failed) => self.say(
                "Entries can be lost, held up or reported wrongly.",
                "Eingaben können verloren gehen, hängen bleiben oder falsch gemeldet werden.",
            ),
            _ => self.say(
                "No requirement failed, but this run does not prove them all.",
                "Keine Anforderung ist verletzt, aber dieser Lauf weist nicht alle nach.",
            ),
        }
    }

    /// `26 passed · 2 failed`, leaving out what is nil.
    pub fn tally(&self, passed: usize, failed: usize, not_verified: usize) -> String {
        let counts =
            [(passed, Verdict::Passed), (failed, Verdict::Failed), (not_verified, Verdict::NotVerified)];
        let parts = counts.iter().filter(|(number, verdict)| *number > 0 || *verdict == Verdict::Passed);
        parts
            .map(|(number, verdict)| {
                format!("{number} {}", self.badge(verdict, &false).word).replace(' ', "\u{a0}")
            })
            .collect::<Vec<_>>()
            .join(" · ")
    }

    pub fn scenario_tally(&self) -> String {
        let count = |verdict| self.summary.count(verdict);
        self.tally(count(Verdict::Passed), count(Verdict::Failed), count(Verdict::NotVerified))
    }

    /// The unexpected problems with this verdict.
    pub fn items(&self, verdict: Verdict) -> Vec<Item<'a>> {
        let mut groups = self.summary.groups(verdict);
        if self.summary.no_worker().is_some() {
            groups.retain(|group| group[0].1.subject == NO_WORKER);
        }
        let item = |group: Group<'a>| {
            let mut scenarios: Vec<_> = group.iter().map(|(scenario, _)| self.index_of(scenario)).collect();
            scenarios.dedup();
            let problem = group[0].1;
            let (meaning, badge) = (problem.meaning(self.lang), self.badge(&verdict, &false));
            let seen = (verdict == Verdict::Failed).then(|| text::shorten(&problem.seen, LONGEST_SEEN));
            Item {
                subject: &problem.subject,
                meaning,
                seen,
                badge,
                reason: None,
                also: Vec::new(),
                scenarios,
            }
        };
        groups.into_iter().map(item).collect()
    }

    pub fn shortfalls(&self) -> Vec<Item<'a>> {
        let mut items = BTreeMap::new();
        for (scenario, problem, reason) in self.summary.shortfalls() {
            let item = items.entry((key(problem.verdict), reason)).or_insert_with(|| Item {
                subject: &problem.subject,
                meaning: problem.meaning(self.lang),
                seen: None,
                badge: self.badge(&problem.verdict, &false),
                reason: Some(reason),
                also: Vec::new(),
                scenarios: Vec::new(),
            });
            if item.subject != problem.subject && !item.also.contains(&problem.subject.as_str()) {
                item.also.push(&problem.subject);
            }
            item.scenarios.push(self.index_of(scenario));
            item.scenarios.dedup();
        }
        items.into_values().collect()
    }

    pub fn hazards(&self) -> Vec<Item<'a>> {
        self.summary
            .observed_hazards()
            .map(|result| Item {
                subject: result.requirement.id,
                meaning: self.say(result.requirement.english, result.requirement.german).to_owned(),
                seen: None,
                badge: self.badge(&result.verdict, &false),
                reason: None,
                also: Vec::new(),
                scenarios: result.evidence.clone(),
            })
            .collect()
    }

    /// How many failures are told in full: shortfalls and hazards must stay on the first page.
    pub fn room_for_failures(&self) -> usize {
        let room = ITEMS_ON_FIRST_PAGE.saturating_sub(self.shortfalls().len() + self.hazards().len());
        // With what was seen, a failure is half as high again.
        (room * 2 / 3).max(1)
    }

    /// The requirements of a class, by the concept's headings.
    pub fn sections(&self, class: &Class) -> Vec<Section<'a>> {
        let mut sections: Vec<Section> = Vec::new();
        for result in self.summary.of_class(*class) {
            match sections.iter_mut().find(|section| section.heading == result.requirement.section) {
                Some(section) => section.results.push(result),
                None => sections.push(Section { heading: result.requirement.section, results: vec![result] }),
            }
        }
        sections
    }

    pub fn level(&self, level: &Option<Level>) -> &'static str {
        match level {
            Some(Level::Ui) => self.say("UI", "Oberfläche"),
            Some(Level::Request) => self.say("request", "Anfrage"),
            None => "–",
        }
    }

    pub fn trend(&self, trend: &Trend) -> &'static str {
        let german = match trend {
            Trend::Worse => "schlechter",
            Trend::Unknown => "offen",
            Trend::Better => "besser",
        };
        self.say(trend.word(), german)
    }

    /// With their indices, those that need attention first.
    pub fn listed(&self) -> Vec<(usize, &'a ScenarioResult)> {
        let mut listed: Vec<_> = self.summary.scenarios.iter().enumerate().collect();
        listed.sort_by_key(|(_, result)| {
            (
                result.unexcused() != Verdict::Failed,
                result.unexcused() == Verdict::Passed,
                result.problems.is_empty(),
            )
        });
        listed
    }

    /// What the list's search finds a scenario by, beyond its visible text.
    pub fn judged(&self, result: &ScenarioResult) -> String {
        let judged = result.judgements.iter().filter(|judgement| judgement.verdict != Verdict::NotVerified);
        let subjects = result.problems.iter().map(|problem| problem.subject.as_str());
        judged.map(|judgement| judgement.id.as_str()).chain(subjects).collect::<Vec<_>>().join(" ")
    }

    fn index_of(&self, scenario: &ScenarioResult) -> usize {
        self.summary.scenarios.iter().position(|other| std::ptr::eq(other, scenario)).unwrap_or_default()
    }
}

fn date(rfc_3339: &str, lang: Lang) -> String {
    let format = lang.pick("%-d %B %Y, %H:%M %Z", "%d.%m.%Y, %H:%M Uhr %Z");
    rfc_3339.parse().map_or_else(|_| rfc_3339.to_owned(), |time| local(time).strftime(format).to_string())
}
