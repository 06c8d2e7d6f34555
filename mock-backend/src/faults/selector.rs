//! Picks among the requests that are held.
//!
//! A selector repeats five of a rule's fields, as serde's `flatten` would let a misspelt one pass. Both are
//! matched by the same filter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Rule, Traffic};
use crate::contract::Verb;

/// Which held requests to release. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Selector {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Verb>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wahl: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stapel: Option<String>,
    /// Which of the matching requests.
    pub which: Which,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Which {
    #[default]
    All,
    Oldest,
    Newest,
    /// Counted from 1, in order of arrival.
    Nth(usize),
    /// By its number in the journal.
    Id(u64),
}

impl Selector {
    /// The same conditions as a rule, for [`crate::Contract::check`].
    pub fn as_rule(&self) -> Rule {
        let Self { service, resource, method, wahl, stapel, .. } = self.clone();
        Rule {
            service,
            resource,
            method,
            wahl,
            stapel,
            traffic: Some(Traffic::All),
            ..Rule::new(Effect::Hold)
        }
    }
}

impl Which {
    pub(super) fn pick(self, ids: Vec<u64>) -> Vec<u64> {
        let one = match self {
            Self::All => return ids,
            Self::Oldest => ids.first(),
            Self::Newest => ids.last(),
            Self::Nth(n) => n.checked_sub(1).and_then(|index| ids.get(index)),
            Self::Id(wanted) => ids.iter().find(|id| **id == wanted),
        };
        one.copied().into_iter().collect()
    }
}
