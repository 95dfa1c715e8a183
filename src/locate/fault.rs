//! Which statements can violate which property.

use super::cfg_search::{CfgSearch, ControlState};
use super::criteria::FunctionPatterns;
use crate::model::property::Property;
use crate::source::c::known_functions;
use crate::source::c::tokens;
use crate::source::{FunctionId, LinkedCall, Program, StatementKind, Target};

pub struct Faults<'a> {
    pub program: &'a Program,
    pub patterns: &'a FunctionPatterns,
    pub property: &'a Property,
}

impl Faults<'_> {
    /// What could go wrong next in `state`, as narrowly as can be told.
    pub fn at(&self, cfg: &CfgSearch<'_>, state: ControlState) -> Option<Property> {
        // CBMC has said that the check is of none of the kinds below.
        if *self.property == Property::CbmcChecks {
            return None;
        }
        let linked = self.program.linked(state.function, state.statement);
        let statement = cfg.statement(state);
        let next_call = linked.calls.get(state.calls_done);
        let library_call = next_call
            .filter(|call| call.target == Target::External && !state.passed)
            .map(|call| call.name.as_str());
        let effects = match state.calls_done {
            _ if state.passed => Default::default(),
            0 => linked.effects,
            _ => linked.late_effects,
        };
        let is_end = statement.kind == StatementKind::Exit && state.caller.is_none()
            || library_call == Some("exit");
        let possible = [
            (Property::UnreachCall, next_call.is_some_and(|call| self.is_check(call))),
            (Property::ValidFree, library_call.is_some_and(known_functions::frees)),
            (
                Property::ValidDeref,
                effects.dereferences > 0
                    || library_call.is_some_and(known_functions::accesses_memory),
            ),
            (Property::NoOverflow, effects.calculations > 0),
            (Property::ValidMemtrack, is_end),
        ];
        let mut wanted = possible
            .into_iter()
            .filter(|listed| listed.1 && self.property.agrees_with(&listed.0))
            .map(|listed| listed.0);
        let first = wanted.next()?;
        Some(match wanted.next() {
            Some(second) if second.family() == first.family() => first.family(),
            _ => first,
        })
    }

    /// Whether the outline can tell where this property is violated.
    pub fn can_be_found(&self) -> bool {
        matches!(
            self.property.family(),
            Property::UnreachCall
                | Property::ValidMemsafety
                | Property::NoOverflow
                | Property::Unknown
        )
    }

    fn is_check(&self, call: &LinkedCall) -> bool {
        let function = match call.target {
            Target::Function(function) => Some(function),
            _ => None,
        };
        self.is_assert_helper(&call.name, function)
    }

    pub fn is_in_helper(&self, state: ControlState) -> bool {
        self.is_assert_helper(self.program.name(state.function), Some(state.function))
    }

    /// Whether a failure inside this function is really its caller's.
    pub fn is_assert_helper(&self, name: &str, function: Option<FunctionId>) -> bool {
        self.patterns.is_known_assert(name)
            || function.map_or(known_functions::sounds_like_assert(name), |callee| {
                self.only_reports(callee)
            })
    }

    /// Whether a function only reports a failure: it fails at once, or when a flag that its caller
    /// passes says so.
    fn only_reports(&self, function: FunctionId) -> bool {
        let body = self.program.body(function);
        let by_name = known_functions::sounds_like_assert(self.program.name(function));
        let is_failure = |index: &u32| {
            let calls = &self.program.linked(function, *index).calls;
            // The outermost call counts: an assert macro tests before it calls the error function.
            calls.last().is_some_and(|call| {
                known_functions::is_error_function(&call.name)
                    || by_name && self.patterns.is_known_assert(&call.name)
            })
        };
        let mut failing = (0..body.statements.len() as u32).filter(is_failure);
        let parameters = &body.locals[..body.parameters];
        let tests_a_flag = |text: &str| match tokens::split(text).as_slice() {
            [flag] | ["!", flag] | ["!", "(", flag, ")"] | [flag, "==", "0"] => {
                parameters.iter().any(|parameter| parameter == flag)
            }
            _ => false,
        };
        let mut tests = body.statements.iter().filter(|statement| {
            statement.kind == StatementKind::Condition && statement.text != "0"
        });
        failing.next().is_some()
            && failing.next().is_none()
            && (by_name
                || tests.all(|test| tests_a_flag(&test.text))
                    && body.statements.len() <= MAX_HELPER_STATEMENTS)
    }
}

/// An assert helper is short: between its entry and its exit it has a test, a message, the failure
/// and a return.
const MAX_HELPER_STATEMENTS: usize = 7;
