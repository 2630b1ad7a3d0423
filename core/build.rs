//! Compiles the word lists and the model's weights into static tables, so that nothing is built at start-up.

#[path = "build/lists.rs"]
mod lists;
#[path = "build/model.rs"]
mod model;
#[path = "build/phrases.rs"]
mod phrases;
#[path = "build/risk.rs"]
mod risk;
#[path = "src/read/spelling.rs"]
#[expect(dead_code, reason = "the library uses the rest")]
mod spelling;
#[path = "src/read/table.rs"]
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
    let words = Path::new("data/words");
    let grammar = Lists::read(&[words.join("grammar.toml")])?;
    let tags = Lists::read(&[words.join("grammar.toml"), words.join("work.toml")])?;
    let cues =
        Lists::read(&fs::read_dir(words.join("risk"))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?)?;
    let vocabulary = Vocabulary::new(&grammar, &tags, &cues)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("lexicon.rs"), vocabulary.source()? + &tag_source(&tags, &vocabulary)?)?;
    fs::write(out.join("risk.rs"), risk::source(&words.join("risk-rules.toml"), &cues, &vocabulary)?)?;
    fs::write(out.join("model.rs"), model::source(&fs::read_to_string("data/model/weights.tsv")?)?)?;
    Ok(())
}

/// A constant for each tag, and the phrases that carry them.
fn tag_source(tags: &Lists, vocabulary: &Vocabulary) -> Result<String> {
    let phrases = Phrases::new(tags, vocabulary)?;
    let names: Vec<_> = tags.names().collect();
    let mut source = format!("pub(super) static TAG_PHRASES: Phrases = {};\n", phrases.source());
    writeln!(source, "pub(super) static TAG_SETS: &[u64] = &{:?};", phrases.sets)?;
    writeln!(source, "#[allow(dead_code, reason = \"some tags only feed the model\")]\nimpl Tags {{")?;
    writeln!(source, "pub(crate) const NAMES: [&str; {}] = {names:?};", names.len())?;
    for (bit, name) in names.iter().enumerate() {
        writeln!(source, "pub(crate) const {}: Self = Self(1 << {bit});", name.to_uppercase())?;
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
