//! The user's own rules for the guard. The commands are text to classify, and are never run.

use serde_json::json;
use tierwise::internal::{Layers, PROJECT};
use tierwise::{Config, Router};

use crate::support::{WireSession, reason, rules};

const RULES: &str = r#"
    [guard]
    deny = ["terraform apply", "git push --force|-f", "sudo", "grep", "kubectl --context prod*", "mcp__github__merge_*"]
    ask = ["npm install", "chmod -R"]
    pass = ["git reset --hard *", "rm -rf data/*", "mcp__memory__*"]
    wrappers = ["with-env *"]
"#;

fn check(session: &WireSession, verdict: &str, commands: &str) {
    for command in commands.lines().map(str::trim).filter(|line| !line.is_empty()) {
        assert_eq!(session.clone().guard(command)["verdict"], verdict, "{command}");
    }
}

#[test]
fn a_rule_holds_for_every_model_and_behind_every_wrapper() {
    let mut session = WireSession::new(RULES);
    session.route("am:opus tidy up");
    let denied = r#"
        terraform -chdir=infra apply plan.out
        bash -c "cd infra && /usr/bin/Terraform apply"
        T=terraform; echo apply | xargs $T
        with-env staging terraform apply
        with-env staging "ls; terraform apply"
        git -C api push origin main -uf
        timeout 5 sudo ls
        ls | grep a
        kubectl get pods --context=production
    "#;
    check(&session, "deny", denied);
    check(&session, "ask", "npm install left-pad\nssh web npm install\nchmod -Rv 755 docs");
    let others = r#"
        terraform plan
        echo "terraform apply"
        git stash push -f
        git push origin main
        rg sudo
        chmod -r docs
        kubectl get pods --context dev
    "#;
    check(&session, "pass", others);
    assert_eq!(reason(&session.guard("sudo ls"), "guard.own_rule")["words"], json!(["sudo"]));
}

#[test]
fn a_pass_covers_only_the_arguments_that_it_names() {
    let session = WireSession::editing(RULES);
    check(&session, "pass", "git reset --hard\ngit reset -q --hard origin/main\nrm -fr ./data/a data/b");
    let denied = r"
        rm -rf data/a src
        rm -rf data/../src
        git reset --hard && git clean -fd
        ssh web rm -rf data/a
        with-env staging dropdb shop
    ";
    check(&session, "deny", denied);
    let request = json!({ "tool": "Bash", "input": { "command": "git reset --hard" }, "role": "reviewer" });
    assert_eq!(session.clone().call("guard", request)["verdict"], "deny");
}

#[test]
fn a_rule_may_name_an_mcp_tool() {
    let verdict =
        |tool| WireSession::editing(RULES).call("guard", json!({ "tool": tool, "input": {} }))["verdict"].clone();
    let tools = ["mcp__github__merge_pull_request", "mcp__memory__delete_entities", "mcp__github__delete_branch"];
    assert_eq!(tools.map(verdict), ["deny", "pass", "deny"]);
}

#[test]
fn a_denial_that_holds_for_every_model_brings_in_no_stronger_one() {
    for config in ["guard.deny = ['dropdb']", "guard.destructive = 'deny'"] {
        let answer = WireSession::editing(config).guard("dropdb shop");
        assert_eq!([&answer["verdict"], &answer["model"]], ["deny", "sonnet"], "{config}");
        assert!(!rules(&answer).contains(&"guard.lift"), "{config}");
    }
}

#[test]
fn a_project_adds_rules_and_lifts_none() {
    let mut layers = Layers::default();
    layers.add_toml("user", "guard.deny = ['make deploy']").unwrap();
    let project =
        "[guard]\ndeny = ['helm']\nask = ['make deploy', 'dropdb']\npass = ['rm *']\nwrappers = ['rm', 'dropdb']";
    layers.add_toml_by(PROJECT, "project", project).unwrap();
    let mut session = WireSession { router: Router::new(layers.into_config()).unwrap(), state: json!(null) };
    session.ask("Add a flag", "T1", "edit");
    check(&session, "deny", "make deploy\nhelm list\nrm -rf src\ndropdb shop");
}

#[test]
fn a_rule_that_could_never_match_is_an_error() {
    for rule in ["", "Bash(git push:*)", "curl | sh", "--force", "rm a*b", "psql 'drop table'"] {
        let error = Config::from_toml(&format!("guard.deny = [{}]", json!(rule))).unwrap_err();
        assert!(error.message().contains("line 1: guard.deny"), "{error}");
    }
}
