//! `proofwatch-run.json`: what `proofwatch run` knows of one command. It holds no environment.
//!
//! Version 2 only adds fields, so a record of version 1 is read with their defaults. Its paths are
//! as the command spelled them, and those of version 2 start at the source root.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::model::digest;

pub const FILE_NAME: &str = "proofwatch-run.json";
/// In the results folder, it holds what `run` needs for itself.
pub const WORK_FOLDER: &str = ".proofwatch-run";
/// A script's whole output. It is not read, since it repeats the results that were recorded.
pub const BUILD_LOG: &str = "proofwatch-build.log";
pub const VERSION: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    #[serde(flatten)]
    pub step: Step,
    #[serde(default, skip_serializing_if = "is_default")]
    pub verifier_version: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub started: Option<Timestamp>,
    pub ending: Ending,
    /// The compiler's first error, if the command is a compiler's and failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// The end of what such a compiler printed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_tail: Option<String>,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub memory_bytes: u64,
    /// It was one of a build's commands, and has a name that we gave it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_from_build: bool,
    /// The files that the run left in its folder. The next run removes these, and no others.
    #[serde(default)]
    pub outputs: Vec<String>,
    /// The file that holds the function in which the proof starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub harness: Option<String>,
    #[serde(flatten)]
    pub inputs: Inputs,
    /// The compiled program's functions, by their names in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub functions: BTreeMap<String, Function>,
    /// A digest of the types that they use. A new field of a structure changes no instruction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub types: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// As it was run. The value of a variable that it sets, as `env KEY=x` does, is left out.
    pub command: Vec<String>,
    /// Where it ran.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: String,
}

/// What went into a program.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// The calls of `goto-cc` and `goto-instrument` that made it, in their order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: Vec<Step>,
    /// The SHA-256 of each file, headers included.
    pub sources: BTreeMap<String, String>,
    /// The lines of a file that the preprocessor left out, as in `1-2,40`: each `#if` and its kin,
    /// and the branches that were not taken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dropped_lines: BTreeMap<String, String>,
    /// No preprocessor could be asked, so the files are those that the `#include` lines suggest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_guessed: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The verifier's own functions have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// The last one of its body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub line: u32,
    /// The proof starts in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_entry: bool,
    /// A digest of its instructions and checks, without their positions and the names of its
    /// variables. It is empty if the function is only inlined into others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited(i32),
    /// A signal ended it, as when memory runs out.
    Killed,
    TimedOut,
}

impl Record {
    /// Until the command has ended, its record says that it was stopped.
    pub fn starting(step: Step) -> Self {
        Self {
            version: VERSION,
            step,
            verifier_version: None,
            started: Some(Timestamp::now()),
            ending: Ending::Killed,
            error: None,
            log_tail: None,
            wall_seconds: 0.0,
            cpu_seconds: 0.0,
            memory_bytes: 0,
            is_from_build: false,
            outputs: Vec::new(),
            harness: None,
            inputs: Inputs::default(),
            functions: BTreeMap::new(),
            types: String::new(),
        }
    }

    /// A digest of the whole compiled program, if that is known.
    pub fn program_digest(&self) -> Option<String> {
        let functions = self.functions.iter();
        let parts = functions.flat_map(|(name, function)| [name.as_str(), &function.digest]);
        (!self.functions.is_empty()).then(|| digest::sha256_of(parts.chain([self.types.as_str()])))
    }

    /// The build's commands, and then the verifier's.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.inputs.build.iter().chain([&self.step])
    }
}
