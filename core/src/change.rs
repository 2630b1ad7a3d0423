//! What a changed file is, and how risky the change looks from its path and its lines.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::RiskRules;
use crate::{Category, Risk, text};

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

/// The built-in words and the user's globs.
pub(crate) struct Sensitivity<'a> {
    rules: &'a RiskRules,
    words: BTreeMap<(&'static str, &'static str), Category>,
}

impl<'a> Sensitivity<'a> {
    pub(crate) fn new(rules: &'a RiskRules) -> Self {
        let rows = include_str!("../data/changes.txt").lines().filter_map(|line| {
            let mut cells = line.split_whitespace();
            let (usage, category) = (cells.next().filter(|&cell| cell != "#")?, cells.next()?.parse().ok()?);
            Some(cells.map(move |word| ((usage, word), category)))
        });
        Self { rules, words: rows.flatten().collect() }
    }

    pub(crate) fn of_path(&self, path: &str) -> Finding {
        let listed = |globs: &[String]| globs.iter().any(|glob| glob_matches(glob, path));
        let category = self.find("path", &path.replace(".env", ".dotenv")).filter(|_| purpose(path) == Purpose::Code);
        if listed(&self.rules.critical_paths) {
            (Risk::Critical, category)
        } else if listed(&self.rules.elevated_paths) || category.is_some() {
            (Risk::Elevated, category)
        } else {
            (Risk::None, None)
        }
    }

    /// Lines that both versions share are context, and say nothing of the change.
    pub(crate) fn of_diff(&self, path: &str, before: &str, after: &str, task_risk: Risk) -> Risk {
        let (path_risk, _) = self.of_path(path);
        if purpose(path) != Purpose::Code {
            return path_risk;
        }
        let [before, after] = [before, after].map(|text| text.lines().map(str::trim).collect::<BTreeSet<_>>());
        let is_near_risk = path_risk > Risk::None || task_risk == Risk::Critical;
        let is_critical =
            |line: &&str| self.find("always", line).is_some() || is_near_risk && self.find("line", line).is_some();
        if before.symmetric_difference(&after).any(is_critical) { Risk::Critical } else { path_risk }
    }

    fn find(&self, usage: &'static str, text: &str) -> Option<Category> {
        let mut previous = String::new();
        words(text).find_map(|word| {
            let pair = std::mem::replace(&mut previous, word.clone()) + &word;

            [pair, word].iter().find_map(|word| self.words.get(&(usage, word.as_str())).copied())
        })
    }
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
        let risk = |path| Sensitivity::new(&rules).of_path(path).1;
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
        let risk = |path, before, after| Sensitivity::new(&rules).of_diff(path, before, after, Risk::None);
        assert_eq!(risk("auth.py", "check(password)\nx = 1", "check(password)\nx = 2"), Risk::Elevated);
        assert_eq!(risk("auth.py", "check(password)\nx = 1", "x = 1"), Risk::Critical);
        assert_eq!(risk("form.py", "", "label = 'password'"), Risk::None);
        assert_eq!(risk("setup.py", "", "run('DROP TABLE users')"), Risk::Critical);
    }
}
