//! One thing that a verifier tried to prove.

use std::borrow::Cow;

use super::property::Property;

#[derive(Clone, Debug, PartialEq)]
pub struct Check<'a> {
    /// What a failure of it would violate.
    pub property: Property,
    /// The verifier's words, such as `dereference failure: pointer NULL in p->next`.
    pub description: Cow<'a, str>,
    pub function: Cow<'a, str>,
    /// An index into the output's files.
    pub file: Option<u32>,
    pub line: Option<u32>,
    pub status: CheckStatus,
}

/// Ordered so that the greater one wins when two results speak of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CheckStatus {
    /// It holds only because no execution gets there.
    Unreachable,
    Passed,
    /// The verifier did not decide it.
    Open,
    Failed,
}
