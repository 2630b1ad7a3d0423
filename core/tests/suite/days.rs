//! The product's claim, on three model-written days of work that were played on Claude Code's default.

use tierwise::internal::{RecordedRequest, Replay};
use tierwise::{Abilities, Config, Effort, RouteRequest, Router, Rung, Tier, Timestamp, Tokens};

const DAYS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases/days.tsv");
const FIRST_TOKENS: u64 = 30_000;
const GROWTH: u64 = 1_200;

struct Turn {
    day: String,
    tier: Tier,
    is_risky: bool,
    requests: u64,
    prompt: String,
}

fn turns() -> Vec<Turn> {
    let turn = |line: &str| {
        let [day, tier, risky, requests, prompt] = line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let (tier, requests) = (Tier::ALL[tier.parse::<usize>().unwrap()], requests.parse().unwrap());
        Turn { day: day.to_owned(), tier, is_risky: risky == "1", requests, prompt: prompt.to_owned() }
    };
    std::fs::read_to_string(DAYS).unwrap().lines().skip(1).map(turn).collect()
}

/// In points, by the turn's true size, and worked out apart from the planner.
fn success(router: &Router, model: Rung, effort: Effort, tier: Tier) -> f64 {
    let evidence = router.config().catalogue.on(model).unwrap().evidence.as_ref().unwrap();
    let [easy, hard] = [evidence.easy, evidence.hard].map(|by_effort| f64::from(by_effort[effort as usize]));
    [easy / 10.0, easy, easy.midpoint(hard), hard, hard][tier as usize]
}

/// Against Opus at medium: the ratio of the cost, and the difference in quality. No risky turn may miss Opus.
fn score(preset: &str, compact: bool) -> (f64, f64) {
    let router = Router::new(Config::from_toml(&format!("preset = '{preset}'")).unwrap()).unwrap();
    let opus = router.config().catalogue.find("opus").unwrap();
    let host = Some(Abilities { compact, judges: false, ..Abilities::default() });
    let (turns, mut spent, mut default, mut quality) = (turns(), 0, 0, 0.0);
    for day in turns.chunk_by(|one, next| one.day == next.day) {
        let (mut replay, mut tokens, mut now) = (Replay::new(&router), 0, 0);
        for turn in day {
            now += 300;
            let request = RouteRequest { now: Some(Timestamp(now)), host, ..RouteRequest::new(&*turn.prompt) };
            let effort = replay.prompt(request).effort.unwrap();
            replay.set_tier(turn.tier);
            for index in 0..turn.requests {
                let cache_write = if tokens == 0 { FIRST_TOKENS } else { GROWTH };
                let mut recorded =
                    RecordedRequest::from(Tokens { input: 0, cache_read: tokens, cache_write, output: 500 });
                (recorded.at, recorded.cache_write_1h) = (Some(Timestamp(now)), cache_write);
                tokens += cache_write;
                let charge = replay.request(opus, &recorded);
                spent += charge.cost.micro_dollars();
                default += recorded.cost(opus.model).micro_dollars();
                if index == 0 {
                    assert!(!turn.is_risky || charge.model == Rung::Opus && effort > Effort::Low, "{}", turn.prompt);
                    quality += success(&router, charge.model, effort, turn.tier);
                    quality -= success(&router, Rung::Opus, Effort::Medium, turn.tier);
                }
            }
            spent += replay.take_overhead().cost.micro_dollars();
        }
    }
    let number = |count: u64| f64::from(u32::try_from(count).unwrap());
    (number(spent) / number(default), quality / number(turns.len() as u64))
}

#[test]
fn each_preset_keeps_its_cost_and_quality_against_the_default() {
    // Each limit is a little beyond what these days come to.
    let limits = [
        ("thrifty", true, 0.4, -5.1),
        ("balanced", true, 0.78, -1.0),
        ("balanced", false, 0.95, -0.7),
        ("careful", true, 1.0, -0.2),
    ];
    for (preset, compact, most_cost, least_quality) in limits {
        let (cost, quality) = score(preset, compact);
        assert!(cost <= most_cost && quality >= least_quality, "{preset}: {cost:.2} of the cost, {quality:.1} points");
    }
}
