//! Reading transcripts: what counts as a prompt, what counts once, and what damage does.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use std::fs;

use serde_json::{Value, json};
use tierwise::{RouteRequest, Timestamp};
use tierwise_store::transcripts::{
    Damage, Item, MAX_LINE_BYTES, MAX_LISTED_PROBLEMS, MAX_PROMPT_BYTES, Step, Transcripts,
};

fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "timestamp": "2026-12-01T00:00:00.500Z", "message": { "content": content.into() } })
}

fn assistant(id: &str, output: u64, text: &str) -> Value {
    let usage = json!({ "input_tokens": 3, "output_tokens": output, "cache_read_input_tokens": null });
    let content = json!([{ "type": "text", "text": text }]);
    json!({ "type": "assistant", "message": { "id": id, "model": "claude-opus-5-6", "content": content, "usage": usage } })
}

fn with(mut line: Value, field: &str, value: impl Into<Value>) -> Value {
    line[field] = value.into();
    line
}

fn file(lines: &[Value]) -> String {
    lines.iter().map(|line| line.to_string() + "\n").collect()
}

/// Each step with its conversation's number.
fn read(files: &[impl AsRef<[u8]>]) -> (Vec<(u64, Step)>, Damage) {
    let folder = tempfile::tempdir().unwrap();
    for (index, bytes) in files.iter().enumerate() {
        fs::write(folder.path().join(format!("{index}.jsonl")), bytes).unwrap();
    }
    let mut steps = Vec::new();
    let damage = Transcripts::find(&[folder.path().to_owned()]).unwrap().read(|item| {
        if let Item::Step(conversation, step) = item {
            steps.push((conversation.number, step));
        }
    });
    (steps, damage)
}

fn prompts(text: impl AsRef<[u8]>) -> Vec<RouteRequest> {
    let (steps, damage) = read(&[text]);
    assert_eq!(damage, Damage::default());
    steps
        .into_iter()
        .filter_map(|(_, step)| if let Step::Prompt(prompt) = step { Some(*prompt) } else { None })
        .collect()
}

/// Each response's conversation, output, and the output that was counted before.
fn outputs(steps: &[(u64, Step)]) -> Vec<(u64, u64, Option<u64>)> {
    let output = |(number, step): &(u64, Step)| match step {
        Step::Response(response) => Some((*number, response.request.tokens.output, response.request.counted_output)),
        _ => None,
    };
    steps.iter().filter_map(output).collect()
}

#[test]
fn only_what_the_person_typed_is_a_prompt() {
    let lines = [
        user(json!([{ "type": "tool_result", "content": "deploy" }, { "type": "text", "text": "a hook's note" }])),
        with(user("a skill's text"), "isMeta", true),
        with(user("a summary"), "isCompactSummary", true),
        with(user("an agent has finished"), "promptSource", "system"),
        user("<task-notification>done</task-notification>\nRead the output file."),
        user("<system-reminder>be brief</system-reminder>"),
        user("<bash-input>ls</bash-input>"),
        user(json!([{ "type": "text", "text": "[Request interrupted by user]" }])),
        user(json!([{ "type": "text", "text": "[Request interrupted by user]" }, { "type": "text", "text": "no" }])),
        user("<div> is misaligned"),
    ];
    let texts: Vec<_> = prompts(file(&lines)).into_iter().map(|request| request.prompt).collect();
    assert_eq!(texts, ["no", "<div> is misaligned"]);
}

#[test]
fn a_slash_command_is_a_prompt_only_if_a_model_answers_it() {
    let lines = [
        user("<command-name>/model</command-name>\n<command-args>sonnet</command-args>"),
        user("<local-command-stdout>Set</local-command-stdout>"),
        assistant("a", 1, "A background job has ended."),
        user("<command-name>/cost</command-name>"),
        user(
            "<command-message>review</command-message><command-name>/review</command-name><command-args>12</command-args>",
        ),
        with(user("Review the change."), "isMeta", true),
        assistant("b", 1, "Fine."),
    ];
    let texts: Vec<_> = prompts(file(&lines)).into_iter().map(|request| request.prompt).collect();
    assert_eq!(texts, ["/review 12"]);
}

#[test]
fn a_prompt_comes_with_what_was_known_before_it() {
    let image = user(json!([{ "type": "image", "source": {} }, { "type": "text", "text": "yes" }]));
    let lines = [assistant("a", 1, "Shall I?"), with(image, "permissionMode", "plan"), assistant("b", 1, "Done.")];
    let mut expected = RouteRequest::new("yes");
    (expected.last_reply, expected.now) = (Some("Shall I?".to_owned()), Some(Timestamp(1_796_083_200)));
    (expected.attachments, expected.plan_mode) = (1, true);
    assert_eq!(prompts(file(&lines)), [expected]);
}

#[test]
fn a_message_counts_once_with_its_largest_output() {
    let original = file(&[assistant("a", 2, ""), assistant("a", 90, ""), assistant("a", 5, ""), assistant("b", 1, "")]);
    let fork = file(&[assistant("a", 90, ""), assistant("b", 30, ""), assistant("c", 7, "")]);
    let expected = [(1, 90, None), (1, 1, None), (2, 90, Some(90)), (2, 30, Some(1)), (2, 7, None)];
    assert_eq!(outputs(&read(&[original, fork]).0), expected);
}

#[test]
fn sidechains_are_conversations_of_their_own() {
    let side = |line| with(line, "isSidechain", true);
    let lines = [
        assistant("a", 1, ""),
        side(user("find the parser")),
        side(assistant("b", 2, "")),
        side(user("find the tests")),
        side(assistant("c", 3, "")),
        with(side(assistant("d", 4, "")), "agentId", "other"),
        assistant("e", 5, ""),
    ];
    let mut found = outputs(&read(&[file(&lines)]).0);
    found.sort_unstable();
    assert_eq!(found, [(1, 1, None), (1, 5, None), (2, 2, None), (3, 3, None), (4, 4, None)]);
    assert_eq!(prompts(file(&lines)), []);
}

#[test]
fn a_bom_line_ends_and_unknown_types_change_nothing() {
    let clean = file(&[user("hello"), assistant("a", 9, "Hi.")]);
    let unknown = file(&[json!({ "type": "later", "message": "text", "version": 3 }), json!({ "untyped": true })]);
    let saved = format!("\u{feff}{}", (clean.clone() + &unknown).trim_end().replace('\n', "\r\n \r\n"));
    assert_eq!(read(&[saved]), read(&[clean]));
}

#[test]
fn half_of_a_surrogate_pair_loses_nothing_else() {
    let text =
        file(&[user("cut HALF here"), with(assistant("a", 9, "HALF"), "note", "HALF")]).replace("HALF", r"\ud83d");
    let prompt = &prompts(&text)[0].prompt;
    assert!(prompt.starts_with("cut \u{fffd}") && prompt.ends_with(" here"), "{prompt}");
    assert_eq!(outputs(&read(&[text]).0), [(1, 9, None)]);
}

#[test]
fn damage_is_located_and_stops_nothing() {
    let (first, last) = (assistant("a", 1, ""), assistant("b", 2, ""));
    let wrong = first.to_string().replace(":3,", ":\"a secret\",");
    let (steps, damage) = read(&[format!("{first}\n\nnoise\n{wrong}\n{last}\n{{\"type\":\"assist")]);
    assert_eq!(outputs(&steps), [(1, 1, None), (1, 2, None)]);
    assert_eq!(damage.first.iter().map(|problem| problem.line).collect::<Vec<_>>(), [Some(3), Some(4), Some(6)]);
    assert!(damage.first[2].to_string().ends_with("0.jsonl:6: the line is cut short"));
    assert!(!damage.first[1].cause.contains("secret"));

    let (_, damage) = read(&["noise\n".repeat(100)]);
    assert_eq!((damage.count, damage.first.len()), (100, MAX_LISTED_PROBLEMS));
}

#[test]
fn a_large_file_keeps_its_order_and_its_line_numbers() {
    // Lines of 4,096 bytes end exactly where the reader divides a file, and those of 5,000 straddle the place.
    for width in [4_095, 4_999] {
        let line = |index| format!("{:width$}\n", assistant(&format!("m{index}"), index, "").to_string());
        let (steps, damage) = read(&[(0..1_000).map(line).collect::<String>() + "noise"]);
        assert!(outputs(&steps).into_iter().eq((0..1_000).map(|index| (1, index, None))));
        assert_eq!((damage.count, damage.first[0].line), (1, Some(1_001)));
    }
}

#[test]
fn a_line_past_the_limit_is_skipped() {
    let (steps, damage) = read(&[format!("{}\n{}\nnoise", "x".repeat(MAX_LINE_BYTES + 9), assistant("a", 1, ""))]);
    assert_eq!(outputs(&steps), [(1, 1, None)]);
    assert_eq!(damage.first.iter().map(|problem| problem.line).collect::<Vec<_>>(), [Some(1), Some(3)]);
    assert_eq!(damage.first[0].cause, "the line is longer than 16 MiB");
}

#[test]
fn a_giant_prompt_keeps_both_ends() {
    let prompt = &prompts(file(&[user(format!("see {} fix it", "log ".repeat(MAX_PROMPT_BYTES / 2)))]))[0].prompt;
    assert!(prompt.starts_with("see log") && prompt.ends_with("fix it") && prompt.len() <= MAX_PROMPT_BYTES + 1);
}

#[test]
fn versions_are_compared_as_numbers() {
    for (version, expected) in [("1.0.120", true), ("2.1.56", true), ("2.1.57", false), ("2.1.149", false), ("", false)]
    {
        let (steps, _) = read(&[file(&[with(assistant("a", 1, ""), "version", version)])]);
        assert!(matches!(&steps[0].1, Step::Response(found) if found.understates_output == expected), "{version}");
    }
}

/// Each step in a few words.
fn outline(text: &str) -> Vec<String> {
    let (steps, damage) = read(&[text]);
    assert_eq!(damage, Damage::default());
    let describe = |(_, step)| match step {
        Step::Response(response) => format!("response {}", response.request.tokens.output),
        Step::Tool(call) => format!("{} in {} failed={}: {}", call.input, call.cwd.unwrap(), call.failed, call.output),
        Step::Stop(stop) => format!("stop {}", stop.last_reply.unwrap_or_default()),
        _ => "other".to_owned(),
    };
    steps.into_iter().map(describe).collect()
}

fn calling(message: &str, output: u64, id: &str) -> Value {
    let mut line = assistant(message, output, "");
    line["message"]["content"] = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": id } }]);
    line
}

fn result(id: &str, is_error: bool, content: impl Into<Value>) -> Value {
    user(json!([{ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content.into() }]))
}

#[test]
fn calls_follow_their_message_with_their_results_and_a_message_without_any_stops() {
    let lines = [
        with(user("test it"), "cwd", "/shop"),
        calling("a", 1, "make"),
        result("make", true, "Exit code 2 HALF"),
        with(calling("a", 9, "ls"), "cwd", "/shop/web"),
        result("ls", false, json!([{ "type": "text", "text": "src" }, { "type": "image", "source": {} }])),
        assistant("b", 5, "Done."),
        user("thanks"),
    ];
    let steps = outline(&file(&lines).replace(" HALF", r"\ud83d"));
    assert!(steps[2].starts_with(r#"{"command":"make"} in /shop failed=true: Exit code 2"#), "{steps:?}");
    assert_eq!(steps[..2], ["other", "response 9"]);
    assert_eq!(steps[3..], [r#"{"command":"ls"} in /shop failed=false: src"#, "response 5", "stop Done.", "other"]);
}

#[test]
fn calls_that_never_ran_and_those_of_subagents_are_not_played() {
    let side = |line| with(line, "isSidechain", true);
    let lines = [
        calling("a", 1, "refused"),
        calling("a", 1, "interrupted"),
        result("refused", true, "The user doesn't want to proceed with this tool use."),
        result("unknown", false, json!({ "not": "text" })),
        side(calling("b", 2, "ls")),
        side(result("ls", false, "src")),
        side(assistant("c", 3, "Found.")),
    ];
    assert_eq!(outline(&file(&lines)), ["response 2", "response 1", "response 3"]);
}
