//! One bug, as a run found it.

use serde::Serialize;

use super::description::Description;
use super::explanation::Explanation;
use super::is_default;
use super::property::Property;
use super::replay::Replay;
use super::validation::Validation;

/// A class of equivalent traces in one task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finding {
    /// The narrowest property that the evidence allows.
    pub property: Property,
    /// The verifier's description of the violation.
    pub message: Option<String>,
    /// A hash of the check that fails, from a verifier that gives one trace for each check.
    pub check: Option<String>,
    /// A run that cut paths off found it, so such a run can also show that it is gone.
    pub is_within_bounds: bool,
    pub site: Option<Site>,
    pub explanation: Explanation,
    pub description: Description,
    /// The steps of the representative trace that matter most.
    pub steps: Vec<TraceStep>,
    /// The statements that the representative runs.
    pub trail: Trail,
    /// How many steps the representative has in all.
    pub length: usize,
    pub representative: Option<TraceAddress>,
    /// Every member's file, spelled as found under the given path.
    pub witnesses: Vec<String>,
    pub traces: usize,
    /// How many of the traces said less than the others, and fit this finding alone.
    pub sparse_traces: usize,
    /// What came of running it as a test, if this run or its shard did.
    pub replay: Option<Replay>,
    /// What a second verifier makes of its witness, if this run asked one.
    pub validation: Option<Validation>,
}

/// Statements by their file and first line, each once, and the latest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    /// Those that the failure depends on, by data or by control.
    pub decisive: Vec<(String, u32)>,
    pub others: Vec<(String, u32)>,
}

/// A line that this change touched.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChangedLine {
    pub file: String,
    pub line: u32,
    pub edit: Edit,
    /// What it is now.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Edit {
    Changed,
    Added,
    Moved,
    /// The statement before it was deleted.
    DeletedBefore,
    /// The function that it calls has no body in the proof.
    LacksBody,
}

/// All that it takes to read a trace again and to locate it as before.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TraceAddress {
    pub witness: String,
    /// Which of the file's outputs.
    pub output: usize,
    /// Which of that output's traces.
    pub index: usize,
    /// The site, if it comes from the verifier's log and not from the witness.
    pub logged_site: Option<LoggedSite>,
}

/// Where a log says that a violation is, in the verifier's spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoggedSite {
    pub file: Option<String>,
    pub line: u32,
}

/// The statement that a developer must look at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Site {
    pub file: Option<String>,
    pub line: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    /// Worked out from the sources; the witness does not name this line.
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: bool,
    /// GitHub's hash of the line. Only a file in the sources has one.
    #[serde(skip_serializing_if = "is_default")]
    pub line_hash: Option<String>,
    /// The line and its neighbours.
    #[serde(skip_serializing_if = "is_default")]
    pub snippet: Vec<(u32, String)>,
}

/// A step as people see it: placed in the original sources and in the call tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TraceStep {
    #[serde(skip_serializing_if = "is_default")]
    pub thread: u32,
    /// How many calls are open around it.
    pub depth: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The function that the step calls.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub returns: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub loop_head: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub starts_thread: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub values: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub hints: Vec<String>,
    /// The step is the site.
    #[serde(skip_serializing_if = "is_default")]
    pub violation: bool,
    /// The step is the site, a hint or a call that leads to one.
    #[serde(skip_serializing_if = "is_default")]
    pub essential: bool,
    /// Worked out from the sources; the witness has no such step.
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: bool,
}

impl Finding {
    /// A `false` verdict is a finding even if it came with no witness.
    pub fn without_trace(property: Property) -> Self {
        let description = Description { property: property.clone(), ..Description::default() };
        Self { property, description, ..Self::default() }
    }

    /// Such as `invalid free in buf_resize`.
    pub fn title(&self) -> String {
        match self.function() {
            Some(function) => format!("{} in {function}", self.fault()),
            None => self.fault(),
        }
    }

    /// Where the property says little, the check's own words say what goes wrong.
    pub fn fault(&self) -> String {
        let named = self.description.check.as_ref().and_then(|check| check.faults.first());
        match named {
            Some(fault) if self.property.is_open() => fault.clone(),
            _ => self.property.fault(),
        }
    }

    pub fn function(&self) -> Option<&str> {
        self.site.as_ref()?.function.as_deref()
    }

    /// Whether it stands for a `false` verdict that came with no trace.
    pub fn is_bare(&self) -> bool {
        self.traces == 0
    }
}

impl ChangedLine {
    pub fn position(&self) -> String {
        position(Some(&self.file), self.line)
    }
}

impl TraceAddress {
    pub fn new(witness: &str, output: usize, index: usize) -> Self {
        Self { witness: witness.to_owned(), output, index, logged_site: None }
    }
}

impl Site {
    /// Such as `src/buf.c:21`.
    pub fn position(&self) -> String {
        position(self.file.as_deref(), self.line)
    }
}

pub fn position(file: Option<&str>, line: u32) -> String {
    file.map_or_else(|| format!("line {line}"), |file| format!("{file}:{line}"))
}
