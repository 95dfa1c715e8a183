//! `proofwatch validate`

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use super::workspace::{ReadArguments, WorkspaceArguments};
use super::{Exit, print};
use crate::model::paths;
use crate::output::terminal::{DIM, GREEN, RED, Screen, YELLOW};
use crate::output::{json, words};
use crate::pipeline::validate::{Outcome, Validation, Validator};
use crate::read::{self, InputFile};
use crate::source::SourceTree;

#[derive(clap::Args)]
pub struct Arguments {
    /// A violation witness or a correctness witness, in GraphML or YAML
    witness: PathBuf,
    /// The program [default: the one that the witness names]
    #[arg(long = "program", value_name = "FILE")]
    programs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// CBMC 6, with goto-cc and goto-instrument beside it
    #[arg(long, value_name = "FILE", default_value = "cbmc")]
    cbmc: PathBuf,
    /// For all its runs together
    #[arg(long, value_name = "SECONDS", default_value_t = 90, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    workspace: WorkspaceArguments,
}

/// Only a refuted witness is a regression.
pub fn run(arguments: Arguments) -> Result<Exit> {
    let reading = arguments.workspace.open(ReadArguments::default())?.read_options;
    let programs = arguments.programs.iter().map(|path| in_sources(path, &reading.tree));
    let programs: Vec<String> = programs.collect::<Result<_>>()?;
    let validator = Validator {
        reading: &reading,
        cbmc: &arguments.cbmc,
        time: Duration::from_secs(arguments.timeout.into()),
    };
    let validation =
        read::open_witness(&arguments.witness, &reading.tree, &reading.limits, |name, outputs| {
            validator.validate(name, outputs.first().context("it has no result")?, &programs)
        })?;
    if arguments.json {
        let steps = validation.execution.as_ref().map(|execution| &execution.steps);
        print(json::pretty(
            &json!({ "outcome": validation.outcome, "reason": validation.reason, "steps": steps }),
        )?)?;
    } else {
        print(in_words(&validation))?;
    }
    Ok(if validation.outcome == Outcome::Refuted { Exit::Regression } else { Exit::Passed })
}

fn in_sources(path: &Path, tree: &SourceTree) -> Result<String> {
    let name = InputFile::new(path).name;
    let found = tree
        .relative(paths::folder(&name))
        .map(|folder| paths::join(&folder, paths::file_name(&name)));
    found.filter(|path| tree.contains(path)).with_context(|| {
        format!("{name} is no file in the source root; check --program and --source-root")
    })
}

fn in_words(validation: &Validation) -> String {
    let (style, label) = match validation.outcome {
        Outcome::Confirmed => (GREEN, "confirmed:"),
        Outcome::Refuted => (RED, "refuted:"),
        Outcome::Unknown => (YELLOW, "unknown:"),
    };
    let mut screen = Screen::default();
    screen.row(style, label, &validation.reason);
    let steps = validation.execution.iter().flat_map(|execution| words::listing(&execution.steps));
    steps.for_each(|line| screen.row(DIM, " ", &line));
    screen.into_text()
}
