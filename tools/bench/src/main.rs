//! The Rust side of the benchmarks. `tools/bench/run` calls it, and says how it measures.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use tierwise::internal::{Agent, AgentIndex};
use tierwise::{GuardRequest, Router};

const PROSE: &str = include_str!("../prompt.txt");
const BATCH: Duration = Duration::from_millis(50);
const BATCHES: usize = 15;
const STARTS: usize = 300;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        ["route", file] => {
            let (router, prompt) = (Router::default(), fs::read_to_string(file)?);
            println!("{}", microseconds(|| router.route(black_box(&*prompt))));
        }
        ["others"] => {
            let timed = workloads().into_iter().map(|(name, work)| (name, microseconds(work)));
            println!("{}", serde_json::to_string(&timed.collect::<BTreeMap<_, _>>())?);
        }
        ["repeat", name, times] => {
            let work = workloads().remove(name).ok_or("no such workload")?;
            (0..times.parse()?).for_each(|_: u32| work());
        }
        ["starts", input, commands] => println!("{:?}", starts(input, &serde_json::from_str::<Vec<_>>(commands)?)?),
        _ => return Err("usage: route FILE | others | repeat WORKLOAD TIMES | starts INPUT COMMANDS".into()),
    }
    Ok(())
}

/// The time of one call, in the median of several batches.
fn microseconds<T>(work: impl Fn() -> T) -> f64 {
    let batch = || {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < BATCH {
            black_box(work());
            calls += 1;
        }
        start.elapsed() / calls
    };
    median((0..BATCHES).map(|_| batch()).collect())
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
}

/// The median time of each whole process. They take turns, so that noise hits them alike.
fn starts(input: &str, commands: &[Vec<String>]) -> Outcome<Vec<f64>> {
    let mut times = vec![Vec::new(); commands.len()];
    for _ in 0..STARTS {
        for (command, times) in commands.iter().zip(&mut times) {
            let (input, start) = (fs::File::open(input)?, Instant::now());
            let status = Command::new(&command[0]).args(&command[1..]).stdin(input).stdout(Stdio::null()).status()?;
            times.push(start.elapsed());
            if !status.success() {
                return Err(format!("{command:?} failed").into());
            }
        }
    }
    Ok(times.into_iter().map(median).collect())
}

fn workloads() -> BTreeMap<&'static str, Box<dyn Fn()>> {
    fn boxed<T>(work: impl Fn() -> T + 'static) -> Box<dyn Fn()> {
        Box::new(move || drop(black_box(work())))
    }
    let route = |prompt: String| {
        let router = Router::default();
        boxed(move || router.route(&*prompt))
    };
    let guard = |command: String| {
        let router = Router::default();
        boxed(move || router.guard(GuardRequest::command(&*command)))
    };
    let megabyte = |piece: &str| piece.repeat(1_000_000 / piece.len());
    let (router, index) = (Router::default(), AgentIndex::new(agents()));
    let request = serde_json::json!({ "op": "route", "prompt": &PROSE[..100] }).to_string();
    BTreeMap::from([
        ("build a router", boxed(Router::default)),
        ("route 100 B", route(PROSE[..100].to_owned())),
        ("route 100 B over JSON", boxed(move || router.call_json(request.as_bytes()))),
        ("route 1 MB of prose", route(megabyte(PROSE))),
        ("route 1 MB of one word", route(megabyte("deploy "))),
        ("route 1 MB of unclosed tags", route(megabyte("<system-reminder>"))),
        ("route 1 MB of log", route(megabyte("2026-01-09T10:14:07Z INFO worker=3 request finished in 12ms\n"))),
        ("guard a command", guard("cd web && npm run build 2>&1 | tail -20; git commit -am 'Tidy up'".to_owned())),
        ("guard a 1 MB command", guard(megabyte("rm -rf build/out && cargo test | tail; "))),
        ("match among 500 agents", boxed(move || index.rank(&PROSE[..100]))),
    ])
}

/// Descriptions of 40 words from one small vocabulary, so that most agents share words with the prompt.
fn agents() -> Vec<Agent> {
    let words: Vec<&str> = PROSE.split_whitespace().collect();
    let description =
        |seed: usize| (0..40).map(|at| words[(seed * 7 + at * (seed % 13 + 1)) % words.len()]).collect::<Vec<_>>();
    (0..500).map(|seed| Agent::new(format!("agent-{seed}"), description(seed).join(" "))).collect()
}
