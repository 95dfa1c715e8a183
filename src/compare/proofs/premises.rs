//! What the verifier itself says of the limits of its verdict.

use super::Versions;
use crate::model::scope_change::ScopeChange;

pub fn changes(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let (old, new) = (versions.old, versions.new);
    let mut changes = Vec::new();
    match (old.premises.cuts_paths, new.premises.cuts_paths) {
        (false, true) => changes.push(ScopeChange::BoundAdded),
        (true, false) => changes.push(ScopeChange::BoundLifted),
        _ => {}
    }
    // A baseline of version 2 kept only some warnings, and no expected failures.
    if old.is_outline_only {
        return changes;
    }
    let warnings = new.premises.warnings.difference(&old.premises.warnings);
    changes.extend(warnings.map(|warning| ScopeChange::WarningAdded { warning: warning.clone() }));
    // A panic whose message was edited is one less and one more.
    if versions.runs.was_proved && new.expected_failures.is_superset(&old.expected_failures) {
        let added = new.expected_failures.difference(&old.expected_failures);
        changes.extend(added.map(|check| ScopeChange::FailureExpected { check: check.clone() }));
    }
    changes
}

#[cfg(test)]
mod tests {
    use crate::compare::proofs::testing::Task;
    use crate::model::scope::Scope;

    #[test]
    fn a_limit_that_the_verifier_states_weakens_when_it_comes() {
        type Limit = fn(&mut Scope);
        let rows: [(Limit, &str, &str); 3] = [
            (|scope| scope.premises.cuts_paths = true, "BoundAdded", "BoundLifted"),
            (
                |scope| scope.premises.warnings = ["ignoring forall".to_owned()].into(),
                "WarningAdded",
                "",
            ),
            (
                |scope| scope.expected_failures = ["get: panic".to_owned()].into(),
                "FailureExpected",
                "",
            ),
        ];
        for (adjust, when_added, when_removed) in rows {
            let limited = Task { adjust, ..Task::new() };
            assert_eq!(Task::new().changes_to(&limited), when_added);
            assert_eq!(limited.changes_to(&Task::new()), when_removed);
            assert_eq!(limited.changes_to(&limited), "");
        }
    }
}
