//! What is worked out from a function's tree, in any language.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::code::{ClauseKind, Syntax, Variable};
use crate::model::digest::Hasher;
use crate::model::expression::{Expression, Operator};
use crate::model::text::shorten;
use crate::source::c::tokens;

/// Syntax that is nested deeper is compared by its tokens alone.
const MAX_NESTING: usize = 80;
const MAX_WRITTEN_CHARS: usize = 160;

pub struct Lowered {
    pub whole: Arc<Syntax>,
    /// Only what is addressed to the verifier.
    pub clauses: Arc<Syntax>,
    /// A digest of the rest, without the names of variables and callees.
    pub behaviour: u64,
    pub mentions: Vec<Mention>,
    pub has_loop: bool,
}

/// A name in a function.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    pub line: u32,
    pub context: MentionedIn,
    pub is_called: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MentionedIn {
    Code,
    Assertion,
    /// An assumption, or a clause of a contract.
    Assumption,
}

/// A function's variables while it is being lowered.
#[derive(Default)]
pub struct Locals {
    variables: Vec<Variable>,
    /// The variables that are in scope, by name, the innermost last.
    visible: FxHashMap<String, Vec<usize>>,
    declared: Vec<String>,
    nesting: usize,
}

impl Locals {
    pub fn declare(&mut self, name: &str, type_: Expression) -> usize {
        let variable = self.reserve(name, type_);
        self.show(name, variable);
        variable
    }

    /// Adds a variable that no name stands for yet.
    pub fn reserve(&mut self, name: &str, type_: Expression) -> usize {
        self.variables.push(Variable { name: name.to_owned(), type_ });
        self.variables.len() - 1
    }

    /// Makes `name` stand for `variable` until the scope is closed.
    pub fn show(&mut self, name: &str, variable: usize) {
        self.visible.entry(name.to_owned()).or_default().push(variable);
        self.declared.push(name.to_owned());
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.visible.get(name)?.last().copied()
    }

    pub fn type_of(&self, variable: usize) -> &Expression {
        &self.variables[variable].type_
    }

    pub fn count(&self) -> usize {
        self.variables.len()
    }

    /// Gives what `close_scope` takes.
    pub fn open_scope(&self) -> usize {
        self.declared.len()
    }

    pub fn close_scope(&mut self, outer: usize) {
        for name in self.declared.split_off(outer) {
            self.visible.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// Whether there is room for another level of syntax. If so, `ascend` must follow.
    pub fn descend(&mut self) -> bool {
        let has_room = self.nesting < MAX_NESTING;
        self.nesting += usize::from(has_room);
        has_room
    }

    pub fn ascend(&mut self) {
        self.nesting -= 1;
    }

    pub fn into_variables(self) -> Vec<Variable> {
        self.variables
    }
}

/// Stands for code that is not looked into. It keeps the names, so that calls are still followed.
pub fn too_deep(code: &str) -> Expression {
    let mut words = tokens::split(code);
    let digest = Expression::Number(Hasher::of(words.iter().copied()).into());
    words.retain(|word| tokens::is_identifier(word));
    words.sort_unstable();
    words.dedup();
    Expression::other("tokens", [digest].into_iter().chain(words.into_iter().map(Expression::name)))
}

/// Source text on one line, without comments and a final `;`, and cut if it is long.
pub fn written(code: &str) -> String {
    let (mut text, mut end) = (String::new(), None);
    let words = tokens::tokens(code).take(MAX_WRITTEN_CHARS + 1);
    for word in words.filter(|word| word.text != "\\") {
        if end.is_some_and(|end| end < word.offset) {
            text.push(' ');
        }
        text.extend(word.text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }));
        end = Some(word.offset + word.text.len());
    }
    shorten(text.trim_end_matches([';', ' ']), MAX_WRITTEN_CHARS)
}

impl Lowered {
    pub fn new(syntax: Syntax) -> Self {
        let mut clauses = Vec::new();
        let code = without_clauses(&syntax.body, &mut clauses);
        let mut mentions = Vec::new();
        for variable in &syntax.variables {
            add_mentions(&variable.type_, 0, MentionedIn::Code, &mut mentions);
        }
        add_mentions(&syntax.body, 0, MentionedIn::Code, &mut mentions);
        let is_loop = |part: &Expression| match part.operation() {
            Some((Operator::Loop, [condition, _])) => condition.constant() != Some(0),
            Some((Operator::Other, [Expression::Name(label), ..])) => label == "goto_statement",
            other => other.is_some_and(|(operator, _)| operator == Operator::Closure),
        };
        let clauses = match clauses.is_empty() {
            true => Syntax::new(
                syntax.variables[..syntax.parameters].to_vec(),
                syntax.parameters,
                Expression::NOTHING,
            ),
            false => Syntax::new(
                syntax.variables.clone(),
                syntax.parameters,
                Expression::Operation(Operator::Block, clauses),
            ),
        };
        Self {
            behaviour: behaviour(&code, &syntax),
            has_loop: code.parts().any(is_loop),
            clauses: Arc::new(clauses),
            whole: Arc::new(syntax),
            mentions,
        }
    }
}

/// An `if` that holds nothing but clauses is part of them, as in `if (bad) reach_error();`.
fn is_for_verifier(expression: &Expression) -> bool {
    let is_empty = |branch: &Expression| *branch == Expression::NOTHING;
    match expression.operation() {
        Some((Operator::Clause(_) | Operator::Aside, _)) => true,
        Some((Operator::Block | Operator::Undecided, parts) | (Operator::If, [_, parts @ ..])) => {
            !parts.iter().all(is_empty)
                && parts.iter().all(|part| is_empty(part) || is_for_verifier(part))
        }
        _ => false,
    }
}

fn without_clauses(expression: &Expression, clauses: &mut Vec<Expression>) -> Expression {
    if is_for_verifier(expression) {
        clauses.push(expression.clone());
        return Expression::NOTHING;
    }
    let Some((operator, operands)) = expression.operation() else {
        return expression.unplaced().clone();
    };
    let mut kept = Vec::new();
    for operand in operands {
        match without_clauses(operand, clauses) {
            Expression::Operation(Operator::Block, inner) if operator == Operator::Block => {
                kept.extend(inner);
            }
            other => kept.push(other),
        }
    }
    match operator {
        Operator::Block | Operator::Undecided if kept.len() == 1 => kept.remove(0),
        _ => Expression::Operation(operator, kept),
    }
}

fn behaviour(code: &Expression, syntax: &Syntax) -> u64 {
    let mut numbers: FxHashMap<usize, usize> =
        (0..syntax.parameters).map(|index| (index, index)).collect();
    let (mut hasher, mut is_callee) = (Hasher::new("behaviour"), false);
    // Parts come in the order of the source, so a call's function comes right after the call.
    let digest = code.digest_with(&mut |part| {
        let was_callee = std::mem::replace(&mut is_callee, part.operator() == Some(Operator::Call));
        match part {
            Expression::Name(_) if was_callee => Some(0),
            Expression::Variable(index) => {
                let next = numbers.len();
                let number = *numbers.entry(*index).or_insert(next);
                Some(
                    Hasher::new("variable")
                        .number(number as u64)
                        .number(syntax.variables[*index].type_.digest())
                        .finish(),
                )
            }
            _ => None,
        }
    });
    hasher = syntax.parameter_types().fold(hasher, Hasher::number);
    hasher.number(digest).finish()
}

fn add_mentions(
    expression: &Expression,
    line: u32,
    context: MentionedIn,
    found: &mut Vec<Mention>,
) {
    let mention =
        |name: &String, is_called| Mention { name: name.clone(), line, context, is_called };
    match expression {
        Expression::Number(_) | Expression::Variable(_) => {}
        Expression::Name(name) => found.push(mention(name, false)),
        Expression::Placed(placed) => add_mentions(&placed.expression, placed.line, context, found),
        Expression::Operation(operator, operands) => {
            let context = match operator {
                Operator::Clause(ClauseKind::Asserts | ClauseKind::Covers) => {
                    MentionedIn::Assertion
                }
                Operator::Clause(_) => MentionedIn::Assumption,
                _ => context,
            };
            let rest = match (operator, &operands[..]) {
                (Operator::Call, [Expression::Name(function), arguments @ ..]) => {
                    found.push(Mention { context, ..mention(function, true) });
                    arguments
                }
                (Operator::Member, [object, _]) => std::slice::from_ref(object),
                (Operator::Other | Operator::Leave | Operator::Quantified, [_, rest @ ..]) => rest,
                (_, all) => all,
            };
            rest.iter().for_each(|operand| add_mentions(operand, line, context, found));
        }
    }
}
