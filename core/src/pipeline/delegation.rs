//! Scores whether a task should go to a subagent, and on which model.

use serde::{Deserialize, Serialize};

use crate::base::{Kind, Reason, Risk, Rule, Rung, Tier};
use crate::config::Config;
use crate::config::delegation::DelegationSettings;
use crate::pipeline::read::Reading;
use crate::pipeline::read::prose::Prose;
use crate::pipeline::read::tags::Tags;
use crate::pipeline::{Stance, Verdict};

/// How many critical words are counted.
const MAX_CRITICAL_WORDS: usize = 8;
/// A shorter prompt cannot brief a subagent by itself.
const MIN_INDEPENDENT_WORDS: usize = 4;
/// A search that is put in so few words looks for one thing.
const MAX_LOOKUP_WORDS: usize = 10;

/// Whether a task should go to a subagent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Delegation {
    /// The sum of the points.
    pub score: i32,
    /// Whether to delegate.
    pub delegate: bool,
    /// The subagent's model, when the task is delegated.
    pub model: Option<Rung>,
    /// From 1 to 10, by the tier and the breadth of the work.
    pub complexity: u8,
    /// The agent that fits the task, if one does.
    pub agent: Option<String>,
    /// Each signal, then whatever overrules their sum.
    pub points: Vec<Points>,
}

/// One signal of the score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Points {
    /// What was found.
    pub reason: Reason,
    /// What it adds to the score; 0 for a rule that overrules the score.
    pub points: i32,
}

/// Scores a task for delegation. No sum of points delegates critical work, a complaint or an answer to the last reply.
pub fn score_delegation(config: &Config, reading: &Reading<'_>, verdict: &Verdict) -> Delegation {
    let settings = &config.delegation;
    let mut points = signals(&reading.own, verdict, settings);
    let score = points.iter().fold(0, |sum: i32, signal| sum.saturating_add(signal.points));
    let complexity = complexity(&reading.own, verdict);
    let mut delegate = score >= settings.threshold;
    if delegate && let Some(reason) = objection(reading, verdict, complexity, settings) {
        points.push(Points { reason, points: 0 });
        delegate = false;
    }
    let is_simple = complexity <= settings.haiku_up_to && verdict.risk == Risk::None && verdict.least.model.is_none();
    let model = delegate.then_some(if is_simple { Rung::Haiku } else { Rung::Sonnet });
    Delegation { score, delegate, model, complexity, agent: None, points }
}

fn signals(own: &Prose<'_>, verdict: &Verdict, settings: &DelegationSettings) -> Vec<Points> {
    let mut signals = Vec::new();
    let mut signal = |found: bool, points: i32, rule, text: &'static str, quoted: Tags| {
        if found {
            signals.push(Points { reason: Reason::new(rule, text).quoting(own.quotes(quoted).take(3)), points });
        }
    };
    let searches =
        own.verbs.has(Tags::SEARCH) || verdict.kind.is_talk() && own.is_question() && own.tags.has(Tags::SEARCH);
    let (researches, reviews) = (own.verbs.has(Tags::RESEARCH), own.verbs.has(Tags::REVIEW));
    let is_work = searches || own.verbs.has(Tags::ACTION) && verdict.kind != Kind::Routine;
    let in_bulk = is_work && own.tags.has(Tags::BULK | Tags::FILES) && (searches || is_broad(own));
    let stands_alone = !own.tags.has(Tags::POINTER | Tags::ALSO) && own.tokens.len() >= MIN_INDEPENDENT_WORDS;
    let independent = own.ordered.has(Tags::INDEPENDENT)
        || stands_alone && !own.verbs.has(Tags::CHANGE) && (searches || researches || reviews);
    let explains = own.tags.has(Tags::EXPLAIN | Tags::WATCH | Tags::OPINION);

    signal(searches, settings.search, Rule::DelegationSearch, "explores or searches", Tags::SEARCH);
    signal(independent, settings.independent, Rule::DelegationIndependent, "needs no context", Tags::INDEPENDENT);
    signal(researches, settings.research, Rule::DelegationResearch, "is research", Tags::RESEARCH);
    signal(reviews, settings.review, Rule::DelegationReview, "is a review", Tags::REVIEW);
    signal(in_bulk, settings.bulk, Rule::DelegationBulk, "is bulk work", Tags::BULK | Tags::FILES);
    let spans = Tags::FILES | Tags::BREADTH;
    signal(is_work && is_broad(own), settings.several_files, Rule::DelegationFiles, "spans several files", spans);
    let shown = Tags::EXPLAIN | Tags::WATCH | Tags::OPINION;
    signal(explains, settings.explanation, Rule::DelegationExplanation, "wants to be told or shown", shown);
    signals.extend(own.quotes(Tags::CRITICAL).take(MAX_CRITICAL_WORDS).map(|word| Points {
        reason: Reason::new(Rule::DelegationCriticalWord, "has a critical word").quoting([word]),
        points: settings.critical_word,
    }));
    if let Some(word) = &verdict.own.critical_word {
        let reason = Reason::new(Rule::DelegationCriticalWord, "has a critical word of the configuration");
        signals.push(Points { reason: reason.quoting([word]), points: settings.critical_word });
    }
    if !verdict.own.point_words.is_empty() {
        let reason = Reason::new(Rule::DelegationOwn, "meets a rule of the configuration");
        signals.push(Points { reason: reason.quoting(&verdict.own.point_words), points: verdict.own.points });
    }
    signals
}

fn is_broad(own: &Prose<'_>) -> bool {
    own.tags.has(Tags::BREADTH | Tags::FILES)
}

fn complexity(own: &Prose<'_>, verdict: &Verdict) -> u8 {
    let breadth = if is_broad(own) { 2 } else { u8::from(own.tags.has(Tags::BULK)) };
    let only_searches = verdict.kind.is_talk() && !own.verbs.has(Tags::RESEARCH);
    let is_lookup = own.tokens.len() <= MAX_LOOKUP_WORDS && !own.tags.has(Tags::FAULT | Tags::HARD);
    match verdict.tier {
        Tier::T4 => 10,
        Tier::T3 => 7 + breadth,
        // Breadth says more about a search than its tier does.
        _ if only_searches && breadth == 2 => 4,
        _ if only_searches && is_lookup => 1 + breadth,
        Tier::T0 | Tier::T1 if only_searches => 1 + breadth,
        Tier::T0 if verdict.sure => 1 + breadth,
        Tier::T0 | Tier::T1 => 3 + breadth,
        Tier::T2 => 5 + breadth / 2,
    }
}

/// What keeps a task with the main agent, whatever its score.
fn objection(
    reading: &Reading<'_>,
    verdict: &Verdict,
    complexity: u8,
    settings: &DelegationSettings,
) -> Option<Reason> {
    let has_critical_word = reading.own.tags.has(Tags::CRITICAL) || verdict.own.critical_word.is_some();
    let (rule, text) = if !settings.enabled {
        (Rule::DelegationOff, "delegation is turned off")
    } else if reading.commands().direct {
        (Rule::DelegationDirect, "am:direct keeps the work with the main agent")
    } else if verdict.risk == Risk::Critical || has_critical_word {
        (Rule::DelegationCritical, "critical work stays with the main agent")
    } else if verdict.complaint || !matches!(verdict.stance, Stance::Ask | Stance::NewTask) {
        (Rule::DelegationFollowUp, "only the main agent knows what this refers to")
    } else if reading.slash_command.is_some() {
        (Rule::DelegationSlash, "a slash command brings its own instructions")
    } else if complexity > settings.sonnet_up_to {
        (Rule::DelegationComplex, "work this complex stays with the main agent")
    } else {
        return None;
    };
    Some(Reason::new(rule, text))
}
