//! The residual program: every path that an assumption automaton leaves unverified.
//!
//! A monitor follows the automaton while the program runs, and ends the paths that get to the
//! verified state. Whenever it cannot be sure where the automaton is, it keeps the path.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::instrument::{Copy, Spot, SpotKind, core_of_test, spots};
use crate::read::conditions::{Conditions, Transition, UNVERIFIED, VERIFIED};
use crate::source::SourceFile;
use crate::source::c::{residual, tokens};

/// The monitor's states besides those of the automaton, which are numbered from 0.
const CUT: i64 = -1;
const KEPT: i64 = -2;

pub struct Residual {
    pub program: String,
    /// The operations of the automaton that could not be followed. Paths through them are kept.
    pub unmatched: BTreeSet<String>,
}

/// A statement, or a test with its outcome.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    text: String,
    outcome: Option<bool>,
}

struct Reducer<'a> {
    automaton: &'a Conditions<'a>,
    /// A number for each test and statement whose every occurrence reports to the monitor.
    heard: BTreeMap<(String, bool), usize>,
    /// The automaton's states that the monitor has, by their number.
    states: Vec<&'a str>,
    numbers: BTreeMap<&'a str, i64>,
    awaited_statements: BTreeSet<usize>,
    unmatched: BTreeSet<String>,
}

pub fn residual(automaton: &Conditions<'_>, file: &SourceFile) -> Residual {
    let spots = spots(file);
    let unheard: BTreeSet<&str> = spots
        .iter()
        .filter(|spot| spot.kind == SpotKind::Unheard)
        .map(|spot| &*spot.text)
        .collect();
    let keys: BTreeSet<_> =
        spots.iter().filter(|spot| !unheard.contains(&*spot.text)).filter_map(key_of).collect();
    let mut reducer = Reducer {
        automaton,
        heard: keys.into_iter().zip(1..).collect(),
        states: Vec::new(),
        numbers: BTreeMap::new(),
        awaited_statements: BTreeSet::new(),
        unmatched: BTreeSet::new(),
    };
    let initial = reducer.number(automaton.initial);
    let (mut cases, mut done) = (String::new(), 0);
    while let Some(state) = reducer.states.get(done).copied() {
        let _ = writeln!(cases, "  case {done}: {} break;", reducer.code_of(state));
        done += 1;
    }
    let mut copy = Copy::new(file);
    for spot in &spots {
        let number = key_of(spot).and_then(|key| reducer.heard.get(&key).copied()).unwrap_or(0);
        match spot.kind {
            SpotKind::Test => {
                let sign = if core_of_test(&spot.text).1 { "" } else { "!" };
                copy.surround(
                    spot,
                    format!("{sign}__proofwatch_step({number}, {sign}!!("),
                    "))".to_owned(),
                );
            }
            SpotKind::Statement | SpotKind::Declaration
                if initial == CUT || reducer.awaited_statements.contains(&number) =>
            {
                copy.frame(spot, &format!("__proofwatch_step({number}, 2);"), "");
            }
            _ => {}
        }
    }
    Residual {
        program: copy.finish(&monitor(
            &residual::label(&automaton.digest(), file),
            initial,
            &cases,
        )),
        unmatched: reducer.unmatched,
    }
}

fn monitor(label: &str, initial: i64, cases: &str) -> String {
    format!(
        "{label}
/* The paths of a program that are still unverified. All others end in abort(). */
extern void abort(void);
static int __proofwatch_state = {initial};
/* The outcome is that of a test, or 2 for a statement. */
static int __proofwatch_step(int operation, int outcome) {{
  if (__proofwatch_state == {CUT}) abort();
  switch (__proofwatch_state) {{
{cases}  }}
  if (__proofwatch_state == {CUT} && outcome != 2) abort();
  return outcome;
}}
"
    )
}

/// A spot's text, and whether it is a test.
fn key_of(spot: &Spot) -> Option<(String, bool)> {
    match spot.kind {
        SpotKind::Test => Some((core_of_test(&spot.text).0, true)),
        SpotKind::Statement | SpotKind::Declaration => Some((spot.text.clone(), false)),
        _ => None,
    }
}

fn event_of(operation: &str) -> Event {
    match operation
        .trim()
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .map(core_of_test)
    {
        Some((text, holds)) => Event { text, outcome: Some(holds) },
        None => Event { text: tokens::normalize(operation), outcome: None },
    }
}

impl<'a> Reducer<'a> {
    /// The monitor's state for the automaton's.
    fn number(&mut self, mut state: &'a str) -> i64 {
        let mut passed = BTreeSet::new();
        while let Some(next) = self.only_way_on(state)
            && passed.insert(state)
        {
            state = next;
        }
        match state {
            VERIFIED => CUT,
            _ if state == UNVERIFIED || !self.automaton.states.contains_key(state) => KEPT,
            _ => *self.numbers.entry(state).or_insert_with(|| {
                self.states.push(state);
                self.states.len() as i64 - 1
            }),
        }
    }

    /// The next state, if `state` has one statement that leads on and calls all others verified.
    fn only_way_on(&self, state: &str) -> Option<&'a str> {
        let is_plain =
            |transition: &Transition<'_>| !transition.is_guarded && transition.assumption.is_none();
        match &self.automaton.states.get(state)?[..] {
            [only, rest]
                if is_plain(only)
                    && is_plain(rest)
                    && rest.operation.is_none()
                    && rest.target == VERIFIED =>
            {
                event_of(only.operation.as_ref()?).outcome.is_none().then_some(only.target)
            }
            _ => None,
        }
    }

    /// The C code that takes the monitor from `state` to the next one.
    fn code_of(&mut self, state: &'a str) -> String {
        let transitions = &self.automaton.states[state];
        let rest = transitions.iter().find(|transition| transition.operation.is_none());
        let waits = rest.is_some_and(|rest| rest.target == state && rest.assumption.is_none());
        let mut targets: BTreeMap<(usize, u8), i64> = BTreeMap::new();
        for transition in transitions {
            let event = transition.operation.as_deref().map(event_of);
            let heard = event.as_ref().and_then(|operation| {
                self.heard.get(&(operation.text.clone(), operation.outcome.is_some()))
            });
            let (event, number) = match (event, heard) {
                (None, _) if !transition.is_guarded => continue,
                (Some(event), Some(number))
                    if !transition.is_guarded && (waits || event.outcome.is_some()) =>
                {
                    (event, *number)
                }
                _ => {
                    self.unmatched.insert(
                        transition
                            .operation
                            .clone()
                            .unwrap_or("a counter of the automaton".to_owned()),
                    );
                    return format!("__proofwatch_state = {KEPT};");
                }
            };
            self.awaited_statements.extend(event.outcome.is_none().then_some(number));
            let target = self.target_of(transition);
            // A monitor has one state at a time, so an operation with two targets keeps the path.
            targets
                .entry((number, event.outcome.map_or(2, u8::from)))
                .and_modify(|known| *known = KEPT)
                .or_insert(target);
        }
        let rest = if waits { None } else { rest.map(|rest| self.target_of(rest)) };
        let tests: Vec<usize> =
            targets.keys().filter(|key| key.1 < 2 && !waits).map(|key| key.0).collect();
        for key in tests.into_iter().flat_map(|test| [(test, 0), (test, 1)]) {
            targets.entry(key).or_insert(rest.unwrap_or(KEPT));
        }
        let mut code = String::new();
        for ((number, outcome), target) in &targets {
            let _ = write!(
                code,
                "if (operation == {number} && outcome == {outcome}) __proofwatch_state = {target}; else "
            );
        }
        // Some statements cannot report to the monitor. If they lead to different states, the path
        // is kept.
        let others = if targets.is_empty() && rest == Some(CUT) { CUT } else { KEPT };
        code + &if waits {
            ";".to_owned()
        } else {
            format!("if (outcome != 2) __proofwatch_state = {others};")
        }
    }

    /// What is verified only under an assumption is kept whole.
    fn target_of(&mut self, transition: &Transition<'a>) -> i64 {
        if transition.assumption.is_some() { KEPT } else { self.number(transition.target) }
    }
}
