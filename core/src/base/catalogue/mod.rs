//! The models, their prices, and which one stands on each rung.

mod evidence;
mod names;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::evidence::ModelEvidence;
pub(crate) use self::evidence::Route;
pub(crate) use self::names::{is_claude, is_cloud_id, is_inherit, without_window};
use self::names::{is_version_of, plain_id};
use crate::base::{CacheTtl, Decimal, Effort, Money, Rung, Tier, Tokens};

#[expect(clippy::all, clippy::pedantic, reason = "generated")]
mod built_in {
    use std::borrow::Cow;

    use super::{AutoMode, Decimal, Effort, Model, ModelEvidence, PriceStep, Prices, RequestFeature, Rung};
    include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));
}

/// Dated data on models. Any vendor's models can be added and bound to the rungs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    /// The day on which the prices held.
    pub dated: String,
    /// The id of the model on the Haiku rung.
    pub haiku: String,
    /// The id of the model on the Sonnet rung.
    pub sonnet: String,
    /// The id of the model on the Opus rung.
    pub opus: String,
    /// The id of the model on the Fable rung.
    pub fable: String,
    /// Every known model, by id.
    pub models: BTreeMap<String, Model>,
}

/// What routing needs to know of a model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The rung that it counts as while it is bound to none.
    pub rung: Option<Rung>,
    /// Other names for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The context window, in tokens.
    pub window: u64,
    /// Its list prices.
    pub prices: Prices,
    /// Higher prices for a large request.
    pub step: Option<PriceStep>,
    /// Its least effort for each tier, from T0 to T4. No plan goes above the highest of them. Absent for a model that
    /// takes no effort.
    pub efforts: Option<[Effort; 5]>,
    /// The efforts that it takes. In place of another it gets the next lower. Empty means all five.
    #[serde(default)]
    pub effort_levels: Vec<Effort>,
    /// What it answers with an error.
    #[serde(default)]
    pub refuses: Vec<RequestFeature>,
    /// The largest `max_tokens` that it takes. Absent means any.
    pub max_output: Option<u64>,
    /// How long its prompt cache lasts, in seconds. Absent means the host's `cache_ttl`.
    pub cache_seconds: Option<u32>,
    /// Its work and its success at each effort. Absent means those of its rung.
    pub evidence: Option<ModelEvidence>,
    /// The effort that Claude Code gives it when nobody has chosen one.
    pub default_effort: Option<Effort>,
    /// Whether the prompt cache survives a change of effort.
    #[serde(default)]
    pub effort_keeps_cache: bool,
    /// What fast mode multiplies every price by. Absent where that is not known.
    pub fast_multiplier: Option<Decimal>,
    /// Whether it counts tokens as Claude did before 4.7. Later models make about 30% more of the same text.
    #[serde(default)]
    pub older_tokenizer: bool,
    /// Where it can run in Claude Code's auto mode. Absent means everywhere.
    pub auto_mode: Option<AutoMode>,
    /// It takes an advisor of this rank or above. Absent for a model that takes none.
    pub advisor_rank: Option<u8>,
}

word_enum! {
    /// Where a model that lacks auto mode somewhere has it.
    pub enum AutoMode {
        /// On Anthropic's own API, and not on a cloud provider.
        Direct = "direct",
        /// Nowhere.
        Never = "never",
    }
}

word_enum! {
    /// Something in a request that some models refuse.
    pub enum RequestFeature {
        /// A `temperature`, `top_p` or `top_k` other than the default.
        Sampling = "sampling",
        /// A `tool_choice` that demands a call.
        ForcedTool = "forced_tool",
        /// Thinking of the type `disabled`.
        ThinkingOff = "thinking_off",
        /// Thinking of the type `enabled`, with a budget.
        ThinkingBudget = "thinking_budget",
        /// Thinking of the type `adaptive`.
        AdaptiveThinking = "adaptive_thinking",
        /// A system message among the others. Most clients can turn it into the user's, so only `setup` says this.
        SystemMessage = "system_message",
    }
}

impl RequestFeature {
    pub(crate) const fn in_words(self) -> &'static str {
        match self {
            Self::Sampling => "takes no `temperature`, `top_p` or `top_k`",
            Self::ForcedTool => "cannot be forced to call a tool",
            Self::ThinkingOff => "cannot turn thinking off",
            Self::ThinkingBudget => "takes no budget for thinking",
            Self::AdaptiveThinking => "has no adaptive thinking",
            Self::SystemMessage => "takes no system message among the others",
        }
    }
}

/// US dollars per million tokens. A cache price that is absent is the input price.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Prices {
    /// Uncached input.
    pub input: Decimal,
    /// Output.
    pub output: Decimal,
    /// Input read from the cache.
    pub cache_read: Option<Decimal>,
    /// Input written to the five-minute cache.
    pub cache_write_5m: Option<Decimal>,
    /// Input written to the one-hour cache.
    pub cache_write_1h: Option<Decimal>,
}

/// Prices that apply to the whole request once its input, cached or not, passes a size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PriceStep {
    /// The size in tokens.
    pub above: u64,
    /// The prices past it.
    pub prices: Prices,
}

/// A model that a name led to.
#[derive(Debug, Clone, Copy)]
pub struct Known<'a> {
    /// Its id in the catalogue.
    pub id: &'a str,
    /// The rung that it counts as.
    pub rung: Rung,
    /// Its data.
    pub model: &'a Model,
}

impl Default for Catalogue {
    fn default() -> Self {
        let [haiku, sonnet, opus, fable] = built_in::IDS.map(str::to_owned);
        let models = built_in::models().into_iter().map(|(id, model)| (id.to_owned(), model)).collect();
        Self { dated: built_in::DATED.to_owned(), haiku, sonnet, opus, fable, models }
    }
}

impl Catalogue {
    /// The id that is bound to a rung.
    pub fn id(&self, rung: Rung) -> &str {
        match rung {
            Rung::Haiku => &self.haiku,
            Rung::Sonnet => &self.sonnet,
            Rung::Opus => &self.opus,
            Rung::Fable => &self.fable,
        }
    }

    /// The strongest rung to use. Where other vendors' models stand on Haiku and Sonnet, the built-in ones above them
    /// are left out.
    pub(crate) fn top(&self) -> Rung {
        let is_built_in = |rung| self.id(rung) == built_in_id(rung);
        if self.has_only_claude() || is_claude(&self.haiku) || is_claude(&self.sonnet) || !is_built_in(Rung::Fable) {
            Rung::Fable
        } else if is_built_in(Rung::Opus) {
            Rung::Sonnet
        } else if is_claude(&self.opus) {
            Rung::Fable
        } else {
            Rung::Opus
        }
    }

    /// Whether it has the built-in models and no others.
    pub(crate) fn has_only_claude(&self) -> bool {
        self.models.len() == built_in::ALL_IDS.len()
    }

    /// The model that is bound to a rung. A validated configuration has one on every rung.
    pub fn on(&self, rung: Rung) -> Option<&Model> {
        self.models.get(self.id(rung))
    }

    /// Finds a model as hosts spell it: by rung, alias or id, with `[1m]`, a date or a cloud provider's affixes.
    pub fn find(&self, name: &str) -> Option<Known<'_>> {
        let name = without_window(name);
        if let Some(&rung) = Rung::ALL.iter().find(|rung| rung.as_str().eq_ignore_ascii_case(name)) {
            return self.bound_to(rung);
        }
        self.find_exact(name).or_else(|| {
            let id = plain_id(name);
            self.find_exact(&id).or_else(|| self.find_exact(id.strip_suffix("-0")?))
        })
    }

    pub(crate) fn rung_of(&self, name: &str) -> Option<Rung> {
        self.find(name).map(|known| known.rung)
    }

    pub(crate) fn bound_to(&self, rung: Rung) -> Option<Known<'_>> {
        Some(Known { id: self.id(rung), rung, model: self.on(rung)? })
    }

    /// A model's own figures, else those of the model that is bound to its rung, else the rung's built-in ones.
    pub(crate) fn evidence<'a>(&'a self, known: Known<'a>) -> &'a ModelEvidence {
        let of_rung = || self.on(known.rung)?.evidence.as_ref();
        let built_in = &built_in::EVIDENCE[known.rung.min(Rung::Opus) as usize];
        known.model.evidence.as_ref().or_else(of_rung).unwrap_or(built_in)
    }

    /// The other models on a rung that the user has added, or that a list names. An older built-in one is otherwise no
    /// rival to the usual model, since nothing says that the host has it.
    pub(crate) fn rivals<'n>(&self, usual: Known<'_>, names: impl Iterator<Item = &'n String>) -> Vec<Known<'_>> {
        let is_other = |known: &Known<'_>| known.rung == usual.rung && known.id != usual.id;
        let mut listed = Vec::new();
        for name in names.filter(|name| !self.is_alias(without_window(name))) {
            listed.extend(self.find(name).filter(is_other).map(|known| known.id));
        }
        if listed.is_empty() && self.has_only_claude() {
            return Vec::new();
        }
        let is_named = |id: &str| built_in::ALL_IDS.binary_search(&id).is_err() || listed.contains(&id);
        self.versions_on(usual.rung).filter(|known| is_other(known) && is_named(known.id)).collect()
    }

    /// Whether a name stands for whichever model is on a rung, and not for one version.
    pub(crate) fn is_alias(&self, name: &str) -> bool {
        let rungs = Rung::ALL.iter().map(|rung| rung.as_str());
        let others = self.models.values().flat_map(|model| &model.aliases).map(String::as_str);
        !self.models.contains_key(name) && rungs.chain(others).any(|alias| alias.eq_ignore_ascii_case(name.trim()))
    }

    /// The model on a rung that every list allows: the bound one, else the newest.
    pub(crate) fn newest_allowed(&self, rung: Rung, lists: &[&[String]]) -> Option<Known<'_>> {
        self.versions_on(rung).find(|&known| lists.iter().all(|list| self.allows(list, false, known)))
    }

    /// Reads a list as Claude Code reads `availableModels`. An entry is a family, a full id or, unless the list is
    /// exact, a version's prefix. A family counts only where no entry names a version of it.
    pub(crate) fn allows(&self, list: &[String], is_exact: bool, known: Known<'_>) -> bool {
        if list.iter().any(|name| name == known.id) {
            return true;
        } else if is_exact && list.iter().all(|name| self.models.contains_key(name)) {
            return false;
        }
        let names = list.iter().map(|name| without_window(name));
        let (families, versions): (Vec<_>, Vec<_>) = names.partition(|name| self.is_alias(name));
        let is_named = |Known { id, .. }: Known<'_>| {
            let names_it = |name| self.find(name).is_some_and(|known| known.id == id);
            versions.iter().any(|name| !is_exact && is_version_of(id, name) || names_it(name))
        };
        let is_family = |name: &&str| {
            if is_exact {
                name.eq_ignore_ascii_case(known.rung.as_str())
            } else {
                self.rung_of(name) == Some(known.rung)
            }
        };
        is_named(known) || families.iter().any(is_family) && !self.versions_on(known.rung).any(is_named)
    }

    /// Reads a list as Claude Code reads `deniedModels`. An entry is a family, or a version's prefix in any spelling.
    pub(crate) fn denies(&self, list: &[String], known: Known<'_>) -> bool {
        list.iter().map(|name| without_window(name)).any(|name| {
            let names_it = || !self.is_alias(name) && self.find(name).is_some_and(|it| it.id == known.id);
            name.eq_ignore_ascii_case(known.rung.as_str()) || is_version_of(known.id, &plain_id(name)) || names_it()
        })
    }

    /// The bound model first, then the others from the newest on.
    pub(crate) fn versions_on(&self, rung: Rung) -> impl Iterator<Item = Known<'_>> {
        let others = self.models.iter().rev().filter(move |(_, model)| model.rung == Some(rung));
        let unbound = others.filter(|&(id, _)| Rung::ALL.iter().all(|&it| self.id(it) != id));
        self.bound_to(rung).into_iter().chain(unbound.map(move |(id, model)| Known { id, rung, model }))
    }

    fn find_exact(&self, name: &str) -> Option<Known<'_>> {
        let spelt_otherwise = || {
            self.models.iter().find(|(id, model)| {
                id.eq_ignore_ascii_case(name) || model.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name))
            })
        };
        let (id, model) = self.models.get_key_value(name).or_else(spelt_otherwise)?;
        let bound = Rung::ALL.iter().copied().rev().find(|&rung| self.id(rung) == id);
        Some(Known { id, rung: bound.or(model.rung)?, model })
    }
}

/// The id that the built-in catalogue binds to a rung.
pub(crate) const fn built_in_id(rung: Rung) -> &'static str {
    built_in::IDS[rung as usize]
}

/// The models that the built-in catalogue lacks, or gives otherwise.
pub(crate) fn not_built_in(models: &BTreeMap<String, Model>) -> Vec<(&String, &Model)> {
    let known = built_in::models();
    let built_in = |id: &str| Some(&known[known.binary_search_by_key(&id, |&(id, _)| id).ok()?].1);
    models.iter().filter(|&(id, model)| built_in(id) != Some(model)).collect()
}

impl Prices {
    fn cache_write(&self, ttl: CacheTtl) -> Decimal {
        let write = match ttl {
            CacheTtl::FiveMinutes => self.cache_write_5m,
            CacheTtl::OneHour => self.cache_write_1h,
        };
        write.unwrap_or(self.input)
    }
}

impl Model {
    /// What one request costs at list prices.
    pub fn cost(&self, tokens: Tokens, ttl: CacheTtl) -> Money {
        let prices = self.prices_at(tokens.context());
        let lines = [
            (prices.input, tokens.input),
            (prices.output, tokens.output),
            (prices.cache_read.unwrap_or(prices.input), tokens.cache_read),
            (prices.cache_write(ttl), tokens.cache_write),
        ];
        lines.into_iter().map(|(price, count)| Money::from(price.times(count))).sum()
    }

    /// What writing to the cache costs beyond reading from it, in a conversation of this size.
    pub(crate) fn rewrite_price(&self, context_tokens: u64, ttl: CacheTtl) -> Decimal {
        let prices = self.prices_at(context_tokens);
        let read = prices.cache_read.unwrap_or(prices.input);
        Decimal::from_millionths(prices.cache_write(ttl).millionths().saturating_sub(read.millionths()))
    }

    fn prices_at(&self, context_tokens: u64) -> &Prices {
        self.step.as_ref().filter(|step| context_tokens > step.above).map_or(&self.prices, |step| &step.prices)
    }

    /// The effort that it runs at when the user has chosen this one, or none. The service's own default is `high`.
    pub fn effort_or_default(&self, chosen: Option<Effort>) -> Option<Effort> {
        self.efforts.map(|_| chosen.or(self.default_effort).unwrap_or(Effort::High))
    }

    /// The effort that it takes in place of this one.
    pub(crate) fn nearest_effort(&self, asked: Effort) -> Effort {
        let levels = || self.effort_levels.iter().copied();
        levels().filter(|&level| level <= asked).max().or_else(|| levels().min()).unwrap_or(asked)
    }

    /// The model's least effort for a tier, if it takes one.
    pub fn effort(&self, tier: Tier) -> Option<Effort> {
        self.efforts.map(|efforts| efforts[tier as usize])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_compiled_catalogue_is_what_its_file_says() {
        let parsed: super::Catalogue = toml::from_str(include_str!("../../../data/catalogue.toml")).unwrap();
        assert_eq!(super::Catalogue::default(), parsed);
    }
}
