//! Keeps other web pages and other machines away from the control API.

use http::request::Parts;
use url::{Host, Url};

use crate::message::header_text;

fn names_loopback(host: &str) -> bool {
    Url::parse(&format!("http://{host}")).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// Takes the same time wherever the first difference lies.
fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// The status and reason of a refusal. `is_local` says that the connection came in on a loopback address.
pub(super) fn check(head: &Parts, token: Option<&str>, is_local: bool) -> Result<(), (u16, &'static str)> {
    let header = |name| header_text(&head.headers, name);
    let host = header("host").unwrap_or_default();
    let is_own_origin = head.headers.get("origin").is_none_or(|origin| origin == &format!("http://{host}"));
    if !is_own_origin || matches!(header("sec-fetch-site"), Some("cross-site" | "same-site")) {
        return Err((403, "pages from other origins may not use the control API"));
    }
    let given = header("authorization").and_then(|value| value.strip_prefix("Bearer "));
    match token {
        Some(token) if given.is_some_and(|given| same(given, token)) => Ok(()),
        Some(_) => Err((401, "the control API needs the header `Authorization: Bearer TOKEN`")),
        None if !is_local => {
            Err((403, "off loopback the control API needs a token; start the mock with one"))
        }
        // A foreign name that resolves to loopback is how DNS rebinding gets in.
        None if !names_loopback(host) => Err((403, "address the control API as localhost or 127.0.0.1")),
        None => Ok(()),
    }
}

#[test]
fn off_loopback_a_token_is_needed_whatever_the_host_header_says() {
    let (head, ()) = http::Request::builder().header("host", "localhost").body(()).unwrap().into_parts();
    assert!(check(&head, None, true).is_ok());
    assert!(check(&head, None, false).is_err());
}
