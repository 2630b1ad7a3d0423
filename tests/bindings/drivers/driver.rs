//! Answers each line of input through `Router::call_json`. The argument is a JSON object with `preset` and `config`.

use std::io::{self, BufRead};
use std::{env, error};

use serde_json::{Map, Value};
use tierwise::config::Layers;
use tierwise::{Router, wire};

fn main() -> Result<(), Box<dyn error::Error>> {
    let mut options = wire::parse_object(env::args().nth(1).ok_or("no options")?.as_bytes())?;
    let mut layers = Layers::default();
    if let Some(Value::String(toml)) = options.remove("config") {
        layers.add_toml("config", &toml)?;
    }
    layers.add_json("preset", Map::from_iter(options.remove_entry("preset")))?;
    let router = Router::new(layers.into_config())?;
    for line in io::stdin().lock().split(b'\n') {
        println!("{}", router.call_json(&line?));
    }
    Ok(())
}
