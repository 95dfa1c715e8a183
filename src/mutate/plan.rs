//! Which faults to try, and which proofs to ask about each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::faults::{self, Fault};
use crate::model::code::Place;
use crate::model::diff::{Diff, TaskChange};
use crate::model::scope::{FunctionScope, Reach, Scope, Usage};
use crate::model::task::Verdict;
use crate::record::Harness;
use crate::source::SourceTree;

/// The code to put faults into. Each part that is given narrows it.
pub struct Selection {
    /// Where the statements start that the change adds or edits.
    pub changed: Option<BTreeSet<Place>>,
    pub functions: Vec<String>,
    pub tasks: Vec<String>,
}

/// A proof that passes.
pub struct PassingProof {
    pub task: String,
    pub harness: Harness,
    pub files: Vec<String>,
    seconds: f64,
}

pub struct Candidate {
    pub file: String,
    pub source: Arc<Vec<u8>>,
    pub fault: Fault,
    /// The proofs that reach its line, with the cheapest first.
    pub proofs: Vec<Arc<PassingProof>>,
}

/// What the proofs do with the lines of one file.
#[derive(Default)]
struct LinesOfFile {
    /// The chosen ones, each with the passing proofs that reach it.
    chosen: BTreeMap<u32, Vec<Arc<PassingProof>>>,
    /// A function that one proof assumes is that proof's text, whatever it is to the others.
    proof_text: BTreeSet<u32>,
    /// The greatest that any proof has for the statement that starts there.
    reach: BTreeMap<u32, Reach>,
}

/// Each line's first fault comes before any line's second, so a small budget is spread over all.
pub fn candidates(diff: &Diff, selection: &Selection, tree: &SourceTree) -> Vec<Candidate> {
    let mut ranked = Vec::new();
    for (file, mut lines) in lines_by_file(diff, selection) {
        let Some(text) = tree.file(file) else { continue };
        lines
            .chosen
            .retain(|line, _| !lines.proof_text.contains(line) && !text.is_marked_unchecked(*line));
        if lines.chosen.is_empty() {
            continue;
        }
        let Some(source) = tree.read(file).map(Arc::new) else { continue };
        for (line, mut faults) in
            faults::in_lines(file, &source, &lines.chosen.keys().copied().collect())
        {
            // Nobody can notice that a guard is gone if it never holds, and coverage tells that
            // already.
            let is_unreached = |line| lines.reach.get(&line) == Some(&Reach::Unreached);
            faults.retain(|fault| !fault.guarded_line.is_some_and(is_unreached));
            let mut proofs = lines.chosen.remove(&line).unwrap_or_default();
            proofs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            let candidate = |fault| Candidate {
                file: file.to_owned(),
                source: source.clone(),
                fault,
                proofs: proofs.clone(),
            };
            ranked.extend(faults.into_iter().map(candidate).enumerate());
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

fn lines_by_file<'a>(diff: &'a Diff, selection: &Selection) -> BTreeMap<&'a str, LinesOfFile> {
    let mut files: BTreeMap<&str, LinesOfFile> = BTreeMap::new();
    for task in diff.tasks.iter().filter(|task| task.has_verdict()) {
        let Some(scope) = &task.scope else { continue };
        let proof =
            if selection.has_task(task) { passing_proof(task, scope).map(Arc::new) } else { None };
        let subject = scope.subject_role();
        for function in &scope.functions {
            let lines = files.entry(&function.code.file).or_default();
            for (statement, reach) in function.code.statements.iter().zip(&function.reach) {
                let known = lines.reach.entry(statement.line).or_default();
                *known = (*known).max(*reach);
            }
            let chosen = selection.lines_in(function, scope.premises.has_coverage);
            if function.is_proof_text(subject) || function.usage == Usage::Entry {
                lines.proof_text.extend(chosen);
            } else if let Some(proof) = &proof {
                for line in chosen {
                    lines.chosen.entry(line).or_default().push(proof.clone());
                }
            }
        }
    }
    files
}

fn passing_proof(task: &TaskChange, scope: &Scope) -> Option<PassingProof> {
    let run = task.run().filter(|run| run.verdict == Verdict::True)?;
    Some(PassingProof {
        task: task.key.name.clone(),
        harness: harness_of(scope)?,
        files: scope.files.iter().map(|file| file.path.clone()).collect(),
        seconds: run.resources.seconds().unwrap_or_default(),
    })
}

fn is_named(task: &TaskChange, name: &str) -> bool {
    name == task.key.name || name == task.key.short_name()
}

pub fn harness_of(scope: &Scope) -> Option<Harness> {
    let entry = scope.entry()?;
    Some(Harness { file: entry.code.file.clone(), kani_path: scope.build.harness.clone() })
}

impl Selection {
    /// A name that fits nothing is most likely mistyped.
    pub fn check_names(&self, diff: &Diff) -> Result<()> {
        let scopes = || diff.tasks.iter().filter_map(|task| task.scope.as_ref());
        for name in &self.functions {
            ensure!(
                scopes()
                    .flat_map(|scope| &scope.functions)
                    .any(|function| function.code.name == *name),
                "no proof among the results has a function `{name}`; spell it as the sources do"
            );
        }
        for name in &self.tasks {
            ensure!(
                diff.tasks.iter().any(|task| is_named(task, name)),
                "the results have no task `{name}`; `proofwatch scope` lists them"
            );
        }
        Ok(())
    }

    fn has_task(&self, task: &TaskChange) -> bool {
        self.tasks.is_empty() || self.tasks.iter().any(|name| is_named(task, name))
    }

    /// The lines of the function's chosen statements that are reached and hold no clause. Without
    /// coverage, as from Kani, any statement of a function that is called may be reached.
    fn lines_in(&self, function: &FunctionScope, has_coverage: bool) -> BTreeSet<u32> {
        let code = &function.code;
        let mut lines = BTreeSet::new();
        if !self.functions.is_empty() && !self.functions.contains(&code.name) {
            return lines;
        }
        let clauses: BTreeSet<u32> =
            function.text.syntax.clauses().map(|(_, clause)| clause.line).collect();
        for statement in code.inner_statements() {
            let first = code.statements[statement].line;
            let is_chosen = self
                .changed
                .as_ref()
                .is_none_or(|changed| changed.contains(&code.place_of(statement)));
            let is_reached = match function.reach[statement] {
                Reach::Unknown => !has_coverage && function.usage >= Usage::Called,
                reach => reach == Reach::Reached,
            };
            if is_chosen && is_reached && !clauses.contains(&first) {
                lines.extend(first..code.statements[statement + 1].line.max(first + 1));
            }
        }
        lines
    }
}
