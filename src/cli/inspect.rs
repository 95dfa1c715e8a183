//! `proofwatch inspect`

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::workspace::{ReadArguments, WorkspaceArguments};
use super::{Exit, print};
use crate::locate::{LocatedTrace, locate};
use crate::output::Written;
use crate::output::inspect::{InspectedTrace, Inspection};
use crate::pipeline;
use crate::read;

#[derive(clap::Args)]
pub struct Arguments {
    witness: PathBuf,
    /// Print JSON, with every step
    #[arg(long)]
    json: bool,
    /// Print an interactive HTML page
    #[arg(long, conflicts_with_all = ["json", "all"])]
    html: bool,
    /// Write the page to this file
    #[arg(long, value_name = "FILE", requires = "html")]
    out: Option<PathBuf>,
    /// Fold and shorten nothing
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    workspace: WorkspaceArguments,
    #[command(flatten)]
    read_options: ReadArguments,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    ensure!(
        !arguments.html || arguments.out.is_some() || !std::io::stdout().is_terminal(),
        "the page is for a browser; add `--out witness.html`, or redirect it to a file"
    );
    let read_options = arguments.workspace.open(arguments.read_options)?.read_options;
    read::open_witness(
        &arguments.witness,
        &read_options.tree,
        &read_options.limits,
        |name, outputs| {
            if arguments.html {
                let page = pipeline::html::witness(name, outputs, &read_options)?;
                return match &arguments.out {
                    Some(file) => Written::Page.write(file, &page),
                    None => print(page),
                };
            }
            for output in &outputs {
                let specification = read_options.specification_in(&output.header);
                let located = locate(output, read_options.task(name, &[], specification.clone()));
                let inspect = |trace: LocatedTrace<'_>| InspectedTrace {
                    property: trace.property().clone(),
                    site: trace.site(),
                    steps: trace.steps(),
                };
                let traces = located.traces().map(inspect).collect();
                let inspection = Inspection::new(output, specification, traces);
                print(if arguments.json {
                    inspection.json()?
                } else {
                    inspection.text(arguments.all).into_bytes()
                })?;
            }
            Ok(())
        },
    )?;
    Ok(Exit::Passed)
}
