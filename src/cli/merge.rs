//! `proofwatch merge`

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::comparing::{CompareArguments, conclude};
use super::workspace::{ReadArguments, WorkspaceArguments};
use crate::pipeline;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shards' snapshots, or folders to search for files named snapshot.json
    #[arg(required = true)]
    snapshots: Vec<PathBuf>,
    /// How many shards there should be. Any other number makes the check incomplete
    #[arg(long, value_name = "COUNT")]
    shards: Option<usize>,
    #[command(flatten)]
    workspace: WorkspaceArguments,
    #[command(flatten)]
    compare_options: CompareArguments,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let workspace = arguments.workspace.open(ReadArguments::default())?;
    let compare_options = arguments.compare_options.resolve(&workspace)?;
    conclude(pipeline::merge(
        &arguments.snapshots,
        arguments.shards,
        &workspace.read_options,
        compare_options,
    )?)
}
