//! A copy of the checkout, in which the user's command runs one proof at a time.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::MutateOptions;
use super::plan::{self, PassingProof};
use crate::gather::{self, ReadOptions};
use crate::model::paths;
use crate::model::run::TaskResult;
use crate::model::task::Verdict;
use crate::model::text::log_tail;
use crate::process::{self, End, Isolation};
use crate::record::Only;
use crate::store::record::{FILE_NAME, Record, WORK_FOLDER};

/// The command runs the pull request's code, so it gets no variable with one of these in its name.
const WITHHELD: [&str; 10] = [
    "TOKEN",
    "SECRET",
    "PASSW",
    "CREDENTIAL",
    "_KEY",
    "AUTH",
    "JWT",
    "ACTIONS_",
    "GITHUB_",
    "CI_REPOSITORY_URL",
];
const NO_SUCH_PROOF: &str = "the command ran no such proof";

pub struct CheckoutCopy<'a> {
    folder: TempDir,
    options: &'a MutateOptions,
    reading: &'a ReadOptions,
}

/// What became of one proof.
pub struct Attempt {
    pub answer: Answer,
    pub time: Duration,
    /// What the copy's own run recorded: the compiled programs, and the files that went in.
    pub programs: Vec<String>,
    pub sources: BTreeMap<String, String>,
}

pub enum Answer {
    Passes,
    Fails,
    NoVerdict(String),
}

impl<'a> CheckoutCopy<'a> {
    pub fn new(options: &'a MutateOptions, reading: &'a ReadOptions) -> Result<Self> {
        let make = || {
            let copy = Self { folder: TempDir::with_prefix("proofwatch-")?, options, reading };
            copy_tree(
                reading.tree.root(),
                &copy.root(),
                &[options.results.canonicalize()?, copy.folder.path().canonicalize()?],
            )?;
            // This is how `run` knows the root from a folder below it.
            if !copy.root().join(".git").exists() {
                fs::create_dir(copy.root().join(".git"))?;
            }
            anyhow::Ok(copy)
        };
        make().context("cannot copy the checkout; check that TMPDIR has room for it")
    }

    fn root(&self) -> PathBuf {
        self.folder.path().join("checkout")
    }

    /// `None` if the file is not there, or if a link leads back into the real checkout.
    fn path_inside(&self, file: &str) -> Option<PathBuf> {
        let (root, path) =
            (self.root().canonicalize().ok()?, self.root().join(file).canonicalize().ok()?);
        path.starts_with(root).then_some(path)
    }

    pub fn write(&self, file: &str, content: &[u8]) -> Result<()> {
        let path = self.path_inside(file).with_context(|| {
            format!(
                "{file} is not in the copy of the checkout; it may lie in a cache, or behind a link"
            )
        })?;
        // The file may be read-only.
        fs::remove_file(&path)?;
        Ok(fs::write(path, content)?)
    }

    /// Runs the user's command, with stand-ins that let only this `proof` through.
    pub fn attempt(&self, proof: &PassingProof, time: Duration) -> Result<Attempt> {
        let results = self.folder.path().join("results");
        for entry in fs::read_dir(&results).into_iter().flatten().flatten() {
            if entry.file_name() != WORK_FOLDER {
                fs::remove_dir_all(entry.path())?;
            }
        }
        // make must find the proof out of date, also if it does not know of a header.
        for file in proof.files.iter().filter(|file| !file.ends_with(".h")) {
            if let Some(path) = self.path_inside(file) {
                File::open(path)?.set_modified(SystemTime::now())?;
            }
        }
        let log = File::create(self.folder.path().join("log"))?;
        let mut command = self.command(proof, &results)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let finished = process::run(&mut command, Isolation::Group, Some(time))?;
        let answer = match finished.end {
            End::OutOfTime => Answer::NoVerdict("TIMEOUT".to_owned()),
            _ => self.answer(proof, &results)?,
        };
        let records = records_in(&results);
        Ok(Attempt {
            answer,
            time: finished.wall_time,
            programs: records.iter().filter_map(Record::program_digest).collect(),
            sources: records.into_iter().flat_map(|record| record.inputs.sources).collect(),
        })
    }

    /// The end of what the latest attempt printed.
    pub fn log(&self) -> String {
        let log = fs::read(self.folder.path().join("log")).unwrap_or_default();
        log_tail(&String::from_utf8_lossy(&log))
    }

    fn command(&self, proof: &PassingProof, results: &Path) -> Result<Command> {
        let (original, copy) = (self.reading.tree.root().to_string_lossy(), self.root());
        // A build does not know what we add to tell two proofs of one harness apart.
        let task = proof.task.split('@').next().unwrap_or_default();
        let word_in_copy = |word: &String| {
            let word = word.replace(&*original, &copy.to_string_lossy());
            word.replace("{task}", task).replace("{name}", paths::file_name(task))
        };
        let is_passed = |(name, _): &(OsString, OsString)| {
            !WITHHELD.iter().any(|part| name.to_string_lossy().to_uppercase().contains(part))
        };
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["run", "--"]).args(self.options.command.iter().map(word_in_copy));
        command.current_dir(copy.join(self.reading.tree.relative(".").unwrap_or_default()));
        command.env_clear().envs(std::env::vars_os().filter(is_passed));
        // A proof that is left out prints nothing, and make must not stop at that.
        command.env("MAKEFLAGS", "k");
        Only { harness: proof.harness.clone(), results: results.to_owned() }
            .impose_on(&mut command)?;
        Ok(command)
    }

    /// A result is also known by its harness, since the user may have chosen the task's name.
    fn answer(&self, proof: &PassingProof, results: &Path) -> Result<Answer> {
        let reading = self.reading.for_copy_at(&self.root())?;
        let Ok(run) = gather::from_results(&[results.to_owned()], Path::new(""), &reading, None)
        else {
            return Ok(Answer::NoVerdict(NO_SUCH_PROOF.to_owned()));
        };
        let has_harness = |task: &&TaskResult| {
            task.scope.as_ref().and_then(plan::harness_of).as_ref() == Some(&proof.harness)
        };
        let own: Vec<&TaskResult> = match run.tasks.iter().find(|task| task.key.name == proof.task)
        {
            Some(named) => vec![named],
            None => run.tasks.iter().filter(has_harness).collect(),
        };
        let is_open = |task: &&TaskResult| task.run.verdict == Verdict::Unknown;
        // A task without a verdict has no scope, so it may be this proof under any name.
        let open = own.iter().copied().find(is_open).or_else(|| match own[..] {
            [] => run.tasks.iter().find(is_open),
            _ => None,
        });
        Ok(match open {
            _ if own.iter().any(|task| task.run.verdict == Verdict::False) => Answer::Fails,
            Some(task) => Answer::NoVerdict(task.run.status.clone()),
            None if own.is_empty() => Answer::NoVerdict(NO_SUCH_PROOF.to_owned()),
            None => Answer::Passes,
        })
    }
}

fn records_in(results: &Path) -> Vec<Record> {
    let entries = WalkDir::new(results).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_name() == FILE_NAME);
    files.filter_map(|file| serde_json::from_slice(&fs::read(file.path()).ok()?).ok()).collect()
}

/// Leaves out the `skipped` folders and caches such as cargo's. Git's objects are shared.
fn copy_tree(from: &Path, to: &Path, skipped: &[PathBuf]) -> Result<()> {
    let is_wanted = |entry: &DirEntry| {
        let is_skipped = skipped.iter().any(|folder| folder == entry.path());
        entry.depth() == 0 || !is_skipped && !entry.path().join("CACHEDIR.TAG").exists()
    };
    let mut entries = WalkDir::new(from).into_iter().filter_entry(is_wanted);
    while let Some(entry) = entries.next().transpose()? {
        let below = entry.path().strip_prefix(from)?;
        let target = to.join(below);
        if entry.file_type().is_dir() {
            fs::create_dir(&target)?;
            if entry.file_name() == "objects" && below.iter().any(|part| part == ".git") {
                entries.skip_current_dir();
                fs::create_dir(target.join("info"))?;
                fs::write(
                    target.join("info/alternates"),
                    entry.path().as_os_str().as_encoded_bytes(),
                )?;
            }
        } else if entry.file_type().is_symlink() {
            let link = fs::read_link(entry.path())?;
            let moved = link.strip_prefix(from).map(|below| to.join(below));
            std::os::unix::fs::symlink(moved.unwrap_or(link), target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target)?;
            // make then builds again only what it would in the checkout.
            File::open(&target)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}
