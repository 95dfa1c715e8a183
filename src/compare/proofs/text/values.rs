//! What an expression comes to, with constants folded, so that two spellings of one value are equal.

use std::rc::Rc;

use super::condition::{Condition, Values};
use crate::model::digest::Hasher;
use crate::model::expression::{Expression, Operator};

/// A choice with more terms than this counts as one term.
const MAX_SIZE: usize = 400;

#[derive(Clone)]
pub struct FoldedValue {
    pub digest: u64,
    pub form: Form,
    pub range: Option<(i128, i128)>,
    /// It rests on something that only one version has, so it shows nothing about the other.
    pub is_doubtful: bool,
    pub size: usize,
}

#[derive(Clone)]
pub enum Form {
    Opaque,
    Number(i128),
    /// Its bits, as a number that is ordered as it is.
    Float(i128),
    /// The first value if the condition holds, and else the second.
    Choice(Rc<(Condition, FoldedValue, FoldedValue)>),
}

/// What the terms of conditions stand for.
#[derive(Default)]
pub struct Terms {
    pub doubtful: rustc_hash::FxHashSet<u64>,
    /// The range that each term's type allows, such as 0 to 255 for a `u8`.
    pub ranges: rustc_hash::FxHashMap<u64, Condition>,
}

impl FoldedValue {
    pub fn opaque(digest: u64) -> Self {
        Self { digest, form: Form::Opaque, range: None, is_doubtful: false, size: 1 }
    }

    pub fn number(number: i128) -> Self {
        Self {
            form: Form::Number(number),
            range: Some((number, number)),
            ..Self::opaque(Expression::Number(number).digest())
        }
    }

    pub fn constant(&self) -> Option<i128> {
        if let Form::Number(number) = self.form { Some(number) } else { None }
    }

    pub fn of_condition(condition: Condition) -> Self {
        Self::choice(condition, Self::number(1), Self::number(0))
    }

    pub fn choice(condition: Condition, then: Self, otherwise: Self) -> Self {
        if condition == Condition::TRUE || then.digest == otherwise.digest {
            return then;
        } else if condition == Condition::FALSE {
            return otherwise;
        }
        let size = condition.terms().len() + then.size + otherwise.size;
        let value = Self {
            range: then
                .range
                .zip(otherwise.range)
                .map(|(first, second)| (first.0.min(second.0), first.1.max(second.1))),
            ..Self::opaque(Operator::If.digest(vec![
                condition.digest(),
                then.digest,
                otherwise.digest,
            ]))
        };
        if size > MAX_SIZE {
            value
        } else {
            Self { size, form: Form::Choice(Rc::new((condition, then, otherwise))), ..value }
        }
    }

    pub fn converted_to(self, type_: &Expression) -> Self {
        let fits =
            self.range.is_some_and(|(least, greatest)| type_.holds(least) && type_.holds(greatest));
        if fits {
            return self;
        }
        let digest = Operator::Cast.digest(vec![type_.digest(), self.digest]);
        Self { range: type_.range(), is_doubtful: self.is_doubtful, ..Self::opaque(digest) }
    }

    /// The same expression has another value after something was stored.
    pub fn at_time(self, time: u64) -> Self {
        Self { digest: Hasher::new("at").number(self.digest).number(time).finish(), ..self }
    }
}

impl Terms {
    pub fn operation(&mut self, operator: Operator, operands: &[FoldedValue]) -> FoldedValue {
        let numbers: Option<Vec<i128>> = operands.iter().map(FoldedValue::constant).collect();
        let opaque = || {
            FoldedValue::opaque(
                operator.digest(operands.iter().map(|operand| operand.digest).collect()),
            )
        };
        let value = match (numbers.and_then(|numbers| operator.apply(&numbers)), operator, operands)
        {
            (Some(number), ..) => FoldedValue::number(number),
            (_, Operator::Float, [FoldedValue { form: Form::Number(bits), .. }]) => {
                FoldedValue { form: Form::Float(*bits), ..opaque() }
            }
            (_, Operator::Not, [value]) => FoldedValue::of_condition(self.truth(value).negated()),
            (_, Operator::And, _) => FoldedValue::of_condition(Condition::all(
                operands.iter().map(|value| self.truth(value)),
            )),
            (_, Operator::Or, _) => FoldedValue::of_condition(Condition::any(
                operands.iter().map(|value| self.truth(value)),
            )),
            (_, Operator::If, [test, then, otherwise]) => {
                FoldedValue::choice(self.truth(test), then.clone(), otherwise.clone())
            }
            (_, Operator::Less, [left, right]) => {
                FoldedValue::of_condition(self.order(left, right, (i128::MIN, -1)))
            }
            (_, Operator::LessOrEqual, [left, right]) => {
                FoldedValue::of_condition(self.order(left, right, (i128::MIN, 0)))
            }
            (_, Operator::Equal, [left, right]) => {
                FoldedValue::of_condition(self.order(left, right, (0, 0)))
            }
            _ => opaque(),
        };
        FoldedValue { is_doubtful: operands.iter().any(|operand| operand.is_doubtful), ..value }
    }

    pub fn truth(&mut self, value: &FoldedValue) -> Condition {
        self.order(value, &FoldedValue::number(0), (0, 0)).negated()
    }

    /// That `left - right` lies between two ends, each of which is -1, 0, 1 or unbounded.
    fn order(
        &mut self,
        left: &FoldedValue,
        right: &FoldedValue,
        (least, greatest): (i128, i128),
    ) -> Condition {
        let is_open = |end: i128| end == i128::MIN || end == i128::MAX;
        let around = |middle: i128| {
            let moved = |end: i128| if is_open(end) { end } else { middle.saturating_add(end) };
            Values::between(moved(least), moved(greatest))
        };
        let mirrored = |end: i128| if is_open(end) { !end } else { -end };
        let (term, values) = match (&left.form, &right.form) {
            (Form::Number(left), Form::Number(right)) => {
                return Condition::of((least..=greatest).contains(&(left.cmp(right) as i128)));
            }
            (Form::Choice(choice), Form::Number(_)) => {
                let (test, then, otherwise) = &**choice;
                let [then, otherwise] =
                    [then, otherwise].map(|value| self.order(value, right, (least, greatest)));
                return Condition::choice(test, then, otherwise);
            }
            (_, Form::Number(number)) => {
                let range = left.range.map(|(least, greatest)| {
                    Condition::within(left.digest, Values::between(least, greatest))
                });
                self.ranges.extend(range.map(|range| (left.digest, range)));
                (left.digest, around(*number))
            }
            (Form::Opaque | Form::Choice(_) | Form::Float(_), Form::Float(bits)) => {
                (Operator::Float.digest(vec![left.digest]), around(*bits))
            }
            (Form::Opaque | Form::Choice(_), _) if left.digest <= right.digest => {
                (Operator::Subtract.digest(vec![left.digest, right.digest]), around(0))
            }
            _ => return self.order(right, left, (mirrored(greatest), mirrored(least))),
        };
        if left.is_doubtful || right.is_doubtful {
            self.doubtful.insert(term);
        }
        Condition::within(term, values)
    }
}
