//! From the arguments to a list of files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::model::run::Problem;
use crate::store::record::WORK_FOLDER;

pub struct InputFile {
    /// As found under the given path, with forward slashes.
    pub name: String,
    pub path: PathBuf,
}

impl InputFile {
    pub fn new(path: &Path) -> Self {
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let name = name.trim_start_matches("./").to_owned();
        Self { name, path: path.to_owned() }
    }
}

/// Every regular file under `arguments`, once, sorted by name; and what could not be listed.
/// The folder `skipped` is where our own output goes.
pub fn discover(
    arguments: &[PathBuf],
    skipped: Option<&Path>,
) -> Result<(Vec<InputFile>, Vec<Problem>)> {
    let skipped = skipped.and_then(|folder| folder.canonicalize().ok());
    let mut arguments: Vec<&PathBuf> = arguments.iter().collect();
    arguments.sort();
    let mut seen = FxHashSet::default();
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for argument in arguments {
        // A pipe has no real path, and is read only if the user names it.
        if argument.metadata().is_ok_and(|file| !file.is_dir() && !file.is_file()) {
            files.push(InputFile::new(argument));
            continue;
        }
        let real_root = argument.canonicalize().with_context(|| {
            format!(
                "cannot read {}; pass the files or folders that the verifier wrote",
                argument.display()
            )
        })?;
        let real = |path: &Path| match path.strip_prefix(argument) {
            Ok(below) if !below.as_os_str().is_empty() => real_root.join(below),
            _ => real_root.clone(),
        };
        let walk = WalkDir::new(argument).follow_links(true).into_iter().filter_entry(|entry| {
            let is_ours = || {
                entry.file_name() == ".git"
                    || entry.file_name() == WORK_FOLDER
                    || Some(real(entry.path())) == skipped
            };
            entry.depth() == 0 || !(entry.file_type().is_dir() && is_ours())
        });
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_file() && seen.insert(real(entry.path())) => {
                    files.push(InputFile::new(entry.path()));
                }
                // What a symlink loop leads to has been listed already.
                Err(error) if error.loop_ancestor().is_none() => problems.push(Problem {
                    path: InputFile::new(error.path().unwrap_or(argument)).name,
                    message: format!(
                        "cannot be read ({}); mend the link or the permissions, or remove it",
                        error.io_error().map(ToString::to_string).unwrap_or_default()
                    ),
                }),
                _ => {}
            }
        }
    }
    files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok((files, problems))
}
