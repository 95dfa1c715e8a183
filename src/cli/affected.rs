//! `proofwatch affected`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::workspace::{ReadArguments, WorkspaceArguments};
use super::{Exit, print, print_diagnostics};
use crate::compare::affected::select;
use crate::output::{affected, text, words};
use crate::store::load_snapshot;

#[derive(clap::Args)]
pub struct Arguments {
    /// The snapshot.json of the last full run, or its folder. Without one, every proof is affected
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How to print the tasks
    #[arg(long, value_name = "KIND", default_value = "lines")]
    format: Format,
    /// Follow each task with a tab and the reason
    #[arg(long, conflicts_with = "format")]
    why: bool,
    /// How many jobs a matrix has at most
    #[arg(long, value_name = "N", default_value = "4")]
    shards: NonZeroUsize,
    /// The version that will run, if no file of the checkout pins it. Another one affects all proofs
    #[arg(long, value_name = "TEXT")]
    verifier_version: Option<String>,
    #[command(flatten)]
    workspace: WorkspaceArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One task a line
    Lines,
    /// The arguments for run-cbmc-proofs.py. With no proof affected they are --help
    Cbmc,
    /// The arguments for cargo kani. With no proof affected they are --version
    Kani,
    /// A CI matrix in JSON, with shards that take about the same time
    Matrix,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let workspace = arguments.workspace.open(ReadArguments::default())?;
    let tree = &workspace.read_options.tree;
    let baseline = arguments.baseline.as_deref().map(load_snapshot).transpose();
    let baseline = baseline.unwrap_or_else(|error| {
        let cause = text::terminal(&error.to_string());
        print_diagnostics(&format!("Every proof is affected, for lack of a baseline: {cause}\n"));
        None
    });
    let selection = select(baseline.as_ref(), tree, arguments.verifier_version.as_deref());
    let all = words::count(selection.chosen.len() + selection.unaffected, "task");
    print_diagnostics(&format!("This change can affect {} of {all}.\n", selection.chosen.len()));
    print(match arguments.format {
        Format::Lines => affected::lines(&selection, arguments.why),
        Format::Cbmc => affected::for_starter_kit(&selection, tree) + "\n",
        Format::Kani => affected::for_kani(&selection, tree) + "\n",
        Format::Matrix => affected::matrix(&selection, arguments.shards.get(), tree)? + "\n",
    })?;
    Ok(Exit::Passed)
}
