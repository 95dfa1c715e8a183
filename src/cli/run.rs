//! `proofwatch run`

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Exit, print, workspace};
use crate::output::terminal::{BOLD, Screen, YELLOW};
use crate::output::words;
use crate::record::{self, RecordOptions};
use crate::store::record::Ending;

pub const RESULTS: &str = "verifier-results";

#[derive(clap::Args)]
pub struct Arguments {
    /// Make the whole command one task of this name [default: each proof that it runs is a task]
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// Stop a verifier after this long, and leave its task without a verdict
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Each task gets a folder in this one
    #[arg(long, value_name = "DIR", default_value = RESULTS)]
    results: PathBuf,
    /// Do not run CBMC a second time to learn which statements a proof reaches
    #[arg(long)]
    no_coverage: bool,
    /// The command that runs the proofs, such as `make -j4` or `cargo kani`
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let options = RecordOptions {
        root: workspace::default_root(),
        results: arguments.results.clone(),
        timeout: arguments.timeout.map(Duration::from_secs),
        makes_coverage: !arguments.no_coverage,
        makes_traces: true,
    };
    #[cfg(unix)]
    let options = match record::Only::current() {
        Some(only) => RecordOptions {
            results: only.results,
            makes_coverage: false,
            makes_traces: false,
            ..options
        },
        None => options,
    };
    match &arguments.task {
        Some(task) => run_task(task, &arguments.command, &options),
        None => build::run(&arguments.command, &options),
    }
}

/// A bug is no failure of this command: `check` decides whether it is new.
fn run_task(task: &str, command: &[String], options: &RecordOptions) -> Result<Exit> {
    let is_inside = Path::new(task).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(
        is_inside && !task.is_empty(),
        "`{task}` cannot name a task; give a relative path without `.` or `..`"
    );
    let record = record::record_task(task, command, options)?;
    let (style, ending) = match record.ending {
        Ending::Exited(code) => (BOLD, format!("exited with {code}")),
        Ending::Killed => (YELLOW, "was killed".to_owned()),
        Ending::TimedOut => (YELLOW, "timed out".to_owned()),
    };
    let (time, folder) = (words::seconds(record.wall_seconds), options.results.join(task));
    let mut screen = Screen::default();
    screen.row(
        style,
        &format!("{task}:"),
        &format!("{} {ending} after {time}; saved in {}", command[0], folder.display()),
    );
    print(screen.into_text()).map(|()| Exit::Passed)
}

#[cfg(not(unix))]
mod build {
    use super::{Exit, RecordOptions, Result};

    pub fn run(_: &[String], _: &RecordOptions) -> Result<Exit> {
        anyhow::bail!("a whole build can only be recorded on Linux and macOS; pass --task")
    }
}

#[cfg(unix)]
pub mod build {
    use std::ffi::OsString;

    use anyhow::bail;

    use super::{BOLD, Exit, RecordOptions, Result, Screen, YELLOW, record, words};
    use crate::cli::print_diagnostics;
    use crate::process::{End, interrupt};

    /// What `timeout` exits with.
    const OUT_OF_TIME: u8 = 124;
    const NOTHING_RECORDED: &str = "the command called no `cbmc` or `kani` through the PATH, so nothing was recorded. \
        If it names the verifier by a path, put that folder on the PATH and pass the bare name, as in `make CBMC=cbmc GOTO_CC=goto-cc`. \
        With CMake, configure under `proofwatch run` too. If the proofs were up to date, clean first. For other verifiers, pass --task";

    #[derive(clap::Args)]
    pub struct StandInArguments {
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    }

    /// Standard output and the exit code are the command's own.
    pub fn run(command: &[String], options: &RecordOptions) -> Result<Exit> {
        let build = record::record_build(command, options)?;
        let mut screen = Screen::default();
        if build.tasks.is_empty() {
            if build.kept == 0 {
                bail!(NOTHING_RECORDED);
            }
            screen.row(YELLOW, "warning:", NOTHING_RECORDED);
        }
        let mut summary = format!(
            "recorded {} in {}",
            words::count(build.tasks.len(), "task"),
            options.results.display()
        );
        if build.kept > 0 {
            summary += &format!(", beside {} of earlier runs", build.kept);
        }
        if build.forgotten > 0 {
            summary += &format!(", and removed {} that the sources have outdated", build.forgotten);
        }
        screen.row(BOLD, "proofwatch:", &summary);
        print_diagnostics(&screen.into_text());
        Ok(exit_like(build.end))
    }

    pub fn stand_in(arguments: &StandInArguments) -> Result<Exit> {
        record::stand_in(&arguments.command).map(exit_like)
    }

    fn exit_like(end: End) -> Exit {
        let signal = match end {
            End::Exited(code) => return Exit::OfCommand(code as u8),
            End::OutOfTime => return Exit::OfCommand(OUT_OF_TIME),
            End::Signalled(signal) => signal,
            End::TooMuchOutput => libc::SIGXFSZ,
        };
        interrupt::end_by(signal);
        Exit::OfCommand(128 + signal as u8)
    }
}
