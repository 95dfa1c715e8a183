//! A function's statements and the control flow between them.

mod conditionals;
mod parse;

use super::expression::{Evaluation, OperationKind};
use crate::model::description::StatementHash;
use crate::model::property::Property;

pub struct Body {
    /// In source order, from the entry to the exit.
    pub statements: Vec<Statement>,
    /// Parameters first, then variables in order of declaration.
    pub locals: Vec<String>,
    pub parameters: usize,
    /// The variables that are arrays.
    pub arrays: Vec<String>,
    /// Each line that a statement covers, with that statement; sorted.
    by_line: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Entry,
    Exit,
    Plain,
    Return,
    Condition,
    /// A label, `goto`, `break` or `continue`.
    Jump,
}

pub struct Statement {
    pub kind: StatementKind,
    pub first_line: u32,
    pub last_line: u32,
    /// Its tokens. A declaration reads as the assignment that it makes.
    pub text: String,
    pub hash: StatementHash,
    pub evaluation: Evaluation,
    /// Where control goes, and for a condition on which outcome.
    pub next: Vec<Branch>,
    /// The innermost condition around it.
    pub guard: Option<(u32, bool)>,
    /// It is the condition of a loop.
    pub repeats: bool,
}

/// A statement, and the outcome of a condition that goes with it.
pub type Branch = (u32, Option<bool>);

impl Statement {
    /// In a statement of several lines, the one with the operation that can violate `property`.
    pub fn line_of(&self, property: &Property) -> u32 {
        let operation = self.evaluation.operations.iter().find(|it| match it.kind {
            OperationKind::Access { .. } => *property == Property::ValidDeref,
            OperationKind::Calculation => *property == Property::NoOverflow,
        });
        self.first_line + operation.map_or(0, |it| it.row)
    }
}

impl Body {
    /// The statements on a line; for a line without any, the next one.
    pub fn statements_at(&self, line: u32) -> impl Iterator<Item = u32> {
        let start =
            self.by_line.partition_point(|entry| entry.0 < line).min(self.by_line.len() - 1);
        let found = self.by_line[start].0;
        self.by_line[start..].iter().take_while(move |entry| entry.0 == found).map(|entry| entry.1)
    }

    pub fn statement(&self, index: u32) -> &Statement {
        &self.statements[index as usize]
    }

    /// The conditions around a statement, innermost first.
    pub fn guards_of(&self, index: u32) -> impl Iterator<Item = (u32, bool)> {
        std::iter::successors(self.statement(index).guard, |guard| self.statement(guard.0).guard)
    }
}
