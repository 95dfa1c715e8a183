//! What the files that proofs depend on were like.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::NameSet;
use crate::model::inventory as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inventory {
    /// The tasks' sources, and the files that may steer their builds.
    pub files: BTreeMap<String, FileDigest>,
    /// The paths of all C and Rust files in the checkout.
    pub source_files: NameSet,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileDigest {
    /// A digest of its lines. It is missing if the checkout did not have the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parts: Option<FileParts>,
    /// The build makes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_generated: bool,
}

/// Digests of a C file's tokens.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileParts {
    /// By the name of the function.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bodies: BTreeMap<String, u64>,
    pub rest: u64,
}

/// Why a task's last result may not hold for the checkout.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "reason", rename_all = "kebab-case")]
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
    /// It had no verdict, or an earlier change affected it.
    Already,
}

same_fields!(Inventory, model::Inventory { files, source_files });
same_fields!(FileDigest, model::FileDigest { text, parts, is_generated });
same_fields!(FileParts, model::FileParts { bodies, rest });
same_variants!(
    Affected,
    model::Affected {
        Function { name, file },
        File { file },
        FileAdded { file },
        FileRemoved { file },
        Verifier { version },
        NewProof,
        Unknown,
        Already
    }
);
