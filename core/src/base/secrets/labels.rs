//! Secrets that are known by the label before them, in code, settings, markup and prose.

use std::ops::Range;

use super::scan::{clip, is_literal, line_before, run};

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

/// Labels that count only as a whole word.
const WHOLE_LABELS: &[&str] = &["pwd", "pass", "--pass", "identified", "Bearer", "key"];

/// Whether any label has an [`ending`]. Every stored word is tested, and this dismisses most of them at once.
static IS_ENDING: [bool; 256] = {
    let (mut is_ending, mut at) = ([false; 256], 0);
    while at < SECRET_NAMES.len() + WHOLE_LABELS.len() {
        let label = if at < SECRET_NAMES.len() { SECRET_NAMES[at] } else { WHOLE_LABELS[at - SECRET_NAMES.len()] };
        is_ending[ending(label.as_bytes())] = true;
        at += 1;
    }
    is_ending
};

/// What prose says of a password, in the place where it might give one.
const REMARKS: &str = "wrong right correct incorrect invalid valid empty blank null weak strong long short set unset reset \
                       there here below above optional secret secure insecure fine ok okay bad good different unknown \
                       visible hidden shown sent lost gone old new one it this that what mandatory plaintext";

const QUOTES: [(&str, &str); 8] =
    [("\"", "\""), ("'", "'"), ("`", "`"), ("\\\"", "\\"), ("“", "”"), ("‘", "’"), ("«", "»"), ("„", "“")];

/// What stands between a label and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    Blank,
    /// `=` with no blank on either side, as in the environment or a connection string.
    TightEquals,
    Equals,
    Colon,
    /// `is`, or `for the staging server is`.
    Prose,
    /// An XML element or attribute, which leaves no doubt.
    Markup,
    /// The bar between the cells of a table.
    Cell,
}

#[inline]
pub(super) fn is_label(name: &[u8], before: &[u8]) -> bool {
    IS_ENDING[ending(name)] && is_listed(name, before)
}

#[cold]
fn is_listed(name: &[u8], before: &[u8]) -> bool {
    let ends_with = |end: &&str| {
        name.len().checked_sub(end.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(end.as_bytes()))
    };
    match WHOLE_LABELS.iter().find(|label| name.eq_ignore_ascii_case(label.as_bytes())) {
        Some(&"Bearer") => name == b"Bearer",
        Some(&"key") => name == b"key" && matches!(before.last(), Some(b'?' | b'&' | b' ')),
        Some(_) => true,
        None => name.len() >= 5 && (SECRET_NAMES.iter().any(ends_with) || name.ends_with(b"_KEY")),
    }
}

/// A hash of the last three bytes, in which letter case does not count.
const fn ending(name: &[u8]) -> usize {
    let &[.., third, second, last] = name else { return 0 };
    let bytes = u32::from_le_bytes([third, second, last, 0]) | 0x0020_2020;
    (bytes.wrapping_mul(0x9e37_79b9) >> 24) as usize
}

/// The value after a label, as a range of `rest`.
pub(super) fn value(before: &str, name: &str, rest: &str) -> Option<Range<usize>> {
    let near = &rest[..rest.floor_char_boundary(clip(rest).len())];
    let (joint, after) =
        if name.eq_ignore_ascii_case("identified") { sql_joint(name, near)? } else { joint(before, near)? };
    let next_line = after
        .trim_start_matches('\r')
        .strip_prefix('\n')
        .filter(|_| joint != Joint::Blank && joint != Joint::TightEquals);
    let after = next_line.map_or(after, |line| line.trim_start());
    let quote = QUOTES.iter().find(|(open, _)| after.starts_with(open));
    let after = &after[quote.map_or(0, |(open, _)| open.len())..];
    let mut schemes = ["Bearer ", "bearer ", "Basic ", "Token ", "token "].into_iter();
    let scheme = schemes.find(|scheme| name.eq_ignore_ascii_case("authorization") && after.starts_with(scheme));
    let start = near.len() - after.len() + scheme.map_or(0, str::len);

    let length = |text: &str| match quote {
        Some((_, close)) => text.find(|c| c == '\n' || close.starts_with(c)).unwrap_or(text.len()),
        None if joint == Joint::Markup && before.ends_with(['<', '>', ':']) => {
            text.find(['<', '\n']).unwrap_or(text.len())
        }
        None => run(text.as_bytes(), 0, |byte| byte.is_ascii_graphic() && !b"\"'`,;&".contains(&byte)),
    };
    let (text, following) = near[start..].split_at(length(&near[start..]));
    let value = Value { name, joint, text, following, is_quoted: quote.is_some() };
    let is_secret = match next_line {
        _ if scheme.is_some() => is_literal(text, true),
        Some(line) => value.is_secret_on_next_line(line.starts_with([' ', '\t'])),
        None => value.is_secret(before),
    };
    is_secret.then(|| start..start + length(&rest[start..]))
}

/// `IDENTIFIED BY`, perhaps with a plugin's name between the two words.
fn sql_joint<'a>(name: &str, rest: &'a str) -> Option<(Joint, &'a str)> {
    let (between, after) = rest.split_once(" BY ").or(rest.split_once(" by "))?;
    let after = after.strip_prefix("PASSWORD ").unwrap_or(after);
    let is_sql = name == "IDENTIFIED" || after.starts_with(['\'', '"']);
    let is_next = between.is_empty() || between.to_ascii_lowercase().starts_with(" with ");
    (is_sql && is_next).then_some((Joint::Markup, after))
}

/// How a label is joined to what follows, and the text from there on.
fn joint<'a>(before: &str, rest: &'a str) -> Option<(Joint, &'a str)> {
    if let Some(after) = markup_value(before, rest) {
        return Some((Joint::Markup, after));
    }
    let closed = rest.trim_start_matches(['"', '\'', '\\', ']', '*', '`', '”', '’']);
    let opens_value = closed.len() < rest.len() && closed.starts_with(|c: char| c.is_ascii_alphanumeric());
    let next = closed.trim_start_matches(' ');
    if opens_value || next.starts_with("==") || next.starts_with("::") {
        return None;
    }
    let joints =
        [(":=", Joint::Equals), ("=>", Joint::Equals), ("=", Joint::Equals), (":", Joint::Colon), ("| ", Joint::Cell)];
    let found = joints.into_iter().find_map(|(mark, joint)| Some((joint, next.strip_prefix(mark)?)));
    match found.or_else(|| Some((Joint::Prose, after_prose(next)?))) {
        Some((Joint::Equals, after)) if rest.len() == after.len() + 1 && !after.starts_with(' ') => {
            Some((Joint::TightEquals, after))
        }
        // Markdown may close its bold after the colon.
        Some((joint, after)) => Some((
            joint,
            after.strip_prefix("** ").or(after.strip_prefix("__ ")).unwrap_or(after).trim_start_matches(' '),
        )),
        None if rest.starts_with("('") => Some((Joint::Blank, &rest[1..])),
        None => rest.starts_with(' ').then_some((Joint::Blank, next)),
    }
}

/// `<password>…`, `key="password" value=…`, a property list's `<string>…`, or the `value:` under a `name:`.
fn markup_value<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let opens_element = line_before(before)
        .rsplit_once('<')
        .is_some_and(|(_, prefix)| prefix.is_empty() || (prefix.ends_with(':') && !prefix.contains(['/', ' '])));
    if let Some(after) = rest.strip_prefix('>').filter(|after| opens_element && after.contains("</")) {
        return Some(after.strip_prefix("<![CDATA[").unwrap_or(after).trim_start());
    }
    let next = rest.trim_start_matches(['"', '\'']).trim_start_matches("</key>").trim_start();
    let is_named = ["name=\"", "key=\"", "name: ", "name: \"", "<key>"].iter().any(|mark| before.ends_with(mark));
    ["value=", "value: ", "<string>"].iter().find_map(|mark| next.strip_prefix(mark)).filter(|_| is_named)
}

/// What follows `is`, `to`, or a few words such as `for the staging server is`.
fn after_prose(text: &str) -> Option<&str> {
    let direct = ["is:", "is ", "was ", "to "].iter().find_map(|verb| text.strip_prefix(verb));
    let is_qualified = ["for ", "of ", "on ", "to "].iter().any(|word| text.starts_with(word));
    let mut words = text.split_inclusive([' ', '\n']).take(if is_qualified { 8 } else { 0 });
    let mut length = 0;
    let verb = words.find(|word| {
        length += word.len();
        matches!(word.trim_end(), "is" | "was")
            || word.trim_end().ends_with([':', '.', ',', '?'])
            || word.ends_with('\n')
    });
    match verb.map(str::trim_end) {
        Some(verb) if matches!(verb, "is" | "was") || verb.ends_with(':') => {
            Some(&text[text[..length].trim_end().len()..])
        }
        _ => direct,
    }
}

/// What follows a label.
struct Value<'a> {
    name: &'a str,
    joint: Joint,
    text: &'a str,
    following: &'a str,
    is_quoted: bool,
}

impl Value<'_> {
    fn is_of_password(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.contains("pass") || name.ends_with("pwd")
    }

    /// How the value is set off may leave no doubt. Otherwise it must look unlike a word or an expression.
    fn is_secret(&self, before: &str) -> bool {
        let Self { name, joint, text, is_quoted, .. } = *self;
        // `pass` is also a verb and a count, and `PWD` a folder.
        let is_password = self.is_of_password() && !name.eq_ignore_ascii_case("pass");
        if name.eq_ignore_ascii_case("pwd") && (text.starts_with(['/', '~']) || text.contains(":\\")) {
            return false;
        }
        let ends_clause =
            text.ends_with('.') || self.following.is_empty() || self.following.starts_with([',', ';', '\r', '\n']);
        let certain = match joint {
            _ if name == "key" && (joint == Joint::Blank || text.contains(['_', '/', '.', ' '])) => return false,
            _ if name == "key" => false,
            Joint::Markup => true,
            Joint::Blank if !(name.starts_with("--") || is_password || text.len() >= 16) => return false,
            Joint::Blank => is_password && (name.starts_with("--") || is_quoted),
            Joint::Prose => {
                is_password && (is_quoted || (ends_clause && (before.ends_with("my ") || !is_remark(text))))
            }
            Joint::Cell => is_password && is_quoted,
            _ if is_quoted => true,
            Joint::TightEquals if !name.bytes().any(|byte| byte.is_ascii_lowercase()) => true,
            Joint::TightEquals => is_password && !is_expression(text),
            Joint::Colon => is_password && ends_clause && !is_expression(text),
            Joint::Equals => false,
        };
        is_literal(text, certain)
    }

    /// An indented word is more likely to be code, and a line with more on it a nested setting.
    fn is_secret_on_next_line(&self, is_indented: bool) -> bool {
        let is_alone =
            self.following.lines().next().is_none_or(|rest| rest.trim().is_empty()) && !self.text.ends_with(':');
        let certain = self.is_quoted || (self.is_of_password() && !is_indented && !is_expression(self.text));
        let ends_quote = self.is_quoted && !self.following.chars().take(2).any(|c| c == ':');
        (is_alone || ends_quote) && is_literal(self.text, certain)
    }
}

fn is_remark(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', '!', ':']).to_ascii_lowercase();
    word.ends_with("ed") || word.ends_with("ing") || REMARKS.split(' ').any(|remark| remark == word)
}

/// A type, a call, a field, or a variable that is itself named for a password.
fn is_expression(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    lower.contains(['(', '[', '<', '.', ')'])
        || lower.contains("password")
        || matches!(lower.as_str(), "string" | "str" | "pw" | "pwd")
}

/// The value after the Chinese for password, key or token, at the start of `text`.
pub(super) fn after_chinese_name(text: &str) -> Option<Range<usize>> {
    let rest = ["密码", "密碼", "密钥", "令牌"].iter().find_map(|name| text.strip_prefix(name))?;
    let rest = ["是", "为", "：", ":", "="].iter().find_map(|separator| rest.strip_prefix(separator))?;
    let start = run(text.as_bytes(), text.len() - rest.len(), |byte| byte == b' ');
    let end = run(text.as_bytes(), start, |byte| byte.is_ascii_graphic());
    is_literal(&text[start..end], false).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::{SECRET_NAMES, WHOLE_LABELS, is_label};

    #[test]
    fn no_label_is_dismissed_by_its_ending() {
        let names = SECRET_NAMES.iter().flat_map(|end| [format!("db{end}"), format!("DB{}", end.to_uppercase())]);
        for label in names.chain(WHOLE_LABELS.iter().chain(&["STRIPE_KEY", "PWD"]).map(ToString::to_string)) {
            assert!(is_label(label.as_bytes(), b" "), "{label}");
        }
    }
}
