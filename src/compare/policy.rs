//! What the user and the checkout add to a comparison.

use super::marks::Marks;
use crate::model::gate::GateSettings;
use crate::source::SourceTree;

/// What a comparison goes by, besides the two runs.
pub struct Policy<'a> {
    pub omissions: Omissions,
    pub marks: Marks<'a>,
    pub gate: &'a GateSettings,
    /// It tells a task that was deleted from one that did not run.
    pub tree: &'a SourceTree,
    /// The sources that this change starts from, if they are newer than the baseline's.
    pub base: Option<&'a SourceTree>,
}

/// What the user says about tasks without a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omissions {
    /// Every task should have run.
    Unexpected,
    /// The missing tasks were left out of this run on purpose.
    Partial,
    /// The missing tasks are no longer run.
    Dropped,
}
