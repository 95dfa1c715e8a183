//! Where CBMC's instruction numbers put the failing statement.
//!
//! Its witnesses number each step's instruction, and the one that fails. Numbers rise through a
//! function in source order, so a rough size for each statement tells whether the failure is in
//! the branch after the last step or behind it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::{AssumedOptions, Layout, Size, is_out_of_order};
use crate::locate::cfg_search::{ControlState, Cost};
use crate::locate::stack::CallTree;
use crate::model::property::Property;
use crate::model::trace::{Remainder, Trace};
use crate::source::c::known_functions;
use crate::source::{FunctionId, LinkedCall, Program, StatementKind, Target};

/// For a site that the numbers speak against.
const IMPLAUSIBLE: Cost = 60;
/// A statement is expected to have its instructions in some range of numbers. This is the cost of a
/// site whose range has the failing instruction at its very edge.
const EDGE_OF_RANGE: i64 = 3;
/// The cost of a site whose range misses the failing instruction by one tolerance.
const OUTSIDE_RANGE: i64 = 20;
/// For each doubling of that range: a narrow one that fits says more.
const WIDE_RANGE_PERCENT: i64 = 50;
/// For an assertion whose test left no step, as only a constant one does.
const UNSEEN_TEST: Cost = 3;
/// From the test in an assertion to its failure, CBMC counts three steps; a call adds a few.
pub const MAX_STEPS_TO_FAIL: u32 = 6;

/// The instructions at which some traces fail. Unlike a guessed site, they are certain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FailingInstructions {
    first: i64,
    last: i64,
    /// How many instructions their statement may have.
    reach: i64,
}

impl FailingInstructions {
    pub fn joined(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            reach: self.reach.max(other.reach),
        }
    }

    pub fn fit_in_one_statement(self) -> bool {
        self.last - self.first <= self.reach
    }
}

pub struct Clues<'p> {
    program: &'p Program,
    remainder: Remainder,
    /// The first instruction that the witness shows for each statement.
    seen: BTreeMap<FunctionId, BTreeMap<u32, i64>>,
    last: Option<(FunctionId, u32)>,
    /// The function that must hold the failing instruction.
    host: Option<FunctionId>,
    has_likely_host: bool,
    checks: AssumedOptions,
    layouts: RefCell<FxHashMap<(FunctionId, u32, AssumedOptions), Rc<Layout>>>,
}

impl<'p> Clues<'p> {
    pub fn new(
        program: &'p Program,
        trace: &Trace<'_>,
        call_tree: &CallTree<'_>,
        property: &Property,
    ) -> Option<Self> {
        let mut clues = Self {
            program,
            remainder: trace.remainder?,
            seen: BTreeMap::new(),
            last: None,
            host: None,
            has_likely_host: false,
            checks: AssumedOptions::default(),
            layouts: RefCell::default(),
        };
        for (step, point) in trace.steps.iter().zip(&call_tree.points) {
            if let (Some(instruction), Some(function), Some(statement)) = (
                step.counters.map(|counters| counters.instruction),
                point.position.function,
                point.position.statement,
            ) {
                clues.last = Some((function, statement));
                if !is_out_of_order(program.body(function), statement) {
                    let first = clues
                        .seen
                        .entry(function)
                        .or_default()
                        .entry(statement)
                        .or_insert(i64::MAX);
                    *first = i64::from(instruction).min(*first);
                }
            }
        }
        // The options are not in the witness, so take those that explain its numbers best.
        let options = [false, true]
            .into_iter()
            .flat_map(|pointer| [false, true].map(|overflow| AssumedOptions { pointer, overflow }));
        let possible = options.filter(|option| match property.family() {
            Property::ValidMemsafety => option.pointer,
            Property::NoOverflow => option.overflow,
            _ => true,
        });
        clues.checks = possible.min_by_key(|checks| clues.misfit(*checks))?;
        clues.host = clues.find_host(|size| size.0);
        clues.has_likely_host = clues.find_host(|size| size.0.midpoint(size.1)).is_some();
        Some(clues)
    }

    /// How strongly the numbers speak against a violation of `fault` in `state`.
    pub fn doubt(&self, state: ControlState, fault: &Property) -> Cost {
        let calls = &self.program.linked(state.function, state.statement).calls;
        let calls_helper = calls.iter().any(|call| matches!(call.target, Target::Function(_)));
        let is_last = self.last == Some((state.function, state.statement));
        if *fault == Property::UnreachCall && calls_helper {
            return match is_last {
                true if self.remainder.length > self.steps_to_fail(state) => IMPLAUSIBLE / 2,
                false if self.tests_first(state) => UNSEEN_TEST,
                _ => 0,
            };
        }
        match self.seen.get(&state.function) {
            // Leaks are checked after the entry function has returned.
            _ if fault.is_leak() => self.host.map_or(0, |_| IMPLAUSIBLE),
            _ if self.host.is_some_and(|host| host != state.function) => IMPLAUSIBLE,
            Some(seen) => self.likeliest(state, fault, seen).0,
            None if self.has_likely_host => IMPLAUSIBLE / 4,
            None => 0,
        }
    }

    /// In a statement of several lines, the one that the numbers point to.
    pub fn line(&self, state: ControlState, fault: &Property) -> Option<u32> {
        let row = self.likeliest(state, fault, self.seen.get(&state.function)?).1?;
        Some(self.program.body(state.function).statement(state.statement).first_line + row)
    }

    /// The failing instruction, taken as one of the statement in `state`.
    pub fn failure(&self, state: ControlState) -> Option<FailingInstructions> {
        // The library's own instructions are elsewhere.
        let calls = &self.program.linked(state.function, state.statement).calls;
        let may_fail = |call: &LinkedCall| {
            known_functions::accesses_memory(&call.name) || known_functions::allocates(&call.name)
        };
        let all_checks = AssumedOptions { pointer: true, overflow: true };
        let own = self.layout(state.function, state.statement, all_checks);
        let (first, reach) = (self.failing(), own.before.1 + own.after.1);
        (!calls.iter().any(may_fail)).then_some(FailingInstructions { first, last: first, reach })
    }

    /// Whether the check in `state` has a condition of its own, in a macro or in a helper.
    fn tests_first(&self, state: ControlState) -> bool {
        let has_test = |call: &LinkedCall| match call.target {
            Target::Function(helper) if !known_functions::is_error_function(&call.name) => {
                let statements = &self.program.body(helper).statements;
                statements.iter().any(|statement| statement.kind == StatementKind::Condition)
            }
            _ => false,
        };
        let linked = self.program.linked(state.function, state.statement);
        linked.effects.tests > 0 || linked.calls.iter().any(has_test)
    }

    fn steps_to_fail(&self, state: ControlState) -> u32 {
        let calls = self.program.linked(state.function, state.statement).calls.len();
        let text = &self.program.body(state.function).statement(state.statement).text;
        MAX_STEPS_TO_FAIL + 2 * (calls + text.matches(['&', '|', '?']).count()) as u32
    }

    /// The function that holds the failing instruction, if its statements have the given size.
    fn find_host(&self, size: fn(Size) -> i64) -> Option<FunctionId> {
        let holds = |(function, seen): &(&FunctionId, &BTreeMap<u32, i64>)| {
            let exit = self.program.body(**function).statements.len() as u32 - 1;
            seen.first_key_value().zip(seen.last_key_value()).is_some_and(|(first, last)| {
                let start = first.1 - size(self.distance(**function, 0, *first.0, self.checks));
                let end = last.1 + size(self.distance(**function, *last.0, exit, self.checks));
                (start..=end).contains(&self.failing())
            })
        };
        self.seen.iter().find(holds).map(|host| *host.0)
    }

    fn failing(&self) -> i64 {
        self.remainder.instruction.into()
    }

    /// The doubt about the statement's best fitting check, and that check's row. It is measured from
    /// the known instructions just before and just after the failing one.
    fn likeliest(
        &self,
        state: ControlState,
        fault: &Property,
        seen: &BTreeMap<u32, i64>,
    ) -> (Cost, Option<u32>) {
        let before = seen
            .iter()
            .filter(|sighting| *sighting.1 <= self.failing())
            .max_by_key(|sighting| sighting.1);
        let after = seen
            .iter()
            .filter(|sighting| *sighting.1 > self.failing())
            .min_by_key(|sighting| sighting.1);
        let measure = |(from, known): (&u32, &i64)| {
            let expected = self.distance(state.function, *from, state.statement, self.checks);
            (expected, self.failing() - known)
        };
        let distances: Vec<_> = before.into_iter().chain(after).map(measure).collect();
        let doubt = |extent: Size| {
            let each = distances.iter().map(|&(expected, actual)| {
                let (expected, tolerance) = (expected.plus(extent), 2 + actual.abs() / 16);
                let miss = 100 * expected.missed_by(actual).min(1000) / tolerance;
                let deviation = expected.deviation(actual).min(100);
                let vagueness = i64::from((expected.1 - expected.0 + 1).max(1).ilog2());
                (OUTSIDE_RANGE * miss * miss + EDGE_OF_RANGE * deviation * deviation) / 100
                    + WIDE_RANGE_PERCENT * vagueness
            });
            each.max().unwrap_or(0)
        };
        let own = self.layout(state.function, state.statement, self.checks);
        let hazards = own.hazards.iter().filter(|hazard| hazard.family == fault.family());
        let best = hazards.map(|hazard| (doubt(hazard.extent), Some(hazard.row))).min();
        let (doubt, row) =
            best.unwrap_or_else(|| (doubt(Size(-own.before.1, own.after.1 - 1)), None));
        ((doubt / 100).min(IMPLAUSIBLE.into()) as Cost, row)
    }

    fn misfit(&self, checks: AssumedOptions) -> i64 {
        let of_function = |(function, seen): (&FunctionId, &BTreeMap<u32, i64>)| -> i64 {
            let neighbours = seen.iter().zip(seen.iter().skip(1));
            neighbours
                .map(|(a, b)| self.distance(*function, *a.0, *b.0, checks).missed_by(b.1 - a.1))
                .sum()
        };
        self.seen.iter().map(of_function).sum()
    }

    /// The instructions from the one that a witness can show of a statement to that of another.
    fn distance(&self, function: FunctionId, from: u32, to: u32, checks: AssumedOptions) -> Size {
        let layout = |index: u32| self.layout(function, index, checks);
        let step = |index: u32| layout(index).after.plus(layout(index + 1).before);
        let distance = (from.min(to)..from.max(to)).map(step).fold(Size::default(), Size::plus);
        if from <= to { distance } else { distance.negated() }
    }

    fn layout(&self, function: FunctionId, index: u32, checks: AssumedOptions) -> Rc<Layout> {
        let estimate = || Layout::of(self.program, function, index, checks).into();
        self.layouts.borrow_mut().entry((function, index, checks)).or_insert_with(estimate).clone()
    }
}
