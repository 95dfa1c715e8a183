//! Branches as C expressions: the one that held at a step, and what a proof explored on a line.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::logic::{self, Conjunction, Proposition};
use crate::source::c::tokens;

/// A line has few tests in a row. More than this is a loop on one line.
const MAX_TESTS: usize = 8;
const MAX_WAYS: usize = 4096;

/// One explored outcome of one test.
pub struct ExploredBranch {
    pub held: Proposition,
    pub outcome: bool,
    pub transition: Option<(u32, u32)>,
}

/// All that a proof explored of one line's conditions.
#[derive(Serialize)]
pub struct Unified {
    /// What holds on every explored way or, if all ways are explored, the condition itself.
    pub text: String,
    pub is_one_way: bool,
}

/// The expression that held when the branch with this text came out as `outcome`.
pub fn held(text: &str, outcome: bool) -> Option<String> {
    literal(text, outcome).map(|literal| literal.to_string())
}

pub fn literal(text: &str, outcome: bool) -> Option<Proposition> {
    // In brackets, verifiers give the expression with its outcome already applied.
    if let Some(stated) = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Some(Proposition::parse(stated));
    }
    let condition = Proposition::parse(condition_in(text)?);
    Some(if outcome { condition } else { condition.negated() })
}

/// The condition of the `if`, `while` or `for` in `text`, or `text` itself if it is an expression.
fn condition_in(text: &str) -> Option<&str> {
    let all: Vec<_> = tokens::tokens(text).collect();
    let words: Vec<&str> = all.iter().map(|token| token.text).collect();
    let is_head = |pair: &[&str]| matches!(pair, ["if" | "while" | "for", "("]);
    let Some(keyword) = words.windows(2).position(is_head) else {
        let is_statement = |word: &&str| matches!(*word, ";" | "{" | "}" | ":" | "switch" | "else");
        let is_whole = !text.ends_with('…') && !words.is_empty();
        return (is_whole && !words.iter().any(is_statement)).then_some(text);
    };
    let close = tokens::closing_bracket(&words, keyword + 1)?;
    let inner = &text[all[keyword + 1].offset + 1..all[close].offset];
    let condition = if words[keyword] == "for" { inner.split(';').nth(1)? } else { inner };
    Some(condition).filter(|condition| !condition.trim().is_empty())
}

/// `condition` is the line's source text, if it is known.
pub fn unify(tests: &[ExploredBranch], condition: Option<&str>) -> Unified {
    let ways = logic::simplified(ways(tests));
    if ways.iter().all(|way| !way.is_empty()) {
        return Unified { text: logic::disjunction_text(&ways), is_one_way: true };
    }
    let mut seen = std::collections::BTreeSet::new();
    let atoms =
        tests.iter().filter(|test| test.outcome).filter(|test| seen.insert(test.held.positive()));
    let atoms: Vec<String> = atoms.map(|test| test.held.to_string()).collect();
    let text = match condition.and_then(|text| held(text, true)) {
        Some(whole) if atoms.len() != 1 => whole,
        _ => atoms.join(", "),
    };
    Unified { text, is_one_way: false }
}

/// Each way through a line's tests: `a && b` is two tests, of which one leads to the other.
fn ways(tests: &[ExploredBranch]) -> Vec<Conjunction> {
    let mut leaving: FxHashMap<u32, Vec<&ExploredBranch>> = FxHashMap::default();
    let mut entered = FxHashSet::default();
    for (test, (source, target)) in tests.iter().filter_map(|test| Some((test, test.transition?))) {
        leaving.entry(source).or_default().push(test);
        entered.insert(target);
    }
    let is_first =
        |test: &&ExploredBranch| test.transition.is_none_or(|states| !entered.contains(&states.0));
    let mut pending: Vec<_> =
        tests.iter().filter(is_first).map(|test| (test, Vec::new())).collect();
    let (mut ways, mut is_cyclic) = (Vec::new(), pending.is_empty());
    while !is_cyclic && let Some((test, mut way)) = pending.pop() {
        is_cyclic =
            way.iter().any(|earlier: &Proposition| earlier.positive() == test.held.positive())
                || way.len() > MAX_TESTS
                || ways.len() > MAX_WAYS + tests.len();
        way.push(test.held.clone());
        match test.transition.and_then(|states| leaving.get(&states.1)) {
            Some(next) => pending.extend(next.iter().map(|test| (*test, way.clone()))),
            None => ways.push(way),
        }
    }
    // The tests of different rounds of a loop are about different values.
    if is_cyclic { tests.iter().map(|test| vec![test.held.clone()]).collect() } else { ways }
}
