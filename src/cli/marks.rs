//! `proofwatch marks`

use anyhow::{Context, Result};

use super::triage::TriageArguments;
use super::{Exit, print};
use crate::model::mark::Standing;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Remove the marks that have expired, and those that the run shows to match nothing
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    triage: TriageArguments,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut triage = arguments.triage.open()?;
    if !arguments.prune {
        let records = if triage.has_snapshot() { triage.records()? } else { Vec::new() };
        print(output::marks::list(&triage.file.marks, &records))?;
        return Ok(Exit::Passed);
    }
    let records = triage.records().context("cannot tell which marks are stale")?.into_iter();
    let dead =
        records.filter(|record| matches!(record.standing, Standing::Stale | Standing::Expired));
    match &dead.map(|record| record.says.name).collect::<Vec<_>>()[..] {
        [] => print("No mark is stale or has expired.\n")?,
        names => triage.remove(names)?,
    }
    Ok(Exit::Passed)
}
