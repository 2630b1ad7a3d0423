//! Layers of configuration, and their mistakes.

use crate::support::WireSession;
use serde_json::json;
use tierwise::internal::{Catalogue, Layers, Preset};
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
    layers.add_toml("user", "preset = 'careful'\nchecks = ['a']\nmax_depth = 4").unwrap();
    layers.add_project_toml("project", "checks = ['b']\npreset = 'thrifty'").unwrap();
    layers.add_variable("TIERWISE_GUARD", "off").unwrap();
    layers.add_variable("TIERWISE_SWITCH_REQUESTS", "9").unwrap();
    let settings = layers.settings();
    let of =
        |key| settings.iter().find(|setting| setting.key == key).map(|it| (it.value.clone(), &*it.origin)).unwrap();
    assert_eq!(of("checks"), (json!(["a", "b"]), "user, line 2 and project, line 1"));
    assert_eq!(of("code_model"), (json!("haiku"), "preset thrifty"));
    assert_eq!(of("guard.enabled"), (json!(false), "TIERWISE_GUARD"));
    assert_eq!(of("switch.requests"), (json!(9), "TIERWISE_SWITCH_REQUESTS"));
    assert_eq!(of("gate"), (json!(true), "default"));
}

#[test]
fn a_layer_with_a_mistake_changes_nothing() {
    let mut layers = Layers::default();
    layers.add_toml("user", "preset = 'careful'\nnonsense = 1").unwrap_err();
    layers.add_variable("TIERWISE_PRESET", "cheap").unwrap_err();
    layers.add_variable("TIERWISE_PRESETT", "careful").unwrap();
    assert_eq!(layers.config().preset, Preset::Balanced);
    assert!(layers.warnings()[0].contains("the nearest valid variable is TIERWISE_PRESET"));
}

#[test]
fn a_project_can_tighten_and_never_loosen() {
    let loosenings = [
        "mode = 'off'",
        "gate = false",
        "judges = 'always'",
        "judge_deadline_ms = 600000",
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
        let outcome = layers.add_project_toml("project", line);
        assert_eq!(layers.config(), &Config::default(), "{line}");
        assert!(outcome.is_err() || layers.warnings().len() == 1, "{line}");
    }
    let mut layers = Layers::default();
    layers.add_project_toml("project", "gate = false\nfloors.critical_effort = 'max'").unwrap();
    assert_eq!((layers.config().gate, &json!(layers.config())["floors"]["critical_effort"]), (true, &json!("max")));
}

#[test]
fn a_project_may_call_the_judges_less_and_never_more() {
    let judges = |user: &str, project: &str| {
        let mut layers = Layers::default();
        layers.add_toml("user", &format!("judges = '{user}'")).unwrap();
        layers.add_project_toml("project", &format!("judges = '{project}'\n[guard]")).unwrap();
        (layers.config().judges.as_str(), layers.warnings().len())
    };
    assert_eq!([judges("never", "unsure"), judges("never", "always")], [("never", 1); 2]);
    assert_eq!([judges("always", "unsure"), judges("unsure", "never")], [("unsure", 0), ("never", 0)]);
}

#[test]
fn a_layer_keeps_what_earlier_ones_set_in_other_sections() {
    let mut layers = Layers::default();
    layers.add_toml("user", "catalogue.opus = 'claude-opus-5-5'\nswitch.requests = 9").unwrap();
    layers.add_variable("TIERWISE_SWITCH_RETURN_WEIGHT", "1").unwrap();
    layers.add_variable("TIERWISE_CATALOGUE_SONNET", "claude-sonnet-5").unwrap();
    layers.add_variable("TIERWISE_GATE", "off").unwrap();
    let at_once = "catalogue = { opus = 'claude-opus-5-5', sonnet = 'claude-sonnet-5' }\n\
                   switch = { requests = 9, return_weight = 1 }\ngate = false";
    assert_eq!(layers.into_config(), Config::from_toml(at_once).unwrap());
}

#[test]
fn a_projects_ask_does_not_soften_a_denial() {
    let mut layers = Layers::default();
    layers.add_project_toml("project", "guard.git_write = 'ask'").unwrap();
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
