//! `index.d.ts`.

use heck::ToLowerCamelCase;

use crate::model::{Api, Definition, Field, Method, Shape, Type};
use crate::text::{NOTICE, WIDTH, indented, quoted, wrap};

pub fn typings(api: &Api) -> String {
    let operations =
        api.methods.iter().filter(|it| !it.is_overload).map(|Method { operation, request, answer, .. }| {
            format!("{}: {{ request: {request}; answer: {answer} }};", operation.name)
        });
    let router = api.methods.iter().map(|method| declare(method, &[], false));
    let own = api.session_methods();
    let mut session: Vec<_> = own.iter().map(|method| declare(method, &["state"], false)).collect();
    let with_judges = own.iter().filter(|method| method.operation.name == "route");
    session.extend(with_judges.map(|route| declare(route, &["state"], true)));
    include_str!("../templates/index.d.ts.in")
        .replace("$NOTICE", NOTICE)
        .replace("$METHODS\n", &router.collect::<Vec<_>>().join("\n"))
        .replace("$SESSION_METHODS\n", &session.join("\n"))
        .replace("$OPERATIONS\n", &indented("  ", operations))
        .replace("$DEFINITIONS\n", &api.definitions.iter().map(define).collect::<Vec<_>>().join("\n"))
}

fn define(Definition { name, doc, shape, is_input }: &Definition) -> String {
    let member = |field: &Field| {
        let (mark, absent) = match (field.is_required, is_input) {
            (true, _) => ("", ""),
            (false, true) if field.kind != Type::Any => ("?", " | undefined"),
            (false, _) => ("?", ""),
        };
        format!("{}  {}{mark}: {}{absent};\n", comment("  ", [&*field.doc]), field.name, spell(&field.kind, *is_input))
    };
    let doc = comment("", [doc.as_str()]);
    match shape {
        Shape::Alias(kind) => format!("{doc}export type {name} = {};\n", spell(kind, *is_input)),
        Shape::Record(fields) => {
            format!("{doc}export interface {name} {{\n{}}}\n", fields.iter().map(member).collect::<String>())
        }
    }
}

fn declare(method: &Method, omitted: &[&str], is_async: bool) -> String {
    let Method { operation, request, answer, positional, keywords, .. } = method;
    let mut parameters: Vec<_> =
        positional.iter().map(|field| format!("{}: {}", field.name, spell(&field.kind, true))).collect();
    if !keywords.is_empty() {
        let taken = positional.iter().map(|field| field.name.as_str()).chain(omitted.iter().copied());
        let taken = quoted(&taken.map(str::to_owned).collect::<Vec<_>>()).join(" | ");
        let rest = if taken.is_empty() { request.clone() } else { format!("Omit<{request}, {taken}>") };
        parameters
            .push(format!("fields{}: {rest}", if keywords.iter().any(|field| field.is_required) { "" } else { "?" }));
    }
    let tags: Vec<_> = positional.iter().map(|field| format!("@param {} {}", field.name, field.doc)).collect();
    let doc = comment("  ", [operation.summary].into_iter().chain(tags.iter().map(String::as_str)));
    let (name, parameters) = (operation.name.to_lower_camel_case(), parameters.join(", "));
    if is_async {
        format!("{doc}  {name}Async({parameters}): Promise<{answer}>;\n")
    } else {
        format!("{doc}  {name}({parameters}): {answer};\n")
    }
}

fn comment<'a>(indent: &str, paragraphs: impl IntoIterator<Item = &'a str>) -> String {
    // A glob in a doc would end the comment.
    let lines = paragraphs.into_iter().flat_map(|text| wrap(&text.replace("*/", "*\\/"), WIDTH - indent.len() - 7));
    match lines.collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        lines => format!("{indent}/**\n{}{indent} */\n", indented(&format!("{indent} * "), lines)),
    }
}

fn spell(kind: &Type, is_input: bool) -> String {
    match kind {
        Type::Any => "unknown".to_owned(),
        Type::Null => "null".to_owned(),
        Type::Bool => "boolean".to_owned(),
        Type::Integer | Type::Number => "number".to_owned(),
        Type::String => "string".to_owned(),
        Type::Words(words) => quoted(words).join(" | "),
        Type::List(item) => format!("{}Array<{}>", if is_input { "Readonly" } else { "" }, spell(item, is_input)),
        Type::Map(value) => format!("Record<string, {}>", spell(value, is_input)),
        Type::Named(name) => name.clone(),
        Type::Union(kinds) => kinds.iter().map(|kind| spell(kind, is_input)).collect::<Vec<_>>().join(" | "),
    }
}
