//! Checks that the verifier no longer makes, although their code stays.

use std::collections::BTreeMap;

use super::{FunctionPair, Versions};
use crate::model::check::CheckClass;
use crate::model::code::Place;
use crate::model::expression::Operator;
use crate::model::scope::{CheckKey, FunctionScope};
use crate::model::scope_change::ScopeChange;

pub fn changes(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let Some((old, new)) = versions.old.classes.zip(versions.new.classes) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    let is_checked_code = |pair: &&FunctionPair<'_>| pair.old.is_used();
    let mut lost: BTreeMap<CheckClass, Vec<(&FunctionPair<'_>, CheckKey)>> = BTreeMap::new();
    for pair in versions.functions.pairs.iter().filter(is_checked_code) {
        let mut keys: Vec<CheckKey> = versions.lost_checks(pair);
        keys.sort_by_key(|key| key.class);
        keys.dedup_by_key(|key| key.class);
        keys.into_iter().for_each(|key| lost.entry(key.class).or_default().push((pair, key)));
    }
    for (class, functions) in lost {
        if !new.contains(class) {
            changes.push(ScopeChange::ChecksOff { class, function: None, place: None });
            continue;
        }
        // Where the code under proof loses a check, it is no news that the harness does too.
        let least = functions.iter().map(|(pair, _)| pair.old.code.role).min();
        for (pair, key) in
            functions.into_iter().filter(|(pair, _)| Some(pair.old.code.role) == least)
        {
            let function = pair.code().map(|code| code.name.clone());
            changes.push(ScopeChange::ChecksOff { class, function, place: place_now(pair, key) });
        }
    }
    // The check for leaks belongs to no statement, and a task without sources has no statements.
    let has_no_statement = |class| class == CheckClass::Leak || versions.functions.pairs.is_empty();
    let is_same_code = versions.is_same_program();
    for class in old.iter().filter(|class| !new.contains(*class) && has_no_statement(*class)) {
        if is_same_code || class == CheckClass::Leak && versions.is_same_verifier() {
            changes.push(ScopeChange::ChecksOff { class, function: None, place: None });
        }
    }
    if is_same_code && versions.is_same_verifier() {
        changes.extend(
            new.iter()
                .filter(|class| !old.contains(*class))
                .map(|class| ScopeChange::ChecksOn { class }),
        );
    }
    changes
}

fn place_now(pair: &FunctionPair<'_>, key: CheckKey) -> Option<Place> {
    Some(pair.code()?.place_of(pair.same_statement(key.statement).unwrap_or(0)))
}

impl Versions<'_> {
    /// The checks of a function that is still in the task, where no edit of it explains their loss.
    pub(super) fn lost_checks(&self, pair: &FunctionPair<'_>) -> Vec<CheckKey> {
        let Some(new) = pair.new.filter(|new| new.is_used() && self.new.classes.is_some()) else {
            return Vec::new();
        };
        // Types and macros decide which checks a statement gets.
        if !self.old.is_outline_only
            && pair.old.text.declarations != new.text.declarations
            && pair.has_changed
            || self.has_callee_changed_type(pair)
        {
            return Vec::new();
        }
        let is_unchanged = self.is_unchanged(pair);
        let has_fewer = |class: CheckClass| {
            let (before, now) = (pair.old.count_checks(class), new.count_checks(class));
            if !self.new.checks(class) {
                true
            } else if !self.is_same_verifier() || !new.is_attested() {
                // A function that the output does not name at all has lost its body, or its caller.
                false
            } else if is_unchanged && !self.old.is_outline_only && self.new.build.harness.is_none()
            {
                is_counted(class) && now < before
            } else {
                // In edited code, CBMC may leave out a check that an earlier statement now makes.
                is_counted(class) && now == 0
                    || !self.old.is_outline_only && asides(pair.old) != asides(new)
            }
        };
        let lost_classes: Vec<CheckClass> =
            CheckClass::ALL.into_iter().filter(|class| has_fewer(*class)).collect();
        let is_missing = |key: &CheckKey| {
            let now: Option<Vec<usize>> = pair
                .old
                .code
                .on_line_of(key.statement)
                .map(|index| pair.same_statement(index))
                .collect();
            now.is_some_and(|now| {
                !now.iter().any(|index| new.classes_at(*index).contains(key.class))
            })
        };
        // The text of an assertion or a clause tells its own story, unless it is the same.
        let is_written = |class| {
            matches!(
                class,
                CheckClass::Assertion | CheckClass::Clause | CheckClass::Cover | CheckClass::Frame
            )
        };
        let mut keys: Vec<CheckKey> = pair.old.checks.keys().copied().collect();
        keys.retain(|key| {
            lost_classes.contains(&key.class) && (is_unchanged || !is_written(key.class))
        });
        keys.retain(|key| {
            !matches!(key.class, CheckClass::Clause | CheckClass::Frame)
                || self.old.contracts.is_empty()
        });
        let missing: Vec<CheckKey> = keys.iter().copied().filter(is_missing).collect();
        if missing.is_empty() && is_unchanged { keys } else { missing }
    }

    fn is_unchanged(&self, pair: &FunctionPair<'_>) -> bool {
        let has_same_text = |new: &FunctionScope| {
            self.old.is_outline_only || pair.old.text.syntax.meaning() == new.text.syntax.meaning()
        };
        !pair.has_changed && pair.new.is_some_and(has_same_text)
    }

    fn is_same_program(&self) -> bool {
        let has_same_files = self.old.files == self.new.files;
        let (pairs, added) = (&self.functions.pairs, &self.functions.added);
        has_same_files
            || !pairs.is_empty()
                && added.is_empty()
                && pairs.iter().all(|pair| self.is_unchanged(pair))
    }

    fn has_callee_changed_type(&self, pair: &FunctionPair<'_>) -> bool {
        let mut callees =
            pair.old.text.calls.iter().flat_map(|call| self.functions.named(&call.name));
        !self.old.is_outline_only && callees.any(|callee| callee.has_other_parameters())
    }
}

/// How many checks of the other classes a function gets depends on the functions that it calls.
fn is_counted(class: CheckClass) -> bool {
    !matches!(
        class,
        CheckClass::Other | CheckClass::LibraryCall | CheckClass::Frame | CheckClass::Clause
    )
}

/// The pragmas that hold in a function, and its code that is for the verifier alone or hidden from
/// it.
fn asides(function: &FunctionScope) -> Vec<u64> {
    let parts = function.text.syntax.body.parts();
    parts
        .filter(|part| part.operator() == Some(Operator::Aside))
        .map(|part| part.digest())
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::compare::proofs::testing::Task;

    #[test]
    fn a_check_is_lost_only_while_its_code_stays() {
        Task::new().assert_table(&[
            (&[("// pointer", "// overflow")], "ChecksOff"),
            (&[("x * 2; // overflow", "x;")], ""),
            (&[("scale(b->items[i]); // pointer", "scale(0);")], ""),
            (&[("[i]); // pointer", "[i]);")], "ChecksOff"),
            (&[("[i]); // pointer", "[i]);"), ("x * 2", "x * 3")], "ChecksOff"),
            (&[("[i]); // pointer", "[i]); // pointer bounds")], "ChecksOn"),
        ]);
    }

    #[test]
    fn another_version_of_the_verifier_may_make_fewer_checks_of_a_class() {
        let fewer = Task::new().edited(&[("[i]); // pointer", "[i]);")]);
        assert_eq!(Task::new().changes_to(&Task { version: "6.7.0".to_owned(), ..fewer }), "");
    }
}
