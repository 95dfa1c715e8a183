//! `proofwatch mutate`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::workspace::{ReadArguments, WorkspaceArguments};
use super::{Exit, print, print_diagnostics};
use crate::model::mutant::{Mutant, MutantOutcome};
use crate::mutate::{self, MutateOptions, Selection, Trial};
use crate::output::terminal::{BOLD, DIM, GREEN, Screen, YELLOW};
use crate::output::{mutants, words};
use crate::pipeline;
use crate::store::load_snapshot;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("code").args(["baseline", "functions", "tasks"]).required(true).multiple(true))]
pub struct Arguments {
    /// The folder with this checkout's results. The outcome goes there, and `check` finds it
    results: PathBuf,
    /// Change the statements that were added or edited since this snapshot
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Change the statements of this function
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Change what this proof reaches, and ask no other
    #[arg(long = "task", value_name = "NAME")]
    tasks: Vec<String>,
    /// How many mutants are verified at a time. Each job has its own copy of the checkout
    #[arg(short, long, value_name = "N", default_value = "2")]
    jobs: NonZeroUsize,
    /// For all mutants together
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    budget: u32,
    /// For one proof of one mutant [default: five times what the proof takes, and at least 30]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    #[command(flatten)]
    workspace: WorkspaceArguments,
    /// The command that runs the proofs. {task} stands for a proof's name, and {name} for its last part
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

/// A mutant that is missed is a question for the reviewer, and fails nothing.
pub fn run(arguments: Arguments) -> Result<Exit> {
    let results = arguments.results;
    ensure!(
        results.is_dir(),
        "{} is no folder; pass the one that `proofwatch run` wrote",
        results.display()
    );
    let reading = arguments.workspace.open(ReadArguments::default())?.read_options;
    let baseline = arguments
        .baseline
        .as_deref()
        .map(load_snapshot)
        .transpose()
        .context("cannot use the baseline")?;
    let diff = pipeline::compare_only(&results, baseline.as_ref(), &reading)?;
    let changed = || diff.change.iter().map(|statement| statement.place.clone()).collect();
    let selection = Selection {
        changed: baseline.is_some().then(changed),
        functions: arguments.functions,
        tasks: arguments.tasks,
    };
    selection.check_names(&diff)?;
    let candidates = mutate::candidates(&diff, &selection, &reading.tree);
    let options = MutateOptions {
        results,
        command: arguments.command,
        jobs: arguments.jobs.get(),
        budget: Duration::from_secs(arguments.budget.into()),
        timeout: arguments.timeout.map(Duration::from_secs),
    };
    let finished = AtomicUsize::new(0);
    let report = |trial: &Trial| {
        let (style, text) = match trial {
            Trial::NotFinished => return,
            Trial::Equivalent => (DIM, "dropped, since it compiles to the same program".to_owned()),
            Trial::Done(mutant) if mutant.outcome == MutantOutcome::Caught => {
                (GREEN, mutants::in_words(mutant))
            }
            Trial::Done(mutant) => (YELLOW, mutants::in_words(mutant)),
        };
        let number = finished.fetch_add(1, Ordering::Relaxed) + 1;
        let mut screen = Screen::default();
        screen.row(style, &format!("[{number}/{}]", candidates.len()), &text);
        print_diagnostics(&screen.into_text());
    };
    let mutants = mutate::mutate(&candidates, &options, &reading, report)?;
    print(conclusion(&mutants, candidates.len() - finished.into_inner(), candidates.is_empty()))?;
    Ok(Exit::Passed)
}

fn conclusion(mutants: &[Mutant], left: usize, had_none: bool) -> String {
    let mut screen = Screen::default();
    if had_none {
        screen.row(
            BOLD,
            "No mutants:",
            "no passing proof reaches a chosen statement that can be changed.",
        );
        return screen.into_text();
    }
    let with = |outcome| mutants.iter().filter(move |mutant| mutant.outcome == outcome);
    for mutant in with(MutantOutcome::Missed) {
        screen.row(YELLOW, "missed:", &mutants::question(mutant));
    }
    let [caught, missed, undecided] =
        [MutantOutcome::Caught, MutantOutcome::Missed, MutantOutcome::Undecided]
            .map(|outcome| with(outcome).count());
    let counts = format!("{caught} caught, {missed} missed, {undecided} undecided.");
    screen.row(BOLD, &format!("{}:", words::count(mutants.len(), "mutant")), &counts);
    if left > 0 {
        screen.row(YELLOW, "warning:", &format!("--budget ran out before {left} more."));
    }
    screen.into_text()
}
