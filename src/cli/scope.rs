//! `proofwatch scope`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::workspace::default_snapshot;
use super::{Exit, print};
use crate::model::mark::Glob;
use crate::output::blind_spots;
use crate::store::load_snapshot;

#[derive(clap::Args)]
pub struct Arguments {
    /// Tasks, by path or short name [default: all]
    #[arg(value_name = "GLOB")]
    tasks: Vec<Glob>,
    /// The snapshot of the run that has them
    #[arg(long, value_name = "FILE", default_value_os_t = default_snapshot())]
    snapshot: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let diff = load_snapshot(&arguments.snapshot)?;
    let globs = &arguments.tasks;
    let named = diff
        .tasks
        .iter()
        .filter(|task| globs.is_empty() || globs.iter().any(|glob| glob.names(&task.key)));
    let tasks: Vec<_> = named.collect();
    let is_named = |name: &&String| globs.is_empty() || globs.iter().any(|glob| glob.fits(name));
    let other_proofs: Vec<&String> = diff.other_proofs.iter().flatten().filter(is_named).collect();
    ensure!(
        !tasks.is_empty() || !other_proofs.is_empty(),
        "no task in {} has such a name; diff.json lists the tasks",
        arguments.snapshot.display()
    );
    print(blind_spots::terminal(&diff, &tasks, &other_proofs)).map(|()| Exit::Passed)
}
