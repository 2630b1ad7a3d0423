//! Passwords in addresses, and in the options of database and registry clients.

use std::ops::Range;

use super::scan::{clip, is_literal, line_before, run};

/// An option, and the words of the commands in which its value is a password. A word may be a program's start.
const PASSWORD_OPTIONS: [(&str, &str); 7] = [
    ("-p", "login sshpass mongo cqlsh cypher-shell twine"),
    ("-a", "redis- valkey- keydb-"),
    ("-P", "sqlcmd bcp isql osql zip unzip mosquitto_ ipmitool"),
    ("-w", "ldap add-generic-password"),
    ("-k", "openssl"),
    ("-storepass", "keytool jarsigner"),
    ("-keypass", "keytool jarsigner"),
];
/// These take a password only as `-pVALUE`. After `-p` alone comes something else.
const ATTACHED_CLIENTS: &str = "mysql mariadb 7z rar unrar";

/// The password that follows an option, as a range of `text`.
pub(super) fn after_option(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let before = &text[..word.start];
    if matches!(name, "-u" | "--user" | "-U" | "-a" | "--auth") && is_in_command(before, "curl http xh smbclient") {
        let pair = shell_word(text, word.end + 1)?;
        return Some(pair.start + text[pair.clone()].find([':', '%'])? + 1..pair.end);
    }
    if name == "-pass" || name == "-passin" || name == "-passout" {
        let value = shell_word(text, word.end + 1)?;
        return text[value.clone()].starts_with("pass:").then(|| value.start + "pass:".len()..value.end);
    }
    let (option, commands) = PASSWORD_OPTIONS
        .iter()
        .find(|(option, _)| name == *option || (option.len() == 2 && name.starts_with(option)))?;
    let end_of_option = word.start + option.len();
    let is_apart = text[end_of_option..].starts_with([' ', '=']);
    let takes_password =
        is_in_command(before, commands) || (*option == "-p" && !is_apart && is_in_command(before, ATTACHED_CLIENTS));
    if !takes_password {
        return None;
    }
    let value = shell_word(text, end_of_option + usize::from(is_apart))?;
    let is_port = text[value.clone()].parse::<u16>().is_ok() && before.ends_with("ssh ");
    (!is_port).then_some(value)
}

/// Whether the command that is being written has a word with one of these starts.
fn is_in_command(before: &str, starts: &str) -> bool {
    // A backslash joins a line to the next.
    let joined = before.trim_end_matches(' ').strip_suffix("\\\n").unwrap_or(before);
    let command = line_before(joined).rsplit([';', '|', '&']).next().unwrap_or_default();
    let mut words = command.split([' ', '/', '`', '"', '\'', '(']);
    words.any(|word| !word.contains(':') && starts.split(' ').any(|start| word.starts_with(start)))
}

/// The word at a position, without its quotes, unless it is a variable or a placeholder.
fn shell_word(text: &str, at: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let word = match *text.get(at..)?.as_bytes().first()? {
        quote @ (b'"' | b'\'') => at + 1..run(bytes, at + 1, |byte| byte != quote && byte != b'\n'),
        _ => at..run(bytes, at, |byte| !byte.is_ascii_whitespace() && !b"\"'`".contains(&byte)),
    };
    is_literal(&text[word.clone()], true).then_some(word)
}

/// The password in `://user:password@host`, or a token in the user's place, as a range of `rest`.
pub(super) fn in_url(rest: &str) -> Option<Range<usize>> {
    let start = "://".len();
    let url = &rest[start..run(clip(rest), start, |byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte))];
    // A password may hold slashes and at signs, so the host starts after the last `@` before the path.
    let first_at = url.find('@')?;
    let path = url[first_at..].find('/').map_or(url.len(), |slash| first_at + slash);
    let login = &url[..url[..path].rfind('@')?];
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.is_empty() || port.parse::<u16>().is_ok());
    if user.contains(['/', '[']) || is_port {
        return None;
    }
    let is_token = user.len() >= 16 && user.contains(|c: char| c.is_ascii_digit()) && !user.contains(['@', '%']);
    if is_token && is_literal(user, true) {
        Some(start..start + if matches!(password, "" | "x-oauth-basic") { user.len() } else { login.len() })
    } else {
        is_literal(password, true).then_some(start + user.len() + 1..start + login.len())
    }
}
