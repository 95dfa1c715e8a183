//! A task's folder, which one run holds at a time and in which it removes only what a run wrote.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::{COVERAGE, OUTPUT_LOG, STDERR};
use crate::model::paths;
use crate::output::{FolderLock, json, write_atomically};
use crate::store::record::{FILE_NAME, Record};

/// A record does not list these if it is of version 1, or if its run was killed.
const USUAL_FILES: [&str; 6] =
    ["result.json", COVERAGE, "coverage-stderr.txt", "esbmc.log", OUTPUT_LOG, STDERR];

pub struct TaskFolder {
    path: PathBuf,
    _lock: FolderLock,
}

impl TaskFolder {
    /// Waits for any other run of the task to end, and then removes what the last one wrote.
    pub fn take(path: &Path) -> Result<Self> {
        let name = path.display();
        fs::create_dir_all(path)
            .with_context(|| format!("cannot make {name}; check --results and its permissions"))?;
        let folder = Self { path: path.to_owned(), _lock: FolderLock::wait_for(path) };
        let (files, earlier) = (folder.files(), read_record(path));
        let is_ours = |file: &String| {
            path.join(FILE_NAME).is_file() && USUAL_FILES.contains(&file.as_str())
                || earlier.as_ref().is_some_and(|record| record.outputs.contains(file))
        };
        if let Some(foreign) = files.iter().find(|file| !is_ours(file)) {
            bail!(
                "{name} has files that `proofwatch run` did not write, such as {foreign}; remove them, or pass another --task or --results"
            );
        }
        for file in files {
            fs::remove_file(path.join(file))
                .with_context(|| format!("cannot empty {name}; check its permissions"))?;
        }
        Ok(folder)
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Writes the record, with a list of all that has come into the folder since it was taken.
    pub fn save(&self, record: &mut Record) -> Result<()> {
        record.outputs = self.files();
        write_atomically(&self.join(FILE_NAME), &json::pretty(record)?)
    }

    /// Removes a file that would say nothing, and that a check would count as unrelated.
    pub fn remove_if_empty(&self, name: &str) {
        if fs::metadata(self.join(name)).is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(self.join(name));
        }
    }

    /// Leaves nothing of the task.
    #[cfg(unix)]
    pub fn forget(self) -> Result<()> {
        fs::remove_file(self.join(FILE_NAME))?;
        // The folder stays if another task lies in it.
        let _ = fs::remove_dir(&self.path);
        Ok(())
    }

    /// Its files but the record, hidden files and those of the tasks below it.
    fn files(&self) -> Vec<String> {
        let is_own = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !is_hidden && !entry.path().join(FILE_NAME).exists()
        };
        let entries = WalkDir::new(&self.path).sort_by_file_name().into_iter().filter_entry(is_own);
        let name = |entry: DirEntry| {
            let below = entry.path().strip_prefix(&self.path).ok()?;
            Some(paths::normalize(&below.to_string_lossy()))
        };
        let files =
            entries.flatten().filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir());
        files.filter_map(name).filter(|name| paths::file_name(name) != FILE_NAME).collect()
    }
}

pub fn read_record(folder: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(folder.join(FILE_NAME)).ok()?).ok()
}
