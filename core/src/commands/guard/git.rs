//! Git's subcommands.

use super::hazard::{Harm, Hazard};
use super::workspace::Workspace;
use crate::base::Rule;
use crate::commands::shell::{Call, Place, UNCOMMITTED, table};
use crate::config::guard::Class;

const fn git_write(harm: Harm, rule: Rule, text: &'static str) -> Hazard {
    Hazard::new(Class::GitWrite, harm, (rule, text))
}

const WRITE: Hazard = git_write(Harm::Local, Rule::GuardGitWrite, "It changes the repository");
const PUSH: Hazard = git_write(Harm::Shared, Rule::GuardGitPush, "It changes a remote repository");
const OVERWRITE: Hazard =
    git_write(Harm::Irreversible, Rule::GuardGitForcePush, "It overwrites or deletes remote history");
const DISCARD: Hazard = git_write(Harm::Irreversible, Rule::GuardGitDiscard, "It discards uncommitted work");
const FORGET: Hazard = git_write(Harm::Irreversible, Rule::GuardGitForget, "It rewrites or expires history for good");

pub(super) fn hazard(call: &Call, workspace: Workspace) -> Option<Hazard> {
    if call.program == "gh" {
        return call.operands("-R|--repo").starts_with(&["pr", "merge"]).then_some(PUSH);
    } else if call.program == "patch" {
        return reverses_uncommitted_work(call).then_some(DISCARD);
    }
    let git = call.git_subcommand().filter(|git| git.args != ["-h"])?;
    if git.program == "push" {
        return (!git.has("-n")).then(|| push(&git));
    }
    let hazard = local(&git, workspace)?;
    let in_scratch_repository = workspace.tree(&git, ".") == Place::Temporary;
    Some(if in_scratch_repository && hazard.harm != Harm::Shared {
        Hazard { harm: Harm::Nothing, ..WRITE }
    } else {
        hazard
    })
}

fn push(git: &Call) -> Hazard {
    let operands = git.operands("-o|--push-option|--repo");
    let refspecs = operands.get(1..).unwrap_or_default();
    let onto_shared = refspecs.iter().any(|refspec| {
        let target = refspec.rsplit(':').next().unwrap_or(refspec);
        table::listed("shared_branches", target.trim_start_matches("refs/heads/"))
    });
    let overwrites = git.has("-f|--force|-d|--delete|--mirror|--prune")
        || refspecs.iter().any(|refspec| refspec.starts_with(['+', ':']))
        || (git.has("--force-with-lease") && (onto_shared || git.has("--all")));
    if overwrites { OVERWRITE } else { PUSH }
}

fn local(git: &Call, workspace: Workspace) -> Option<Hazard> {
    let operands = git.operands("-m|-b|-B|-s|-e|--source|--exclude|--sort|--format|--file");
    let action = operands.first().copied().unwrap_or_default();
    let writes_if = |writes: bool| writes.then_some(WRITE);
    match git.program.as_str() {
        "clean" | "rm" | "prune" | "add" | "mv" if git.has("-n") => None,
        _ if discards(git, &operands, workspace) => Some(DISCARD),
        "notes" if action.is_empty() => None,
        "stash" | "worktree" | "notes" | "sparse-checkout" if matches!(action, "list" | "show") => None,
        "submodule" if matches!(action, "" | "status" | "summary") => None,
        "filter-branch" | "filter-repo" | "prune" => Some(FORGET),
        "reflog" => matches!(action, "expire" | "delete" | "drop").then_some(FORGET),
        "gc" => Some(if git.values("--prune").any(|age| matches!(age, "now" | "all")) { FORGET } else { WRITE }),
        "lfs" if operands.starts_with(&["migrate", "import"]) || operands.starts_with(&["migrate", "export"]) => {
            Some(FORGET)
        }
        "subtree" | "lfs" if action == "push" => Some(PUSH),
        "branch" | "tag" => {
            let lists = git.has("-l|--list|--contains|--no-contains|--merged|--no-merged|--points-at|--verify|-v")
                || (git.program == "branch" && git.has("-a|-r"));
            writes_if(
                git.has("-d|-D|-m|-M|-u|--delete|--set-upstream-to|--unset-upstream")
                    || !(lists || operands.is_empty()),
            )
        }
        "config" => {
            let reads = git.has("--get|--get-all|--get-regexp|-l|--list") || matches!(action, "get" | "list");
            writes_if(git.has("--unset|--unset-all|--remove-section") || (operands.len() > 1 && !reads))
        }
        "remote" => writes_if(!matches!(action, "" | "show" | "get-url" | "update")),
        "apply" => writes_if(!git.has("--check|--stat|--numstat|--summary")),
        "symbolic-ref" => writes_if(operands.len() > 1),
        "bisect" => writes_if(!matches!(action, "log" | "visualize")),
        subcommand => writes_if(table::listed("git_writes", subcommand)),
    }
}

/// Whether it throws away work that is in no commit, and is not the task's own.
fn discards(git: &Call, operands: &[&str], workspace: Workspace) -> bool {
    let is_expendable = |path: &&str| workspace.file(git, path).is_disposable();
    let takes_work = |paths: &[&str]| paths.is_empty() || !paths.iter().all(is_expendable);
    let is_forced = git.has("-f|--force");
    match (git.program.as_str(), operands) {
        ("reset", _) => git.has("--hard"),
        ("checkout" | "restore", _) if !git.has("--ours|--theirs") => {
            let is_safe = |path: &&str| {
                is_expendable(path) || table::listed("lock_files", path) || workspace.task_changed(git, path)
            };
            !git.restored_paths().iter().all(is_safe)
        }
        ("switch", _) => is_forced || git.has("--discard-changes"),
        ("clean", paths) => takes_work(paths),
        ("rm", paths) => is_forced && git.has("-r") && !git.has("--cached") && takes_work(paths),
        ("stash", ["drop" | "clear", ..]) => true,
        ("worktree", ["remove", paths @ ..]) => is_forced && takes_work(paths),
        ("submodule", ["deinit", ..]) | ("checkout-index", _) => is_forced,
        ("apply", _) => reverses_uncommitted_work(git) && !git.has("--cached|--check"),
        ("read-tree", _) => git.has("--reset") && git.has("-u"),
        _ => false,
    }
}

fn reverses_uncommitted_work(call: &Call) -> bool {
    call.input == UNCOMMITTED && call.has("-R|--reverse")
}
