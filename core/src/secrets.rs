//! Keeps secret-shaped text out of whatever is stored.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "[redacted]";

/// How providers start their keys. Twelve or more characters must follow.
const KEY_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "npm_",
    "pypi-",
    "hf_",
    "gsk_",
    "xai-",
    "SG.",
    "dop_v1_",
    "shpat_",
    "lin_api_",
    "sbp_",
    "hvs.",
    "dckr_pat_",
    "AGE-SECRET-KEY-",
    "eyJ",
];

/// How the names of secrets end.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "accesskey",
    "access_key",
    "access-key",
    "secretkey",
    "secret_key",
    "secret-key",
    "privatekey",
    "private_key",
    "private-key",
    "signing_key",
    "encryption_key",
    "master_key",
    "accountkey",
    "key_base",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "_pass",
    "_pwd",
    "_auth",
];

/// Replaces keys, tokens, passwords and private-key blocks with `[redacted]`, in one pass.
///
/// It goes by shape, so a secret that looks like an ordinary word and has no telling name beside it is missed.
///
/// ```
/// use tierwise::secrets::redact;
///
/// assert_eq!(redact("connect to postgres://app:hunter2@db/shop"), "connect to postgres://app:[redacted]@db/shop");
/// assert_eq!(redact("let token = lexer.next();"), "let token = lexer.next();");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let (mut redacted, mut copied, mut at) = (String::new(), 0, 0);
    while at < bytes.len() {
        let end = run(bytes, at, is_word);
        match (end > at).then(|| secret(text, at..end)).flatten() {
            Some(secret) => {
                redacted.extend([&text[copied..secret.start], MASK]);
                (copied, at) = (secret.end, secret.end);
            }
            None => at = end + 1,
        }
    }
    if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
}

/// Lookahead past a word is bounded, unless what it finds is masked, which keeps the whole pass linear.
const MAX_LOOKAHEAD: usize = 256;

/// The secret that a word is, starts or announces.
fn secret(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    let shifted = |found: Range<usize>| word.end + found.start..word.end + found.end;
    if name.len() < 2 {
        return None;
    } else if name.ends_with("-----BEGIN") {
        return private_key_end(rest).map(|end| word.start..word.end + end);
    } else if name.len() >= 12 && (has_key_prefix(name) || is_random(name)) {
        let is_base64 = |byte| is_word(byte) || matches!(byte, b'/' | b'+' | b'=');
        let end = run(text.as_bytes(), word.end, is_base64);
        return Some(word.start..word.start + text[word.start..end].trim_end_matches('.').len());
    } else if rest.starts_with("://") {
        return url_password(rest).map(shifted);
    } else if matches!(name, "-u" | "--user") {
        let end = run(clip(rest), 1, |byte| byte.is_ascii_graphic());
        let (user, password) = rest.get(..end)?.split_once(':')?;
        return is_literal(password, false)
            .then(|| shifted(user.len() + 1..end))
            .filter(|_| password.parse::<u32>().is_err());
    }
    (is_secret_name(name) || (name == "key" && text[..word.start].ends_with(['?', '&', ' '])) || name == "Bearer")
        .then(|| value(name, rest))
        .flatten()
        .map(shifted)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// The end of the run of bytes that pass a test.
fn run(bytes: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + bytes.get(from..).unwrap_or_default().iter().take_while(|byte| test(**byte)).count()
}

fn clip(text: &str) -> &[u8] {
    &text.as_bytes()[..text.len().min(MAX_LOOKAHEAD)]
}

fn has_key_prefix(word: &str) -> bool {
    let is_key =
        |body: &str| body.len() >= 12 && body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    KEY_PREFIXES
        .iter()
        .any(|prefix| word.as_bytes()[0] == prefix.as_bytes()[0] && word.strip_prefix(prefix).is_some_and(is_key))
}

/// Random text changes between capitals, small letters and digits far more often than names do. Hex is left alone,
/// since it is nearly always a commit or a digest.
fn is_random(word: &str) -> bool {
    let kind = |byte: u8| {
        u8::from(byte.is_ascii_digit())
            | u8::from(byte.is_ascii_uppercase()) << 1
            | u8::from(byte.is_ascii_lowercase()) << 2
    };
    if word.len() < 24 || word.bytes().fold(0, |kinds, byte| kinds | kind(byte)) != 0b111 {
        return false;
    }
    // A capital that starts a word, and a separator, are no sign of chance.
    let is_change = |pair: &&[u8]| {
        !matches!((kind(pair[0]), kind(pair[1])), (0b010, 0b100) | (0, _) | (_, 0)) && kind(pair[0]) != kind(pair[1])
    };
    word.as_bytes().windows(2).filter(is_change).count() * 100 >= word.len() * 28
}

fn is_secret_name(name: &str) -> bool {
    let name = name.as_bytes();
    let last = name[name.len() - 1].to_ascii_lowercase();
    let ends_with = |ending: &&str| {
        ending.as_bytes()[ending.len() - 1] == last
            && name.len().checked_sub(ending.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    name.len() >= 5 && (SECRET_NAMES.iter().any(ends_with) || name.ends_with(b"_KEY"))
}

/// A block that is cut short is masked to the end of the text.
fn private_key_end(rest: &str) -> Option<usize> {
    let label = &rest[..run(clip(rest), 0, |byte| byte == b' ' || byte.is_ascii_uppercase())];
    label.contains("PRIVATE KEY").then(|| {
        let footer = rest.find("-----END").map(|at| at + "-----END".len());
        footer.map_or(rest.len(), |at| run(rest.as_bytes(), at, |byte| matches!(byte, b' ' | b'-' | b'A'..=b'Z')))
    })
}

fn url_password(rest: &str) -> Option<Range<usize>> {
    let start = "://".len();
    let authority = &rest[start..run(clip(rest), start, |byte| byte.is_ascii_graphic() && !b"/\"'".contains(&byte))];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    is_literal(password, true).then_some(start..start + password.len())
}

/// The value after a secret's name, in `name=value`, `"name": "value"`, `--name value` or `name is value`.
fn value(name: &str, rest: &str) -> Option<Range<usize>> {
    let bytes = clip(rest);
    let gap = run(bytes, run(bytes, 0, |byte| b"\"'\\]".contains(&byte)), |byte| byte == b' ');
    let separator = ["==", "::", ":=", "=>", "=", ":", "is: ", "is ", "to "]
        .into_iter()
        .find(|separator| rest[gap..].starts_with(separator));
    let mut start = run(bytes, gap + separator.map_or(0, str::len), |byte| byte == b' ');
    let is_header = name.eq_ignore_ascii_case("authorization");
    let quote = bytes.get(start).copied().filter(|byte| b"\"'`".contains(byte));
    start += usize::from(quote.is_some());
    let scheme = ["Bearer ", "bearer ", "Basic ", "Token ", "token "]
        .iter()
        .find(|scheme| is_header && rest[start..].starts_with(**scheme));
    start += scheme.map_or(0, |scheme| scheme.len());
    let continues = |byte: u8| match quote {
        Some(quote) => byte != quote && byte != b'\n',
        None => !byte.is_ascii_whitespace() && !b"\"'`,;&".contains(&byte),
    };
    let candidate = &bytes[start.min(bytes.len())..run(bytes, start, continues).min(bytes.len())];
    let candidate = String::from_utf8_lossy(candidate);
    let is_assigned = matches!(separator, Some("=" | ":" | ":=" | "=>"));
    let is_password = name.len() >= 6 && name.to_ascii_lowercase().contains("pass");
    // How the value is set off may leave no doubt. Otherwise it must look unlike a word or an expression.
    let certain = scheme.is_some()
        || (quote.is_some() && (is_assigned || (is_password && separator.is_some())))
        || (name.starts_with("--") && is_password)
        || (separator == Some("=")
            && start == 1
            && (is_password || !name.bytes().any(|byte| byte.is_ascii_lowercase())));
    let announced = match (name, separator) {
        (_, Some("==" | "::")) => false,
        ("key", _) => {
            separator.is_some()
                && candidate.len() >= 16
                && !candidate.contains(['_', '/', '.', ' '])
                && is_literal(&candidate, false)
        }
        (_, None) => start > 0 && (name.starts_with("--") || is_password || candidate.len() >= 16),
        _ => true,
    };
    (announced && is_literal(&candidate, certain)).then(|| start..run(rest.as_bytes(), start, continues))
}

/// Whether a value is the secret itself, and not a variable, a placeholder, code or prose.
fn is_literal(value: &str, certain: bool) -> bool {
    if value.is_empty()
        || value.starts_with(['$', '<', '{', '[', '*', '-', '%'])
        || matches!(value, "true" | "false" | "None" | "null")
    {
        return false;
    }
    let word = value.trim_end_matches(['.', '?', '!', ':', ')']);
    let is_code = word.contains(['(', '[', '<']) || word.starts_with(['/', '.', '~']);
    let is_unlike_a_word = word.contains(|c: char| c.is_ascii_digit() || "!@#$%^*+".contains(c));
    certain || (word.len() >= 6 && is_unlike_a_word && !is_code)
}
