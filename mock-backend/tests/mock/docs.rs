//! The manual's examples work, and its tables are those of the code.

use serde_json::Value;
use wls_mock::{Contract, Effect, Election, Mock, Network, Rule};

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
        .replace("\r\n", "\n")
}

pub fn examples(name: &str) -> Vec<String> {
    let examples: Vec<_> =
        page(name).split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect();
    assert!(!examples.is_empty());
    examples
}

#[test]
fn examples_are_accepted() {
    let mock = Mock::builder().build();
    for example in examples("faults.md") {
        match example.starts_with("version") {
            true => mock.set_network_profile(Network::parse(&example, "example").unwrap()).unwrap(),
            false => _ = mock.add_fault(Rule::parse(&example).unwrap()).unwrap(),
        }
    }
    for example in examples("elections.md") {
        Election::parse(&example, "example").unwrap();
    }
}

fn assert_table(name: &str, rows: impl Iterator<Item = (String, String)>) {
    let table: String =
        rows.map(|(key, text)| format!("| `{key}` | {} |\n", text.replace('\n', " "))).collect();
    assert!(page(name).contains(&format!("|---|\n{table}\n")), "docs/{name} needs these rows:\n{table}");
}

#[test]
fn tables_match_the_definitions() {
    let described =
        |name: &str, schema: &Value| (name.to_owned(), schema["description"].as_str().unwrap().to_owned());
    let effects = schemars::schema_for!(Effect).to_value();
    let effect = |schema: &Value| {
        described(schema["const"].as_str().or(schema["required"][0].as_str()).unwrap(), schema)
    };
    assert_table("faults.md", effects["oneOf"].as_array().unwrap().iter().map(effect));

    let rule = schemars::schema_for!(Rule).to_value();
    let fields: std::collections::BTreeMap<_, _> = rule["properties"].as_object().unwrap().iter().collect();
    assert_table("faults.md", fields.into_iter().map(|(name, schema)| described(name, schema)));

    let mut names = Network::names();
    names.sort();
    assert_table(
        "faults.md",
        names.into_iter().map(|name| (name.clone(), Network::named(&name).unwrap().description)),
    );

    let contract = Contract::builtin();
    let resources = |service: &str| {
        let own = contract.resources().iter().filter(|resource| resource.service == service);
        (service.to_owned(), Vec::from_iter(own.map(|resource| resource.name)).join(", "))
    };
    assert_table("faults.md", contract.services().into_iter().map(resources));
}
