//! The chunk that shows a task's scope on its sources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, PagePart};
use super::quoted;
use crate::model::code::{ClauseKind, Place};
use crate::model::diff::TaskChange;
use crate::model::is_default;
use crate::model::scope::{ContractPurpose, FunctionScope, Reach, Scope, Usage};
use crate::model::scope_change::{Direction, ScopeChange};
use crate::output::scope::clause;

#[derive(Serialize)]
struct ScopeData<'a> {
    functions: Vec<FunctionRow<'a>>,
    /// By file, and then by line.
    lines: BTreeMap<&'a str, BTreeMap<u32, Line>>,
    /// Where each function, macro, type and global is defined.
    definitions: BTreeMap<&'a str, (&'a str, u32)>,
    changes: Vec<ChangeRow<'a>>,
}

#[derive(Serialize)]
struct FunctionRow<'a> {
    name: &'a str,
    file: &'a str,
    line: u32,
    part: PartInProof,
    reached: usize,
    unreached: usize,
    checks: u32,
}

/// What a function is to the proof.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum PartInProof {
    Harness,
    UnderProof,
    /// Proof code that the code under proof calls.
    Stub,
    /// An assumption or a contract names it.
    Assumed,
    Helper,
}

#[derive(Default, Serialize)]
struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    is_reached: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    is_partly_reached: bool,
    /// Such as `assumed`, or `calls the stub of send`.
    #[serde(skip_serializing_if = "Option::is_none")]
    premise: Option<String>,
    /// What is checked on it, such as `pointers`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    checks: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    direction: &'static str,
    /// A clause, with code between backticks.
    text: String,
    file: Option<&'a str>,
    /// The first line and the last.
    lines: Option<(u32, u32)>,
    is_of_reach: bool,
    /// Its line is only the neighbour of what was deleted.
    is_deletion: bool,
}

/// The scope to show. A task without a verdict has only the baseline's, whose lines may have moved.
pub fn current(task: &TaskChange) -> Option<&Scope> {
    task.scope.as_ref().filter(|scope| task.has_verdict() && !scope.functions.is_empty())
}

pub fn scope_detail(task: &TaskChange, scope: &Scope) -> Result<PagePart> {
    let subject = scope.subject_role();
    let under_proof = scope.used_functions().filter(|function| function.code.role <= subject);
    let called: BTreeSet<&str> =
        under_proof.flat_map(|function| &function.text.calls).map(|call| &*call.name).collect();
    let part_of = |function: &FunctionScope| match function.usage {
        Usage::Entry => PartInProof::Harness,
        Usage::Assumed => PartInProof::Assumed,
        _ if function.code.role <= subject => PartInProof::UnderProof,
        _ if called.contains(&*function.code.name) => PartInProof::Stub,
        _ => PartInProof::Helper,
    };
    let mut functions: Vec<FunctionRow<'_>> = scope
        .used_functions()
        .map(|function| FunctionRow::new(function, part_of(function)))
        .collect();
    functions.sort_by_key(|function| (function.part, function.file, function.line));
    let mut definitions = BTreeMap::new();
    for used in &scope.definitions {
        let place = used.definition.place.as_ref();
        definitions.extend(place.map(|place| (&*used.definition.name, (&*place.file, place.line))));
    }
    definitions
        .extend(functions.iter().map(|function| (function.name, (function.file, function.line))));
    let stubs = functions.iter().filter(|function| function.part == PartInProof::Stub);
    let lines = lines(scope, &stubs.map(|stub| stub.name).collect());
    let changes: Vec<ChangeRow<'_>> = task.scope_changes.iter().map(ChangeRow::new).collect();
    let files = (lines.keys().copied())
        .chain(definitions.values().map(|(file, _)| *file))
        .chain(changes.iter().filter_map(|change| change.file));
    let files = files.map(str::to_owned).collect();
    Ok(PagePart { chunk: Chunk::of(&ScopeData { functions, lines, definitions, changes })?, files })
}

fn lines<'a>(scope: &'a Scope, stubs: &BTreeSet<&str>) -> BTreeMap<&'a str, BTreeMap<u32, Line>> {
    let mut files: BTreeMap<&str, BTreeMap<u32, Line>> = BTreeMap::new();
    for function in scope.used_functions() {
        let (code, lines) = (&function.code, files.entry(&function.code.file).or_default());
        for statement in
            code.inner_statements().filter(|index| function.reach[*index] != Reach::Unknown)
        {
            let line = lines.entry(code.statements[statement].line).or_default();
            line.is_reached =
                line.is_reached.max(Some(function.reach[statement] == Reach::Reached));
            line.is_partly_reached |= function.partly_reached.contains(&statement);
        }
        for key in function.checks.keys() {
            lines
                .entry(code.statements[key.statement].line)
                .or_default()
                .checks
                .insert(key.class.object());
        }
        for call in &function.text.calls {
            let premise = match &*call.name {
                name if scope.premises.used_contracts.contains(name) => {
                    format!("trusts the contract of {name}")
                }
                name if scope.premises.stubs.contains(name) => {
                    format!("{name} is a stub or has no body")
                }
                name if stubs.contains(name) => format!("calls the stub of {name}"),
                _ => continue,
            };
            lines.entry(call.line).or_default().premise = Some(premise);
        }
        for (kind, clause) in function.text.syntax.clauses() {
            if matches!(kind, ClauseKind::Assumes | ClauseKind::Requires) {
                lines.entry(clause.line).or_default().premise = Some("assumed".to_owned());
            }
        }
    }
    for contract in &scope.contracts {
        let lines = files.entry(&contract.file).or_default();
        for (kind, clause) in contract.syntax.clauses() {
            let line = lines.entry(clause.line).or_default();
            match (contract.purpose, kind) {
                (ContractPurpose::Proved, ClauseKind::Requires) => {
                    line.premise = Some("assumed".to_owned());
                }
                (ContractPurpose::Trusted, ClauseKind::Ensures) => {
                    line.premise = Some("trusted".to_owned());
                }
                (ContractPurpose::Unknown, _) => {}
                _ => drop(line.checks.insert("this clause")),
            }
        }
    }
    files
}

impl<'a> FunctionRow<'a> {
    fn new(function: &'a FunctionScope, part: PartInProof) -> Self {
        Self {
            name: &function.code.name,
            file: &function.code.file,
            line: function.code.line(),
            part,
            reached: function.count(Reach::Reached),
            unreached: function.count(Reach::Unreached),
            checks: function.checks.values().sum(),
        }
    }
}

impl<'a> ChangeRow<'a> {
    fn new(change: &'a ScopeChange) -> Self {
        let last_line = |place: &Place| change.reach().map_or(place.line, |reach| reach.last_line);
        Self {
            direction: match change.direction() {
                Direction::Weaker => "weaker",
                Direction::Edited => "edited",
                Direction::Stronger => "stronger",
            },
            text: clause(change, quoted),
            file: change.place().map(|place| &*place.file),
            lines: change.place().map(|place| (place.line, last_line(place))),
            is_of_reach: change.reach().is_some(),
            is_deletion: change
                .text_edit()
                .is_some_and(|edit| edit.before.is_some() && edit.after.is_none()),
        }
    }
}
