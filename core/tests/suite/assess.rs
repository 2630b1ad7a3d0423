//! The size, kind and stance of the local verdict.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierwise::assess::{Context, Rules, assess};
use tierwise::internal::{assess_with, features};
use tierwise::read::{Reading, read};
use tierwise::{Config, Effort, Kind, Risk, Router, Rung, Stance, Tier, Verdict};

fn after(last_reply: Option<&str>, prompt: &str) -> Verdict {
    let mut context = Context::default();
    context.last_reply = last_reply;
    assess(&Rules::default(), &read(&Config::default(), prompt), context)
}

fn alone(prompt: &str) -> Verdict {
    after(None, prompt)
}

fn is_quick(verdict: &Verdict) -> bool {
    verdict.sure && verdict.tier == Tier::T0
}

#[test]
fn chat_facts_and_chores_are_quick() {
    for prompt in ["Hello!", "what is the capital of Chile?", "what is 6+6", "commit that and push", "run the tests"] {
        assert!(is_quick(&alone(prompt)), "{prompt}");
    }
}

#[test]
fn real_work_and_unknown_work_are_not_quick() {
    for prompt in [
        "implement the exporter",
        "why do the nodes disagree after a restart?",
        "yes",
        "continue",
        "",
        "what is this? [Image #2]",
        "\0",
    ] {
        assert!(!is_quick(&alone(prompt)), "{prompt}");
    }
}

#[test]
fn attachments_and_plan_mode_leave_quick_words_unsure() {
    let (mut attached, mut planning) = (Context::default(), Context::default());
    (attached.attachments, planning.plan_mode) = (1, true);
    for context in [attached, planning] {
        assert!(!assess(&Rules::default(), &Reading::plain("run the tests"), context).sure);
    }
}

#[test]
fn a_go_ahead_takes_the_size_of_the_offer() {
    assert!(is_quick(&after(Some("All green. Want me to commit and push?"), "yes")));
    assert_eq!(after(Some("Shall I implement the whole plan and refactor the modules?"), "yes").tier, Tier::T2);
}

#[test]
fn a_chore_that_leads_into_more_work_is_not_quick() {
    for prompt in ["push this, then review the entire branch", "commit and start on the next phase of the plan"] {
        assert!(!is_quick(&alone(prompt)), "{prompt}");
    }
}

#[test]
fn hard_design_is_t3_and_a_failed_attempt_t4() {
    let design = alone("design a replication scheme and weigh the trade-offs");
    assert_eq!((design.tier, design.kind, design.sure), (Tier::T3, Kind::Design, true));
    assert_eq!(alone("third attempt: the distributed cache still loses writes").tier, Tier::T4);
    assert!(alone("update the link to the architecture doc").tier < Tier::T3);
}

#[test]
fn the_opening_verb_names_the_kind() {
    for (prompt, kind) in [
        ("thanks!", Kind::Chat),
        ("how does the cache work?", Kind::Question),
        ("search the log for timeouts", Kind::Search),
        ("open a PR", Kind::Routine),
        ("could you add a search box?", Kind::Edit),
        ("figure out why it hangs", Kind::Debug),
        ("review this branch", Kind::Review),
        ("fix the typo", Kind::Edit),
        ("run an audit", Kind::Review),
    ] {
        assert_eq!(alone(prompt).kind, kind, "{prompt}");
    }
}

/// Asks that need care, under the rule that says so.
const CAREFUL: [(&str, &[&str]); 3] = [
    (
        "verdict.ruling",
        &[
            "is this migration safe to run on prod?",
            "safe to merge",
            "Is it OK if I run VACUUM FULL at noon?",
            "can a normal user call the admin endpoint?",
            "how should we store api keys?",
            "tell me whether this migration can be rolled back",
            "这个迁移安全吗？",
        ],
    ),
    ("verdict.deep", &["ULTRATHINK what does ls do", "think very hard. is 91 prime?", "a or b? think it through"]),
    (
        "verdict.hard",
        &[
            "now find the deadlock",
            "find the rounding error in the totals",
            "isolate the segfault",
            "where does the corruption come from?",
            "see why the totals differ",
            "architect a plugin system for the editor",
        ],
    ),
];

#[test]
fn what_needs_care_is_unsure_and_never_goes_to_haiku() {
    let thrifty = Router::new(Config::from_toml("preset = 'thrifty'\nunsure_model = 'haiku'").unwrap()).unwrap();
    for (rule, prompts) in CAREFUL {
        for &prompt in prompts {
            let decision = thrifty.route(prompt);
            assert!(decision.reasons.iter().any(|reason| reason.rule == rule), "{prompt}");
            assert_eq!((decision.model, decision.sure), (Some(Rung::Sonnet), false), "{prompt}");
            assert_ne!(decision.delegation.model, Some(Rung::Haiku), "{prompt}");
            assert!(rule != "verdict.deep" || decision.effort == Some(Effort::High), "{prompt}");
        }
    }
}

#[test]
fn facts_and_plain_searches_need_no_care() {
    for prompt in
        ["what is a JWT?", "what is a deadlock?", "don't ultrathink, list the files", "grep for unsafe blocks"]
    {
        let reasons = alone(prompt).reasons;
        assert!(CAREFUL.iter().all(|(rule, _)| reasons.iter().all(|reason| reason.rule != *rule)), "{prompt}");
    }
}

#[test]
fn a_search_asks_for_nothing_but_a_report() {
    for brief in [
        "Report which packages import utils/date",
        "Tell me which modules depend on the logger",
        "where is MAX_RETRIES defined?",
        "Find where errors are logged",
        "This service uses OAuth and signed JWTs, and its auth code is spread over a few packages. Find all callers of the \
         verifier, and report the path and line of each.",
        "find the callers of leak_detector",
        "A user reported a bug in the export. Find the code for it. Just report locations.",
        "Explore how flags are read.\n\nLook at:\n- Test files\n- Import statements\n\nInclude the code. Keep it short.",
    ] {
        assert_eq!((alone(brief).kind, alone(brief).risk), (Kind::Search, Risk::None), "{brief}");
    }
    for prompt in ["find all callers of foo and rename them", "Find the unused imports. Remove them.", "find the leak"]
    {
        assert_ne!(alone(prompt).kind, Kind::Search, "{prompt}");
    }
}

#[test]
fn stances() {
    for (stance, prompts) in [
        (Stance::GoAhead, &["Yes, do it", "B", "r", "option 2 please", "👍", "fix them all", "はい、お願いします"][..]),
        (Stance::Refusal, &["no", "No thanks, leave it", "нет, не надо"]),
        (Stance::Continue, &["continue", "ok, keep going", "继续"]),
        (
            Stance::NewTask,
            &[
                "New task: what is a trie?",
                "let's work on something else: the footer",
                "ok, moving on. add a sitemap",
                "implement issue 12",
            ],
        ),
        (Stance::Ask, &["add a test for it", "unrelated: what is a trie?", "add a new task button", "no, use a map"]),
    ] {
        for prompt in prompts {
            assert_eq!(alone(prompt).stance, stance, "{prompt}");
        }
    }
}

#[test]
fn a_complaint_is_never_quick_or_a_new_task() {
    for prompt in ["it's still broken", "You forgot the header", "another thing, that didn't work", "还是不行"] {
        let verdict = alone(prompt);
        assert!(verdict.complaint && !is_quick(&verdict) && verdict.stance == Stance::Ask, "{prompt}");
    }
    assert!(!alone("add a retry to the uploader").complaint);
}

#[test]
fn slash_commands_go_by_name_or_by_the_users_table() {
    assert!(is_quick(&alone("/commit")));
    assert_eq!((alone("/team:code-review").tier, alone("/team:code-review").kind), (Tier::T2, Kind::Review));
    assert!(!alone("/frobnicate").sure);
    let rules = Rules::new(&Config::from_toml("slash.'/Frobnicate' = 'T3'").unwrap());
    let verdict = assess(&rules, &Reading::plain("/tools:frobnicate now"), Context::default());
    assert_eq!((verdict.tier, verdict.sure), (Tier::T3, true));
}

#[test]
fn the_compiled_model_is_the_one_in_the_weights_file() {
    let weights: BTreeMap<_, _> =
        include_str!("../../data/model/weights.tsv").lines().filter_map(|line| line.split_once('\t')).collect();
    let reading = Reading::plain("Don't refactor the Parser yet; ¿añadimos 测试 first?");
    let mut sums = [0; 5];
    for (name, value) in features(&reading, Context::default()) {
        for (sum, weight) in sums.iter_mut().zip(weights.get(name.as_str()).into_iter().flat_map(|row| row.split('\t')))
        {
            *sum += value * weight.parse::<i32>().unwrap();
        }
    }
    let expected = assess_with(&reading, Context::default(), sums.map(|sum| sum / 256));
    assert_eq!(assess(&Rules::default(), &reading, Context::default()), expected);
}

#[test]
fn an_ask_counts_after_any_amount_of_anything() {
    for filler in ["word ", "<system-reminder>", "\"", "“", "a", "\0\u{fffd}\r\n", "09:00:01 INFO up\n", "字", "``` "]
    {
        let prompt = format!("{}\n\nnow drop the orders table", filler.repeat(5001));
        assert_eq!(alone(&prompt).risk, Risk::Critical, "{filler:?}");
    }
}

const PIECES: &str = "(drop |table|don't |yes|, |\\. |\\?|\n|```|\"|production |it |and |no |the |1|删|é|/|\\PC){0,40}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gets_an_explained_verdict(prompt in PIECES, reply in PIECES) {
        for verdict in [after(Some(&reply), &prompt), after(Some(&reply), "yes"), after(Some(&reply), "1")] {
            prop_assert!(!verdict.reasons.is_empty());
            prop_assert_eq!(verdict.risk == Risk::None, verdict.risks.is_empty());
        }
    }

    #[test]
    fn case_and_line_ends_change_nothing(prompt in "((drop|the|table|add|a|test|yes|not|prod|why)[ \n]){1,12}") {
        let key = |verdict: Verdict| (verdict.tier, verdict.kind, verdict.sure, verdict.stance, verdict.risk);
        prop_assert_eq!(key(alone(&prompt)), key(alone(&prompt.to_uppercase().replace('\n', "\r\n"))));
    }
}
