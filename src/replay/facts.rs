//! What an assumption or the outcome of a condition says about single values.

use super::number::{Number, without_casts};
use crate::model::value::{Assumption, Value};
use crate::source::c::operators::{Outermost, compares, joined_by, outermost};
use crate::source::c::tokens::{self, split_at_top};

/// Conditions that are nested deeper say nothing.
const MAX_DEPTH: usize = 32;
/// A longer conjunct describes a whole structure, and is passed over.
const MAX_WORDS: usize = 400;
/// Each comparison with its negation, and with its mirror image.
const OPERATORS: [[&str; 3]; 6] = [
    ["==", "!=", "=="],
    ["!=", "==", "!="],
    ["<=", ">", ">="],
    [">=", "<", "<="],
    ["<", ">=", ">"],
    [">", "<=", "<"],
];

/// Such as `len > 3`.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// An expression, as [`subject`] spells it.
    pub subject: String,
    operator: &'static str,
    /// `None` for what is no constant, such as an address.
    pub operand: Option<Number>,
}

impl Constraint {
    pub fn is_equation(&self) -> bool {
        self.operator == "=="
    }

    fn allows(&self, value: Number) -> bool {
        let Some(operand) = self.operand else { return true };
        let ordering = value.compare(operand);
        ordering
            .and_then(|ordering| compares(self.operator, ordering))
            .unwrap_or(self.operator == "!=")
    }
}

/// A plain value that all `facts` allow, and that `fits`.
pub fn solution(facts: &[Constraint], fits: impl Fn(Number) -> bool) -> Option<Number> {
    let bounds = facts.iter().filter_map(|fact| fact.operand);
    let near = bounds.flat_map(|bound| [0, 1, -1].map(|step| bound.plus(step))).flatten();
    let mut candidates = [Number::ZERO, Number::ONE].into_iter().chain(near);
    candidates.find(|value| fits(*value) && facts.iter().all(|fact| fact.allows(*value)))
}

pub fn of_assumption(assumption: &Assumption<'_>) -> Vec<Constraint> {
    let equation = |value: &Value<'_>| Constraint {
        subject: subject(&tokens::split(&value.subject)),
        operator: "==",
        operand: Number::parse(&tokens::split(&value.literal)),
    };
    match assumption {
        Assumption::Values(values) => values.iter().map(equation).collect(),
        Assumption::Text(text) => of_text(text),
    }
}

/// The text is a list of conditions; CBMC and ESBMC write assignments instead.
fn of_text(text: &str) -> Vec<Constraint> {
    let mut facts = Vec::new();
    for conjunct in tokens::split(text).split(|word| *word == ";") {
        match split_at_top(conjunct, "=")[..] {
            _ if conjunct.len() > MAX_WORDS => {}
            [left, right] => facts.push(Constraint {
                subject: subject(left),
                operator: "==",
                operand: Number::parse(right),
            }),
            _ => collect(conjunct, true, &mut facts, 0),
        }
    }
    facts
}

pub fn of_condition(text: &str, outcome: bool) -> Vec<Constraint> {
    let mut facts = Vec::new();
    collect(&tokens::split(text), outcome, &mut facts, 0);
    facts
}

fn collect(words: &[&str], holds: bool, facts: &mut Vec<Constraint>, depth: usize) {
    if words.is_empty() || depth > MAX_DEPTH {
        return;
    }
    let comparison = |sign: &str| OPERATORS.iter().find(|forms| forms[0] == sign);
    match outermost(words) {
        Outermost::Binary(_, junction @ ("&&" | "||"), _) if holds == (junction == "&&") => {
            let parts = joined_by(words, junction).unwrap_or_default();
            parts.iter().for_each(|part| collect(part, holds, facts, depth + 1));
        }
        Outermost::Binary(_, "&&" | "||" | "?", _) => {}
        Outermost::Binary(left, sign, right) if let Some(forms) = comparison(sign) => {
            let operator = forms[usize::from(!holds)];
            let mirrored = comparison(operator).map_or("", |forms| forms[2]);
            facts.push(match Number::parse(left) {
                None => {
                    Constraint { subject: subject(left), operator, operand: Number::parse(right) }
                }
                operand => Constraint { subject: subject(right), operator: mirrored, operand },
            });
        }
        Outermost::Not(operand) => collect(operand, !holds, facts, depth + 1),
        Outermost::Operand(["likely" | "unlikely", operand @ ..]) => {
            collect(operand, holds, facts, depth + 1);
        }
        _ => facts.push(Constraint {
            subject: subject(words),
            operator: if holds { "!=" } else { "==" },
            operand: Some(Number::ZERO),
        }),
    }
}

/// One spelling for an expression. An assignment stands for its target.
pub fn subject(words: &[&str]) -> String {
    without_casts(split_at_top(without_casts(words), "=")[0]).join(" ")
}
