//! For a client that spells the API's URLs otherwise than the gateway does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use wls_mock::{Contract, Error, Result};

const ROOT: &str = "/api/";
const SERVICE: &str = "{service}";

/// The beginnings of the gateway's URLs, each with what the client writes in its place.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Api(BTreeMap<String, String>);

impl Api {
    /// Checks the prefixes, and spells `{service}` out.
    pub fn complete(&mut self) -> Result<()> {
        let contract = Contract::builtin();
        let mut prefixes = BTreeMap::new();
        for (real, own) in &self.0 {
            if !is_folder(own) || !is_folder(real) {
                return Err(Error::new(format!(
                    "`{real}: {own}`: both must be paths that begin and end with /"
                )));
            }
            if own.contains(SERVICE) && !real.contains(SERVICE) {
                return Err(Error::new(format!("`{own}` has {SERVICE}, and `{real}` has not")));
            }
            let mut spelt =
                contract.services().into_iter().map(|name| [real, own].map(|it| it.replace(SERVICE, name)));
            if !spelt
                .clone()
                .any(|[real, _]| contract.operations().iter().any(|it| it.template().starts_with(&real)))
            {
                return Err(Error::new(format!("none of the backend's URLs begins with `{real}`")));
            }
            for [real, own] in &mut spelt {
                // What is given for one service holds, whatever is given for all.
                let own = self.0.get(&real).cloned().unwrap_or(own);
                prefixes.insert(real, own);
            }
        }
        self.0 = prefixes;
        Ok(())
    }

    /// Every API request of the client begins with one of these.
    pub fn own_prefixes(&self) -> Vec<&str> {
        self.0.values().map(String::as_str).chain([ROOT]).collect()
    }

    /// A gateway's URL as the client writes it. The longest prefix decides.
    pub fn own(&self, url: &str) -> String {
        let found =
            self.0.iter().rev().find_map(|(real, own)| Some(format!("{own}{}", url.strip_prefix(real)?)));
        found.unwrap_or_else(|| url.to_owned())
    }

    /// A client's URL as the gateway writes it, if it is one of the API's.
    pub fn real(&self, url: &str) -> Option<String> {
        let is_known =
            |url: &str| ["GET", "POST"].iter().any(|verb| Contract::builtin().resolve(verb, url).is_some());
        let translated = self.0.iter().find_map(|(real, own)| {
            let candidate = format!("{real}{}", url.strip_prefix(own)?);
            // A short prefix may stand for several services, and for the client's files too.
            let is_certain = real == ROOT && own != "/";
            ((is_certain || is_known(&candidate)) && self.own(&candidate) == url).then_some(candidate)
        });
        translated.or_else(|| url.starts_with(ROOT).then(|| url.to_owned()))
    }
}

pub fn is_folder(path: &str) -> bool {
    crate::pattern!(r"^/([\w.~%{}-]+/)*$").is_match(path) && path.is_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn api(text: &str) -> Result<Api> {
        let mut api: Api = wls_mock::yaml::parse(text, "test")?;
        api.complete().map(|()| api)
    }

    #[test]
    fn every_spelling_in_the_concept_is_translated_both_ways() {
        let api = api(r#"
"/api/{service}-service/businessActions/": "/{service}/"
/api/wahlvorbereitung-service/businessActions/: /businessActions/
/api/wahlvorstand-service/businessActions/: /
/api/auth-service/: /auth/"#)
        .unwrap();
        for (own, real) in [
            ("/ergebnismeldung/awerte/1", "/api/ergebnismeldung-service/businessActions/awerte/1"),
            (
                "/businessActions/eroeffnungsuhrzeit/1",
                "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/1",
            ),
            ("/wahlvorstand/1?a=b", "/api/wahlvorstand-service/businessActions/wahlvorstand/1?a=b"),
            ("/auth/user", "/api/auth-service/user"),
        ] {
            assert_eq!((api.real(own).as_deref(), api.own(real).as_str()), (Some(real), own));
        }
        for other in ["/", "/main.js", "/auth/logout", "/wahlvorbereitung/eroeffnungsuhrzeit/1"] {
            assert_eq!(api.real(other), None, "{other}");
        }
    }

    #[test]
    fn under_a_prefix_of_its_own_an_unknown_url_is_the_apis_too() {
        assert_eq!(api("/api/: /wls/rest/").unwrap().real("/wls/rest/x").as_deref(), Some("/api/x"));
    }

    #[test]
    fn a_prefix_that_cannot_work_is_refused() {
        for (text, message) in [
            ("/api/: /rest", "begin and end with /"),
            ("/rest/: /api/", "none of the backend's URLs"),
            ("/api/: '/{service}/'", "has not"),
        ] {
            assert!(api(text).unwrap_err().to_string().contains(message), "{text}");
        }
    }
}
