//! What a proof assumes and what it asserts, before and after a change.
//!
//! Conditions are compared conjunct by conjunct and across functions, so splitting, merging or
//! moving them changes nothing.

use rustc_hash::FxHashSet;

use super::ScopeDiff;
use super::strictness::is_tighter;
use crate::model::check::CheckClass;
use crate::model::code::{Clause, ClauseKind, FunctionCode};
use crate::model::digest;
use crate::model::scope::{Scope, ScopeChange, ScopeChangeKind as Kind};
use crate::source::c::{canonical, spelling, tokens};

/// More differing conditions than this are not searched for edited ones.
const MAX_TO_PAIR: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    /// More of it makes the proof weaker.
    Assumed,
    Asserted,
}

#[derive(Clone)]
struct Condition<'a> {
    clause: &'a Clause,
    text: String,
    /// Equal for other spellings of one condition.
    form: String,
}

pub fn changes(diff: &ScopeDiff<'_>) -> Vec<ScopeChange> {
    if !diff.knows_sources() || diff.pairs.is_empty() {
        return Vec::new();
    }
    let sides = [Side::Assumed, Side::Asserted].into_iter().flat_map(|side| of_side(diff, side));
    sides.chain(constants_outside_assumptions(diff)).collect()
}

/// Whether the proof gives this macro another number now.
fn has_other_value(diff: &ScopeDiff<'_>, name: &str) -> bool {
    let values = diff.old.premises.constants.get(name).zip(diff.new.premises.constants.get(name));
    values.is_some_and(|(old, new)| old != new)
}

/// Nothing tells what a buffer's other size does to a proof, but it must not go unsaid.
fn constants_outside_assumptions(diff: &ScopeDiff<'_>) -> Vec<ScopeChange> {
    let is_assumed = |name: &str| {
        clauses(diff.new, Side::Assumed).any(|it| it.text.split(' ').any(|word| word == name))
    };
    let constants = diff.new.premises.constants.iter();
    let changed = constants.filter(|(name, _)| has_other_value(diff, name) && !is_assumed(name));
    let change = |(name, value): (&String, &String)| {
        let before = format!("{name} == {}", diff.old.premises.constants[name]);
        ScopeChange::new(Kind::AssumptionChanged, format!("{name} == {value}")).with_detail(before)
    };
    changed.map(change).collect()
}

fn of_side(diff: &ScopeDiff<'_>, side: Side) -> Vec<ScopeChange> {
    let (old, new) = (conditions(diff, diff.old, side), conditions(diff, diff.new, side));
    let (mut old, mut new) = (without(&old, &new), without(&new, &old));
    cancel_moved(&mut old, &mut new);
    let mut changes = Vec::new();
    if old.len().max(new.len()) <= MAX_TO_PAIR {
        take_pairs(&mut old, &mut new, |old, new| is_respelled(diff, old, new));
        let is_comparable =
            |old: &Condition<'_>, new: &Condition<'_>| is_tighter(&old.text, &new.text).is_some();
        for (old, new) in take_pairs(&mut old, &mut new, is_comparable) {
            // What is added is the new condition, and what is removed the old one.
            let (kind, subject, other) =
                match (side, is_tighter(&old.text, &new.text) == Some(true)) {
                    (Side::Assumed, true) => (Kind::AssumptionAdded, &new, &old),
                    (Side::Assumed, false) => (Kind::AssumptionRemoved, &old, &new),
                    (Side::Asserted, true) => (Kind::AssertionAdded, &new, &old),
                    (Side::Asserted, false) => (Kind::AssertionRemoved, &old, &new),
                };
            let change = subject.change(kind).with_detail(other.shown());
            changes.push(change.at(&new.clause.file, new.clause.line));
        }
        let is_edit = |old: &Condition<'_>, new: &Condition<'_>| {
            now_called(diff, &old.clause.function) == new.clause.function && !is_false(&new.text)
        };
        let kind =
            if side == Side::Assumed { Kind::AssumptionChanged } else { Kind::AssertionChanged };
        let edits = take_pairs(&mut old, &mut new, is_edit).into_iter();
        changes.extend(edits.map(|(old, new)| new.change(kind).with_detail(old.shown())));
    }
    changes.extend(old.iter().filter_map(|condition| removal(diff, condition, side)));
    changes.extend(new.iter().filter_map(|condition| addition(diff, condition, side)));
    changes
}

fn clauses(scope: &Scope, side: Side) -> impl Iterator<Item = &Clause> {
    let kinds = match side {
        Side::Assumed => [ClauseKind::Assumes, ClauseKind::Requires],
        Side::Asserted => [ClauseKind::Asserts, ClauseKind::Ensures],
    };
    let all = scope.functions.iter().flat_map(|it| &it.code.clauses).chain(&scope.contracts);
    all.filter(move |clause| kinds.contains(&clause.kind))
}

/// In an assumption, a macro whose number changed is spelled as that number, so `len < MAX` differs
/// from itself. An assertion about a buffer's size asks no less when the buffer grows.
fn conditions<'a>(diff: &ScopeDiff<'_>, scope: &'a Scope, side: Side) -> Vec<Condition<'a>> {
    let mut found = Vec::new();
    for clause in clauses(scope, side) {
        let spelled = |word| match scope.premises.constants.get(word) {
            Some(number) if side == Side::Assumed && has_other_value(diff, word) => number,
            _ => word,
        };
        let words: Vec<&str> = clause.text.split(' ').map(spelled).collect();
        for text in spelling::conjuncts(&words.join(" "))
            .into_iter()
            .filter(|it| !matches!(&**it, "1" | "true"))
        {
            found.push(Condition {
                clause,
                form: canonical::form(&spelling::without_casts(&text)),
                text,
            });
        }
    }
    found
}

/// Those of `all` that their function does not have among the `others`.
fn without<'a>(all: &[Condition<'a>], others: &[Condition<'_>]) -> Vec<Condition<'a>> {
    let known: FxHashSet<_> = others.iter().map(|it| (&it.clause.function, &it.form)).collect();
    all.iter().filter(|it| !known.contains(&(&it.clause.function, &it.form))).cloned().collect()
}

/// A condition that left one function and came into another was moved, or its function renamed.
fn cancel_moved(old: &mut Vec<Condition<'_>>, new: &mut Vec<Condition<'_>>) {
    let forms =
        |all: &[Condition<'_>]| all.iter().map(|it| it.form.clone()).collect::<FxHashSet<_>>();
    let (left, came) = (forms(old), forms(new));
    old.retain(|condition| !came.contains(&condition.form));
    new.retain(|condition| !left.contains(&condition.form));
}

fn is_false(condition: &str) -> bool {
    matches!(condition, "0" | "false")
}

/// Takes the first fitting new condition for each old one out of both lists.
fn take_pairs<'a>(
    old: &mut Vec<Condition<'a>>,
    new: &mut Vec<Condition<'a>>,
    fits: impl Fn(&Condition<'_>, &Condition<'_>) -> bool,
) -> Vec<(Condition<'a>, Condition<'a>)> {
    let mut pairs = Vec::new();
    for condition in std::mem::take(old) {
        match new.iter().position(|other| fits(&condition, other)) {
            Some(index) => pairs.push((condition, new.remove(index))),
            None => old.push(condition),
        }
    }
    pairs
}

fn now_called<'a>(diff: &'a ScopeDiff<'_>, function: &'a str) -> &'a str {
    diff.pair_named(function).and_then(|pair| pair.code()).map_or(function, |code| &code.name)
}

/// Whether they differ only by names that are gone: `n < MAX` is not `n < MIN` while `MAX` is there.
fn is_respelled(diff: &ScopeDiff<'_>, old: &Condition<'_>, new: &Condition<'_>) -> bool {
    let owner = diff.new.functions.iter().find(|it| it.code.name == new.clause.function);
    let has_moved = now_called(diff, &old.clause.function) != new.clause.function;
    let is_gone = |name: &str| {
        let is_defined =
            diff.new.files.iter().any(|file| file.constant(digest::short(name)).is_some());
        !is_defined && (has_moved || owner.is_none_or(|owner| !owner.code.names.contains(name)))
    };
    let is_fresh =
        |name: &str| diff.old.files.iter().all(|file| file.constant(digest::short(name)).is_none());
    let mut words = spelling::bare(&old.text).into_iter().zip(spelling::bare(&new.text));
    spelling::skeleton(&old.text).eq(spelling::skeleton(&new.text))
        && words.all(|(a, b)| a == b || is_gone(a) && is_fresh(b))
}

fn has_contract(scope: &Scope, function: &str) -> bool {
    scope.contracts.iter().any(|clause| clause.function == function)
}

fn is_of_contract(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Requires | ClauseKind::Ensures)
}

fn removal(diff: &ScopeDiff<'_>, condition: &Condition<'_>, side: Side) -> Option<ScopeChange> {
    let clause = condition.clause;
    let function = now_called(diff, &clause.function);
    let counts = if is_of_contract(clause) {
        has_contract(diff.new, function)
    } else {
        diff.is_in_scope(&clause.function)
            && !went_with_its_code(diff, clause)
            && (side == Side::Assumed || was_checked(diff, clause))
    };
    let kind = if side == Side::Assumed { Kind::AssumptionRemoved } else { Kind::AssertionRemoved };
    // The old line is gone, so what followed it is the nearest place.
    let place = diff.pair_named(&clause.function).and_then(|pair| {
        let code = pair.code()?;
        let later = statement_of(&pair.old.code, clause).map(|it| &pair.alignment.forward[it..]);
        let next = later.and_then(|later| later.iter().flatten().next());
        Some((code.file.clone(), next.map_or(code.line(), |next| code.statements[next.0].line)))
    });
    counts.then(|| ScopeChange { place, ..condition.change(kind) })
}

fn statement_of(code: &FunctionCode, clause: &Clause) -> Option<usize> {
    code.inner_statements().rfind(|index| code.statements[*index].line == clause.line)
}

fn was_checked(diff: &ScopeDiff<'_>, clause: &Clause) -> bool {
    let old = diff.pair_named(&clause.function).map(|pair| pair.old);
    let statement = old.and_then(|old| Some(old.statements[statement_of(&old.code, clause)?]));
    diff.old.classes.is_none()
        || statement.is_some_and(|it| it.checks.contains(CheckClass::Assertion))
}

/// Code that is deleted takes along the assertions about it: those that name what is now gone.
fn went_with_its_code(diff: &ScopeDiff<'_>, clause: &Clause) -> bool {
    let Some(pair) = diff.pair_named(&clause.function) else { return false };
    let old = &pair.old.code;
    let is_deleted_code = |index: usize| {
        let statement = &old.statements[index];
        let is_guard = old.statements.iter().any(|other| other.guard == Some(index as u32));
        pair.alignment.same(index).is_none()
            && !is_guard
            && old.clauses.iter().all(|it| it.line != statement.line)
    };
    let lost_code = old.inner_statements().any(is_deleted_code);
    let guard = statement_of(old, clause).and_then(|index| old.statements[index].guard);
    let lost_its_branch = guard.is_some_and(|guard| {
        pair.alignment.forward[guard as usize].is_none()
            && old
                .inner_statements()
                .any(|it| old.statements[it].guard == Some(guard) && is_deleted_code(it))
    });
    let words = tokens::split(&clause.text);
    let is_gone = |index: usize| {
        let name = words[index];
        let is_variable = tokens::is_identifier(name)
            && !tokens::is_member(&words, index)
            && name.chars().any(char::is_lowercase);
        let is_elsewhere = diff.new.functions.iter().any(|it| it.code.name == name)
            || diff.pair_named(name).is_some_and(|it| it.code().is_some());
        is_variable && !is_elsewhere && pair.code().is_some_and(|code| !code.names.contains(name))
    };
    // In a harness, only the deletion of code under proof is such a reason.
    let has_reason = old.role <= diff.subject || diff.has_code_changed;
    has_reason && (lost_its_branch || lost_code && (0..words.len()).any(is_gone))
}

fn addition(diff: &ScopeDiff<'_>, condition: &Condition<'_>, side: Side) -> Option<ScopeChange> {
    let clause = condition.clause;
    let pair =
        diff.pairs.iter().find(|pair| pair.code().is_some_and(|it| it.name == clause.function));
    let known_as = pair.map_or(&clause.function, |pair| &pair.old.code.name);
    if is_of_contract(clause) && !has_contract(diff.old, known_as)
        || pair.is_some_and(|it| it.is_stubbed)
    {
        return None;
    }
    let now = diff.new.functions.iter().find(|it| it.code.name == clause.function);
    if side == Side::Asserted {
        // New code brings its assertions along, and that is no news.
        let is_in_proof =
            is_of_contract(clause) || pair.is_some_and(|it| it.old.code.role > diff.subject);
        return is_in_proof.then(|| condition.change(Kind::AssertionAdded));
    }
    let is_new_input = |name: &str| {
        pair.zip(now).is_some_and(|(pair, now)| {
            now.code.locals.contains(name) && !pair.old.code.names.contains(name)
        })
    };
    let is_about_new_code = pair.is_none() && !is_of_contract(clause)
        || tokens::split(&condition.text).into_iter().any(is_new_input);
    let is_doubtful = is_about_new_code && diff.has_code_changed && !is_false(&condition.text);
    Some(condition.change(if is_doubtful {
        Kind::AssumptionChanged
    } else {
        Kind::AssumptionAdded
    }))
}

impl Condition<'_> {
    fn shown(&self) -> String {
        spelling::tidy(&self.text)
    }

    fn change(&self, kind: Kind) -> ScopeChange {
        ScopeChange::new(kind, self.shown()).at(&self.clause.file, self.clause.line)
    }
}
