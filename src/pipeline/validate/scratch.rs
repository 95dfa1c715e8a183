//! A folder in which a validator runs, within limits.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

use crate::process::{self, Bounds, End, Isolation};

/// The standard output of the latest command.
pub const OUTPUT: &str = "result.json";
const MAX_FILE_BYTES: u64 = 1 << 30;

pub struct Scratch {
    folder: TempDir,
    /// The limit on CBMC's address space. Other validators get none, since Java reserves far more
    /// than it uses.
    memory_bytes: Option<u64>,
}

impl Scratch {
    pub fn new(memory_bytes: Option<u64>) -> Result<Self, String> {
        let folder =
            TempDir::new().map_err(|error| format!("cannot make a temporary folder ({error})"))?;
        Ok(Self { folder, memory_bytes })
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn output(&self) -> Vec<u8> {
        fs::read(self.join(OUTPUT)).unwrap_or_default()
    }

    /// Gives the exit code. `advice` is for a command that cannot be started.
    pub fn run(
        &self,
        command: &mut Command,
        deadline: Instant,
        advice: &str,
    ) -> Result<i32, String> {
        let program = command.get_program().display().to_string();
        let time = deadline.saturating_duration_since(Instant::now());
        let bounds = Bounds { memory_bytes: self.memory_bytes, file_bytes: MAX_FILE_BYTES };
        let end = File::create(self.join(OUTPUT)).and_then(|stdout| {
            command.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::null());
            Ok(process::run(command, Isolation::Confined(bounds), Some(time))?.end)
        });
        match end.map_err(|error| format!("cannot run {program} ({error}); {advice}"))? {
            End::Exited(code) => Ok(code),
            End::OutOfTime => Err("the time limit was reached".to_owned()),
            End::Signalled(_) | End::TooMuchOutput => {
                Err(format!("{program} ran out of memory or crashed"))
            }
        }
    }
}
