//! Turns a piece of a proof's text into one list of steps, with its helpers written out. So moving
//! code into a helper or out of one changes nothing.

use rustc_hash::FxHashMap;

use super::steps::{Guard, Local, Origin, Routine, Start, Step, StepKind, Unfolded};
use crate::model::code::ClauseKind;
use crate::model::expression::{Expression, Operator};
use crate::model::scope::Reach;

/// Past these limits a helper stays a call, and is compared by itself.
const MAX_CALL_DEPTH: usize = 6;
const MAX_NESTING: usize = 400;
const MAX_WORK: usize = 200_000;
/// A larger argument gets a variable, so that trees do not multiply.
const MAX_ARGUMENT_PARTS: usize = 16;
const MAX_RETURNS: usize = 40;

/// What the names in a proof's text stand for.
pub trait Surroundings<'a> {
    fn helper(&self, name: &str) -> Option<Routine<'a>>;
    fn is_under_proof(&self, name: &str) -> bool;
    /// Whether the function gives the same result for the same arguments, as far as is known.
    fn has_definite_result(&self, name: &str) -> bool;
}

pub struct Unfolder<'a, 's> {
    surroundings: &'s dyn Surroundings<'a>,
    pub unfolded: Unfolded<'a>,
    frame: Frame<'a>,
    callers: Vec<&'a str>,
    origin: Origin<'a>,
    guard: Option<usize>,
    is_in_clause: bool,
    quantifiers: usize,
    nesting: usize,
    work: usize,
}

/// One call of a routine.
struct Frame<'a> {
    routine: Routine<'a>,
    /// What each of its variables stands for.
    bindings: FxHashMap<usize, Expression>,
    /// The conditions of the branches around the current statement.
    branches: Vec<(Expression, Origin<'a>)>,
    exits: Vec<Exit<'a>>,
    /// Each value that it returns, with the condition.
    returns: Vec<(Expression, Expression)>,
}

/// A `return`, `break` or `continue`. What follows it runs only if its condition did not hold.
struct Exit<'a> {
    condition: Expression,
    origin: Origin<'a>,
    leaves_function: bool,
}

impl<'a> Frame<'a> {
    fn new(routine: Routine<'a>) -> Self {
        Self {
            routine,
            bindings: FxHashMap::default(),
            branches: Vec::new(),
            exits: Vec::new(),
            returns: Vec::new(),
        }
    }
}

impl<'a, 's> Unfolder<'a, 's> {
    /// The routine's parameters are its inputs.
    pub fn new(routine: Routine<'a>, surroundings: &'s dyn Surroundings<'a>) -> Self {
        let mut unfolder = Self {
            surroundings,
            unfolded: Unfolded { routines: vec![routine], ..Unfolded::default() },
            frame: Frame::new(routine),
            callers: vec![routine.name],
            origin: Origin::start_of(routine),
            guard: None,
            is_in_clause: false,
            quantifiers: 0,
            nesting: 0,
            work: 0,
        };
        for parameter in 0..routine.syntax.parameters {
            unfolder.declare(parameter, Start::Given);
        }
        unfolder
    }

    /// Unfolds the routine's body. What it returns counts as a variable of its own.
    pub fn body(mut self, has_result: bool) -> Unfolded<'a> {
        let body = &self.frame.routine.syntax.body;
        if has_result {
            let result = self.result_of(body);
            self.guard = None;
            self.declare_result(result);
        } else {
            self.run(body);
        }
        self.unfolded
    }

    fn declare_result(&mut self, mut result: Expression) {
        let last = self.frame.routine.syntax.body.parts().filter_map(|part| match part {
            Expression::Placed(placed) => Some(placed),
            _ => None,
        });
        if let Some(placed) = last.last() {
            self.origin = Origin { line: placed.line, text: &placed.text, ..self.origin };
        }
        // A value that is chosen only to be returned is the result itself.
        if let Expression::Variable(variable) = result
            && self.unfolded.locals[variable].start == Start::Free
        {
            self.unfolded.locals[variable].name = "result";
        } else if result != Expression::NOTHING {
            result = self.add_local("result", Expression::NOTHING, Start::Value(result));
        }
        self.push(StepKind::Call, Operator::Return.of([result]));
    }

    pub fn push(&mut self, kind: StepKind, expression: Expression) {
        self.unfolded.steps.push(Step { kind, expression, guard: self.guard, origin: self.origin });
    }

    /// Adds a clause, of which the caller knows whether it is assumed or asserted.
    pub fn clause(&mut self, kind: StepKind, conditions: &[&'a Expression], origin: Origin<'a>) {
        let (outer, was_in_clause) = (self.origin, std::mem::replace(&mut self.is_in_clause, true));
        self.origin = origin;
        let values = conditions.iter().map(|condition| self.value(condition)).collect();
        self.push(kind, Expression::Operation(Operator::Or, values));
        (self.origin, self.is_in_clause) = (outer, was_in_clause);
    }

    fn run(&mut self, statement: &'a Expression) {
        self.visit(statement, false);
    }

    fn value(&mut self, expression: &'a Expression) -> Expression {
        self.visit(expression, true)
    }

    fn visit(&mut self, expression: &'a Expression, is_used: bool) -> Expression {
        self.work += 1;
        self.nesting += 1;
        let outer = self.origin;
        let value = match expression {
            Expression::Number(_) | Expression::Name(_) => expression.clone(),
            Expression::Variable(variable) => match self.frame.bindings.get(variable) {
                Some(bound) => bound.clone(),
                None => self.declare(*variable, Start::Given),
            },
            Expression::Placed(placed) => {
                self.origin = self.origin_of(expression);
                self.visit(&placed.expression, is_used)
            }
            Expression::Operation(operator, operands) => {
                self.operation(*operator, operands, is_used)
            }
        };
        // A statement such as `*p;` or `goto end;` has no effect that we know, and is a step too.
        if !is_used && value != Expression::NOTHING && matches!(value, Expression::Operation(..)) {
            self.push(StepKind::Action, value.clone());
        }
        self.origin = outer;
        self.nesting -= 1;
        if is_used { value } else { Expression::NOTHING }
    }

    fn origin_of(&self, expression: &'a Expression) -> Origin<'a> {
        let Expression::Placed(placed) = expression else { return self.origin };
        let reach =
            self.frame.routine.scope.map_or(Reach::Unknown, |scope| scope.reach_at(placed.line));
        Origin {
            line: placed.line,
            text: &placed.text,
            reach,
            is_undecided: self.origin.is_undecided,
            ..Origin::start_of(self.frame.routine)
        }
    }

    fn operation(
        &mut self,
        operator: Operator,
        operands: &'a [Expression],
        is_used: bool,
    ) -> Expression {
        match (operator, operands) {
            (Operator::Block, [statements @ .., last]) => {
                statements.iter().for_each(|statement| self.run(statement));
                return self.visit(last, is_used);
            }
            (Operator::Undecided, [inner]) => {
                self.origin.is_undecided = true;
                return self.visit(inner, is_used);
            }
            (Operator::If, [condition, then, otherwise]) => {
                return self.choice(condition, then, otherwise, is_used);
            }
            (Operator::Call, [function, arguments @ ..]) => {
                return self.call(function, arguments, is_used);
            }
            (Operator::Any, [type_]) => {
                let input = self.add_local(Local::ANONYMOUS, type_.clone(), Start::Free);
                self.choose_last_local(type_);
                return input;
            }
            (
                Operator::Quantified,
                [Expression::Name(quantifier), Expression::Variable(variable), body],
            ) => {
                self.quantifiers += 1;
                let type_ = self.type_of(*variable);
                let bound = Expression::other(
                    quantifier,
                    [Expression::Number(self.quantifiers as i128), type_],
                );
                self.frame.bindings.insert(*variable, bound);
                let body = self.value(body);
                self.quantifiers -= 1;
                return body;
            }
            (Operator::Closure, [parameters @ .., body]) => {
                let mut parts: Vec<Expression> =
                    parameters.iter().map(|parameter| self.value(parameter)).collect();
                let (guard, exits) = (self.guard, self.frame.exits.len());
                parts.push(self.value(body));
                self.guard = guard;
                self.frame.exits.truncate(exits);
                return Expression::Operation(operator, parts);
            }
            (Operator::Declare, [Expression::Variable(variable), value @ ..]) => {
                self.declaration(*variable, value.first());
            }
            (Operator::Loop, [condition, body]) => self.repetition(condition, body),
            (Operator::Return, value) => {
                let value = value.first().map_or(Expression::NOTHING, |value| self.value(value));
                self.frame.returns.push((self.branch_condition(), value));
                self.leave(true);
            }
            (Operator::Leave, _) => {
                self.push(StepKind::Action, Expression::Operation(operator, operands.to_vec()));
                self.leave(false);
            }
            (Operator::Clause(kind), [condition]) => {
                let kind = match kind {
                    ClauseKind::Assumes | ClauseKind::Requires => StepKind::Assumption,
                    ClauseKind::Asserts | ClauseKind::Ensures | ClauseKind::Decreases => {
                        StepKind::Assertion
                    }
                    ClauseKind::Assigns | ClauseKind::Invariant | ClauseKind::Covers => {
                        StepKind::Annotation
                    }
                };
                self.clause(kind, &[condition], self.origin);
            }
            _ => {
                let value = Expression::Operation(
                    operator,
                    operands.iter().map(|operand| self.value(operand)).collect(),
                );
                if !matches!(operator, Operator::Assign | Operator::Aside) {
                    return value;
                }
                self.push(StepKind::Action, value.clone());
                return if is_used { value } else { Expression::NOTHING };
            }
        }
        Expression::NOTHING
    }

    fn type_of(&self, variable: usize) -> Expression {
        let declared = self.frame.routine.syntax.variables.get(variable);
        // The length of an array may be a variable.
        declared.map_or(Expression::NOTHING, |declared| self.bound(&declared.type_))
    }

    fn bound(&self, expression: &Expression) -> Expression {
        match expression.unplaced() {
            Expression::Variable(variable) => {
                self.frame.bindings.get(variable).cloned().unwrap_or(Expression::NOTHING)
            }
            Expression::Operation(operator, operands) => Expression::Operation(
                *operator,
                operands.iter().map(|operand| self.bound(operand)).collect(),
            ),
            other => other.clone(),
        }
    }

    fn declaration(&mut self, variable: usize, value: Option<&'a Expression>) {
        let Some((Operator::Any, [chosen])) = value.and_then(Expression::operation) else {
            let start = value.map_or(Start::Free, |value| Start::Value(self.value(value)));
            self.declare(variable, start);
            return;
        };
        self.declare(variable, Start::Free);
        self.choose_last_local(chosen);
    }

    /// The verifier gives it any value of the `chosen` type, which may be narrower than its own.
    fn choose_last_local(&mut self, chosen: &Expression) {
        let Some(local) = self.unfolded.locals.last_mut() else { return };
        local.is_chosen = true;
        if let Some((least, greatest)) = chosen.range()
            && local.type_.holds(least)
            && local.type_.holds(greatest)
        {
            local.type_ = chosen.clone();
        }
    }

    fn declare(&mut self, variable: usize, start: Start) -> Expression {
        let name =
            self.frame.routine.syntax.variables.get(variable).map_or("", |declared| &declared.name);
        let local = self.add_local(name, self.type_of(variable), start);
        self.frame.bindings.insert(variable, local.clone());
        local
    }

    fn add_local(&mut self, name: &'a str, type_: Expression, start: Start) -> Expression {
        let local = Expression::Variable(self.unfolded.locals.len());
        let function = self.frame.routine.name;
        self.unfolded.locals.push(Local { name, function, type_, start, is_chosen: false });
        self.push(StepKind::Declaration, local.clone());
        local
    }

    fn choice(
        &mut self,
        condition: &'a Expression,
        then: &'a Expression,
        otherwise: &'a Expression,
        is_used: bool,
    ) -> Expression {
        let (test, origin) = (self.value(condition), self.origin_of(condition));
        let (guard, exits) = (self.guard, self.frame.exits.len());
        let then = self.branch(test.clone(), origin, then, is_used);
        self.guard = guard;
        let opposite = Operator::Not.of([test.clone()]);
        let otherwise =
            self.branch(opposite, Origin { is_negated: true, ..origin }, otherwise, is_used);
        self.resume(guard, exits);
        if is_used { Operator::If.of([test, then, otherwise]) } else { Expression::NOTHING }
    }

    fn repetition(&mut self, condition: &'a Expression, body: &'a Expression) {
        let (test, origin) = (self.value(condition), self.origin_of(condition));
        let (guard, exits) = (self.guard, self.frame.exits.len());
        // A `switch` is a loop whose condition is false, and whose body runs once.
        let test = if test.constant() == Some(0) { Expression::Number(1) } else { test };
        self.push(StepKind::Action, Operator::Loop.of([test.clone()]));
        self.branch(test, Origin { is_loop: true, ..origin }, body, false);
        let inner = self.frame.exits.split_off(exits);
        self.frame.exits.extend(inner.into_iter().filter(|exit| exit.leaves_function));
        self.resume(guard, exits);
    }

    fn branch(
        &mut self,
        condition: Expression,
        origin: Origin<'a>,
        body: &'a Expression,
        is_used: bool,
    ) -> Expression {
        self.add_guard(condition.clone(), origin);
        self.frame.branches.push((condition, origin));
        let value = self.visit(body, is_used);
        self.frame.branches.pop();
        value
    }

    /// Goes on after a branch or a loop, in the executions that took none of its exits.
    fn resume(&mut self, guard: Option<usize>, known_exits: usize) {
        self.guard = guard;
        for index in known_exits..self.frame.exits.len() {
            let Exit { condition, origin, .. } = &self.frame.exits[index];
            let origin = Origin { is_negated: !origin.is_negated, ..*origin };
            self.add_guard(Operator::Not.of([condition.clone()]), origin);
        }
    }

    fn leave(&mut self, leaves_function: bool) {
        let origin = self.frame.branches.last().map_or(self.origin, |(_, origin)| *origin);
        self.frame.exits.push(Exit { condition: self.branch_condition(), origin, leaves_function });
        self.add_guard(Expression::Number(0), self.origin);
    }

    fn branch_condition(&self) -> Expression {
        Expression::Operation(
            Operator::And,
            self.frame.branches.iter().map(|(test, _)| test.clone()).collect(),
        )
    }

    fn add_guard(&mut self, condition: Expression, origin: Origin<'a>) {
        let (parent, position) = (self.guard, self.unfolded.steps.len());
        self.guard = Some(self.unfolded.guards.len());
        self.unfolded.guards.push(Guard { condition, parent, position, origin });
    }

    fn call(
        &mut self,
        function: &'a Expression,
        arguments: &'a [Expression],
        is_used: bool,
    ) -> Expression {
        let function = self.value(function);
        let arguments: Vec<Expression> =
            arguments.iter().map(|argument| self.value(argument)).collect();
        let name = if let Expression::Name(name) = &function { name.as_str() } else { "" };
        let has_room = self.callers.len() <= MAX_CALL_DEPTH
            && self.nesting < MAX_NESTING
            && self.work < MAX_WORK;
        match self.surroundings.helper(name) {
            Some(helper)
                if has_room
                    && !self.callers.contains(&helper.name)
                    && helper.syntax.parameters == arguments.len() =>
            {
                return self.inline(helper, arguments, is_used);
            }
            None if matches!(name, "abort" | "exit") => {
                self.push(StepKind::Assumption, Expression::Number(0));
                return Expression::NOTHING;
            }
            _ => {}
        }
        let kind =
            if self.surroundings.is_under_proof(name) { StepKind::Call } else { StepKind::Action };
        let call = Expression::Operation(Operator::Call, [vec![function], arguments].concat());
        if !self.is_in_clause {
            self.push(kind, call.clone());
        }
        if is_used { call } else { Expression::NOTHING }
    }

    fn inline(
        &mut self,
        helper: Routine<'a>,
        arguments: Vec<Expression>,
        is_used: bool,
    ) -> Expression {
        let (caller, guard) = (std::mem::replace(&mut self.frame, Frame::new(helper)), self.guard);
        self.callers.push(helper.name);
        self.unfolded.routines.push(helper);
        for (parameter, argument) in arguments.into_iter().enumerate() {
            let is_small =
                argument.parts().nth(MAX_ARGUMENT_PARTS).is_none() && !argument.has(Operator::Call);
            if !is_small || helper.changes_variable(parameter) {
                self.declare(parameter, Start::Value(argument));
                continue;
            }
            let type_ = self.type_of(parameter);
            let converted = if type_.range().is_some() {
                Operator::Cast.of([type_, argument])
            } else {
                argument
            };
            self.frame.bindings.insert(parameter, converted);
        }
        let result = if is_used {
            self.result_of(&helper.syntax.body)
        } else {
            self.visit(&helper.syntax.body, false)
        };
        self.callers.pop();
        (self.frame, self.guard) = (caller, guard);
        result
    }

    /// Unfolds a body, and gives one expression for all that it may return.
    fn result_of(&mut self, body: &'a Expression) -> Expression {
        let last = self.value(body);
        let mut returns = std::mem::take(&mut self.frame.returns);
        if returns.len() > MAX_RETURNS {
            return Expression::other(
                "returns",
                returns.into_iter().flat_map(<[_; 2]>::from).chain([last]),
            );
        }
        let has_no_value = |value: &Expression| {
            value.operator() == Some(Operator::Assign)
                || value.parts().any(|part| *part == Expression::NOTHING)
        };
        let otherwise = if has_no_value(&last) {
            returns.pop().map_or(Expression::NOTHING, |(_, value)| value)
        } else {
            last
        };
        returns.into_iter().rev().fold(otherwise, |rest, (condition, value)| {
            if value == rest { rest } else { Operator::If.of([condition, value, rest]) }
        })
    }
}
