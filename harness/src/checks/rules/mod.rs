//! Every requirement, each stated beside the function that checks it.

mod delivery;
mod endurance;
mod evening;
mod hazards;
mod init;
mod integrity;
mod read;
mod store;
mod sync;
mod write;

use super::{Class, Requirement};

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

pub struct Rule {
    pub requirement: Requirement,
}

impl Rule {
    const fn concept(id: Text, section: Text, english: Text, german: Text) -> Self {
        Self { requirement: Requirement { id, class: Class::Concept, section, english, german } }
    }

    const fn safety(id: Text, english: Text, german: Text) -> Self {
        Self { requirement: Requirement { id, class: Class::Safety, section: "", english, german } }
    }

    const fn hazard(id: Text, english: Text, german: Text) -> Self {
        Self { requirement: Requirement { id, class: Class::Hazard, section: "", english, german } }
    }
}
