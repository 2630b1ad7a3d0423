//! Finding agent files on disk.
#![cfg(test)]

use std::fs;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;
use tierwise_store::agents::{Discovered, Scope, discover, lint};
use tierwise_store::{HostFlags, Places};

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write("project/.tierwise.toml", "");
        home
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn agent(&self, path: &str, name: &str) {
        self.write(path, format!("---\nname: {name}\ndescription: From {path}\n---\n"));
    }

    fn discover(&self) -> Discovered {
        discover(&Places::under(self.0.path(), &self.path("project")))
    }
}

fn names(discovered: Discovered) -> Vec<String> {
    discovered.agents().into_iter().map(|agent| agent.name).collect()
}

#[test]
fn no_folders_mean_no_agents_and_no_complaint() {
    assert_eq!(Home::new().discover(), Discovered::default());
}

#[test]
fn the_project_overrides_the_user() {
    let home = Home::new();
    home.agent("project/.claude/agents/deep/any.md", "shared");
    home.agent("project/.claude/agents/notes.txt", "ignored");
    home.write("project/.claude/agents/README.md", "# Our agents");
    home.agent(".claude/agents/a.md", "shared");
    home.agent(".claude/agents/b.md", "mine");
    let found = home.discover();
    assert_eq!(
        (found.loaded[0].scope, found.overridden[0].scope, found.skipped.len()),
        (Scope::Project, Scope::User, 0)
    );
    assert_eq!(names(found), ["shared", "mine"]);
}

#[test]
fn a_project_at_home_is_read_once() {
    let home = Home::new();
    home.write(".tierwise.toml", "");
    home.agent(".claude/agents/a.md", "mine");
    let found = discover(&Places::under(home.0.path(), home.0.path()));
    assert_eq!((found.loaded.len(), found.overridden.len()), (1, 0));
}

#[test]
fn only_plugins_enabled_here_lend_their_agents() {
    let home = Home::new();
    let install = |id: &str, project: Option<&str>| {
        home.agent(&format!("{id}/agents/file.md"), "named");
        json!([{ "installPath": home.path(id), "projectPath": project.map(|path| home.path(path)) }])
    };
    let plugins = json!({
        "a@m": install("a", None), "b@m": install("b", Some("project")), "off@m": install("off", None),
        "other@m": install("other", Some("elsewhere")), "unlisted@m": install("unlisted", None),
    });
    home.write(".claude/plugins/installed_plugins.json", json!({ "version": 2, "plugins": plugins }).to_string());
    home.write(".claude/settings.json", r#"{"enabledPlugins": {"a@m": true, "off@m": true, "other@m": true}}"#);
    home.write("project/.claude/settings.json", r#"{"enabledPlugins": {"b@m": true}}"#);
    home.write("project/.claude/settings.local.json", r#"{"enabledPlugins": {"off@m": false}}"#);
    home.write("a/agents/sub/nameless.md", "No frontmatter.");
    home.write("b/.claude-plugin/plugin.json", r#"{"name": "bee", "agents": ["./extra/one.md", "../a/agents"]}"#);
    home.agent("b/extra/one.md", "extra");
    assert_eq!(names(home.discover()), ["a:named", "a:sub:nameless", "bee:extra"]);
}

#[test]
fn a_bad_file_is_reported_and_stops_nothing_else() {
    let home = Home::new();
    home.write(".claude/agents/a.md", b"---\nname: caf\xe9\n");
    home.write(".claude/agents/b.md", "x".repeat(2 << 20));
    home.write(".claude/agents/c.md", "---\nname: c\n---\n");
    home.agent(".claude/agents/d.md", "sound");
    home.write(".claude/plugins/installed_plugins.json", "{");
    let found = home.discover();
    let rules: Vec<_> = found.skipped.iter().map(|finding| finding.problem.rule.to_string()).collect();
    assert_eq!(rules, ["file.unreadable", "file.unreadable", "description.missing", "file.unreadable"]);
    assert_eq!(names(found), ["sound"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let home = Home::new();
    home.agent(".claude/agents/a.md", "plain");
    home.agent("dotfiles/b.md", "linked");
    for (target, link) in [("dotfiles", "more"), (".claude/agents", "circle"), ("nowhere", "gone.md")] {
        std::os::unix::fs::symlink(home.path(target), home.path(".claude/agents").join(link)).unwrap();
    }
    let found = home.discover();
    assert!(matches!(&found.skipped[..], [only] if only.path.ends_with("gone.md")), "{:?}", found.skipped);
    assert_eq!(names(found), ["plain", "linked"]);
}

#[test]
fn a_file_given_twice_is_linted_once() {
    let home = Home::new();
    home.agent("agents/a.md", "one");
    assert_eq!(lint(&[home.path("agents"), home.path("agents/a.md")]), lint(&[home.path("agents")]));
}

#[test]
fn the_folder_nearest_to_the_working_one_wins() {
    let home = Home::new();
    home.agent("project/.claude/agents/a.md", "tester");
    home.agent("project/web/.claude/agents/b.md", "tester");
    let agents = discover(&Places::under(home.0.path(), &home.path("project/web/src"))).agents();
    assert_eq!(
        agents.iter().map(|agent| &*agent.description).collect::<Vec<_>>(),
        ["From project/web/.claude/agents/b.md"]
    );
}

#[test]
fn a_clash_of_names_is_settled_as_claude_code_settles_it() {
    let home = Home::new();
    for (folder, names) in [("managed", "a"), ("project", "abc"), (".", "abcd"), ("added", "abcde")] {
        names.chars().for_each(|name| home.agent(&format!("{folder}/.claude/agents/{name}.md"), &name.to_string()));
    }
    let agents = Some(json!({ "a": {}, "b": {} }));
    let flags = HostFlags { agents, add_dirs: vec![home.path("added")], ..HostFlags::default() };
    let found = discover(&Places::under(home.0.path(), &home.path("project")).with_host_flags(flags));
    let winners: Vec<_> = found.loaded.iter().map(|found| found.scope).collect();
    assert_eq!(winners, [Scope::Managed, Scope::Session, Scope::Project, Scope::User, Scope::Added]);
    assert_eq!(names(found), ["a", "b", "c", "d", "e"]);
}
