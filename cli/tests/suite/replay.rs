//! `tierwise replay`, run as a user runs it. Money is in millionths of a dollar.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::home_at_equal_work;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transcripts/shop.jsonl");

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(home_at_equal_work())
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
        let output = command
            .args(["replay", "--quote-prompts"])
            .args(args)
            .env_clear()
            .envs(places)
            .current_dir(&self.0)
            .output()
            .unwrap();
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
    // The subagent ran on Haiku 4.5, so today's models make 30% more of its tokens.
    assert_eq!(report["same_rungs"]["cost"], main + 1_365);
    assert_eq!(report["always_opus"]["cost"], main + 54_600);
    assert_eq!(report["always_sonnet"]["cost"], 125_400);
    // The question goes to Haiku, so Opus has to write the whole conversation for the deployment.
    let cost = 4_050 + 172_000 + 18_200 + 1_365;
    let mix = json!({ "haiku": 1, "opus": 1 });
    let balanced = json!({ "cost": cost, "subagents": 1_365, "mix": mix, "holds": 0, "switches": 1, "lifted": 1, "quality": 0.01 });
    assert_eq!(report["presets"]["balanced"], balanced);
    assert_eq!(report["lifted"][0]["prompt"], "deploy the payment system");
}

#[test]
fn one_screen_ends_in_advice_and_its_command() {
    let home = crate::support::Home::new();
    let replay = |sessions: u32, model: &str| {
        for number in 0..sessions {
            let session = large_session()
                .replace("400000", "40000")
                .replace("claude-opus-5-6", model)
                .replace("\"id\":\"", &format!("\"id\":\"{number}"));
            home.write(&format!("all/{number}.jsonl"), &session);
        }
        home.text(&["replay", home.path("all").to_str().unwrap()], "")
    };
    assert!(replay(1, "claude-opus-5-6").ends_with("config set mode shadow && tierwise install\n"));
    let firm = replay(25, "claude-opus-5-6");
    assert!(
        firm.contains("Use balanced.") && firm.ends_with("config set preset balanced && tierwise install\n"),
        "{firm}"
    );
    assert!(firm.lines().count() <= 24 && firm.contains("best fixed: sonnet high"), "{firm}");
    assert!(replay(25, "claude-haiku-5-5").contains("No preset saves enough."));
}

#[test]
fn days_are_local_days() {
    let home = crate::support::Home::new();
    let first_line = |zone| {
        let output = home.command(&["replay", SHOP]).env("TZ", zone).output().unwrap();
        String::from_utf8(output.stdout).unwrap().lines().next().unwrap().to_owned()
    };
    assert!(first_line("UTC0").contains("; 2026-12-01") && first_line("EAST-23").contains("; 2026-12-02"));
}

#[test]
fn the_steps_around_advice_do_not_add_up_to_the_conversations_size() {
    let step = json!({ "type": "message", "input_tokens": 60_000, "output_tokens": 500 });
    let report = one_request("claude-haiku-5-5", json!({ "input_tokens": 120_000, "iterations": [step, step] }));
    // As one request of 120,000 tokens, it would be past Haiku's step in price.
    assert_eq!(report["spent"]["cost"], 2 * (6_000 + 250));
}

#[test]
fn another_model_is_priced_at_its_own_work() {
    let home = Home(TempDir::new().unwrap());
    fs::write(home.0.path().join("a.jsonl"), large_session()).unwrap();
    let report = home.report(&["."]);
    let (routed, fixed) = (&report["presets"]["balanced"]["cost"], &report["always_sonnet"]["cost"]);
    let equal = Home::new();
    fs::write(equal.0.path().join("a.jsonl"), large_session()).unwrap();
    let at_equal_work = equal.report(&["."]);
    assert_eq!(report["spent"], at_equal_work["spent"]);
    // The record ran on Opus at medium. Sonnet works less than that at medium, and more at high.
    assert!(fixed.as_u64() < at_equal_work["always_sonnet"]["cost"].as_u64());
    assert!(routed.as_u64() > at_equal_work["presets"]["balanced"]["cost"].as_u64());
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
    assert!(page.contains("&#60;/blockquote&#62;&#60;script&#62;alert(1)") && page.contains("<svg"));
    assert_eq!(["<script", "://", "src=", "href=", "url("].into_iter().find(|live| page.contains(live)), None);
    for shown in [out, page, home.report(&[]).to_string()] {
        assert!(shown.contains(r"\u{1b}[2J") && !shown.contains(&secret), "{shown}");
    }
}

#[test]
fn a_hostile_model_or_folder_stays_text_on_the_page() {
    let hostile = r#"\"'><img>&amp;\u202e"#;
    let home = Home::new().with_session("a.jsonl", "claude-opus-5-6", &format!("model{hostile}"));
    let session = large_session().replace("\"timestamp\"", &format!(r#""cwd":"/folder{hostile}","timestamp""#));
    fs::write(home.0.path().join("projects/-shop/b.jsonl"), session).unwrap();
    let elsewhere = large_session().replace("\"id\":\"", "\"id\":\"other");
    fs::write(home.0.path().join("projects/-shop/c.jsonl"), elsewhere).unwrap();
    home.replay(&["--html", "page.html"]);
    let page = fs::read_to_string(home.0.path().join("page.html")).unwrap();
    for place in ["model", "folder"] {
        assert!(page.contains(&format!(r"{place}&#34;&#39;&#62;&#60;img&#62;&#38;amp;\u{{202e}}")), "{place}: {page}");
    }
    assert!(!page.contains("<img") && !page.contains('\u{202e}'), "{page}");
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

/// A prompt, an edit that nothing checks, and a reply; then, a minute later, more work on this large conversation.
fn large_session() -> String {
    let line = |kind: &str, minute: u32, message: Value| {
        json!({ "type": kind, "timestamp": format!("2026-12-01T10:0{minute}:00Z"), "message": message }).to_string()
            + "\n"
    };
    let response = |id: &str, minute, read: u64, content: Value| {
        let write = 400_000 - read;
        let usage = json!({
            "cache_read_input_tokens": read, "cache_creation_input_tokens": write, "output_tokens": 100,
            "cache_creation": { "ephemeral_1h_input_tokens": write },
        });
        line("assistant", minute, json!({ "id": id, "model": "claude-opus-5-6", "content": content, "usage": usage }))
    };
    let prompt = json!({ "content": "Add a --limit option to the list command, with tests" });
    let edit = json!([{ "type": "tool_use", "id": "t", "name": "Edit", "input": { "file_path": "src/list.rs" } }]);
    [
        line("user", 0, prompt.clone()),
        response("a", 0, 0, edit),
        line("user", 0, json!({ "content": [{ "type": "tool_result", "tool_use_id": "t" }] })),
        response("b", 0, 400_000, json!("Added.")),
        line("user", 1, prompt),
        response("c", 1, 400_000, json!("It is there.")),
    ]
    .concat()
}

#[test]
fn what_tierwise_causes_is_priced_once_with_and_without_compaction() {
    let home = Home::new();
    for name in ["a.jsonl", "its-fork.jsonl"] {
        fs::write(home.0.path().join(name), large_session()).unwrap();
    }
    let report = home.report(&["."]);
    let (first_turn, send_back) = (1_601_000 + 41_000, 2 * 45_000);
    let (second_turn, compacted_turn) = (41_000, 90_000 + 107_000 + 2 * 9_500 + 5_500);
    assert_eq!(report["always_sonnet"]["cost"], first_turn + second_turn);
    assert_eq!(report["presets"]["balanced"]["cost"], first_turn + send_back + second_turn);
    assert_eq!(
        report["overhead"]["balanced"],
        json!({ "cost": send_back, "send_backs": 1, "agents": 0, "second_looks": 0, "compactions": 0 })
    );
    let compacted = &report["with_compaction"];
    assert_eq!(compacted["always_sonnet"], json!({ "cost": first_turn + compacted_turn, "compactions": 1 }));
    let hosts_pass_on_opus = 120_000;
    assert_eq!(
        compacted["presets"]["balanced"],
        json!({ "cost": first_turn + send_back + compacted_turn + hosts_pass_on_opus, "compactions": 1 })
    );

    let (_, text, _) = home.replay(&[".", "--html", "page.html"]);
    for shown in [text, fs::read_to_string(home.0.path().join("page.html")).unwrap()] {
        assert!(shown.contains("$0.09 for 1 send-back, 0 agents") && shown.contains("$2.07"), "{shown}");
    }
}

#[test]
fn prompts_that_move_either_way_are_listed_with_their_words() {
    let home = Home::new().with_session("a.jsonl", "claude-opus-5-6", "claude-sonnet-5-6");
    let report = home.report(&[]);
    assert_eq!(
        [&report["moved_down"]["to"], &report["moved_up"]["to"]],
        [&json!({ "haiku": 1 }), &json!({ "opus": 1 })]
    );
    let up = &report["moved_up"]["listed"][0];
    assert_eq!(json!([up["ran_on"], up["requests"], up["rule"]]), json!(["sonnet", 2, "floor.critical"]));
    assert!(up["words"].as_array().unwrap().contains(&json!("payment")), "{up}");

    let (_, text, _) = home.replay(&["--html", "page.html"]);
    assert!(text.lines().last().unwrap().ends_with("tierwise install"), "{text}");
    for shown in [text, fs::read_to_string(home.0.path().join("page.html")).unwrap()] {
        for part in ["1 prompt would move down: 1 to haiku", "reads as quick work", "small sample", "By day"] {
            assert!(shown.contains(part), "{part}: {shown}");
        }
    }
}

#[test]
fn each_split_adds_up_to_the_rows() {
    let home = Home::new();
    let elsewhere = large_session().replace("\"timestamp\"", "\"cwd\":\"/elsewhere\",\"timestamp\"");
    fs::write(home.0.path().join("large.jsonl"), elsewhere).unwrap();
    let report = home.report(&[SHOP, "large.jsonl"]);
    for split in ["by_project", "by_day", "by_reason"] {
        let parts = report[split].as_object().unwrap();
        assert!(parts.len() > 1, "{split}");
        let sum = |field: &str| json!(parts.values().map(|part| part[field].as_u64().unwrap()).sum::<u64>());
        assert_eq!(sum("prompts"), report["prompts"]);
        assert_eq!(sum("spent"), report["spent"]["cost"]);
        assert_eq!(sum("routed"), report["presets"]["balanced"]["cost"]);
        assert_eq!(sum("always_sonnet"), report["always_sonnet"]["cost"]);
    }
}

/// The report on one request with 100,000 tokens of input and 1,000 of output, which a fork repeats.
fn one_request(model: &str, mut usage: Value) -> Value {
    usage["input_tokens"] = 100_000.into();
    usage["output_tokens"] = 1_000.into();
    let line = json!({ "type": "assistant", "message": { "id": "a", "model": model, "usage": usage } });
    let home = Home::new();
    for name in ["a.jsonl", "its-fork.jsonl"] {
        fs::write(home.0.path().join(name), line.to_string()).unwrap();
    }
    home.report(&["."])
}

#[test]
fn an_advisor_costs_the_same_in_every_row() {
    let own = json!({ "type": "message", "input_tokens": 100_000, "output_tokens": 1_000 });
    let advice = json!({ "type": "advisor_message", "model": "claude-opus-5-6", "input_tokens": 50_000 });
    let report = one_request("claude-sonnet-5-6", json!({ "iterations": [own, advice] }));
    assert_eq!(report["models"]["claude-opus-5-6"]["cost"], 200_000);
    assert_eq!([&report["spent"]["cost"], &report["always_opus"]["cost"]], [210_000 + 200_000, 420_000 + 200_000]);
    assert_eq!(report["tokens"], json!({ "input": 150_000, "cache_read": 0, "cache_write": 0, "output": 1_000 }));
}

#[test]
fn inference_in_the_united_states_costs_a_tenth_more_in_every_row() {
    let report = one_request("claude-opus-5-6", json!({ "inference_geo": "us" }));
    assert_eq!([&report["spent"]["cost"], &report["always_sonnet"]["cost"]], [462_000, 231_000]);
    assert_eq!(one_request("claude-opus-5-6", json!({ "inference_geo": "not_available" }))["spent"]["cost"], 420_000);
}

#[test]
fn fast_mode_is_in_what_was_spent_and_in_no_other_row() {
    let report = one_request("claude-opus-5-5", json!({ "speed": "fast", "inference_geo": "us" }));
    assert_eq!([&report["spent"]["cost"], &report["always_opus"]["cost"]], [924_000, 462_000]);
    let unpriced = one_request("claude-sonnet-5-6", json!({ "speed": "fast" }));
    assert_eq!([&unpriced["spent"]["cost"], &unpriced["fast_unpriced"]], [210_000, 1]);
}

#[test]
fn todays_models_make_more_tokens_than_older_ones() {
    for (model, spent, today) in [
        ("claude-opus-4-1-20250805", 1_575_000, 546_000),
        ("claude-opus-4-20250514", 1_575_000, 546_000),
        ("claude-sonnet-4-20250514", 315_000, 273_000),
        ("claude-mythos-5-1", 1_050_000, 840_000),
    ] {
        let report = one_request(model, json!({}));
        assert_eq!([&report["spent"]["cost"], &report["same_rungs"]["cost"]], [spent, today], "{model}");
    }
}
