//! Checks, reach and functions that a proof lost or gained on code that did not change.

use std::collections::BTreeMap;

use super::functions::{FunctionPair, Successor};
use super::{ScopeDiff, Setting};
use crate::model::check::CheckClass;
use crate::model::code::{Clause, ClauseKind, Role};
use crate::model::scope::{Reach, Scope, ScopeChange, ScopeChangeKind as Kind, StatementScope};
use crate::source::c::known_functions::ALLOCATORS;

pub fn changes(diff: &ScopeDiff<'_>, setting: Setting<'_, '_>) -> Vec<ScopeChange> {
    let mut changes = diff.unchecked_contracts();
    let has_unchecked_contract = !changes.is_empty();
    let mut lost_checks: BTreeMap<CheckClass, Vec<(Role, ScopeChange)>> = BTreeMap::new();
    for pair in &diff.pairs {
        match diff.departure(pair) {
            Some(Kind::Stubbed) if diff.has_proved_contract(pair, setting) => {}
            Some(kind) => changes.extend(
                pair.code()
                    .map(|code| ScopeChange::new(kind, &*code.name).at(&code.file, code.line())),
            ),
            None => {
                for (class, change) in diff.lost_checks(pair, setting) {
                    lost_checks.entry(class).or_default().push((pair.old.code.role, change));
                }
                changes.extend(diff.reach_changes(pair, setting));
            }
        }
    }
    if has_unchecked_contract {
        lost_checks.retain(|class, _| !matches!(class, CheckClass::Frame | CheckClass::Clause));
    }
    for lost in lost_checks.into_values() {
        // What a harness loses too is of no interest beside the code under proof.
        let least = lost.iter().map(|it| it.0).min();
        changes.extend(lost.into_iter().filter(|it| Some(it.0) == least).map(|it| it.1));
    }
    changes.extend(diff.whole_classes(setting));
    changes.extend(diff.dead_checks(&changes, setting));
    changes.extend(diff.premises(&changes, setting));
    changes
}

impl ScopeDiff<'_> {
    /// Why the verifier no longer sees a function that is still in the sources, if that is a loss.
    pub(super) fn departure(&self, pair: &FunctionPair<'_>) -> Option<Kind> {
        let old = &pair.old.code;
        if pair.is_stubbed {
            return Some(Kind::Stubbed);
        }
        if old.role > self.subject {
            return None;
        }
        let is_called = self
            .new
            .functions
            .iter()
            .any(|it| it.code.name != old.name && it.code.names.contains(&old.name));
        let mut classes = pair.old.statements.iter().flat_map(|statement| statement.checks.iter());
        let has_coverage = self.old.premises.has_coverage && self.new.premises.has_coverage;
        let would_show = has_coverage && pair.old.count(Reach::Reached) > 0;
        match &pair.new {
            Successor::Gone => None,
            Successor::InScope(new) => {
                let has_body = new
                    .code
                    .inner_statements()
                    .any(|it| new.statements[it] != StatementScope::default());
                (would_show && !has_body && new.size() > 0).then_some(Kind::Stubbed)
            }
            Successor::OutOfScope(_) if is_called => (would_show
                || classes.any(|class| {
                    self.new.checks(class) || self.new.classes.is_some_and(|it| it.is_empty())
                }))
            .then_some(Kind::Stubbed),
            Successor::OutOfScope(_) => {
                let mut callers = self
                    .pairs
                    .iter()
                    .filter(|it| {
                        it.old.code.name != old.name && it.old.code.names.contains(&old.name)
                    })
                    .peekable();
                let has_callers = callers.peek().is_some();
                let is_dropped = if has_callers {
                    callers.all(|it| it.old.code.role > self.subject)
                } else {
                    would_show
                };
                // A harness follows the code when its interface changes.
                (is_dropped && !self.has_code_changed).then_some(Kind::NotCalled)
            }
        }
    }

    /// A function may give way to its contract, as long as some task proves that.
    fn has_proved_contract(&self, pair: &FunctionPair<'_>, setting: Setting<'_, '_>) -> bool {
        let mut used = self.new.premises.used_contracts.iter();
        used.any(|name| {
            name.ends_with(&pair.old.code.name) && setting.proved_contracts.contains(&**name)
        })
    }

    fn unchecked_contracts(&self) -> Vec<ScopeChange> {
        let contracts = self.old.contracts.chunk_by(|a, b| a.function == b.function);
        let unchecked = |contract: &[Clause]| {
            let code = self.pair_named(&contract[0].function)?.code()?;
            let is_proved = self.new.contracts.iter().any(|clause| clause.function == code.name);
            (!is_proved).then(|| {
                ScopeChange::new(Kind::ContractUnchecked, &*code.name).at(&code.file, code.line())
            })
        };
        contracts.filter_map(unchecked).collect()
    }

    /// Whether a statement that is as it was should still have its check of `class`. Types and
    /// constants decide which checks a verifier makes, so an edit elsewhere may take one away. But
    /// where the options take checks away, they are the likelier reason.
    pub(super) fn keeps_check(&self, pair: &FunctionPair<'_>, class: CheckClass) -> bool {
        let is_untouched = self.options.may_turn_checks_off()
            || !pair.has_changed() && !self.have_declarations_changed;
        match class {
            CheckClass::Assertion | CheckClass::Cover => true,
            CheckClass::Pointer | CheckClass::LibraryCall => {
                is_untouched || !self.new.checks(class)
            }
            CheckClass::Frame | CheckClass::Other => is_untouched && !self.new.checks(class),
            _ => is_untouched,
        }
    }

    /// The first of each class.
    fn lost_checks(
        &self,
        pair: &FunctionPair<'_>,
        setting: Setting<'_, '_>,
    ) -> BTreeMap<CheckClass, ScopeChange> {
        let mut lost = BTreeMap::new();
        let Some(code) = pair.code().filter(|_| self.new.classes.is_some()) else { return lost };
        for index in pair.old.code.inner_statements() {
            let Some(now) = pair.alignment.same(index) else { continue };
            for class in pair.old.statements[index].checks.iter() {
                let is_off = !self.new.checks(class);
                let is_missing = match &pair.new {
                    Successor::InScope(new)
                        if new.is_attested() || !self.has_code_changed || is_off =>
                    {
                        !new.statements[now].checks.contains(class)
                            && (is_off || setting.is_same_verifier)
                    }
                    _ => is_off && !self.has_code_changed,
                };
                if is_missing
                    && self.keeps_check(pair, class)
                    && !self.shared_a_line(pair, index, class)
                {
                    let change = ScopeChange::new(Kind::ChecksOff, class.object());
                    let here = || {
                        change
                            .clone()
                            .with_detail(code.name.clone())
                            .at(&code.file, code.statements[now].line)
                    };
                    lost.entry(class)
                        .or_insert_with(|| if is_off { change.clone() } else { here() });
                }
            }
        }
        lost
    }

    /// A check is known by its line, so a statement may have had it only through its neighbour.
    fn shared_a_line(&self, pair: &FunctionPair<'_>, index: usize, class: CheckClass) -> bool {
        let statements = &pair.old.code.statements;
        let is_neighbour = |other: &usize| {
            statements.get(*other).is_some_and(|it| it.line == statements[index].line)
        };
        let has_neighbour = [index - 1, index + 1].iter().any(is_neighbour);
        has_neighbour && (self.new.checks(class) || pair.has_changed())
    }

    /// Classes that the whole task lost or gained, where statements cannot tell.
    fn whole_classes(&self, setting: Setting<'_, '_>) -> Vec<ScopeChange> {
        let Some((old, new)) = self.old.classes.zip(self.new.classes) else { return Vec::new() };
        let is_same_code = !self.has_code_changed && !self.has_changed(|role| role > self.subject);
        let mut changes = Vec::new();
        let is_lost = |class: &CheckClass| {
            !new.contains(*class)
                && (*class == CheckClass::Leak && !self.has_code_changed
                    || is_same_code && self.pairs.is_empty())
        };
        changes.extend(
            old.iter()
                .filter(is_lost)
                .map(|class| ScopeChange::new(Kind::ChecksOff, class.object())),
        );
        let is_gained =
            |class: &CheckClass| !old.contains(*class) && is_same_code && setting.is_same_verifier;
        changes.extend(
            new.iter()
                .filter(is_gained)
                .map(|class| ScopeChange::new(Kind::ChecksOn, class.object())),
        );
        changes
    }

    fn reach_changes(
        &self,
        pair: &FunctionPair<'_>,
        setting: Setting<'_, '_>,
    ) -> Option<ScopeChange> {
        let Successor::InScope(new) = &pair.new else { return None };
        let old = pair.old;
        let has_same_guards = |index: usize| {
            let guard_of = |index: &usize| old.code.statements[*index].guard.map(|it| it as usize);
            std::iter::successors(guard_of(&index), guard_of)
                .all(|guard| pair.alignment.same(guard).is_some())
        };
        // When the code under proof changes, a branch that handles errors may rightly die, and a
        // fix may do away with the way to a failed check.
        let matters = |index: usize| {
            !self.has_code_changed
                || setting.was_proved() && !old.statements[index].checks.is_empty()
        };
        let first_turned = |from: Reach, to: Reach| {
            let kept =
                old.code.inner_statements().filter_map(|it| Some((it, pair.alignment.same(it)?)));
            let mut turned = kept.filter(|(was, now)| {
                (old.statements[*was].reach, new.statements[*now].reach) == (from, to)
            });
            turned
                .find(|(was, _)| matters(*was) && has_same_guards(*was))
                .map(|(_, now)| new.code.statements[now].line)
        };
        let lost =
            first_turned(Reach::Reached, Reach::Unreached).map(|line| (Kind::ReachLost, line));
        let gained =
            || first_turned(Reach::Unreached, Reach::Reached).filter(|_| !self.has_code_changed);
        let (kind, line) = lost.or_else(|| Some((Kind::ReachGained, gained()?)))?;
        let (reached, unreached) = (new.count(Reach::Reached), new.count(Reach::Unreached));
        let share =
            format!("{reached} of {}, was {}", reached + unreached, old.count(Reach::Reached));
        Some(ScopeChange::new(kind, &*new.code.name).with_detail(share).at(&new.code.file, line))
    }

    /// Assertions and covers that the verifier now calls unreachable or unsatisfiable.
    fn dead_checks(&self, known: &[ScopeChange], setting: Setting<'_, '_>) -> Vec<ScopeChange> {
        let is_told = |name: &str| {
            let function = name.split_once(": ").map_or(name, |parts| parts.0);
            known.iter().any(|it| it.kind == Kind::ReachLost && function.ends_with(&it.subject))
        };
        let died = self.new.dead_checks.intersection(&self.old.live_checks);
        let is_loss =
            |name: &&String| !is_told(name) && (setting.was_proved() || !self.has_code_changed);
        let mut changes: Vec<_> = died
            .filter(is_loss)
            .map(|name| ScopeChange::new(Kind::CheckUnreachable, name))
            .collect();
        if let Some((old, new)) = self.old.premises.tally.zip(self.new.premises.tally) {
            let is_comparable =
                setting.is_same_verifier && (!self.has_code_changed || old.checks == new.checks);
            let rose = |noun: &str, before: u32, now: u32| {
                let change = || {
                    ScopeChange::new(Kind::CheckUnreachable, noun)
                        .with_detail(format!("{now}, up from {before}"))
                };
                (now > before).then(change)
            };
            changes.extend(rose("covers", old.unsatisfied_covers, new.unsatisfied_covers));
            changes
                .extend(rose("checks", old.unreachable, new.unreachable).filter(|_| is_comparable));
        }
        changes
    }

    fn premises(&self, known: &[ScopeChange], setting: Setting<'_, '_>) -> Vec<ScopeChange> {
        let (old, new) = (&self.old.premises, &self.new.premises);
        let mut changes = Vec::new();
        match (old.cuts_paths, new.cuts_paths) {
            (false, true) => changes.push(ScopeChange::new(Kind::BoundAdded, "")),
            (true, false) => changes.push(ScopeChange::new(Kind::BoundLifted, "")),
            _ => {}
        }
        let mut functions = self.new.functions.iter();
        if self.options.lets_every_allocation_succeed()
            && functions.any(|it| ALLOCATORS.iter().any(|name| it.code.names.contains(name)))
        {
            changes.push(ScopeChange::new(Kind::AssumptionAdded, "malloc() != NULL"));
        }
        changes.extend(
            new.warnings
                .difference(&old.warnings)
                .map(|it| ScopeChange::new(Kind::WarningAdded, it)),
        );
        let was_stubbed =
            |clause: &Clause| clauses(self.old, ClauseKind::Stub).any(|it| it.text == clause.text);
        for stub in clauses(self.new, ClauseKind::Stub)
            .filter(|it| !was_stubbed(it) && !self.pairs.is_empty())
        {
            changes.push(
                ScopeChange::new(Kind::Stubbed, stub.text.replace(' ', ""))
                    .at(&stub.file, stub.line),
            );
        }
        for stub in new.stubs.difference(&old.stubs) {
            let last_name = stub.rsplit("::").next().unwrap_or(stub);
            let is_told = known
                .iter()
                .chain(&changes)
                .any(|it| it.kind == Kind::Stubbed && it.subject.ends_with(last_name));
            // New code may well call a function that no proof has a body for.
            let had_body =
                self.pair_named(stub).is_some() || !self.has_code_changed || self.pairs.is_empty();
            if !is_told && had_body && setting.is_same_verifier {
                changes.push(ScopeChange::new(Kind::Stubbed, stub));
            }
        }
        let bound = |scope| {
            clauses(scope, ClauseKind::Bound)
                .find_map(|it| Some((it.text.parse::<u32>().ok()?, it)))
        };
        if let Some(((before, _), (now, clause))) =
            bound(self.old).zip(bound(self.new)).filter(|(old, new)| new.0 < old.0)
        {
            let change = ScopeChange::new(Kind::BoundLowered, now.to_string());
            changes.push(change.with_detail(before.to_string()).at(&clause.file, clause.line));
        }
        changes
    }
}

fn clauses(scope: &Scope, kind: ClauseKind) -> impl Iterator<Item = &Clause> {
    let all = scope.functions.iter().flat_map(|function| &function.code.clauses);
    all.filter(move |clause| clause.kind == kind)
}
