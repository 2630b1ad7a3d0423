//! Lists the plugin's files, for the program to embed.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const FOLDERS: [&str; 4] = [".claude-plugin", "plugin/.claude-plugin", "plugin/agents", "plugin/hooks"];

fn main() -> Result<(), Box<dyn Error>> {
    // `bundle` holds links, which a published crate has as real folders. A checkout on Windows may have neither.
    let root = if Path::new("bundle/plugin").is_dir() { "bundle" } else { ".." };
    let mut paths = Vec::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={root}/{folder}");
        for entry in fs::read_dir(format!("{root}/{folder}"))? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            // An editor's or the system's own files are no part of the plugin.
            if !name.starts_with('.') && matches!(name.rsplit('.').next(), Some("js" | "json" | "md")) {
                paths.push(format!("{folder}/{name}"));
            }
        }
    }
    paths.sort();

    let mut entries = String::new();
    for path in paths {
        writeln!(entries, r#"("{path}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{root}/{path}"))),"#)?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("plugin_files.rs"), format!("&[\n{entries}]"))?)
}
