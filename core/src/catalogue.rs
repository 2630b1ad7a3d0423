//! The models, their prices, and which one stands on each rung.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CacheTtl, Decimal, Effort, Money, Rung, Tier, Tokens};

/// Dated data on models. Any vendor's models can be added and bound to the rungs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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
#[non_exhaustive]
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
    /// Its effort for each tier, from T0 to T4. Absent for a model that takes no effort.
    pub efforts: Option<[Effort; 5]>,
    /// Whether the prompt cache survives a change of effort.
    #[serde(default)]
    pub effort_keeps_cache: bool,
}

/// US dollars per million tokens. A cache price that is absent is the input price.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct PriceStep {
    /// The size in tokens.
    pub above: u64,
    /// The prices past it.
    pub prices: Prices,
}

/// A model that a name led to.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Known<'a> {
    /// Its id in the catalogue.
    pub id: &'a str,
    /// The rung that it counts as.
    pub rung: Rung,
    /// Its data.
    pub model: &'a Model,
}

impl Default for Catalogue {
    #[expect(clippy::expect_used, reason = "the file is compiled in, and every test parses it")]
    fn default() -> Self {
        serde_json::from_str(include_str!("../data/catalogue.json")).expect("the built-in catalogue is valid")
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

    /// The model that is bound to a rung. A validated configuration has one on every rung.
    pub fn on(&self, rung: Rung) -> Option<&Model> {
        self.models.get(self.id(rung))
    }

    /// Finds a model as hosts spell it: by rung, alias or id, with `[1m]`, a date or a cloud provider's affixes.
    ///
    /// ```
    /// let catalogue = tierwise::Catalogue::default();
    /// let found = catalogue.find("us.anthropic.claude-opus-5-6-20261001-v1:0").unwrap();
    /// assert_eq!((found.id, found.rung), ("claude-opus-5-6", tierwise::Rung::Opus));
    /// ```
    pub fn find(&self, name: &str) -> Option<Known<'_>> {
        let name = name.split('[').next()?.trim();
        if let Some(&rung) = Rung::ALL.iter().find(|rung| rung.as_str().eq_ignore_ascii_case(name)) {
            return Some(Known { id: self.id(rung), rung, model: self.on(rung)? });
        }
        self.find_exact(name).or_else(|| self.find_exact(&without_affixes(name)))
    }

    fn find_exact(&self, name: &str) -> Option<Known<'_>> {
        let (id, model) = self.models.iter().find(|(id, model)| {
            id.eq_ignore_ascii_case(name) || model.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name))
        })?;
        let bound = Rung::ALL.iter().copied().rev().find(|&rung| self.id(rung) == id);
        Some(Known { id, rung: bound.or(model.rung)?, model })
    }
}

/// Whether an id is spelt as Bedrock or Google Cloud spell it. There, a change of effort loses the cache.
pub(crate) fn is_cloud_id(id: &str) -> bool {
    id.contains("anthropic.") || id.contains('@')
}

fn without_affixes(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let mut name = name.split(['@', ':']).next().unwrap_or_default();
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    while let Some((stem, last)) = name.rsplit_once('-')
        && (last == "latest" || last.len() == 8 && is_number(last) || last.strip_prefix('v').is_some_and(is_number))
    {
        name = stem;
    }
    if name.starts_with("claude") { name.replace('.', "-") } else { name.to_owned() }
}

impl Model {
    /// What one request costs at list prices.
    pub fn cost(&self, tokens: Tokens, ttl: CacheTtl) -> Money {
        let prices = self.step.filter(|step| tokens.context() > step.above).map_or(self.prices, |step| step.prices);
        let write = match ttl {
            CacheTtl::FiveMinutes => prices.cache_write_5m,
            CacheTtl::OneHour => prices.cache_write_1h,
        };
        let lines = [
            (prices.input, tokens.input),
            (prices.output, tokens.output),
            (prices.cache_read.unwrap_or(prices.input), tokens.cache_read),
            (write.unwrap_or(prices.input), tokens.cache_write),
        ];
        lines.into_iter().map(|(price, count)| Money::from(price.times(count))).sum()
    }

    /// The model's own effort for a tier, if it takes one.
    pub fn effort(&self, tier: Tier) -> Option<Effort> {
        self.efforts.map(|efforts| efforts[tier as usize])
    }
}
