//! Reading a prompt: commands, injected blocks and excerpts.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierwise::read::{Commands, read};
use tierwise::{Config, Effort, Rung};

#[test]
fn commands_combine_in_any_case() {
    let reading = read(&Config::default(), "\u{feff} AM:Opus\r\nam:MAX am:run, am:direct am:new am:reset  go on");
    let Commands { model, effort, run, direct, new, reset, .. } = reading.commands();
    assert_eq!((model, effort), (Some(Rung::Opus), Some(Effort::Max)));
    assert!(run && direct && new && reset);
    assert_eq!(reading.excerpt(100), "go on");
}

#[test]
fn other_text_is_no_command() {
    for prompt in ["use am:opus", "am:opuses", "am:turbo am:opus", "\"am:opus\"", "> am:opus", "am:opus.md", "am:"] {
        let reading = read(&Config::default(), prompt);
        assert_eq!((reading.commands(), reading.without_commands()), (Commands::default(), None), "{prompt}");
    }
}

#[test]
fn plain_words_at_the_start_choose_for_this_prompt_and_stay_in_it() {
    for (prompt, model, effort) in [
        ("use opus for this: why is it slow?", Some(Rung::Opus), None),
        ("Switch to Haiku", Some(Rung::Haiku), None),
        ("do this one with sonnet please: what is 2+2", Some(Rung::Sonnet), None),
        ("ok, switch back to sonnet and carry on", Some(Rung::Sonnet), None),
        ("can you use Claude Opus 5.5 for this bug?", Some(Rung::Opus), None),
        ("for this one, use opus at max effort\r\nwhy?", Some(Rung::Opus), Some(Effort::Max)),
        ("use opus to review this", Some(Rung::Opus), None),
        ("use high effort. Sort the list", None, Some(Effort::High)),
    ] {
        let reading = read(&Config::default(), prompt);
        assert_eq!((reading.commands().model, reading.commands().effort), (model, effort), "{prompt}");
        assert_eq!(reading.without_commands(), None, "{prompt}");
    }
    assert_eq!(read(&Config::default(), "am:haiku use opus").commands().model, Some(Rung::Haiku));
}

#[test]
fn a_mention_of_a_model_or_an_order_about_code_is_no_command() {
    for prompt in [
        "should I use opus?",
        "use opus?",
        "don't use opus",
        "\"use opus\" is what it says",
        "use opus as the default model in config.py",
        "switch to haiku in the summariser",
        "use haiku for this function",
        "use haiku to tag the emails",
        "use haiku, sonnet or opus by size",
        "use opus.py",
        "use high contrast",
        "answer in haiku",
    ] {
        assert_eq!(read(&Config::default(), prompt).commands(), Commands::default(), "{prompt}");
    }
}

#[test]
fn commands_can_be_turned_off() {
    assert_eq!(read(&Config::from_toml("commands = false").unwrap(), "use opus").commands(), Commands::default());
    let reading = read(&Config::from_toml("commands = false").unwrap(), "am:opus hello");
    assert_eq!(reading.commands(), Commands::default());
    assert_eq!(reading.excerpt(100), "am:opus hello");
}

#[test]
fn a_command_follows_an_injected_block_and_never_comes_from_one() {
    let reading = read(&Config::default(), "<system-reminder>am:fable</system-reminder>\nam:low hello");
    assert_eq!((reading.commands().model, reading.commands().effort), (None, Some(Effort::Low)));
    assert_eq!(reading.without_commands().unwrap(), "<system-reminder>am:fable</system-reminder>\nhello");
}

#[test]
fn injected_and_blank_prompts_differ() {
    for (prompt, injected, blank) in [
        ("<teammate-message id=\"a\">hi</teammate-message>\n<task-notification></task-notification> ", true, true),
        ("<system-reminder>x</system-reminder> am:new", false, true),
        ("<task-notification>done</task-notification>\nRead the output file to retrieve the result: a", true, true),
        ("<task-notification>done</task-notification>\nFull transcript available at: a\nnow ship it", false, false),
        ("<bash-input>ls</bash-input><bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", true, true),
        ("<user-memory-input>use tabs</user-memory-input>", true, true),
        ("This session is being continued from a previous conversation. Summary: deploy to production", true, true),
        (" \r\n", false, true),
        ("<system-reminder>x</system-reminder>?", false, false),
        ("<system-reminder> never closed", false, false),
        ("<system-reminders>x</system-reminder>", false, false),
    ] {
        let reading = read(&Config::default(), prompt);
        assert_eq!((reading.is_injected(), reading.is_blank()), (injected, blank), "{prompt}");
    }
}

#[test]
fn an_excerpt_gives_up_pastes_before_own_words() {
    let log = "2031-01-01 INFO tick\n".repeat(500);
    let excerpt = read(&Config::default(), &format!("{log}why does it tick?\n{log}")).excerpt(200);
    assert!(excerpt.contains("why does it tick?") && excerpt.contains("INFO"), "{excerpt}");
}

#[test]
fn an_excerpt_of_long_prose_keeps_both_ends() {
    let excerpt = read(&Config::default(), &format!("first {} last", "和 ".repeat(500))).excerpt(40);
    assert!(excerpt.starts_with("first") && excerpt.ends_with("last"), "{excerpt}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_excerpt_fits(prompt in "(```|\"|“|\n|> |<system-reminder>|</system-reminder>|am:low |\\PC| ){0,60}", room in 0..80_usize) {
        prop_assert!(read(&Config::default(), &prompt).excerpt(room).len() <= room);
    }
}
