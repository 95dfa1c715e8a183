//! `proofwatch explain`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::workspace::default_snapshot;
use super::{Exit, print};
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::output::explain;
use crate::store::load_snapshot;

#[derive(clap::Args)]
pub struct Arguments {
    /// The finding's id, or the start of it
    id: String,
    /// The snapshot of the run that has the finding
    #[arg(long, value_name = "FILE", default_value_os_t = default_snapshot())]
    snapshot: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let snapshot = load_snapshot(&arguments.snapshot)?;
    let (task, finding) = find(&snapshot, &arguments.snapshot, &arguments.id)?;
    print(explain::render(&snapshot, task, finding))?;
    Ok(Exit::Passed)
}

pub fn find<'a>(
    snapshot: &'a Diff,
    path: &Path,
    id: &str,
) -> Result<(&'a TaskChange, &'a FindingChange)> {
    let found = snapshot.finding(id).map_err(anyhow::Error::msg);
    found.with_context(|| format!("cannot find the finding in {}", path.display()))
}
