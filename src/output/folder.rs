//! Writing files so that a reader never sees a part of one, or a mix of two runs.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Makes other proofwatch commands that want the folder wait until it is dropped.
pub struct FolderLock {
    _held: Option<File>,
}

impl FolderLock {
    /// Windows and some network file systems cannot lock a folder. Nobody waits there.
    pub fn wait_for(folder: &Path) -> Self {
        Self { _held: File::open(folder).ok().filter(|folder| folder.lock().is_ok()) }
    }
}

/// Readers see the old file or the new one, never a part. Missing folders are made.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder =
            path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Unlike tempfile's own 0600, a plain `create` honours the umask.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| cannot_write(path))
}

/// Writes `files` into `folder` and removes the `outdated` ones, or else leaves all as it was.
/// Other files stay. Names are relative to the folder.
pub fn replace_together(
    folder: &Path,
    files: &[(String, Vec<u8>)],
    outdated: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
    let _lock = FolderLock::wait_for(folder);
    let stage = tempfile::tempdir_in(folder).with_context(|| cannot_write(folder))?;
    let mut arrivals = Vec::new();
    for (number, (name, bytes)) in files.iter().enumerate() {
        let (staged, path) = (stage.path().join(format!("new-{number}")), folder.join(name));
        ensure!(!path.is_dir(), "cannot write {}, since it is a folder; remove it", path.display());
        fs::write(&staged, bytes).with_context(|| cannot_write(&path))?;
        arrivals.push((staged, path));
    }
    let names: BTreeSet<String> =
        files.iter().map(|file| file.0.clone()).chain(outdated()).collect();
    let present = names.iter().map(|name| folder.join(name)).filter(|path| path.is_file());
    let aside = (0..).map(|number| stage.path().join(format!("old-{number}")));
    // All old files go before a new one comes, so even a killed process leaves no mix.
    let moves: Vec<(PathBuf, PathBuf)> = present.zip(aside).chain(arrivals).collect();
    for (done, (from, to)) in moves.iter().enumerate() {
        let moved =
            to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, to));
        if let Err(error) = moved {
            moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
            return Err(error).with_context(|| cannot_write(folder));
        }
    }
    // Only folders that are empty now can be removed in this way.
    let subfolders = names.iter().flat_map(|name| Path::new(name).ancestors().skip(1));
    for subfolder in subfolders.filter(|subfolder| !subfolder.as_os_str().is_empty()) {
        let _ = fs::remove_dir(folder.join(subfolder));
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; choose a folder that you may write to", path.display())
}
