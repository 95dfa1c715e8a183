//! The traces of one task, grouped as they come in.

use std::collections::{BTreeMap, BTreeSet};

use crate::group::Classes;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::trace::Trace;

#[derive(Default)]
pub struct Traces {
    classes: Classes,
    /// What the traces in `classes` violate.
    violations: BTreeSet<Violation>,
    /// The traces of logs, which count only if no other file has the same violation.
    logged: BTreeMap<Violation, Classes>,
    /// The first trace, located with what BenchExec's status and log add. They speak of one
    /// violation, so this replaces `classes` only if no second trace comes.
    pub only_trace: Option<Classes>,
}

/// What a trace says that it violates.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    property: Property,
    /// The file's name and the line. A leak has none of its own.
    position: Option<(String, u32)>,
}

impl Violation {
    pub fn of(output: &VerifierOutput<'_>, trace: &Trace<'_>) -> Self {
        let last_position = || {
            let step = trace.steps.last()?;
            let file = output.files.get(step.file? as usize)?;
            Some((paths::file_name(file).to_owned(), step.line?))
        };
        let position = if trace.property.is_leak() { None } else { last_position() };
        Self { property: trace.property.clone(), position }
    }
}

impl Traces {
    /// Where a trace of `violation` goes.
    pub fn classes_for(&mut self, violation: Violation, is_logged: bool) -> &mut Classes {
        if is_logged {
            return self.logged.entry(violation).or_default();
        }
        self.violations.insert(violation);
        &mut self.classes
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.logged.is_empty()
    }

    pub fn has_one(&self) -> bool {
        self.classes.has_one_trace()
    }

    pub fn has_many(&self) -> bool {
        self.classes.has_many_traces()
    }

    /// Whether the task's own files had a trace. Those that it absorbed do not count.
    pub fn has_own(&self) -> bool {
        !self.violations.is_empty()
    }

    pub fn absorb(&mut self, classes: Classes) {
        self.classes.absorb(classes);
    }

    /// Lets the traces of logs count, once all of the task's files are read.
    pub fn add_logged(&mut self) {
        for (violation, classes) in std::mem::take(&mut self.logged) {
            if self.violations.insert(violation) {
                self.classes.absorb(classes);
            }
        }
    }

    /// The classes as they were grouped, without `only_trace`.
    pub fn into_plain_classes(self) -> Classes {
        self.classes
    }

    pub fn into_classes(self) -> Classes {
        match self.only_trace {
            Some(only_trace) if self.classes.has_one_trace() => only_trace,
            _ => self.classes,
        }
    }
}
