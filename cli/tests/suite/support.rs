//! Runs the program in a scratch home.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(home.path("project/.git")).unwrap();
        home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    /// Every file at any depth in a folder.
    pub fn files(&self, relative: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(relative)).into_iter().map(Result::unwrap);
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.command_through(&[], args)
    }

    /// The program, as the last arguments of another that starts it.
    pub fn command_through(&self, starter: &[&str], args: &[&str]) -> Command {
        let words = [starter, &[env!("CARGO_BIN_EXE_tierwise")], args].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env_clear();
        command.envs(["HOME", "USERPROFILE", "TIERWISE_HOME", "TMPDIR", "TMP"].map(|name| (name, self.0.path())));
        // Parts of Windows do not load without it.
        command.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        command.env("CLAUDE_CODE_MANAGED_SETTINGS_PATH", self.path("managed"));
        command.current_dir(self.path("project")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: &str) -> Output {
        feed(&mut self.command(args), input.as_bytes())
    }

    /// What a run that must succeed prints.
    pub fn text(&self, args: &[&str], input: &str) -> String {
        let output = self.run(args, input);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, args: &[&str], input: &str) -> Value {
        serde_json::from_str(&self.text(args, input)).unwrap()
    }

    /// Sends requests through one pipe, in the stored session `id`.
    pub fn stored(&self, id: &str, requests: &[Value]) -> Vec<Value> {
        in_session(&mut self.command(&["pipe", "--lenient"]), &serde_json::json!({ "id": id }), requests)
    }
}

/// Runs a command on this input.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A program that refuses its input may close it early.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    })
}

/// A pipe's answers to requests. Those that name no stored session get this one.
pub fn in_session(pipe: &mut Command, stored: &Value, requests: &[Value]) -> Vec<Value> {
    let lines = requests.iter().cloned().map(|mut request| {
        request.as_object_mut().unwrap().entry("stored").or_insert_with(|| stored.clone());
        request.to_string()
    });
    let output = feed(pipe, lines.collect::<Vec<_>>().join("\n").as_bytes());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A home in which every model and effort takes the same work, so that sums follow from list prices alone.
pub fn home_at_equal_work() -> TempDir {
    let home = TempDir::new().unwrap();
    let lines = ["haiku-5-5", "sonnet-5-6", "opus-5-6"]
        .map(|id| format!("catalogue.models.claude-{id}.evidence.work = [1, 1, 1, 1, 1]\n"));
    fs::write(home.path().join("config.toml"), lines.concat()).unwrap();
    home
}
