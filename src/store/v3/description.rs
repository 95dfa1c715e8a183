//! What a finding is recognized by: its routes, and the check that fails.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Anchor, Route};
use crate::model::{check, description as model};
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Description {
    /// The property as the verifier stated it. What is only inferred is no part of identity.
    pub property: String,
    /// The statements that routes refer to by index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub anchors: Vec<Anchor>,
    /// The sites first. A `false` verdict with no usable trace has no route.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routes: Vec<Route>,
    /// With other than the default criteria: the converted trace, as hashes, thread by thread.
    #[serde(default, skip_serializing_if = "is_default")]
    pub projection: Option<Vec<Vec<u32>>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: Option<FailedCheck>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedCheck {
    pub class: CheckClass,
    /// The kinds of fault, such as `null pointer`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub faults: Vec<String>,
    /// The checked expression, clause or message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: String,
    pub function: String,
    /// Its site is a guess, and no part of its identity.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_in_library: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub twin: Option<Twin>,
}

/// An assertion's place among those that have its line and its message.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Twin {
    /// From zero.
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckClass {
    Assertion,
    Clause,
    Frame,
    Pointer,
    PointerArithmetic,
    Bounds,
    Overflow,
    Division,
    Shift,
    Leak,
    LibraryCall,
    Cover,
    Other,
}

/// How much had to be forgiven to match two findings, from strict to loose.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    Fingerprint,
    Context,
    Renamed,
    Edited,
    Restructured,
    Check,
    Sparser,
}

same_fields!(Description, model::Description { property, anchors, routes, projection, check });
same_fields!(
    FailedCheck,
    check::FailedCheck { class, faults, subject, function, is_in_library, twin }
);
same_fields!(Twin, check::Twin { index, count });
same_variants!(
    CheckClass,
    check::CheckClass {
        Assertion,
        Clause,
        Frame,
        Pointer,
        PointerArithmetic,
        Bounds,
        Overflow,
        Division,
        Shift,
        Leak,
        LibraryCall,
        Cover,
        Other
    }
);
same_variants!(
    Tier,
    model::Tier { Fingerprint, Context, Renamed, Edited, Restructured, Check, Sparser }
);
