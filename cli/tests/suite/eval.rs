//! `tierwise eval`, on files as people save them.

use serde_json::{Value, json};

use crate::support::Home;

const CSV: &str = "prompt,model,tier,risk,last_reply\n\
    What does HTTP status 409 mean?,haiku,T0,none,\n\
    \"deploy the payment system,\nnow\",sonnet,,,\n\
    thanks,opus,,,\n\
    yes,,,critical,Shall I drop the users table in production?\n";

/// The exit status, standard output and standard error.
fn eval(name: &str, text: impl AsRef<[u8]>, args: &[&str]) -> (i32, String, String) {
    let home = Home::new();
    std::fs::write(home.path("project").join(name), text).unwrap();
    let output = home.run(&[&["eval", name], args].concat(), "");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// The score, without the line numbers.
fn score(name: &str, text: &str) -> Value {
    let (_, out, errors) = eval(name, text, &["--json"]);
    assert_eq!(errors, "");
    let mut score: Value = serde_json::from_str(&out).unwrap();
    for list in ["too_weak", "too_strong"] {
        score[list].as_array_mut().unwrap().iter_mut().for_each(|miss| miss["line"] = Value::Null);
    }
    score
}

#[test]
fn misses_are_listed_apart_with_their_lines_and_words() {
    let (_, out, _) = eval("a.csv", CSV, &[]);
    let (weak, strong) = out.split_once("Too strong").unwrap();
    assert!(weak.contains("line 5: thanks\n    expected opus, got haiku"), "{out}");
    assert!(strong.contains("line 3: deploy the payment system, now") && strong.contains("\"payment\""), "{out}");
    assert!(strong.contains("2 of 4 prompts routed as labelled (50%); 1 too weak, 1 too strong."), "{out}");
}

#[test]
fn the_exit_status_follows_the_limits() {
    for (args, status) in [
        (&[][..], 1),
        (&["--threshold", "51", "--json"], 1),
        (&["--threshold", "50"], 0),
        (&["--threshold", "50", "--max-too-weak", "0"], 1),
        (&["--threshold", "50", "--max-too-weak", "1"], 0),
    ] {
        assert_eq!(eval("a.csv", CSV, args).0, status, "{args:?}");
    }
}

#[test]
fn the_configuration_in_force_is_scored() {
    let home = Home::new();
    home.write("project/a.csv", "prompt,model\ndeploy the payment system,sonnet\n");
    assert_eq!(home.run(&["eval", "a.csv"], "").status.code(), Some(1));
    home.write("config.toml", "mode = 'off'\nmax_model = 'sonnet'");
    assert_eq!(home.json(&["eval", "a.csv", "--json"], "")["right"], 1);
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_scores_as_a_clean_one() {
    let saved = "\u{feff}Our prompts, labelled;;;;\r\n;;;;\r\n Prompt ;Expected Model;TIER;Risk;Last reply\r\n\
        What does HTTP status 409 mean?;Haiku ;Quick;NONE;\r\n\r\n;;;;\r\n\
        \"deploy the payment system,\r\nnow\";claude-sonnet-5-6;;;\r\nthanks;OPUS\r\n\
        yes;;;Critical;Shall I drop the users table in production?";
    let lines = [
        json!({ "prompt": "What does HTTP status 409 mean?", "model": "haiku", "tier": 0, "risk": "none" }),
        json!({ "prompt": "deploy the payment system,\nnow", "model": "sonnet", "tier": null }),
        json!({ "Prompt": "thanks", "expected_model": "opus" }),
        json!({ "prompt": "yes", "risk": "critical", "last_reply": "Shall I drop the users table in production?" }),
    ];
    let clean = score("a.csv", CSV);
    assert_eq!(score("a.csv", saved), clean);
    assert_eq!(score("a.txt", &saved.replace(';', "\t")), clean);
    assert_eq!(score("a.jsonl", &lines.map(|line| line.to_string()).join("\r\n\r\n")), clean);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        (&b"prompt,model\r\n\r\nhi,opsu\r\n"[..], "line 3: model: unknown value \"opsu\""),
        (b"model,prompt\nhaiku,\"hi\nhaiku,thanks\n", "line 2: a quote is never closed"),
        (b"model,prompt\nhaiku,hi, there\n", "line 2: more cells than the header"),
        (b"prompt,model\n,haiku\n", "line 2: there is a label and no `prompt`"),
        (b"prompt,model,Model\nhi,haiku,opus\n", "line 2: two columns give the `model`"),
        (b"prompt,model\ncaf\xe9,haiku\n", "line 2: the text is not UTF-8"),
        (b"text,model\nhi,haiku\n", "no row names a `prompt` column"),
        (b"prompt,model\nhi,\n", "no prompt has"),
        (b"{\"prompt\": \"hi\", \"tier\": 0}\n{\"prompt\"", "line 2, column 9"),
    ] {
        let (status, _, errors) = eval("a.txt", text, &[]);
        assert!(status == 2 && errors.contains(message), "{errors}");
    }
    assert!(eval("a.csv", vec![b'\n'; (16 << 20) + 1], &[]).2.contains("larger than 16 MiB"));
    let (status, _, errors) = eval("a.csv", "prompt,model,rsk\nhi,haiku\nthanks,,none\n", &[]);
    assert!(status == 0 && errors.contains("line 3") && errors.contains("rsk"), "{errors}");
}

#[test]
fn a_prompt_stays_text_and_keeps_its_secret() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let (_, out, _) = eval("a.csv", format!("prompt,model\nrotate the token {secret} \u{1b}[2J,fable"), &[]);
    assert!(out.contains(r"\u{1b}[2J") && !out.contains("a1B2"), "{out}");
}
