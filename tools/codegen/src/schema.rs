//! One set of named schemas for what goes in and what comes out.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use tierwise::hook::Feature;
use tierwise::internal::{OPERATIONS, Operation, SessionStatus};
use tierwise::{Config, Error, MessagesRequest};

/// Ends the name of a type's input form, where that allows more than its form in answers.
pub const INPUT_SUFFIX: &str = "Input";
/// The fields that also take an earlier stage's whole answer, and that answer.
const CHAINED: [(&str, &str); 4] =
    [("verdict", "Verdict"), ("floor", "Floor"), ("candidate", "Candidate"), ("target", "Resolution")];
const DEFINITIONS: &str = "#/$defs/";

pub struct Wire {
    pub definitions: Map<String, Value>,
    /// The definitions that only callers write.
    pub inputs: BTreeSet<String>,
    pub calls: Vec<Call>,
}

/// An operation, with the names of its two definitions.
pub struct Call {
    pub operation: &'static Operation,
    /// Whether this is `route` with `messages`, which comes before `route` with a prompt.
    pub is_overload: bool,
    pub request: String,
    pub answer: String,
}

impl Wire {
    pub fn new() -> Result<Self> {
        let mut reads = SchemaSettings::draft2020_12().for_deserialize().into_generator();
        let mut writes = SchemaSettings::draft2020_12().for_serialize().into_generator();
        reads.subschema_for::<Config>();
        // A configuration is laid over the defaults, so it may leave out any key.
        for schema in reads.definitions_mut().values_mut().filter_map(Value::as_object_mut) {
            schema.remove("required");
        }
        let mut calls = Vec::new();
        for operation in OPERATIONS {
            let name = |schema: schemars::Schema| {
                referent(schema.as_value())
                    .map(str::to_owned)
                    .context(format!("`{}` needs named types", operation.name))
            };
            let (request, answer) = (name((operation.request)(&mut reads))?, name((operation.answer)(&mut writes))?);
            if operation.name == "route" {
                let request = name(reads.subschema_for::<MessagesRequest>())?;
                calls.push(Call { operation, is_overload: true, request, answer: answer.clone() });
            }
            calls.push(Call { operation, is_overload: false, request, answer });
        }
        reads.subschema_for::<Feature>();
        writes.subschema_for::<Error>();
        writes.subschema_for::<SessionStatus>();

        let (mut given, mut definitions) = (reads.take_definitions(true), writes.take_definitions(true));
        given.values_mut().for_each(|schema| visit(schema, &mut allow_null));
        let mut inputs = BTreeSet::new();
        for (name, schema) in set_apart(given, &definitions) {
            definitions.entry(&name).or_insert_with(|| {
                inputs.insert(name);
                schema
            });
        }
        for call in &calls {
            allow_answers(&mut definitions[&call.request]);
        }
        Ok(Self { definitions, inputs, calls })
    }

    /// A schema that validates any request, and names the definition of each answer.
    pub fn document(&self) -> Value {
        let (mut definitions, mut answers) = (self.definitions.clone(), Map::new());
        for Call { operation, request, answer, .. } in &self.calls {
            let request = &mut definitions[request];
            request["properties"]["op"] = json!({ "const": operation.name, "description": operation.summary });
            request["required"] = required(request).chain(["op"]).collect();
            answers.insert(operation.name.to_owned(), reference(answer));
        }
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$comment": crate::text::NOTICE,
            "title": "A Tierwise request",
            "description": "`x-answers` has the answer of each operation. A refused request gets `x-refusal`.",
            "oneOf": self.calls.iter().map(|call| reference(&call.request)).collect::<Value>(),
            "x-answers": answers,
            "x-refusal": { "type": "object", "properties": { "error": reference("Error") }, "required": ["error"] },
            "$defs": definitions,
        })
    }
}

/// The name of the definition that a schema refers to.
pub fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix(DEFINITIONS)
}

pub fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("{DEFINITIONS}{name}") })
}

fn visit(value: &mut Value, change: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, change)),
        Value::Object(object) => object.values_mut().for_each(|item| visit(item, change)),
        _ => return,
    }
    change(value);
}

/// On the wire, a null optional field is an absent one.
fn allow_null(schema: &mut Value) {
    let required: Vec<_> = required(schema).map(str::to_owned).collect();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, property) in properties.filter(|(name, _)| !required.contains(name)) {
        let Some(property) = property.as_object_mut() else { continue };
        if let Some(kind) = property.get_mut("type").filter(|kind| kind.is_string()) {
            *kind = json!([kind.take(), "null"]);
        } else if let Some(target) = property.remove("$ref") {
            property.insert("anyOf".to_owned(), json!([{ "$ref": target }, { "type": "null" }]));
        }
    }
}

fn allow_answers(request: &mut Value) {
    for (field, answer) in CHAINED {
        let Some(property) = request["properties"].get_mut(field).and_then(Value::as_object_mut) else { continue };
        let own = property.remove("$ref").map(|target| json!({ "$ref": target }));
        let choices = property.entry("anyOf").or_insert_with(|| own.into_iter().collect());
        if let Some(choices) = choices.as_array_mut() {
            choices.insert(1, reference(answer));
        }
    }
}

/// Renames the inputs that differ from the answer of the same name. A renaming can make the types around it differ.
fn set_apart(mut inputs: Map<String, Value>, answers: &Map<String, Value>) -> Map<String, Value> {
    let differs = |(name, input): &(&String, &Value)| answers.get(*name).is_some_and(|answer| answer != *input);
    while let Some(name) = inputs.iter().find(differs).map(|(name, _)| name.clone()) {
        let renamed = format!("{name}{INPUT_SUFFIX}");
        let schema = inputs.remove(&name).unwrap_or_default();
        inputs.insert(renamed.clone(), schema);
        for schema in inputs.values_mut() {
            visit(schema, &mut |part| {
                if referent(part) == Some(&name) {
                    part["$ref"] = reference(&renamed)["$ref"].take();
                }
            });
        }
    }
    inputs
}
