//! `_types.py`, which also works at run time, and the stub of the native module.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::model::{Api, Definition, Field, Method, Shape, Type};
use crate::schema::INPUT_SUFFIX;
use crate::text::{NOTICE, WIDTH, indented, quoted, wrap};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";
const PATH_FIELDS: [&str; 2] = ["files", "cwd"];

pub fn types(api: &Api) -> String {
    let mut names: Vec<_> = api.definitions.iter().map(|definition| format!("{:?},", definition.name)).collect();
    names.sort_unstable();
    let definitions: Vec<_> = api.definitions.iter().map(|definition| define(api, definition)).collect();
    include_str!("../templates/types.py.in")
        .replace("$NOTICE", NOTICE)
        .replace("$NAMES\n", &indented("    ", names))
        .replace("$DEFINITIONS\n", &definitions.join("\n\n"))
}

pub fn stub(api: &Api) -> String {
    let all = |methods: Vec<Named>| {
        let declared = methods.iter().map(|(keyword, name, method)| {
            let decorator = if method.operation.name == "route" { "    @overload\n" } else { "" };
            format!("{decorator}{}", declare(api, keyword, name, method))
        });
        declared.collect::<Vec<_>>().join("\n")
    };
    include_str!("../templates/native.pyi.in")
        .replace("$NOTICE", NOTICE)
        .replace("$METHODS\n", &all(named(api.methods.clone())))
        .replace("$SESSION_METHODS\n", &all(session_methods(api)))
}

/// A method, with the keyword that defines it and its name.
type Named = (&'static str, &'static str, Method);

fn named(methods: Vec<Method>) -> Vec<Named> {
    methods.into_iter().map(|it| ("def", it.operation.name, it)).collect()
}

fn session_methods(api: &Api) -> Vec<Named> {
    let mut methods = named(api.session_methods());
    let routes: Vec<_> = methods.iter().filter(|(_, name, _)| *name == "route").map(|it| it.2.clone()).collect();
    methods.splice(routes.len()..routes.len(), routes.into_iter().map(|route| ("async def", "route_async", route)));
    methods
}

/// The signature and the docstring that `help` shows for each method which the package adds, by its qualified name.
pub fn help(api: &Api) -> Result<String> {
    let mut help = BTreeMap::new();
    for (class, methods) in [("Router", named(api.methods.clone())), ("Session", session_methods(api))] {
        let mut overload = None;
        for (_, name, mut method) in methods {
            if method.is_overload {
                overload = Some(method);
                continue;
            }
            if let Some(Method { mut keywords, .. }) = overload.take() {
                keywords.retain(|field| method.keywords.iter().all(|own| own.name != field.name));
                method.keywords.splice(..0, keywords);
                method.positional.iter_mut().chain(&mut method.keywords).for_each(|field| field.is_required = false);
            }
            help.insert(format!("{class}.{name}"), describe(&method));
        }
    }
    let template = include_str!("../templates/native.pyi.in");
    for (name, signature) in [
        ("Router.session", "(self, id=None, *, judge=None, judge_api=None, cwd=None, state=None)"),
        ("Session.record", "(self, response)"),
        ("Session.fall_back", "(self, status=None)"),
        ("Session.wait_for_judges", "(self)"),
    ] {
        let (_, method) = name.split_once('.').context("a qualified name")?;
        let (_, definition) = template.split_once(&format!("def {method}(")).context(format!("no stub of {name}"))?;
        let doc = definition.split("\"\"\"").nth(1).context(format!("no docstring of {name}"))?;
        help.insert(name.to_owned(), [signature.to_owned(), doc.to_owned()]);
    }
    Ok(serde_json::to_string_pretty(&help)? + "\n")
}

fn describe(method: &Method) -> [String; 2] {
    let parameter = |field: &Field| format!("{}{}", field.name, if field.is_required { "" } else { "=None" });
    [format!("({})", parameters(method, parameter).join(", ")), method_doc(method)]
}

fn parameters(Method { positional, keywords, .. }: &Method, spell: impl Fn(&Field) -> String) -> Vec<String> {
    (["self".to_owned()].into_iter().chain(positional.iter().map(&spell)))
        .chain((!keywords.is_empty()).then(|| "*".to_owned()))
        .chain(keywords.iter().map(&spell))
        .collect()
}

fn method_doc(Method { operation, positional, keywords, .. }: &Method) -> String {
    let arguments = positional.iter().chain(keywords).map(|field| {
        let lines = wrap(&format!("{}: {}", field.name, field.doc), WIDTH - 16);
        format!("            {}\n", lines.join("\n                "))
    });
    format!("{}\n\n        Args:\n{}        ", operation.summary, arguments.collect::<String>())
}

fn define(api: &Api, Definition { name, doc, shape, is_input }: &Definition) -> String {
    let spelling = Spelling { api, prefix: "", is_input: *is_input, is_argument: false, is_path: false };
    let fields = match shape {
        Shape::Alias(kind) => return format!("{name}: TypeAlias = {}\n{}", spelling.of(kind), docstring("", doc)),
        Shape::Record(fields) => fields,
    };
    let annotation = |field: &Field| {
        let kind = spelling.of(&field.kind);
        if field.is_required { kind } else { format!("NotRequired[{kind}]") }
    };
    if fields.iter().any(|field| KEYWORDS.split_whitespace().any(|keyword| keyword == field.name)) {
        let lines = fields.iter().flat_map(|field| {
            let comments = wrap(&field.doc, WIDTH - 6).into_iter().map(|line| format!("# {line}"));
            comments.chain([format!("{:?}: {},", field.name, annotation(field))])
        });
        return format!("{name} = TypedDict({name:?}, {{\n{}}})\n{}", indented("    ", lines), docstring("", doc));
    }
    let member =
        |field: &Field| format!("    {}: {}\n{}", field.name, annotation(field), docstring("    ", &field.doc));
    format!("class {name}(TypedDict):\n{}\n{}", docstring("    ", doc), fields.iter().map(member).collect::<String>())
}

fn declare(api: &Api, keyword: &str, name: &str, method: &Method) -> String {
    let parameter = |field: &Field| {
        let is_path = PATH_FIELDS.contains(&field.name.as_str());
        let spelling = Spelling { api, prefix: "_t.", is_input: true, is_argument: true, is_path };
        format!("{}: {}{}", field.name, spelling.of(&field.kind), if field.is_required { "" } else { " = None" })
    };
    format!(
        "    {keyword} {name}(\n{}    ) -> _t.{}:\n        \"\"\"{}\"\"\"\n",
        indented("        ", parameters(method, parameter).iter().map(|parameter| format!("{parameter},"))),
        method.answer,
        method_doc(method),
    )
}

fn docstring(indent: &str, doc: &str) -> String {
    let doc = doc.replace('\\', "\\\\");
    match wrap(&doc, WIDTH - indent.len() - 6).as_slice() {
        [] => String::new(),
        [line] if !line.ends_with('"') => format!("{indent}\"\"\"{line}\"\"\"\n"),
        lines => format!("{indent}\"\"\"{}\n{indent}\"\"\"\n", lines.join(&format!("\n{indent}"))),
    }
}

struct Spelling<'a> {
    api: &'a Api,
    prefix: &'a str,
    is_input: bool,
    is_argument: bool,
    is_path: bool,
}

impl Spelling<'_> {
    fn of(&self, kind: &Type) -> String {
        let prefix = self.prefix;
        match kind {
            Type::Any => "Any".to_owned(),
            Type::Null => "None".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Integer => "int".to_owned(),
            Type::Number => "float".to_owned(),
            Type::String if self.is_path => "str | PathLike[str]".to_owned(),
            Type::String => "str".to_owned(),
            Type::Words(words) => format!("Literal[{}]", quoted(words).join(", ")),
            // A `str` is a `Sequence[str]`, and that mistake should not pass the type checker.
            Type::List(item) if self.is_input && **item != Type::String => format!("Sequence[{}]", self.of(item)),
            Type::List(item) if self.is_argument => format!("_ListOrTuple[{}]", self.of(item)),
            Type::List(item) => format!("list[{}]", self.of(item)),
            Type::Map(value) if self.is_input => format!("Mapping[str, {}]", self.of(value)),
            Type::Map(value) => format!("dict[str, {}]", self.of(value)),
            // A required key does not fit an optional one, so an answer could not be passed back without the union.
            Type::Named(name) => match name.strip_suffix(INPUT_SUFFIX).filter(|base| self.api.record(base).is_some()) {
                Some(answer) => format!("{prefix}{name} | {prefix}{answer}"),
                None => format!("{prefix}{name}"),
            },
            Type::Union(kinds) => kinds.iter().map(|kind| self.of(kind)).collect::<Vec<_>>().join(" | "),
        }
    }
}
