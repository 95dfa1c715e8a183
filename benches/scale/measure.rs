//! What a process costs, and the yardstick.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use quick_xml::Reader;
use quick_xml::events::Event;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu: f64,
    pub wall: f64,
    peak_bytes: u64,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>10.3}{:>10.3}{:>10}", self.cpu, self.wall, self.peak_bytes >> 20)
    }
}

pub fn measure(command: &mut Command) -> Result<Usage> {
    // A child starts out with its parent's peak. Linux lets us forget ours; elsewhere this fails.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = Instant::now();
    let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
    Ok(Usage {
        cpu: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall: start.elapsed().as_secs_f64(),
        peak_bytes: ended.rusage.maxrss,
    })
}

/// Other work on the machine only ever adds time.
pub fn best_of(runs: usize, run: impl Fn() -> Result<Usage>) -> Result<Usage> {
    let all = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    all.into_iter().min_by(|a, b| a.wall.total_cmp(&b.wall)).context("no runs")
}

pub fn check(binary: &Path, checkout: &Path, baseline: Option<&Path>, out: &Path) -> Result<Usage> {
    let mut command = Command::new(binary);
    command.current_dir(checkout).args(["check", "results", "--source-root=.", "--fail-on=none"]);
    command.arg("--out").arg(out);
    if let Some(baseline) = baseline {
        command.arg("--baseline").arg(baseline);
    }
    measure(&mut command)
}

pub fn this_program() -> Result<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

/// One thread reads each file whole and looks at every event once.
pub fn bare_loop(folder: &Path) -> Result<()> {
    for file in files(folder)? {
        let bytes = std::fs::read(file)?;
        let mut reader = Reader::from_reader(&bytes[..]);
        while !matches!(std::hint::black_box(reader.read_event()?), Event::Eof) {}
    }
    Ok(())
}

pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

pub fn input_bytes(folder: &Path) -> Result<u64> {
    files(folder)?.iter().map(|file| Ok(file.metadata()?.len())).sum()
}
