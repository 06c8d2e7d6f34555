//! A fault rule: which requests, when, and what happens to them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Delay, Effect, Hours, filter::Filter};
use crate::{Contract, Duration, Params, Result, contract::Verb, error::ensure, suggest, text_type::names};

names!(
    /// `api` is everything under /api/; `files` is the rest, the login pages included.
    Traffic, "traffic", { Api = "api", Files = "files", All = "all" }
);

/// Every condition that is given must hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    /// What the journal calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// One service, such as `wahlvorbereitung`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// One resource, such as `eroeffnungsuhrzeit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// `GET` or `POST`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Verb>,
    /// A district's number, a wahlbezirkID or a user's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub district: Option<String>,
    /// A wahlID, or a kind of election such as `OBW`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wahl: Option<String>,
    /// A ballot stack, such as `OBW_A`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stapel: Option<String>,
    /// Any other path or query parameters, such as `{ meldungsart: V1 }`.
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    /// What the path begins with, such as `/sw.js`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// `api`, `files` or `all`. The default is `api`, or `all` where a `path` is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Traffic>,
    /// Begins with the n-th matching request, and fires once unless `times` says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<u64>,
    /// Fires at most this often.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u64>,
    /// Fires on this share of the requests, from 0 to 1, as the seed decides.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "share")]
    pub probability: Option<f64>,
    /// Begins this long after the rule was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Duration>,
    /// Lasts this long.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub lasting: Option<Duration>,
    /// Begins again at this interval; needs `for`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Duration>,
    /// Holds at these times of day in the election's time zone, such as `18:00..18:30`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub between: Option<Hours>,
    /// A wait before the effect, fixed or a range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Delay>,
    /// What happens to the request.
    pub effect: Effect,
}

fn share<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let read = |value: serde_json::Value| {
        let share = value.as_f64().or_else(|| crate::typed::share(value.as_str()?));
        share.ok_or_else(|| {
            serde::de::Error::custom(format!("{value} is no probability; write it like 0.25 or 25%"))
        })
    };
    Option::deserialize(deserializer)?.map(read).transpose()
}

impl Rule {
    /// A rule for every API request; narrow it by setting fields.
    pub fn new(effect: Effect) -> Self {
        Self {
            name: None,
            service: None,
            resource: None,
            method: None,
            district: None,
            wahl: None,
            stapel: None,
            params: Params::new(),
            path: None,
            traffic: None,
            nth: None,
            times: None,
            probability: None,
            after: None,
            lasting: None,
            every: None,
            between: None,
            latency: None,
            effect,
        }
    }

    /// Reads a rule from YAML or JSON.
    pub fn parse(text: &str) -> Result<Self> {
        crate::yaml::parse(text, "rule")
    }
}

impl Contract {
    /// Refuses a rule that names something unknown or could never fire. Districts and elections are
    /// checked when it is added to a mock.
    pub fn check(&self, rule: &Rule) -> Result<()> {
        let filter = Filter::for_rule(self, rule)?;
        ensure!(rule.nth != Some(0), "nth: the first request is number 1");
        ensure!(rule.times != Some(0), "times: must be 1 or more");
        ensure!(
            rule.probability.is_none_or(|p| (0.0..=1.0).contains(&p)),
            "probability: must be from 0 to 1"
        );
        ensure!(rule.lasting.is_none_or(|length| length.as_millis() > 0), "for: must be 1ms or more");
        if let Some(every) = rule.every {
            ensure!(
                rule.lasting.is_some_and(|length| length < every),
                "every: needs a `for` that is shorter"
            );
        }
        match &rule.effect {
            Effect::Status(status) => {
                ensure!((200..600).contains(status), "effect.status: must be from 200 to 599");
            }
            Effect::Gateway(status) => {
                ensure!((502..=504).contains(status), "effect.gateway: must be 502, 503 or 504");
            }
            Effect::WlsError(code) => {
                let operations = self.operations().iter().filter(|operation| filter.covers(operation));
                let errors = operations.flat_map(|operation| self.errors_of(operation));
                let codes: std::collections::BTreeSet<_> = errors.map(|error| error.code.as_str()).collect();
                if !codes.contains(code.as_str()) {
                    return Err(suggest::unknown("error code", code, codes).within("effect.wls-error"));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
