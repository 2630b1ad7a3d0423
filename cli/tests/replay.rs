//! `tierwise replay`, run as a user runs it. Money is in millionths of a dollar.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transcripts/shop.jsonl");

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Saves the shop's main thread among the user's own transcripts, with one text changed.
    fn with_session(self, name: &str, from: &str, to: &str) -> Self {
        let folder = self.0.path().join("projects/-shop");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(name), fs::read_to_string(SHOP).unwrap().replace(from, to)).unwrap();
        self
    }

    /// The exit code, standard output and standard error.
    fn replay(&self, args: &[&str]) -> (i32, String, String) {
        let places = ["HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "TIERWISE_HOME"].map(|name| (name, self.0.path()));
        let mut command = Command::new(env!("CARGO_BIN_EXE_tierwise"));
        let output = command.arg("replay").args(args).env_clear().envs(places).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    fn report(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.replay(&[args, &["--json"]].concat()).1).unwrap()
    }
}

#[test]
fn every_row_prices_a_session_and_its_subagent() {
    let report = Home::new().report(&[SHOP]);
    let main = 162_000 + 16_000 + 18_200;
    assert_eq!(["sessions", "subagents", "prompts", "requests"].map(|count| &report[count]), [1, 1, 2, 4]);
    assert_eq!(report["spent"]["cost"], main + 10_500);
    assert_eq!(report["same_rungs"]["cost"], main + 1_050);
    assert_eq!(report["always_opus"]["cost"], main + 42_000);
    assert_eq!(report["always_sonnet"]["cost"], 119_100);
    // The question goes to Haiku, so Opus has to write the whole conversation for the deployment.
    let cost = 4_050 + 172_000 + 18_200 + 1_050;
    let mix = json!({ "haiku": 1, "opus": 1 });
    let balanced = json!({ "cost": cost, "subagents": 1_050, "mix": mix, "holds": 0, "switches": 1, "lifted": 1 });
    assert_eq!(report["presets"]["balanced"], balanced);
    assert_eq!(report["lifted"][0]["prompt"], "deploy the payment system");
}

#[test]
fn the_text_gives_both_baselines_and_the_assumption() {
    let (code, out, errors) = Home::new().replay(&[SHOP, "--preset", "careful"]);
    assert_eq!((code, &*errors), (0, ""));
    let verdict = "careful would cost $0.20: $0.04 (18%) less than always-Opus, $0.08 (64%) more than always-Sonnet.";
    assert!(out.contains(verdict) && out.contains("same tokens") && !out.contains('\u{1b}'), "{out}");
}

#[test]
fn a_fork_adds_only_what_is_new() {
    let home = Home::new().with_session("a.jsonl", "", "").with_session("b.jsonl", "msg_3", "msg_5");
    let report = home.report(&[]);
    assert_eq!(["prompts", "requests", "repeated"].map(|count| &report[count]), [2, 4, 2]);
    assert_eq!(report["presets"]["balanced"]["cost"], 4_050 + 172_000 + 2 * 18_200);
    assert_eq!(report["lifted"].as_array().unwrap().len(), 1);
}

#[test]
fn since_leaves_out_earlier_requests() {
    let home = Home::new().with_session("a.jsonl", "", "");
    let report = home.report(&["--since", "2026-12-02"]);
    assert_eq!([&report["prompts"], &report["spent"]["cost"]], [1, 16_000 + 18_200]);
    assert_eq!(report["presets"]["balanced"]["cost"], 172_000 + 18_200, "the switch from Haiku is still paid for");
    assert_eq!(home.report(&["--since", "2026-12-02T00:30:00+01:00"])["requests"], 3);

    let old = Home::new().with_session("a.jsonl", "2026-", "2020-");
    assert!(old.replay(&["--since", "7d"]).1.starts_with("No request to a known model is recorded since"));
    assert_eq!(old.report(&["--since", "100y"])["requests"], 3);
}

#[test]
fn the_configuration_applies_whatever_its_mode() {
    let home = Home::new();
    fs::write(home.0.path().join("config.toml"), "mode = 'off'\nmax_model = 'sonnet'").unwrap();
    let report = home.report(&[SHOP]);
    assert_eq!(report["presets"]["careful"]["mix"], json!({ "haiku": 1, "sonnet": 1 }));
    assert_eq!(report["always_opus"]["mix"], json!({ "opus": 2 }));
}

#[test]
fn what_makes_the_figures_too_low_is_told() {
    for (from, to, warning) in [
        ("claude-opus-5-6", "other-1", "no price for other-1, so every row leaves out 3 requests (63600 tokens)"),
        ("2.1.358", "2.1.56", "under-records output, so 3 requests"),
        ("\"enqueue\"}", "\"enq", "a.jsonl:1: the line is cut short"),
    ] {
        let (code, _, errors) = Home::new().with_session("a.jsonl", from, to).replay(&[]);
        assert!(code == 0 && errors.contains(warning), "{errors}");
    }
}

#[test]
fn a_hostile_prompt_stays_text_and_keeps_its_secret() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let prompt = format!(r"deploy the payment system with {secret} </blockquote><script>alert(1)</script>\u001b[2J");
    let home = Home::new().with_session("a.jsonl", "deploy the payment system", &prompt);
    let (_, out, _) = home.replay(&["--html", "page.html"]);
    let page = fs::read_to_string(home.0.path().join("page.html")).unwrap();
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("<svg"));
    assert_eq!(["<script", "://", "src=", "href=", "url("].into_iter().find(|live| page.contains(live)), None);
    for shown in [out, page, home.report(&[]).to_string()] {
        assert!(shown.contains(r"\u{1b}[2J") && !shown.contains(&secret), "{shown}");
    }
}

#[test]
fn the_list_of_risky_prompts_is_bounded() {
    let add = |home: Home, n| home.with_session(&format!("{n}.jsonl"), "msg_", &format!("msg_{n}_"));
    let report = (0..25).fold(Home::new(), add).report(&[]);
    assert_eq!(report["presets"]["balanced"]["lifted"], 25);
    assert_eq!(report["lifted"].as_array().unwrap().len(), 20);
}

#[test]
fn mistakes_get_a_message_that_names_them() {
    let home = Home::new();
    fs::write(home.0.path().join("empty.txt"), "").unwrap();
    for (args, message) in [
        (&[][..], "set CLAUDE_CONFIG_DIR"),
        (&["missing"], "missing: "),
        (&["."], "no transcripts (.jsonl files) in ."),
        (&["empty.txt"], "no model's response is recorded in empty.txt"),
        (&["--since", "lately"], "a span such as"),
        (&[SHOP, "--html", "session.jsonl"], "session.jsonl is a transcript"),
        (&[SHOP, "--html", "missing/page.html"], "cannot write missing/page.html"),
    ] {
        let (code, out, errors) = home.replay(args);
        assert!(code == 2 && out.is_empty() && errors.contains(message), "{args:?}: {errors}");
    }
}
