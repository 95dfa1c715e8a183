//! The steps of a trace that its failure depends on, by data and by control.
//!
//! It goes backwards from the site and follows names. What is reached through a pointer is known by
//! its last name alone, so `a->len` and `b->len` are one, and it errs towards more steps.

use rustc_hash::FxHashSet;

use super::LocatedTrace;
use super::site::on_statement;
use super::stack::{FrameId, Point};
use super::steps::ShownStep;
use crate::source::c::{known_functions, spelling, tokens};
use crate::source::{Body, Statement, StatementKind};

/// How far into a condition's branches an exit or an assignment is looked for.
const MAX_GUARDED_STATEMENTS: usize = 50;

/// A name, with the call that it is a local variable of.
type ScopedName<'s> = (Option<FrameId>, &'s str);

#[derive(Default)]
struct Slicer<'s> {
    wanted: FxHashSet<ScopedName<'s>>,
    /// The calls in which something matters.
    frames: FxHashSet<FrameId>,
    /// The statements that matter, by their call and their number.
    statements: FxHashSet<(FrameId, u32)>,
    /// The conditions around those.
    guards: FxHashSet<(FrameId, u32)>,
}

/// One execution of a statement.
#[derive(Clone, Copy)]
struct Visit<'s> {
    frame: FrameId,
    body: &'s Body,
    index: u32,
}

impl<'s> LocatedTrace<'s> {
    /// For each of the `events`, whether the failure depends on it.
    pub fn slice(&self, events: &[ShownStep]) -> Vec<bool> {
        let mut slicer = Slicer::default();
        let mut is_decisive = vec![false; events.len()];
        for (number, event) in events.iter().enumerate().rev() {
            let Some(visit) = self.visit(event.point) else {
                is_decisive[number] = event.is_essential;
                continue;
            };
            let caller = self.call_tree.frames[visit.frame].call.and_then(|call| self.visit(call));
            let callee = event.opens.filter(|callee| slicer.frames.contains(callee));
            if let Some(callee) = callee {
                let frame = &self.call_tree.frames[callee];
                slicer.bind(
                    visit,
                    callee,
                    frame.function.map(|function| self.files.program.body(function)),
                );
            }
            if event.is_site
                || event.is_essential && callee.is_none()
                || slicer.needs(visit, caller)
            {
                slicer.read(visit);
            } else if callee.is_none() {
                continue;
            }
            slicer.keep(visit);
            is_decisive[number] = true;
        }
        is_decisive
    }

    fn visit(&self, point: Point) -> Option<Visit<'s>> {
        let position = on_statement(self.files, self.trace, point, None).position;
        let body = self.files.program.body(position.function?);
        // A declaration without a value is no statement, and must not pass for the next one.
        let index = position
            .statement
            .filter(|index| Some(body.statement(*index).first_line) <= position.line)?;
        Some(Visit { frame: point.frame, body, index })
    }
}

impl<'s> Slicer<'s> {
    fn needs(&mut self, visit: Visit<'s>, caller: Option<Visit<'s>>) -> bool {
        let statement = visit.statement();
        match statement.kind {
            StatementKind::Entry | StatementKind::Exit | StatementKind::Jump => false,
            StatementKind::Return => {
                caller.is_some_and(|call| self.statements.contains(&(call.frame, call.index)))
            }
            StatementKind::Condition => self.is_decided_by(visit, caller),
            StatementKind::Plain if visit.assumes() => self.reads_wanted(visit),
            StatementKind::Plain => self.writes_wanted(visit),
        }
    }

    /// A condition matters if it leads to what matters, or could have led away or changed a value.
    fn is_decided_by(&self, test: Visit<'s>, caller: Option<Visit<'s>>) -> bool {
        let is_awaited =
            caller.is_some_and(|visit| self.statements.contains(&(visit.frame, visit.index)));
        let is_on_the_way = self.frames.contains(&test.frame) || is_awaited;
        let later =
            (test.index + 1..test.body.statements.len() as u32).take(MAX_GUARDED_STATEMENTS);
        let is_guarded =
            |index: &u32| test.body.guards_of(*index).any(|guard| guard.0 == test.index);
        let mut guarded = later.take_while(is_guarded).map(|index| Visit { index, ..test });
        let leaves = |visit: &Visit<'_>| {
            matches!(visit.statement().kind, StatementKind::Return | StatementKind::Jump)
        };
        let leads_to_guard = test.statement().next.iter().any(|(next, outcome)| {
            *outcome == Some(false) && self.guards.contains(&(test.frame, *next))
        });
        self.guards.contains(&(test.frame, test.index))
            || is_on_the_way && (leads_to_guard || self.reads_wanted(test))
            || guarded.any(|visit| is_on_the_way && leaves(&visit) || self.writes_wanted(visit))
    }

    fn reads_wanted(&self, visit: Visit<'s>) -> bool {
        visit.variables(&visit.words()).any(|variable| self.wanted.contains(&variable))
    }

    fn writes_wanted(&self, visit: Visit<'s>) -> bool {
        let words = visit.words();
        let is_wanted = |variable: ScopedName<'s>| self.wanted.contains(&variable);
        match target(&words) {
            Some(target) => {
                let before_index = target.split(|word| *word == "[").next().unwrap_or_default();
                visit.variables(before_index).last().is_some_and(is_wanted)
            }
            // A call may write through any of its arguments, or free one.
            None => visit.variables(&words).any(is_wanted),
        }
    }

    fn read(&mut self, visit: Visit<'s>) {
        // For `if (is_valid(p))`, the statements inside `is_valid` are not followed, since they
        // would fill the trace.
        if visit.statement().kind != StatementKind::Condition {
            self.statements.insert((visit.frame, visit.index));
        }
        self.wanted.extend(visit.variables(&visit.words()));
    }

    fn keep(&mut self, visit: Visit<'s>) {
        self.frames.insert(visit.frame);
        self.guards.extend(visit.body.guards_of(visit.index).map(|guard| (visit.frame, guard.0)));
    }

    /// Where a parameter of the `callee` matters, marks the caller's argument for it as mattering
    /// too.
    fn bind(&mut self, call: Visit<'s>, callee: FrameId, body: Option<&'s Body>) {
        let words = call.words();
        let parameters = body.map_or(&[][..], |body| &body.locals[..body.parameters]);
        let open =
            words.windows(2).position(|pair| tokens::is_identifier(pair[0]) && pair[1] == "(");
        let arguments = open.and_then(|open| tokens::arguments(&words, words[open]));
        match arguments.filter(|arguments| arguments.len() == parameters.len()) {
            Some(arguments) => {
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    if self.wanted.contains(&(Some(callee), parameter.as_str())) {
                        self.wanted.extend(call.variables(argument));
                    }
                }
            }
            None => self.wanted.extend(call.variables(&words)),
        }
    }
}

impl<'s> Visit<'s> {
    fn statement(self) -> &'s Statement {
        self.body.statement(self.index)
    }

    fn words(self) -> Vec<&'s str> {
        spelling::without_casts(&self.statement().text)
    }

    fn assumes(self) -> bool {
        spelling::call_at_start(&self.words())
            .is_some_and(|call| known_functions::sounds_like_assume(call.0))
    }

    fn variables(self, words: &[&'s str]) -> impl Iterator<Item = ScopedName<'s>> {
        let is_variable = |index: &usize| {
            tokens::is_identifier(words[*index])
                && words.get(index + 1) != Some(&"(")
                && words[*index] != "NULL"
        };
        (0..words.len()).filter(is_variable).map(move |index| {
            let is_local = !tokens::is_member(words, index)
                && self.body.locals.iter().any(|local| local == words[index]);
            (is_local.then_some(self.frame), words[index])
        })
    }
}

/// What an assignment or an increment writes.
fn target<'a, 't>(words: &'a [&'t str]) -> Option<&'a [&'t str]> {
    let assigns = |word: &&str| word.ends_with('=') && !matches!(*word, "==" | "!=" | "<=" | ">=");
    match words {
        [target @ .., "++" | "--"] | ["++" | "--", target @ ..] => Some(target),
        _ => Some(&words[..words.iter().position(assigns)?]),
    }
}
