//! What a changed file is, and how risky the change looks from its path and its lines.

use std::collections::BTreeSet;

use memchr::memmem;

use crate::config::RiskRules;
use crate::{Category, Risk, text};

const TABLE: &str = include_str!("../data/changes.txt");
/// Longer paths are judged by their end, which keeps glob matching cheap.
const MAX_PATH_BYTES: usize = 1024;

const PROSE_AND_PICTURES: [&str; 13] =
    ["md", "mdx", "markdown", "rst", "adoc", "txt", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp"];
const BUILD_INPUTS: [&str; 3] = ["cmakelists", "requirements", "constraints"];

/// What a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Docs,
    Test,
    Code,
}

/// A risk, with its category unless the user's own rule found it.
pub(crate) type Finding = (Risk, Option<Category>);

/// A path as rules see it: with forward slashes, and relative to the project where it lies inside it.
pub(crate) fn project_path(path: &str, cwd: Option<&str>) -> String {
    let slashed = |path: &str| text::tail(path, MAX_PATH_BYTES).replace('\\', "/");
    let (path, root) = (slashed(path), cwd.map(slashed));
    let inside = root.and_then(|root| path.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/'));
    inside.unwrap_or(&path).trim_start_matches("./").to_owned()
}

pub(crate) fn purpose(path: &str) -> Purpose {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_prose = PROSE_AND_PICTURES.contains(&extension) || matches!(&*name, "license" | "readme" | "changelog");
    if is_prose && !BUILD_INPUTS.iter().any(|input| stem.contains(input)) {
        Purpose::Docs
    } else if words(path).any(|word| matches!(&*word, "test" | "tests" | "spec" | "fixtures" | "testdata")) {
        Purpose::Test
    } else {
        Purpose::Code
    }
}

pub(crate) fn check_glob(glob: &str) -> Result<(), fast_glob::Error> {
    fast_glob::validate(glob)
}

/// As in `.gitignore`, a glob matches at any depth unless it starts with a slash, and a folder covers its files.
fn glob_matches(glob: &str, path: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_end_matches('/').to_lowercase();
    let glob = glob.strip_prefix('/').map_or_else(|| format!("**/{glob}"), str::to_owned);
    let path = path.trim_start_matches('/').to_lowercase();
    fast_glob::glob_match(&glob, &path) || fast_glob::glob_match(glob + "/**", &path)
}

/// The risk of changing a file, by the built-in words and the user's globs.
pub(crate) fn path_risk(rules: &RiskRules, path: &str) -> Finding {
    let listed = |globs: &[String]| globs.iter().any(|glob| glob_matches(glob, path));
    let category = find("path", &path.replace(".env", ".dotenv")).filter(|_| purpose(path) == Purpose::Code);
    if listed(&rules.critical_paths) {
        (Risk::Critical, category)
    } else if listed(&rules.elevated_paths) || category.is_some() {
        (Risk::Elevated, category)
    } else {
        (Risk::None, None)
    }
}

/// What the changed lines of an edit speak of. It is read once, however many files the edit touches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Diff {
    is_always_critical: bool,
    is_critical_near_risk: bool,
}

impl Diff {
    /// Lines that both versions share are context, and say nothing of the change.
    pub(crate) fn new(before: &str, after: &str) -> Self {
        let [before, after] = [before, after].map(|text| text.lines().map(str::trim).collect::<BTreeSet<_>>());
        let has = |usage| before.symmetric_difference(&after).any(|line| find(usage, line).is_some());
        Self { is_always_critical: has("always"), is_critical_near_risk: has("line") }
    }

    pub(crate) fn risk(self, rules: &RiskRules, path: &str, task_risk: Risk) -> Risk {
        let (of_path, _) = path_risk(rules, path);
        let is_near_risk = of_path > Risk::None || task_risk == Risk::Critical;
        let is_critical = self.is_always_critical || is_near_risk && self.is_critical_near_risk;
        if is_critical && purpose(path) == Purpose::Code { Risk::Critical } else { of_path }
    }
}

/// The category of the first word, or pair of neighbours, that the table lists for this use.
fn find(usage: &str, text: &str) -> Option<Category> {
    let mut previous = String::new();
    words(text).find_map(|word| {
        let pair = std::mem::replace(&mut previous, word.clone()) + &word;
        look_up(usage, &pair).or_else(|| look_up(usage, &word))
    })
}

/// The table is small, so searching its text is quicker than building a map for each call.
fn look_up(usage: &str, word: &str) -> Option<Category> {
    memmem::find_iter(TABLE.as_bytes(), &[" ", word].concat()).find_map(|at| {
        let row = TABLE[..at].rfind('\n').map_or(0, |end| end + 1);
        let (mut earlier, mut rest) = (TABLE[row..at].split_whitespace(), TABLE[at..].split_whitespace());
        let is_listed = rest.next() == Some(word) && earlier.next() == Some(usage);
        earlier.next().filter(|_| is_listed)?.parse().ok()
    })
}

/// Each run of letters and digits in lower case, followed by its parts where capitals divide it.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|name| !name.is_empty()).flat_map(|name| {
        let parts = name.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        let parts = parts.filter(|part| part.len() < name.len()).filter_map(|part| str::from_utf8(part).ok());
        [name].into_iter().chain(parts).map(str::to_ascii_lowercase)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_sensitive_by_whole_words() {
        let rules = RiskRules::default();
        let risk = |path| path_risk(&rules, path).1;
        assert_eq!(risk("src/AuthService.ts"), Some(Category::Security));
        assert_eq!(risk(".env.local"), Some(Category::Credentials));
        assert_eq!(risk("db/schema.rb"), Some(Category::Migration));
        for harmless in ["src/author.rs", "docs/auth.md", "tests/auth.rs", "src/immigration.py", "src/env.rs"] {
            assert_eq!(risk(harmless), None, "{harmless}");
        }
    }

    #[test]
    fn the_folders_above_a_project_do_not_count() {
        assert_eq!(project_path(r"C:\billing\src\ui.ts", Some(r"C:\billing\")), "src/ui.ts");
        assert_eq!(project_path("/billing-old/ui.ts", Some("/billing")), "/billing-old/ui.ts");
    }

    #[test]
    fn globs_work_as_in_gitignore() {
        assert!(glob_matches("*.sol", "contracts/Vault.sol"));
        assert!(glob_matches("ledger/", "src/ledger/a/b.rs"));
        assert!(glob_matches("src/core/**", "/home/a/app/src/core/x.rs"));
        assert!(!glob_matches("/ledger", "src/ledger/b.rs"));
    }

    #[test]
    fn only_changed_lines_make_a_diff_critical() {
        let rules = RiskRules::default();
        let risk = |path, before, after| Diff::new(before, after).risk(&rules, path, Risk::None);
        assert_eq!(risk("auth.py", "check(password)\nx = 1", "check(password)\nx = 2"), Risk::Elevated);
        assert_eq!(risk("auth.py", "check(password)\nx = 1", "x = 1"), Risk::Critical);
        assert_eq!(risk("form.py", "", "label = 'password'"), Risk::None);
        assert_eq!(risk("setup.py", "", "run('DROP TABLE users')"), Risk::Critical);
    }
}
