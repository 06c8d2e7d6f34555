//! The gateway and the login behind it: sessions, the CSRF token, and the pages of both.

mod pages;
mod sessions;

use std::sync::Arc;

use http::{HeaderMap, Method, header};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::json;
use sessions::Sessions;
use url::form_urlencoded;

use crate::{
    Election, User,
    builder::PageFilter,
    message::{HTML, Reply, Request, TEXT},
};

pub(crate) const LOGIN: &str = "/login";
/// Stands in for `/logout` on the auth service's own origin.
pub(crate) const AUTH_LOGOUT: &str = "/auth/logout";
const AUTHORIZE: &str = "/oauth2/authorization/sso";

const SESSION: &str = "SESSION";
const XSRF: &str = "XSRF-TOKEN";
/// The page first asked for, kept until the login is done.
const RETURN_TO: &str = "RETURN-TO";

pub(crate) struct Gateway {
    election: Arc<Election>,
    /// With `--as`, everyone is this user.
    everyone: Option<Arc<User>>,
    timeout: SignedDuration,
    page_filter: Option<PageFilter>,
    sessions: Mutex<Sessions>,
}

fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines =
        headers.get_all(header::COOKIE).iter().filter_map(|line| std::str::from_utf8(line.as_bytes()).ok());
    lines.flat_map(|line| line.split(';')).find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

fn expired(name: &str) -> String {
    format!("{name}=; Path=/; Max-Age=0")
}

/// What the gateway answers for a service that fails without a WLS error of its own.
pub(crate) fn failure(status: u16) -> Reply {
    let body = json!({ "category": "T", "code": "000", "service": "WLS-API-GATEWAY", "message": "Internal Server Error" });
    Reply::json(status, &body)
}

impl Gateway {
    pub fn new(
        election: Arc<Election>,
        everyone: Option<Arc<User>>,
        timeout: SignedDuration,
        page_filter: Option<PageFilter>,
    ) -> Self {
        Self { election, everyone, timeout, page_filter, sessions: Mutex::default() }
    }

    pub fn user(&self, headers: &HeaderMap, now: Timestamp) -> Option<Arc<User>> {
        self.everyone
            .clone()
            .or_else(|| self.sessions.lock().user(cookie(headers, SESSION)?, now, self.timeout))
    }

    pub fn latest_user(&self) -> Option<Arc<User>> {
        self.everyone.clone().or_else(|| self.sessions.lock().latest_user.clone())
    }

    /// The Set-Cookie values of a new session.
    pub fn open_session(&self, user: Arc<User>, now: Timestamp) -> Vec<String> {
        let session = self.sessions.lock().open(user, now, self.timeout);
        vec![
            format!("{SESSION}={session}; Path=/; HttpOnly; SameSite=Lax"),
            format!("{XSRF}={}; Path=/; SameSite=Lax", sessions::token()),
        ]
    }

    pub fn end_session(&self, request: &Request) {
        if let Some(token) = cookie(&request.head.headers, SESSION) {
            self.sessions.lock().close(token);
        }
    }

    pub fn end_all_sessions(&self) {
        self.sessions.lock().close_all();
    }

    pub fn reset(&self) {
        *self.sessions.lock() = Sessions::default();
    }

    /// The gateway's own answer, or nothing if the request may pass.
    pub fn intercept(&self, request: &Request, now: Timestamp) -> Option<Reply> {
        let (method, path) = (&request.head.method, request.path());
        if method == Method::POST && path == LOGIN {
            return Some(self.log_in(request, now));
        }
        if !method.is_safe() && self.everyone.is_none() {
            let expected = cookie(&request.head.headers, XSRF).filter(|token| !token.is_empty());
            if expected.is_none() || request.header("x-xsrf-token") != expected {
                return Some(
                    Reply::new(403, TEXT, "Invalid CSRF Token")
                        .noting("X-XSRF-TOKEN does not repeat the cookie"),
                );
            }
        }
        match path {
            AUTHORIZE => return Some(Reply::redirect(LOGIN)),
            LOGIN => return Some(self.page(request, pages::login(None))),
            "/logout" if method == Method::POST => {
                self.end_session(request);
                return Some(Reply::empty(200).with(header::SET_COOKIE, &expired(SESSION)).genuine());
            }
            "/logout" | AUTH_LOGOUT => return Some(Reply::empty(200).genuine()),
            "/actuator/health" => return Some(Reply::json(200, &json!({ "status": "UP" })).genuine()),
            "/actuator/info" | "/actuator/metrics" => return Some(Reply::json(200, &json!({})).genuine()),
            _ if request.is_api() && path.ends_with("/actuator/info") => {
                return Some(Reply::json(200, &json!({})).genuine());
            }
            _ if request.is_api() && method == Method::OPTIONS => return Some(Reply::empty(200)),
            _ => {}
        }
        if request.user.is_none() {
            // Chromium fetches a module worker without cookies, so scripts and other assets stay open.
            let is_page = request.is_navigation() || path.ends_with('/') || path.ends_with(".html");
            return (request.is_api() || (is_page && !path.starts_with("/public/")))
                .then(|| self.to_login(request));
        }
        if let Some(token) = cookie(&request.head.headers, SESSION) {
            self.sessions.lock().touch(token, now);
        }
        None
    }

    pub fn to_login(&self, request: &Request) -> Reply {
        let redirect = Reply::redirect(AUTHORIZE);
        if request.is_api() || !request.is_navigation() {
            return redirect;
        }
        let page: String = form_urlencoded::byte_serialize(request.url().as_bytes()).collect();
        redirect.with(header::SET_COOKIE, &format!("{RETURN_TO}={page}; Path=/; HttpOnly; SameSite=Lax"))
    }

    pub fn captive_portal(&self, request: &Request) -> Reply {
        self.page(request, pages::captive_portal())
    }

    fn page(&self, request: &Request, html: String) -> Reply {
        match &self.page_filter {
            Some(filter) if request.is_navigation() => Reply::new(200, HTML, filter(html)),
            _ => Reply::new(200, HTML, html),
        }
    }

    fn log_in(&self, request: &Request, now: Timestamp) -> Reply {
        let field =
            |name| form_urlencoded::parse(&request.body).find(|(key, _)| key == name).unwrap_or_default().1;
        let user = match self.authenticate(&field("username"), &field("password"), now) {
            Ok(user) => user,
            Err(problem) => return self.page(request, pages::login(Some(problem))).noting(problem),
        };
        let saved = cookie(&request.head.headers, RETURN_TO).unwrap_or_default();
        let page = percent_encoding::percent_decode_str(saved).decode_utf8_lossy();
        let is_local = page.starts_with('/') && !page.starts_with("//") && !page.contains(['\\', '\t']);
        let cookies = self.open_session(user, now).into_iter().chain([expired(RETURN_TO)]);
        cookies.fold(Reply::redirect(if is_local { &page } else { "/" }), |reply, cookie| {
            reply.with(header::SET_COOKIE, &cookie)
        })
    }

    fn authenticate(&self, name: &str, password: &str, now: Timestamp) -> Result<Arc<User>, &'static str> {
        const WRONG: &str = "Benutzername oder Passwort ist falsch.";
        let user = self.election.shared_user(name).map_err(|_| WRONG)?;
        let mut sessions = self.sessions.lock();
        if sessions.is_locked(user, now) {
            return Err("Zu viele Fehlversuche. Die Anmeldung ist für zehn Minuten gesperrt.");
        }
        if user.password.as_ref().is_some_and(|expected| expected != password) {
            sessions.count_failure(user, now);
            return Err(WRONG);
        }
        if !self.election.allows_login_at(now) {
            return Err("Zu dieser Zeit ist keine Anmeldung möglich.");
        }
        Ok(user.clone())
    }
}

/// Whether a real gateway answers this path itself, rather than from the client's files.
pub(crate) fn owns(path: &str) -> bool {
    matches!(path.split('/').nth(1), Some("login" | "logout" | "auth" | "oauth2" | "actuator"))
}
