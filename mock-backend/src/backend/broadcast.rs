//! Messages from the election office. A district's unread ones are stored as a list under its `message` URL.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Backend, Failure, Store, UNREADABLE};
use crate::{Operation, Params, Result, User, error::ensure, random};

const MAX_LENGTH: usize = 1024;

fn unread(store: &Store, url: &str) -> Vec<Value> {
    store.json(url).and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default()
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

impl Backend {
    fn inbox(&self, user: &User) -> String {
        self.url_of("message", &Params::new().with("wahlbezirkID", &user.wahlbezirk_id))
    }

    pub fn broadcast(&self, user: &User, text: &str, now: Timestamp) -> Result<()> {
        ensure!(!text.trim().is_empty(), "text: must not be blank");
        ensure!(text.chars().count() <= MAX_LENGTH, "text: longer than the limit of {MAX_LENGTH} characters");
        let (url, mut store) = (self.inbox(user), self.store.lock());
        let mut messages = unread(&store, &url);
        let id = random::derive(messages.len() as u64, &[&url, text, &now.to_string()]);
        messages.push(json!({
            "oid": format!("{:08x}-0000-4000-8000-{:012x}", id >> 32, id & 0xffff_ffff),
            "wahlbezirkID": user.wahlbezirk_id,
            "nachricht": text,
            "empfangsZeit": self.election.wall_clock(now),
        }));
        store.put(url, Value::from(messages).to_string())
    }

    pub(super) fn oldest_message(&self, store: &Store, params: &Params) -> Option<Value> {
        unread(store, &self.url_of("message", params)).into_iter().next()
    }

    pub(super) fn confirm_message(
        &self,
        operation: &'static Operation,
        params: &Params,
        user: &User,
    ) -> Result<(), Failure<'static>> {
        let id = params.get("nachrichtID").unwrap_or_default().to_lowercase();
        if !is_uuid(&id) {
            return Err(Failure(
                operation.incomplete.as_deref().unwrap_or(UNREADABLE),
                "nachrichtID is not a UUID".into(),
            ));
        }
        let (url, mut store) = (self.inbox(user), self.store.lock());
        let mut messages = unread(&store, &url);
        messages.retain(|message| message["oid"] != id);
        Ok(store.put(url, Value::from(messages).to_string())?)
    }
}
