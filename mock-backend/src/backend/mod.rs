//! The services behind the gateway. Most operations only store and return a body; the few with logic have a file each.

mod broadcast;
mod cache;
mod data;
mod report;
mod state_file;
mod store;
mod teams;

use std::{collections::HashSet, path::Path, sync::Arc};

use jiff::Timestamp;
use parking_lot::Mutex;
pub use report::Report;
use serde_json::{Value, json};
use store::Store;

use crate::{
    Contract, Election, Operation, Params, Result, User,
    contract::{Refusal, WlsError},
    message::{Reply, Request},
};

pub(crate) struct Backend {
    contract: &'static Contract,
    election: Arc<Election>,
    store: Mutex<Store>,
    seeded: cache::Cache,
    /// The districts whose stage from the election file has been filled in.
    staged: Mutex<HashSet<String>>,
}

/// A service's answer, and what it did.
pub(crate) struct Served {
    pub reply: Reply,
    pub applied: bool,
    pub report: Option<Report>,
}

/// Why a service refuses: a WLS error code, and the cause for the journal.
struct Failure<'a>(&'a str, String);

impl From<crate::Error> for Failure<'_> {
    fn from(error: crate::Error) -> Self {
        Self(UNKNOWN, error.to_string())
    }
}

const FORBIDDEN: &str = "403";
const UNREADABLE: &str = "450";
const UNKNOWN: &str = "999";

pub(crate) fn error_reply(operation: &Operation, error: &WlsError) -> Reply {
    let WlsError { category, code, message, .. } = error;
    let status = operation.status_of(error);
    let service = operation.service_id();
    Reply::json(
        status,
        &json!({ "category": category, "code": code, "service": service, "message": message }),
    )
}

impl From<Reply> for Served {
    fn from(reply: Reply) -> Self {
        Self { reply, applied: false, report: None }
    }
}

impl Backend {
    pub fn new(contract: &'static Contract, election: Arc<Election>) -> Self {
        Self {
            contract,
            election,
            store: Mutex::default(),
            seeded: Default::default(),
            staged: Mutex::default(),
        }
    }

    pub fn keep_in(&self, path: &Path) -> Result<()> {
        *self.store.lock() = Store::persistent(path)?;
        Ok(())
    }

    pub fn reset(&self) -> Result<()> {
        let mut staged = self.staged.lock();
        self.store.lock().clear()?;
        staged.clear();
        Ok(())
    }

    pub fn serve(
        &self,
        request: &Request,
        operation: &'static Operation,
        params: &Params,
        user: &User,
        now: Timestamp,
    ) -> Served {
        let served = self.admit(request, operation, params, user).and_then(|params| {
            self.fill_stage(&params)?;
            match operation.is_write() {
                true => self.write(request, operation, &params, user, now),
                false => Ok(self.read(request, operation, &params, user).into()),
            }
        });
        let served =
            served.unwrap_or_else(|Failure(code, cause)| self.refuse(operation, code).noting(cause).into());
        Served { reply: served.reply.genuine(), ..served }
    }

    fn refuse(&self, operation: &Operation, code: &str) -> Reply {
        match self.contract.error(operation, code) {
            _ if operation.is_report() && code == FORBIDDEN => Reply::empty(409),
            Some(error) => error_reply(operation, error),
            None => Reply::empty(400),
        }
    }

    /// Checks the parameters, and spells numbers in one way so that `01` and `1` name the same object.
    fn admit<'a>(
        &self,
        request: &Request,
        operation: &'static Operation,
        given: &'a Params,
        user: &User,
    ) -> Result<std::borrow::Cow<'a, Params>, Failure<'static>> {
        let mut params = std::borrow::Cow::Borrowed(given);
        for (name, text) in given.iter().filter(|(name, _)| self.contract.is_typed(name)) {
            match self.contract.typed_param(name, text) {
                Value::Null => return Err(Failure(UNKNOWN, format!("`{text}` is no valid {name}"))),
                Value::Number(number) if number.to_string() != text => {
                    _ = params.to_mut().set(name, number.to_string())
                }
                _ => {}
            }
        }
        check_access(operation, &params, user)?;
        let no_register =
            operation.service == "briefwahl" && params.get("waehlerverzeichnisNummer") == Some("0");
        let blank = params.iter().find(|(_, text)| text.trim().is_empty()).map(|(name, _)| name);
        let is_older_path =
            !operation.older_paths.is_empty() && !given.is_empty() && request.head.uri.query().is_none();
        let absent = operation.query.iter().find(|name| !is_older_path && params.get(name).is_none());
        match (blank.or(absent.map(String::as_str)), operation.incomplete.as_deref()) {
            (Some(name), Some(code)) => Err(Failure(code, format!("{name} is blank"))),
            (None, Some(code)) if no_register => Err(Failure(code, "the register's number is 0".into())),
            _ => Ok(params),
        }
    }

    fn read(&self, request: &Request, operation: &'static Operation, params: &Params, user: &User) -> Reply {
        if operation.resource == "logouturl" {
            return Reply::json(200, &json!({ "url": request.origin() + crate::gateway::AUTH_LOGOUT }));
        }
        let Some(body) = self.current(operation, params, Some(user)) else {
            return match &operation.empty {
                Some(empty) => match (&empty.code, &empty.body) {
                    (Some(code), _) => self.refuse(operation, code),
                    (None, Some(body)) => Reply::json(empty.status, body),
                    (None, None) => Reply::empty(empty.status),
                },
                None => Reply::empty(204),
            };
        };
        // A PDF is kept as text, with one character for each byte.
        let body = match &*operation.content_type {
            "application/pdf" => {
                String::from_utf8_lossy(&body).chars().map(|character| character as u8).collect()
            }
            _ => body,
        };
        let reply = Reply::new(operation.status, &operation.content_type, body);
        match &operation.attachment {
            Some(name) => {
                let name = params
                    .iter()
                    .fold(name.clone(), |name, (key, value)| name.replace(&format!("{{{key}}}"), value));
                reply.with(http::header::CONTENT_DISPOSITION, &format!("attachment; filename={name}"))
            }
            None => reply,
        }
    }

    fn write(
        &self,
        request: &Request,
        operation: &'static Operation,
        params: &Params,
        user: &User,
        now: Timestamp,
    ) -> Result<Served, Failure<'static>> {
        let mut reply = Reply::empty(operation.status);
        match operation.resource.as_str() {
            _ if operation.is_report() => return self.send_report(request, operation, params, user, now),
            "messageread" => self.confirm_message(operation, params, user)?,
            "inbearbeitung" => self.reopen(params)?,
            _ if operation.request.is_some() => {
                reply.notes = self.save(&request.body, operation, params, user)?
            }
            // A heartbeat or a logout: the server takes the time.
            _ => self.store.lock().put(
                operation.url(params),
                json!({ "uhrzeit": self.election.wall_clock(now) }).to_string(),
            )?,
        }
        Ok(Served { reply, applied: true, report: None })
    }

    /// Stores a body, and says where it departs from its schema.
    fn save(
        &self,
        body: &[u8],
        operation: &'static Operation,
        params: &Params,
        user: &User,
    ) -> Result<Vec<String>, Failure<'static>> {
        let body: Value = serde_json::from_slice(body)
            .map_err(|cause| Failure(UNREADABLE, format!("the body is not JSON: {cause}")))?;
        let mut notes = self.contract.departures(operation, &body);
        let bound = self.contract.accept(operation, body).map_err(|refusal| match refusal {
            Refusal::Unreadable(cause) => Failure(UNREADABLE, cause),
            Refusal::Incomplete(cause) => {
                Failure(operation.incomplete.as_deref().unwrap_or(UNREADABLE), cause)
            }
        })?;
        let mut params = std::borrow::Cow::Borrowed(params);
        for (name, pointer) in &operation.keyed_by {
            if let Some(key) = pointer
                .resolve(&bound)
                .ok()
                .and_then(Value::as_str)
                .filter(|key| params.get(name) != Some(key))
            {
                notes.push(format!("stored under the body's {name}, which differs from the path's"));
                params.to_mut().set(name, key);
                check_access(operation, &params, user)?;
            }
        }
        let stored = self.contract.stored_form(operation, &params, bound);
        let (url, body) =
            (self.url_of(&operation.resource, &params), data::encode(stored, operation.keeps.is_none()));
        self.store.lock().put(url, body)?;
        Ok(notes)
    }

    /// Where a resource is stored: at the URL that reads it.
    fn url_of(&self, resource: &str, params: &Params) -> String {
        let resource = self.contract.resources().iter().find(|other| other.name == resource);
        let operation = resource.and_then(|resource| resource.read.or(resource.write));
        operation.map(|operation| operation.url(params)).unwrap_or_default()
    }
}

fn check_access(operation: &Operation, params: &Params, user: &User) -> Result<(), Failure<'static>> {
    let districts = ["wahlbezirkID", "hauptwahlbezirkID"].into_iter().filter_map(|name| params.get(name));
    let mut foreign =
        districts.filter(|id| !operation.any_district && !id.trim().is_empty() && !user.owns(id));
    let other_team = params.get("teamID").filter(|team| operation.own_team && *team != user.team);
    match foreign.next().or(other_team) {
        Some(id) => Err(Failure(FORBIDDEN, format!("`{id}` does not belong to {}", user.name))),
        None => Ok(()),
    }
}
