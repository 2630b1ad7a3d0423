//! The configuration: its values, and the layers that they come from.

pub(crate) mod delegation;
pub(crate) mod glob;
pub(crate) mod guard;
mod layers;
mod own_rules;
mod project;
mod source;
mod tools;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::delegation::DelegationSettings;
use self::guard::{Class, GuardSettings, Ruling};
pub use self::layers::{Author, Layers, Setting};
pub use self::own_rules::{RiskRules, WordRule};
pub use self::tools::HostTool;
pub use self::words::{Arm, Bar, Compact, Judges, Mode, OpusStart, Preset, SecondLooks, StrongStep};
use crate::base::catalogue::is_claude;
use crate::base::text::fingerprint;
use crate::base::{Catalogue, Decimal, Effort, Error, ErrorCode, Result, Risk, Rung, Tier};

const MILLION: u64 = 1_000_000;

/// No subagent spawns at this depth, whatever the configuration says.
const DEPTH_LIMIT: u8 = 5;

/// Everything that a user can set, under the keys of the configuration file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default = "Config::without_catalogue", deny_unknown_fields)]
pub struct Config {
    /// The default for `failure_cost`.
    #[doc(hidden)]
    pub preset: Preset,
    /// What a failed turn costs you, in dollars. The more it does, the stronger the models.
    #[doc(hidden)]
    pub failure_cost: Option<Decimal>,
    /// The weakest model for any work. Only a pin, a role or `max_model` goes under it.
    pub(crate) min_model: Option<Rung>,
    /// Whether Haiku may take work above T0.
    pub(crate) reach_haiku: Option<bool>,
    /// The weakest model for T1 and T2 code work.
    pub(crate) code_model: Option<Rung>,
    /// The weakest model when the verdict is unsure.
    pub(crate) unsure_model: Option<Rung>,
    /// What it takes to start on Opus.
    pub(crate) opus_start: Option<OpusStart>,
    /// How much of a decision is applied.
    #[doc(hidden)]
    pub mode: Mode,
    /// Caps every route, pins and floors included.
    #[doc(hidden)]
    pub max_model: Option<Rung>,
    /// The models that may be used. Absent means all.
    pub(crate) available: Option<Vec<String>>,
    /// Whether `am:` commands count. Turn them off where prompts are not trusted.
    #[doc(hidden)]
    pub commands: bool,
    /// When to ask the two judges.
    #[doc(hidden)]
    pub judges: Judges,
    /// How long a host waits for the judges.
    pub(crate) judge_deadline_ms: u32,
    /// Whether a large conversation is replaced by a summary when that pays.
    #[doc(hidden)]
    pub compact: Compact,
    /// Dollars for one session. Past it, routing is as thrifty as floors allow.
    pub(crate) budget: Option<Decimal>,
    /// Whether a code change must show a passing check.
    #[doc(hidden)]
    pub gate: bool,
    /// Whether the model may be sent back to work though a script reads its answer, which it then writes anew.
    pub(crate) send_back_in_scripts: bool,
    /// Whether a risky change gets a reviewer.
    #[doc(hidden)]
    pub review: bool,
    /// The share of stored sessions that run on the user's own model and are only watched, for `stats` to compare with.
    pub(crate) holdout: Decimal,
    /// Whose changes to code are read once more, by a single request to a stronger model.
    pub(crate) second_look: SecondLooks,
    /// Whether failure raises the route.
    #[doc(hidden)]
    pub escalation: bool,
    /// Whether work that keeps failing in a project starts higher there.
    pub(crate) learning: bool,
    /// What strong evidence raises first.
    pub(crate) strong_step: StrongStep,
    /// From this size of conversation, a rescue builder takes the place of a move to a pricier model. Absent means where
    /// that is expected to cost less.
    pub(crate) rescue_tokens: Option<u64>,
    /// Whether design work starts the `am:run` workflow by itself.
    #[doc(hidden)]
    pub auto_workflow: bool,
    /// How deep subagents may nest, up to 5.
    pub(crate) max_depth: u8,
    /// The project's own check commands.
    pub(crate) checks: Vec<String>,
    /// How the plugin draws its bar.
    #[doc(hidden)]
    pub bar: Bar,
    /// The tier of each of the user's slash commands.
    pub(crate) slash: BTreeMap<String, Tier>,
    /// The user's own risky words and paths.
    pub(crate) risk: RiskRules,
    /// The user's own rules from words to a size, a sort of work or delegation points.
    pub(crate) rules: Vec<WordRule>,
    /// The floor for each level of risk.
    pub(crate) floors: Floors,
    /// What a plan expects of the rest of the session.
    pub(crate) switch: SwitchSettings,
    /// The delegation score.
    pub(crate) delegation: DelegationSettings,
    /// The guards.
    #[doc(hidden)]
    pub guard: GuardSettings,
    /// The mildest ruling on each class of command, on top of `guard`. A project's `ask` lands here.
    pub(crate) guard_floor: BTreeMap<Class, Ruling>,
    /// A host's own tools, by name, for the guard and the gate.
    pub(crate) tools: BTreeMap<String, HostTool>,
    /// Models and prices.
    #[serde(default)]
    #[doc(hidden)]
    pub catalogue: Catalogue,
}

#[expect(clippy::derivable_impls, reason = "most defaults are not their types' own")]
impl Default for Config {
    fn default() -> Self {
        Self { catalogue: Catalogue::default(), ..Self::without_catalogue() }
    }
}

impl Config {
    /// The defaults that are cheap to build. Serde builds them for every layer, whichever keys it has.
    fn without_catalogue() -> Self {
        Self {
            preset: Preset::Balanced,
            failure_cost: None,
            min_model: None,
            reach_haiku: None,
            code_model: None,
            unsure_model: None,
            opus_start: None,
            mode: Mode::On,
            max_model: None,
            available: None,
            commands: true,
            judges: Judges::Unsure,
            judge_deadline_ms: 2_500,
            compact: Compact::Ask,
            budget: None,
            gate: true,
            send_back_in_scripts: false,
            review: true,
            holdout: Decimal::default(),
            second_look: SecondLooks::Haiku,
            escalation: true,
            learning: true,
            strong_step: StrongStep::EffortFirst,
            rescue_tokens: None,
            auto_workflow: false,
            max_depth: 3,
            checks: Vec::new(),
            bar: Bar::Color,
            slash: BTreeMap::new(),
            risk: RiskRules::default(),
            rules: Vec::new(),
            floors: Floors::default(),
            switch: SwitchSettings::default(),
            delegation: DelegationSettings::default(),
            guard: GuardSettings::default(),
            guard_floor: BTreeMap::new(),
            tools: BTreeMap::new(),
            catalogue: Catalogue {
                dated: String::new(),
                haiku: String::new(),
                sonnet: String::new(),
                opus: String::new(),
                fable: String::new(),
                models: BTreeMap::new(),
            },
        }
    }
}

/// The floor for each level of risk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Floors {
    /// The weakest model for elevated risk.
    pub elevated_model: Rung,
    /// The least effort for elevated risk.
    pub elevated_effort: Effort,
    /// The weakest model for critical risk.
    pub critical_model: Rung,
    /// The least effort for critical risk.
    pub critical_effort: Effort,
}

impl Default for Floors {
    fn default() -> Self {
        Self {
            elevated_model: Rung::Sonnet,
            elevated_effort: Effort::Medium,
            critical_model: Rung::Opus,
            critical_effort: Effort::High,
        }
    }
}

impl Floors {
    /// Critical risk includes elevated risk, so its floor is never the lower.
    pub(crate) fn at(self, risk: Risk) -> Option<(Rung, Effort)> {
        match risk {
            Risk::None => None,
            Risk::Elevated => Some((self.elevated_model, self.elevated_effort)),
            Risk::Critical => {
                Some((self.critical_model.max(self.elevated_model), self.critical_effort.max(self.elevated_effort)))
            }
        }
    }
}

/// What a plan expects of the rest of the session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SwitchSettings {
    /// How many requests a switch has to pay for itself.
    pub requests: u32,
    /// How much the rewrite on the way back counts.
    pub return_weight: Decimal,
}

impl Default for SwitchSettings {
    fn default() -> Self {
        Self { requests: 25, return_weight: Decimal::from_millionths(1_000_000) }
    }
}

impl Config {
    /// The defaults, changed by the text of a TOML file.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidConfig`], naming the line and, for a misspelt key, the nearest valid one.
    ///
    /// ```
    /// let error = tierwise::Config::from_toml("presett = 'thrifty'").unwrap_err();
    /// assert!(error.message().contains("line 1") && error.message().contains("`preset`"));
    /// ```
    pub fn from_toml(text: &str) -> Result<Self> {
        let mut layers = Layers::default();
        layers.add_toml("configuration", text)?;
        Ok(layers.into_config())
    }

    pub(crate) fn failure_cost(&self) -> Decimal {
        self.failure_cost.unwrap_or(self.preset.failure_cost())
    }

    pub(crate) fn starts_on_opus(&self) -> bool {
        self.opus_start == Some(OpusStart::Need)
    }

    /// Rewrites a call of one of the host's own tools in Claude Code's terms. Any other call stays as it is.
    pub(crate) fn translate_tool(&self, name: &mut String, input: &mut serde_json::Value) {
        if let Some((_, tool)) = self.tools.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            tool.translate(name, input);
        }
    }

    pub(crate) fn capped(&self, rung: Rung) -> Rung {
        let mut top = self.catalogue.top();
        if top < rung
            && self.available.iter().flatten().any(|name| self.catalogue.find(name).is_some_and(|it| is_claude(it.id)))
        {
            top = Rung::Fable;
        }
        self.max_model.map_or(rung, |cap| rung.min(cap)).min(top)
    }

    /// The side of the comparison that a session is on, if there is one. Its id decides, so every process agrees.
    pub(crate) fn arm_of(&self, session_id: &str) -> Option<Arm> {
        // Ids that differ only in their last characters must still fall apart, which takes a second round.
        let draw = fingerprint(&fingerprint(session_id.as_bytes()).to_le_bytes()) % MILLION;
        let arm = if draw < self.holdout.millionths() { Arm::HeldOut } else { Arm::Routed };
        (self.holdout > Decimal::default() && self.mode == Mode::On).then_some(arm)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.first_mistake()
            .map_or(Ok(()), |(key, problem)| Err(Error::new(ErrorCode::InvalidConfig, format!("{key}: {problem}"))))
    }

    /// The key and the problem of the first value that has the right type and still makes no sense.
    fn first_mistake(&self) -> Option<(String, String)> {
        let catalogue = &self.catalogue;
        let unbound = Rung::ALL.iter().find(|&&rung| catalogue.on(rung).is_none()).map(|&rung| {
            (format!("catalogue.{rung}"), format!("`{}` is not among catalogue.models", catalogue.id(rung)))
        });
        let unknown = self.available.iter().flatten().find(|name| catalogue.find(name).is_none());
        let unknown = unknown.map(|name| ("available".to_owned(), format!("the catalogue has no model `{name}`")));
        let routed = [
            ("min_model", self.min_model),
            ("code_model", self.code_model),
            ("unsure_model", self.unsure_model),
            ("floors.elevated_model", Some(self.floors.elevated_model)),
            ("floors.critical_model", Some(self.floors.critical_model)),
        ];
        let fable = routed.iter().find(|(_, rung)| *rung == Some(Rung::Fable));
        let fable = fable.map(|&(key, _)| (key.to_owned(), "fable runs only by a pin".to_owned()));
        if self.holdout.millionths() > MILLION {
            return Some(("holdout".to_owned(), "expected a share from 0 to 1".to_owned()));
        }
        let too_deep = self.max_depth > DEPTH_LIMIT;
        let too_deep = too_deep.then(|| ("max_depth".to_owned(), format!("expected {DEPTH_LIMIT} or less")));
        let broken_glob = self.risk.glob_lists().find_map(|(key, globs)| {
            let problem = |glob: &String| Some(format!("`{glob}`: {}", glob::check(glob).err()?));
            Some((key, globs.iter().find_map(problem)?))
        });
        let senseless_evidence = catalogue.models.iter().find_map(|(id, model)| {
            let (key, problem) = model.evidence.as_ref()?.first_mistake()?;
            Some((format!("catalogue.models.{id}.evidence.{key}"), problem.to_owned()))
        });
        let senseless_rule = own_rules::first_mistake(&self.risk, &self.rules);
        unbound
            .or(unknown)
            .or(fable)
            .or(too_deep)
            .or(broken_glob)
            .or(senseless_evidence)
            .or(senseless_rule)
            .or_else(|| self.guard.first_mistake())
    }
}
