//! Answers each line of input through `Router::call_json`. The argument is a JSON object with `preset` and `config`.

use std::io::{self, BufRead};
use std::{env, error};

use serde_json::{Map, Value};
use tierwise::internal::{Answer, Layers, encode, parse_object};
use tierwise::wire::Request;
use tierwise::{Router, RouterSession};

fn main() -> Result<(), Box<dyn error::Error>> {
    let mut options = parse_object(env::args().nth(1).ok_or("no options")?.as_bytes())?;
    let mut layers = Layers::default();
    if let Some(Value::String(toml)) = options.remove("config") {
        layers.add_toml("config", &toml)?;
    }
    layers.add_json("preset", Map::from_iter(options.remove_entry("preset")))?;
    let router = Router::new(layers.into_config())?;
    let mut session = None;
    for line in io::stdin().lock().split(b'\n') {
        match (line?, &mut session) {
            (line, _) if line == b"session" => session = Some(router.session()),
            (line, Some(session)) => println!("{}", encode(&Request::parse(&line).map(|it| call(session, it)))),
            (line, None) => println!("{}", router.call_json(&line)),
        }
    }
    Ok(())
}

fn call(session: &mut RouterSession<'_>, request: Request) -> Option<Answer> {
    Some(match request {
        Request::Route(request) => Answer::Route(session.route(request)),
        Request::Observe(request) => Answer::Observe(session.observe(request.event)),
        Request::Guard(request) => Answer::Guard(session.guard(request)),
        Request::Spawn(request) => Answer::Spawn(session.spawn(request)),
        _ => return None,
    })
}
