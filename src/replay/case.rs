//! A trace, turned into what a test needs: a program, its inputs and the violation to look for.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::copy::Plan;
use super::inputs::{self, Input, Origin};
use super::interface::{Interface, is_allocator};
use super::scalar::DataModel;
use super::unset;
use crate::locate::{LocatedTrace, ResolvedFiles};
use crate::model::check::CheckClass;
use crate::model::finding::{Finding, position};
use crate::model::output::Premises;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::trace::Trace;
use crate::source::{FunctionId, Program, SourceFile, Statement};

/// A file to compile.
#[derive(Clone)]
pub struct Source {
    /// The path by which the compiler finds the file from the source root.
    pub path: String,
    pub sha256: String,
}

pub struct TestCase {
    pub(super) sources: Vec<Source>,
    /// The project's own flags for its sources.
    pub(super) flags: Vec<String>,
    pub(super) plan: Plan,
    /// The rewritten copy of each source. It is empty until they are made, or if none is needed.
    pub(super) copies: Vec<String>,
    pub(super) has_line_directives: bool,
    pub(super) entry: String,
    pub(super) interface: Interface,
    pub(super) inputs: Vec<Input>,
    /// What the program reads without having set it.
    pub(super) unset: Vec<String>,
    pub(super) goal: Violation,
}

pub(super) struct Violation {
    /// The property as the verifier stated it. One that was only inferred must not rule out what an
    /// execution shows.
    pub property: Property,
    pub title: String,
    /// `None` where the witness leaves open which statement fails.
    pub site: Option<StatementLines>,
    /// The functions on the way to the site that the trace has steps in, outermost first.
    pub callers: Vec<Caller>,
    /// What fails is a clause of a contract.
    pub is_clause: bool,
    /// The functions whose failure is their caller's.
    pub assert_helpers: Vec<String>,
    /// Many programs leak in passing, which must not confirm a finding about something else.
    pub may_be_leak: bool,
    /// Memory that a global variable still points to at the end has leaked too.
    pub counts_held_memory: bool,
}

pub(super) struct Caller {
    pub name: String,
    /// A macro may give it another name for the compiler, but its lines stay.
    pub lines: Option<StatementLines>,
}

/// The lines of a statement, with `#line` directives applied as a compiler does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StatementLines {
    pub file: String,
    pub lines: RangeInclusive<u32>,
}

/// A trace with what the other stages made of it.
pub struct Analysed<'a> {
    pub files: &'a ResolvedFiles<'a>,
    pub trace: &'a Trace<'a>,
    pub located: &'a LocatedTrace<'a>,
    pub finding: &'a Finding,
    pub premises: &'a Premises,
}

impl TestCase {
    /// `program` is made of `sources` and their headers.
    pub fn new(
        analysed: &Analysed<'_>,
        program: &Program,
        sources: Vec<Source>,
        flags: Vec<String>,
        model: DataModel,
    ) -> Self {
        let Analysed { files, trace, premises, .. } = analysed;
        let interface =
            Interface::new(program, &files.entry_function, trace, &premises.stubs, model);
        let inputs = inputs::recover(files, trace, &interface);
        let goal = Violation::new(analysed, program, &inputs);
        let plan = Plan::new(files.tree, program, &trace.choices, &premises.proved_contracts);
        let unset =
            if plan.has_choices() { Vec::new() } else { unset::reads(files, trace, program) };
        let has_line_directives = program.files().iter().any(|file| file.text.contains("\n#line "));
        Self {
            sources,
            flags,
            plan,
            copies: Vec::new(),
            has_line_directives,
            entry: files.entry_function.clone(),
            interface,
            inputs,
            unset,
            goal,
        }
    }

    /// Such as `invalid free in buf_resize, at src/buf.c:21`.
    pub fn title(&self) -> String {
        match &self.goal.site {
            Some(site) => format!("{}, at {}", self.goal.title, site.position()),
            None => self.goal.property.fault(),
        }
    }

    pub fn has_program(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn data_model(&self) -> DataModel {
        self.interface.model
    }

    /// A value that is cut down to fit would be another value, so it is refused.
    pub(super) fn check_values(&self) -> Result<()> {
        for input in &self.inputs {
            ensure!(
                self.interface.value_of(&input.function, input.value).is_some(),
                "The witness gives {} a value that its type cannot hold with {} bits.",
                input.function,
                self.interface.model.bits()
            );
        }
        Ok(())
    }
}

impl Violation {
    fn new(analysed: &Analysed<'_>, program: &Program, inputs: &[Input]) -> Self {
        let Analysed { files, trace, located, finding, .. } = analysed;
        let visited: Vec<_> =
            trace.steps.iter().filter_map(|step| files.position(step).function).collect();
        let is_visited =
            |name: &&str| visited.iter().any(|function| files.program.name(*function) == *name);
        let mut callers: Vec<String> = finding
            .description
            .call_path()
            .into_iter()
            .filter(is_visited)
            .map(str::to_owned)
            .collect();
        // Traces that differ in the depth of a recursion are one finding.
        let mut seen = rustc_hash::FxHashSet::default();
        callers.retain(|name| seen.insert(name.clone()));
        let property = finding.description.property.clone();
        let is_assertion = property.agrees_with(&Property::UnreachCall);
        let helpers = program
            .function_names()
            .filter(|name| is_assertion && located.is_assert_helper(program, name));
        let site = site(analysed, program, inputs);
        Self {
            may_be_leak: finding.property.is_leak()
                || site.is_none() && property == Property::ValidMemsafety,
            counts_held_memory: property == Property::ValidMemcleanup || trace.remainder.is_some(),
            property,
            title: finding.title(),
            site,
            callers: callers.into_iter().map(|name| Caller::new(name, program)).collect(),
            is_clause: trace.clause.is_some()
                || trace.failed.as_ref().is_some_and(|check| check.class == CheckClass::Frame),
            assert_helpers: helpers.map(str::to_owned).collect(),
        }
    }
}

impl Caller {
    fn new(name: String, program: &Program) -> Self {
        let lines = program.function_named(&name, None).and_then(|function| {
            let (file, statements) =
                (program.file_of(function), &program.body(function).statements);
            let (first, last) = (statements.first()?.first_line, statements.last()?.last_line);
            (!file.has_line_directives())
                .then(|| StatementLines { file: file.path.clone(), lines: first..=last })
        });
        Self { name, lines }
    }
}

fn site(analysed: &Analysed<'_>, program: &Program, inputs: &[Input]) -> Option<StatementLines> {
    let Analysed { files, trace, finding, .. } = analysed;
    let site = finding.site.as_ref()?;
    let last = trace.steps.iter().rfind(|step| step.line.is_some())?;
    let last_line = files.original(files.position(last)).1?;
    let ends_on_input = inputs.last().is_some_and(|input| {
        let is_last = input.place.as_ref().is_some_and(|place| place.lines.contains(&last_line));
        is_last && input.origin == Origin::Stated && !is_allocator(&input.function)
    });
    let is_stated = trace.steps.iter().any(|step| step.is_violation);
    // A witness that is only a list of inputs stands for any violation that they lead to.
    if ends_on_input && trace.remainder.is_none() && !is_stated {
        return None;
    }
    let file = site.file.clone()?;
    let Some((function, index)) = statement_at(program, &file, site.line) else {
        return Some(StatementLines { file, lines: site.line..=site.line });
    };
    let body = program.body(function);
    let place = |index| StatementLines::of(program.file_of(function), body.statement(index));
    let has_calls = |statement| !program.linked(function, statement).calls.is_empty();
    if !is_stated || body.statements_at(site.line).any(has_calls) {
        return Some(place(index));
    }
    // A witness's last line need not be the fault's: it may be the `if` before the error call.
    let guards_next =
        body.statements.get(index as usize + 1).and_then(|next| next.guard) == Some((index, true));
    match finding.property {
        Property::ValidMemtrack | Property::ValidMemcleanup => None,
        Property::UnreachCall if guards_next => Some(place(index + 1)),
        _ => Some(place(index)),
    }
}

/// The longest statement on a line.
fn statement_at(program: &Program, file: &str, line: u32) -> Option<(FunctionId, u32)> {
    let file =
        program.file_index(file).filter(|index| !program.files()[*index].has_line_directives())?;
    let function = program.function_at(file, line)?;
    let body = program.body(function);
    let lines = |index: &u32| body.statement(*index).first_line..=body.statement(*index).last_line;
    let on_line = body.statements_at(line).filter(|statement| lines(statement).contains(&line));
    Some((function, on_line.max_by_key(|statement| lines(statement).count())?))
}

impl StatementLines {
    pub(super) fn of(file: &SourceFile, statement: &Statement) -> Self {
        let (name, line) =
            file.original_position(statement.first_line).unwrap_or((None, statement.first_line));
        let lines = line..=line.saturating_add(statement.last_line - statement.first_line);
        Self { file: name.unwrap_or(&file.path).to_owned(), lines }
    }

    /// `other` may spell the file from another folder.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let (own, given) =
            (paths::without_parents(&self.file), paths::without_parents(&other.file));
        self.lines.contains(other.lines.start())
            && (paths::ends_with(&own, &given) || paths::ends_with(&given, &own))
    }

    pub fn position(&self) -> String {
        position(Some(&self.file), *self.lines.start())
    }
}
