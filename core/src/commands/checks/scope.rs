//! What a check looks at, so that the pass of one can be weighed against the failure of another.

use serde::{Deserialize, Serialize};

use crate::base::text::{head, words_of_name};
use crate::commands::footprint::fingerprint;
use crate::commands::shell::{self, Call, Dialect, is_within, table};

const MAX_TERMS: usize = 8;
const MAX_TERM_BYTES: usize = 120;

/// What sort of fault a check can find.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sort {
    /// A task such as `ci`, which runs all the others.
    Everything,
    /// Tests that an ordinary test run leaves out.
    EndToEnd,
    Test,
    Format,
    Types,
    Lint,
    Build,
    #[default]
    Other,
}

/// The list in `words.txt` that tells each sort by a word of a check's name. The first that fits decides.
const SORTS: [(&str, Sort); 7] = [
    ("end_to_end_names", Sort::EndToEnd),
    ("test_names", Sort::Test),
    ("format_names", Sort::Format),
    ("type_names", Sort::Types),
    ("build_names", Sort::Build),
    ("lint_names", Sort::Lint),
    ("everything_names", Sort::Everything),
];

impl Sort {
    fn of(call: &Call, name: &str) -> Self {
        if table::listed("also_test", &name.replace(' ', "-")) {
            let skips_tests = call.args.iter().any(|arg| table::fits("-DskipTests*|-Dmaven.test.skip*|-x", arg));
            return if skips_tests { Self::Build } else { Self::Test };
        } else if call.has("--no-run") || table::fits("make|cargo check|cargo c|cargo b", name) {
            return Self::Build;
        }
        SORTS.iter().find(|(list, _)| table::mentioned(list, name)).map_or(Self::Other, |(_, sort)| *sort)
    }

    pub fn runs_tests(self) -> bool {
        matches!(self, Self::Test | Self::EndToEnd)
    }
}

/// An argument may be a password, so the lists hold each word as a short fingerprint.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CheckScope {
    pub sort: Sort,
    program: String,
    /// Whether the program is a task runner, which may run any tool.
    pub is_task: bool,
    /// The files and folders that it is given, or else its working folder.
    paths: Vec<String>,
    /// What narrows it further: test names, packages, and flags such as `--lib`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    filters: Vec<String>,
    /// Flags that make it look at more, or judge more strictly.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    extras: Vec<String>,
}

impl CheckScope {
    /// What a check's name alone tells. Its place is unknown, so the same check covers it from any folder.
    pub(crate) fn of_name(name: &str) -> Self {
        let call = shell::read(name, Dialect::Posix).unwrap_or_default().pop();
        call.map(|call| Self { paths: Vec::new(), ..Self::of(&call, name, name, None) }).unwrap_or_default()
    }

    /// One scope for each task that the call names, or else one for the call.
    pub(in crate::commands) fn all_of(call: &Call, name: &str, cwd: Option<&str>) -> Vec<Self> {
        let tasks = call.tasks();
        let named: Vec<_> = tasks.iter().filter(|task| name.split(' ').any(|word| word == **task)).collect();
        if named.len() > 1 {
            named.iter().map(|task| Self::of(call, name, &format!("{} {task}", call.program), cwd)).collect()
        } else {
            vec![Self::of(call, name, name, cwd)]
        }
    }

    /// `part` is the piece of the check's name that this scope is for.
    fn of(call: &Call, name: &str, part: &str, cwd: Option<&str>) -> Self {
        let is_own_runner = table::fits("bun test|bun build|deno *|rails *", name);
        let is_task = !is_own_runner && (call.program == "make" || !call.tasks().is_empty());
        let mut scope = Self {
            sort: Sort::of(call, part),
            program: head(&call.program, MAX_TERM_BYTES).to_owned(),
            is_task,
            ..Self::default()
        };
        if is_task {
            // `test:cart` is a part of `test`.
            let task = part.rsplit(' ').next().unwrap_or(part).split(|c: char| !c.is_ascii_alphanumeric());
            let qualifiers = task.filter(|word| *word != call.program && !table::listed("plain_task_words", word));
            scope.filters.extend(qualifiers.map(str::to_owned));
        }
        scope.read_arguments(call, name, cwd);
        if scope.paths.is_empty() {
            scope.add_path(call, ".", cwd);
        }
        scope.with_fingerprints()
    }

    /// Takes a scope whose lists are still in words.
    pub(crate) fn with_fingerprints(mut self) -> Self {
        for path in &mut self.paths {
            *path = fingerprints(path);
        }
        for term in self.filters.iter_mut().chain(&mut self.extras) {
            *term = match term.split_once(' ') {
                Some((option, value)) => format!("{option} {}", fingerprints(value)),
                None => fingerprints(term),
            };
        }
        for terms in [&mut self.paths, &mut self.filters, &mut self.extras] {
            terms.sort();
            terms.dedup();
            terms.truncate(MAX_TERMS);
        }
        self
    }

    fn read_arguments(&mut self, call: &Call, name: &str, cwd: Option<&str>) {
        let tasks = call.tasks();
        let is_part_of_name = |arg: &str| {
            name.split(' ').any(|word| word == arg) || tasks.contains(&arg) || table::listed("run_words", arg)
        };
        let mut args = call.args.iter().map(String::as_str).filter(|arg| !is_part_of_name(arg)).take(256).peekable();
        while let Some(arg) = args.next() {
            let (flag, attached) = arg.split_once('=').map_or((arg, None), |(flag, value)| (flag, Some(value)));
            let mut value = || attached.or_else(|| args.next_if(|next| !next.starts_with('-'))).unwrap_or_default();
            // `-p` is a package to cargo, but a plugin to pytest and a count of jobs to go.
            let is_in =
                |list| table::has_exactly(list, flag) || table::has_exactly(list, &format!("{}:{flag}", call.program));
            if is_in("selecting_options") {
                self.filters.push(format!("{} {}", flag.trim_start_matches('-'), value()));
            } else if is_in("selecting_flags") {
                self.filters.push(flag.to_owned());
            } else if is_in("widening_options") {
                self.extras.push(format!("{flag} {}", value()));
            } else if is_in("widening_flags") {
                self.extras.push(flag.to_owned());
            } else if is_in("neutral_options") {
                value();
            } else if arg.starts_with(['-', '+']) || arg.starts_with(|c: char| c.is_ascii_digit()) || attached.is_some()
            {
            } else if call.program == "cargo" {
                self.filters.push(format!("name {arg}"));
            } else {
                self.add_path(call, arg, cwd);
            }
        }
    }

    fn add_path(&mut self, call: &Call, path: &str, cwd: Option<&str>) {
        // Go takes in the packages below a folder only if `/...` says so.
        let path = match path.strip_suffix("...") {
            Some(tree) => tree.to_owned(),
            None if call.program == "go" => format!("{path}/*"),
            None => path.replace("::", "/"),
        };
        self.paths.push(call.place(&path, cwd).path().unwrap_or("/tmp").to_owned());
    }

    /// Whether this check would find whatever the other does: it is the same, or a wider one of the same sort.
    pub fn covers(&self, other: &Self) -> bool {
        let takes_in = |path: &String| self.paths.iter().any(|own| is_within(path, own));
        let selects = |filter: &String| other.filters.iter().any(|narrower| selects_all_of(filter, narrower));
        let is_as_strict =
            self.is_task && !other.is_task || other.extras.iter().all(|extra| self.extras.contains(extra));
        let is_as_wide = other.paths.iter().all(takes_in) && self.filters.iter().all(selects);
        self.covers_sort(other) && self.covers_program(other) && is_as_wide && is_as_strict
    }

    /// Whether it looks at nothing but this file or folder.
    pub fn is_confined_to(&self, path: &str) -> bool {
        let path = fingerprints(path);
        !self.paths.is_empty() && self.paths.iter().all(|own| is_within(own, &path))
    }

    fn covers_sort(&self, other: &Self) -> bool {
        match (self.sort, other.sort) {
            (Sort::Other, Sort::Other) => self.program == other.program && self.filters == other.filters,
            (Sort::Everything, sort) => sort != Sort::EndToEnd,
            // These compile what they test.
            (Sort::Test, Sort::Build) => self.program == other.program && table::listed("compilers", &self.program),
            (own, other) => own == other,
        }
    }

    fn covers_program(&self, other: &Self) -> bool {
        let is_javascript = |scope: &Self| table::listed("javascript_checks", &scope.program);
        let both_javascript = is_javascript(self) && is_javascript(other);
        match (self.is_task, other.is_task) {
            _ if self.program == other.program => true,
            (true, false) => both_javascript || !is_javascript(self),
            (true, true) => both_javascript,
            // A package's `test` or `typecheck` script is nearly always one tool.
            (false, true) => both_javascript && matches!(self.sort, Sort::Test | Sort::Types),
            (false, false) => false,
        }
    }
}

/// Four hex digits for each word. What joins the words stays, so a folder still holds its files, and a name its start.
fn fingerprints(text: &str) -> String {
    let mut kept = String::new();
    for piece in head(text, MAX_TERM_BYTES).split_inclusive(|c: char| !c.is_alphanumeric()) {
        // `not` turns a filter round.
        let short = |word: String| if word == "not" { word } else { format!("{:04x}", fingerprint(&word).0 % 0xfff1) };
        kept.extend(words_of_name(piece).into_iter().map(short));
        kept.extend(piece.chars().next_back().filter(|c| "/|*. ".contains(*c)));
    }
    kept
}

/// Runners match a test's name by its start, and take `A|B` for either.
fn selects_all_of(wide: &str, narrow: &str) -> bool {
    let (Some((option, choices)), Some((other_option, names))) = (wide.split_once(' '), narrow.split_once(' ')) else {
        return wide == narrow;
    };
    let is_by_name = table::fits("name|run|k|t|grep", option) && !choices.contains("not ");
    let is_chosen = |name: &str| choices.split('|').any(|choice| name.starts_with(choice));
    option == other_option && (choices == names || (is_by_name && names.split('|').all(is_chosen)))
}
