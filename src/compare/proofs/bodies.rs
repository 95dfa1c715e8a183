//! Functions that are still in the sources, and whose bodies the verifier no longer sees.

use rustc_hash::FxHashSet;

use super::{FunctionPair, Versions};
use crate::model::scope::{Contract, ContractPurpose, FunctionScope, Reach, Scope, Usage};
use crate::model::scope_change::ScopeChange;
use crate::model::text::last_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    /// It is still called, and something else or nothing runs in its place.
    Stubbed,
    /// The proof called it, and no longer does.
    NotCalled,
}

pub fn changes(versions: &Versions<'_>) -> Vec<ScopeChange> {
    let departures = versions.departures();
    let change = |(pair, departure): &(&FunctionPair<'_>, Departure)| {
        let code = pair.code()?;
        let (function, place) = (code.name.clone(), code.place());
        Some(match departure {
            Departure::Stubbed => ScopeChange::Stubbed { function, place: Some(place) },
            Departure::NotCalled => ScopeChange::NotCalled { function, place },
        })
    };
    let mut changes: Vec<ScopeChange> = departures.iter().filter_map(change).collect();
    let stubs = versions.new_stubs();
    let is_told = |stub: &str| {
        departures.iter().any(|(pair, _)| last_name(&pair.old.code.name) == last_name(stub))
    };
    changes.extend(stubs.into_iter().filter(
        |change| !matches!(change, ScopeChange::Stubbed { function, .. } if is_told(function)),
    ));
    changes.extend(versions.unchecked_contracts());
    changes
}

impl<'a> Versions<'a> {
    /// A function that only a departed one called is not listed: it left for the same reason.
    pub(super) fn departures(&self) -> Vec<(&FunctionPair<'a>, Departure)> {
        let running = self.new.functions.iter().filter(|function| self.runs_now(function));
        let called: FxHashSet<&str> =
            running.flat_map(|function| &function.text.calls).map(|call| &*call.name).collect();
        let departure = |pair: &FunctionPair<'_>| {
            let name = &pair.code()?.name;
            let was_under_proof =
                pair.old.code.role <= self.subject && matches!(pair.old.usage, Usage::Called);
            if !was_under_proof || self.has_proved_contract(name) {
                None
            } else if called.contains(&**name) {
                self.has_lost_body(pair).then_some(Departure::Stubbed)
            } else {
                self.was_dropped_by_proof(pair).then_some(Departure::NotCalled)
            }
        };
        self.functions.pairs.iter().filter_map(|pair| Some((pair, departure(pair)?))).collect()
    }

    fn runs_now(&self, function: &FunctionScope) -> bool {
        let has_no_body = self.new.premises.has_coverage && function.count(Reach::Reached) == 0;
        function.usage == Usage::Entry || function.is_used() && !has_no_body
    }

    /// A function may give way to its contract, as long as some task proves that.
    fn has_proved_contract(&self, name: &str) -> bool {
        let is_trusted = |contract: &Contract| {
            contract.function == name && contract.purpose != ContractPurpose::Proved
        };
        self.new.contracts.iter().any(is_trusted) && self.runs.proved_contracts.contains(name)
    }

    fn has_lost_body(&self, pair: &FunctionPair<'_>) -> bool {
        let is_stub = |new: &&FunctionScope| {
            new.code.role > pair.old.code.role
                && new.is_used()
                && pair.code().is_some_and(|code| code.name == new.code.name)
        };
        let is_trusted = self.new.contracts.iter().any(|contract| {
            contract.purpose == ContractPurpose::Trusted && contract.function == pair.old.code.name
        });
        let had_body = pair.old.is_attested() || !self.old.premises.has_coverage;
        if pair.new.is_some_and(FunctionScope::is_attested) || !had_body {
            return false;
        }
        if is_trusted && !self.old.is_outline_only || self.functions.added.iter().any(is_stub) {
            return true;
        }
        if pair.new.is_none()
            && [self.old, self.new].iter().all(|scope| scope.build.program.is_some())
        {
            return true;
        }
        // The output would name it if it ran: coverage names all code, and a list all checks.
        let has_code = pair.code().is_some_and(|code| !code.inner_statements().is_empty());
        let is_still_checked = |class| {
            self.new.checks(class) || self.new.classes.is_some_and(|classes| classes.is_empty())
        };
        self.has_coverage() && pair.old.count(Reach::Reached) > 0 && has_code
            || !self.new.premises.has_coverage
                && self.new.build.harness.is_none()
                && !pair.has_changed
                && pair.old.checks.keys().any(|key| is_still_checked(key.class))
    }

    /// Whether only proof code called it. Otherwise an edit of the code under proof explains it.
    fn was_dropped_by_proof(&self, pair: &FunctionPair<'_>) -> bool {
        let calls_it = |caller: &&FunctionScope| {
            caller.is_used() && caller.text.calls.iter().any(|call| call.name == pair.old.code.name)
        };
        let mut callers = self.old.functions.iter().filter(calls_it).peekable();
        let ran = !self.old.premises.has_coverage || pair.old.count(Reach::Reached) > 0;
        let runs = pair.new.is_some_and(|new| self.runs_now(new));
        // A harness follows the code when that gets another interface.
        let has_stand_in = self
            .functions
            .added
            .iter()
            .any(|new| !new.is_proof_text(self.subject) && new.is_used());
        ran && !runs
            && !has_stand_in
            && callers.peek().is_some()
            && callers.all(|caller| caller.code.role > self.subject)
    }

    /// The stubs that attributes or the verifier's output name, and that the baseline did not have.
    fn new_stubs(&self) -> Vec<ScopeChange> {
        let named = |scope: &'a Scope| {
            let of_settings = scope.settings.iter().filter(|setting| setting.name == "stub");
            let of_settings =
                of_settings.map(|setting| (setting.value.as_str(), setting.place.clone()));
            of_settings.chain(scope.premises.stubs.iter().map(|stub| (stub.as_str(), None)))
        };
        let mut seen: FxHashSet<&str> =
            named(self.old).map(|(stub, _)| last_name(self.functions.new_name(stub))).collect();
        let was_called = |stub: &str| {
            let mut calls = self.old.functions.iter().flat_map(|function| &function.text.calls);
            calls.any(|call| last_name(&call.name).trim_start_matches('.') == last_name(stub))
        };
        let is_proved = |stub: &str| {
            self.runs.proved_contracts.iter().any(|proved| last_name(proved) == last_name(stub))
        };
        let counts = |stub: &str, is_attribute: bool| {
            // New code may well call a function that no proof has a body for.
            (was_called(stub) || !self.has_code_changed || self.functions.pairs.is_empty())
                && (is_attribute || self.is_same_verifier() && !is_proved(stub))
        };
        let added = named(self.new)
            .filter(|(stub, place)| seen.insert(last_name(stub)) && counts(stub, place.is_some()));
        added
            .map(|(stub, place)| ScopeChange::Stubbed { function: stub.to_owned(), place })
            .collect()
    }

    fn unchecked_contracts(&self) -> impl Iterator<Item = ScopeChange> {
        let is_proved = |contract: &&Contract| contract.purpose == ContractPurpose::Proved;
        self.old.contracts.iter().filter(is_proved).filter_map(move |contract| {
            let code = self.functions.named(&contract.function).find_map(FunctionPair::code)?;
            let is_kept =
                self.new.contracts.iter().filter(is_proved).any(|new| new.function == code.name);
            (!is_kept).then(|| ScopeChange::ContractUnchecked {
                function: code.name.clone(),
                place: code.place(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::compare::proofs::testing::Task;

    #[test]
    fn a_body_that_gives_way_weakens_unless_the_code_explains_it() {
        Task::covered().assert_table(&[
            (&[("x * 2; // overflow", "x * 2; // absent")], "Stubbed ChecksOff"),
            (
                &[
                    ("x * 2; // overflow", "x * 2; // absent"),
                    ("scale(b->items[i])", "b->items[i]"),
                ],
                "",
            ),
            (
                &[
                    ("get(&b, i);", "0;"),
                    ("// pointer", "// absent"),
                    ("// overflow", "// absent"),
                    ("-1;\n", "-1; // absent\n"),
                ],
                "NotCalled TextEdited",
            ),
        ]);
    }

    #[test]
    fn a_stub_that_the_verifier_names_weakens_once() {
        let mut stubbed = Task::new().edited(&[("x * 2", "x * fetch()")]);
        let old = stubbed.clone();
        stubbed.adjust = |scope| scope.premises.stubs = ["fetch".to_owned()].into();
        assert_eq!(old.changes_to(&stubbed), "Stubbed");
        assert_eq!(stubbed.changes_to(&stubbed), "");
    }

    #[test]
    fn a_contract_that_is_no_longer_proved_weakens() {
        let contract = "int scale(int x) __CPROVER_ensures(__CPROVER_return_value != 1) {";
        let mut proved = Task::new().edited(&[("int scale(int x) {", contract)]);
        let unproved = proved.clone();
        proved.proved_contract = Some("scale");
        assert_eq!(proved.changes_to(&unproved), "ContractUnchecked");
        proved.assert_table(&[
            (&[("!= 1)", "!= 1 || x == 0)")], "AssertsLess"),
            (
                &[("__CPROVER_ensures", "__CPROVER_requires(x > 0) __CPROVER_ensures")],
                "AssumesMore",
            ),
        ]);
    }
}
