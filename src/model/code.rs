//! Source code as hashes: enough to tell what a change touched, without the old sources.

use super::names::NameSet;

/// How surely code belongs to the proofs. Of a task's code, that with the least role is what is
/// under proof, so a task that is one whole program has no proof code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    #[default]
    Product,
    /// It lies in a folder such as `proofs`.
    BesideProofs,
    /// A harness or a stub, by its name, its attributes or the configuration.
    Proof,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileCode {
    pub path: String,
    pub role: Role,
    /// Of the macros, types and variables outside functions. Prototypes and contracts are left out.
    pub declarations: u32,
    /// Of all functions, without their assumptions.
    pub functions: u32,
    /// The hashes of each macro's or constant's name and of its definitions; sorted.
    pub constants: Vec<(u32, u32)>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FunctionCode {
    /// As the source spells it.
    pub name: String,
    pub file: String,
    pub role: Role,
    /// Of its parameters and its body, without assumptions and pragmas.
    pub digest: u32,
    /// The identifiers in it.
    pub names: NameSet,
    /// Those that are its parameters and variables.
    pub locals: NameSet,
    /// From the entry to the exit, which are the first and the last.
    pub statements: Vec<StatementCode>,
    /// Its assumptions and assertions.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StatementCode {
    pub line: u32,
    pub text: u32,
    /// Of the text without names and casts, so that renaming changes nothing.
    pub skeleton: u32,
    /// The innermost condition around it.
    pub guard: Option<u32>,
}

/// Something that the sources say to the verifier.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    /// The function that it belongs to, as the source spells it. Its body may be in another file.
    pub function: String,
    pub kind: ClauseKind,
    /// The tokens between its parentheses, separated by single spaces.
    pub text: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClauseKind {
    Assumes,
    Asserts,
    Requires,
    Ensures,
    /// What the function may write or free.
    Assigns,
    /// Of a harness: the function that is replaced.
    Stub,
    /// Of a harness: how often its loops are unwound.
    Bound,
}

impl FileCode {
    pub fn constant(&self, name: u32) -> Option<u32> {
        let index = self.constants.binary_search_by_key(&name, |constant| constant.0).ok()?;
        Some(self.constants[index].1)
    }
}

impl FunctionCode {
    pub fn line(&self) -> u32 {
        self.statements.first().map_or(0, |entry| entry.line)
    }

    /// The numbers of its statements, without the entry and the exit.
    pub fn inner_statements(&self) -> std::ops::Range<usize> {
        1..self.statements.len().saturating_sub(1)
    }
}
