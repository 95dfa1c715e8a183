//! Just enough Boolean algebra to make a verifier's conditions and invariants short.

use std::fmt;

use crate::source::c::operators::{Outermost, joined_by, outermost};
use crate::source::c::tokens;

/// Simplifying is quadratic, and a longer disjunction would not become readable anyway.
const MAX_SIMPLIFIED: usize = 64;
const MAX_NESTING: usize = 64;

/// An expression, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Proposition {
    atom: String,
    holds: bool,
}

pub type Conjunction = Vec<Proposition>;

/// An expression on one line, whose parts are shown as they were written.
struct Written(String);

impl Written {
    fn new(text: &str) -> Self {
        Self(text.trim().trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn words(&self) -> Vec<&str> {
        tokens::tokens(&self.0).map(|token| token.text).collect()
    }

    fn offset_of(&self, word: &str) -> usize {
        word.as_ptr().addr() - self.0.as_ptr().addr()
    }

    /// The text of some of its `words`, without parentheses around them.
    fn part(&self, words: &[&str]) -> &str {
        match tokens::unparenthesized(words) {
            [] => "",
            [only] => &self.0[self.offset_of(only)..][..only.len()],
            [first, .., last] => &self.0[self.offset_of(first)..self.offset_of(last) + last.len()],
        }
    }

    /// The same, with another operator in place of `operator`, which is one of the `words`.
    fn part_with(&self, words: &[&str], operator: &str, other: &str) -> String {
        let mut text = self.part(words).to_owned();
        let start = self.offset_of(operator) - self.offset_of(self.part(words));
        text.replace_range(start..start + operator.len(), other);
        text
    }

    fn literal(&self, mut words: &[&str]) -> Proposition {
        let mut holds = true;
        for _ in 0..MAX_NESTING {
            let Outermost::Not(operand) = outermost(words) else { break };
            (words, holds) = (operand, !holds);
        }
        match outermost(words) {
            Outermost::Binary(_, operator @ "!=", _) => {
                Proposition { atom: self.part_with(words, operator, "=="), holds: !holds }
            }
            _ => Proposition { atom: self.part(words).to_owned(), holds },
        }
    }
}

/// The operands of `junction`, however they are parenthesized.
fn operands<'a, 't>(words: &'a [&'t str], junction: &str, nesting: usize) -> Vec<&'a [&'t str]> {
    match joined_by(words, junction) {
        Some(parts) if nesting < MAX_NESTING => {
            parts.into_iter().flat_map(|part| operands(part, junction, nesting + 1)).collect()
        }
        _ => vec![words],
    }
}

impl Proposition {
    pub fn parse(text: &str) -> Self {
        let written = Written::new(text);
        written.literal(&written.words())
    }

    pub fn negated(&self) -> Self {
        Self { atom: self.atom.clone(), holds: !self.holds }
    }

    /// The one of itself and its negation that has no `!`.
    pub fn positive(&self) -> Self {
        Self { atom: self.atom.clone(), holds: true }
    }

    pub fn is_true(&self) -> bool {
        match self.atom.as_str() {
            "1" | "true" | "" => self.holds,
            "0" | "false" => !self.holds,
            _ => false,
        }
    }

    /// Its text as an operand of `&&`.
    fn operand(&self) -> String {
        let is_loose = self.holds
            && matches!(
                outermost(&tokens::split(&self.atom)),
                Outermost::Binary(_, "||" | "?" | "=" | ",", _)
            );
        if is_loose { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Proposition {
    /// `!(a < b)` stays, since it is not `a >= b` for floating-point numbers.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.holds {
            return formatter.write_str(&self.atom);
        }
        let written = Written::new(&self.atom);
        let words = written.words();
        match outermost(&words) {
            Outermost::Binary(_, operator @ "==", _) => {
                formatter.write_str(&written.part_with(&words, operator, "!="))
            }
            Outermost::Binary(..) => write!(formatter, "!({})", self.atom),
            _ => write!(formatter, "!{}", self.atom),
        }
    }
}

/// The alternatives that `text` names, each as its conjuncts. Nothing is multiplied out.
pub fn alternatives(text: &str) -> Vec<Conjunction> {
    let written = Written::new(text);
    let conjuncts = |words| {
        let literals = operands(words, "&&", 0).into_iter().map(|part| written.literal(part));
        literals.filter(|literal| !literal.is_true()).collect()
    };
    operands(&written.words(), "||", 0).into_iter().map(conjuncts).collect()
}

/// An equivalent disjunction with fewer literals. An empty conjunction in it is `true`.
pub fn simplified(mut terms: Vec<Conjunction>) -> Vec<Conjunction> {
    terms.sort();
    terms.dedup();
    while terms.len() <= MAX_SIMPLIFIED && simplify_once(&mut terms) {}
    terms
}

/// `a || a && b` is `a`, and `a && x || a && b && !x` is `a && x || a && b`.
fn simplify_once(terms: &mut Vec<Conjunction>) -> bool {
    let count = terms.len();
    for (small, large) in (0..count * count).map(|pair| (pair / count, pair % count)) {
        let missing: Vec<&Proposition> =
            terms[small].iter().filter(|literal| !terms[large].contains(literal)).collect();
        match missing[..] {
            [] if small != large => drop(terms.remove(large)),
            // `x && !x` never holds, so it says nothing about the other term.
            [only]
                if terms[large].contains(&only.negated())
                    && !terms[small].contains(&only.negated()) =>
            {
                let redundant = only.negated();
                terms[large].retain(|literal| *literal != redundant);
            }
            _ => continue,
        }
        return true;
    }
    false
}

/// Takes out of every term the literals that all of them have.
pub fn pull_out_common(terms: &mut [Conjunction]) -> Conjunction {
    let Some((first, others)) = terms.split_first() else { return Vec::new() };
    let is_common = |literal: &&Proposition| others.iter().all(|term| term.contains(literal));
    let common: Conjunction = first.iter().filter(is_common).cloned().collect();
    terms.iter_mut().for_each(|term| term.retain(|literal| !common.contains(literal)));
    common
}

pub fn conjunction_text(term: &[Proposition]) -> String {
    match term {
        [] => "true".to_owned(),
        [only] => only.to_string(),
        _ => term.iter().map(Proposition::operand).collect::<Vec<_>>().join(" && "),
    }
}

pub fn disjunction_text(terms: &[Conjunction]) -> String {
    let operand = |term: &Conjunction| match term.len() {
        2.. if terms.len() > 1 => format!("({})", conjunction_text(term)),
        _ => conjunction_text(term),
    };
    terms.iter().map(operand).collect::<Vec<_>>().join(" || ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn negation_keeps_the_meaning() {
        for (text, negated) in [
            ("x", "!x"),
            ("!p->next", "p->next"),
            ("(!(x == 0))", "x == 0"),
            ("x == 0", "x != 0"),
            ("!x == y", "!x != y"),
            ("a < b", "!(a < b)"),
            ("!a && b", "!(!a && b)"),
            ("a & b == c", "!(a & b == c)"),
            ("(a) + (b)", "!((a) + (b))"),
            ("f(a == b)", "!f(a == b)"),
        ] {
            assert_eq!(Proposition::parse(text).negated().to_string(), negated, "{text}");
        }
    }

    #[test]
    fn common_parts_are_pulled_out() {
        let mut terms = alternatives("((n > 0) && (i == 0)) || (i == 1 && (a || b) && n > 0)");
        assert_eq!(conjunction_text(&pull_out_common(&mut terms)), "n > 0");
        assert_eq!(disjunction_text(&terms), "i == 0 || (i == 1 && (a || b))");
    }

    #[test]
    fn a_conditional_expression_is_not_split() {
        assert_eq!(disjunction_text(&alternatives("a || b ? c : d && e")), "a || b ? c : d && e");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn simplifying_keeps_the_truth_table(
            terms in prop::collection::vec(prop::collection::vec((0..4u8, any::<bool>()), 0..4), 0..7)
        ) {
            let literal = |&(atom, holds): &(u8, bool)| Proposition { atom: atom.to_string(), holds };
            let terms: Vec<Conjunction> =
                terms.iter().map(|term| term.iter().map(literal).collect()).collect();
            let simple = simplified(terms.clone());
            for values in 0..16 {
                let holds = |literal: &Proposition| (values >> literal.atom.parse::<u8>().unwrap() & 1 == 1) == literal.holds;
                let value = |terms: &[Conjunction]| terms.iter().any(|term| term.iter().all(holds));
                prop_assert_eq!(value(&terms), value(&simple));
            }
        }

        #[test]
        fn any_text_is_taken(text in "[()!&|=<a1 ?,;\\[\\]é#\"]{0,24}") {
            prop_assert!(!alternatives(&text).is_empty());
            prop_assert!(!Proposition::parse(&text).negated().to_string().contains('\n'));
        }
    }
}
