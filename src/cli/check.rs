//! `proofwatch check`

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::comparing::{CompareArguments, conclude};
use super::workspace::{ReadArguments, WorkspaceArguments};
use crate::pipeline;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders with verifier output. A file is recognized by its content. With --partial and
    /// --baseline they may be left out, and then only the sources are compared
    #[arg(required_unless_present_all = ["partial", "baseline"])]
    results: Vec<PathBuf>,
    #[command(flatten)]
    workspace: WorkspaceArguments,
    #[command(flatten)]
    compare_options: CompareArguments,
    #[command(flatten)]
    read_options: ReadArguments,
    #[command(flatten)]
    replay: super::replay::CheckArguments,
    #[command(flatten)]
    validate: super::validate::CheckArguments,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let workspace = arguments.workspace.open(arguments.read_options)?;
    let compare_options = arguments.compare_options.resolve(&workspace)?;
    let replay = arguments.replay.resolve()?;
    let (reading, validate) = (&workspace.read_options, arguments.validate.resolve()?);
    conclude(pipeline::check(&arguments.results, reading, compare_options, replay, validate)?)
}
