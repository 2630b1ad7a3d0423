//! The files whose contents a call changes.

use super::{Call, UNKNOWN};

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
            "dd" => self.args.iter().filter_map(|arg| arg.strip_prefix("of=")).collect(),
            "patch" | "apply_patch" if !self.is_rehearsal() => self.patched(),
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

    /// Whether git's `checkout` or `restore` replaces files in the working tree, as against changing branch or index.
    pub fn overwrites_worktree(&self) -> bool {
        if self.program == "restore" {
            return !self.has("-S|--staged") || self.has("-W|--worktree");
        }
        let operands = self.operands("-b|-B|--orphan");
        let is_path = |operand: &&str| {
            let extension = operand.rsplit_once('.').map_or("", |(_, extension)| extension);
            matches!(*operand, "." | "..")
                || operand.ends_with(['/', '*'])
                || (!matches!(extension, "" | "x") && extension.bytes().all(|byte| byte.is_ascii_alphabetic()))
        };
        let dashes = self.options().count() + 1 < self.args.len();
        self.has("-f|--force") || dashes || (!self.has("-b|-B") && (operands.len() > 1 || operands.iter().any(is_path)))
    }
}
