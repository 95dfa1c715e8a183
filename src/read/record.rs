//! The record that `proofwatch run` leaves beside a result.

use anyhow::{Context, Result, ensure};

use super::command;
use super::origin::Origin;
use crate::model::output::SideOutput;
use crate::model::paths;
use crate::model::task::Resources;
use crate::store::record::{Ending, Record, VERSION};

pub fn read(text: &str, origin: Origin<'_>) -> Result<SideOutput> {
    let record: Record = serde_json::from_str(text)
        .context("the record is cut short or damaged; use `proofwatch run` again")?;
    ensure!(record.version <= VERSION, "the record is from a newer proofwatch; upgrade this one");
    let mut side = SideOutput {
        result_file: Some(paths::join(paths::folder(origin.name), "result.json")),
        options: Some(command::options(record.command.iter().map(String::as_str))),
        resources: Resources {
            // The time of a child that was stopped with the verifier is not counted.
            cpu_seconds: matches!(record.ending, Ending::Exited(_)).then_some(record.cpu_seconds),
            wall_seconds: Some(record.wall_seconds),
            memory_bytes: Some(record.memory_bytes),
            disk_bytes: None,
        },
        failure: match record.ending {
            Ending::Exited(_) => None,
            Ending::Killed => Some("killed".to_owned()),
            Ending::TimedOut => Some("TIMEOUT".to_owned()),
        },
        ..SideOutput::default()
    };
    side.premises.cuts_paths = command::cuts_paths(&record.command);
    command::note_preprocessor_flags(&record.command, &mut side);
    for (name, hash) in &record.sources {
        let Some(file) = origin.find(name).and_then(|path| origin.tree.file(&path)) else {
            continue;
        };
        if !file.has_hash(hash) {
            side.failure = Some(format!("a result older than {}", file.path));
            side.is_stale = true;
        }
        side.inputs.push(file.path.clone());
    }
    Ok(side)
}
