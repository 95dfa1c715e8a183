//! What `proofwatch mutate` left among the results.

use anyhow::{Context, Result, ensure};

use super::origin::Origin;
use crate::model::mutant::Mutant;
use crate::store::Convert;
use crate::store::mutants::{Mutants, VERSION};

/// `None` if the sources have changed since, so that the outcomes may no longer hold.
pub fn read(text: &str, origin: Origin<'_>) -> Result<Option<Vec<Mutant>>> {
    let stored: Mutants = serde_json::from_str(text)
        .context("the file is cut short or damaged; remove it, or use `proofwatch mutate` again")?;
    ensure!(stored.version <= VERSION, "the file is from a newer proofwatch; upgrade this one");
    let is_current = |(path, hash): (&String, &String)| {
        origin.tree.file(path).is_some_and(|file| file.has_hash(hash))
    };
    Ok(stored.sources.iter().all(is_current).then(|| stored.mutants.convert()))
}
