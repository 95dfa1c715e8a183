//! What stands beside a function and bears on its proof: its contract, a stub, a bound.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The function that it belongs to, as the outline names it. Its body may be in another file.
    pub function: String,
    pub kind: ClauseKind,
    /// The tokens between its parentheses, separated by single spaces.
    pub text: String,
    pub line: u32,
    pub last_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Requires,
    Ensures,
    /// What the function may write or free.
    Assigns,
    /// Of a harness: the function that is replaced, and perhaps after a comma what replaces it.
    Stub,
    /// Of a harness: how often its loops are unwound.
    Bound,
}
