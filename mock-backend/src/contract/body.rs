//! What becomes of a request body: refused, or stored in the form in which it is read back.

use jsonptr::Pointer;
use serde_json::Value;

use super::{Contract, Operation, Params, binding::Binding};

const MAX_NOTES: usize = 5;

/// Built on an operation's first use, as most runs need few of them.
#[derive(Debug)]
pub(super) struct Check {
    schema: Value,
    binding: Binding,
    validator: std::sync::OnceLock<Option<jsonschema::Validator>>,
}

pub(crate) enum Refusal {
    Unreadable(String),
    Incomplete(String),
}

impl Operation {
    fn body_check(&self) -> &Check {
        self.body_check.get_or_init(|| {
            let schema = self.request.as_ref().map_or(true.into(), |schema| self.schemas.inline(schema));
            Check { binding: Binding::of(&schema), schema, validator: Default::default() }
        })
    }

    pub(crate) fn request_schema(&self) -> &Value {
        &self.body_check().schema
    }
}

impl Contract {
    /// The JSON Schema of the request body, with no `$ref` left.
    pub fn request_schema<'a>(&self, operation: &'a Operation) -> &'a Value {
        operation.request_schema()
    }

    /// What a GET returns after `body` was posted. A body that the service cannot read comes back as it is.
    pub fn read_back(&self, operation: &Operation, params: &Params, body: &Value) -> Value {
        let bound = operation.body_check().binding.read(body.clone()).unwrap_or_else(|_| body.clone());
        self.stored_form(operation, &operation.own_params(params), bound)
    }

    pub(crate) fn accept(&self, operation: &Operation, body: Value) -> Result<Value, Refusal> {
        let bound = (operation.body_check().binding.read(body))
            .map_err(|pointer| Refusal::Unreadable(format!("body{pointer} has the wrong type or format")))?;
        if bound.is_null() {
            return Err(Refusal::Unreadable("the body is null".into()));
        }
        let is_blank =
            |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        match operation.needs.iter().find(|pointer| pointer.resolve(&bound).ok().is_none_or(is_blank)) {
            Some(pointer) => Err(Refusal::Incomplete(format!("body{pointer} is missing"))),
            None => Ok(bound),
        }
    }

    /// Where a body departs from its schema.
    pub(crate) fn departures(&self, operation: &Operation, body: &Value) -> Vec<String> {
        let check = operation.body_check();
        match check.validator.get_or_init(|| jsonschema::validator_for(&check.schema).ok()) {
            Some(validator) if !validator.is_valid(body) => validator
                .iter_errors(body)
                .take(MAX_NOTES)
                .map(|error| {
                    format!(
                        "accepted, but body{} departs from its schema: {}",
                        error.instance_path(),
                        error.masked()
                    )
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn stored_form(&self, operation: &Operation, params: &Params, mut body: Value) -> Value {
        for (pointer, name) in &operation.adds {
            insert(&mut body, pointer, self.typed_param(name, params.get(name).unwrap_or_default()));
        }
        if let (Some(pointer), Some(items)) = (&operation.sorted_by, body.as_array_mut()) {
            items.sort_by_key(|item| pointer.resolve(item).ok().and_then(Value::as_i64));
        }
        match &operation.keeps {
            Some(pointer) => pointer.resolve_mut(&mut body).map(Value::take).unwrap_or(body),
            None => body,
        }
    }

    pub(crate) fn is_typed(&self, parameter: &str) -> bool {
        self.parameters.contains_key(parameter)
    }

    /// The parameter as a JSON value of its own type, or null if it does not convert.
    pub(crate) fn typed_param(&self, name: &str, text: &str) -> Value {
        match self.parameters.get(name) {
            Some(parameter) => parameter.binding.read(text.into()).unwrap_or_default(),
            None => text.into(),
        }
    }
}

fn insert(mut target: &mut Value, pointer: &Pointer, value: Value) {
    for key in pointer.tokens() {
        if !(target.is_object() || target.is_null()) {
            return;
        }
        target = &mut target[&*key.decoded()];
    }
    *target = value;
}
