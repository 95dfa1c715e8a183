//! The formats that users store. They have types of their own, so that the model is free to change.

mod convert;
mod migration;
pub mod mutants;
pub mod record;
pub mod v1;
pub mod v3;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;
use serde::Deserialize;

pub use self::convert::Convert;
pub use self::v3::Snapshot;
use crate::model::diff::Diff;
use crate::model::text::decode;

const SNAPSHOT_VERSION: u32 = 3;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// `path` is a snapshot, or a folder that holds `snapshot.json`.
pub fn load_snapshot(path: &Path) -> Result<Diff> {
    let path = if path.is_dir() { path.join("snapshot.json") } else { path.to_owned() };
    let name = path.display();
    let bytes = std::fs::read(&path).with_context(|| {
        format!("cannot read {name}; pass the snapshot.json that `proofwatch check` wrote")
    })?;
    let text = decode(&bytes);
    let damaged = || {
        format!(
            "{name} is cut short, damaged or not a snapshot; pass the whole snapshot.json that a check wrote"
        )
    };
    let Versioned { version } = serde_json::from_str(&text).with_context(damaged)?;
    ensure!(
        version <= SNAPSHOT_VERSION,
        "{name} is in format version {version}, and this proofwatch reads up to {SNAPSHOT_VERSION}; upgrade proofwatch"
    );
    parse(&text, version).with_context(damaged)
}

fn parse(text: &str, version: u32) -> Result<Diff> {
    let to_model = |snapshot: Snapshot| {
        snapshot.to_model().context("a scope refers to code that is not there")
    };
    let mut diff: Diff = match version {
        1 | 2 => {
            let migrated = migration::to_version_3(serde_json::from_str(text)?, version)
                .context("it has no tasks")?;
            to_model(serde_json::from_value(migrated)?)?
        }
        3 => to_model(serde_json::from_str(text)?)?,
        _ => bail!("there is no format version {version}"),
    };
    crate::model::options::make_public(&mut diff);
    let mut ids = FxHashSet::default();
    if let Some((_, twin)) = diff.findings().find(|(_, finding)| !ids.insert(&finding.id)) {
        bail!("two findings have the id {}", twin.id);
    }
    Ok(diff)
}

/// The bytes of `snapshot.json`.
pub fn snapshot(diff: &Diff) -> Result<Vec<u8>> {
    let snapshot: Snapshot = diff.convert();
    let mut bytes = serde_json::to_vec(&snapshot)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Keeps stored files small: a field with its default value is left out.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
