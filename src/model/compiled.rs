//! What the compiler made of a task's sources, where `proofwatch run` saw it.

use std::collections::BTreeMap;

use super::code::Place;
use super::lines::Lines;

/// A task's compiled program. Its paths are relative to the source root.
#[derive(Debug, PartialEq, Hash)]
pub struct Compiled {
    pub program: ProgramDigest,
    /// The functions that were linked and that the proof can call.
    pub functions: Vec<CompiledFunction>,
    /// Every file that went in, with the lines that the preprocessor left out: the conditional
    /// directives, and the branches that it did not take. `None` if the build was not seen.
    pub files: Option<BTreeMap<String, Lines>>,
}

/// Tells whether two runs verified the same program, wherever its lines stand.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ProgramDigest {
    /// Two versions of CBMC make different programs of the same sources.
    pub version: String,
    /// A digest of all functions with their checks, and of the types that they use.
    pub digest: String,
}

#[derive(Debug, PartialEq, Hash)]
pub struct CompiledFunction {
    pub name: String,
    /// A line of its body.
    pub place: Place,
    /// The proof starts in it.
    pub is_entry: bool,
    /// A digest of its instructions. A function that is only inlined into others has none.
    pub digest: Option<u64>,
}
