//! The agent's script, and how it gets ahead of the client's own.

use std::sync::LazyLock;

use regex::Captures;
use serde_json::{Value, json};

use super::protocol::{AGENT_PATH, Conditions};
use crate::pattern;
use crate::profile::Profile;

macro_rules! modules {
    ($($name:literal)*) => { [$(include_str!(concat!("../../agent/", $name, ".js"))),*] };
}

/// Each after the ones that it imports.
const SHARED: [&str; 14] = modules!(
    "settings" "natives" "activity" "channel" "clock" "conditions" "values" "requests" "indexeddb" "promises"
    "messages" "console" "caches" "background-sync"
);
static PAGE: LazyLock<String> = LazyLock::new(|| {
    join(
        &modules!("xhr" "registration" "dump" "local-storage" "screen" "outline" "user" "print" "hooks" "page"),
    )
});
static WORKER: LazyLock<String> = LazyLock::new(|| join(&modules!("worker")));

/// Marks our scripts for a Content-Security-Policy.
const NONCE: &str = "d2xzLWFnZW50";

/// A classic script that runs at once is the only way to be first, so the modules become one function.
fn join(own: &[&str]) -> String {
    let source = [&SHARED[..], own].concat().concat();
    let body = pattern!(r"(?m)^import [^;]*;|^export ").replace_all(&source, "");
    format!("((SETTINGS) => {{\"use strict\";\n{body}}})")
}

/// What the agent needs to know of one client.
pub struct Agent {
    settings: Value,
    hooks: String,
}

impl Agent {
    pub fn new(profile: &Profile, real_time: bool) -> Self {
        // A script each, so that a syntax error spoils only its own.
        let hooks = Self::hooks(profile)
            .map(|hook| script_element(&format!("document.currentScript.remove();{hook}")));
        Self { settings: Self::settings(profile, real_time), hooks: hooks.collect() }
    }

    /// To be run in turn in an empty page, whose store `harness/agent/inspect.js` can then read.
    pub fn inspection_scripts(profile: &Profile) -> Vec<String> {
        let conditions = Conditions { now: 0, wall_offset: 0, online: false, storage_full: false };
        let agent = Self::new(profile, true).call(&join(&modules!("dump" "hooks" "inspect")), conditions);
        [agent].into_iter().chain(Self::hooks(profile)).collect()
    }

    fn hooks(profile: &Profile) -> impl Iterator<Item = String> {
        profile
            .hooks
            .iter()
            .map(|(name, function)| format!("__wlsAgent.hooks[{}] = {function};", json!(name)))
    }

    fn settings(profile: &Profile, real_time: bool) -> Value {
        let stores: Vec<_> = profile.store.places().map(|place| [&place.database, &place.name]).collect();
        let allowed: Vec<_> =
            profile.allowed_origins().iter().map(|url| url.origin().ascii_serialization()).collect();
        json!({ "api": profile.api.own_prefixes(), "stores": stores, "signs": profile.signs(), "realTime": real_time, "allowed": allowed })
    }

    fn call(&self, function: &str, conditions: Conditions) -> String {
        let mut settings = self.settings.clone();
        settings["conditions"] = json!(conditions);
        format!("{function}({settings});")
    }

    pub fn worker_script(&self, conditions: Conditions) -> String {
        self.call(&WORKER, conditions)
    }

    /// Goes right after the doctype: ahead of every script, and of a policy in a `meta` element.
    pub fn enter_page(&self, html: &str, conditions: Conditions) -> String {
        // The scripts that these digests vouch for may get the agent's `import()` wrapper. A policy may admit
        // them by that digest, so they get the nonce.
        let html = pattern!(r#"(?i)(<(?:script|link)\b[^>]*?)\sintegrity\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"#)
            .replace_all(html, format!("$1 nonce=\"{NONCE}\""));
        let html = pattern!(r"(?i)<meta\b[^>]*content-security-policy[^>]*>").replace_all(
            &html,
            |meta: &Captures| {
                let content = pattern!(r#"(?i)(\scontent\s*=\s*")([^"]*)"#);
                content
                    .replace(&meta[0], |found: &Captures| format!("{}{}", &found[1], admit_agent(&found[2])))
                    .into_owned()
            },
        );
        let opening = pattern!(r"(?is)\A\x{feff}?(\s|<!--.*?-->)*(<!doctype[^>]*>)?");
        let (before, after) = html.split_at(opening.find(&html).map_or(0, |found| found.end()));
        format!("{before}{}{}{after}", script_element(&self.call(&PAGE, conditions)), self.hooks)
    }
}

fn script_element(source: &str) -> String {
    // Both spellings mean the same in a string, a pattern or a comment, the only places where these occur.
    let safe = pattern!(r"(?i)<(/script|!--)").replace_all(source, r"\x3C$1");
    format!("<script nonce=\"{NONCE}\">{safe}</script>")
}

/// Stays on the first line, so that the client's line numbers hold.
pub fn enter_worker(script: &str, module: bool) -> String {
    if module {
        return format!("import \"{AGENT_PATH}worker.js\";{script}");
    }
    let strict = pattern!(r#"(?s)\A\x{feff}?(\s|//[^\n]*|/\*.*?\*/)*["']use strict["']"#).is_match(script);
    format!(
        "{}importScripts(\"{AGENT_PATH}worker.js\");{script}",
        if strict { "\"use strict\";" } else { "" }
    )
}

/// `import()` is syntax, so the agent cannot wrap it. Bundlers write it with a literal.
pub fn follow_imports(script: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r#"(^|[^\w$.])(import\(\s*(?:"[^"\\\n]*"|'[^'\\\n]*'|`[^`\\\n]*`)\s*\))"#)
        .replace_all(script, "${1}__wlsAgent.imports($2)")
}

/// Widens a Content-Security-Policy by the agent's scripts and socket, and by nothing else.
pub fn admit_agent(policy: &str) -> String {
    let directive =
        pattern!(r"(?i)(^|[;,])\s*(default-src|script-src-elem|script-src|connect-src)\b([^;,]*)");
    let widened = directive.replace_all(policy, |found: &Captures| {
        let sources = found[3].replace("'none'", "");
        // A nonce would switch 'unsafe-inline' off, which admits the agent as it is.
        let inline = sources.contains("'unsafe-inline'")
            && !pattern!(r"'(nonce-|sha\d+-|strict-dynamic)").is_match(&sources);
        let nonce = if inline { String::new() } else { format!(" 'nonce-{NONCE}'") };
        let paths = format!("http://*.localhost{AGENT_PATH} ws://*.localhost{AGENT_PATH}");
        format!("{}{}{sources}{nonce} {paths}", &found[1], &found[2])
    });
    widened.into_owned()
}

/// The agent's `importScripts` cannot know a name under which the client allows Trusted Types.
pub fn admit_agent_to_worker(policy: &str) -> String {
    admit_agent(&pattern!(r"(?i)require-trusted-types-for[^;,]*").replace_all(policy, ""))
}
