//! The stand-ins of one run, and the folder in which they leave their notes.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::call::ToolCall;
use crate::model::command::Tool;
use crate::model::digest;
use crate::output::json;
use crate::record::{RecordOptions, command_of};
use crate::store::record::WORK_FOLDER;

/// The environment variable that tells the stand-ins where the session's folder is.
pub const VARIABLE: &str = "PROOFWATCH_SESSION";
const PROGRAMS: [&str; 8] =
    ["cbmc", "goto-cc", "goto-gcc", "goto-clang", "goto-instrument", "kani", "cargo-kani", "cargo"];
const SETTINGS: &str = "settings.json";
const ERROR: &str = "error.txt";

/// What a stand-in needs to know. All paths are absolute.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub folder: PathBuf,
    pub root: PathBuf,
    pub results: PathBuf,
    pub timeout: Option<Duration>,
}

pub struct Session {
    folder: TempDir,
    stand_ins: PathBuf,
}

impl Session {
    /// `timeout` is for each call of a verifier.
    pub fn begin(options: &RecordOptions, timeout: Option<Duration>) -> Result<Self> {
        let begin = || {
            let results = std::path::absolute(&options.results)?;
            let work = results.join(WORK_FOLDER);
            fs::create_dir_all(&work)?;
            let folder = TempDir::with_prefix_in("session-", &work)?;
            let root = options.root.canonicalize()?;
            let settings = Settings { folder: folder.path().to_owned(), root, results, timeout };
            fs::write(folder.path().join(SETTINGS), json::pretty(&settings)?)?;
            anyhow::Ok(Self { folder, stand_ins: install(&work)? })
        };
        begin().with_context(|| {
            format!(
                "cannot write to {}; check --results and its permissions",
                options.results.display()
            )
        })
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The user's command, with the stand-ins first on its `PATH`.
    pub fn command(&self, words: &[String]) -> Result<Command> {
        let mut command = command_of(words);
        // A verifier that is named by its path would pass its stand-in by.
        if words[0].contains('/') && Tool::named(&words[0]).is_some() {
            command = Command::new(std::env::current_exe()?);
            command.args(["stand-in", "--"]).args(words);
        }
        let others = path_without_stand_ins();
        let folders = [self.stand_ins.clone()].into_iter().chain(std::env::split_paths(&others));
        let path = std::env::join_paths(folders).context("the path of --results has a colon")?;
        command.env("PATH", path).env(VARIABLE, self.folder.path());
        Ok(command)
    }

    /// The calls that the stand-ins saw, in the order in which they began.
    pub fn calls(&self) -> Result<Vec<ToolCall>> {
        if let Ok(error) = fs::read_to_string(self.join(ERROR)) {
            bail!("a call of the verifier could not be recorded: {error}");
        }
        let entries = fs::read_dir(self.folder.path()).with_context(|| {
            format!(
                "the command removed {}; pass --results a folder that it leaves alone",
                self.folder.path().display()
            )
        })?;
        let mut calls: Vec<ToolCall> =
            entries.flatten().filter_map(|entry| ToolCall::open(&entry.path())).collect();
        calls.sort_by_key(|call| call.record.started);
        Ok(calls)
    }
}

impl Settings {
    /// Those of the session that this process runs in.
    pub fn current() -> Option<Self> {
        let folder = PathBuf::from(std::env::var_os(VARIABLE)?);
        serde_json::from_slice(&fs::read(folder.join(SETTINGS)).ok()?).ok()
    }

    /// A stand-in must not disturb the build, so its error is told when the build has ended.
    pub fn report(&self, error: &anyhow::Error) {
        let _ = fs::write(self.folder.join(ERROR), format!("{error:#}"));
    }
}

pub fn path_without_stand_ins() -> OsString {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_ours =
        |folder: &PathBuf| folder.parent().is_some_and(|work| work.ends_with(WORK_FOLDER));
    std::env::join_paths(std::env::split_paths(&path).filter(|folder| !is_ours(folder)))
        .unwrap_or(path)
}

/// Writes a stand-in for each of the programs that is installed, and gives their folder.
///
/// CMake remembers where it found a program. So the stand-ins stay after the run, and outside a
/// session they only start the real program.
fn install(work: &Path) -> Result<PathBuf> {
    let quoted = |path: &Path| anyhow::Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned());
    let (own, path) = (quoted(&std::env::current_exe()?)?, path_without_stand_ins());
    let mut scripts = Vec::new();
    for program in PROGRAMS {
        let Ok(real) = which::which_in(program, Some(&path), ".") else { continue };
        let real = quoted(&std::path::absolute(real)?)?;
        let script = format!(
            "#!/bin/sh\n# Written by `proofwatch run`.\n\
             [ -d \"${VARIABLE}\" ] || exec {real} \"$@\"\n\
             exec {own} stand-in -- {real} \"$@\"\n"
        );
        scripts.push((program, script));
    }
    let digest = digest::short_of(scripts.iter().map(|(_, script)| script.as_str()));
    let folder = work.join(format!("bin-{digest:08x}"));
    if !folder.is_dir() {
        let stage = TempDir::new_in(work)?;
        for (program, script) in &scripts {
            fs::write(stage.path().join(program), script)?;
            fs::set_permissions(stage.path().join(program), PermissionsExt::from_mode(0o755))?;
        }
        // Another run may have been quicker with the same scripts.
        if let Err(error) = fs::rename(stage.path(), &folder)
            && !folder.is_dir()
        {
            return Err(error.into());
        }
    }
    Ok(folder)
}
