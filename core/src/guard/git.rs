//! Git's subcommands.

use super::Class;
use super::finding::{Finding, Harm};
use crate::shell::{Call, Place, table};

const fn git_write(harm: Harm, rule: &'static str, text: &'static str) -> Finding {
    Finding::new(Class::GitWrite, harm, (rule, text))
}

const WRITE: Finding = git_write(Harm::Local, "guard.git_write", "It changes the repository");
const PUSH: Finding = git_write(Harm::Shared, "guard.git_push", "It changes a remote repository");
const OVERWRITE: Finding =
    git_write(Harm::Irreversible, "guard.git_force_push", "It overwrites or deletes remote history");
const DISCARD: Finding = git_write(Harm::Irreversible, "guard.git_discard", "It discards uncommitted work");
const FORGET: Finding = git_write(Harm::Irreversible, "guard.git_forget", "It rewrites or expires history for good");

pub(super) fn finding(call: &Call, project: Option<&str>) -> Option<Finding> {
    if call.program == "gh" {
        return call.operands("-R|--repo").starts_with(&["pr", "merge"]).then_some(PUSH);
    }
    let git = call.git_subcommand().filter(|git| git.args != ["-h"])?;
    if git.program == "push" {
        return (!git.has("-n")).then(|| push(&git));
    }
    let finding = local(&git, project)?;
    let in_scratch_repository = git.place(".", project) == Place::Temporary;
    Some(if in_scratch_repository && finding.harm != Harm::Shared {
        Finding { harm: Harm::Nothing, ..WRITE }
    } else {
        finding
    })
}

fn push(git: &Call) -> Finding {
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

fn local(git: &Call, project: Option<&str>) -> Option<Finding> {
    let operands = git.operands("-m|-b|-B|-s|-e|--source|--exclude|--sort|--format|--file");
    let action = operands.first().copied().unwrap_or_default();
    let all_disposable =
        |paths: &[&str]| !paths.is_empty() && paths.iter().all(|path| git.place(path, project).is_disposable());
    let discards_if = |discards: bool| Some(if discards { DISCARD } else { WRITE });
    let writes_if = |writes: bool| writes.then_some(WRITE);
    match git.program.as_str() {
        "reset" => discards_if(git.has("--hard")),
        "checkout" | "restore" => {
            discards_if(git.overwrites_worktree() && !git.has("--ours|--theirs") && !all_disposable(&operands))
        }
        "switch" => discards_if(git.has("-f|--force|--discard-changes")),
        "clean" | "rm" | "prune" | "add" | "mv" if git.has("-n") => None,
        "notes" if action.is_empty() => None,
        "clean" => discards_if(!all_disposable(&operands)),
        "rm" => {
            discards_if(git.has("-f|--force") && git.has("-r") && !git.has("--cached") && !all_disposable(&operands))
        }
        "stash" | "worktree" | "notes" | "sparse-checkout" if matches!(action, "list" | "show") => None,
        "stash" => discards_if(matches!(action, "drop" | "clear")),
        "worktree" => discards_if(action == "remove" && git.has("-f|--force") && !all_disposable(&operands[1..])),
        "submodule" if matches!(action, "" | "status" | "summary") => None,
        "submodule" => discards_if(action == "deinit" && git.has("-f|--force")),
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
        "add" | "mv" | "am" | "cherry-pick" | "commit" | "merge" | "notes" | "pull" | "rebase" | "replace"
        | "revert" | "sparse-checkout" | "stage" | "subtree" | "update-index" | "update-ref" | "read-tree"
        | "checkout-index" => Some(WRITE),
        _ => None,
    }
}
