//! Keeps secret-shaped text out of whatever is stored.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

const MASK: &str = "[redacted]";

/// Lookahead past a word is bounded, unless what it finds is masked, which keeps the whole pass linear.
const MAX_LOOKAHEAD: usize = 256;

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
        if bytes[at] == b' ' {
            at += 1;
            continue;
        }
        let end = run(bytes, at, is_word);
        let found = match end - at {
            0 => text
                .get(at..)
                .filter(|_| !bytes[at].is_ascii())
                .and_then(after_chinese_name)
                .map(|found| at + found.start..at + found.end),
            1 => None,
            _ => secret(text, at..end),
        };
        match found {
            Some(secret) => {
                redacted.extend([&text[copied..secret.start], MASK]);
                (copied, at) = (secret.end, secret.end);
            }
            // The `n` of an escaped line feed is no part of the next word.
            None if end == at && bytes[at..].starts_with(b"\\n") => at += 2,
            None => at = end.max(at + 1),
        }
    }
    if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
}

/// The secret that a word is, starts or announces.
fn secret(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (before, name, rest) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let shifted = |found: Range<usize>| word.end + found.start..word.end + found.end;
    if name.ends_with("-----BEGIN") {
        private_key_end(rest).map(|end| word.start..word.end + end)
    } else if let Some(length) = key_length(before, name, rest) {
        Some(word.start..word.start + length)
    } else if rest.starts_with("://") {
        url_password(rest).map(shifted)
    } else if matches!(name, "-u" | "--user") && follows(before, "curl ") {
        let start = run(clip(rest), 0, |byte| byte == b' ');
        let (user, password) = rest[..run(clip(rest), start, |byte| byte.is_ascii_graphic())].split_once(':')?;
        is_literal(password, true).then(|| shifted(user.len() + 1..user.len() + 1 + password.len()))
    } else if name.len() > 2 && name.starts_with("-p") && (follows(before, "mysql ") || follows(before, "mysqldump ")) {
        Some(word.start + 2..run(text.as_bytes(), word.end, |byte| byte.is_ascii_graphic()))
    } else if is_secret_name(name) || name == "Bearer" || (name == "key" && before.ends_with(['?', '&', ' '])) {
        value(before, name, rest).map(shifted)
    } else {
        None
    }
}

/// The length of the key that starts with a word. Base64 goes on through `/` and `+`.
fn key_length(before: &str, word: &str, rest: &str) -> Option<usize> {
    let is_base64 = |byte| is_word(byte) || matches!(byte, b'/' | b'+' | b'=');
    let goes_on = rest.starts_with(['/', '+']) && !before.ends_with(['/', '+']);
    if word.len() < 12 && !goes_on {
        return None;
    }
    let ahead = if goes_on { rest[..run(clip(rest), 0, is_base64)].trim_end_matches('.') } else { "" };
    let is_key = has_key_prefix(word)
        || word.split('.').any(is_random)
        || (goes_on && !ahead.contains('.') && is_random(&[word, ahead].concat()));
    is_key.then(|| match run(rest.as_bytes(), 0, is_base64) {
        0 => word.trim_end_matches('.').len(),
        more => word.len() + rest[..more].trim_end_matches('.').len(),
    })
}

/// The value after the Chinese for password, key or token, at the start of `text`.
fn after_chinese_name(text: &str) -> Option<Range<usize>> {
    let rest = ["密码", "密碼", "密钥", "令牌"].iter().find_map(|name| text.strip_prefix(name))?;
    let rest = ["是", "为", "：", ":", "="].iter().find_map(|separator| rest.strip_prefix(separator))?;
    let start = run(text.as_bytes(), text.len() - rest.len(), |byte| byte == b' ');
    let end = run(text.as_bytes(), start, |byte| byte.is_ascii_graphic());
    is_literal(&text[start..end], false).then_some(start..end)
}

/// Whether a program is named shortly before.
fn follows(before: &str, program: &str) -> bool {
    memmem::find(&before.as_bytes()[before.len().saturating_sub(MAX_LOOKAHEAD)..], program.as_bytes()).is_some()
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
    KEY_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_key))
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
    let changes = word.as_bytes().windows(2).filter(is_change).count();
    let in_words: usize =
        word.split(|c: char| !c.is_ascii_lowercase()).map(str::len).filter(|length| *length >= 3).sum();
    changes * 4 >= word.len() && in_words * 2 < word.len()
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
    let is_label = |byte: u8| byte == b' ' || byte.is_ascii_uppercase();
    let label = &rest[..run(clip(rest), 0, is_label)];
    label.contains("PRIVATE KEY").then(|| {
        let footer = rest.find("-----END").map(|at| at + "-----END".len());
        footer.map_or(rest.len(), |at| run(rest.as_bytes(), run(rest.as_bytes(), at, is_label), |byte| byte == b'-'))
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
fn value(before: &str, name: &str, rest: &str) -> Option<Range<usize>> {
    let bytes = clip(rest);
    let gap = run(bytes, run(bytes, 0, |byte| b"\"'\\]".contains(&byte)), |byte| byte == b' ');
    let separator = ["==", "::", ":=", "=>", "=", ":", "is: ", "is ", "to "]
        .into_iter()
        .find(|separator| rest[gap..].starts_with(separator));
    let opening = run(bytes, gap + separator.map_or(0, str::len), |byte| byte == b' ');
    let quote = ["\"", "'", "`", "\\\""].into_iter().find(|quote| rest[opening..].starts_with(quote));
    let mut start = opening + quote.map_or(0, str::len);
    let schemes = ["Bearer ", "bearer ", "Basic ", "Token ", "token "].into_iter();
    let scheme =
        schemes.filter(|_| name.eq_ignore_ascii_case("authorization")).find(|scheme| rest[start..].starts_with(scheme));
    start += scheme.map_or(0, str::len);
    let continues = |byte: u8| match quote {
        Some(quote) => byte != quote.as_bytes()[0] && byte != b'\n',
        None => byte.is_ascii_graphic() && !b"\"'`,;&".contains(&byte),
    };
    let end = run(bytes, start, continues);
    let seen = String::from_utf8_lossy(bytes.get(start..end)?);
    let ends_clause = seen.ends_with('.') || matches!(bytes.get(end), None | Some(b',' | b';' | b'\r' | b'\n'));
    let is_password = name.to_ascii_lowercase().contains("pass");
    // How the value is set off may leave no doubt. Otherwise it must look unlike a word or an expression.
    let certain = match separator {
        Some("==" | "::") => return None,
        _ if name == "key" && (separator.is_none() || seen.contains(['_', '/', '.', ' '])) => return None,
        _ if name == "key" => false,
        _ if scheme.is_some() => true,
        None if start == 0 || !(name.starts_with("--") || is_password || seen.len() >= 16) => return None,
        None => name.starts_with("--") && is_password,
        Some("is " | "is: " | "to ") => {
            is_password && (quote.is_some() || ((before.ends_with("my ") || before.ends_with("My ")) && ends_clause))
        }
        Some(_) if quote.is_some() => true,
        Some("=") if start == 1 && !name.bytes().any(|byte| byte.is_ascii_lowercase()) => true,
        Some(separator) => is_password && (start == 1 || (separator == ":" && ends_clause)) && !is_expression(&seen),
    };
    is_literal(&seen, certain).then(|| start..run(rest.as_bytes(), start, continues))
}

/// A type, a call, a field, or a variable that is itself named for a password.
fn is_expression(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    lower.contains(['(', '[', '<', '.', ')'])
        || lower.contains("password")
        || matches!(lower.as_str(), "string" | "str" | "pw" | "pwd")
}

/// Whether a value is the secret itself, and not a variable, a placeholder, code or prose.
fn is_literal(value: &str, certain: bool) -> bool {
    if value.trim_matches('.').is_empty()
        || value.starts_with(['$', '<', '{', '[', '*', '-', '%'])
        || matches!(value, "true" | "false" | "None" | "null")
    {
        return false;
    }
    let word = value.trim_end_matches(['.', '?', '!', ':', ')']);
    let is_code = word.contains(['(', '[', '<', '{']) || word.starts_with(['/', '.', '~']);
    let is_unlike_a_word = word.contains(|c: char| c.is_ascii_digit() || "!@#$%^*+".contains(c));
    certain || (word.len() >= 6 && is_unlike_a_word && !is_code)
}
