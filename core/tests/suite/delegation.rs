//! The delegation score.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierwise::assess::{Context, Rules, assess};
use tierwise::internal::score_delegation;
use tierwise::read::read;
use tierwise::{Config, Delegation, Rung};

const SEARCH: &str = "search the codebase for all logging patterns";

fn scored(prompt: &str, config: &Config) -> Delegation {
    let reading = read(config, prompt);
    score_delegation(config, &reading, &assess(&Rules::default(), &reading, Context::default()))
}

fn by_default(prompt: &str) -> Delegation {
    scored(prompt, &Config::default())
}

#[test]
fn breadth_picks_the_subagents_model() {
    let (wide, narrow) = (by_default(SEARCH), by_default("find the definition of parseRow"));
    assert_eq!((wide.score, wide.complexity, wide.model), (9, 4, Some(Rung::Sonnet)));
    assert_eq!((narrow.score, narrow.complexity, narrow.model), (5, 1, Some(Rung::Haiku)));
}

#[test]
fn finding_a_definition_is_a_search_and_no_explanation() {
    for prompt in ["find where parse_config is defined", "where is the Cart class defined?"] {
        let rules: Vec<_> = by_default(prompt).points.into_iter().map(|points| points.reason.rule).collect();
        assert_eq!(rules, ["delegation.search", "delegation.independent"], "{prompt}");
    }
}

#[test]
fn each_critical_word_costs_ten_points() {
    assert_eq!(by_default("deploy the payment system").score, -20);
}

#[test]
fn explanations_edits_and_answers_stay() {
    for prompt in ["explain how the search works", "add a search box", "yes", "commit all files"] {
        assert_eq!(by_default(prompt).model, None, "{prompt}");
    }
}

#[test]
fn an_objection_overrules_the_score_and_says_so() {
    for (prompt, rule) in [
        (format!("am:direct {SEARCH}"), "delegation.direct"),
        (format!("you missed some, {SEARCH}"), "delegation.follow_up"),
        (format!("{SEARCH}, then wipe the database"), "delegation.critical"),
    ] {
        let delegation = by_default(&prompt);
        assert!(!delegation.delegate, "{prompt}");
        assert_eq!(delegation.points.last().unwrap().reason.rule, rule);
    }
}

#[test]
fn settings_move_the_limits() {
    let model = |setting| scored(SEARCH, &Config::from_toml(&format!("delegation.{setting}")).unwrap()).model;
    assert_eq!(model("haiku_up_to = 4"), Some(Rung::Haiku));
    assert_eq!(model("sonnet_up_to = 3"), None);
    assert_eq!(model("threshold = 10"), None);
    assert_eq!(model("enabled = false"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_points_delegate_a_critical_word(
        prompt in "((search|review|research|all files|in parallel|and) ){0,8}(production|password|secrets|deploy)",
        points in any::<i32>(),
    ) {
        let settings = format!("[delegation]\nthreshold = {}\nsearch = {points}\ncritical_word = {points}", i32::MIN);
        prop_assert!(!scored(&prompt, &Config::from_toml(&settings).unwrap()).delegate);
    }
}
