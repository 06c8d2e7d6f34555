//! A record's key as text, and the request URL that it stands for.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::profile::api::Api;
use crate::profile::store::plain;
use crate::{pattern, stage};

pub fn key_text(key: &Value) -> String {
    stage::without_origin(&plain(key)).into_owned()
}

/// A key may hold the whole URL among other things or, as in the concept, only its end.
pub fn request_url(spelling: &str, api: &Api, asked: &BTreeSet<String>) -> Option<String> {
    let relative = stage::without_origin(spelling);
    if let Some(url) = pattern!(r#"/[^\s"|#]+"#).find_iter(&relative).find_map(|path| api.real(path.as_str()))
    {
        return Some(url);
    }
    if let Some(found) = pattern!(r#"/api/[^\s"|#]+"#).find(spelling) {
        return Some(found.as_str().to_owned());
    }
    let ending = format!("/{}", spelling.trim_start_matches('/'));
    let fits = |url: &str| url.ends_with(&ending) && (spelling.contains('/') || is_last_word(url, &ending));
    asked.iter().find(|url| fits(url) || fits(&api.own(url))).cloned()
}

/// A bare word stands for a URL only where that is the resource's name, and no id.
fn is_last_word(url: &str, ending: &str) -> bool {
    url.strip_suffix(ending).is_some_and(|rest| rest.ends_with("/businessActions"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_free_in_their_spelling() {
        let url = "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/wb-1";
        let asked = BTreeSet::from([url.to_owned()]);
        for key in
            [url, &url[1..], &format!("POST {url}"), &format!("[\"{url}\",1]"), "eroeffnungsuhrzeit/wb-1"]
        {
            assert_eq!(request_url(key, &Api::default(), &asked).as_deref(), Some(url), "{key}");
        }
        for key in ["owner", "wb-1", "uhrzeit/wb-1"] {
            assert_eq!(request_url(key, &Api::default(), &asked), None, "{key}");
        }
    }
}
