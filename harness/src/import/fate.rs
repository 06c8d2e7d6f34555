//! What became of a request, in the terms of the mock's fault effects.

use jiff::SignedDuration;
use wls_mock::{Contract, Operation, Strategy};

use super::recording::{Content, Request};

/// A quicker answer is not worth a rule.
const SLOW: SignedDuration = SignedDuration::from_secs(2);
/// A request that ends without an answer after this long was given up.
const HUNG: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Answered,
    Duplicated,
    /// The browser knew that it had no line.
    Disconnected,
    Reset,
    Hung,
    ReplyLost,
    Cut,
    Garbled,
    Portal,
    SessionExpired,
    Status(u16),
    Gateway(u16),
    WlsError(&'static str),
}

/// A fate, and the whole seconds that it was slow in coming.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub fate: Fate,
    pub delay: i64,
}

impl Ending {
    /// For a request that went to the network. None if that tells nothing of the line.
    pub fn on_the_line(request: &Request, operation: &'static Operation) -> Option<Self> {
        let fate = match (request.status, &request.content) {
            (None, _) if request.applied > 0 => Fate::ReplyLost,
            (None, _) if request.error.contains("INTERNET_DISCONNECTED") => Fate::Disconnected,
            (None, _) if request.took >= HUNG => return Some(Self { fate: Fate::Hung, delay: 0 }),
            // The page has gone, or no longer wants it.
            (None, _) if request.error.contains("ERR_ABORTED") => return None,
            (None, _) => Fate::Reset,
            (Some(200..300), Content::Cut) => Fate::Cut,
            (Some(200..300), Content::Garbled) => Fate::Garbled,
            (Some(200..300), Content::Html) if !operation.content_type.contains("html") => Fate::Portal,
            (Some(200..300), _) if request.applied > 1 => Fate::Duplicated,
            (Some(200..300 | 304), _) => Fate::Answered,
            (Some(404), _) if !operation.is_write() => Fate::Answered,
            (Some(300..400), _) if !leads_to_login(&request.location) => Fate::Portal,
            (Some(300..400 | 401), _) => Fate::SessionExpired,
            (Some(status @ 400..600), content) => refusal(status, content, operation),
            (Some(_), _) => return None,
        };
        let delay = if request.took >= SLOW { request.took.as_secs_f64().round() as i64 } else { 0 };
        Some(Self { fate, delay })
    }

    /// For a worker's answer whose own request was not recorded. It hides failures, and makes up statuses.
    pub fn as_the_worker_tells(request: &Request, operation: &'static Operation) -> Option<Self> {
        let ending = Self::on_the_line(request, operation)?;
        let is_passed_on = operation.strategy == Strategy::OnlineOnly || operation.is_report();
        match ending.fate {
            Fate::Answered if !is_passed_on || request.status == Some(404) => None,
            Fate::Status(500..) => Some(Self { fate: Fate::Reset, ..ending }),
            Fate::Status(_) => None,
            _ => Some(ending),
        }
    }

    pub fn is_plain(self) -> bool {
        self == Self { fate: Fate::Answered, delay: 0 }
    }

    /// A rule's `latency`, and its `effect`.
    pub fn as_rule(self) -> (Option<String>, String) {
        let delay = (self.delay > 0).then(|| format!("{:#}", SignedDuration::from_secs(self.delay)));
        let effect = match (self.fate, &delay) {
            (Fate::Answered, Some(delay)) => return (None, format!("{{ delay: {delay} }}")),
            (Fate::Answered, None) => "pass".into(),
            (Fate::Duplicated, _) => "duplicate".into(),
            (Fate::Disconnected | Fate::Reset, _) => "reset".into(),
            (Fate::Hung, _) => "hang".into(),
            (Fate::ReplyLost, _) => "lose-reply".into(),
            (Fate::Cut, _) => "cut-body".into(),
            (Fate::Garbled, _) => "garble-body".into(),
            (Fate::Portal, _) => "captive-portal".into(),
            (Fate::SessionExpired, _) => "expire-session".into(),
            (Fate::Status(status), _) => format!("{{ status: {status} }}"),
            (Fate::Gateway(status), _) => format!("{{ gateway: {status} }}"),
            (Fate::WlsError(code), _) => format!("{{ wls-error: \"{code}\" }}"),
        };
        (delay, effect)
    }
}

/// The journal does not say where a redirect led, and the mock has no other.
fn leads_to_login(location: &str) -> bool {
    location.is_empty() || is_about_login(location)
}

pub fn is_about_login(url: &str) -> bool {
    crate::pattern!(r"(?i)^[^?]*(login|logout|oauth2|/auth/|/sso\b)").is_match(url)
}

/// The code is the contract's own text, so nothing of the recording gets into the scenario.
fn refusal(status: u16, content: &Content, operation: &'static Operation) -> Fate {
    let Content::Error(code) = content else { return Fate::Status(status) };
    match Contract::builtin().error(operation, code) {
        Some(error) if error.status == status || operation.is_report() => Fate::WlsError(&error.code),
        _ if (502..=504).contains(&status) => Fate::Gateway(status),
        _ => Fate::Status(status),
    }
}
