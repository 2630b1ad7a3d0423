//! Compiles the trained weights: one feature a line, then its weight for each of the model's outputs.

use crate::spelling::{EMPTY, mix, short};
use crate::{Result, hash, table_source};

pub fn source(weights: &str) -> Result<String> {
    let (mut keys, mut rows) = (Vec::new(), Vec::new());
    for line in weights.lines().filter(|line| !line.starts_with('#')) {
        let (name, row) = line.split_once('\t').ok_or(format!("the feature {line:?} has no weights"))?;
        let key = name.split(' ').fold(EMPTY, |key, part| mix(key, short(hash(part)).into()));
        keys.push((key, u16::try_from(rows.len())?));
        rows.push(row.split('\t').map(str::parse).collect::<std::result::Result<Vec<i16>, _>>()?);
    }
    Ok(format!(
        "pub(super) static FEATURES: Table<'_> = {};\npub(super) static WEIGHTS: &[[i16; OUTPUTS]] = &{rows:?};\n",
        table_source(&keys)
    ))
}
