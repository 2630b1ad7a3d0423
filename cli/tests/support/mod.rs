//! Runs the program in a scratch home.

#![allow(dead_code, reason = "each test file uses its own part")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub struct Home(tempfile::TempDir);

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

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tierwise"));
        command.args(args).env_clear().env("HOME", self.0.path()).env("TIERWISE_HOME", self.0.path());
        command.current_dir(self.path("project")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: &str) -> Output {
        let mut child = self.command(args).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A program that refuses its input may close it early.
            scope.spawn(move || stdin.write_all(input.as_bytes()).is_ok());
            child.wait_with_output().unwrap()
        })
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
        let lines = requests.iter().cloned().map(|mut request| {
            request["stored"] = serde_json::json!({ "id": id });
            request.to_string()
        });
        let answers = self.text(&["pipe", "--lenient"], &lines.collect::<Vec<_>>().join("\n"));
        answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
