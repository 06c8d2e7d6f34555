//! Goes through the events, and says what the user did and what the line did.

use jiff::{SignedDuration, Timestamp};
use wls_mock::{Contract, Election, Error, Result, Stage, Strategy};

use super::cast::{Cast, NAMELESS, users_of};
use super::events::{Call, Event, What};
use super::fate::{Ending, Fate};
use super::outages::{Line, line_at};
use super::saves::Saves;
use super::script::{Action, Script};
use crate::history::Meldung;
use crate::scenario::draft::{Draft, Item, login_step, report_step};

/// Reads this soon after a page load are the application's own.
const STARTING_UP: SignedDuration = SignedDuration::from_secs(20);
/// The default for `notices-online`.
const NOTICING: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Session {
    /// The recording began after the login, or has not come to it yet.
    Unseen,
    /// The login form was sent; the next call tells by whom.
    Opening(Timestamp),
    Open,
    Expired,
    Closed,
}

struct Story<'a> {
    cast: &'a Cast<'a>,
    script: Script,
    saves: Saves,
    line: Line,
    session: Session,
    user: &'a str,
    earlier_users: Vec<&'a str>,
    loaded: Timestamp,
    called_since_load: bool,
    sends: bool,
}

pub fn tell(events: &[Event], cast: &Cast, election: &Election) -> Result<Draft> {
    let start = events[0].at;
    let mut story = Story {
        cast,
        script: Script::new(start, election.time_zone()),
        saves: Saves::default(),
        line: Line::Up,
        session: Session::Unseen,
        user: users_of(events).first().copied().unwrap_or(NAMELESS),
        earlier_users: Vec::new(),
        loaded: Timestamp::MIN,
        called_since_load: false,
        sends: false,
    };
    for (event, line) in events.iter().zip(line_at(events)) {
        story.script.pass_to(event.at);
        match &event.what {
            What::Login => story.session = Session::Opening(event.at),
            What::PageLoad => story.load(event.at),
            What::Call(call) => {
                if !story.follow_session(event, call) {
                    let users = users_of(events).join(", ");
                    return Err(Error::new(format!(
                        "several users work at once ({users}); pick one with --user"
                    )));
                }
                story.switch_line(event.at, line);
                story.call(event.at, call);
            }
        }
    }
    // What was counted before the recording began must be there for the report to be taken.
    Ok(Draft { stage: story.sends.then_some(Stage::Counted), ..story.script.finish() })
}

impl<'a> Story<'a> {
    fn load(&mut self, at: Timestamp) {
        match self.session {
            Session::Unseen | Session::Closed => self.session = Session::Opening(at),
            // Before the first call, this is the worker filling its cache.
            Session::Open | Session::Expired if self.called_since_load => {
                self.script.act(at, "reload".to_owned());
                (self.loaded, self.called_since_load) = (at, false);
            }
            _ => {}
        }
    }

    /// False if the call cannot be from the same notebook as those before it.
    fn follow_session(&mut self, event: &'a Event, call: &Call) -> bool {
        let fate = call.ending.map(|ending| ending.fate);
        // A client may resend what an earlier user has left.
        let is_leftover = call.operation.is_write() && self.saves.is_unsent(call);
        let user = event.user.as_deref().filter(|_| !is_leftover).unwrap_or(self.user);
        let login = login_step(&self.cast.user(user).name);
        match self.session {
            Session::Unseen => self.script.act_alone(event.at, login),
            Session::Opening(at) => self.script.act(at, login),
            _ if user != self.user
                && call.operation.resource != "user"
                && self.earlier_users.contains(&user) =>
            {
                return false;
            }
            _ if user != self.user => self.script.act(event.at, login),
            // The gateway has renewed it without a form.
            Session::Expired if fate == Some(Fate::Answered) => self.script.act(event.at, login),
            Session::Open if fate == Some(Fate::SessionExpired) => {
                self.script.act_alone(event.at, "expire-session".into());
                self.session = Session::Expired;
                return true;
            }
            _ => return true,
        }
        if user != self.user {
            self.earlier_users.push(std::mem::replace(&mut self.user, user));
        }
        if self.session != Session::Unseen {
            self.loaded = event.at;
        }
        self.session = Session::Open;
        self.follow_session(event, call)
    }

    fn switch_line(&mut self, at: Timestamp, line: Line) {
        let network = |line| match line {
            Line::Down(Fate::Disconnected) => "offline",
            Line::Down(Fate::Reset) => "offline, browser: online",
            Line::Down(Fate::Hung) => "dead",
            Line::Down(Fate::Portal) => "captive-portal",
            Line::Down(_) | Line::Up => "online",
        };
        let before = std::mem::replace(&mut self.line, line);
        if before == line {
            return;
        }
        if before != Line::Up && network(before) == "online" {
            self.script.act(at, "clear-faults".to_owned());
        } else if line == Line::Up {
            let unawaited = Some("network: { to: online, wait: false }".into());
            self.script.act(at, Action { lasts: NOTICING, unawaited, .."network: online".to_owned().into() });
        }
        if line != Line::Up && network(line) != network(before) {
            self.script.act(at, format!("network: {{ to: {}, wait: false }}", network(line)));
        }
        if let (Line::Down(fate), "online") = (line, network(line)) {
            let (_, effect) = Ending { fate, delay: 0 }.as_rule();
            self.script.act(at, format!("fault: {{ effect: {effect}, name: maybe }}"));
        }
    }

    fn call(&mut self, at: Timestamp, call: &Call) {
        self.called_since_load = true;
        let Some(item) = self.cast.item(call) else { return };
        let action = if self.session == Session::Closed { None } else { self.action(at, call, &item) };
        let is_resend = action.is_none() && call.operation.request.is_some();
        if let Some(action) = action {
            self.script.act(at, action);
        }
        if let Some(ending) =
            call.ending.filter(|it| self.line == Line::Up && it.fate != Fate::SessionExpired)
        {
            self.script.suffer(at, format!("{}, method: {}", item.fields(), call.operation.method), ending);
            if is_resend && (ending.delay > 0 || ending.fate == Fate::Hung) {
                self.script.note_slow_resend(at, item.writes(), call.took);
            }
        }
    }

    fn action(&mut self, at: Timestamp, call: &Call, item: &Item) -> Option<Action> {
        let operation = call.operation;
        let awaited_or_not = |step: &dyn Fn(bool) -> String| {
            let is_interruptible = call.took.as_secs() > 0;
            Some(Action {
                text: step(true),
                lasts: call.took,
                unawaited: Some(step(false)),
                is_interruptible,
            })
        };
        if operation.resource == "letzteabmeldung" {
            if call.ending.is_none_or(|ending| ending.fate == Fate::Answered) {
                self.session = Session::Closed;
            }
            return Some("logout".to_owned().into());
        }
        if operation.is_report() {
            let is_asked = |meldung: &Meldung| call.params.get("meldungsart") == Some(meldung.meldungsart());
            let meldung = Meldung::ALL.into_iter().find(is_asked).filter(|_| call.by_page)?;
            self.sends = true;
            return awaited_or_not(&|wait| report_step("send", meldung, item.wahl, wait));
        }
        if operation.is_write() {
            let is_save =
                operation.strategy != Strategy::OnlineOnly && self.saves.is_new(call, self.line == Line::Up);
            return awaited_or_not(&|wait| item.by_request("save", wait)).filter(|_| is_save);
        }
        // Only a read that could meet a save is worth a step.
        let can_be_saved =
            Contract::builtin().resource(&operation.resource).is_ok_and(|it| it.write.is_some());
        let is_at_risk = self.saves.is_unsent(call) || call.ending.is_some_and(|ending| !ending.is_plain());
        let is_users = call.by_page && at.duration_since(self.loaded) > STARTING_UP;
        awaited_or_not(&|wait| item.by_request("read", wait))
            .filter(|_| can_be_saved && is_at_risk && is_users)
    }
}
