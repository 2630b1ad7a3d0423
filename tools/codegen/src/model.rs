//! The schemas as plain types, each with a readable name, which Python and TypeScript then only spell.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use heck::ToUpperCamelCase;
use serde_json::Value;
use tierwise::internal::Operation;

use crate::schema::{Wire, referent, required};

#[derive(Clone, PartialEq)]
pub enum Type {
    Any,
    Null,
    Bool,
    Integer,
    Number,
    String,
    Words(Vec<String>),
    List(Box<Self>),
    Map(Box<Self>),
    Named(String),
    Union(Vec<Self>),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub kind: Type,
    pub is_required: bool,
}

pub enum Shape {
    Record(Vec<Field>),
    Alias(Type),
}

pub struct Definition {
    pub name: String,
    pub doc: String,
    pub shape: Shape,
    /// Whether only callers write it.
    pub is_input: bool,
}

#[derive(Clone)]
pub struct Method {
    pub operation: &'static Operation,
    pub is_overload: bool,
    pub request: String,
    pub answer: String,
    pub positional: Vec<Field>,
    pub keywords: Vec<Field>,
}

pub struct Api {
    /// Each comes after those that it uses, and inputs after answers.
    pub definitions: Vec<Definition>,
    pub methods: Vec<Method>,
}

impl Api {
    pub fn new(wire: &Wire) -> Result<Self> {
        let mut reader = Reader { wire, started: BTreeSet::new(), definitions: Vec::new() };
        // Errors are thrown as a class, which needs only `ErrorCode`.
        let answers = wire.definitions.keys().filter(|name| *name != "Error" && !wire.inputs.contains(*name));
        for name in answers.chain(&wire.inputs) {
            reader.named(name)?;
        }
        let mut api = Self { definitions: reader.definitions, methods: Vec::new() };
        for call in &wire.calls {
            let (operation, request, answer) = (call.operation, call.request.clone(), call.answer.clone());
            let mut keywords = api.record(&request).context(format!("`{request}` is no object"))?.to_vec();
            let mut positional = Vec::new();
            for name in if call.is_overload { &[] } else { operation.positional } {
                let index = keywords.iter().position(|field| field.name == *name);
                positional.push(keywords.remove(index.context(format!("`{request}` has no `{name}`"))?));
            }
            api.methods.push(Method {
                operation,
                is_overload: call.is_overload,
                request,
                answer,
                positional,
                keywords,
            });
        }
        Ok(api)
    }

    /// The operations that take a state, as a session offers them.
    pub fn session_methods(&self) -> Vec<Method> {
        let without_state = |method: &Method| {
            let mut method = method.clone();
            method.keywords.remove(method.keywords.iter().position(|field| field.name == "state")?);
            Some(method)
        };
        self.methods.iter().filter_map(without_state).collect()
    }

    pub fn record(&self, name: &str) -> Option<&[Field]> {
        match &self.definitions.iter().find(|definition| definition.name == name)?.shape {
            Shape::Record(fields) => Some(fields),
            Shape::Alias(_) => None,
        }
    }
}

struct Reader<'a> {
    wire: &'a Wire,
    started: BTreeSet<String>,
    definitions: Vec<Definition>,
}

impl Reader<'_> {
    fn named(&mut self, name: &str) -> Result<Type> {
        if self.started.insert(name.to_owned()) {
            self.define(name, &self.wire.definitions[name], self.wire.inputs.contains(name))?;
        }
        Ok(Type::Named(name.to_owned()))
    }

    fn define(&mut self, name: &str, schema: &Value, is_input: bool) -> Result<()> {
        ensure!(
            !name.ends_with(|c: char| c.is_ascii_digit()) && self.definitions.iter().all(|other| other.name != name),
            "two types want the name `{name}`; give one `#[schemars(rename = \"…\")]`"
        );
        let shape = if is_record(schema) {
            Shape::Record(self.fields(name, schema, is_input)?)
        } else {
            Shape::Alias(self.kind(name, schema, is_input).context(format!("in `{name}`"))?)
        };
        self.definitions.push(Definition { name: name.to_owned(), doc: doc(schema), shape, is_input });
        Ok(())
    }

    /// The required fields come first. A variant that wraps a struct has that struct's fields too.
    fn fields(&mut self, owner: &str, schema: &Value, is_input: bool) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let kind = self.kind(&format!("{owner}{}", name.to_upper_camel_case()), property, is_input)?;
            let is_required = required(schema).any(|field| field == name);
            fields.push(Field { name: name.clone(), doc: doc(property), kind, is_required });
        }
        fields.sort_by_key(|field| required(schema).position(|name| name == field.name).unwrap_or(usize::MAX));
        if let Some(wrapped) = referent(schema) {
            fields.extend(self.fields(owner, &self.wire.definitions[wrapped], is_input)?);
        }
        Ok(fields)
    }

    /// An object that has no definition of its own is given one, named after `place`.
    fn kind(&mut self, place: &str, schema: &Value, is_input: bool) -> Result<Type> {
        let words = schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema["enum"].as_array()?));
        if let Some(words) = words {
            let words = words.iter().map(|word| word.as_str().map(str::to_owned)).collect::<Option<_>>();
            Ok(Type::Words(words.context("only strings can be literals")?))
        } else if let Some(kinds) = schema["type"].as_array() {
            let with_type = |kind: &Value| {
                let mut one = schema.clone();
                one["type"] = kind.clone();
                one
            };
            self.union(place, &kinds.iter().map(with_type).collect::<Vec<_>>(), is_input)
        } else if is_record(schema) {
            let tag = schema["properties"]["type"]["const"].as_str().unwrap_or_default();
            let name = format!("{}{place}", tag.to_upper_camel_case());
            self.define(&name, schema, is_input)?;
            Ok(Type::Named(name))
        } else if let Some(name) = referent(schema) {
            self.named(name)
        } else if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
            self.union(place, choices, is_input)
        } else {
            self.plain(place, schema, is_input)
        }
    }

    fn union(&mut self, place: &str, choices: &[Value], is_input: bool) -> Result<Type> {
        choices.iter().map(|choice| self.kind(place, choice, is_input)).collect::<Result<_>>().map(Type::Union)
    }

    fn plain(&mut self, place: &str, schema: &Value, is_input: bool) -> Result<Type> {
        Ok(match schema["type"].as_str() {
            None => Type::Any,
            Some("null") => Type::Null,
            Some("boolean") => Type::Bool,
            Some("integer") => Type::Integer,
            Some("number") => Type::Number,
            Some("string") => Type::String,
            Some("array") => Type::List(self.kind(place, &schema["items"], is_input)?.into()),
            Some("object") => Type::Map(self.kind(place, &schema["additionalProperties"], is_input)?.into()),
            Some(other) => bail!("unknown type `{other}`"),
        })
    }
}

fn is_record(schema: &Value) -> bool {
    schema["type"] == "object" && schema["properties"].is_object()
}

/// The description on one line, without rustdoc's link brackets.
fn doc(schema: &Value) -> String {
    let words: Vec<_> = schema["description"].as_str().unwrap_or_default().split_whitespace().collect();
    words.join(" ").replace("[`", "`").replace("`]", "`")
}
