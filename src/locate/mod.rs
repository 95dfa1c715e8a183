//! Places a trace in the sources: its call stack, its site and its hints.

mod cases;
pub mod cbmc_graphml;
mod cfg_search;
pub mod conditions;
pub mod criteria;
mod fault;
mod files;
mod leak;
mod outcome;
pub mod reach;
pub mod site;
mod slice;
pub mod stack;
pub mod steps;
mod trace;
pub mod values;

pub use criteria::CompiledCriteria;
pub use files::{Fallback, Position, ResolvedFiles};
pub use trace::LocatedTrace;

use crate::model::output::VerifierOutput;
use crate::model::property::Property;
use crate::source::SourceTree;

/// What is known of an output's task.
pub struct TaskContext<'a> {
    pub tree: &'a SourceTree,
    pub criteria: &'a CompiledCriteria,
    /// The name of the file that holds the output.
    pub file: &'a str,
    /// The task's files in the sources, as far as they are known.
    pub inputs: &'a [String],
    /// What the task checks.
    pub specification: Property,
}

/// An output whose files have been found in the sources.
pub struct LocatedOutput<'a> {
    pub output: &'a VerifierOutput<'a>,
    pub files: ResolvedFiles<'a>,
    pub specification: Property,
    criteria: &'a CompiledCriteria,
}

/// The one way from a verifier's output to the sources: for `check`, the report and replay alike.
pub fn locate<'a>(output: &'a VerifierOutput<'a>, task: TaskContext<'a>) -> LocatedOutput<'a> {
    let folder = task.tree.relative(crate::model::paths::folder(task.file));
    LocatedOutput {
        files: ResolvedFiles::new(task.tree, output, task.inputs, folder.as_deref()),
        output,
        specification: task.specification,
        criteria: task.criteria,
    }
}

impl LocatedOutput<'_> {
    /// Each trace is located when it is asked for, so that only one need be in memory.
    pub fn traces(&self) -> impl Iterator<Item = LocatedTrace<'_>> {
        (0..).map_while(|index| self.trace(index))
    }

    pub fn trace(&self, index: usize) -> Option<LocatedTrace<'_>> {
        let trace = self.output.traces.get(index)?;
        Some(LocatedTrace::new(&self.files, trace, &self.specification, self.criteria))
    }
}
