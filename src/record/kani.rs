//! A run of Kani, whose one log has many harnesses.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::checkout::{Checkout, sha256_of_file};
use super::{command_of, output_of};
use crate::model::command::Tool;
use crate::store::record::{Inputs, Record};

const INTO_FILES: &str = "--output-into-files";
/// The words after one of these are for another program.
const LAST_FLAGS: [&str; 2] = ["--cbmc-args", "--"];

static THREAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^Thread (\d+): ?").expect("the pattern is valid"));

/// A terse log lists no check that passes. Kani can also write each harness's regular result to
/// a file, so such a run gets that option, and the files are put into our copy of the log.
pub struct KaniRun {
    /// The command, with what was added.
    pub words: Vec<String>,
    /// Where Kani writes those files, if it does.
    files: Option<PathBuf>,
    is_added: bool,
    /// When each of the files that were there before was written.
    earlier: BTreeMap<PathBuf, SystemTime>,
}

impl KaniRun {
    pub fn prepare(command: &[String]) -> Self {
        let arguments = Tool::in_command(command).map_or(0, |(_, arguments)| arguments.len());
        let program = &command[..command.len() - arguments];
        let is_terse = command.iter().any(|word| word.ends_with("terse") || is_parallel(word));
        let is_asked = command.iter().any(|word| word == INTO_FILES);
        let is_known = || {
            let help = output_of(command_of(program).arg("--help"), None).unwrap_or_default();
            String::from_utf8_lossy(&help).contains(INTO_FILES)
        };
        let is_added = is_terse && !is_asked && is_known();
        let added: &[&str] = if is_added { &["-Z", "unstable-options", INTO_FILES] } else { &[] };
        let words = with_options(command, added);
        let target = values(command, "--target-dir").next().unwrap_or(".");
        let files = (is_added || is_asked).then(|| Path::new(target).join("result_output_dir"));
        let earlier = files.as_deref().map(times_of_files).unwrap_or_default();
        Self { words, files, is_added, earlier }
    }

    /// Completes the `log` once Kani has ended, and removes the files that only we asked for.
    pub fn finish(&self, log: &Path, record: &mut Record) -> Result<()> {
        let text = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let version = text.split("Kani Rust Verifier ").nth(1);
        record.verifier_version =
            version.and_then(|rest| Some(rest.split_whitespace().next()?.to_owned()));
        let Some(folder) = &self.files else { return Ok(()) };
        let mut regular = BTreeMap::new();
        for (file, time) in times_of_files(folder) {
            if self.earlier.get(&file) != Some(&time) {
                let harness = file.strip_prefix(folder)?.to_string_lossy().into_owned();
                regular.insert(harness, String::from_utf8_lossy(&fs::read(&file)?).into_owned());
                if self.is_added && !self.earlier.contains_key(&file) {
                    fs::remove_file(file)?;
                }
            }
        }
        if self.is_added {
            // It stays if it holds anything else.
            let _ = fs::remove_dir(folder);
        }
        Ok(fs::write(log, with_regular_results(&text, regular))?)
    }
}

pub fn with_options(command: &[String], options: &[&str]) -> Vec<String> {
    let end = command.iter().position(|word| LAST_FLAGS.contains(&word.as_str()));
    let (own, for_others) = command.split_at(end.unwrap_or(command.len()));
    let options = options.iter().map(|option| (*option).to_owned());
    own.iter().cloned().chain(options).chain(for_others.iter().cloned()).collect()
}

fn is_parallel(word: &str) -> bool {
    word.starts_with("-j") || word.starts_with("--jobs")
}

/// The values of `flag`, as in `-p core` and `--package=core`.
pub fn values<'a>(command: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    command.iter().enumerate().filter_map(move |(index, word)| match word.strip_prefix(flag)? {
        "" => command.get(index + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}

fn times_of_files(folder: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let files =
        WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let timed =
        |file: DirEntry| Some((file.path().to_owned(), file.metadata().ok()?.modified().ok()?));
    files.filter_map(timed).collect()
}

fn harness_in(line: &str) -> Option<&str> {
    line.split_once("Checking harness ")?.1.trim_end().strip_suffix("...")
}

/// The `log` with each terse result replaced by the `regular` one of its harness.
fn with_regular_results(log: &str, mut regular: BTreeMap<String, String>) -> String {
    // Harnesses of one name in two crates write to one file.
    let mut names: Vec<&str> = log.lines().filter_map(harness_in).collect();
    names.sort_unstable();
    for twins in names.windows(2).filter(|pair| pair[0] == pair[1]) {
        regular.remove(twins[0]);
    }
    let (mut thread, mut harnesses) = ("", BTreeMap::new());
    let mut whole = String::new();
    let mut lines = log.lines();
    while let Some(line) = lines.next() {
        thread = THREAD.find(line).map_or(thread, |prefix| prefix.as_str().trim_end());
        harnesses.extend(harness_in(line).map(|harness| (thread, harness)));
        let is_result = THREAD.replace(line, "").starts_with("VERIFICATION RESULT:");
        match harnesses.get(thread).and_then(|harness| regular.get(*harness)) {
            Some(result) if is_result => {
                lines.find(|line| line.contains("VERIFICATION:- "));
                // What follows the verdict is in the log as well.
                let end = result
                    .find("VERIFICATION:- ")
                    .and_then(|at| Some(at + result[at..].find('\n')?));
                whole += &format!("{thread} \n{}\n", &result[..end.unwrap_or(result.len())]);
            }
            _ => whole += &format!("{line}\n"),
        }
    }
    whole
}

/// The Rust files that the command names, or else those below the current folder. Only cargo
/// knows which of them a harness depends on.
pub fn inputs(command: &[String], checkout: &Checkout) -> Inputs {
    let mut files: Vec<PathBuf> =
        command.iter().filter(|word| word.ends_with(".rs")).map(PathBuf::from).collect();
    if files.is_empty() {
        // Cargo marks its build folder as a cache.
        let is_source = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !is_hidden && !entry.path().join("CACHEDIR.TAG").exists()
        };
        let paths = WalkDir::new(".")
            .into_iter()
            .filter_entry(is_source)
            .flatten()
            .map(DirEntry::into_path);
        files.extend(paths.filter(|path| {
            path.ends_with("Cargo.toml")
                || path.extension().is_some_and(|extension| extension == "rs")
        }));
    }
    let hashed = |file: &PathBuf| Some((checkout.name_of(file), sha256_of_file(file)?));
    Inputs { sources: files.iter().filter_map(hashed).collect(), ..Inputs::default() }
}
