//! `proofwatch run`

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Exit, print};
use crate::output::terminal::{BOLD, Screen, YELLOW};
use crate::output::words;
use crate::pipeline::verify;
use crate::store::record::Ending;

pub const RESULTS: &str = "verifier-results";

#[derive(clap::Args)]
pub struct Arguments {
    /// The task's name, such as the path of its harness without `.c`
    #[arg(long, value_name = "NAME")]
    task: String,
    /// Stop the verifier after this long, and leave the task without a verdict
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Each task gets a folder in this one
    #[arg(long, value_name = "DIR", default_value = RESULTS)]
    results: PathBuf,
    /// The verifier and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

/// A bug is no failure of this command: `check` decides whether it is new.
pub fn run(arguments: &Arguments) -> Result<Exit> {
    let task = &arguments.task;
    let is_inside = Path::new(task).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(
        is_inside && !task.is_empty(),
        "`{task}` cannot name a task; give a relative path without `.` or `..`"
    );
    let folder = arguments.results.join(task);
    let record =
        verify::run(&arguments.command, &folder, arguments.timeout.map(Duration::from_secs))?;
    let (style, ending) = match record.ending {
        Ending::Exited(code) => (BOLD, format!("exited with {code}")),
        Ending::Killed => (YELLOW, "was killed".to_owned()),
        Ending::TimedOut => (YELLOW, "timed out".to_owned()),
    };
    let (program, time) = (&arguments.command[0], words::seconds(record.wall_seconds));
    let mut screen = Screen::default();
    screen.row(
        style,
        &format!("{task}:"),
        &format!("{program} {ending} after {time}; saved in {}", folder.display()),
    );
    print(screen.into_text()).map(|()| Exit::Passed)
}
