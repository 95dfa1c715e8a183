//! Runs one verifier command, and saves all that a check needs of it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use wait4::Wait4;

use crate::model::paths;
use crate::output::{json, write_atomically};
use crate::store::record::{self, Ending, Record};

const STDERR: &str = "stderr.txt";
const COVERAGE_STDERR: &str = "coverage-stderr.txt";
const POLL: Duration = Duration::from_millis(5);
/// A run for coverage refuses these, or has its own.
const NOT_FOR_COVERAGE: [&str; 3] = ["--unwinding-assertions", "--trace", "--stop-on-fail"];

/// One command, and the files in the task's folder that its streams go to.
struct Job {
    words: Vec<String>,
    stdout: &'static str,
    /// Without one, it goes where standard output goes.
    stderr: Option<&'static str>,
}

/// `command` is not empty. Gives the record that it leaves in `folder`.
pub fn run(command: &[String], folder: &Path, limit: Option<Duration>) -> Result<Record> {
    let sources = hashes_of_files(&command[1..]);
    empty(folder)?;
    let (main, coverage) = jobs(command);
    // Until it has ended, the record says that it was stopped.
    let mut record = Record {
        version: record::VERSION,
        command: main.words.clone(),
        ending: Ending::Killed,
        wall_seconds: 0.0,
        cpu_seconds: 0.0,
        memory_bytes: 0,
        sources,
    };
    let save =
        |record: &Record| write_atomically(&folder.join(record::FILE_NAME), &json::pretty(record)?);
    save(&record)?;
    let start = Instant::now();
    let usage;
    (record.ending, usage) = main.run(folder, limit)?;
    record.wall_seconds = start.elapsed().as_millis() as f64 / 1e3;
    record.cpu_seconds = (usage.utime + usage.stime).as_millis() as f64 / 1e3;
    record.memory_bytes = usage.maxrss;
    if let Some(coverage) = coverage.filter(|_| matches!(record.ending, Ending::Exited(0 | 10))) {
        coverage.run(folder, limit)?;
    }
    // An empty file says nothing, and a check would count it as unrelated.
    for name in [STDERR, COVERAGE_STDERR].map(|name| folder.join(name)) {
        if fs::metadata(&name).is_ok_and(|it| it.len() == 0) {
            fs::remove_file(name)?;
        }
    }
    save(&record).map(|()| record)
}

/// The command with what its reader wants, and the run for coverage if the verifier has one.
fn jobs(command: &[String]) -> (Job, Option<Job>) {
    let with = |added: &[&str], removed: &[&str]| -> Vec<String> {
        let kept = command
            .iter()
            .map(String::as_str)
            .filter(|it| !added.contains(it) && !removed.contains(it));
        kept.chain(added.iter().copied()).map(str::to_owned).collect()
    };
    let log = |words, stdout| (Job { words, stdout, stderr: None }, None);
    match paths::stem(&command[0]) {
        program @ ("cbmc" | "jbmc") => {
            let words = with(&["--trace", "--json-ui"], &["--xml-ui"]);
            let mut covering =
                with(&["--json-ui"], &[&NOT_FOR_COVERAGE[..], &["--xml-ui"]].concat());
            covering.extend(["--cover", "location"].map(str::to_owned));
            let coverage =
                Job { words: covering, stdout: "coverage.json", stderr: Some(COVERAGE_STDERR) };
            (
                Job { words, stdout: "result.json", stderr: Some(STDERR) },
                (program == "cbmc").then_some(coverage),
            )
        }
        "esbmc" => log(with(&["--show-stacktrace"], &[]), "esbmc.log"),
        _ => log(command.to_vec(), "output.log"),
    }
}

fn hashes_of_files(words: &[String]) -> BTreeMap<String, String> {
    let files = words.iter().filter(|word| Path::new(word).is_file());
    files
        .filter_map(|file| Some((file.clone(), hex::encode(Sha256::digest(fs::read(file).ok()?)))))
        .collect()
}

/// Only a folder that an earlier run made is emptied, so a wrong name costs no files.
fn empty(folder: &Path) -> Result<()> {
    let name = folder.display();
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        ensure!(
            folder.join(record::FILE_NAME).is_file(),
            "{name} has files that `proofwatch run` did not write; remove it, or pass another --task or --results"
        );
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot empty {name}; check its permissions"))?;
    }
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make {name}; check --results and its permissions"))
}

impl Job {
    fn run(
        &self,
        folder: &Path,
        limit: Option<Duration>,
    ) -> Result<(Ending, wait4::ResourceUsage)> {
        let create = |name: &str| {
            File::create(folder.join(name))
                .with_context(|| format!("cannot write to {}", folder.display()))
        };
        let stdout = create(self.stdout)?;
        let stderr = self.stderr.map_or_else(|| Ok(stdout.try_clone()?), create)?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        // A solver that it starts must end with it. Without a limit, an interrupt must reach both.
        #[cfg(unix)]
        if limit.is_some() {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = command.spawn().with_context(|| {
            format!("cannot start {}; check that it is installed and on the PATH", self.words[0])
        })?;
        let start = Instant::now();
        while limit.is_none_or(|limit| start.elapsed() < limit) {
            if let Some(end) = child.try_wait4()? {
                return Ok((end.status.code().map_or(Ending::Killed, Ending::Exited), end.rusage));
            }
            std::thread::sleep(POLL);
        }
        stop(&mut child)?;
        Ok((Ending::TimedOut, child.wait4()?.rusage))
    }
}

#[cfg(unix)]
fn stop(child: &mut Child) -> std::io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

#[cfg(not(unix))]
fn stop(child: &mut Child) -> std::io::Result<()> {
    child.kill()
}
