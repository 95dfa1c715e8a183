//! One path to a violation, as a verifier states it.

pub mod memory;

use std::borrow::Cow;
use std::collections::BTreeSet;

use thin_vec::ThinVec;

use self::memory::Memory;
use super::check::FailedCheck;
use super::code::ClauseKind;
use super::explanation::Explanation;
use super::property::Property;
use super::text::SharedText;
use super::value::{Assumption, Choice};

/// If a trace is longer, only its last steps are explained, and the report shows an excerpt.
pub const MAX_SHOWN_STEPS: usize = 120_000;

/// One path to a violation.
#[derive(Debug, Default, PartialEq)]
pub struct Trace<'a> {
    pub steps: Vec<Step<'a>>,
    /// What this path violates, where the file says more than its specification.
    pub property: Property,
    /// The verifier's description of the violation.
    pub message: Option<String>,
    /// The check that fails, without its position, if the verifier gives one trace for each.
    pub check: Option<String>,
    pub failed: Option<FailedCheck>,
    /// The check is of a contract's clause: its kind, and its number among those, from 1.
    pub clause: Option<(ClauseKind, usize)>,
    pub explanation: Explanation,
    /// Every variable and block along the path, from a verifier that lists every assignment.
    pub memory: Option<Box<Memory>>,
    /// What memory holds that the program never set, in the order of the trace.
    pub choices: Vec<Choice<'a>>,
    /// Set when the path ends before the failing statement, as CBMC's do.
    pub remainder: Option<Remainder>,
    pub calls: Calls,
    /// The step that allocates the block that leaks, if the verifier says which.
    pub leaked_by: Option<usize>,
    /// It shows a fault in a proof or in another witness, and perhaps none in the program.
    pub is_inconclusive: bool,
}

/// How much of the call stack a format records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calls {
    /// Calls and returns do not pair up, and a step's scope is just the function that it is in.
    None,
    #[default]
    Some,
    /// The stack is the verifier's own, even where the sources seem to disagree.
    All,
}

/// What a verifier's own counters tell about the part of a path that it left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remainder {
    /// The number of the instruction that fails. See [`Counters::instruction`].
    pub instruction: u32,
    /// How many instructions run from the last step to the failing one.
    pub length: u32,
}

/// A trace may have millions, so what is rare is kept behind a pointer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step<'a> {
    /// An index into the output's files; without one, the program file is meant.
    pub file: Option<u32>,
    pub line: Option<u32>,
    /// Where it starts in the program file, whatever `#line` directives say.
    pub offset: Option<u32>,
    /// Threads are numbered from 0 in the order in which they appear.
    pub thread: u32,
    pub starts_thread: Option<u32>,
    /// The operation's source text.
    pub text: Option<SharedText<'a>>,
    pub enters: Option<SharedText<'a>>,
    pub leaves: Option<SharedText<'a>>,
    /// How the condition came out.
    pub branch: Option<bool>,
    pub loop_head: bool,
    /// What holds after the step.
    pub assumption: Option<Box<Assumption<'a>>>,
    /// The assumption holds before the step instead.
    pub assumes_before: bool,
    /// The function whose variables the assumption is about.
    pub scope: Option<SharedText<'a>>,
    /// The function whose value `\result` stands for.
    pub result_of: Option<SharedText<'a>>,
    pub hints: ThinVec<Hint<'a>>,
    /// The file says that the violation happens here.
    pub is_violation: bool,
    pub counters: Option<Counters>,
    /// The states that it leads from and to, as indices into the automaton's states.
    pub transition: Option<(u32, u32)>,
}

/// Where a step is by the verifier's own count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counters {
    /// The verifier's number for the instruction. Numbers rise through a function without gaps.
    pub instruction: u32,
    /// How many steps it had made before, hidden ones included.
    pub ordinal: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hint<'a> {
    pub level: HintLevel,
    pub text: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintLevel {
    /// Describes the violation.
    Warning,
    /// Part of the bug's story, and so of its identity.
    Note,
    /// Shown, but never compared.
    Detail,
}

impl Step<'_> {
    /// The assumption, if the format gives it as C text.
    pub fn assumption_text(&self) -> Option<&str> {
        self.assumption.as_ref()?.text()
    }
}

impl Trace<'_> {
    /// What it violates: by its own word, else the `specification` of its task.
    pub fn property_within<'p>(&'p self, specification: &'p Property) -> &'p Property {
        if self.property == Property::Unknown { specification } else { &self.property }
    }

    /// Whether the verifier says where the violation is.
    pub fn states_site(&self) -> bool {
        self.steps.iter().any(|step| step.is_violation)
    }

    /// Ends the trace at its site. Without a `file`, that of the last step is meant.
    pub fn state_site(&mut self, file: Option<u32>, line: u32) {
        let last = self.steps.iter().rfind(|step| step.line.is_some());
        self.steps.push(Step {
            file: file.or(last.and_then(|step| step.file)),
            thread: last.map_or(0, |step| step.thread),
            line: Some(line),
            is_violation: true,
            ..Step::default()
        });
    }

    /// The lines that the file itself gives for the violation: two for a race.
    pub fn stated_lines(&self) -> Vec<u32> {
        let mut lines = Vec::new();
        let mut threads = BTreeSet::new();
        for step in self.steps.iter().rev().filter(|step| step.is_violation) {
            if let Some(line) = step.line
                && threads.insert(step.thread)
            {
                lines.push(line);
            }
        }
        if lines.is_empty() {
            lines.extend(self.steps.iter().rev().find_map(|step| step.line));
        }
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    pub fn thread_count(&self) -> usize {
        let threads = self.steps.iter().flat_map(|step| [Some(step.thread), step.starts_thread]);
        threads.flatten().collect::<BTreeSet<_>>().len().max(1)
    }
}
