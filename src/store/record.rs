//! `proofwatch-run.json`: what `proofwatch run` knows of one command. It holds no environment.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const FILE_NAME: &str = "proofwatch-run.json";
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// As it was run, with the options that were added.
    pub command: Vec<String>,
    pub ending: Ending,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub memory_bytes: u64,
    /// The SHA-256 of each file that the command names, as it names it.
    pub sources: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited(i32),
    /// A signal ended it, as when memory runs out.
    Killed,
    TimedOut,
}
