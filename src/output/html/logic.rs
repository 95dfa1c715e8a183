//! Just enough Boolean algebra to make a verifier's conditions and invariants short. They are split
//! by tokens, since they are often not C that a parser takes: they may have `\result` or `main::x`,
//! or be cut short.

use std::fmt;

use crate::source::c::tokens::{self, Token};

/// Simplifying is quadratic, and a longer disjunction would not become readable anyway.
const MAX_SIMPLIFIED: usize = 64;
const MAX_NESTING: usize = 64;
const COMPARISONS: [&str; 6] = ["==", "!=", "<", ">", "<=", ">="];
const LOOSER_THAN_COMPARISON: [&str; 8] = ["&&", "||", "&", "|", "^", "?", "=", ","];

/// An expression, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    atom: String,
    holds: bool,
}

pub type Conjunction = Vec<Literal>;

/// A stretch of C text with its tokens.
#[derive(Clone, Copy)]
struct Span<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
}

impl<'a> Span<'a> {
    fn text(self) -> &'a str {
        let ends = self.tokens.first().zip(self.tokens.last());
        ends.map_or("", |(first, last)| &self.text[first.offset..last.offset + last.text.len()])
    }

    /// The tokens outside brackets, with their positions. A closing bracket counts as outside.
    fn top_level(self) -> impl Iterator<Item = (usize, &'a str)> {
        let mut depth = 0;
        self.tokens.iter().map(|token| token.text).enumerate().filter(move |(_, token)| {
            depth += i32::from(matches!(*token, "(" | "[" | "{"));
            depth -= i32::from(matches!(*token, ")" | "]" | "}"));
            depth == 0
        })
    }

    fn has_any(self, operators: &[&str]) -> bool {
        self.top_level().any(|(_, token)| operators.contains(&token))
    }

    /// It has no binary operator, so `!` before it negates all of it.
    fn is_operand(self) -> bool {
        let is_glue = |token: &str| matches!(token, "." | "->" | ")" | "]" | "!");
        self.top_level().all(|(position, token)| {
            is_glue(token)
                || position == 0
                || token.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        })
    }

    fn bare(mut self) -> Self {
        for _ in 0..MAX_NESTING {
            match self.tokens {
                [open, inner @ .., _]
                    if open.text == "("
                        && self.top_level().next() == Some((inner.len() + 1, ")")) =>
                {
                    self.tokens = inner;
                }
                _ => break,
            }
        }
        self
    }

    /// The operands of `operator`, however they are parenthesized.
    fn operands(self, operator: &str, nesting: usize, into: &mut Vec<Self>) {
        let bare = self.bare();
        let looser: &[&str] = if operator == "&&" { &["||", "?", ","] } else { &["?", ","] };
        let cuts: Vec<usize> =
            bare.top_level().filter(|token| token.1 == operator).map(|token| token.0).collect();
        if cuts.is_empty() || nesting == MAX_NESTING || bare.has_any(looser) {
            return into.push(bare);
        }
        let mut start = 0;
        for end in cuts.into_iter().chain([bare.tokens.len()]) {
            Self { tokens: &bare.tokens[start..end], ..bare }.operands(operator, nesting + 1, into);
            start = end + 1;
        }
    }

    fn split(self, operator: &str) -> Vec<Self> {
        let mut operands = Vec::new();
        self.operands(operator, 0, &mut operands);
        operands
    }

    /// Where its outermost operator is, if that is a comparison.
    fn comparison(self) -> Option<Token<'a>> {
        let mut found = self.top_level().filter(|token| COMPARISONS.contains(&token.1));
        let (Some(only), None) = (found.next(), found.next()) else { return None };
        (!self.has_any(&LOOSER_THAN_COMPARISON)).then(|| self.tokens[only.0])
    }

    fn literal(self) -> Literal {
        let (mut span, mut holds) = (self.bare(), true);
        for _ in 0..MAX_NESTING {
            let [not, rest @ ..] = span.tokens else { break };
            let operand = Self { tokens: rest, ..span };
            if not.text != "!" || rest.is_empty() || !operand.is_operand() {
                break;
            }
            (span, holds) = (operand.bare(), !holds);
        }
        match span.comparison().filter(|operator| operator.text == "!=") {
            Some(operator) => Literal { atom: span.with(operator, "=="), holds: !holds },
            None => Literal { atom: span.text().to_owned(), holds },
        }
    }

    fn with(self, operator: Token<'_>, replacement: &str) -> String {
        let (text, at) = (self.text(), operator.offset - self.tokens[0].offset);
        [&text[..at], replacement, &text[at + operator.text.len()..]].concat()
    }
}

fn with_span<T>(text: &str, visit: impl FnOnce(Span<'_>) -> T) -> T {
    let text = text.trim().trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" ");
    visit(Span { text: &text, tokens: &tokens::tokens(&text).collect::<Vec<_>>() })
}

impl Literal {
    pub fn parse(text: &str) -> Self {
        with_span(text, |span| span.literal())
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
        let is_loose =
            self.holds && with_span(&self.atom, |span| span.has_any(&["||", "?", "=", ","]));
        if is_loose { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Literal {
    /// `!(a < b)` stays, since it is not `a >= b` for floating-point numbers.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.holds {
            return formatter.write_str(&self.atom);
        }
        with_span(&self.atom, |span| {
            match span.comparison().filter(|operator| operator.text == "==") {
                Some(operator) => formatter.write_str(&span.with(operator, "!=")),
                None if span.is_operand() => write!(formatter, "!{}", self.atom),
                None => write!(formatter, "!({})", self.atom),
            }
        })
    }
}

/// The alternatives that `text` names, each as its conjuncts. Nothing is multiplied out.
pub fn alternatives(text: &str) -> Vec<Conjunction> {
    let conjuncts = |span: Span<'_>| {
        span.split("&&")
            .into_iter()
            .map(Span::literal)
            .filter(|literal| !literal.is_true())
            .collect()
    };
    with_span(text, |span| span.split("||").into_iter().map(conjuncts).collect())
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
        let missing: Vec<&Literal> =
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
    let is_common = |literal: &&Literal| others.iter().all(|term| term.contains(literal));
    let common: Conjunction = first.iter().filter(is_common).cloned().collect();
    terms.iter_mut().for_each(|term| term.retain(|literal| !common.contains(literal)));
    common
}

pub fn conjunction_text(term: &[Literal]) -> String {
    match term {
        [] => "true".to_owned(),
        [only] => only.to_string(),
        _ => term.iter().map(Literal::operand).collect::<Vec<_>>().join(" && "),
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
            assert_eq!(Literal::parse(text).negated().to_string(), negated, "{text}");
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
            let literal = |&(atom, holds): &(u8, bool)| Literal { atom: atom.to_string(), holds };
            let terms: Vec<Conjunction> =
                terms.iter().map(|term| term.iter().map(literal).collect()).collect();
            let simple = simplified(terms.clone());
            for values in 0..16 {
                let holds = |literal: &Literal| (values >> literal.atom.parse::<u8>().unwrap() & 1 == 1) == literal.holds;
                let value = |terms: &[Conjunction]| terms.iter().any(|term| term.iter().all(holds));
                prop_assert_eq!(value(&terms), value(&simple));
            }
        }

        #[test]
        fn any_text_is_taken(text in "[()!&|=<a1 ?,;\\[\\]é#\"]{0,24}") {
            prop_assert!(!alternatives(&text).is_empty());
            prop_assert!(!Literal::parse(&text).negated().to_string().contains('\n'));
        }
    }
}
