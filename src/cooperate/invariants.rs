//! A program with the invariants of a correctness witness in it.

use std::collections::BTreeMap;

use super::guide::gate_errors;
use super::instrument::{Copy, Spot, SpotKind, spots};
use crate::model::output::{Claim, ClaimKind};
use crate::source::SourceFile;
use crate::source::c::tokens;

/// The message of the checks that stand for invariants.
pub const BROKEN: &str = "the invariant holds";
const OPERATORS: [&str; 27] = [
    "(", ")", "[", "]", ".", "->", "!", "~", "+", "-", "*", "/", "%", "<<", ">>", "<", "<=", ">",
    ">=", "==", "!=", "&", "^", "|", "&&", "||", "?",
];

pub struct Annotated<'a> {
    file: &'a SourceFile,
    spots: Vec<Spot>,
    /// The conditions at each spot, and whether all of them must hold or only one.
    claims: BTreeMap<usize, (Vec<String>, bool)>,
}

impl<'a> Annotated<'a> {
    /// An error says which claim cannot be put into the program.
    pub fn new(file: &'a SourceFile, claims: &[Claim]) -> Result<Self, String> {
        let mut annotated = Self { file, spots: spots(file), claims: BTreeMap::new() };
        for claim in claims.iter().filter(|claim| !matches!(claim.text.trim(), "1" | "true")) {
            let condition = pure_expression(&claim.text).ok_or_else(|| {
                format!("`{}` is not an expression without side effects", claim.text)
            })?;
            let spot = annotated.spot_of(claim).ok_or_else(|| {
                format!("the invariant `{}` stands where it cannot be checked", claim.text)
            })?;
            let at_spot = annotated
                .claims
                .entry(spot)
                .or_insert((Vec::new(), claim.kind != ClaimKind::State));
            at_spot.0.push(format!("({condition})"));
        }
        Ok(annotated)
    }

    fn spot_of(&self, claim: &Claim) -> Option<usize> {
        let on_line = |kinds: &[SpotKind]| {
            self.spots
                .iter()
                .position(|spot| Some(spot.line) == claim.line && kinds.contains(&spot.kind))
        };
        let head = on_line(&[SpotKind::LoopHead]);
        let operation = on_line(&[SpotKind::Statement, SpotKind::Declaration, SpotKind::Condition]);
        match claim.kind {
            ClaimKind::Loop => head,
            ClaimKind::Location if head.is_some() => None,
            ClaimKind::Location => operation,
            ClaimKind::State => head.or(operation),
        }
    }

    fn condition_at(&self, spot: usize) -> Option<(String, bool)> {
        let (conditions, holds_always) = self.claims.get(&spot)?;
        Some((conditions.join(if *holds_always { " && " } else { " || " }), *holds_always))
    }

    fn with_assertions(&self, of_states: bool) -> Copy<'a> {
        let mut copy = Copy::new(self.file);
        gate_errors(&mut copy, &self.spots, "1");
        for (number, spot) in
            self.spots.iter().enumerate().filter(|(_, spot)| spot.kind != SpotKind::LoopHead)
        {
            let Some((condition, _)) =
                self.condition_at(number).filter(|(_, holds_always)| *holds_always || of_states)
            else {
                continue;
            };
            let check = format!("__CPROVER_assert({condition}, \"{BROKEN}\")");
            match spot.kind {
                SpotKind::Condition => copy.surround(spot, format!("({check}, "), ")".to_owned()),
                _ => copy.frame(spot, &format!("{check};"), ""),
            }
        }
        copy
    }

    /// Each invariant is an assertion, so any failure is a real execution's. The states of an
    /// automaton need not cover every execution, so theirs are left out.
    pub fn for_search(&self) -> String {
        let mut copy = self.with_assertions(false);
        for (number, head) in
            self.spots.iter().enumerate().filter(|(_, spot)| spot.kind == SpotKind::LoopHead)
        {
            let test = self.spots[number..]
                .iter()
                .take_while(|spot| spot.bytes.start < head.bytes.end)
                .find(|spot| spot.kind == SpotKind::Condition);
            if let Some((test, (condition, true))) = test.zip(self.condition_at(number)) {
                copy.surround(
                    test,
                    format!("(__CPROVER_assert({condition}, \"{BROKEN}\"), "),
                    ")".to_owned(),
                );
            }
        }
        copy.finish("")
    }

    /// Each loop has its invariant as a contract, which CBMC proves by induction.
    pub fn for_induction(&self) -> String {
        let mut copy = self.with_assertions(true);
        for (number, head) in
            self.spots.iter().enumerate().filter(|(_, spot)| spot.kind == SpotKind::LoopHead)
        {
            let condition =
                self.condition_at(number).map_or("1 == 1".to_owned(), |(condition, _)| condition);
            copy.surround(head, String::new(), format!(" __CPROVER_loop_invariant({condition}) "));
        }
        copy.finish("")
    }
}

/// The tokens of `text` if it only reads: it has no call, assignment, string or statement.
fn pure_expression(text: &str) -> Option<String> {
    let words: Vec<&str> = tokens::tokens(text).map(|token| token.text).collect();
    let words = words.strip_suffix(&[";"]).unwrap_or(&words);
    let is_plain = |word: &&str| {
        word.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.'))
            || OPERATORS.contains(word)
            || *word == ":"
    };
    let is_call = |pair: &[&str]| pair[1] == "(" && tokens::is_identifier(pair[0]);
    let enclosed = [&["("], words, &[")"]].concat();
    let is_balanced = tokens::closing_bracket(&enclosed, 0) == Some(enclosed.len() - 1);
    // `(f)(x)` is a call, and `(int)(x)` is a cast.
    let calls_indirectly = |pair: &[&str]| {
        pair[1..] == [")", "("] && tokens::is_identifier(pair[0]) && !pair[0].ends_with("_t")
            || pair[1..] == ["]", "("]
    };
    (!words.is_empty()
        && is_balanced
        && words.iter().all(is_plain)
        && !words.windows(2).any(is_call)
        && !words.windows(3).any(calls_indirectly))
    .then(|| words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::pure_expression;

    #[test]
    fn only_what_reads_gets_into_a_program() {
        assert!(pure_expression("0 <= i && (long long)(a[i]) != p->n").is_some());
        for text in [
            "i = 0",
            "i++",
            "f(i)",
            "(f)(i)",
            "1); abort(); (1",
            "1) || (1",
            "#include <x>",
            "\"a\"",
            "({ 1; })",
            "",
        ] {
            assert_eq!(pure_expression(text), None, "{text}");
        }
    }
}
