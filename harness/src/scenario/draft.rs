//! A scenario that a program writes, as a person would: one line of text for each step.

use std::fmt::Write;

use jiff::civil::Time;
use wls_mock::{Election, Result, Stage, yaml};

use super::step::Step;
use super::{Home, Scenario};
use crate::history::Meldung;
use crate::source::Source;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Draft {
    /// The start's time, unless it is the default.
    pub time: Option<Time>,
    pub stage: Option<Stage>,
    pub previous_release: bool,
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub text: String,
    /// About the time of day, which is written beside the step.
    pub at: Option<Time>,
}

impl Line {
    pub fn step(&self) -> Option<Step> {
        yaml::parse(&self.text, "a step").ok()
    }
}

impl Draft {
    pub fn push(&mut self, text: impl Into<String>) {
        self.lines.push(Line { text: text.into(), at: None });
    }

    /// Adds a rule that may or may not fire, as that depends on the client.
    pub fn push_fault(&mut self, fields: &str, effect: &str) {
        self.push(format!("fault: {{ {fields}, effect: {effect}, name: maybe }}"));
    }

    pub fn push_login(&mut self, user: &str) {
        self.push(login_step(user));
    }

    /// A step that takes a length of time, such as `wait`, unless that is none.
    pub fn push_time(&mut self, step: &str, seconds: i64) {
        if seconds > 0 {
            self.push(format!("{step}: {:#}", jiff::SignedDuration::from_secs(seconds)));
        }
    }

    /// The file, with each remark as one line of comment at its top.
    pub fn text(&self, remarks: &[String], title: &str) -> String {
        let mut text: String = remarks.iter().map(|remark| format!("# {}\n", one_line(remark))).collect();
        let _ = writeln!(text, "version: 1\ntitle: {}", quoted(title));
        let start = [
            self.time.map(|time| format!("time: \"{}\"", time.strftime("%H:%M"))),
            self.stage.map(|stage| format!("stage: {stage}")),
            self.previous_release.then(|| "release: previous".to_owned()),
        ];
        let start: Vec<_> = start.into_iter().flatten().collect();
        if !start.is_empty() {
            let _ = writeln!(text, "start: {{ {} }}", start.join(", "));
        }
        text += "steps:\n";
        for line in &self.lines {
            let remark = line.at.map(|time| format!(" # {}", time.strftime("%H:%M"))).unwrap_or_default();
            let _ = writeln!(text, "  - {}{remark}", line.text);
        }
        text
    }

    /// Read as any scenario file is. It has one step for each line.
    pub fn scenario(&self, name: &str, election: &Election) -> Result<Scenario> {
        let source = Source::new(format!("{name}.yaml"), &self.text(&[], name));
        Ok(Scenario::parse(name, source, &Home::Disk, election)?.remove(0))
    }
}

fn one_line(text: &str) -> String {
    crate::pattern!(r"[\p{Cc}\p{Zl}\p{Zp}\u{feff}\u{fffe}\u{ffff}]").replace_all(text, " ").into_owned()
}

/// A JSON string is a YAML string too.
pub fn quoted(text: &str) -> String {
    serde_json::json!(one_line(text)).to_string()
}

/// A resource of the user's district, as steps and fault rules name it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub resource: String,
    /// Counted from 1.
    pub wahl: usize,
    pub stapel: Option<String>,
}

impl Item {
    pub fn new(resource: &str) -> Self {
        Self { resource: resource.to_owned(), wahl: 1, stapel: None }
    }

    pub fn fields(&self) -> String {
        let wahl = if self.wahl == 1 { String::new() } else { format!(", wahl: {}", self.wahl) };
        let stapel = self.stapel.as_ref().map(|stapel| format!(", stapel: {stapel}")).unwrap_or_default();
        format!("resource: {}{wahl}{stapel}", self.resource)
    }

    /// The fields of a rule for its writes.
    pub fn writes(&self) -> String {
        format!("{}, method: POST", self.fields())
    }

    /// A `save` or `read` through the client's form, where it has one.
    pub fn by_form(&self, step: &str) -> String {
        if *self == Self::new(&self.resource) {
            format!("{step}: {}", self.resource)
        } else {
            format!("{step}: {{ {} }}", self.fields())
        }
    }

    /// A `save` or `read` at request level, which works whatever the page shows.
    pub fn by_request(&self, step: &str, wait: bool) -> String {
        format!("{step}: {{ {}, level: request{} }}", self.fields(), if wait { "" } else { ", wait: false" })
    }
}

pub fn login_step(user: &str) -> String {
    let is_plain = crate::pattern!(r"^(uwb|bwb)[\w-]*$").is_match(user);
    format!("login: {}", if is_plain { user.to_owned() } else { quoted(user) })
}

/// A `send` or `print` step.
pub fn report_step(step: &str, meldung: Meldung, wahl: usize, wait: bool) -> String {
    let meldung = meldung.name();
    match (wahl, wait) {
        (1, true) => format!("{step}: {meldung}"),
        (1, false) => format!("{step}: {{ meldung: {meldung}, wait: false }}"),
        (_, true) => format!("{step}: {{ meldung: {meldung}, wahl: {wahl} }}"),
        (_, false) => format!("{step}: {{ meldung: {meldung}, wahl: {wahl}, wait: false }}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_reads_back_with_its_texts_as_text() {
        let time = Some(jiff::civil::time(17, 5, 0, 0));
        let mut draft = Draft { time, stage: Some(Stage::Closed), ..Draft::default() };
        let count = Item { resource: "ergebnisse".into(), wahl: 2, stapel: Some("1".into()) };
        draft.push_login("uwb");
        draft.push_fault(&count.writes(), "{ status: 500 }");
        draft.push(count.by_request("save", false));
        draft.push_time("wait", 3_690);
        draft.push(report_step("send", Meldung::Niederschrift, 2, false));
        draft.lines[1].at = time;

        let source = Source::new("d.yaml", &draft.text(&["one\nsteps: []".into()], "a: \"b\" # c"));
        let read = Scenario::parse("d", source, &Home::Disk, &Election::builtin()).unwrap().remove(0);
        assert_eq!((read.title.as_str(), Some(read.start.time.0)), ("a: \"b\" # c", time));
        assert!(read.steps.iter().map(|line| &line.text).eq(draft.lines.iter().map(|line| &line.text)));
        assert_eq!(read.steps[3].text, "wait: 1h 1m 30s");
    }
}
