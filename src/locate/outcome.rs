//! How a condition came out, in a trace that names only the statements that ran.

use super::LocatedTrace;
use super::site::on_statement;
use super::stack::Point;
use crate::model::trace::Calls;
use crate::source::c::operators;
use crate::source::c::{access, known_functions, spelling, tokens};
use crate::source::{Body, Statement, StatementKind};

/// How many statements that leave no step are looked through.
const MAX_SILENT_STATEMENTS: usize = 64;

impl LocatedTrace<'_> {
    /// The `next` step tells the outcome if only one outcome leads there. Otherwise the condition's
    /// values do.
    pub(super) fn outcome_between(&self, test: Point, next: Point) -> Option<bool> {
        if self.trace.calls != Calls::All {
            return None;
        }
        let [from, to] =
            [test, next].map(|point| on_statement(self.files, self.trace, point, None).position);
        let body = self.files.program.body(from.function?);
        // The head of a `for` has three statements, and the one that starts a round is its test.
        let starts_round = self.trace.steps[test.step?].loop_head && from.line != to.line;
        let mut loops = body
            .statements_at(from.line?)
            .filter(|index| starts_round && body.statement(*index).repeats);
        let only_loop = loops.next().filter(|first| loops.all(|other| other == *first));
        let index = only_loop.or(from.statement)?;
        let condition = body.statement(index);
        let is_alone = only_loop.is_some() || body.statements_at(condition.first_line).count() == 1;
        let is_on_it = Some(condition.first_line) <= from.line;
        if condition.kind != StatementKind::Condition || !is_alone || !is_on_it {
            return None;
        }
        if next.frame != test.frame || to.function != from.function || to.statement == Some(index) {
            return None;
        }
        // A step gives only a line, which may have several statements.
        let targets: Vec<u32> = body.statements_at(to.line?).collect();
        match [true, false].map(|outcome| can_pass_silently(body, condition, outcome, &targets)) {
            [true, true] => self.evaluated(condition, test.step?),
            [true, false] => Some(true),
            [false, true] => Some(false),
            [false, false] => body
                .guards_of(to.statement?)
                .find(|(guard, _)| *guard == index)
                .map(|(_, outcome)| outcome),
        }
    }

    fn evaluated(&self, condition: &Statement, step: usize) -> Option<bool> {
        let memory = self.trace.memory.as_ref()?;
        // Another thread may have written a variable between its being read and this step.
        if memory.has_threads {
            return None;
        }
        access::truth(memory.after(step), &tokens::split(&condition.text))
    }
}

/// Whether an outcome can lead to one of the `targets` without a step on the way.
fn can_pass_silently(body: &Body, condition: &Statement, outcome: bool, targets: &[u32]) -> bool {
    let branches = condition.next.iter().filter(|(_, taken)| *taken == Some(outcome));
    let mut reached: Vec<u32> = branches.map(|(next, _)| *next).collect();
    for position in 0..MAX_SILENT_STATEMENTS {
        let Some(&index) = reached.get(position) else { return false };
        if targets.contains(&index) {
            return true;
        }
        if may_leave_no_step(body.statement(index)) {
            for (next, _) in &body.statement(index).next {
                if !reached.contains(next) {
                    reached.push(*next);
                }
            }
        }
    }
    true
}

/// CBMC shows no jump, no assumption and no assertion that holds, and a macro may be any of those.
fn may_leave_no_step(statement: &Statement) -> bool {
    let words = tokens::split(&statement.text);
    let is_macro =
        |name: &str| !name.contains(char::is_lowercase) || name.starts_with("__CPROVER_");
    match statement.kind {
        StatementKind::Jump => true,
        StatementKind::Return => words.len() <= 1,
        StatementKind::Plain => match spelling::call_at_start(&words) {
            Some((name, _)) => {
                known_functions::sounds_like_assume(name)
                    || known_functions::sounds_like_assert(name)
                    || is_macro(name)
            }
            None => !words.iter().any(|word| operators::is_assignment(word) || *word == "("),
        },
        StatementKind::Entry | StatementKind::Exit | StatementKind::Condition => false,
    }
}
