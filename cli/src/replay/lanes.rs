//! One conversation, played side by side under every way of choosing models.

use tierwise::internal::{Compact, Judges, Preset, Replay};
use tierwise::{Abilities, Config, Decision, Effort, Mode, RouteRequest, Router, Rung, SpawnRequest};

/// A way of choosing models, which is a row of the report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    SameRungs,
    AlwaysOpus,
    AlwaysSonnet,
    /// One model at one effort.
    Fixed(Rung, Effort),
    Routed(Preset),
    /// Pinned to Sonnet, with every compaction that Tierwise offers and nothing else of it.
    CompactedSonnet,
    /// Routed, with every compaction that Tierwise offers.
    Compacted(Preset),
}

/// The settings that are not plainly beaten by another.
pub(super) const FIXED: [(Rung, Effort); 6] = [
    (Rung::Haiku, Effort::High),
    (Rung::Sonnet, Effort::Medium),
    (Rung::Sonnet, Effort::High),
    (Rung::Opus, Effort::Low),
    (Rung::Opus, Effort::Medium),
    (Rung::Opus, Effort::High),
];

/// Each way, with the user's configuration as that way needs it.
pub(super) struct Ways(Vec<(Way, Router)>);

impl Ways {
    pub(super) fn new(config: &Config) -> tierwise::Result<Self> {
        let mut ways = vec![Way::SameRungs, Way::AlwaysOpus, Way::AlwaysSonnet, Way::CompactedSonnet];
        ways.extend(FIXED.map(|(model, effort)| Way::Fixed(model, effort)));
        ways.extend(Preset::ALL.iter().flat_map(|&preset| [Way::Routed(preset), Way::Compacted(preset)]));
        let with_router = |way: Way| Ok((way, Router::new(way.configure(config.clone()))?));
        ways.into_iter().map(with_router).collect::<Result<_, _>>().map(Self)
    }

    /// The lanes of a new conversation.
    pub(super) fn lanes(&self) -> Vec<Lane<'_>> {
        self.0.iter().map(|(way, router)| Lane::new(*way, router)).collect()
    }
}

impl Way {
    fn configure(self, mut config: Config) -> Config {
        config.mode = Mode::On;
        config.judges = Judges::Never;
        config.compact = Compact::Auto;
        match self {
            // The user's own `failure_cost` stands in for their preset's alone.
            Self::Routed(preset) | Self::Compacted(preset) if preset != config.preset => {
                (config.preset, config.failure_cost) = (preset, None);
            }
            Self::CompactedSonnet => {
                // Nothing may move the pin, or add a request.
                config.preset = Preset::Balanced;
                config.max_model = None;
                config.commands = false;
                config.gate = false;
                config.review = false;
                config.escalation = false;
                config.auto_workflow = false;
                config.guard.enabled = false;
            }
            _ => {}
        }
        config
    }

    const fn compacts(self) -> bool {
        matches!(self, Self::CompactedSonnet | Self::Compacted(_))
    }

    /// Whether Tierwise follows the session at all.
    const fn has_session(self) -> bool {
        self.compacts() || matches!(self, Self::Routed(_))
    }
}

/// A conversation under one way.
pub(super) struct Lane<'a> {
    pub way: Way,
    /// The decision on the latest prompt.
    pub decision: Option<Decision>,
    pub router: &'a Router,
    pub replay: Replay<'a>,
    /// The chances of failure of the latest turn's requests, summed, in millionths.
    pub failures: u64,
}

impl<'a> Lane<'a> {
    fn new(way: Way, router: &'a Router) -> Self {
        let mut replay = Replay::new(router);
        match way {
            Way::AlwaysOpus => replay.move_to(Rung::Opus),
            Way::AlwaysSonnet => replay.move_to(Rung::Sonnet),
            Way::Fixed(model, effort) => {
                replay.move_to(model);
                replay.set_effort(Some(effort));
            }
            Way::CompactedSonnet => replay.pin(Rung::Sonnet),
            Way::SameRungs | Way::Routed(_) | Way::Compacted(_) => {}
        }
        Self { way, decision: None, router, replay, failures: 0 }
    }

    pub(super) fn prompt(&mut self, prompt: &RouteRequest) {
        if self.way.has_session() {
            let host = Some(Abilities {
                compact: self.way.compacts(),
                second_look: self.way != Way::CompactedSonnet,
                ..Abilities::default()
            });
            self.decision = Some(self.replay.prompt(RouteRequest { host, ..prompt.clone() }));
        }
    }

    pub(super) fn brief(&mut self, brief: &SpawnRequest) {
        if matches!(self.way, Way::Routed(_) | Way::Compacted(_)) {
            self.replay.brief(brief.clone());
        }
    }
}
