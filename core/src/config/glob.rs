//! The globs by which users name their sensitive files. They follow `.gitignore`, and ignore letter case.

/// One entry of a list.
struct Glob {
    /// Whether it starts with `!`, and so takes files out again.
    exempts: bool,
    /// In lower case, with forward slashes and none at either end.
    pattern: String,
    starts_at_root: bool,
    is_folder: bool,
}

impl Glob {
    fn new(entry: &str) -> Self {
        let entry = entry.trim();
        let pattern = with_forward_slashes(entry.strip_prefix('!').unwrap_or(entry)).to_lowercase();
        let below_root = pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/'));
        Self {
            exempts: entry.starts_with('!'),
            pattern: below_root.unwrap_or(&pattern).trim_end_matches('/').to_owned(),
            starts_at_root: below_root.is_some(),
            is_folder: pattern.ends_with('/'),
        }
    }

    /// `path` is in lower case.
    fn matches(&self, path: &str) -> bool {
        // In a path that is still absolute, the project's root could be any of its folders.
        let is_absolute = path.starts_with('/') || has_drive(path);
        let is_anchored = !is_absolute && (self.starts_at_root || self.pattern.contains('/'));
        let glob = format!("{}{}", if is_anchored { "/" } else { "/**/" }, self.pattern);
        let path = format!("/{}", path.trim_start_matches('/'));
        !self.is_folder && fast_glob::glob_match(&glob, &path) || fast_glob::glob_match(glob + "/**", &path)
    }
}

/// A backslash parts folders, as on Windows, unless it plainly escapes a sign, as in `app/\[id\]`.
fn with_forward_slashes(glob: &str) -> String {
    let escapes = |rest: &str| match rest.chars().next() {
        Some('[') => rest.contains(r"\]"),
        Some('{') => rest.contains(r"\}"),
        Some(']' | '}' | '!' | '#' | ' ') => true,
        _ => false,
    };
    let forward = |(at, c)| if c == '\\' && !escapes(&glob[at + 1..]) { '/' } else { c };
    // A doubled backslash is a habit from other formats.
    glob.char_indices().map(forward).collect::<String>().replace("//", "/")
}

fn has_drive(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

pub(super) fn check(entry: &str) -> Result<(), String> {
    /// Matching takes longer with each byte, and no path that is judged is longer.
    const MAX_BYTES: usize = 1024;
    if entry.len() > MAX_BYTES {
        return Err(format!("longer than {MAX_BYTES} bytes"));
    }
    fast_glob::validate(Glob::new(entry).pattern).map_err(|error| error.to_string())
}

/// Each entry that can never match a file of the project, and why.
pub(super) fn never_matching(list: &[String]) -> impl Iterator<Item = (&str, &'static str)> {
    let mut lists_files = false;
    list.iter().filter_map(move |entry| {
        let Glob { exempts, pattern, .. } = Glob::new(entry);
        let why = if pattern.is_empty() {
            "it names no file, whereas `**` names all"
        } else if entry.trim_start().starts_with('#') {
            "`#` starts a comment"
        } else if has_drive(&pattern) || pattern.starts_with("~/") || pattern.starts_with("$home/") {
            "a glob starts at the project's folder"
        } else if pattern.split('/').any(|part| matches!(part, "" | "." | "..")) {
            "no path in the project has `.`, `..` or an empty name in it"
        } else if exempts && !lists_files {
            "`!` only takes back what an earlier glob of its list names"
        } else {
            lists_files = true;
            return None;
        };
        Some((entry.as_str(), why))
    })
}

/// Whether the list names the file or a folder above it. The last glob that matches decides.
pub(crate) fn lists(list: &[String], path: &str) -> bool {
    if list.is_empty() {
        return false;
    }
    let path = path.to_lowercase();
    list.iter().rev().map(|entry| Glob::new(entry)).find(|glob| glob.matches(&path)).is_some_and(|glob| !glob.exempts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(globs: &str) -> Vec<String> {
        globs.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn globs_work_as_in_gitignore() {
        for (globs, named, others) in [
            ("*.sol", "Vault.sol contracts/Vault.SOL", "Vault.sole"),
            ("ledger/", "ledger/a.rs src/ledger/a/b.rs", "ledger src/ledger"),
            ("/ledger", "ledger ledger/b.rs /home/a/app/ledger/b.rs", "src/ledger/b.rs"),
            ("src/core/**", "src/core/x.rs /home/a/app/src/core/x.rs C:/app/src/core/x.rs", "vendor/src/core/x.rs"),
            ("**/core/*.rs", "core/x.rs a/b/core/x.rs", "core/a/x.rs"),
            (r".\contracts\**\*.{sol,vy}", "contracts/a.vy contracts/a/b.sol", "old/contracts/a.sol"),
            (r"firmware\\boot\", "firmware/boot/main.c", "firmware/main.c"),
            (r"app/\[id\]/* \!x", "app/[id]/page.tsx a/!x", "app/i/page.tsx"),
            (r"src\[ab]*.c", "src/a1.c", "src/c1.c"),
            (r"a/** !a\mocks\** a/mocks/real.c", "a/x.c a/mocks/real.c", "a/mocks/x.c b/x.c"),
        ] {
            for (paths, is_named) in [(named, true), (others, false)] {
                for path in paths.split(' ') {
                    assert_eq!(lists(&list(globs), path), is_named, "{globs}: {path}");
                }
            }
        }
    }

    #[test]
    fn globs_that_can_never_match_are_found() {
        let globs = list(r"!a / #b C:\app\** ~/app ../c src/** !src/d ./e");
        let found: Vec<_> = never_matching(&globs).map(|(glob, _)| glob).collect();
        assert_eq!(found, globs[..6]);
    }
}
