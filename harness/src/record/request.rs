//! A request in the history's terms, whichever witness saw it.

use std::collections::BTreeMap;

use wls_mock::Contract;

use super::Secrets;
use crate::history::{Payload, Request, Strategy, Target};
use crate::stage::protocol::TAG_HEADER;

pub fn strategy_of(strategy: wls_mock::Strategy) -> Strategy {
    match strategy {
        wls_mock::Strategy::OfflineFirst => Strategy::OfflineFirst,
        wls_mock::Strategy::OnlineFirst => Strategy::OnlineFirst,
        wls_mock::Strategy::OnlineOnly => Strategy::OnlineOnly,
        wls_mock::Strategy::Free => Strategy::Free,
    }
}

/// False for secrets, and for what the browser or the agent adds by itself.
fn is_the_clients_own(header: &str) -> bool {
    const OTHERS: [&str; 15] = [
        TAG_HEADER,
        "accept",
        "accept-encoding",
        "accept-language",
        "authorization",
        "connection",
        "content-length",
        "cookie",
        "host",
        "origin",
        "priority",
        "proxy-connection",
        "referer",
        "user-agent",
        "x-xsrf-token",
    ];
    !OTHERS.contains(&header) && !header.starts_with("sec-")
}

pub fn describe(
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    body: Payload,
    secrets: &Secrets,
) -> Request {
    let contract = Contract::builtin();
    let resolved = contract.resolve(&method, &url);
    let target = resolved.as_ref().map(|(operation, params)| Target {
        resource: operation.resource.clone(),
        strategy: strategy_of(operation.strategy),
        canonical: operation.url(params),
    });
    let read_back = resolved.and_then(|(operation, params)| {
        let Payload::Json(value) = &body else { return None };
        contract.resource(&operation.resource).ok()?.read.filter(|_| operation.is_write())?;
        Some(Payload::from_value(contract.read_back(operation, &params, value)))
    });
    let own = headers.into_iter().filter(|(name, _)| is_the_clients_own(name));
    let headers = own.map(|(name, value)| (name, secrets.scrub(&value))).collect();
    Request { method, url: secrets.scrub(&url), target, headers, body, read_back }
}
