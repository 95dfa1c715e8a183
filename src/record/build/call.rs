//! A stand-in's note of one call, in a folder of its own with the call's output.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::session::{self, Settings};
use crate::output::write_atomically;
use crate::process::{self, End, Isolation};
use crate::record::cbmc::CbmcCommand;
use crate::record::checkout::is_goto_binary;
use crate::record::{command_of, create};
use crate::store::record::Record;

const NOTE: &str = "call.json";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Proof,
    Coverage,
    Kani,
    /// A call of `goto-cc` or `goto-instrument`. Only one that failed leaves a note.
    FailedStep,
}

#[derive(Serialize, Deserialize)]
pub struct ToolCall {
    pub kind: Kind,
    /// That of its task, unless other calls have it too.
    pub name: Option<String>,
    pub record: Record,
    folder: PathBuf,
    /// These three are needed to call the verifier again when the build has ended.
    working_folder: PathBuf,
    search_path: OsString,
    /// The goto binaries that it names. Their copies have their numbers as names.
    pub binaries: Vec<String>,
}

impl ToolCall {
    pub fn begin(kind: Kind, record: Record, settings: &Settings) -> Result<Self> {
        Ok(Self {
            kind,
            name: None,
            binaries: record
                .step
                .command
                .iter()
                .filter(|word| is_goto_binary(word))
                .cloned()
                .collect(),
            record,
            folder: TempDir::with_prefix_in("call-", &settings.folder)?.keep(),
            working_folder: std::env::current_dir()?,
            search_path: session::path_without_stand_ins(),
        })
    }

    pub fn open(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(NOTE)).ok()?).ok()
    }

    pub fn save(&self) -> Result<()> {
        write_atomically(&self.folder.join(NOTE), &serde_json::to_vec(self)?)
    }

    pub fn discard(self) -> Result<()> {
        Ok(fs::remove_dir_all(self.folder)?)
    }

    pub fn stdout(&self) -> PathBuf {
        self.folder.join("stdout")
    }

    pub fn stderr(&self) -> PathBuf {
        self.folder.join("stderr")
    }

    pub fn cbmc(&self) -> CbmcCommand<'_> {
        CbmcCommand(&self.record.step.command)
    }

    /// That of the file in which CBMC's output belongs.
    pub fn extension(&self) -> &'static str {
        match self.cbmc() {
            command if command.has("--json-ui") => "json",
            command if command.has("--xml-ui") => "xml",
            _ => "txt",
        }
    }

    /// The build may remove its goto binaries, or use their names again.
    pub fn keep_binaries(&self) -> Result<()> {
        for (number, binary) in self.binaries.iter().enumerate() {
            fs::copy(binary, self.copy_of(number))?;
        }
        Ok(())
    }

    fn copy_of(&self, number: usize) -> PathBuf {
        self.folder.join(format!("{number}.goto"))
    }

    /// Runs `words`, which were derived from its command. Gives the file with their output if they
    /// exit with `code` in `time`.
    pub fn repeat(&self, words: &[String], code: i32, time: Duration) -> Option<PathBuf> {
        let mut command: Command = command_of(&words[..1]);
        for word in &words[1..] {
            match self.binaries.iter().position(|binary| binary == word) {
                Some(number) => command.arg(self.copy_of(number)),
                None => command.arg(word),
            };
        }
        let output = TempDir::new_in(&self.folder).ok()?.keep().join("stdout");
        command.current_dir(&self.working_folder).env("PATH", &self.search_path);
        command.stdin(Stdio::null()).stdout(create(&output).ok()?).stderr(Stdio::null());
        let finished = process::run(&mut command, Isolation::Group, Some(time)).ok()?;
        (finished.end == End::Exited(code)).then_some(output)
    }
}
