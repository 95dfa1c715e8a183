//! The code that a proof never reaches.
//!
//! A witness leaves out statements that it has nothing to say about, so a missing line proves
//! nothing. Code counts as unreached only if the sources give no way to it from the explored
//! lines, other than through an outcome of a branch that the proof does not take.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::ResolvedFiles;
use crate::model::trace::Step;
use crate::source::c::known_functions::is_error_function;
use crate::source::c::tokens;
use crate::source::{FunctionId, Program, Statement, StatementKind, Target};

/// Statements in a row that are never reached.
pub struct Unreached {
    pub function: FunctionId,
    pub is_whole_function: bool,
    pub lines: BTreeSet<u32>,
}

struct Search<'p> {
    program: &'p Program,
    /// The outcomes that the proof takes at each statement.
    outcomes: FxHashMap<(FunctionId, u32), BTreeSet<bool>>,
    reached: FxHashSet<(FunctionId, u32)>,
    pending: Vec<(FunctionId, u32)>,
}

/// Whether the proof gets there, by file and line, for the lines of which the witness tells that.
pub fn by_line(
    resolved: &ResolvedFiles<'_>,
    explored: &[Step<'_>],
) -> BTreeMap<String, BTreeMap<u32, bool>> {
    let mut reach: BTreeMap<String, BTreeMap<u32, bool>> = BTreeMap::new();
    let mut set = |function, line, is_reached| {
        let file = &resolved.program.file_of(function).path;
        reach.entry(file.clone()).or_default().insert(line, is_reached);
    };
    for gap in unreached(resolved, explored) {
        gap.lines.iter().for_each(|line| set(gap.function, *line, false));
    }
    let positions = explored.iter().map(|step| resolved.position(step));
    for (function, line) in positions.filter_map(|position| position.function.zip(position.line)) {
        set(function, line, true);
    }
    reach
}

pub fn unreached(resolved: &ResolvedFiles<'_>, explored: &[Step<'_>]) -> Vec<Unreached> {
    let program = &*resolved.program;
    let mut search = Search {
        program,
        outcomes: FxHashMap::default(),
        reached: FxHashSet::default(),
        pending: Vec::new(),
    };
    let mut files = BTreeSet::new();
    for step in explored {
        let position = resolved.position(step);
        let Some((function, line)) = position.function.zip(position.line) else { continue };
        files.insert(function.file());
        search.visit(function, 0);
        for statement in program.body(function).statements_at(line) {
            search.outcomes.entry((function, statement)).or_default().extend(step.branch);
            search.visit(function, statement);
        }
    }
    if let Some(entry) = program.function_named(&resolved.entry_function, None) {
        search.visit(entry, 0);
    }
    while let Some((function, statement)) = search.pending.pop() {
        search.follow(function, statement);
    }
    let functions = files.into_iter().flat_map(|file| functions_in(program, file));
    functions.flat_map(|function| search.gaps_in(function)).collect()
}

fn functions_in(program: &Program, file: usize) -> BTreeSet<FunctionId> {
    (1..=program.files()[file].line_count())
        .filter_map(|line| program.function_at(file, line))
        .collect()
}

impl Search<'_> {
    fn visit(&mut self, function: FunctionId, statement: u32) {
        if self.reached.insert((function, statement)) {
            self.pending.push((function, statement));
        }
    }

    fn follow(&mut self, function: FunctionId, index: u32) {
        let program = self.program;
        let statement = program.body(function).statement(index);
        let taken = self.outcomes.get(&(function, index)).cloned().unwrap_or_default();
        // The witness splits `a && b` into tests whose outcomes need not be the statement's.
        let is_one_test = !statement.text.contains("&&") && !statement.text.contains("||");
        for &(next, outcome) in &statement.next {
            if !is_one_test
                || taken.is_empty()
                || outcome.is_none_or(|outcome| taken.contains(&outcome))
            {
                self.visit(function, next);
            }
        }
        for call in &program.linked(function, index).calls {
            match call.target {
                Target::Function(callee) => self.visit(callee, 0),
                Target::External if !program.is_variable(&call.name) => {}
                Target::Macro => {}
                _ => program.address_taken().iter().for_each(|function| self.visit(*function, 0)),
            }
        }
        // A function that is only named may be run by a library, as a thread is.
        for word in tokens::split(&statement.text) {
            if let Some(named) = program.function_named(word, Some(function)) {
                self.visit(named, 0);
            }
        }
    }

    fn gaps_in(&self, function: FunctionId) -> Vec<Unreached> {
        if is_error_function(self.program.name(function)) {
            return Vec::new();
        }
        let is_whole_function = !self.reached.contains(&(function, 0));
        let all: Vec<_> = (0..).zip(&self.program.body(function).statements).collect();
        let is_reached = |index: u32| self.reached.contains(&(function, index));
        let runs = all.chunk_by(|a, b| is_reached(a.0) == is_reached(b.0));
        let missed = runs.filter(|run| !is_reached(run[0].0));
        let gaps = missed.filter(|run| !self.only_reports_error(function, run)).map(|run| {
            let shown = run
                .iter()
                .filter(|numbered| is_whole_function || numbered.1.kind != StatementKind::Exit);
            let lines =
                shown.flat_map(|numbered| numbered.1.first_line..=numbered.1.last_line).collect();
            Unreached { function, is_whole_function, lines }
        });
        gaps.filter(|gap| !gap.lines.is_empty()).collect()
    }

    /// A call of the error function must be unreachable for the proof to hold, so it is not listed
    /// as unreached code.
    fn only_reports_error(&self, function: FunctionId, run: &[(u32, &Statement)]) -> bool {
        let calls = |index: u32, is_wanted: fn(&str) -> bool| {
            self.program.linked(function, index).calls.iter().any(|call| is_wanted(&call.name))
        };
        let is_part_of_it = |&(index, statement): &(u32, &Statement)| {
            matches!(
                statement.kind,
                StatementKind::Jump | StatementKind::Return | StatementKind::Exit
            ) || calls(index, |name| is_error_function(name) || matches!(name, "abort" | "exit"))
        };
        run.iter().any(|numbered| calls(numbered.0, is_error_function))
            && run.iter().all(is_part_of_it)
    }
}
