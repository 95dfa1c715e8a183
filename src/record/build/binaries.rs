//! What went into each goto binary that a build made.
//!
//! A binary is known by the hash of its content, since builds copy and rename them. The notes stay
//! after the run, since make does not compile again what has not changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::output::write_atomically;
use crate::record::checkout::{is_goto_binary, sha256_of_file};
use crate::record::inputs;
use crate::store::record::{Inputs, WORK_FOLDER};

const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Binaries {
    folder: PathBuf,
}

impl Binaries {
    pub fn of(results: &Path) -> Self {
        Self { folder: results.join(WORK_FOLDER).join("binaries") }
    }

    fn note_of(&self, binary: &str) -> Option<PathBuf> {
        Some(self.folder.join(sha256_of_file(binary)?))
    }

    /// What went into the goto binaries among `words`. `None` if one was made without us.
    pub fn inputs_of<'a>(&self, words: impl IntoIterator<Item = &'a String>) -> Option<Inputs> {
        let mut all = Inputs::default();
        for binary in words.into_iter().filter(|word| is_goto_binary(word)) {
            let note = fs::read(self.note_of(binary)?).ok()?;
            inputs::merge(&mut all, serde_json::from_slice(&note).ok()?);
        }
        Some(all)
    }

    pub fn add(&self, binary: &str, inputs: &Inputs) -> Result<()> {
        let Some(note) = self.note_of(binary) else { return Ok(()) };
        write_atomically(&note, &serde_json::to_vec(inputs)?)
    }

    /// Removes the notes of binaries that were made long ago.
    pub fn prune(&self) {
        for note in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = note
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > MAX_AGE) {
                let _ = fs::remove_file(note.path());
            }
        }
    }
}
