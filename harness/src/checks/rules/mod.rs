//! Every requirement, each stated beside the function that checks it.

mod delivery;
mod endurance;
mod evening;
mod hazards;
mod init;
mod integrity;
mod occasions;
mod read;
mod store;
mod sync;
mod write;

use super::{
    Class, Requirement,
    analysis::{Analysis, Read, Save},
    tally::{At, Tally},
};

/// In the order of the report.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [
        store::RULES,
        read::RULES,
        write::RULES,
        init::RULES,
        sync::RULES,
        evening::RULES,
        delivery::RULES,
        integrity::RULES,
        endurance::RULES,
        hazards::RULES,
    ]
    .into_iter()
    .flatten()
}

type Text = &'static str;
type Check = fn(&Analysis, &mut Tally);

pub struct Rule {
    pub requirement: Requirement,
    check: Check,
    reads_store: bool,
}

impl Rule {
    const fn new(class: Class, id: Text, section: Text, english: Text, german: Text, check: Check) -> Self {
        Self { requirement: Requirement { id, class, section, english, german }, check, reads_store: false }
    }

    const fn concept(id: Text, section: Text, english: Text, german: Text, check: Check) -> Self {
        Self::new(Class::Concept, id, section, english, german, check)
    }

    const fn safety(id: Text, english: Text, german: Text, check: Check) -> Self {
        Self::new(Class::Safety, id, "", english, german, check)
    }

    const fn hazard(id: Text, english: Text, german: Text, check: Check) -> Self {
        Self::new(Class::Hazard, id, "", english, german, check)
    }

    /// Such a rule is not judged where the profile fails to read the store.
    const fn reading_the_store(self) -> Self {
        Self { reads_store: true, ..self }
    }

    pub fn check(&self, analysis: &Analysis, tally: &mut Tally) {
        match analysis.store.unreadable() {
            Some(reason) if self.reads_store && analysis.history.gap.is_none() => tally.doubt(reason),
            Some(_) if self.reads_store => {}
            _ => (self.check)(analysis, tally),
        }
    }
}

/// Shorthands for findings about the things that checks look at most.
impl Tally<'_> {
    fn about_save(&mut self, save: &Save, at: At, expected: String, seen: String) {
        self.found(save.level, at, Some(&save.request.url), expected, seen);
    }

    fn about_read(&mut self, read: &Read, expected: String, seen: String) {
        self.found(read.call.level(), At::Event(read.end()), Some(&read.call.request.url), expected, seen);
    }
}

/// A duration for a finding.
fn seconds(milliseconds: i64) -> String {
    format!("{} s", milliseconds / 1000)
}
