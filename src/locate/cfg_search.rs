//! The program as a pushdown automaton with no data, for finding what ran between two steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cases::{Aim, Cases};
use crate::source::{FunctionId, LinkedCall, Program, Statement, StatementKind, Target};

/// How unlikely it is that something ran and left no step in the witness.
pub type Cost = u32;

const PASS_STATEMENT: Cost = 2;
/// CBMC writes a step for a constant condition when it jumps, so a false one that left no step is
/// unlikely.
const PASS_FALSE_CONDITION: Cost = 3;
const ENTER_CALL: Cost = 1;
const ENTER_BY_POINTER: Cost = 2;
const ENTER_BY_CALLBACK: Cost = 10;
const SKIP_CALL: Cost = 4;
const RETURN: Cost = 1;
/// A search gives up after this many states.
const SEARCH_BUDGET: usize = 20_000;
const MAX_RESULTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

/// A point of execution with its whole call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ControlState {
    /// The caller, in the middle of its call.
    pub caller: Option<StateId>,
    pub function: FunctionId,
    pub statement: u32,
    pub calls_done: usize,
    /// The witness says how the condition came out.
    pub outcome: Option<bool>,
    /// The witness shows that the statement's own operations went well.
    pub passed: bool,
}

pub struct CfgSearch<'p> {
    pub program: &'p Program,
    states: Vec<ControlState>,
    ids: FxHashMap<ControlState, StateId>,
    switches: FxHashMap<FunctionId, Vec<Cases>>,
}

impl ControlState {
    pub fn entry(function: FunctionId, caller: Option<StateId>) -> Self {
        Self::at(function, 0, caller)
    }

    pub fn at(function: FunctionId, statement: u32, caller: Option<StateId>) -> Self {
        Self { caller, function, statement, calls_done: 0, outcome: None, passed: false }
    }
}

impl<'p> CfgSearch<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            states: Vec::new(),
            ids: FxHashMap::default(),
            switches: FxHashMap::default(),
        }
    }

    pub fn id(&mut self, state: ControlState) -> StateId {
        *self.ids.entry(state).or_insert_with(|| {
            self.states.push(state);
            StateId(self.states.len() as u32 - 1)
        })
    }

    pub fn state(&self, id: StateId) -> ControlState {
        self.states[id.0 as usize]
    }

    pub fn statement(&self, state: ControlState) -> &'p Statement {
        self.program.body(state.function).statement(state.statement)
    }

    pub fn calls(&self, state: ControlState) -> &'p [LinkedCall] {
        &self.program.linked(state.function, state.statement).calls
    }

    /// The state at the start of `callee`, called from `caller`.
    pub fn enter(&mut self, caller: ControlState, callee: FunctionId) -> ControlState {
        ControlState::entry(callee, Some(self.id(ControlState { passed: false, ..caller })))
    }

    /// The cheapest states from `starts` that `goal` accepts, with those that are at most `margin`
    /// dearer. `goal` gives an extra cost. Only functions that `may_enter` allows are entered.
    pub fn search(
        &mut self,
        starts: &[(StateId, Cost)],
        margin: Cost,
        may_enter: impl Fn(FunctionId) -> bool,
        goal: impl Fn(&Self, ControlState) -> Option<Cost>,
    ) -> Vec<(StateId, Cost)> {
        self.search_with(starts, margin, |cfg, state| cfg.moves(state, &may_enter), goal)
    }

    /// The same, where `goal` accepts only what `aim` names.
    pub fn search_towards(
        &mut self,
        starts: &[(StateId, Cost)],
        margin: Cost,
        aim: &Aim<'_>,
        goal: impl Fn(&Self, ControlState) -> Option<Cost>,
    ) -> Vec<(StateId, Cost)> {
        let moves = |cfg: &mut Self, state: ControlState| {
            let mut moves = cfg.moves(state, &|function| aim.reaching.contains(&function));
            let switches = cfg.switches.entry(state.function);
            let switches = switches.or_insert_with(|| Cases::all_in(cfg.program, state.function));
            for (next, price) in moves.iter_mut().filter(|onward| onward.0.caller == state.caller) {
                let shortcut = |cases: &Cases| cases.shortcut(state.statement, next.statement, aim);
                if let Some((test, skipped)) = switches.iter().find_map(shortcut) {
                    next.statement = test;
                    *price += skipped * PASS_FALSE_CONDITION;
                }
            }
            moves
        };
        self.search_with(starts, margin, moves, goal)
    }

    fn search_with(
        &mut self,
        starts: &[(StateId, Cost)],
        margin: Cost,
        moves: impl Fn(&mut Self, ControlState) -> Vec<(ControlState, Cost)>,
        goal: impl Fn(&Self, ControlState) -> Option<Cost>,
    ) -> Vec<(StateId, Cost)> {
        let mut queue: BinaryHeap<_> =
            starts.iter().map(|(state, cost)| Reverse((*cost, *state))).collect();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut limit = Cost::MAX;
        while let Some(Reverse((cost, id))) = queue.pop() {
            if cost > limit || seen.len() == SEARCH_BUDGET {
                break;
            }
            if !seen.insert(id) {
                continue;
            }
            if let Some(extra) = goal(self, self.state(id)) {
                found.push((id, cost + extra));
                limit = limit.min(cost + extra + margin);
            }
            for (next, price) in moves(self, self.state(id)) {
                queue.push(Reverse((cost + price, self.id(next))));
            }
        }
        found.sort_by_key(|result| result.1);
        found.retain(|result| result.1 <= limit);
        found.truncate(MAX_RESULTS);
        found
    }

    fn moves(
        &mut self,
        state: ControlState,
        may_enter: &impl Fn(FunctionId) -> bool,
    ) -> Vec<(ControlState, Cost)> {
        if let Some(call) = self.calls(state).get(state.calls_done) {
            return self.moves_at_call(state, call, may_enter);
        }
        let statement = self.statement(state);
        if statement.kind == StatementKind::Exit {
            let caller = state.caller.map(|caller| self.state(caller));
            return caller
                .map(|caller| {
                    (ControlState { calls_done: caller.calls_done + 1, ..caller }, RETURN)
                })
                .into_iter()
                .collect();
        }
        let possible = statement.next.iter().filter(|(_, outcome)| {
            outcome.is_none() || state.outcome.is_none() || *outcome == state.outcome
        });
        let price = |outcome| match (statement.kind, outcome) {
            (StatementKind::Entry | StatementKind::Jump, _) => 0,
            (_, Some(false)) if !state.passed => PASS_FALSE_CONDITION,
            _ => PASS_STATEMENT,
        };
        possible
            .map(|(next, outcome)| {
                (ControlState::at(state.function, *next, state.caller), price(*outcome))
            })
            .collect()
    }

    fn moves_at_call(
        &mut self,
        state: ControlState,
        call: &LinkedCall,
        may_enter: &impl Fn(FunctionId) -> bool,
    ) -> Vec<(ControlState, Cost)> {
        let program = self.program;
        let (callees, enter, skip) = match &call.target {
            Target::Function(callee) => (std::slice::from_ref(callee), ENTER_CALL, SKIP_CALL),
            Target::Pointer => (program.address_taken(), ENTER_BY_POINTER, SKIP_CALL),
            Target::External if self.passes_function(state) => {
                (program.address_taken(), ENTER_BY_CALLBACK, 0)
            }
            // It may be a global variable that points to a function.
            Target::External if program.is_variable(&call.name) => {
                (program.address_taken(), ENTER_BY_POINTER, SKIP_CALL)
            }
            Target::External | Target::Macro => (&[][..], 0, 0),
        };
        let mut moves = vec![(ControlState { calls_done: state.calls_done + 1, ..state }, skip)];
        for callee in callees.iter().filter(|callee| may_enter(**callee)) {
            moves.push((self.enter(state, *callee), enter));
        }
        moves
    }

    /// Whether the statement hands a function to a library, as for `qsort`.
    fn passes_function(&self, state: ControlState) -> bool {
        let words: Vec<&str> = self.statement(state).text.split(' ').collect();
        words
            .windows(2)
            .any(|pair| pair[1] != "(" && self.program.function_named(pair[0], None).is_some())
    }
}
