//! The names that `diff.json` has for the changes of a proof. Scripts rely on them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::scope_change::ScopeChange;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScopeChangeKind {
    ProofDeleted,
    AssumptionAdded,
    AssertionRemoved,
    Stubbed,
    NotCalled,
    ContractUnchecked,
    ChecksOff,
    BoundAdded,
    BoundLowered,
    OptionChanged,
    WarningAdded,
    FailureExpected,
    CheckUnreachable,
    ReachLost,
    BugAvoided,
    TextEdited,
    AssumptionRemoved,
    AssertionAdded,
    ChecksOn,
    BoundLifted,
    ReachGained,
    /// From a snapshot of version 2. The message says what it is.
    Recorded,
}

impl ScopeChangeKind {
    pub fn of(change: &ScopeChange) -> Self {
        match change {
            ScopeChange::ProofDeleted { .. } => Self::ProofDeleted,
            ScopeChange::AssumesMore { .. } => Self::AssumptionAdded,
            ScopeChange::AssertsLess { .. } => Self::AssertionRemoved,
            ScopeChange::Stubbed { .. } => Self::Stubbed,
            ScopeChange::NotCalled { .. } => Self::NotCalled,
            ScopeChange::ContractUnchecked { .. } => Self::ContractUnchecked,
            // Only a bound is weaker for having another value.
            ScopeChange::OptionCutsMore { option }
                if option.before.is_some() && option.after.is_some() =>
            {
                Self::BoundLowered
            }
            ScopeChange::OptionCutsMore { .. }
            | ScopeChange::OptionEdited { .. }
            | ScopeChange::OptionCutsLess { .. } => Self::OptionChanged,
            ScopeChange::ChecksOff { .. } => Self::ChecksOff,
            ScopeChange::BoundAdded => Self::BoundAdded,
            ScopeChange::WarningAdded { .. } => Self::WarningAdded,
            ScopeChange::FailureExpected { .. } => Self::FailureExpected,
            ScopeChange::CheckUnreachable { .. } | ScopeChange::MoreUnreachable { .. } => {
                Self::CheckUnreachable
            }
            ScopeChange::ReachLost { .. } => Self::ReachLost,
            ScopeChange::BugAvoided { .. } => Self::BugAvoided,
            ScopeChange::TextEdited { .. } => Self::TextEdited,
            ScopeChange::AssumesLess { .. } => Self::AssumptionRemoved,
            ScopeChange::AssertsMore { .. } => Self::AssertionAdded,
            ScopeChange::ChecksOn { .. } => Self::ChecksOn,
            ScopeChange::BoundLifted => Self::BoundLifted,
            ScopeChange::ReachGained { .. } => Self::ReachGained,
            ScopeChange::Recorded { .. } => Self::Recorded,
        }
    }
}
