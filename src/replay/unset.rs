//! Memory that a program reads without having set it. A verifier takes that for an input of any
//! value, and no harness can supply it.
//!
//! The first use in source order decides, and a use that may be a write counts as one.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::receiver::receiver;
use crate::locate::ResolvedFiles;
use crate::model::trace::Trace;
use crate::source::c::tokens;
use crate::source::{FunctionId, Program, StatementKind};

/// How many calls deep a pointer is followed.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    MayWrite,
    Return,
}

/// A name that stands for memory.
#[derive(Clone, Copy)]
struct Holder<'a> {
    function: FunctionId,
    name: &'a str,
    /// The unset memory is not the variable, but what it points to.
    is_pointer: bool,
}

struct Search<'a> {
    program: &'a Program,
    /// The first use of what each parameter points to.
    parameters: FxHashMap<(FunctionId, usize), Option<Use>>,
}

/// Such as `max in harness`, for the functions that the trace has steps in.
pub fn reads(files: &ResolvedFiles<'_>, trace: &Trace<'_>, program: &Program) -> Vec<String> {
    let visited: BTreeSet<FunctionId> =
        trace.steps.iter().filter_map(|step| files.position(step).function).collect();
    let names: BTreeSet<&str> = visited.into_iter().map(|id| files.program.name(id)).collect();
    let mut search = Search { program, parameters: FxHashMap::default() };
    let mut found = Vec::new();
    for name in names {
        let Some(function) = program.function_named(name, None) else { continue };
        let variables = search.variables(function).into_iter();
        found.extend(variables.map(|variable| format!("{variable} in {name}")));
        let blocks =
            search.blocks(function, 0).into_iter().filter(|(_, usage)| *usage == Use::Read);
        found.extend(blocks.map(|(pointer, _)| format!("the block of {pointer} in {name}")));
    }
    found
}

impl<'a> Search<'a> {
    /// The local variables whose first use reads them.
    fn variables(&mut self, function: FunctionId) -> Vec<&'a str> {
        let (body, file) = (self.program.body(function), self.program.file_of(function));
        let last_line =
            body.statements.iter().map(|statement| statement.last_line).max().unwrap_or(0);
        let lines =
            (body.statement(0).first_line..=last_line).filter_map(|number| file.line(number));
        let text = lines.collect::<Vec<_>>().join("\n");
        let words = tokens::split(&text);
        let is_read = |name: &&str| {
            let Some(at) = words.iter().position(|word| word == name) else { return false };
            let mut specifiers = words[..at].iter().rev().take_while(|word| **word != ";");
            let holder = Holder { function, name, is_pointer: words.get(at + 1) == Some(&"[") };
            words.get(at + 1) != Some(&"(")
                && !specifiers.any(|word| matches!(*word, "static" | "extern"))
                && self.first_use(holder, 1, 0) == Some(Use::Read)
        };
        body.locals.iter().skip(body.parameters).map(String::as_str).filter(is_read).collect()
    }

    /// The variables that get a block from `malloc`, also through a wrapper, with its first use.
    fn blocks(&mut self, function: FunctionId, depth: usize) -> Vec<(String, Use)> {
        let mut blocks = Vec::new();
        for (index, statement) in (0..).zip(&self.program.body(function).statements) {
            for call in &self.program.linked(function, index).calls {
                let name = receiver(&statement.text, &call.name);
                let Some(name) = name.filter(|name| !name.contains(' ')) else { continue };
                if self.allocates(&call.name, function, depth) {
                    let holder = Holder { function, name: &name, is_pointer: true };
                    let first = self.first_use(holder, index as usize + 1, 0);
                    blocks.extend(first.map(|first| (name, first)));
                }
            }
        }
        blocks
    }

    /// Whether a call of `name` returns a block with nothing in it. One wrapper is seen through.
    fn allocates(&mut self, name: &str, caller: FunctionId, depth: usize) -> bool {
        let Some(wrapper) = self.program.function_named(name, Some(caller)) else {
            return name == "malloc";
        };
        let mut statements = self.program.body(wrapper).statements.iter();
        depth == 0
            && (statements.any(|statement| {
                statement.kind == StatementKind::Return && statement.text.contains(" malloc (")
            }) || self.blocks(wrapper, 1).iter().any(|(_, usage)| *usage == Use::Return))
    }

    fn first_use(&mut self, holder: Holder<'_>, from: usize, depth: usize) -> Option<Use> {
        let statements = self.program.body(holder.function).statements.iter().skip(from);
        statements.filter(|statement| statement.text.contains(holder.name)).find_map(|statement| {
            let words = tokens::split(&statement.text);
            let mut mentions = (0..words.len())
                .filter(|at| words[*at] == holder.name && !tokens::is_member(&words, *at));
            mentions.find_map(|at| self.use_at(holder, statement.kind, &words, at, depth))
        })
    }

    /// `None` if the memory is left alone, as in a test of the pointer.
    fn use_at(
        &mut self,
        holder: Holder<'_>,
        kind: StatementKind,
        words: &[&str],
        at: usize,
        depth: usize,
    ) -> Option<Use> {
        let stars = words[..at].iter().rev().take_while(|word| **word == "*").count();
        let (before, end) = (&words[..at - stars], end_of_access(words, at));
        let call = enclosing_call(words, at);
        if before.last() == Some(&"sizeof")
            || call.is_some_and(|(callee, ..)| matches!(callee, "sizeof" | "free"))
        {
            return None;
        }
        let is_whole = stars == 0 && end == at + 1;
        let is_address = before.last() == Some(&"&") || holder.is_pointer && is_whole;
        let is_test = before.last().is_some_and(|word| matches!(*word, "!" | "==" | "!="))
            || words.get(end).is_some_and(|word| matches!(*word, "==" | "!=" | "&&" | "||" | "?"))
            || words.len() == 1;
        if words.get(end) == Some(&"=") {
            return Some(Use::MayWrite);
        }
        match call {
            _ if is_address && is_test => None,
            Some((callee, _)) if callee.ends_with("assume") || callee.ends_with("assert") => {
                (!is_address).then_some(Use::Read)
            }
            Some((callee, position)) => {
                let may_be_array = words[at..end].iter().any(|word| matches!(*word, "." | "->"));
                // `INIT(x);` may assign to `x`, but `y = MAX(x, 1)` hardly does.
                let is_statement = kind == StatementKind::Plain && words[0] == callee;
                match self.program.function_named(callee, Some(holder.function)) {
                    Some(callee) if is_address => self.through(callee, position, depth),
                    None if is_statement => Some(Use::MayWrite),
                    _ if is_address || may_be_array => Some(Use::MayWrite),
                    _ => Some(Use::Read),
                }
            }
            None if !is_address => Some(Use::Read),
            None if before == ["return"] => Some(Use::Return),
            None => Some(Use::MayWrite),
        }
    }

    /// The first use of what the parameter at `position` points to.
    fn through(&mut self, function: FunctionId, position: usize, depth: usize) -> Option<Use> {
        let body = self.program.body(function);
        if position >= body.parameters || depth == MAX_DEPTH {
            return Some(Use::MayWrite);
        }
        if let Some(known) = self.parameters.get(&(function, position)) {
            return *known;
        }
        let holder = Holder { function, name: &body.locals[position], is_pointer: true };
        let first = self.first_use(holder, 1, depth + 1);
        let first = first.map(|usage| if usage == Use::Return { Use::MayWrite } else { usage });
        self.parameters.insert((function, position), first);
        first
    }
}

/// Where the indices and members after the name at `at` end.
fn end_of_access(words: &[&str], at: usize) -> usize {
    let mut end = at + 1;
    loop {
        end = match words.get(end) {
            Some(&"[") => tokens::closing_bracket(words, end).unwrap_or(end) + 1,
            Some(&"." | &"->") => words.len().min(end + 2),
            _ => return end,
        };
    }
}

/// The innermost call that has the word at `at` in an argument, and which argument that is.
fn enclosing_call<'t>(words: &[&'t str], at: usize) -> Option<(&'t str, usize)> {
    let is_callee = |word: &str| tokens::is_identifier(word) || word == "sizeof";
    let open = (1..at).rfind(|open| {
        words[*open] == "("
            && is_callee(words[open - 1])
            && tokens::closing_bracket(words, *open).is_some_and(|close| close > at)
    })?;
    Some((words[open - 1], tokens::split_at_top(&words[open + 1..=at], ",").len() - 1))
}
