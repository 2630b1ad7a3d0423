//! The files whose contents a call changes.

use super::{Call, UNKNOWN, file_name, table};

impl Call {
    /// The paths that it writes, replaces or removes, as it names them. Git is not covered.
    pub fn changed_paths(&self) -> Vec<&str> {
        let last = |valued: &str| self.operands(valued).last().copied().into_iter().collect();
        match self.program.as_str() {
            ">" | ">>" => self.args.iter().map(String::as_str).collect(),
            "rm" | "unlink" | "rimraf" | "trash" | "tee" | "sponge" | "mv" => self.operands(""),
            "shred" | "truncate" => self.operands("-n|-s|--size"),
            "cp" | "install" | "ln" if self.has("-t|--target-directory") => {
                self.values("-t|--target-directory").collect()
            }
            "cp" | "install" | "ln" | "rsync" => last("--exclude|--include|-e"),
            "sed" | "perl" | "ruby" if self.edits_in_place() => self.after_script(),
            "awk" if self.values("-i").any(|library| library == "inplace") => last(""),
            "yq" if self.has("-i|--inplace") => last(""),
            "sd" => self.operands("").into_iter().skip(2).collect(),
            "ed" | "ex" => last(""),
            "sort" | "curl" => self.values("-o|--output").filter(|path| *path != "-").collect(),
            "wget" => self.values("-O|--output-document").filter(|path| *path != "-").collect(),
            "openssl" => self.values("-out|-keyout").collect(),
            // It asks before it replaces a key, unless its input holds the answer.
            "ssh-keygen" if !self.input.is_empty() && self.has("-t|-N") => self.values("-f").collect(),
            "dd" => self.args.iter().filter_map(|arg| arg.strip_prefix("of=")).collect(),
            "patch" | "apply_patch" if !self.is_dry_run() => self.patched(),
            "ast-grep" if self.has("-U|--update-all") => vec![UNKNOWN],
            _ => Vec::new(),
        }
    }

    /// The files named in the patch on its input.
    pub fn patched(&self) -> Vec<&str> {
        let headers = self.input.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
        let paths: Vec<_> = headers.map(|path| path.strip_prefix("b/").unwrap_or(path)).collect();
        if paths.is_empty() || paths.contains(&"/dev/null") { vec![UNKNOWN] } else { paths }
    }

    fn edits_in_place(&self) -> bool {
        self.options().any(|arg| {
            let letters = arg
                .strip_prefix('-')
                .unwrap_or_default()
                .trim_start_matches(['0', '7', 'E', 'n', 'p', 'r', 'l', 'w', 'z']);
            letters.starts_with('i') || arg.starts_with("--in-place")
        })
    }

    /// The operands of `sed` or `perl` that are files.
    fn after_script(&self) -> Vec<&str> {
        let scripts = "-e|-f|--expression|-pe|-ne|-pie|-0pe";
        let given = self.options().any(|arg| scripts.split('|').any(|option| option == arg));
        // BSD sed takes the backup suffix, often empty, as a word of its own.
        let operands = self.operands(scripts).into_iter().filter(|operand| !matches!(*operand, "" | ".bak"));
        operands.skip(usize::from(!given)).collect()
    }

    /// The paths whose earlier contents it throws away as it writes them.
    pub fn replaced_paths(&self) -> Vec<&str> {
        match self.program.as_str() {
            "tee" if self.has("-a|--append") => Vec::new(),
            "cp" | "mv" if self.has("-b|-n|-i|-t|--backup|--no-clobber|--target-directory") => Vec::new(),
            "mv" => self.operands("").pop().into_iter().collect(),
            "ln" if !self.has("-f|--force") => Vec::new(),
            ">" | "tee" | "sponge" | "cp" | "install" | "ln" | "dd" | "curl" | "wget" | "openssl" | "ssh-keygen" => {
                self.changed_paths()
            }
            _ => Vec::new(),
        }
    }

    /// The source and the target of a copy, a move or a link of one file. In a folder, the file keeps its name.
    pub fn copied(&self) -> Option<(&str, String)> {
        let valued = match self.program.as_str() {
            "cp" | "mv" | "ln" => "",
            "install" => "-m|-o|-g",
            _ => return None,
        };
        let [source, target] = self.operands(valued)[..] else { return None };
        let is_folder = matches!(file_name(target), "" | "." | "..");
        Some((source, if is_folder { format!("{target}/{}", file_name(source)) } else { target.to_owned() }))
    }

    /// The paths that git's `checkout` or `restore` replaces in the working tree. A change of branch has none.
    pub fn restored_paths(&self) -> Vec<&str> {
        let is_restore = self.program == "restore";
        if is_restore && self.has("-S|--staged") && !self.has("-W|--worktree") {
            return Vec::new();
        } else if self.has("--pathspec-from-file") {
            return vec![UNKNOWN];
        }
        let after_dashes = self.args.get(self.options().count() + 1..).unwrap_or_default();
        let operands = self.operands("-b|-B|-s|--orphan|--source");
        match operands[..] {
            _ if is_restore => operands,
            _ if !after_dashes.is_empty() => after_dashes.iter().map(String::as_str).collect(),
            _ if self.has("-f|--force") || (self.has("-p|--patch") && operands.is_empty()) => vec!["."],
            _ if self.has("-b|-B|-t|--track|--orphan|--detach") => Vec::new(),
            [first, ..] if names_path(first) => operands,
            _ => operands.into_iter().skip(1).collect(),
        }
    }
}

/// Whether the first operand of `git checkout` is, by its looks, a path and not a branch or a tag.
fn names_path(operand: &str) -> bool {
    let name = file_name(operand);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension = extension != "x"
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_version = name.trim_start_matches('v').split('.').take(2).all(|number| number.parse::<u32>().is_ok());
    let is_file = has_extension || table::has_exactly("bare_files", name);
    operand.starts_with(['.', '/', ':'])
        || operand.ends_with(['/', '*'])
        || table::fits("src|src/*|bin/*|scripts/*", operand)
        || (is_file && !is_version && ![operand, name].iter().any(|name| table::listed("branch_prefixes", name)))
}
