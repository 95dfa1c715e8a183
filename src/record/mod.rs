//! `proofwatch run`: runs a verifier or a whole build, and saves all that a check needs of it.
//!
//! A build is watched through stand-ins. They are first on its `PATH` under the names of CBMC's and
//! Kani's programs, pass each call on, and leave a note of it in the session's folder. When the
//! build has ended, the notes become tasks.

#[cfg(unix)]
mod build;
mod cbmc;
mod checkout;
mod dispatch;
mod folder;
mod inputs;
mod kani;
mod listing;
#[cfg(unix)]
mod only;
mod task;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

#[cfg(unix)]
pub use self::build::{record_build, stand_in};
#[cfg(unix)]
pub use self::only::{Harness, Only};
pub use self::task::record_task;
use crate::process::{self, End, Finished, Isolation};
use crate::store::record::{Ending, Record};

/// The names of the files in a task's folder.
const OUTPUT_LOG: &str = "output.log";
const STDERR: &str = "stderr.txt";
const COVERAGE: &str = "coverage.json";

pub struct RecordOptions {
    /// The checkout. Records and names have their paths from there.
    pub root: PathBuf,
    pub results: PathBuf,
    /// The limit for each call of the verifier.
    pub timeout: Option<Duration>,
    /// Whether CBMC runs again for what the build did not ask of it.
    pub makes_coverage: bool,
    pub makes_traces: bool,
}

fn note_end(record: &mut Record, finished: &Finished) {
    record.ending = match finished.end {
        End::OutOfTime => Ending::TimedOut,
        // A program that is asked to end may well do so with code 0.
        End::Exited(code) if !process::interrupt::is_pending() => Ending::Exited(code),
        _ => Ending::Killed,
    };
    record.wall_seconds = finished.wall_time.as_millis() as f64 / 1e3;
    record.cpu_seconds = finished.cpu_time.as_millis() as f64 / 1e3;
    record.memory_bytes = finished.memory_bytes;
}

/// A record holds no environment, so `KEY=x` in a script's command becomes `KEY=` and a digest.
#[cfg(unix)]
fn without_variables(words: &[String]) -> Vec<String> {
    let hidden = |word: &String| match word.split_once('=') {
        Some((name, value))
            if name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') =>
        {
            format!("{name}={}", crate::model::options::shown(name, value))
        }
        _ => word.clone(),
    };
    words.iter().map(hidden).collect()
}

/// `words` are not empty.
fn command_of(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

fn start(command: &mut Command, isolation: Isolation, time: Option<Duration>) -> Result<Finished> {
    process::run(command, isolation, time).with_context(|| {
        let program = command.get_program().display();
        format!("cannot start {program}; check that it is installed and on the PATH")
    })
}

fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// What a command of our own prints, if it succeeds in `time`.
fn output_of(command: &mut Command, time: Option<Duration>) -> Option<Vec<u8>> {
    let output = tempfile::NamedTempFile::new().ok()?;
    command.stdin(Stdio::null()).stdout(output.reopen().ok()?).stderr(Stdio::null());
    let finished = process::run(command, Isolation::Group, time).ok()?;
    if finished.end == End::Exited(0) { std::fs::read(output.path()).ok() } else { None }
}
