//! Statements and assertions that stay, and that no execution gets to any more.

use super::{FunctionPair, Versions};
use crate::model::check::CheckClass;
use crate::model::scope::{FunctionScope, Reach};
use crate::model::scope_change::{ReachChange, ScopeChange};

pub fn changes(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let mut changes = Vec::new();
    for (index, pair) in versions.functions.pairs.iter().enumerate() {
        let Some(new) = pair.new else { continue };
        let is_proof_code = pair.old.code.role > versions.subject;
        let counts = |before: usize| {
            // An assertion of the proof is a check that is no longer reached, whatever the reason.
            let is_assertion =
                is_proof_code && pair.old.classes_at(before).contains(CheckClass::Assertion);
            let line = pair.old.code.statements[before].line;
            if is_assertion && versions.runs.was_proved {
                return true;
            }
            let is_explained = || versions.has_code_changed_before(index, line);
            !is_proof_code && !is_explained()
        };
        let lost = first_stretch(pair, new, (Reach::Reached, Reach::Unreached), counts);
        let gained = first_stretch(pair, new, (Reach::Unreached, Reach::Reached), |_| {
            !versions.has_code_changed && !is_proof_code
        });
        changes.extend(match (lost, gained) {
            (Some(reach), _) => Some(ScopeChange::ReachLost { reach }),
            (None, gained) => gained.map(|reach| ScopeChange::ReachGained { reach }),
        });
    }
    changes.extend(dead_checks(versions, &changes));
    changes.extend(counted_checks(versions));
    changes
}

/// The first statements in a row whose reach turned, and for which that `counts`.
fn first_stretch(
    pair: &FunctionPair<'_>,
    new: &FunctionScope,
    (from, to): (Reach, Reach),
    counts: impl Fn(usize) -> bool,
) -> Option<ReachChange> {
    let old = pair.old;
    let has_same_guards = |index: usize| {
        let guard_of =
            |index: &usize| old.code.statements[*index].guard.map(|guard| guard as usize);
        std::iter::successors(guard_of(&index), guard_of)
            .all(|guard| pair.same_statement(guard).is_some())
    };
    let kept = old
        .code
        .inner_statements()
        .filter_map(|before| Some((before, pair.same_statement(before)?)));
    let mut turned =
        kept.filter(|(before, now)| (old.reach[*before], new.reach[*now]) == (from, to));
    let (_, first) = turned.find(|(before, _)| has_same_guards(*before) && counts(*before))?;
    let rest =
        (first..new.code.inner_statements().end).take_while(|index| new.reach[*index] != from);
    let last = rest.filter(|index| new.reach[*index] == to).last().unwrap_or(first);
    Some(ReachChange {
        place: new.code.place_of(first),
        last_line: new.code.statements[last].line,
        function: new.code.name.clone(),
        is_whole_function: if to == Reach::Unreached { new } else { old }.count(Reach::Reached)
            == 0,
    })
}

/// Assertions and covers that the verifier now calls unreachable or unsatisfiable.
fn dead_checks(versions: &Versions<'_>, known: &[ScopeChange]) -> Vec<ScopeChange> {
    let is_loss = |check: &&String| {
        let function = check.split_once(": ").map_or(check.as_str(), |(function, _)| function);
        let is_named = |name: &str| function.ends_with(name);
        let is_told = known.iter().any(|change| matches!(change, ScopeChange::ReachLost { reach } if is_named(&reach.function)));
        let is_of_proof = versions
            .new
            .functions
            .iter()
            .any(|own| own.code.role > versions.subject && is_named(&own.code.name));
        !is_told && (is_of_proof && versions.runs.was_proved || !versions.has_code_changed)
    };
    let died = versions.new.dead_checks.intersection(&versions.old.live_checks).filter(is_loss);
    died.map(|check| ScopeChange::CheckUnreachable { check: check.clone() }).collect()
}

/// Finds checks that became unreachable, from an output that counts its checks and does not list
/// them.
fn counted_checks(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let Some((old, new)) = versions.old.premises.tally.zip(versions.new.premises.tally) else {
        return Vec::new();
    };
    let rose = |are_covers, before, now| {
        (now > before).then_some(ScopeChange::MoreUnreachable { are_covers, before, now })
    };
    let are_same_checks =
        versions.is_same_verifier() && old.checks == new.checks && !versions.has_code_changed;
    let covers = (new.covers <= old.covers)
        .then(|| rose(true, old.unsatisfied_covers, new.unsatisfied_covers));
    let checks = are_same_checks.then(|| rose(false, old.unreachable, new.unreachable));
    [covers, checks].into_iter().flatten().flatten().collect()
}

#[cfg(test)]
mod tests {
    use crate::compare::proofs::testing::Task;
    use crate::model::output::CheckTally;

    const LOST: (&str, &str) = ("return -1;", "return -1; // unreached");

    #[test]
    fn a_statement_that_stays_must_stay_reached_unless_code_before_it_changed() {
        Task::covered().assert_table(&[
            (&[LOST], "ReachLost"),
            (&[LOST, ("i < 100", "i < b.size")], "ReachLost TextEdited"),
            (&[LOST, ("x * 2", "x * 3")], "ReachLost"),
            (&[LOST, ("i >= b->size", "i > 999")], ""),
            (&[("// assertion", "// assertion unreached"), ("x * 2", "x * 3")], "ReachLost"),
        ]);
        assert_eq!(Task::covered().edited(&[LOST]).changes_to(&Task::covered()), "ReachGained");
    }

    #[test]
    fn a_verifier_may_say_itself_that_a_check_is_unreachable() {
        let (mut live, mut dead) = (Task::new(), Task::new());
        live.adjust = |scope| scope.live_checks = ["get: in range".to_owned()].into();
        dead.adjust = |scope| scope.dead_checks = ["get: in range".to_owned()].into();
        assert_eq!(live.changes_to(&dead), "CheckUnreachable");
        assert_eq!(dead.changes_to(&live), "");

        live.adjust =
            |scope| scope.premises.tally = Some(CheckTally { checks: 9, ..CheckTally::default() });
        dead.adjust = |scope| {
            scope.premises.tally =
                Some(CheckTally { checks: 9, unreachable: 2, ..CheckTally::default() });
        };
        assert_eq!(live.changes_to(&dead), "MoreUnreachable");
        assert_eq!(live.changes_to(&dead.edited(&[("x * 2", "x * 3")])), "");
    }
}
