//! The cases of a large `switch` that are worth a search's while. Trying all of them for each step
//! of a witness would take quadratic time.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{FunctionId, Program, Target};

/// A `switch` with no more cases than this is searched whole.
const FEW: usize = 32;

/// The statements that a search wants to get to.
pub struct Aim<'a> {
    pub function: FunctionId,
    pub statements: &'a [u32],
    /// The functions whose calls can lead there.
    pub reaching: &'a FxHashSet<FunctionId>,
}

/// A case is named by the number of its test, and holds the statements from there to the next case.
pub struct Cases {
    function: FunctionId,
    starts: Vec<u32>,
    by_callee: FxHashMap<FunctionId, Vec<u32>>,
    /// The last case, the shortest for each way out of the `switch`, and those that may call
    /// anything.
    always: Vec<u32>,
}

impl Cases {
    /// One for each large `switch` of the function, which is a chain of tests.
    pub fn all_in(program: &Program, function: FunctionId) -> Vec<Self> {
        let body = program.body(function);
        let is_test = |index: &u32| body.statement(*index).text.starts_with("case ");
        let after_miss = |test: &u32| {
            let miss =
                body.statement(*test).next.iter().find(|successor| successor.1 == Some(false))?;
            Some(miss.0).filter(|next| next > test && is_test(next))
        };
        let tests = || (0..body.statements.len() as u32).filter(is_test);
        let later: FxHashSet<u32> = tests().filter_map(|test| after_miss(&test)).collect();
        let firsts = tests().filter(|test| !later.contains(test));
        let chains =
            firsts.map(|first| std::iter::successors(Some(first), after_miss).collect::<Vec<_>>());
        chains
            .filter(|chain| chain.len() > FEW)
            .map(|chain| Self::new(program, function, chain))
            .collect()
    }

    fn new(program: &Program, function: FunctionId, starts: Vec<u32>) -> Self {
        let body = program.body(function);
        let mut by_callee: FxHashMap<FunctionId, Vec<u32>> = FxHashMap::default();
        let mut always: Vec<u32> = starts.last().copied().into_iter().collect();
        let mut shortest_by_exit: BTreeMap<u32, (u32, u32)> = BTreeMap::new();
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1)) {
            for call in
                (start..end).flat_map(|statement| &program.linked(function, statement).calls)
            {
                match call.target {
                    Target::Function(callee) => by_callee.entry(callee).or_default().push(start),
                    _ if program.address_taken().is_empty() => {}
                    _ => always.push(start),
                }
            }
            let targets = (start..end)
                .flat_map(|statement| &body.statement(statement).next)
                .map(|successor| successor.0);
            // Falling through to the next case is never cheaper than starting there.
            for exit in targets.filter(|target| !(start..=end).contains(target)) {
                let own = (end - start, start);
                shortest_by_exit
                    .entry(exit)
                    .and_modify(|shortest| *shortest = own.min(*shortest))
                    .or_insert(own);
            }
        }
        always.extend(shortest_by_exit.into_values().map(|(_, start)| start));
        Self { function, starts, by_callee, always }
    }

    /// If `to` is the test after `from`: the next one that is worth trying, and how many lie
    /// between.
    pub fn shortcut(&self, from: u32, to: u32, aim: &Aim<'_>) -> Option<(u32, u32)> {
        let next = self
            .starts
            .binary_search(&to)
            .ok()
            .filter(|case| *case > 0 && self.starts[case - 1] == from)?;
        let statements = if aim.function == self.function { aim.statements } else { &[] };
        let holding = statements.iter().filter_map(|statement| {
            self.starts[..self.starts.partition_point(|start| start <= statement)].last()
        });
        let calling = aim.reaching.iter().filter_map(|callee| self.by_callee.get(callee)).flatten();
        let chosen =
            *holding.chain(calling).chain(&self.always).filter(|case| **case >= to).min()?;
        Some((chosen, (self.starts.binary_search(&chosen).ok()? - next) as u32))
    }
}
