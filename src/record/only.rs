//! How `mutate` has a whole build verify a single proof: the stand-ins let no other through.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::kani;
use crate::store::record::Record;

const VARIABLE: &str = "PROOFWATCH_ONLY";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Harness {
    /// The file in which the proof starts.
    pub file: String,
    /// Its path in its crate, for Kani.
    pub kani_path: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Only {
    pub harness: Harness,
    /// A script may call `proofwatch run` itself, and its results must go here too.
    pub results: PathBuf,
}

impl Only {
    pub fn current() -> Option<Self> {
        serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()
    }

    pub fn impose_on(&self, command: &mut Command) -> Result<()> {
        command.env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }

    /// Whether the call of CBMC that `record` describes is for this proof.
    pub(super) fn admits(&self, record: &Record) -> bool {
        match &record.harness {
            Some(file) => *file == self.harness.file,
            None => record.inputs.sources.contains_key(&self.harness.file),
        }
    }

    /// A command of Kani, for this harness alone. `None` if it was not meant for this one.
    pub(super) fn narrowed(&self, command: &[String]) -> Option<Vec<String>> {
        let path = self.harness.kani_path.as_deref()?;
        let filters: Vec<&str> = kani::values(command, "--harness").collect();
        if !filters.is_empty() && !filters.iter().any(|filter| path.contains(filter)) {
            return None;
        }
        let (mut kept, mut words) = (Vec::new(), command.iter());
        while let Some(word) = words.next() {
            if word == "--harness" {
                words.next();
            } else if word != "--exact" && !word.starts_with("--harness=") {
                kept.push(word.clone());
            }
        }
        Some(kani::with_options(&kept, &["--harness", path, "--exact"]))
    }
}
