//! The JSON Schema of a scenario file or a fragment.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

pub fn schema() -> Schema {
    let mut schema = schemars::schema_for!(super::file::File);
    admit_numbers(&mut schema);
    let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut).into_iter().flatten();
    for definition in definitions.filter_map(|(_, definition)| <&mut Schema>::try_from(definition).ok()) {
        RecursiveTransform(admit_columns).transform(definition);
    }
    admit_fragment(&mut schema);
    schema
}

/// A fragment is a plain list of steps. What is said of an object's keys does not bear on a list.
fn admit_fragment(schema: &mut Schema) {
    schema.insert("type".into(), json!(["object", "array"]));
    schema.insert("items".into(), json!({ "$ref": "#/$defs/Step" }));
}

/// The mock takes only names for these, which [`super::District`] makes of a step's numbers.
fn admit_numbers(schema: &mut Schema) {
    for step in ["Rule", "Selector"] {
        for field in ["wahl", "stapel"] {
            if let Some(types) = schema.pointer_mut(&format!("/$defs/{step}/properties/{field}/type")) {
                *types = json!(["string", "integer"]);
            }
        }
    }
}

/// In a file with cases, any value of a step may be a `$column`.
fn admit_columns(schema: &mut Schema) {
    let column = json_schema!({ "type": "string", "pattern": "^\\$" });
    let admit = |value: &mut Value| *value = json!({ "anyOf": [value.take(), column] });
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    fields.into_iter().flat_map(|fields| fields.values_mut()).for_each(admit);
    schema.get_mut("items").into_iter().for_each(admit);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_and_a_release_may_count_their_wahl_and_stapel() {
        let schema = schema().to_value();
        for step in ["Rule", "Selector"] {
            for field in ["wahl", "stapel"] {
                let types = &schema["$defs"][step]["properties"][field]["anyOf"][0]["type"];
                assert_eq!(*types, json!(["string", "integer"]), "{step}.{field}");
            }
        }
    }

    #[test]
    fn it_admits_every_built_in_file_and_no_misspelt_step() {
        let validator = jsonschema::validator_for(&schema().to_value()).unwrap();
        for name in wls_builtin::Scenarios::iter() {
            let text = wls_builtin::Scenarios::get(&name).unwrap().data;
            let file: Value = wls_mock::yaml::parse(str::from_utf8(&text).unwrap(), &name).unwrap();
            assert!(validator.is_valid(&file), "{name}");
        }
        let steps = json!([{ "login": "uwb" }, { "netwrok": "offline" }]);
        assert!(!validator.is_valid(&steps));
        assert!(!validator.is_valid(&json!({ "version": 1, "title": "A title", "steps": steps })));
    }

    #[test]
    fn a_wahl_is_a_number_or_the_last() {
        assert_eq!(schema().to_value()["$defs"]["Wahl"]["anyOf"][1]["const"], "last");
    }
}
