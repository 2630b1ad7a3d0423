//! Compiles the word lists, the model's weights and the catalogue, so that none is parsed at start-up.

#[path = "build/bit_set.rs"]
mod bit_set;
#[path = "build/catalogue.rs"]
mod catalogue;
#[path = "build/command_words.rs"]
mod command_words;
#[path = "build/lists.rs"]
mod lists;
#[path = "build/model.rs"]
mod model;
#[path = "build/phrases.rs"]
mod phrases;
#[path = "build/risk.rs"]
mod risk;
#[path = "src/pipeline/read/spelling.rs"]
#[expect(dead_code, reason = "the library uses the rest")]
mod spelling;
#[path = "src/pipeline/read/table.rs"]
#[expect(dead_code, reason = "the library uses the rest")]
mod table;
#[path = "build/vocabulary.rs"]
mod vocabulary;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lists::Lists;
use phrases::Phrases;
use table::Table;
use vocabulary::Vocabulary;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data/words");
    println!("cargo::rerun-if-changed=data/model/weights.tsv");
    println!("cargo::rerun-if-changed=data/agents/topics.txt");
    println!("cargo::rerun-if-changed=data/catalogue.toml");
    println!("cargo::rerun-if-changed=data/commands/words.txt");
    // A test reads a page of the manual. `docs` is a link, which a checkout on Windows may lack.
    println!("cargo::rustc-env=MANUAL={}", if Path::new("docs").is_dir() { "docs" } else { "../docs" });
    let words = Path::new("data/words");
    let grammar = Lists::read(&[words.join("grammar.toml")])?;
    let tags = Lists::read(&[words.join("grammar.toml"), words.join("work.toml")])?;
    let risk_files = fs::read_dir(words.join("risk"))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    let risk_lists = Lists::read(&risk_files)?;
    let vocabulary = Vocabulary::new(&grammar, &tags, &risk_lists)?;
    let tag_phrases = Phrases::new(&tags, &vocabulary)?;
    let topics = fs::read_to_string("data/agents/topics.txt")?;
    let topic_count = topics.lines().filter(|line| !line.starts_with('#') && line.contains(':')).count();

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let write = |name: &str, source: String| fs::write(out.join(name), source);
    write("lexicon.rs", vocabulary.source()?)?;
    write("tags.rs", tag_source(&tags, &tag_phrases)?)?;
    write("tag_phrases.rs", format!("pub(super) static TAG_PHRASES: Phrases = {};", tag_phrases.source()))?;
    write("risk.rs", risk::source(&words.join("risk-rules.toml"), &risk_lists, &vocabulary)?)?;
    write("model.rs", model::source(&fs::read_to_string("data/model/weights.tsv")?)?)?;
    write("catalogue.rs", catalogue::source(&fs::read_to_string("data/catalogue.toml")?)?)?;
    write("command_words.rs", command_words::source(&fs::read_to_string("data/commands/words.txt")?)?)?;
    write("topic_blocks.rs", bit_set::blocks(topic_count).to_string())?;
    Ok(())
}

/// A constant for each tag, and the distinct sets of tags that phrases have.
fn tag_source(tags: &Lists, phrases: &Phrases) -> Result<String> {
    let names: Vec<_> = tags.names().collect();
    let sets: Vec<_> = phrases.sets.iter().map(|set| bit_set::source(names.len(), set.iter().copied())).collect();
    let mut source = format!("pub(super) const BLOCKS: usize = {};\n", bit_set::blocks(names.len()));
    writeln!(source, "pub(super) static TAG_SETS: &[BitSet<BLOCKS>] = &[{}];", sets.join(", "))?;
    writeln!(source, "#[allow(dead_code, reason = \"some tags only feed the model\")]\nimpl Tags {{")?;
    writeln!(source, "pub(crate) const NAMES: [&str; {}] = {names:?};", names.len())?;
    for (index, name) in names.iter().enumerate() {
        writeln!(source, "pub(crate) const {}: Self = Self(BitSet::single({index}));", name.to_uppercase())?;
    }
    Ok(source + "}\n")
}

/// A [`Table`] expression that is at most half full.
fn table_source(entries: &[(u64, u16)]) -> String {
    let mut slots = vec![0; (entries.len() * 2 + 1).next_power_of_two()];
    for &(key, value) in entries {
        let position = Table(&slots).position(key);
        slots[position] = key & !0xffff | u64::from(value);
    }
    format!("Table(&{slots:?})")
}

/// The hash of a word that is already spelt as the library spells it.
fn hash(word: &str) -> u64 {
    word.chars().fold(spelling::EMPTY, |hash, letter| spelling::mix(hash, letter.into()))
}
