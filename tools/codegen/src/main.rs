//! Writes the files that are generated from the Rust types. With `--check`, fails if any is stale instead.

mod model;
mod python;
mod schema;
mod text;
mod typescript;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use tierwise::VERSION;

fn main() -> Result<()> {
    let check = match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: tierwise-codegen [--check]"),
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut stale = generate(&root)?;
    stale.retain(|(path, text)| {
        !fs::read_to_string(root.join(path)).is_ok_and(|committed| committed.lines().eq(text.lines()))
    });
    if check {
        let paths: Vec<_> = stale.iter().map(|(path, _)| *path).collect();
        ensure!(paths.is_empty(), "stale: {}; run `cargo run -p tierwise-codegen`", paths.join(", "));
    }
    for (path, text) in stale {
        fs::write(root.join(path), text).with_context(|| format!("writing {path}"))?;
        println!("wrote {path}");
    }
    Ok(())
}

fn generate(root: &Path) -> Result<Vec<(&'static str, String)>> {
    let wire = schema::Wire::new()?;
    let api = model::Api::new(&wire)?;
    Ok(vec![
        ("docs/wire.schema.json", serde_json::to_string_pretty(&wire.document())? + "\n"),
        ("bindings-python/tierwise/_types.py", python::types(&api)),
        ("bindings-python/tierwise/_native.pyi", python::stub(&api)),
        ("bindings-python/src/help.json", python::help(&api)?),
        ("bindings-c/tierwise.pc", include_str!("../templates/tierwise.pc.in").replace("$VERSION", VERSION)),
        ("bindings-node/index.d.ts", typescript::typings(&api)),
        ("include/tierwise.h", header(&root.join("bindings-c"))?),
    ])
}

fn header(binding: &Path) -> Result<String> {
    let mut config = cbindgen::Config::from_file(binding.join("cbindgen.toml")).map_err(anyhow::Error::msg)?;
    let numbers = ["MAJOR", "MINOR", "PATCH"].into_iter().zip(VERSION.split(['.', '-']));
    let macros: Vec<_> = numbers.map(|(part, number)| format!("#define TIERWISE_VERSION_{part} {number}")).collect();
    let comment = "// The version of this header. `tierwise_version` gives the library's.";
    config.after_includes = Some(format!("\n{comment}\n#define TIERWISE_VERSION {VERSION:?}\n{}", macros.join("\n")));
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(binding.join("src/lib.rs")).generate()?.write(&mut header);
    Ok(String::from_utf8(header)?)
}
