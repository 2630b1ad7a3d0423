//! A router with the configuration and the agents of one folder.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tierwise::internal::Answer;
use tierwise::wire::Request;
use tierwise::{Result, Router};

use crate::config::{self, Options};
use crate::{Places, agents, disk, look};

/// Names whose presence shows that a folder has something to test or build.
const CHECK_MARKERS: &str = "cargo.toml go.mod pom.xml build.gradle build.gradle.kts build.sbt makefile gnumakefile \
    justfile mise.toml .mise.toml taskfile.yml cmakelists.txt meson.build build.zig module.bazel pyproject.toml setup.py \
    tox.ini noxfile.py pytest.ini tsconfig.json deno.json mix.exs rakefile composer.json package.swift pubspec.yaml \
    test tests spec __tests__";
const MAX_FOLDER_ENTRIES: usize = 500;

/// The router for a folder. Its agents are read the first time that an answer depends on them.
#[derive(Debug)]
pub struct Project {
    places: Places,
    router: Router,
    with_agents: OnceLock<Router>,
    warnings: Vec<String>,
    /// The file that `--config` names.
    extra_config: Option<PathBuf>,
}

impl Project {
    /// Loads the configuration that is in force at these places.
    ///
    /// # Errors
    ///
    /// `InvalidConfig` for a mistake or an unreadable file, unless [`Options::lenient`] is set.
    pub fn load(places: Places, options: &Options) -> Result<Self> {
        let config::Loaded { layers, warnings } = config::load(&places, options)?;
        let router = Router::new(layers.into_config())?;
        Ok(Self { places, router, with_agents: OnceLock::new(), warnings, extra_config: options.file.clone() })
    }

    /// A project whose router, with its agents, is built already.
    pub(crate) fn with_router(places: Places, router: Router, warnings: Vec<String>) -> Self {
        Self { places, with_agents: OnceLock::from(router.clone()), router, warnings, extra_config: None }
    }

    /// The folders.
    pub const fn places(&self) -> &Places {
        &self.places
    }

    /// The router, without the agents.
    pub const fn router(&self) -> &Router {
        &self.router
    }

    /// The router, with the agents that Claude Code would find here.
    pub fn router_with_agents(&self) -> &Router {
        self.with_agents.get_or_init(|| self.router.clone().with_agents(agents::discover(&self.places).agents()))
    }

    /// What was left out of the configuration, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Runs any operation.
    #[doc(hidden)]
    pub fn call(&self, request: Request) -> Answer {
        if let Request::Guard(mut guard) = request {
            guard.own_paths.extend(self.own_paths());
            return Answer::Guard(look::guard(&self.router, guard));
        }
        if let Some(router) = self.with_agents.get() {
            return router.call(request);
        }
        match &request {
            Request::Route(route) if route.setup.as_ref().is_some_and(|setup| setup.agent.is_some()) => {
                self.router_with_agents().call(request)
            }
            // Few prompts delegate, and a second route costs far less than reading the agents for all.
            Request::Route(route) => match self.router.route(route.clone()) {
                decision if decision.delegation.delegate => self.router_with_agents().call(request),
                decision => Answer::Route(decision),
            },
            Request::Spawn(_) => self.router_with_agents().call(request),
            Request::MatchAgents(matching) if matching.agents.is_none() => self.router_with_agents().call(request),
            _ => self.router.call(request),
        }
    }

    /// What the guard keeps a model from writing. A data folder that holds the project itself cannot be among it.
    fn own_paths(&self) -> impl Iterator<Item = String> {
        let Places { config_file, data, .. } = &self.places;
        let paths = [config_file.clone(), self.places.configs_for_projects(), data.clone()];
        let paths = paths.into_iter().chain(self.extra_config.clone());
        paths.filter(|path| !self.places.project.starts_with(path)).map(|path| path.to_string_lossy().into_owned())
    }

    /// Whether the project, the working folder, or a folder just inside the project has anything to test or build.
    pub(crate) fn has_checks(&self) -> bool {
        let root = &self.places.project;
        has_marker(root)
            || has_marker(&self.places.cwd)
            || first_entries(root).any(|entry| entry.is_dir() && has_marker(&entry))
    }
}

fn first_entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    disk::own::entries(folder).take(MAX_FOLDER_ENTRIES)
}

fn has_marker(folder: &Path) -> bool {
    first_entries(folder).any(|entry| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        CHECK_MARKERS.split_whitespace().any(|marker| marker == name)
            || name.starts_with("test_")
            || [".test.", ".spec.", "_test.", ".csproj", ".sln"].iter().any(|part| name.contains(part))
            || name == "package.json" && has_check_script(&entry)
    })
}

/// `npm init` writes a test script that only says that there is none.
fn has_check_script(manifest: &Path) -> bool {
    let text = disk::read(manifest).ok().flatten().unwrap_or_default();
    let manifest = tierwise::internal::parse_object(text.as_bytes()).unwrap_or_default();
    let mut scripts = manifest.get("scripts").and_then(|scripts| scripts.as_object()).into_iter().flatten();
    scripts.any(|(name, script)| {
        ["test", "build", "check", "lint", "typecheck"].iter().any(|check| name.starts_with(check))
            && script.as_str().is_some_and(|script| !script.contains("no test specified"))
    })
}
