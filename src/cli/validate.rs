//! `proofwatch validate`, and the flags of `check --validate`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::workspace::{ReadArguments, WorkspaceArguments};
use super::{Exit, print};
use crate::model::finding::TraceStep;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::validation::{Outcome, Validation};
use crate::output::terminal::{DIM, GREEN, RED, Screen, YELLOW};
use crate::output::{Written, json, words};
use crate::pipeline::validate::{Checked, SECONDS_FOR_A_WITNESS, ValidateOptions, Validator};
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
    /// Save the execution that shows the outcome, for `proofwatch replay`
    #[arg(long, value_name = "FILE", conflicts_with = "validator")]
    save_trace: Option<PathBuf>,
    #[command(flatten)]
    tool: ToolArguments,
    /// For all its runs together
    #[arg(long, value_name = "SECONDS", default_value_t = SECONDS_FOR_A_WITNESS, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    workspace: WorkspaceArguments,
}

#[derive(clap::Args)]
#[group(id = "validation")]
#[command(next_help_heading = "Validation")]
pub struct CheckArguments {
    /// Have a second verifier check the witness of each new proof and finding
    #[arg(long)]
    validate: bool,
    /// For all witnesses together
    #[arg(long, value_name = "SECONDS", default_value_t = 600, requires = "validate")]
    validate_budget: u32,
    #[command(flatten)]
    tool: ToolArguments,
}

#[derive(clap::Args)]
struct ToolArguments {
    /// CBMC 6, with goto-cc and goto-instrument beside it
    #[arg(long, value_name = "FILE", default_value = "cbmc")]
    cbmc: PathBuf,
    /// A validator to run instead, with {witness} and {program} where their paths go
    #[arg(long, value_name = "COMMAND")]
    validator: Option<String>,
}

/// Only a refuted witness is a regression.
pub fn run(arguments: Arguments) -> Result<Exit> {
    let reading = arguments.workspace.open(ReadArguments::default())?.read_options;
    let programs = arguments.programs.iter().map(|path| in_sources(path, &reading.tree));
    let programs: Vec<String> = programs.collect::<Result<_>>()?;
    let options = arguments.tool.resolve(arguments.timeout)?;
    let validator = Validator { reading: &reading, options: &options };
    let deadline = Instant::now() + options.budget;
    let Checked { validation, execution } =
        read::open_witness(&arguments.witness, &reading.tree, &reading.limits, |name, outputs| {
            let witness = outputs.first().context("it has no result")?;
            Ok(validator.validate(name, witness, &programs, &Property::Unknown, deadline))
        })?;
    if let Some((file, execution)) = arguments.save_trace.zip(execution.as_ref()) {
        Written::Signed.write(&file, signed(&execution.trace).as_bytes())?;
    }
    let steps = execution.map(|execution| execution.steps);
    if arguments.json {
        let Validation { outcome, reason } = &validation;
        print(json::pretty(&json!({ "outcome": outcome, "reason": reason, "steps": steps }))?)?;
    } else {
        print(in_words(&validation, &steps.unwrap_or_default()))?;
    }
    Ok(if validation.outcome == Outcome::Refuted { Exit::Regression } else { Exit::Passed })
}

/// CBMC's JSON with a message of ours after its first entry, so that we may replace the file.
fn signed(trace: &[u8]) -> String {
    const MESSAGE: &str =
        r#"{ "messageText": "Written by proofwatch", "messageType": "STATUS-MESSAGE" }"#;
    String::from_utf8_lossy(trace).replacen("},", &format!("}},\n  {MESSAGE},"), 1)
}

impl CheckArguments {
    pub fn resolve(self) -> Result<Option<ValidateOptions>> {
        let is_named = self.tool.validator.is_some();
        ensure!(self.validate || !is_named, "--validator has no effect without --validate");
        self.validate.then(|| self.tool.resolve(self.validate_budget)).transpose()
    }
}

impl ToolArguments {
    fn resolve(self, seconds: u32) -> Result<ValidateOptions> {
        let split = |text: String| {
            let words = if text.contains("{witness}") { shlex::split(&text) } else { None };
            words.context("--validator needs a command with {witness} in it and balanced quotes")
        };
        Ok(ValidateOptions {
            cbmc: self.cbmc,
            command: self.validator.map(split).transpose()?.unwrap_or_default(),
            budget: Duration::from_secs(seconds.into()),
        })
    }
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

fn in_words(validation: &Validation, steps: &[TraceStep]) -> String {
    let (style, label) = match validation.outcome {
        Outcome::Confirmed => (GREEN, "confirmed:"),
        Outcome::Refuted => (RED, "refuted:"),
        Outcome::Unknown => (YELLOW, "unknown:"),
    };
    let mut screen = Screen::default();
    screen.row(style, label, &validation.reason);
    words::listing(steps).iter().for_each(|line| screen.row(DIM, " ", line));
    screen.into_text()
}
