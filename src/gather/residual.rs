//! A task that one verifier gave up on, and that another finished from its residual program.

use std::collections::BTreeMap;

use super::task_builder::TaskBuilder;
use crate::model::property::Property;
use crate::model::task::{Expected, PROVED_TOGETHER, Verdict, VerifierRun};
use crate::model::unverified::Unverified;
use crate::source::SourceTree;
use crate::source::c::residual;

/// What one verifier leaves of a task for another.
#[derive(Default)]
pub struct Handover {
    pub unverified: Option<Unverified>,
    /// The labels of the residuals that would finish the task, each with its program.
    pub residuals: BTreeMap<String, String>,
    /// Set if the task's result is that of such a residual.
    pub first_run: Option<FirstRun>,
}

impl Handover {
    /// If a task has several automata, the one that leaves most unverified counts.
    pub fn add_unverified(&mut self, other: Option<Unverified>) {
        let rank = |automaton: &Unverified| (automaton.extent, automaton.automaton.clone());
        self.unverified = self.unverified.take().into_iter().chain(other).max_by_key(rank);
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.add_unverified(other.unverified);
        self.residuals.append(&mut other.residuals);
    }
}

/// The part that the first verifier had in a task.
pub struct FirstRun {
    /// The file that was reduced.
    pub program: String,
    /// What the task's definition says, if BenchExec ran it.
    pub expected: Option<Expected>,
}

/// Gives each unfinished task the result of its residual, which is then no task of its own.
pub fn join(mut tasks: Vec<TaskBuilder>, tree: &SourceTree) -> Vec<TaskBuilder> {
    let mut waiting = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        waiting.extend(
            task.handover
                .residuals
                .iter()
                .map(|(label, program)| (label.clone(), (index, program.clone()))),
        );
    }
    if waiting.is_empty() {
        return tasks;
    }
    let mut is_replaced = vec![false; tasks.len()];
    for second in 0..tasks.len() {
        let files = tasks[second].named_files().filter_map(|path| tree.file(path));
        let found = files.into_iter().find_map(|file| waiting.remove(residual::label_in(&file)?));
        let Some((first, program)) = found else { continue };
        if first == second {
            tasks[second].continue_from(FirstRun { program, expected: None }, None);
        } else if !tasks[first].has_verdict() {
            let mut unfinished = std::mem::take(&mut tasks[first]);
            let expected = unfinished.benchmark.take().and_then(|run| run.expected);
            tasks[second].continue_from(FirstRun { program, expected }, Some(unfinished));
            is_replaced[first] = true;
        }
    }
    let kept = tasks.into_iter().zip(is_replaced).filter(|(_, is_replaced)| !is_replaced);
    let mut tasks: Vec<TaskBuilder> = kept.map(|(task, _)| task).collect();
    tasks.sort_by(|a, b| a.key.cmp(&b.key));
    tasks
}

impl FirstRun {
    /// The run of the whole task, whose `property` the residual's `run` must have checked.
    pub fn with(&self, mut run: VerifierRun, property: &Property) -> VerifierRun {
        run.expected.clone_from(&self.expected);
        let checks_it =
            property.is_open() || run.checks.as_ref().is_none_or(|checks| checks.cover(property));
        match run.verdict {
            Verdict::True if checks_it => PROVED_TOGETHER.clone_into(&mut run.status),
            Verdict::True => {
                run.verdict = Verdict::Unknown;
                run.status = format!("the residual was not checked for {}", property.name());
            }
            _ => {}
        }
        run
    }
}
