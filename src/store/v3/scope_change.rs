//! How a task's scope differs from the baseline's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckClass, Place};
use crate::model::scope_change as model;
use crate::store::convert::{same_fields, same_variants};

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum ScopeChange {
    ProofDeleted {
        function: String,
        place: Place,
    },
    AssumesMore {
        edit: TextEdit,
    },
    AssertsLess {
        edit: TextEdit,
    },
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
    OptionCutsMore {
        option: OptionEdit,
    },
    ChecksOff {
        class: CheckClass,
        function: Option<String>,
        place: Option<Place>,
    },
    BoundAdded,
    WarningAdded {
        warning: String,
    },
    FailureExpected {
        check: String,
    },
    CheckUnreachable {
        check: String,
    },
    MoreUnreachable {
        are_covers: bool,
        before: u32,
        now: u32,
    },
    ReachLost {
        reach: ReachChange,
    },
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
    /// What a snapshot of version 2 said of its own run.
    Recorded {
        direction: Direction,
        text: String,
        place: Option<Place>,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Weaker,
    Edited,
    Stronger,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TextEdit {
    pub place: Option<Place>,
    pub part: TextPart,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum TextPart {
    Condition,
    Guard,
    Statement { function: String },
    Definition { name: String },
    Model { function: String, is_added: bool },
    Compiled { function: String },
    File,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OptionEdit {
    pub before: Option<String>,
    pub after: Option<String>,
    pub place: Option<Place>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReachChange {
    pub place: Place,
    pub last_line: u32,
    pub function: String,
    pub is_whole_function: bool,
}

same_variants!(ScopeChange, model::ScopeChange {
    ProofDeleted { function, place }, AssumesMore { edit }, AssertsLess { edit },
    Stubbed { function, place }, NotCalled { function, place }, ContractUnchecked { function, place },
    OptionCutsMore { option }, ChecksOff { class, function, place }, BoundAdded,
    WarningAdded { warning }, FailureExpected { check }, CheckUnreachable { check },
    MoreUnreachable { are_covers, before, now }, ReachLost { reach }, BugAvoided { title },
    TextEdited { edit }, OptionEdited { option }, AssumesLess { edit }, AssertsMore { edit },
    OptionCutsLess { option }, ChecksOn { class }, BoundLifted, ReachGained { reach },
    Recorded { direction, text, place }
});
same_variants!(Direction, model::Direction { Weaker, Edited, Stronger });
same_fields!(TextEdit, model::TextEdit { place, part, before, after });
same_variants!(TextPart, model::TextPart {
    Condition, Guard, Statement { function }, Definition { name }, Model { function, is_added },
    Compiled { function }, File
});
same_fields!(OptionEdit, model::OptionEdit { before, after, place });
same_fields!(ReachChange, model::ReachChange { place, last_line, function, is_whole_function });
