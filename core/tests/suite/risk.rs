//! Risky asks, and what only looks like them.

use tierwise::assess::{Context, Rules, assess};
use tierwise::read::read;
use tierwise::{Category, Config, Risk, Verdict};

fn verdict(prompt: &str, last_reply: Option<&str>, rules: &Rules) -> Verdict {
    let mut context = Context::default();
    context.last_reply = last_reply;
    assess(rules, &read(&Config::default(), prompt), context)
}

/// Each line of `risk.tsv` is a category, `elevated` or `none`; a prompt; and the last reply, if it matters.
#[test]
fn written_prompts_get_their_risk() {
    let mut wrong = Vec::new();
    for line in include_str!("../fixtures/risk.tsv").lines().filter(|line| !line.starts_with('#')) {
        let line = line.replace("\\n", "\n");
        let fields: Vec<_> = line.split('\t').collect();
        let found = verdict(fields[1], fields.get(2).copied(), &Rules::default());
        let is_right = match fields[0].parse::<Category>() {
            Ok(category) => found.risk == Risk::Critical && found.risks.contains(&category),
            Err(_) => found.risk == fields[0].parse().unwrap(),
        };
        if !is_right {
            wrong.push(format!("{line}: {} {:?}", found.risk, found.risks));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_risky_noun_with_an_ordinary_verb_is_only_suspected() {
    let plan = format!("Carry out this plan. {}", "Tidy the list view and its helpers, one at a time. ".repeat(40));
    for (prompt, words) in [
        ("add a copy button next to the api key", "api key"),
        ("add a hint below the password field", "password"),
        ("add a log line to the auth middleware", "auth"),
        ("add a name column to the CSV", "name column"),
        ("deploy to the dev cluster", "deploy"),
        (&format!("{plan}Add oauth, jwt and csrf checks later on. {plan}"), "oauth"),
    ] {
        let found = verdict(prompt, None, &Rules::default());
        assert_eq!((found.risk, found.sure), (Risk::Elevated, false), "{prompt}");
        let reason = found.reasons.iter().find(|reason| reason.rule == "risk.suspected").expect(prompt);
        assert!(reason.words.iter().any(|quoted| quoted.contains(words)), "{prompt}: {:?}", reason.words);
    }
}

#[test]
fn a_reason_quotes_the_words_as_typed() {
    let found = verdict("please DROP the Orders table", None, &Rules::default());
    let reason = found.reasons.iter().find(|reason| reason.rule == "risk.critical").unwrap();
    assert_eq!(reason.words[0], "DROP the Orders table");
}

#[test]
fn the_users_words_obey_the_same_grammar() {
    let words = "[risk]\ncritical_words = ['Flux Capacitor', '对账', ' ']\nelevated_words = ['gizmo']";
    let rules = Rules::new(&Config::from_toml(words).unwrap());
    for (prompt, risk) in [
        ("rewire the flux-capacitors", Risk::Critical),
        ("修改对账逻辑", Risk::Critical),
        ("speed up the GIZMO", Risk::Elevated),
        ("speed up the gizmotron", Risk::None),
        ("what is the flux capacitor?", Risk::None),
        ("add a clock, but don't touch the flux capacitor", Risk::None),
        ("shorten this\n> the flux capacitor is down", Risk::None),
    ] {
        assert_eq!(verdict(prompt, None, &rules).risk, risk, "{prompt}");
    }
}
