//! What a changed file is, and how risky the change looks from its path and its lines.

use std::collections::BTreeSet;

use memchr::memmem;

use crate::base::{Category, Risk, paths, text};
use crate::config::{RiskRules, glob};

const TABLE: &str = include_str!("../../data/changes.txt");
/// Longer paths are judged by their end, which keeps glob matching cheap.
const MAX_PATH_BYTES: usize = 1024;

const PROSE_AND_PICTURES: [&str; 13] =
    ["md", "mdx", "markdown", "rst", "adoc", "txt", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp"];
/// Styles, media, tables and tools' settings, by the end of their names.
const UNCHECKED: [&str; 22] = [
    "css",
    "scss",
    "sass",
    "less",
    "styl",
    "html",
    "htm",
    "woff",
    "woff2",
    "ttf",
    "otf",
    "mp3",
    "mp4",
    "avif",
    "pdf",
    "csv",
    "tsv",
    "editorconfig",
    "gitattributes",
    "gitkeep",
    "codeowners",
    "mailmap",
];
const TOOL_FOLDERS: [&str; 6] = [".github", ".claude", ".claude-plugin", ".vscode", ".idea", ".cursor"];
const BUILD_INPUTS: [&str; 3] = ["cmakelists", "requirements", "constraints"];

/// What a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Docs,
    Test,
    Code,
}

/// A risk, with its category unless the user's own rule found it.
pub(crate) type PathRisk = (Risk, Option<Category>);

/// A path as rules see it: with forward slashes, and relative to the project where it lies inside it.
pub(crate) fn project_path(path: &str, cwd: Option<&str>) -> String {
    let slashed = |path: &str| paths::with_slashes(text::tail(path, MAX_PATH_BYTES)).into_owned();
    let (path, root) = (slashed(path), cwd.map(slashed));
    let inside = root.and_then(|root| paths::within(&path, root.trim_end_matches('/'))).filter(|rest| !rest.is_empty());
    inside.unwrap_or(&path).trim_start_matches("./").to_owned()
}

pub(crate) fn purpose(path: &str) -> Purpose {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_prose = PROSE_AND_PICTURES.contains(&extension) || matches!(&*name, "license" | "readme" | "changelog");
    if is_prose && !BUILD_INPUTS.iter().any(|input| stem.contains(input)) {
        Purpose::Docs
    } else if is_test(path) {
        Purpose::Test
    } else {
        Purpose::Code
    }
}

/// Whether the conventions of its language make a file a test, or a part of one.
fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    let is_named_so = match extension {
        "go" | "dart" | "exs" | "zig" => ends_with(&["_test"]),
        "py" => stem.starts_with("test_") || ends_with(&["_test"]) || matches!(stem, "conftest" | "tests"),
        "rs" => ends_with(&["_test", "_tests"]) || matches!(stem, "test" | "tests"),
        "rb" | "lua" | "cr" | "sh" => ends_with(&["_test", "_spec"]),
        "c" | "cc" | "cpp" => stem.starts_with("test_") || ends_with(&["_test", "_unittest"]),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
            ends_with(&[".test", ".spec", ".cy", "_test", ".e2e-spec"])
        }
        "cs" | "swift" => ends_with(&["Tests"]),
        "bats" | "snap" => true,
        _ => false,
    };
    is_named_so || is_test_folder(folders, name, extension)
}

fn is_test_folder(folders: &str, name: &str, extension: &str) -> bool {
    let mut parent = "";
    folders.split('/').any(|folder| {
        let parent = std::mem::replace(&mut parent, folder);
        let is_at_top = parent.is_empty();
        match folder {
            "testdata" | "__tests__" | "__mocks__" | "__fixtures__" | "__snapshots__" | "cypress" => true,
            "androidTest" | "commonTest" | "integrationTest" | "testFixtures" => parent == "src",
            "spec" | "specs" => extension == "rb" || (is_at_top && matches!(extension, "js" | "ts" | "lua" | "cr")),
            "e2e" | "fixtures" => is_at_top,
            // Go keeps its tests beside the code, and the JVM under `src/test`. Elsewhere the word names a package.
            "test" | "tests" if extension == "go" => is_at_top,
            "test" | "tests" if matches!(extension, "java" | "kt" | "scala") => is_at_top || parent == "src",
            // In a web app's routes it is a part of an address.
            "test" | "tests" => {
                !matches!(parent, "home" | "Users" | "api" | "pages" | "routes") && !name.starts_with("route.")
            }
            _ => folder == "Tests" || folder.ends_with(".Tests") || (extension == "swift" && folder.ends_with("Tests")),
        }
    })
}

/// Whether a test, a build or a linter is likely to notice a fault in this file.
pub(crate) fn is_checkable(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    let is_for_tools = path.split('/').any(|folder| TOOL_FOLDERS.contains(&folder));
    !(is_for_tools || UNCHECKED.contains(&extension) || name.starts_with(".env") || name.ends_with("ignore"))
}

/// The risk of changing a file, by the built-in words and the user's globs.
pub(crate) fn path_risk(rules: &RiskRules, path: &str) -> PathRisk {
    let listed = |globs: &[String]| glob::lists(globs, path);
    let category = find("path", &path.replace(".env", ".dotenv")).filter(|_| purpose(path) == Purpose::Code);
    let of_areas = areas_of(rules, path).map(|(_, level)| level).max();
    if listed(&rules.critical_paths) || of_areas == Some(Risk::Critical) {
        (Risk::Critical, category)
    } else if listed(&rules.elevated_paths) || of_areas.is_some() || category.is_some() {
        (Risk::Elevated, category)
    } else {
        (Risk::None, None)
    }
}

/// The name and level of each of the user's areas that a file belongs to.
pub(crate) fn areas_of<'a>(rules: &'a RiskRules, path: &str) -> impl Iterator<Item = (&'a str, Risk)> {
    let areas = rules.areas.iter().filter(move |(_, area)| glob::lists(&area.paths, path));
    areas.map(|(name, area)| (name.as_str(), area.level))
}

/// What the changed lines of an edit speak of. It is read once, however many files the edit touches.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Diff {
    is_always_critical: bool,
    is_critical_near_risk: bool,
}

impl Diff {
    /// Lines that both versions share are context, and say nothing of the change.
    pub(crate) fn new(before: &str, after: &str) -> Self {
        let [before, after] = [before, after].map(|text| text.lines().map(str::trim).collect::<BTreeSet<_>>());
        let terms: BTreeSet<_> = before.symmetric_difference(&after).flat_map(|line| possible_terms(line)).collect();
        let has = |usage| terms.iter().any(|term| look_up(usage, term).is_some());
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
    possible_terms(text).iter().find_map(|term| look_up(usage, term))
}

/// Each pair of neighbours and each word, in lower case, unless its hash shows that the table lacks it. That rules out
/// nearly all.
fn possible_terms(text: &str) -> Vec<String> {
    let (mut terms, mut previous, mut previous_slot) = (Vec::new(), "", 0);
    for word in spelt_words(text) {
        let lower = word.bytes().map(|byte| byte.to_ascii_lowercase());
        let (of_pair, own) =
            lower.fold((previous_slot, 0), |(pair, own), byte| (next_slot(pair, byte), next_slot(own, byte)));
        if IS_TAKEN[of_pair] {
            terms.push([previous, word].concat().to_ascii_lowercase());
        }
        if IS_TAKEN[own] {
            terms.push(word.to_ascii_lowercase());
        }
        (previous, previous_slot) = (word, own);
    }
    terms
}

const SLOTS: usize = 1 << 14;

const fn next_slot(slot: usize, byte: u8) -> usize {
    (slot * 131 + byte as usize) % SLOTS
}

/// Marks the slot that each word of the table hashes to.
static IS_TAKEN: [bool; SLOTS] = {
    let (mut taken, mut slot, mut at, mut is_comment) = ([false; SLOTS], 0, 0, false);
    while at < TABLE.len() {
        let byte = TABLE.as_bytes()[at];
        is_comment = byte == b'#' || is_comment && byte != b'\n';
        taken[slot] |= byte.is_ascii_whitespace() && !is_comment;
        slot = if byte.is_ascii_whitespace() { 0 } else { next_slot(slot, byte) };
        at += 1;
    }
    taken[slot] = true;
    taken
};

fn look_up(usage: &str, word: &str) -> Option<Category> {
    memmem::find_iter(TABLE.as_bytes(), &[" ", word].concat()).find_map(|at| {
        let row = TABLE[..at].rfind('\n').map_or(0, |end| end + 1);
        let (mut earlier, mut rest) = (TABLE[row..at].split_whitespace(), TABLE[at..].split_whitespace());
        let is_listed = rest.next() == Some(word) && earlier.next() == Some(usage);
        earlier.next().filter(|_| is_listed)?.parse().ok()
    })
}

/// Each run of letters and digits, followed by its parts where capitals divide it.
fn spelt_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|name| !name.is_empty()).flat_map(|name| {
        let parts = name.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        let parts = parts.filter(|part| part.len() < name.len()).filter_map(|part| str::from_utf8(part).ok());
        [name].into_iter().chain(parts)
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
    fn tests_are_told_by_each_languages_conventions() {
        let tests = "auth/login_test.go pkg/testdata/a.json app/test_auth.py app/tests/auth.py conftest.py src/auth/tests.rs \
                     src/auth.spec.ts src/__tests__/auth.js test/auth.js spec/models/user_spec.rb api/src/test/java/Auth.java \
                     Shop.Tests/Auth.cs ShopTests/Auth.swift test/auth_test.exs";
        let code = "db/0007_add_test_flag.sql auth/spec/rules.go auth/test/rules.go src/ab_test_billing.py src/latest.rs \
                    app/api/test/route.ts src/main/java/pay/ABTest.java api/openapi.spec.yaml billing/fixtures/plans.json \
                    src/testPayment.ts /home/test/shop/auth.py";
        for (paths, wanted) in [(tests, Purpose::Test), (code, Purpose::Code)] {
            for path in paths.split(' ') {
                assert_eq!(purpose(path), wanted, "{path}");
            }
        }
    }

    #[test]
    fn the_folders_above_a_project_do_not_count() {
        assert_eq!(project_path(r"C:\billing\src\ui.ts", Some(r"C:\billing\")), "src/ui.ts");
        assert_eq!(project_path("/billing-old/ui.ts", Some("/billing")), "/billing-old/ui.ts");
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
