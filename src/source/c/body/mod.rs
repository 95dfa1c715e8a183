//! A function's statements and the control flow between them.

mod conditionals;
mod parse;

use rustc_hash::FxHashSet;

use super::expression::{Evaluation, Risk};
use super::tokens;
use crate::model::description::StatementHash;
use crate::model::digest;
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
        let operation = self.evaluation.operations.iter().find(|operation| match operation.kind {
            Risk::Access { .. } => *property == Property::ValidDeref,
            Risk::Calculation => *property == Property::NoOverflow,
        });
        self.first_line + operation.map_or(0, |operation| operation.row)
    }
}

impl Body {
    /// `by_line` has each line that a statement has a part of, with that statement.
    pub fn new(
        mut statements: Vec<Statement>,
        locals: Vec<String>,
        parameters: usize,
        mut by_line: Vec<(u32, u32)>,
    ) -> Self {
        let names: FxHashSet<&str> = locals.iter().map(String::as_str).collect();
        for statement in &mut statements {
            statement.hash = hash(&statement.text, &names);
            for callee in &mut statement.evaluation.callees {
                callee.take_if(|name| names.contains(name.as_str()));
            }
        }
        by_line.sort_unstable();
        by_line.dedup();
        statements.shrink_to_fit();
        Self { statements, locals, parameters, arrays: Vec::new(), by_line }
    }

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

fn hash(text: &str, locals: &FxHashSet<&str>) -> StatementHash {
    let words = tokens::split(text);
    let mut seen: Vec<&str> = Vec::new();
    let mut shape = String::new();
    for (index, word) in words.iter().enumerate() {
        if locals.contains(word) && !tokens::is_member(&words, index) {
            let number = seen.iter().position(|known| known == word).unwrap_or_else(|| {
                seen.push(word);
                seen.len() - 1
            });
            shape.push_str(&format!("@{number}"));
        } else {
            shape.push_str(word);
        }
        shape.push(' ');
    }
    let fold = |text: &str| {
        let hash = digest::short(text);
        (hash >> 16) as u16 ^ hash as u16
    };
    StatementHash { text: fold(text), shape: fold(&shape) }
}
