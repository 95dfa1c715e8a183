//! The statements that a change adds or edits, and whether the proofs reach them.

use std::collections::BTreeMap;

use super::code::Place;
use super::names::NameSet;

/// A statement of the code under proof, in a file that some proof compiles.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedStatement {
    pub place: Place,
    pub function: String,
    pub reach: ChangeReach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeReach {
    Reached,
    /// A proof runs its function, and none gets to it. Only this is news.
    Missed,
    /// No proof runs its function, or a comment says that none need get there.
    OutsideProofs,
    /// A proof that may reach it has no coverage, or no result.
    Unknown,
}

/// What tells the next run which code is new, also outside the scopes and without git.
/// It has each file of the code under proof that a proof compiles.
pub type StatementIndex = BTreeMap<String, FileStatements>;

#[derive(Clone, Debug, PartialEq)]
pub struct FileStatements {
    /// That of the whole file.
    pub digest: u64,
    /// The hashes of the texts of all its statements.
    pub statements: NameSet,
}

impl ChangedStatement {
    pub fn is_missed(&self) -> bool {
        self.reach == ChangeReach::Missed
    }

    pub fn is_unreached(&self) -> bool {
        matches!(self.reach, ChangeReach::Missed | ChangeReach::OutsideProofs)
    }
}
