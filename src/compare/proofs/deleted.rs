//! A proof that is deleted while the function that it was about stays.

use rustc_hash::FxHashSet;

use crate::compare::code_change::{self, CodeChange, FunctionKey};
use crate::model::code::{FunctionCode, Place};
use crate::model::diff::TaskChange;
use crate::model::scope::{FunctionScope, Scope, Usage};
use crate::model::scope_change::ScopeChange;
use crate::model::text::last_name;
use crate::source::SourceTree;

/// The functions under proof that a task's proof code calls itself, outside assumptions.
pub fn subjects(scope: &Scope) -> Vec<&FunctionScope> {
    let subject = scope.subject_role();
    let is_harness =
        |function: &&FunctionScope| function.code.role > subject && function.usage == Usage::Entry;
    let has_entry = scope.functions.iter().any(|function| is_harness(&function));
    let called: FxHashSet<&str> = scope
        .functions
        .iter()
        .filter(|function| has_entry && function.code.role > subject && function.is_used())
        .flat_map(|function| &function.text.calls)
        .map(|call| &*call.name)
        .collect();
    let is_subject = |function: &&FunctionScope| {
        function.code.role <= subject
            && called.contains(&*function.code.name)
            && matches!(function.usage, Usage::Called | Usage::PerhapsCalled)
    };
    scope.functions.iter().filter(is_subject).collect()
}

/// Says of each `carried` task that is deleted whether that leaves a function without its proof.
/// `added` are the scopes of the tasks that this change adds.
pub fn explain<'a>(
    carried: &mut [TaskChange],
    added: impl Iterator<Item = &'a Scope>,
    code: &CodeChange,
    tree: &SourceTree,
) {
    let taken_over =
        added.flat_map(subjects).map(|function| code_change::key(&function.code)).collect();
    for task in carried.iter_mut().filter(|task| task.is_removed()) {
        if let Some(scope) = &task.scope {
            task.scope_changes =
                changes(scope, code, &taken_over, where_harness_stood(scope, tree));
        }
    }
}

/// An annotation there shows in the pull request's diff. `None` if the whole file is gone.
fn where_harness_stood(old: &Scope, tree: &SourceTree) -> Option<Place> {
    let harness = &old.entry()?.code;
    let last_line = tree.file(&harness.file)?.line_count().max(1);
    Some(Place::new(&harness.file, harness.line().min(last_line)))
}

/// `taken_over` are the subjects of the tasks that this change adds.
fn changes(
    old: &Scope,
    code: &CodeChange,
    taken_over: &FxHashSet<FunctionKey<'_>>,
    harness: Option<Place>,
) -> Vec<ScopeChange> {
    let mut subjects = subjects(old);
    subjects.retain(|function| function.usage == Usage::Called);
    let successors: Option<Vec<_>> =
        subjects.iter().map(|function| code.successor(&function.code)).collect();
    // A harness also calls what sets its inputs up, so any function that is gone may be the reason.
    let mut left = successors.unwrap_or_default();
    left.retain(|successor| !taken_over.contains(&code_change::key(&successor.code)));
    let is_proved = |name: &str| old.premises.proved_contracts.contains(name);
    let entry = old.entry();
    let is_in_harness_name = |name: &str| {
        let last = last_name(name);
        entry.is_some_and(|entry| entry.code.name.contains(last) || entry.code.file.contains(last))
    };
    let likeliest = left.iter().max_by_key(|successor| {
        (
            is_proved(&successor.code.name),
            is_in_harness_name(&successor.code.name),
            successor.code.name.len(),
        )
    });
    let change = |code: &FunctionCode| ScopeChange::ProofDeleted {
        function: code.name.clone(),
        place: harness.unwrap_or_else(|| code.place()),
    };
    Vec::from_iter(likeliest.map(|successor| change(&successor.code)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::proofs::testing::{Task, kinds};

    #[test]
    fn a_deleted_proof_is_a_loss_while_its_function_stays_without_one() {
        let stays = Task::new().with_file("proofs/get_harness.c", "");
        let is_gone = stays.clone().with_file("src/buffer.c", "int other(void) { return 0; }");
        let has_another =
            stays.clone().with_file("proofs/all_harness.c", "void harness(void) { get(0, 0); }");
        for (new, expected) in [(stays, "ProofDeleted"), (is_gone, ""), (has_another, "")] {
            let found = Task::new().compare(&new, |diff, code| {
                let taken_over = subjects(diff.versions.new).into_iter();
                let taken_over =
                    taken_over.map(|function| code_change::key(&function.code)).collect();
                kinds(&changes(diff.versions.old, code, &taken_over, None))
            });
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_deleted_harness_is_placed_within_what_is_left_of_its_file() {
        let path = "proofs/get_harness.c";
        for (left, line) in [(None, None), (Some(""), Some(1)), (Some("\n\n\n\n"), Some(2))] {
            let folder = tempfile::tempdir().unwrap();
            if let Some(text) = left {
                std::fs::create_dir(folder.path().join("proofs")).unwrap();
                std::fs::write(folder.path().join(path), text).unwrap();
            }
            let tree = SourceTree::open(folder.path()).unwrap();
            let found = Task::new()
                .compare(&Task::new(), |diff, _| where_harness_stood(diff.versions.old, &tree));
            assert_eq!(found, line.map(|line| Place::new(path, line)));
        }
    }
}
