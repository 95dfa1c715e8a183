//! How a task's scope differs from the baseline's.

use super::check::CheckClass;
use super::code::Place;

/// The variants of each direction are ordered so that a cause comes before what follows from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScopeChange {
    /// The task is gone, and a function that it proved is still in the sources.
    ProofDeleted {
        function: String,
        /// Where its harness stood or, if that file is gone, the function.
        place: Place,
    },
    AssumesMore {
        edit: TextEdit,
    },
    AssertsLess {
        edit: TextEdit,
    },
    /// A function's body gave way to a stub, to a contract that no task proves, or to nothing.
    Stubbed {
        function: String,
        place: Option<Place>,
    },
    NotCalled {
        function: String,
        place: Place,
    },
    ContractUnchecked {
        function: String,
        place: Place,
    },
    /// An option leaves out executions or checks, as a lower bound does where paths are cut off.
    OptionCutsMore {
        option: OptionEdit,
    },
    /// Without a function, the whole task lost the class.
    ChecksOff {
        class: CheckClass,
        function: Option<String>,
        place: Option<Place>,
    },
    BoundAdded,
    WarningAdded {
        warning: String,
    },
    /// A check fails now, and the task passes because it expects a failure.
    FailureExpected {
        check: String,
    },
    /// An assertion or a cover, by its function and its message.
    CheckUnreachable {
        check: String,
    },
    /// More checks are unreachable, says an output that counts its checks and does not list them.
    MoreUnreachable {
        are_covers: bool,
        before: u32,
        now: u32,
    },
    ReachLost {
        reach: ReachChange,
    },
    /// A known bug is gone, although the code that it depends on is as it was.
    BugAvoided {
        title: String,
    },

    TextEdited {
        edit: TextEdit,
    },
    OptionEdited {
        option: OptionEdit,
    },

    AssumesLess {
        edit: TextEdit,
    },
    AssertsMore {
        edit: TextEdit,
    },
    OptionCutsLess {
        option: OptionEdit,
    },
    ChecksOn {
        class: CheckClass,
    },
    BoundLifted,
    ReachGained {
        reach: ReachChange,
    },

    /// What a snapshot of version 2 says of its own run, in the words that it stored.
    Recorded {
        direction: Direction,
        text: String,
        place: Option<Place>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Weaker,
    /// Nothing tells whether the proof says less or more.
    Edited,
    Stronger,
}

/// A piece of a proof's own text, before and after a change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextEdit {
    /// Where it is now, or what follows the place where it was.
    pub place: Option<Place>,
    pub part: TextPart,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextPart {
    /// What is assumed or asserted.
    Condition,
    /// The condition of an `if` that decides whether a call or an assertion runs.
    Guard,
    Statement {
        function: String,
    },
    /// The value of a macro, a constant or a global, or a type.
    Definition {
        name: String,
    },
    /// A whole stub or model, which the proof has gained or lost.
    Model {
        function: String,
        is_added: bool,
    },
    /// A function whose source reads the same, and that compiles to other instructions.
    Compiled {
        function: String,
    },
    /// A file of proof code in a language that is not parsed.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OptionEdit {
    /// Such as `--unwind 10`.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The attribute or the manifest that gives it, unless the command does.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReachChange {
    /// The first of the statements.
    pub place: Place,
    pub last_line: u32,
    pub function: String,
    /// None of the function's other statements is reached, or was.
    pub is_whole_function: bool,
}

impl ScopeChange {
    pub fn direction(&self) -> Direction {
        match self {
            Self::ProofDeleted { .. }
            | Self::AssumesMore { .. }
            | Self::AssertsLess { .. }
            | Self::Stubbed { .. }
            | Self::NotCalled { .. }
            | Self::ContractUnchecked { .. }
            | Self::OptionCutsMore { .. }
            | Self::ChecksOff { .. }
            | Self::BoundAdded
            | Self::WarningAdded { .. }
            | Self::FailureExpected { .. }
            | Self::CheckUnreachable { .. }
            | Self::MoreUnreachable { .. }
            | Self::ReachLost { .. }
            | Self::BugAvoided { .. } => Direction::Weaker,
            Self::TextEdited { .. } | Self::OptionEdited { .. } => Direction::Edited,
            Self::AssumesLess { .. }
            | Self::AssertsMore { .. }
            | Self::OptionCutsLess { .. }
            | Self::ChecksOn { .. }
            | Self::BoundLifted
            | Self::ReachGained { .. } => Direction::Stronger,
            Self::Recorded { direction, .. } => *direction,
        }
    }

    /// Whether the sources alone are evidence of it, without a run of the verifier.
    pub fn shows_in_sources(&self) -> bool {
        match self {
            Self::Stubbed { place, .. } => place.is_some(),
            Self::ContractUnchecked { .. }
            | Self::OptionCutsMore { .. }
            | Self::OptionEdited { .. }
            | Self::OptionCutsLess { .. } => true,
            _ => self.text_edit().is_some(),
        }
    }

    pub fn text_edit(&self) -> Option<&TextEdit> {
        match self {
            Self::AssumesMore { edit }
            | Self::AssertsLess { edit }
            | Self::TextEdited { edit }
            | Self::AssumesLess { edit }
            | Self::AssertsMore { edit } => Some(edit),
            _ => None,
        }
    }

    pub fn reach(&self) -> Option<&ReachChange> {
        match self {
            Self::ReachLost { reach } | Self::ReachGained { reach } => Some(reach),
            _ => None,
        }
    }

    /// The line that shows it best.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::ProofDeleted { place, .. }
            | Self::NotCalled { place, .. }
            | Self::ContractUnchecked { place, .. } => Some(place),
            Self::Stubbed { place, .. }
            | Self::ChecksOff { place, .. }
            | Self::Recorded { place, .. } => place.as_ref(),
            Self::AssumesMore { edit }
            | Self::AssertsLess { edit }
            | Self::TextEdited { edit }
            | Self::AssumesLess { edit }
            | Self::AssertsMore { edit } => edit.place.as_ref(),
            Self::OptionCutsMore { option }
            | Self::OptionEdited { option }
            | Self::OptionCutsLess { option } => option.place.as_ref(),
            Self::ReachLost { reach } | Self::ReachGained { reach } => Some(&reach.place),
            Self::BoundAdded
            | Self::WarningAdded { .. }
            | Self::FailureExpected { .. }
            | Self::CheckUnreachable { .. }
            | Self::MoreUnreachable { .. }
            | Self::BugAvoided { .. }
            | Self::ChecksOn { .. }
            | Self::BoundLifted => None,
        }
    }
}
