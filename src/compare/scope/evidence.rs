//! What the scopes say about a known finding that this run does not show.

use super::ScopeDiff;
use super::functions::{FunctionPair, Successor};
use crate::compare::status::CheckEvidence;
use crate::model::check::CheckClass;
use crate::model::description::Anchor;
use crate::model::diff::FindingChange;
use crate::model::digest;
use crate::model::scope::{FunctionScope, Reach, ScopeChangeKind as Kind};
use crate::model::state::{State, UndecidedReason};
use crate::source::c::spelling;

/// The statement of a finding's site, as it is now.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a FunctionScope,
    index: usize,
}

impl ScopeDiff<'_> {
    pub fn evidence(&self, finding: &FindingChange) -> CheckEvidence {
        let doubt = match finding.state {
            State::Undecided {
                reason: reason @ (UndecidedReason::NotChecked | UndecidedReason::SameSources),
                ..
            } => Some(reason),
            _ => None,
        };
        if self.is_deleted_check(finding) {
            return CheckEvidence::Deleted;
        }
        if self.is_vacuous() || self.is_unchecked(finding, doubt.is_some()) {
            return CheckEvidence::NotMade;
        }
        let has = |kind| self.changes.iter().any(|change| change.kind == kind);
        match doubt {
            _ if has(Kind::AssumptionAdded) => CheckEvidence::ProofChanged,
            // The check is made again, and the fix may have come while it was not.
            Some(UndecidedReason::NotChecked) if self.is_checked_again(finding) => {
                CheckEvidence::Sound
            }
            // The baseline passed too, so only an edit on the bug's own path is news.
            Some(_) if !self.edits_path_of(finding) => CheckEvidence::SameSources,
            _ if self.has_code_changed => CheckEvidence::Sound,
            _ if self.has_proof_changed() => CheckEvidence::ProofChanged,
            _ => CheckEvidence::SameSources,
        }
    }

    fn has_proof_changed(&self) -> bool {
        let is_of_condition = |kind| {
            matches!(
                kind,
                Kind::AssumptionChanged | Kind::AssertionChanged | Kind::AssertionRemoved
            )
        };
        self.has_changed(|role| role > self.subject)
            || self.changes.iter().any(|it| is_of_condition(it.kind))
    }

    fn edits_path_of(&self, finding: &FindingChange) -> bool {
        let names = finding.description.anchors.iter().map(|anchor| anchor.function.as_str());
        let mut pairs = names.chain(function_of(finding)).filter_map(|name| self.pair_named(name));
        self.pairs.is_empty() && self.has_code_changed
            || pairs
                .any(|pair| pair.old.code.role <= self.subject && !pair.alignment.is_respelling())
    }

    fn is_deleted_check(&self, finding: &FindingChange) -> bool {
        let mut removed = self.changes.iter().filter(|it| it.kind == Kind::AssertionRemoved);
        removed.any(|change| asserts(finding, &change.subject))
    }

    fn is_checked_again(&self, finding: &FindingChange) -> bool {
        let is_gain = |kind| matches!(kind, Kind::ChecksOn | Kind::ReachGained | Kind::BoundLifted);
        let function = function_of(finding).and_then(|name| self.pair_named(name));
        let class = finding.description.check.as_ref().map(|check| check.class);
        self.changes.iter().any(|change| is_gain(change.kind))
            || class.is_some_and(|class| !self.old.checks(class) && self.new.checks(class))
            || self.old.is_vacuous(self.subject)
            || function.is_none_or(|it| it.old.code.role > self.subject)
                && self.site(finding).is_some()
    }

    /// Whether the finding's check is unreachable, turned off or stubbed out.
    fn is_unchecked(&self, finding: &FindingChange, was_unchecked: bool) -> bool {
        let class = finding.description.check.as_ref().map(|check| check.class);
        let Some(name) = function_of(finding) else { return false };
        let pair = self.pair_named(name);
        let mut path = finding.description.call_path();
        path.push(name);
        let has_left =
            |name: &&str| self.pair_named(name).is_some_and(|it| self.departure(it).is_some());
        let is_off = |class: CheckClass| {
            let is_reported = self.changes.iter().any(|it| match it.kind {
                Kind::ChecksOff => it.subject == class.object() && it.detail.is_empty(),
                Kind::ContractUnchecked => matches!(class, CheckClass::Clause | CheckClass::Frame),
                _ => false,
            });
            is_reported
                || was_unchecked
                    && self.new.classes.is_some()
                    && !self.new.checks(class)
                    && !self.edits_path_of(finding)
        };
        if path.iter().any(has_left) || class.is_some_and(is_off) {
            return true;
        }
        let Some(site) = self.site(finding) else {
            // Its function is still in the sources, and was out of the task before this change.
            let file = finding.site.as_ref().and_then(|site| self.tree.file(site.file.as_deref()?));
            let is_there = file.is_some_and(|file| file.function_code(name).is_some());
            let is_seen = self
                .new
                .functions
                .iter()
                .any(|it| it.code.name == name && it.code.role <= self.subject);
            return was_unchecked && is_there && !is_seen;
        };
        let statement = site.function.statements[site.index];
        let lacks_check = |class: CheckClass| {
            let had_it = |pair: &FunctionPair<'_>| {
                let before = pair.alignment.backward.get(site.index).copied().flatten();
                before.is_some_and(|(index, _)| pair.old.statements[index].checks.contains(class))
                    && self.keeps_check(pair, class)
            };
            self.new.classes.is_some()
                && !statement.checks.contains(class)
                && pair.is_some_and(had_it)
        };
        class.is_some_and(lacks_check)
            || statement.reach == Reach::Unreached && !self.is_guarded_off(site)
    }

    /// `if (bad) fail();` is mended when its condition is still tested and never holds.
    fn is_guarded_off(&self, site: Site<'_>) -> bool {
        let guard = site.function.code.statements[site.index].guard;
        let guard = guard.map(|guard| site.function.statements[guard as usize]);
        let checks = site.function.statements[site.index].checks;
        let is_assertion = checks.contains(CheckClass::Assertion) || checks.is_empty();
        self.has_code_changed
            && is_assertion
            && guard.is_some_and(|it| it.reach != Reach::Unreached)
    }

    /// `None` if the statement was rewritten or deleted, or is not in the task.
    fn site(&self, finding: &FindingChange) -> Option<Site<'_>> {
        let (anchor, name) = (finding.description.site()?, function_of(finding)?);
        match self.pair_named(name) {
            Some(pair @ FunctionPair { new: Successor::InScope(function), .. })
                if position(pair.old, anchor).is_some() =>
            {
                Some(Site { function, index: pair.alignment.same(position(pair.old, anchor)?)? })
            }
            _ => {
                let function = self.new.functions.iter().find(|it| it.code.name == name)?;
                Some(Site { function, index: position(function, anchor)? })
            }
        }
    }
}

/// Whether `condition` is a part of the assertion or the clause that the finding fails.
pub fn asserts(finding: &FindingChange, condition: &str) -> bool {
    let check = finding.description.check.as_ref();
    let checked = match check.map(|check| (check.class, &check.subject)) {
        Some((CheckClass::Clause, clause)) => Some(clause),
        Some((CheckClass::Assertion, _)) | None => finding.description.site().map(|it| &it.text),
        Some(_) => None,
    };
    let (checked, condition) = (checked.map(|it| spelling::bare(it)), spelling::bare(condition));
    !condition.is_empty()
        && checked.is_some_and(|words| words.windows(condition.len()).any(|it| it == condition))
}

fn function_of(finding: &FindingChange) -> Option<&str> {
    let description = &finding.description;
    let checked = description.check.as_ref().map(|check| check.function.as_str());
    checked.or(description.site().map(|site| &*site.function))
}

/// Of the statements that read like the anchor, the nearest to its line.
fn position(function: &FunctionScope, anchor: &Anchor) -> Option<usize> {
    let (statements, text) = (&function.code.statements, digest::short(&anchor.text));
    let alike = function.code.inner_statements().filter(|index| statements[*index].text == text);
    alike.min_by_key(|index| statements[*index].line.abs_diff(anchor.line))
}
