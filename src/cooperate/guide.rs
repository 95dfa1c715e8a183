//! A program that can fail only along the path of a violation witness.
//!
//! The witness's branches and values become waypoints. A monitor counts those that were passed in
//! order, and an error counts only after the last.

use std::collections::BTreeMap;

use super::instrument::{Copy, Spot, SpotKind, core_of_test, spots};
use crate::model::only;
use crate::model::trace::{Step, Trace};
use crate::model::value::RESULT;
use crate::source::SourceFile;
use crate::source::c::{known_functions, spelling, tokens};

/// How closely the program must keep to the witness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leash {
    /// The next waypoint must hold at the first chance.
    Strict,
    /// It may hold in a later round of a loop.
    Loose,
    /// There are no waypoints.
    None,
}

/// The spot's number, and what its probe must yield.
type Waypoint = (usize, String);

pub struct Guide<'a> {
    file: &'a SourceFile,
    spots: Vec<Spot>,
    waypoints: Vec<Waypoint>,
    /// The variable whose value is passed to the monitor after each statement that has one.
    probes: BTreeMap<usize, String>,
}

impl<'a> Guide<'a> {
    /// `steps` are those of a witness that lie in `file`.
    pub fn new<'t>(file: &'a SourceFile, steps: impl Iterator<Item = &'t Step<'t>>) -> Self {
        let mut guide =
            Self { file, spots: spots(file), waypoints: Vec::new(), probes: BTreeMap::new() };
        let mut by_line: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        guide
            .spots
            .iter()
            .enumerate()
            .for_each(|(number, spot)| by_line.entry(spot.line).or_default().push(number));
        for step in steps {
            let Some(on_line) = step.line.and_then(|line| by_line.get(&line)) else { continue };
            let waypoint = guide.branch(step, on_line).or_else(|| guide.value(step, on_line));
            guide.waypoints.extend(waypoint);
        }
        guide
    }

    pub fn waypoints(&self) -> usize {
        self.waypoints.len()
    }

    fn branch(&self, step: &Step<'_>, on_line: &[usize]) -> Option<Waypoint> {
        let of_kind =
            |kind| on_line.iter().copied().filter(move |number| self.spots[*number].kind == kind);
        let quoted =
            step.text.as_deref().and_then(|text| text.trim().strip_prefix('[')?.strip_suffix(']'));
        let (number, outcome) = match quoted.map(core_of_test) {
            Some((core, holds)) => {
                let number = only(
                    of_kind(SpotKind::Test)
                        .filter(|number| core_of_test(&self.spots[*number].text).0 == core),
                )?;
                (number, holds == core_of_test(&self.spots[number].text).1)
            }
            // Verifiers differ in what they call the outcome of a negation or a junction.
            None => {
                let number = only(of_kind(SpotKind::Test))?;
                only(of_kind(SpotKind::Condition))
                    .filter(|next| self.spots[*next].text == self.spots[number].text)?;
                (number, step.branch?)
            }
        };
        Some((number, u8::from(outcome).to_string()))
    }

    /// Takes `x == 5` after `x = input();`. No other text of a witness gets into the program.
    fn value(&mut self, step: &Step<'_>, on_line: &[usize]) -> Option<Waypoint> {
        let is_assignment = |number: &usize| {
            matches!(self.spots[*number].kind, SpotKind::Statement | SpotKind::Declaration)
        };
        let number = match step.assumes_before {
            true => (0..*on_line.first()?)
                .rfind(is_assignment)
                .filter(|number| *number + 2 > on_line[0])?,
            false => only(on_line.iter().copied().filter(is_assignment))?,
        };
        let words = tokens::split(&self.spots[number].text);
        let [target, value] = tokens::split_at_top(&words, "=")[..] else { return None };
        let is_name =
            |word: &&str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
        if !target.iter().all(is_name) {
            return None;
        }
        let variable = *target.last()?;
        let is_input =
            value.first().is_some_and(|word| word.contains("nondet")) && value.len() == 3;
        let mut facts = step.assumption_text()?.split([';', '&']).map(spelling::bare);
        let literal = facts.find_map(|fact| match &fact[..] {
            [name, "==" | "=", literal @ ..] if *name == variable => integer(literal),
            ["\\", name, "==", literal @ ..] if RESULT.ends_with(name) => integer(literal),
            _ => None,
        });
        if !is_input {
            return None;
        }
        let literal = literal?;
        self.probes.insert(number, variable.to_owned());
        Some((number, literal))
    }

    pub fn program(&self, leash: Leash) -> String {
        let mut copy = Copy::new(self.file);
        let waypoints = if leash == Leash::None { &[][..] } else { &self.waypoints };
        let mut watched: Vec<usize> = waypoints.iter().map(|waypoint| waypoint.0).collect();
        watched.sort_unstable();
        watched.dedup();
        for number in watched {
            let spot = &self.spots[number];
            match self.probes.get(&number) {
                Some(variable) => copy.frame(
                    spot,
                    "",
                    &format!("__proofwatch_pass({number}, {variable}, sizeof({variable}));"),
                ),
                None => copy.surround(
                    spot,
                    format!("__proofwatch_pass({number}, !!("),
                    "), 1)".to_owned(),
                ),
            }
        }
        gate_errors(&mut copy, &self.spots, "__proofwatch_arrived()");
        let list = |part: fn(&Waypoint) -> String| {
            waypoints.iter().map(|waypoint| part(waypoint) + ", ").collect::<String>()
        };
        let (spots, values, count) =
            (list(|(spot, _)| spot.to_string()), list(|(_, value)| value.clone()), waypoints.len());
        let on_miss =
            if leash == Leash::Strict { "__CPROVER_assume(0)" } else { "return value != 0" };
        copy.finish(&format!(
            "static const int __proofwatch_spots[] = {{ {spots}-1 }};
static const unsigned long long __proofwatch_values[] = {{ {values}0 }};
static unsigned __proofwatch_passed;
static int __proofwatch_arrived(void) {{ return __proofwatch_passed == {count}; }}
static int __proofwatch_pass(int spot, unsigned long long value, unsigned bytes) {{
  if (__proofwatch_spots[__proofwatch_passed] == spot) {{
    if ((value ^ __proofwatch_values[__proofwatch_passed]) << (bytes < 8 ? 64 - 8 * bytes : 0)) {on_miss};
    __proofwatch_passed++;
  }}
  return value != 0;
}}
"
        ))
    }
}

/// Makes each call of an error function a check that fails if `counts`, and ends the path there.
pub(super) fn gate_errors(copy: &mut Copy<'_>, spots: &[Spot], counts: &str) {
    for spot in spots.iter().filter(|spot| spot.kind == SpotKind::Statement) {
        let words = tokens::split(&spot.text);
        match spelling::call_at_start(&words) {
            Some((name, _)) if known_functions::is_error_function(name) => {
                copy.frame(
                    spot,
                    &format!("__CPROVER_assert(!{counts}, \"{VIOLATION}\"); __CPROVER_assume(0);"),
                    "",
                );
            }
            Some(("assert", condition))
                if !condition.iter().any(|word| matches!(*word, "=" | "++" | "--" | "(")) =>
            {
                let condition = condition.join(" ");
                copy.frame(spot, &format!("__CPROVER_assert(({condition}) || !{counts}, \"{VIOLATION}\"); __CPROVER_assume({condition});"), "");
            }
            _ => {}
        }
    }
}

/// The message of the checks that stand for the program's errors.
pub const VIOLATION: &str = "the error is reached";

/// How often the witness passes one line, and so how far loops must at least be unwound.
pub fn rounds(trace: &Trace<'_>) -> usize {
    let mut visits: BTreeMap<Option<u32>, usize> = BTreeMap::new();
    let lines = trace
        .steps
        .chunk_by(|a, b| a.line == b.line && b.branch.is_none())
        .map(|visit| visit[0].line);
    lines.filter(Option::is_some).for_each(|line| *visits.entry(line).or_default() += 1);
    visits.into_values().max().unwrap_or(0)
}

fn integer(words: &[&str]) -> Option<String> {
    Some(format!("{}ULL", tokens::integer(&words.concat())? as u64))
}
