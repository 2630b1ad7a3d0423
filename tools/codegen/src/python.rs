//! `_types.py`, which also works at run time, and the stub of the native module.

use crate::model::{Api, Definition, Field, Method, Shape, Type};
use crate::schema::INPUT_SUFFIX;
use crate::text::{NOTICE, WIDTH, indented, quoted, wrap};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";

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
    let methods: Vec<_> = api.methods.iter().map(|method| declare(api, method)).collect();
    include_str!("../templates/native.pyi.in").replace("$NOTICE", NOTICE).replace("$METHODS\n", &methods.join("\n"))
}

fn define(api: &Api, Definition { name, doc, shape, is_input }: &Definition) -> String {
    let spelling = Spelling { api, prefix: "", is_input: *is_input };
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

fn declare(api: &Api, Method { operation, answer, positional, keywords, .. }: &Method) -> String {
    let spelling = Spelling { api, prefix: "_t.", is_input: true };
    let parameter = |field: &Field| {
        format!("{}: {}{},", field.name, spelling.of(&field.kind), if field.is_required { "" } else { " = None" })
    };
    let parameters = (["self,".to_owned()].into_iter().chain(positional.iter().map(parameter)))
        .chain((!keywords.is_empty()).then(|| "*,".to_owned()))
        .chain(keywords.iter().map(parameter));
    let arguments = positional.iter().chain(keywords).map(|field| {
        format!(
            "            {}\n",
            wrap(&format!("{}: {}", field.name, field.doc), WIDTH - 16).join("\n                ")
        )
    });
    format!(
        "    def {}(\n{}    ) -> _t.{answer}:\n        \"\"\"{}\n\n        Args:\n{}        \"\"\"\n",
        operation.name,
        indented("        ", parameters),
        operation.summary,
        arguments.collect::<String>(),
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
            Type::String => "str".to_owned(),
            Type::Words(words) => format!("Literal[{}]", quoted(words).join(", ")),
            // A `str` is a `Sequence[str]`, and that mistake should not pass the type checker.
            Type::List(item) if self.is_input && **item != Type::String => format!("Sequence[{}]", self.of(item)),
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
