//! Recognises the API's URLs under another beginning, by their ends.

use std::collections::BTreeMap;

use wls_mock::Contract;

/// As under a profile's `api`.
pub type Prefixes = BTreeMap<String, String>;

const SERVICE: &str = "{service}";

/// Takes each path for an instance of the most general rule that does not contradict an earlier one.
pub fn learn(prefixes: &mut Prefixes, strays: &[String]) {
    for (service, real, own) in strays.iter().filter_map(|path| recognise(path)) {
        let [general_real, general_own] = [&real, &own].map(|it| it.replacen(service, SERVICE, 1));
        // A beginning that names no service is taken for that of all, unless it is the login's or they have one.
        let has_rule = prefixes.iter().any(|(real, own)| real.contains(SERVICE) && *own != general_own);
        let is_own_affair =
            real.contains(service) && !own.contains(service) && (service == "auth" || has_rule);
        if is_own_affair || *prefixes.entry(general_real).or_insert(general_own.clone()) != general_own {
            prefixes.insert(real, own);
        }
    }
}

/// The service, and the beginnings in which the gateway's URL and this path differ.
fn recognise(path: &str) -> Option<(&'static str, String, String)> {
    let given: Vec<_> = path.split('/').collect();
    let fits = Contract::builtin().operations().iter().filter_map(|operation| {
        let real: Vec<_> = operation.template().split('/').collect();
        let pairs = real[1..].iter().rev().zip(given[1..].iter().rev());
        let shared = pairs.take_while(|(real, given)| real == given || real.starts_with('{')).count();
        let real = &real[..real.len() - shared];
        // "", "api", the service and perhaps "businessActions"; the rest names the operation.
        let names_it = real.len() <= 3 || (real.len() == 4 && real[3] == "businessActions");
        let [real, own] = [real, &given[..given.len() - shared]].map(|parts| parts.join("/") + "/");
        (names_it && real != "/").then_some((shared, operation.service.as_str(), real, own))
    });
    fits.max_by_key(|(shared, ..)| *shared).map(|(_, service, real, own)| (service, real, own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_paths_give_the_rule_for_all() {
        let cases: [(&[&str], &[[&str; 2]]); 4] = [
            (&["/rest/v1/auth-service/user", "/main.js"], &[["/api/", "/rest/v1/"]]),
            (&["/basisdaten/wahlen/t"], &[["/api/{service}-service/businessActions/", "/{service}/"]]),
            (
                &["/user", "/businessActions/wahlen/t", "/wls/wahlvorstand/w"],
                &[
                    ["/api/auth-service/", "/"],
                    ["/api/wahlvorstand-service/businessActions/", "/wls/"],
                    ["/api/{service}-service/", "/"],
                ],
            ),
            (&["/logo.png", "/config/app.json"], &[]),
        ];
        for (strays, expected) in cases {
            let mut prefixes = Prefixes::new();
            learn(&mut prefixes, &strays.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>());
            assert_eq!(prefixes, expected.iter().map(|pair| pair.map(String::from).into()).collect());
        }
    }
}
