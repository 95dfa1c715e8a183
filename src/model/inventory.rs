//! What the files that proofs depend on were like. A later checkout is held against this, so that
//! it takes no history to tell which proofs a change can affect.

use std::collections::BTreeMap;

use super::names::NameSet;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The tasks' sources, and the files that may steer their builds.
    pub files: BTreeMap<String, FileDigest>,
    /// The paths of all C and Rust files in the checkout. They tell a new file from one that no
    /// proof used.
    pub source_files: NameSet,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileDigest {
    /// A digest of its lines, whatever their ends. It is `None` if the checkout did not have the
    /// file.
    pub text: Option<u64>,
    pub parts: Option<FileParts>,
    /// The build makes it, so a fresh checkout does not have it.
    pub is_generated: bool,
}

/// Digests of a C file's tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileParts {
    /// The bodies that bear only on the programs which call them, by their functions' names.
    pub bodies: BTreeMap<String, u64>,
    pub rest: u64,
}

/// Why a task's last result may not hold for the checkout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Affected {
    Function {
        name: String,
        file: String,
    },
    File {
        file: String,
    },
    FileAdded {
        file: String,
    },
    FileRemoved {
        file: String,
    },
    Verifier {
        version: String,
    },
    NewProof,
    /// The baseline does not say what the task depends on.
    Unknown,
    /// It had no verdict, or an earlier change affected it and nobody has verified it since.
    Already,
}

impl Affected {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Function { file, .. }
            | Self::File { file }
            | Self::FileAdded { file }
            | Self::FileRemoved { file } => Some(file),
            Self::Verifier { .. } | Self::NewProof | Self::Unknown | Self::Already => None,
        }
    }
}
