//! One thing that a verifier tried to prove.

use std::borrow::Cow;

use serde::Serialize;

use super::property::Property;

#[derive(Clone, Debug, PartialEq)]
pub struct Check<'a> {
    pub class: CheckClass,
    /// What a failure of it would violate.
    pub property: Property,
    /// The verifier's words, such as `dereference failure: pointer NULL in p->next`. May be empty.
    pub description: Cow<'a, str>,
    pub function: Cow<'a, str>,
    /// An index into the output's files.
    pub file: Option<u32>,
    pub line: Option<u32>,
    pub status: CheckStatus,
}

/// What a check looks at. One option of a verifier turns a class on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckClass {
    /// An assertion or a panic that the sources spell out.
    Assertion,
    /// A precondition, a postcondition or a loop invariant.
    Clause,
    /// That a function or a loop writes only what its contract lets it.
    Frame,
    Pointer,
    PointerArithmetic,
    Bounds,
    Overflow,
    Division,
    Shift,
    Leak,
    /// That some execution gets there. It passes if one does, and is unreachable if none does.
    Cover,
    #[default]
    Other,
}

/// Ordered so that the greater one wins when two results speak of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    /// It holds only because no execution gets there.
    Unreachable,
    Passed,
    /// The verifier did not decide it.
    Open,
    Failed,
}

/// The check that a trace fails, from a verifier that gives one trace for each check. With the
/// statement at the trace's end, it is the bug's identity.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FailedCheck {
    pub class: CheckClass,
    /// The kind of fault, in a few words that hold no name, number or value of the program: `null
    /// pointer`, `attempt to add with overflow`. Empty if the class says all. Another kind of fault
    /// is another bug.
    pub fault: String,
    /// The checked expression, clause or message, such as `p->next`. Empty if it is not known.
    pub subject: String,
}
