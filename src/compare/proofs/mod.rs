//! A task's scope against the baseline's. Each kind of evidence has a file of its own, and gives
//! the changes that it can show.

mod bodies;
mod checks;
mod compiled;
mod definitions;
pub mod deleted;
mod fixed;
mod functions;
mod influence;
mod options;
mod premises;
mod reach;
#[cfg(test)]
mod testing;
mod text;

use std::collections::BTreeSet;

pub use self::functions::{FunctionPair, Functions};
use self::text::TextChanges;
use super::code_change::CodeChange;
use crate::model::code::Role;
use crate::model::scope::{Scope, UsedDefinition};
use crate::model::scope_change::{ScopeChange, TextEdit};
use crate::model::task::Verifier;

/// Two scopes of one task, and what else bears on whether a difference is a loss.
pub struct Versions<'a> {
    pub old: &'a Scope,
    pub new: &'a Scope,
    pub functions: Functions<'a>,
    /// Code with a greater role is proof code.
    pub subject: Role,
    /// The macros, constants, globals and types that both versions use, and that differ.
    pub changed_definitions: Vec<(&'a UsedDefinition, TextEdit)>,
    /// Some code under proof that runs in the task does something else now.
    has_code_changed: bool,
    runs: Runs<'a>,
}

/// What is known of the two runs besides their scopes.
#[derive(Clone)]
pub struct Runs<'a> {
    pub old_verifier: Verifier,
    pub new_verifier: Verifier,
    /// The baseline knew no bug of the task.
    pub was_proved: bool,
    /// The functions whose contracts some task of this run proves.
    pub proved_contracts: &'a BTreeSet<&'a str>,
}

pub struct ScopeDiff<'a> {
    pub versions: Versions<'a>,
    /// Sorted.
    pub changes: Vec<ScopeChange>,
    text: TextChanges,
}

type FindChanges = fn(&Versions<'_>) -> Vec<ScopeChange>;

/// All kinds but the proof's own text, which also tells which assertions were changed.
const EVIDENCE: [FindChanges; 5] =
    [bodies::changes, checks::changes, options::changes, premises::changes, reach::changes];

impl<'a> ScopeDiff<'a> {
    /// A baseline without a scope is one with an empty scope: nothing can be lost from it.
    pub fn new(old: &'a Scope, new: &'a Scope, code: &'a CodeChange, runs: Runs<'a>) -> Self {
        let functions = Functions::new(old, new, code);
        // Once the code under proof is deleted, what remains is all that there is to prove.
        let remaining = functions.pairs.iter().filter(|pair| pair.code().is_some());
        let subject = remaining.map(|pair| pair.old.code.role).fold(new.subject_role(), Role::min);
        let changed_definitions = definitions::changed(&old.definitions, &new.definitions);
        let mut versions = Versions {
            old,
            new,
            functions,
            subject,
            changed_definitions,
            has_code_changed: false,
            runs,
        };
        versions.has_code_changed = versions.finds_changed_code();
        if *old == Scope::default() {
            return Self { versions, changes: Vec::new(), text: TextChanges::default() };
        }
        let mut text = text::changes(&versions);
        let mut changes = std::mem::take(&mut text.changes);
        changes.extend(EVIDENCE.iter().flat_map(|evidence| evidence(&versions)));
        changes.sort();
        changes.dedup();
        Self { versions, changes, text }
    }

    pub fn is_vacuous(&self) -> bool {
        self.versions.new.is_vacuous(self.versions.subject)
    }
}

impl Versions<'_> {
    /// The checks of two runs are comparable only if so, since another version makes other checks.
    fn is_same_verifier(&self) -> bool {
        let (old, new) = (&self.runs.old_verifier, &self.runs.new_verifier);
        (&old.name, &old.version) == (&new.name, &new.version)
    }

    fn has_coverage(&self) -> bool {
        self.old.premises.has_coverage && self.new.premises.has_coverage
    }
}
