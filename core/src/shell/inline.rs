//! Reads the code in `python -c`, `node -e` and the like, for the few functions whose effect a shell command has too.
//!
//! This is no parser of those languages: it finds calls outside strings and comments, and their literal arguments.

use super::wrap::Inner;
use super::{Call, Status, UNKNOWN, table};

/// How far past its name a call's arguments, or an assignment's value, are looked for.
const MAX_TOKENS_AHEAD: usize = 24;
const MAX_EFFECTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Mark(u8),
}

/// The shell commands that do what a call's inline code does.
pub(super) fn effects(call: &Call) -> Vec<Inner> {
    let (options, comment) = match call.program.as_str() {
        "python" => ("-c", "#"),
        "ruby" | "perl" => ("-e", "#"),
        "node" | "bun" | "tsx" | "deno" => ("-e|--eval|-p", "//"),
        "php" => ("-r", "//"),
        _ => return Vec::new(),
    };
    let reads_input = call.operands("").is_empty() || call.args.iter().any(|arg| arg == "-");
    let Some(code) = call.values(options).next().or(reads_input.then_some(&call.input)) else { return Vec::new() };
    let host = Call { dir: call.dir.clone(), elsewhere: call.elsewhere, status: Status::Hidden, ..Call::default() };
    let (tokens, mut bindings, mut effects) = (tokens(code, comment), Vec::new(), Vec::new());
    for (at, pair) in tokens.windows(2).enumerate() {
        let ahead = &tokens[at + 2..tokens.len().min(at + 2 + MAX_TOKENS_AHEAD)];
        match *pair {
            [Token::Name(name), Token::Mark(b'=')] => bindings.push((name, path(ahead, &bindings))),
            [Token::Name(function), Token::Mark(b'(')] if effects.len() < MAX_EFFECTS => {
                let site = Site { function, before: &tokens[..at], arguments: arguments(ahead), bindings: &bindings };
                effects.extend(site.effect(&host));
            }
            _ => {}
        }
    }
    effects
}

/// A call of a function.
struct Site<'a> {
    function: &'a str,
    before: &'a [Token<'a>],
    arguments: &'a [Token<'a>],
    bindings: &'a [(&'a str, &'a str)],
}

impl Site<'_> {
    fn effect(&self, host: &Call) -> Option<Inner> {
        let run = |words: &[&str]| Some(Inner::Call(host.running(words.iter().map(|word| (*word).to_owned()))));
        let first = || path(self.arguments, self.bindings);
        let texts: Vec<_> = self
            .arguments
            .iter()
            .filter_map(|token| if let Token::Text(text) = token { Some(*text) } else { None })
            .collect();
        let owner = if let [.., Token::Name(owner), Token::Mark(b'.')] = self.before { *owner } else { "" };
        let writing_mode = || texts.iter().any(|mode| table::fits("w|wb|wt|w+|a|ab|a+|x|r+", mode));
        match self.function {
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "removeSync" | "rimrafSync" => run(&["rm", "-r", first()]),
            "rmSync" | "rm" | "rmdirSync" if self.arguments.contains(&Token::Name("recursive")) => {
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

    fn process(&self, texts: &[&str], host: &Call) -> Option<Inner> {
        if self.arguments.contains(&Token::Mark(b'[')) {
            return Some(Inner::Call(host.running(texts.iter().map(|text| (*text).to_owned()))));
        }
        // A string that is joined to others may not be a whole command, and a part is no syntax error of the user's.
        let source = texts.first()?.replace("\\\"", "\"").replace("\\'", "'");
        super::parse::script(&source, 0).is_ok().then(|| Inner::Script(source.clone(), host.clone()))
    }

    /// The path in `Path("a").method(` or `name.method(`.
    fn receiver(&self) -> &str {
        match self.before {
            [.., Token::Mark(b'('), inner, Token::Mark(b')'), Token::Mark(b'.')] | [.., inner, Token::Mark(b'.')] => {
                path(std::slice::from_ref(inner), self.bindings)
            }
            _ => UNKNOWN,
        }
    }
}

/// The path that an expression starts with: a literal, a name bound to one, or a constructor around either.
fn path<'a>(tokens: &[Token<'a>], bindings: &[(&'a str, &'a str)]) -> &'a str {
    match tokens {
        [Token::Text(_) | Token::Name(_), Token::Mark(b'+' | b'/'), ..] if !matches!(tokens[0], Token::Text(text) if text.starts_with("/tmp/")) => {
            UNKNOWN
        }
        [Token::Text(text), ..] => text,
        [Token::Name("mkdtemp" | "mkdtempSync" | "tempfile"), ..] => "/tmp/made",
        [Token::Name("Path" | "Database" | "connect" | "expanduser" | "str"), Token::Mark(b'('), rest @ ..]
        | [Token::Name("pathlib" | "sqlite3" | "os" | "path" | "fs"), Token::Mark(b'.'), rest @ ..]
        | [Token::Name("new" | "f" | "r"), rest @ ..]
            if !matches!(rest.first(), None | Some(Token::Mark(_))) =>
        {
            path(rest, bindings)
        }
        [Token::Name(name), ..] => bindings
            .iter()
            .rev()
            .take(MAX_TOKENS_AHEAD)
            .find(|(bound, _)| bound == name)
            .map_or(UNKNOWN, |(_, value)| value),
        _ => UNKNOWN,
    }
}

/// The tokens before the `)` that closes a call.
fn arguments<'a>(ahead: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let mut open = 1;
    let end = ahead.iter().position(|token| {
        open += i32::from(*token == Token::Mark(b'(')) - i32::from(*token == Token::Mark(b')'));
        open == 0
    });
    &ahead[..end.unwrap_or(ahead.len())]
}

fn tokens<'a>(code: &'a str, comment: &str) -> Vec<Token<'a>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"].iter().find(|quote| rest.starts_with(**quote)) {
            let text = string(&rest[quote.len()..], quote);
            tokens.push(Token::Text(text));
            text.len() + 2 * quote.len()
        } else if is_name(first) {
            let length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..length]));
            length
        } else {
            tokens.push(Token::Mark(rest.as_bytes()[0]));
            1
        };
        rest = rest.get(length..).unwrap_or_default().trim_start();
    }
    tokens
}

/// A string's text. One in plain quotes ends with its line, so that a quote in a regular expression spoils no more.
fn string<'a>(rest: &'a str, quote: &str) -> &'a str {
    let (mut escaped, one_line) = (false, matches!(quote, "\"" | "'"));
    let end = rest.char_indices().find(|&(at, c)| {
        let ends = !escaped && (rest[at..].starts_with(quote) || (one_line && c == '\n'));
        escaped = !escaped && c == '\\';
        ends
    });
    &rest[..end.map_or(rest.len(), |(at, _)| at)]
}
