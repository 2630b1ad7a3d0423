//! Layers of configuration, and their mistakes.

use crate::support::WireSession;
use serde_json::json;
use tierwise::internal::{Author, Catalogue, Layers, PROJECT, Preset};
use tierwise::{Config, ErrorCode, Router, Rung};

#[test]
fn a_mistake_names_its_line_and_cause() {
    let mistakes = [
        ("\n\n[guard]\nenabeld = true", "line 4: unknown key `enabeld`; the nearest valid one is `enabled`"),
        ("mode = 'on'\n[gaurd]\nenabled = true", "line 3: unknown key `gaurd`; the nearest valid one is `guard`"),
        ("preset = 'cheap'", "line 1: preset: unknown value \"cheap\", expected one of thrifty, balanced, careful"),
        ("gate = true\nchecks = 'make test'", "line 2: checks: invalid type: string"),
        ("gate = true\npreset = thrifty", "line 2: "),
        ("max_depth = 6", "line 1: max_depth: expected 5 or less"),
        ("switch.return_weight = nan", "line 1: expected a finite number"),
        ("risk.critical_paths = ['{a,b']", "line 1: risk.critical_paths: `{a,b`"),
        ("catalogue.opus = 'gpt'", "line 1: catalogue.opus: `gpt` is not among catalogue.models"),
        ("[catalogue.models.mini]\nwindow = 9", "line 2: catalogue.models.mini: missing field `prices`"),
        ("available = ['sonet']", "line 1: available: the catalogue has no model `sonet`"),
        ("code_model = 'fable'", "line 1: code_model: fable runs only by a pin"),
    ];
    for (text, expected) in mistakes {
        let error = Config::from_toml(text).unwrap_err();
        assert!(error.code() == ErrorCode::InvalidConfig && error.message().contains(expected), "{error}");
    }
}

#[test]
fn a_file_saved_on_windows_or_typed_loosely_reads_the_same() {
    let clean = Config::from_toml("preset = 'careful'\nreach_haiku = true\n[guard]\nenabled = false\n").unwrap();
    let saved = "\u{feff}\r\nPreset = 'Careful'\r\nreach_haiku = 'on'\r\n\r\n[Guard]\r\nenabled = 'off'";
    assert_eq!(Config::from_toml(saved).unwrap(), clean);
}

#[test]
fn one_price_can_be_replaced_alone() {
    let config = Config::from_toml("[catalogue.models.claude-opus-5-6.prices]\noutput = 15").unwrap();
    let prices = config.catalogue.on(Rung::Opus).unwrap().prices;
    assert_eq!([prices.input, prices.output].map(f64::from).map(f64::to_bits), [4.0, 15.0].map(f64::to_bits));
}

#[test]
fn later_layers_win_and_every_value_knows_its_origin() {
    let mut layers = Layers::default();
    layers.add_toml("user", "preset = 'balanced'\nchecks = ['a']\nmax_depth = 4").unwrap();
    layers.add_toml_by(PROJECT, "project", "checks = ['b']\npreset = 'thrifty'").unwrap();
    layers.add_variable(Author::User, "TIERWISE_GUARD", "off").unwrap();
    layers.add_variable(Author::User, "TIERWISE_SWITCH_REQUESTS", "9").unwrap();
    layers.add_variable(Author::User, "TIERWISE_BUDGET", "2.5").unwrap();
    let settings = layers.settings();
    let of =
        |key| settings.iter().find(|setting| setting.key == key).map(|it| (it.value.clone(), &*it.origin)).unwrap();
    assert_eq!(of("checks"), (json!(["a", "b"]), "user, line 2 and project, line 1"));
    assert_eq!(of("failure_cost"), (json!(1.0), "preset thrifty"));
    assert_eq!(of("guard.enabled"), (json!(false), "TIERWISE_GUARD"));
    assert_eq!(of("switch.requests"), (json!(9), "TIERWISE_SWITCH_REQUESTS"));
    assert_eq!(of("budget"), (json!(2.5), "TIERWISE_BUDGET"));
    assert_eq!(of("gate"), (json!(true), "default"));
}

#[test]
fn a_layer_with_a_mistake_changes_nothing() {
    let mut layers = Layers::default();
    layers.add_toml("user", "preset = 'careful'\nnonsense = 1").unwrap_err();
    layers.add_variable(Author::User, "TIERWISE_PRESET", "cheap").unwrap_err();
    layers.add_variable(Author::User, "TIERWISE_PRESETT", "careful").unwrap();
    assert_eq!(layers.config().preset, Preset::Balanced);
    assert!(layers.warnings()[0].contains("the nearest valid variable is TIERWISE_PRESET"));
}

#[test]
fn a_project_can_tighten_and_never_loosen() {
    let loosenings = [
        "mode = 'off'",
        "gate = false",
        "judges = 'always'",
        "judges = 'never'",
        "judge_deadline_ms = 600000",
        "judge_deadline_ms = 1",
        "rescue_tokens = 0",
        "guard.pass = ['dropdb *']",
        "checks = ['git']",
        "auto_workflow = true",
        "bar = 'hidden'",
        "compact = 'auto'",
        "max_model = 'haiku'",
        "available = ['haiku']",
        "floors.critical_model = 'haiku'",
        "guard.enabled = false",
        "guard.destructive = 'pass'",
        "guard = [false]",
        "floors = ['haiku', 'low', 'haiku', 'low']",
        "catalogue.opus = 'claude-haiku-5-5'",
        "catalogue.models.claude-opus-5-6.window = 1",
    ];
    for line in loosenings {
        let mut layers = Layers::default();
        let outcome = layers.add_toml_by(PROJECT, "project", line);
        assert_eq!(layers.config(), &Config::default(), "{line}");
        assert!(outcome.is_err() || layers.warnings().len() == 1, "{line}");
    }
    let mut layers = Layers::default();
    layers.add_toml_by(PROJECT, "project", "gate = false\nfloors.critical_effort = 'max'").unwrap();
    assert_eq!((layers.config().gate, &json!(layers.config())["floors"]["critical_effort"]), (true, &json!("max")));
}

#[test]
fn a_project_leaves_a_careful_user_their_floor() {
    for line in ["preset = 'thrifty'", "preset = 'balanced'", "opus_start = 'evidence'", "budget = 0"] {
        let mut layers = Layers::default();
        layers.add_toml("user", "preset = 'careful'").unwrap();
        layers.add_toml_by(PROJECT, "project", line).unwrap();
        assert_eq!(layers.warnings().len(), 1, "{line}");
        let router = Router::new(layers.into_config()).unwrap();
        assert_eq!(router.route("deploy to staging").model, Some(Rung::Opus), "{line}");
    }
    assert_eq!(Router::default().route("deploy to staging").model, Some(Rung::Sonnet));
}

#[test]
fn a_projects_check_has_to_test_something() {
    let idle = [
        "git",
        "git status",
        "sudo git diff",
        "ls",
        "cat a.txt",
        "true",
        "echo ok",
        "npm",
        "npm run",
        "python",
        "npm install",
    ];
    let real =
        ["./scripts/ci", "bash ci.sh", "python tools/verify.py", "make smoke", "npm run e2e", "pytest", "acme-lint"];
    let mut layers = Layers::default();
    layers.add_toml_by(PROJECT, "project", &format!("checks = {}", json!([&idle[..], &real].concat()))).unwrap();
    assert_eq!(json!(layers.config())["checks"], json!(real));
    assert_eq!(layers.warnings().len(), idle.len());
}

fn lenient(text: &str) -> (WireSession, Vec<String>) {
    let mut layers = Layers::lenient();
    layers.add_toml("user", text).unwrap();
    let warnings = layers.warnings().to_vec();
    (WireSession { router: Router::new(layers.into_config()).unwrap(), state: json!(null) }, warnings)
}

#[test]
fn a_typo_costs_its_own_entry_and_no_other() {
    let typos = [
        "presett = 'careful'",
        "max_depth = 'three'",
        "budget = inf",
        "switch = 1",
        "available = ['sonet']",
        "catalogue = { haiku = 'acme', models.acme.window = 'wide' }",
        "risk.critical_paths = ['vault/**', 'a[', 'keys/**']",
        "rules = [{ words = ['trawl'], tier = 'T0' }, { words = ['x'], teir = 'T1' }]",
    ];
    for typo in typos {
        let (mut session, warnings) = lenient(&format!("gate = false\n{typo}\n[guard]\ndestructive = 'deny'"));
        assert!(warnings.iter().all(|warning| warning.starts_with("user, line 2")), "{warnings:?}");
        assert!(!warnings.is_empty() && !session.router.config().gate, "{typo}");
        assert_eq!(session.guard("dropdb shop")["verdict"], "deny", "{typo}");
    }
    let (mut session, warnings) = lenient(&typos[6..].join("\n"));
    let config = json!(session.router.config());
    assert_eq!(config["risk"]["critical_paths"], json!(["vault/**", "keys/**"]));
    assert_eq!((config["rules"].as_array().unwrap().len(), warnings.len()), (1, 2));
    assert_eq!(session.guard("git commit -m x")["verdict"], "pass");
}

#[test]
fn the_guard_asks_while_a_rule_may_be_lost() {
    let endless = (0..100).fold(String::new(), |text, number| format!("{text}key{number} = 1\n"));
    for text in [
        "[gaurd]\ndestructive = 'deny'",
        "guard.destructive = 'denny'",
        "[guard]\ndelegation\nenabled = false",
        "[guard\ngit_write = 'deny'",
        &endless,
    ] {
        let (mut session, _) = lenient(text);
        session.route("am:opus tidy up");
        let verdicts =
            ["dropdb shop", "git commit -m x", "cargo test && ls"].map(|it| session.guard(it)["verdict"].clone());
        assert_eq!(verdicts, ["ask", "ask", "pass"], "{text}");
    }
    let (mut session, _) = lenient("preset = \"careful\n[guard]\ndeny = ['dropdb', 'Bash(rm:*)']");
    assert_eq!(
        [session.guard("dropdb shop")["verdict"].clone(), session.guard("rm a.txt")["verdict"].clone()],
        ["deny", "ask"]
    );
}

#[test]
fn a_layer_keeps_what_earlier_ones_set_in_other_sections() {
    let mut layers = Layers::default();
    layers.add_toml("user", "catalogue.opus = 'claude-opus-5-5'\nswitch.requests = 9").unwrap();
    layers.add_variable(Author::User, "TIERWISE_SWITCH_RETURN_WEIGHT", "1").unwrap();
    layers.add_variable(Author::User, "TIERWISE_CATALOGUE_SONNET", "claude-sonnet-5").unwrap();
    layers.add_variable(Author::User, "TIERWISE_GATE", "off").unwrap();
    let at_once = "catalogue = { opus = 'claude-opus-5-5', sonnet = 'claude-sonnet-5' }\n\
                   switch = { requests = 9, return_weight = 1 }\ngate = false";
    assert_eq!(layers.into_config(), Config::from_toml(at_once).unwrap());
}

#[test]
fn a_projects_ask_does_not_soften_a_denial() {
    let mut layers = Layers::default();
    layers.add_toml_by(PROJECT, "project", "guard.git_write = 'ask'").unwrap();
    let mut session = WireSession { router: Router::new(layers.into_config()).unwrap(), state: json!(null) };
    let mut verdict = |command| {
        session.call("guard", json!({ "tool": "Bash", "input": { "command": command }, "subagent": true }))["verdict"]
            .clone()
    };
    assert_eq!([verdict("git commit -m x"), verdict("git push")], ["ask", "deny"]);
}

#[test]
fn models_are_found_as_hosts_spell_them() {
    let catalogue = Catalogue::default();
    let spellings = [
        ("Opus", "claude-opus-5-6"),
        ("sonnet[1m]", "claude-sonnet-5-6"),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        ("anthropic/claude-opus-4.8", "claude-opus-4-8"),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-5-v1:0", "claude-sonnet-5"),
    ];
    for (name, id) in spellings {
        assert_eq!(catalogue.find(name).map(|known| known.id), Some(id));
    }
    assert!(catalogue.find("claude-opus-9").is_none());
}

#[test]
fn the_fingerprint_follows_the_configuration() {
    let fingerprint = |config| WireSession::new(config).route("hello")["config_fingerprint"].clone();
    assert_eq!(fingerprint(""), fingerprint("preset = 'balanced'"));
    assert_ne!(fingerprint(""), fingerprint("preset = 'careful'"));
    assert_eq!(fingerprint(""), fingerprint("catalogue.models.claude-opus-4.window = 200000"));
    assert_ne!(fingerprint(""), fingerprint("catalogue.models.claude-opus-4.window = 100000"));
}
