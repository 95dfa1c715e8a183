//! What the scopes say about a known finding that this run does not show.

use super::ScopeDiff;
use crate::compare::status::CheckEvidence;
use crate::model::check::CheckClass;
use crate::model::code::Place;
use crate::model::description::Anchor;
use crate::model::diff::FindingChange;
use crate::model::digest;
use crate::model::property::Property;
use crate::model::scope::{FunctionScope, Reach};
use crate::model::scope_change::{Direction, ScopeChange};
use crate::model::state::{State, UndecidedReason};

/// A finding's check in the baseline's scope.
#[derive(Clone, Copy)]
struct CheckedStatement {
    /// The index of its function's pair.
    function: usize,
    statement: Option<usize>,
}

impl ScopeDiff<'_> {
    pub fn evidence(&self, finding: &FindingChange) -> CheckEvidence {
        let site = self.site(finding);
        let is_check_edited = self.is_check_edited(finding, site);
        let has_code_changed = self.has_code_changed(finding, site);
        if is_check_edited && !has_code_changed {
            return CheckEvidence::Deleted;
        }
        if self.is_vacuous() || self.is_unchecked(finding, site, has_code_changed) {
            return CheckEvidence::NotMade;
        }
        let admits_less = self.text.edits_inputs || self.changes.iter().any(changes_executions);
        match (&finding.state, is_check_edited || admits_less, has_code_changed) {
            // The proof was edited when the bug went, so no later edit of the code shows a fix.
            (State::Undecided { reason: UndecidedReason::ProofEdited, .. }, ..) => {
                CheckEvidence::ProofEdited
            }
            (State::Undecided { reason: UndecidedReason::NotChecked, .. }, ..) => {
                match self.is_checked_again(finding, site) {
                    true if admits_less && !self.changes.iter().any(is_gain) => {
                        CheckEvidence::ProofEdited
                    }
                    true => CheckEvidence::Sound,
                    false => CheckEvidence::NotMade,
                }
            }
            (_, false, true) => CheckEvidence::Sound,
            (_, true, false) => CheckEvidence::ProofChanged,
            (_, true, true) => CheckEvidence::ProofEdited,
            (_, false, false) => CheckEvidence::SameSources,
        }
    }

    fn site(&self, finding: &FindingChange) -> Option<CheckedStatement> {
        let (functions, anchor) = (&self.versions.functions, finding.description.site());
        let name = anchor.map(|anchor| &*anchor.function).filter(|name| !name.is_empty());
        let names = [name, finding.description.check.as_ref().map(|check| &*check.function)];
        let indices = names.into_iter().flatten().flat_map(|name| functions.indices_of(name));
        let site = |function: &usize| CheckedStatement {
            function: *function,
            statement: anchor.and_then(|anchor| position(functions.pairs[*function].old, anchor)),
        };
        indices.map(site).min_by_key(|site| site.statement.is_none())
    }

    /// Whether code that the failure depended on does something else now.
    fn has_code_changed(&self, finding: &FindingChange, site: Option<CheckedStatement>) -> bool {
        // What comes after its site bears on these, as a `free` does on a leak.
        let depends_on_all = finding.property.is_leak()
            || matches!(
                finding.property,
                Property::Termination | Property::NoDataRace | Property::NoDeadlock
            );
        match site {
            Some(CheckedStatement { function, statement: Some(statement) })
                if !depends_on_all && class_of(finding) != Some(CheckClass::Clause) =>
            {
                let line =
                    self.versions.functions.pairs[function].old.code.statements[statement].line;
                self.versions.has_code_changed_before(function, line)
            }
            _ => self.versions.has_code_changed,
        }
    }

    /// Whether the assertion or the clause that failed was deleted, or may ask less now.
    fn is_check_edited(&self, finding: &FindingChange, site: Option<CheckedStatement>) -> bool {
        let is_written = match class_of(finding) {
            Some(class) => {
                matches!(class, CheckClass::Assertion | CheckClass::Clause | CheckClass::Frame)
            }
            None => matches!(
                finding.property,
                Property::UnreachCall | Property::CorrectAnnotations | Property::Unknown
            ),
        };
        let is_clause = class_of(finding) == Some(CheckClass::Clause);
        let (Some(CheckedStatement { function, statement: Some(statement) }), false) =
            (site, is_clause)
        else {
            return is_written && !self.text.edited_assertions.is_empty();
        };
        let code = &self.versions.functions.pairs[function].old.code;
        let line = code.statements[statement].line;
        let next = code
            .statements
            .get(code.on_line_of(statement).end)
            .map_or(line, |next| next.line.saturating_sub(1));
        let is_at_site = |place: &Place| {
            place.file == code.file && (line..=next.max(line)).contains(&place.line)
        };
        let is_of_contract = |place: &Place| {
            let contracts =
                self.versions.old.contracts.iter().filter(|contract| contract.file == place.file);
            contracts
                .flat_map(|contract| contract.syntax.clauses())
                .any(|(_, clause)| clause.line == place.line)
        };
        // An access inside an assertion goes with it, and a store is checked against a contract.
        let mut edited = self.text.edited_assertions.iter();
        edited.any(|place| {
            is_at_site(place)
                || class_of(finding) == Some(CheckClass::Frame) && is_of_contract(place)
        })
    }

    /// Whether the finding's check is unreachable, turned off or stubbed out.
    fn is_unchecked(
        &self,
        finding: &FindingChange,
        site: Option<CheckedStatement>,
        has_code_changed: bool,
    ) -> bool {
        let (versions, class) = (&self.versions, class_of(finding));
        let mut path = finding.description.call_path();
        path.extend(finding.description.check.as_ref().map(|check| &*check.function));
        let is_taken_away = |change: &ScopeChange| match change {
            ScopeChange::Stubbed { function, .. } | ScopeChange::NotCalled { function, .. } => {
                path.iter().any(|name| versions.functions.new_name(name) == function)
            }
            ScopeChange::ChecksOff { class: lost, function: None, .. } => class == Some(*lost),
            ScopeChange::ContractUnchecked { .. } => {
                matches!(class, Some(CheckClass::Clause | CheckClass::Frame))
            }
            _ => false,
        };
        if self.changes.iter().any(is_taken_away) {
            return true;
        }
        let Some(CheckedStatement { function, statement: Some(statement) }) = site else {
            return false;
        };
        let pair = &versions.functions.pairs[function];
        let Some(new) = pair.new.filter(|new| new.is_used()) else {
            // Its function is as it was, and has left the task.
            return pair.same_statement(statement).is_some() && !has_code_changed;
        };
        let on_line = pair.old.code.on_line_of(statement);
        let is_lost = versions
            .lost_checks(pair)
            .iter()
            .any(|key| Some(key.class) == class && on_line.contains(&key.statement));
        let is_unreached = pair.same_statement(statement).is_some_and(|now| {
            new.reach[now] == Reach::Unreached && !(has_code_changed && is_guarded_off(new, now))
        });
        is_lost || is_unreached
    }

    /// Whether a check that the baseline did not make, or did not reach, is made and reached.
    fn is_checked_again(&self, finding: &FindingChange, site: Option<CheckedStatement>) -> bool {
        let (old, new) = (self.versions.old, self.versions.new);
        let is_made = |function: &FunctionScope| {
            let statement =
                finding.description.site().and_then(|anchor| position(function, anchor));
            let has_check = |class| {
                statement.map_or(function.count_checks(class) > 0, |at| {
                    function.classes_at(at).contains(class)
                })
            };
            function.is_used()
                && function.code.role <= self.versions.subject
                && class_of(finding).is_none_or(has_check)
                && statement.is_none_or(|at| function.reach[at] != Reach::Unreached)
        };
        let name = finding.description.site().map_or("", |anchor| &anchor.function);
        let was_made =
            site.is_some_and(|site| is_made(self.versions.functions.pairs[site.function].old));
        let mut now = new
            .functions
            .iter()
            .filter(|function| function.code.name == self.versions.functions.new_name(name));
        !was_made && now.any(is_made)
            || old.is_vacuous(self.versions.subject)
            || self.changes.contains(&ScopeChange::BoundLifted)
            || class_of(finding).is_some_and(|class| !old.checks(class) && new.checks(class))
    }
}

fn class_of(finding: &FindingChange) -> Option<CheckClass> {
    finding.description.check.as_ref().map(|check| check.class)
}

/// Whether a change that is no edit of the proof's text may leave out the failing execution.
fn changes_executions(change: &ScopeChange) -> bool {
    use ScopeChange::{OptionCutsMore, OptionEdited, Stubbed, WarningAdded};
    matches!(
        change,
        OptionCutsMore { .. } | OptionEdited { .. } | Stubbed { .. } | WarningAdded { .. }
    )
}

fn is_gain(change: &ScopeChange) -> bool {
    change.direction() == Direction::Stronger
}

/// `if (bad) fail();` is mended when its condition is still tested and never holds.
fn is_guarded_off(function: &FunctionScope, statement: usize) -> bool {
    let checks = function.classes_at(statement);
    let guard = function.code.statements[statement].guard;
    (checks.contains(CheckClass::Assertion) || checks.is_empty())
        && guard.is_some_and(|guard| function.reach[guard as usize] != Reach::Unreached)
}

/// The statement that reads like the anchor. If several do, it is the one nearest to the anchor's
/// line.
fn position(function: &FunctionScope, anchor: &Anchor) -> Option<usize> {
    let (statements, text) = (&function.code.statements, digest::short(&anchor.text));
    let alike = function.code.inner_statements().filter(|index| statements[*index].text == text);
    alike.min_by_key(|index| statements[*index].line.abs_diff(anchor.line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::proofs::testing::Task;
    use crate::model::check::FailedCheck;
    use crate::model::description::{Description, Goal, Route};
    use crate::model::finding::Finding;
    use crate::source::c::tokens::normalize;

    fn finding(function: &str, statement: &str, class: CheckClass) -> FindingChange {
        let function = function.to_owned();
        let description = Description {
            anchors: vec![Anchor {
                function: function.clone(),
                text: normalize(statement),
                ..Anchor::default()
            }],
            routes: vec![Route { to: Goal::Site, anchors: vec![0], text: String::new() }],
            check: Some(FailedCheck { class, function, ..FailedCheck::default() }),
            ..Description::default()
        };
        FindingChange::new(
            Finding { description, ..Finding::default() },
            String::new(),
            String::new(),
        )
    }

    #[test]
    fn a_fix_needs_the_same_text_and_an_edit_of_code_that_the_failure_depended_on() {
        use CheckEvidence::{Deleted, NotMade, ProofChanged, ProofEdited, SameSources, Sound};
        let read = finding("get", "return scale(b->items[i]);", CheckClass::Pointer);
        let test = finding("get", "i >= b->size", CheckClass::Pointer);
        let claim = finding("harness", "assert(r >= -1 && r < 50);", CheckClass::Assertion);
        let (fix, narrower) = (("i >= b->size", "i + 1 >= b->size"), ("i < 100", "i < 2"));
        let unrelated = ("struct buffer {", "#define UNUSED 1\nstruct buffer {");
        let rows: [(_, &[(&str, &str)], _); 11] = [
            (&read, &[fix], Sound),
            (&read, &[fix, ("r < 50", "r < 40")], Sound),
            (&read, &[fix, ("i < 100", "i < 900")], Sound),
            (&read, &[narrower], ProofChanged),
            (&read, &[narrower, unrelated], ProofChanged),
            (&read, &[narrower, fix], ProofEdited),
            (&read, &[unrelated], SameSources),
            (&read, &[fix, ("// pointer", "")], NotMade),
            (&test, &[("x * 2", "x * 3")], SameSources),
            (&claim, &[("x * 2", "x / 2")], Sound),
            (&claim, &[("assert(r >= -1 && r < 50); // assertion", "")], Deleted),
        ];
        for (finding, edits, expected) in rows {
            let found =
                Task::new().compare(&Task::new().edited(edits), |diff, _| diff.evidence(finding));
            assert_eq!(found, expected, "{edits:?}");
        }
    }
}
