//! Which files a check's pass says something about.

use super::scope::{CheckScope, Sort};
use crate::base::text::words_of_name;
use crate::commands::shell::{Call, table};

const LANGUAGES: &str = include_str!("../../../data/commands/languages.txt");
const MAX_PLACES: usize = 64;

/// The default sees every file, as the user's own checks do.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reach {
    program: String,
    /// The folders or files that it keeps to, if it does.
    places: Vec<String>,
    /// The words that narrow a task, such as the `docs` of `docs:build`.
    subjects: Vec<String>,
}

impl Reach {
    /// Tests and builds follow imports, so they reach all of their folder. Linters and type checkers keep to the paths
    /// that they are given.
    pub(in crate::commands) fn of(call: &Call, name: &str, scope: &CheckScope, cwd: Option<&str>) -> Self {
        let keeps_to_paths =
            matches!(scope.sort, Sort::Lint | Sort::Types) || table::listed("file_checks", &call.program);
        let mut paths = if keeps_to_paths && !scope.is_task { named_paths(call, name) } else { Vec::new() };
        if paths.is_empty() {
            paths.push(".");
        }
        let places = paths.into_iter().map(|path| call.place(path, cwd).path().map_or("/tmp", told_part).to_owned());
        let narrowing = |word: &String| !table::listed("plain_task_words", word) && !table::listed("task_modes", word);
        let subjects = match &call.tasks()[..] {
            [task] if !scope.sort.runs_tests() => words_of_name(task).into_iter().filter(narrowing).collect(),
            _ => Vec::new(),
        };
        Self { program: call.program.clone(), places: places.collect(), subjects }
    }

    pub(crate) fn sees(&self, file: &str) -> bool {
        // An earlier command may have changed the folder, so a place need not start where the file's path does.
        let holds = |place: &String| place.is_empty() || format!("/{file}/").contains(&format!("/{place}/"));
        let is_named = || words_of_name(file).iter().any(|word| self.subjects.contains(word));
        self.reads_language_of(file)
            && (self.places.is_empty() || self.places.iter().any(holds))
            && (self.subjects.is_empty() || is_named())
    }

    fn reads_language_of(&self, file: &str) -> bool {
        let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
        let has = |list: &str, word: &str| list.split_whitespace().any(|known| known.eq_ignore_ascii_case(word));
        let rows = || LANGUAGES.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(':'));
        let own = || rows().filter(|(_, checks)| has(checks, &self.program));
        own().any(|(endings, _)| has(endings, ending))
            || own().next().is_none()
            || !rows().any(|(endings, _)| has(endings, ending))
    }
}

/// A bare word after an option may be its value, and is taken for no path.
fn named_paths<'a>(call: &'a Call, name: &str) -> Vec<&'a str> {
    let earlier = [""].into_iter().chain(call.args.iter().map(String::as_str));
    let paths = call.args.iter().zip(earlier).filter(|&(arg, before)| {
        let is_value = before.starts_with('-') && (!arg.contains(['/', '.']) || table::listed("settings_files", arg));
        !arg.starts_with(['-', '+']) && !is_value && !name.split(' ').any(|word| word == arg)
    });
    paths.map(|(arg, _)| arg.as_str()).take(MAX_PLACES).collect()
}

/// The start of a path, up to a pattern, a variable, or a folder such as `build` or `tests` that serves the one above it.
fn told_part(path: &str) -> &str {
    let path = path.trim_start_matches(['.', '/', '~']);
    let ends = |name: &&str| {
        name.contains(['*', '$', '{'])
            || name.starts_with("...")
            || ["outputs", "test_names"].iter().any(|list| table::listed(list, name))
    };
    let length: usize = path.split('/').take_while(|name| !ends(name)).map(|name| name.len() + 1).sum();
    &path[..length.saturating_sub(1)]
}
