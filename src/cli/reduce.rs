//! `proofwatch reduce`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Exit, print};
use crate::cooperate::reduce;
use crate::output::Written;
use crate::output::terminal::{BOLD, DIM, Screen, YELLOW};
use crate::read::{self, Document, InputFile, Limits};
use crate::source::{SourceFile, SourceTree};

const MAX_UNMATCHED: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The assumption automaton that a verifier wrote when it gave up
    condition: PathBuf,
    /// The C file that it verified
    #[arg(long, value_name = "FILE")]
    program: PathBuf,
    /// Where the residual program goes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let program = open_program(&arguments.program)?;
    let is_program = arguments.out.canonicalize().ok() == arguments.program.canonicalize().ok();
    ensure!(!is_program, "--out names the program itself; give the residual a file of its own");
    let (tree, limits) = (SourceTree::open(Path::new("."))?, Limits::default());
    let reduce = |document: Document<'_>| match document {
        Document::Conditions(automaton) => Ok(reduce::residual(&automaton, &program)),
        _ => bail!("it is not an assumption automaton; pass CPAchecker's AssumptionAutomaton.txt"),
    };
    let mut residual = None;
    let mut visit =
        |entry: read::Entry<'_>| residual = Some(read::read(entry, &tree, &limits, reduce));
    let opened = InputFile::new(&arguments.condition).for_each_entry(&limits, &mut visit);
    let residual = opened
        .and_then(|()| residual.context("it is empty")?)
        .with_context(|| format!("cannot use {}", arguments.condition.display()))?;
    Written::Residual.write(&arguments.out, residual.program.as_bytes())?;
    let mut screen = Screen::default();
    if !residual.unmatched.is_empty() {
        screen.row(YELLOW, "warning:", "These operations could not be matched for certain, so all paths on from them are kept.");
        residual
            .unmatched
            .iter()
            .take(MAX_UNMATCHED)
            .for_each(|operation| screen.row(DIM, "  -", operation));
    }
    screen.row(BOLD, "Wrote", &arguments.out.display().to_string());
    print(screen.into_text()).map(|()| Exit::Passed)
}

fn open_program(path: &Path) -> Result<SourceFile> {
    let name = InputFile::new(path).name;
    let bytes =
        std::fs::read(path).with_context(|| format!("cannot read {name}; check --program"))?;
    let program = SourceFile::new(&name, bytes);
    ensure!(program.is_c(), "{name} is not named like a C file; only C can be reduced");
    Ok(program)
}
