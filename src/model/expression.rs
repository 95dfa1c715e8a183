//! Code as a tree that is the same for C and Rust. Statements are expressions too.

use super::code::ClauseKind;
use super::digest::Hasher;

/// No tree is deeper, so that walking one cannot overflow the stack.
pub const MAX_DEPTH: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Number(i128),
    /// A function, a global, a type or a field.
    Name(String),
    /// An index into the function's variables, so that renaming one changes no tree.
    Variable(usize),
    Operation(Operator, Vec<Expression>),
    Placed(Box<Placed>),
}

/// A statement or a condition, with where and how the source has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placed {
    pub line: u32,
    /// Before macros are expanded. Of an `if` or a loop, it is only the condition.
    pub text: String,
    pub expression: Expression,
}

/// The comment on each operator lists its operands. Other spellings are turned into these, as
/// `a > b` becomes `b < a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// Statements. The last one gives the value.
    Block,
    /// A variable, and its first value if it has one.
    Declare,
    /// A place and its new value.
    Assign,
    /// A condition and two branches.
    If,
    /// A condition and a body.
    Loop,
    /// The value, if there is one.
    Return,
    /// The name `break` or `continue`.
    Leave,
    /// The function, then the arguments.
    Call,
    /// The variables that are its parameters, then its body.
    Closure,
    /// The quantifier's name, its variable and its body.
    Quantified,
    /// What is assumed, asserted or promised.
    Clause(ClauseKind),
    /// A digest of text that is addressed to the verifier, such as a pragma or code under
    /// `#ifndef CBMC`.
    Aside,
    /// Code under an `#if` of which nothing tells whether it holds.
    Undecided,
    /// A value that the verifier chooses, with its type if that is known.
    Any,
    /// The bits of a floating-point number, as a number that is ordered as it is.
    Float,
    /// A struct, a tuple, an array or a variant: what stands for its type, then the values in it.
    Record,
    /// A type and a value.
    Cast,
    /// A value and a field's name.
    Member,
    Dereference,
    Address,
    Not,
    And,
    Or,
    Less,
    LessOrEqual,
    Equal,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    /// A name for some syntax that no rule looks into, then its parts.
    Other,
}

/// These names are stored and hashed, so they never change.
const OPERATORS: [(Operator, &str); 44] = [
    (Operator::Block, "block"),
    (Operator::Declare, "let"),
    (Operator::Assign, "="),
    (Operator::If, "if"),
    (Operator::Loop, "loop"),
    (Operator::Return, "return"),
    (Operator::Leave, "leave"),
    (Operator::Call, "call"),
    (Operator::Closure, "closure"),
    (Operator::Quantified, "quantified"),
    (Operator::Clause(ClauseKind::Assumes), "assumes"),
    (Operator::Clause(ClauseKind::Asserts), "asserts"),
    (Operator::Clause(ClauseKind::Requires), "requires"),
    (Operator::Clause(ClauseKind::Ensures), "ensures"),
    (Operator::Clause(ClauseKind::Assigns), "assigns"),
    (Operator::Clause(ClauseKind::Invariant), "invariant"),
    (Operator::Clause(ClauseKind::Decreases), "decreases"),
    (Operator::Clause(ClauseKind::Covers), "covers"),
    (Operator::Aside, "aside"),
    (Operator::Undecided, "undecided"),
    (Operator::Any, "any"),
    (Operator::Float, "float"),
    (Operator::Record, "record"),
    (Operator::Cast, "cast"),
    (Operator::Member, "."),
    (Operator::Dereference, "deref"),
    (Operator::Address, "address"),
    (Operator::Not, "!"),
    (Operator::And, "&&"),
    (Operator::Or, "||"),
    (Operator::Less, "<"),
    (Operator::LessOrEqual, "<="),
    (Operator::Equal, "=="),
    (Operator::Add, "+"),
    (Operator::Subtract, "-"),
    (Operator::Multiply, "*"),
    (Operator::Divide, "/"),
    (Operator::Remainder, "%"),
    (Operator::ShiftLeft, "<<"),
    (Operator::ShiftRight, ">>"),
    (Operator::BitAnd, "&"),
    (Operator::BitOr, "|"),
    (Operator::BitXor, "^"),
    (Operator::Other, "other"),
];

impl Operator {
    pub fn name(self) -> &'static str {
        OPERATORS.iter().find(|(operator, _)| *operator == self).map_or("", |(_, name)| name)
    }

    pub fn named(wanted: &str) -> Option<Self> {
        OPERATORS.iter().find(|(_, name)| *name == wanted).map(|(operator, _)| *operator)
    }

    pub fn of<const N: usize>(self, operands: [Expression; N]) -> Expression {
        Expression::Operation(self, operands.into())
    }

    pub fn digest(self, mut operands: Vec<u64>) -> u64 {
        if self.is_commutative() {
            operands.sort_unstable();
        }
        operands.into_iter().fold(Hasher::new(self.name()), Hasher::number).finish()
    }

    fn is_commutative(self) -> bool {
        use Operator::{Add, BitAnd, BitOr, BitXor, Equal, Multiply};
        matches!(self, Equal | Add | Multiply | BitAnd | BitOr | BitXor)
    }

    /// Its value for operands that are all numbers.
    pub fn apply(self, operands: &[i128]) -> Option<i128> {
        let shift = |bits: i128| u32::try_from(bits).ok().filter(|bits| *bits < 127);
        match (self, operands) {
            (Self::Not, [value]) => Some(i128::from(*value == 0)),
            (Self::And, _) => Some(i128::from(operands.iter().all(|value| *value != 0))),
            (Self::Or, _) => Some(i128::from(operands.iter().any(|value| *value != 0))),
            (Self::If, [condition, then, otherwise]) => {
                Some(if *condition != 0 { *then } else { *otherwise })
            }
            (Self::Less, [left, right]) => Some(i128::from(left < right)),
            (Self::LessOrEqual, [left, right]) => Some(i128::from(left <= right)),
            (Self::Equal, [left, right]) => Some(i128::from(left == right)),
            (Self::Add, [left, right]) => left.checked_add(*right),
            (Self::Subtract, [left, right]) => left.checked_sub(*right),
            (Self::Multiply, [left, right]) => left.checked_mul(*right),
            (Self::Divide, [left, right]) => left.checked_div(*right),
            (Self::Remainder, [left, right]) => left.checked_rem(*right),
            (Self::ShiftLeft, [left, right]) => left.checked_mul(1 << shift(*right)?),
            (Self::ShiftRight, [left, right]) => Some(left >> shift(*right)?),
            (Self::BitAnd, [left, right]) => Some(left & right),
            (Self::BitOr, [left, right]) => Some(left | right),
            (Self::BitXor, [left, right]) => Some(left ^ right),
            _ => None,
        }
    }
}

impl Expression {
    pub const NOTHING: Self = Self::Operation(Operator::Block, Vec::new());

    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    pub fn other(label: &str, parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Operation(Operator::Other, [Self::name(label)].into_iter().chain(parts).collect())
    }

    /// A literal text. Only its digest is kept, since it may be long or secret.
    pub fn literal(text: &str) -> Self {
        Self::other("literal", [Self::Number(Hasher::of([text]).into())])
    }

    pub fn float(value: f64) -> Self {
        let magnitude = i128::from(value.abs().to_bits());
        Operator::Float.of([Self::Number(if value < 0.0 { -magnitude } else { magnitude })])
    }

    /// `left sign right`, for a sign that C and Rust share.
    pub fn binary(sign: &str, left: Self, right: Self) -> Self {
        match (sign, Operator::named(sign)) {
            (">", _) => Operator::Less.of([right, left]),
            (">=", _) => Operator::LessOrEqual.of([right, left]),
            ("!=", _) => Operator::Not.of([Operator::Equal.of([left, right])]),
            (_, Some(operator)) => operator.of([left, right]),
            (_, None) => match sign.strip_suffix('=').and_then(Operator::named) {
                Some(operator) if !left.has(Operator::Assign) => {
                    Operator::Assign.of([left.clone(), operator.of([left, right])])
                }
                _ => Self::other(sign, [left, right]),
            },
        }
    }

    pub fn negative(self) -> Self {
        match self.operation() {
            Some((Operator::Float, [Self::Number(bits)])) => {
                Operator::Float.of([Self::Number(-bits)])
            }
            _ => Operator::Subtract.of([Self::Number(0), self]),
        }
    }

    pub fn at(self, line: u32, text: String) -> Self {
        Self::Placed(Box::new(Placed { line, text, expression: self }))
    }

    pub fn unplaced(&self) -> &Self {
        match self {
            Self::Placed(placed) => placed.expression.unplaced(),
            other => other,
        }
    }

    pub fn operation(&self) -> Option<(Operator, &[Self])> {
        match self.unplaced() {
            Self::Operation(operator, operands) => Some((*operator, operands)),
            _ => None,
        }
    }

    /// It is empty for anything but an operation.
    pub fn operands(&self) -> &[Self] {
        self.operation().map_or(&[], |(_, operands)| operands)
    }

    pub fn operator(&self) -> Option<Operator> {
        self.operation().map(|(operator, _)| operator)
    }

    pub fn constant(&self) -> Option<i128> {
        match self.unplaced() {
            Self::Number(number) => Some(*number),
            Self::Operation(Operator::Cast, operands) => match &operands[..] {
                [type_, value] => value.constant().filter(|value| type_.holds(*value)),
                _ => None,
            },
            Self::Operation(operator, operands) => {
                operator.apply(&operands.iter().map(Self::constant).collect::<Option<Vec<_>>>()?)
            }
            _ => None,
        }
    }

    /// If this is a well-known integer type, gives the least and the greatest of its values.
    pub fn range(&self) -> Option<(i128, i128)> {
        if let Self::Name(name) = self { integer_range(name) } else { None }
    }

    /// Whether a cast to this type leaves `value` as it is.
    pub fn holds(&self, value: i128) -> bool {
        let (least, greatest) = self.range().unwrap_or((0, i8::MAX.into()));
        (least..=greatest).contains(&value)
    }

    /// Itself and all below it, in the order of the source.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match next {
                Self::Operation(_, operands) => pending.extend(operands.iter().rev()),
                Self::Placed(placed) => pending.push(&placed.expression),
                _ => {}
            }
            Some(next)
        })
    }

    pub fn has(&self, operator: Operator) -> bool {
        self.parts().any(|part| matches!(part, Self::Operation(own, _) if *own == operator))
    }

    /// The digest is the same in every release, and does not depend on lines or layout.
    pub fn digest(&self) -> u64 {
        self.digest_with(&mut |_| None)
    }

    /// `replace` may give the digest of any part.
    pub fn digest_with(&self, replace: &mut impl FnMut(&Self) -> Option<u64>) -> u64 {
        if let Some(digest) = replace(self) {
            return digest;
        }
        match self {
            Self::Number(number) => Hasher::new("number").wide_number(*number).finish(),
            Self::Name(name) => Hasher::of(["name", name]),
            Self::Variable(index) => Hasher::new("variable").number(*index as u64).finish(),
            Self::Placed(placed) => placed.expression.digest_with(replace),
            Self::Operation(operator, operands) => {
                let digests = operands.iter().map(|operand| operand.digest_with(replace));
                operator.digest(digests.collect())
            }
        }
    }
}

/// The least and the greatest value of an integer type of C or Rust, on a 64-bit machine.
pub fn integer_range(type_name: &str) -> Option<(i128, i128)> {
    let (bits, is_signed) = match type_name {
        "bool" | "_Bool" => (1, false),
        "u8" | "uint8_t" | "unsigned char" => (8, false),
        "u16" | "uint16_t" | "unsigned short" | "unsigned short int" => (16, false),
        "u32" | "uint32_t" | "unsigned" | "unsigned int" => (32, false),
        "u64" | "usize" | "uint64_t" | "size_t" | "uintptr_t" => (64, false),
        "unsigned long" | "unsigned long int" | "unsigned long long" => (64, false),
        "i8" | "int8_t" | "signed char" => (8, true),
        "i16" | "int16_t" | "short" | "short int" => (16, true),
        "i32" | "int32_t" | "int" | "signed" | "signed int" => (32, true),
        "i64" | "isize" | "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" => (64, true),
        "long" | "long int" | "long long" => (64, true),
        _ => return None,
    };
    Some(if is_signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) })
}
