//! Reads the code in `python -c`, `node -e` and the like, for the few functions whose effect a shell command has too.
//!
//! This is no parser of those languages: it finds calls outside strings and comments, and their literal arguments.

use super::wrappers::Inner;
use super::{Call, ORM, Status, UNKNOWN, is_local_url, table};

/// How far past its name a call's arguments, or an assignment's value, are looked for.
const MAX_TOKENS_AHEAD: usize = 48;
const MAX_EFFECTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lexeme<'a> {
    Name(&'a str),
    Text(&'a str),
    Mark(u8),
}

/// The shell commands that do what a call's inline code does.
pub(super) fn effects(call: &Call) -> Vec<Inner> {
    let (options, comment) = match call.program.as_str() {
        "python" => ("-c", "#"),
        "ruby" | "perl" | "mix" => ("-e", "#"),
        "awk" | "rails" => ("", "#"),
        "node" | "bun" | "tsx" | "deno" => ("-e|--eval|-p", "//"),
        "php" => ("-r", "//"),
        "mongosh" => ("--eval", "//"),
        "artisan" => ("--execute", "//"),
        "manage.py" => ("-c|--command", "#"),
        _ => return Vec::new(),
    };
    let is_console = matches!(call.program.as_str(), "mongosh" | "artisan" | "manage.py" | "rails");
    let reads_input = is_console || call.operands("").is_empty() || call.args.iter().any(|arg| arg == "-");
    let code = match (call.program.as_str(), &call.operands("-F|-v")[..]) {
        ("awk", [code, ..]) | ("deno", ["eval", code, ..]) | ("rails", ["runner" | "r", .., code]) => Some(*code),
        ("awk", []) => None,
        ("rails", _) => Some(&*call.input),
        _ => call.values(options).next().or(reads_input.then_some(&call.input)),
    };
    let Some(code) = code else { return Vec::new() };
    let host = Call { dir: call.dir.clone(), elsewhere: call.elsewhere, status: Status::Hidden, ..Call::default() };
    let tokens = tokens(code, comment);
    let url = address(&tokens);
    let sets_delete_method = tokens.windows(3).any(|tokens| {
        matches!(tokens, [Lexeme::Name("method") | Lexeme::Text("method"), _, Lexeme::Text("DELETE" | "delete")])
    });
    let mut bindings = Vec::new();
    let mut effects = Vec::new();
    if let Some(method) = dropping_method(&tokens, call).filter(|_| !call.in_test_environment) {
        effects.push(Inner::Call(host.running([ORM.to_owned(), method.to_owned()])));
    }
    for (at, pair) in tokens.windows(2).enumerate() {
        let ahead = &tokens[at + 2..tokens.len().min(at + 2 + MAX_TOKENS_AHEAD)];
        match *pair {
            [Lexeme::Name(name), Lexeme::Mark(b'=')] => bindings.push((name, path(ahead, &bindings))),
            [Lexeme::Name(function), Lexeme::Mark(b'(')] if effects.len() < MAX_EFFECTS => {
                let site = Site {
                    function,
                    before: &tokens[..at],
                    arguments: arguments(ahead),
                    bindings: &bindings,
                    url,
                    sets_delete_method,
                };
                effects.extend(site.effect(&host));
            }
            _ => {}
        }
    }
    effects
}

/// The first method in a script that removes every row or document that it is aimed at.
fn dropping_method<'a>(tokens: &[Lexeme<'a>], call: &Call) -> Option<&'a str> {
    use Lexeme::{Mark, Name};
    (0..tokens.len()).find_map(|at| {
        let (before, [Mark(mark @ (b'.' | b':' | b'>')), Name(method), after @ ..]) = tokens.split_at(at) else {
            return None;
        };
        let chain = || before.iter().rev().take(MAX_TOKENS_AHEAD / 2);
        let drops = match (*method, after) {
            // A query builder's, as in `knex("users").del()`. Python's `truncate` is a file's.
            ("truncate" | "del", [Mark(b'('), Mark(b')'), ..]) if *mark == b'.' => call.program != "python",
            ("truncate", _) => matches!((before.last(), mark), (Some(Mark(b':')), b':') | (Some(Mark(b'-')), b'>')),
            ("drop" | "remove", _) => call.program == "mongosh",
            ("delete", [Mark(b'('), Mark(b')'), ..]) => {
                matches!(before.last(), Some(Mark(b')' | b'-')))
                    && chain().any(|token| matches!(token, Name("objects" | "query" | "table")))
            }
            ("sync" | "destroy", [Mark(b'('), Mark(b'{'), Name("force" | "truncate"), _, Name("true"), ..]) => true,
            _ => table::has_exactly("orm_drops", method),
        };
        drops.then_some(*method)
    })
}

/// A call of a function.
struct Site<'a> {
    function: &'a str,
    before: &'a [Lexeme<'a>],
    arguments: &'a [Lexeme<'a>],
    bindings: &'a [(&'a str, &'a str)],
    /// The address that the script talks to, if it names one.
    url: Option<&'a str>,
    /// Whether the script says `method: "DELETE"` anywhere.
    sets_delete_method: bool,
}

impl Site<'_> {
    fn effect(&self, host: &Call) -> Option<Inner> {
        let run = |words: &[&str]| Some(Inner::Call(host.running(words.iter().map(|word| (*word).to_owned()))));
        let first = || path(self.arguments, self.bindings);
        let texts: Vec<_> = self
            .arguments
            .iter()
            .filter_map(|token| if let Lexeme::Text(text) = token { Some(*text) } else { None })
            .collect();
        let owner = if let [.., Lexeme::Name(owner), Lexeme::Mark(b'.')] = self.before { *owner } else { "" };
        let writing_mode = || texts.iter().any(|mode| table::fits("w|wb|wt|w+|a|ab|a+|x|r+", mode));
        match self.function {
            _ if self.sends_http_delete(owner, &texts) => {
                let own_url = texts.iter().copied().find(|text| is_url(text));
                run(&["curl", "-X", "DELETE", own_url.or(self.url).unwrap_or(UNKNOWN)])
            }
            function if table::has_exactly("cloud_deletes", function) => {
                run(&["aws", "service", function.replace('_', "-").as_str()])
            }
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "removeSync" | "rimrafSync" => run(&["rm", "-r", first()]),
            "rmSync" | "rm" | "rmdirSync" if self.arguments.contains(&Lexeme::Name("recursive")) => {
                run(&["rm", "-r", first()])
            }
            "rmSync" | "unlinkSync" => run(&["rm", first()]),
            "remove" | "unlink" if owner == "os" => run(&["rm", first()]),
            "unlink" => run(&["rm", self.receiver()]),
            "write_text" | "write_bytes" => run(&["tee", self.receiver()]),
            "open" if writing_mode() => {
                run(&["tee", if self.arguments.get(1).is_none() { self.receiver() } else { first() }])
            }
            "write" if matches!(owner, "Bun" | "File") => run(&["tee", first()]),
            "writeFileSync" | "writeFile" | "appendFileSync" | "writeTextFile" | "file_put_contents" => {
                run(&["tee", first()])
            }
            "system" | "execSync" | "shell_exec" | "spawnSync" | "execFileSync" => self.process(&texts, host),
            _ if owner == "subprocess" => self.process(&texts, host),
            "execute" | "executescript" | "exec" | "query" | "run" | "$executeRawUnsafe" => {
                let database = self
                    .bindings
                    .iter()
                    .rev()
                    .take(MAX_TOKENS_AHEAD)
                    .find(|(_, value)| table::fits(":memory:|/tmp/*", value));
                run(&["sqlite3", database.map_or(UNKNOWN, |(_, value)| value), texts.first()?])
            }
            _ => None,
        }
    }

    fn sends_http_delete(&self, owner: &str, texts: &[&str]) -> bool {
        let is_ruby_request = matches!(self.before, [.., Lexeme::Name("HTTP"), _, _, Lexeme::Name("Delete"), _]);
        if self.function == "delete" {
            let is_given_url =
                texts.first().is_some_and(|text| is_url(text)) || is_url(path(self.arguments, self.bindings));
            let may_be_client = self.url.is_some() && table::listed("http_client_variables", owner);
            is_given_url || may_be_client || table::listed("http_libraries", owner)
        } else {
            let names_method = self.sets_delete_method || texts.iter().any(|text| text.eq_ignore_ascii_case("delete"));
            is_ruby_request || (names_method && table::listed("http_functions", self.function))
        }
    }

    fn process(&self, texts: &[&str], host: &Call) -> Option<Inner> {
        if self.arguments.contains(&Lexeme::Mark(b'[')) {
            return Some(Inner::Call(host.running(texts.iter().map(|text| (*text).to_owned()))));
        }
        // A string that is joined to others may not be a whole command, and a part is no syntax error of the user's.
        let source = texts.first()?.replace("\\\"", "\"").replace("\\'", "'");
        super::parse::script(&source, 0).is_ok().then(|| Inner::Script(source.clone(), host.clone()))
    }

    /// The path in `Path("a").method(` or `name.method(`.
    fn receiver(&self) -> &str {
        match self.before {
            [.., Lexeme::Mark(b'('), inner, Lexeme::Mark(b')'), Lexeme::Mark(b'.')]
            | [.., inner, Lexeme::Mark(b'.')] => path(std::slice::from_ref(inner), self.bindings),
            _ => UNKNOWN,
        }
    }
}

fn is_url(text: &str) -> bool {
    table::fits("http://*|https://*", text)
}

/// The first remote address among a script's strings, or else a local one.
fn address<'a>(tokens: &[Lexeme<'a>]) -> Option<&'a str> {
    let urls = tokens.iter().filter_map(|token| match token {
        Lexeme::Text(text) if is_url(text) => Some(*text),
        _ => None,
    });
    urls.min_by_key(|url| is_local_url(url))
}

/// The path that an expression starts with: a literal, a name bound to one, or a constructor around either.
fn path<'a>(tokens: &[Lexeme<'a>], bindings: &[(&'a str, &'a str)]) -> &'a str {
    match tokens {
        [Lexeme::Text(_) | Lexeme::Name(_), Lexeme::Mark(b'+' | b'/'), ..] if !matches!(tokens[0], Lexeme::Text(text) if text.starts_with("/tmp/")) => {
            UNKNOWN
        }
        [Lexeme::Text(text), ..] => text,
        [Lexeme::Name("mkdtemp" | "mkdtempSync" | "tempfile"), ..] => "/tmp/made",
        [Lexeme::Name("Path" | "Database" | "connect" | "expanduser" | "str"), Lexeme::Mark(b'('), rest @ ..]
        | [Lexeme::Name("pathlib" | "sqlite3" | "os" | "path" | "fs"), Lexeme::Mark(b'.'), rest @ ..]
        | [Lexeme::Name("new" | "f" | "r"), rest @ ..]
            if !matches!(rest.first(), None | Some(Lexeme::Mark(_))) =>
        {
            path(rest, bindings)
        }
        [Lexeme::Name(name), ..] => bindings
            .iter()
            .rev()
            .take(MAX_TOKENS_AHEAD)
            .find(|(bound, _)| bound == name)
            .map_or(UNKNOWN, |(_, value)| value),
        _ => UNKNOWN,
    }
}

/// The tokens before the `)` that closes a call.
fn arguments<'a>(ahead: &'a [Lexeme<'a>]) -> &'a [Lexeme<'a>] {
    let mut open = 1;
    let end = ahead.iter().position(|token| {
        open += i32::from(*token == Lexeme::Mark(b'(')) - i32::from(*token == Lexeme::Mark(b')'));
        open == 0
    });
    &ahead[..end.unwrap_or(ahead.len())]
}

fn tokens<'a>(code: &'a str, comment: &str) -> Vec<Lexeme<'a>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"].iter().find(|quote| rest.starts_with(**quote)) {
            let text = string(&rest[quote.len()..], quote);
            tokens.push(Lexeme::Text(text));
            text.len() + 2 * quote.len()
        } else if is_name(first) {
            let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            tokens.push(Lexeme::Name(&rest[..length]));
            length
        } else {
            tokens.push(Lexeme::Mark(rest.as_bytes()[0]));
            1
        };
        rest = rest.get(length..).unwrap_or_default().trim_start();
    }
    tokens
}

/// A string's text. One in plain quotes ends with its line, so that a quote in a regular expression spoils no more.
fn string<'a>(rest: &'a str, quote: &str) -> &'a str {
    let mut escaped = false;
    let one_line = matches!(quote, "\"" | "'");
    let end = rest.char_indices().find(|&(at, c)| {
        let ends = !escaped && (rest[at..].starts_with(quote) || (one_line && c == '\n'));
        escaped = !escaped && c == '\\';
        ends
    });
    &rest[..end.map_or(rest.len(), |(at, _)| at)]
}
