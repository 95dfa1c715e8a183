//! Times `proofwatch check` beside a bare XML loop, and shows how it grows on each axis.

#![allow(clippy::print_stdout, reason = "the figures are its output")]

mod affected;
mod axes;
mod formats;
mod graphml;
mod kernel;
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Parser;

use self::measure::{Usage, best_of, check, input_bytes, measure, this_program};

#[derive(Parser)]
struct Arguments {
    /// Which parts to run: kernel, small, affected, yaml, cbmc-json or an axis [default: all]
    parts: Vec<String>,
    /// Two checkouts with results/ in them, baseline first, in place of the generated kernel
    #[arg(long, num_args = 2, value_name = "DIR")]
    checkouts: Vec<PathBuf>,
    /// A checkout of CV, to time its filter on a sample of the kernel workload
    #[arg(long, value_name = "DIR")]
    cv: Option<PathBuf>,
    /// The binary to time
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_proofwatch"))]
    binary: PathBuf,
    /// Run the bare loop. It gets a process of its own, so that it is measured as the check is
    #[arg(long, hide = true)]
    bare_loop: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.bare_loop {
        return measure::bare_loop(folder);
    }
    let names = || {
        ["kernel", "small", "affected"]
            .into_iter()
            .chain(formats::ALL.map(|format| format.0))
            .chain(axes::ALL.map(|axis| axis.name))
    };
    for part in &arguments.parts {
        anyhow::ensure!(
            names().any(|name| name == part),
            "no part `{part}`; choose from {:?}",
            names().collect::<Vec<_>>()
        );
    }
    let wants = |part: &str| {
        arguments.parts.is_empty() || arguments.parts.iter().any(|wanted| wanted == part)
    };
    let binary = arguments.binary.canonicalize()?;
    println!("{:<32}{:>10}{:>10}{:>10}", "", "CPU s", "wall s", "peak MiB");
    if wants("kernel") {
        kernel_run(&binary, &arguments)?;
    }
    if wants("small") {
        let (demo, out) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/demo"), scratch()?);
        let baseline = demo.join("baseline.json");
        let usage =
            best_of(20, || check(&binary, &demo.join("head"), Some(&baseline), out.path()))?;
        println!("{:<32}{usage}", "a small pull request");
    }
    if wants("affected") {
        let usage = affected::run(&binary, scratch()?.path())?;
        println!("{:<32}{usage}", format!("affected, of {} proofs", affected::PROOFS));
    }
    for (name, write) in formats::ALL.into_iter().filter(|format| wants(format.0)) {
        let folder = scratch()?;
        write(folder.path())?;
        let usage = against_baseline(&binary, folder.path(), || Ok(()))?;
        let megabytes = input_bytes(&folder.path().join("results"))? as f64 / 1e6;
        println!("{name:<32}{usage}  {:.0} MB per CPU second", megabytes / usage.cpu);
    }
    for axis in axes::ALL.into_iter().filter(|axis| wants(axis.name)) {
        let run = |size: usize| {
            let folder = scratch()?;
            (axis.write)(folder.path(), size, 0)?;
            let change =
                || if axis.changes { (axis.write)(folder.path(), size, 1) } else { Ok(()) };
            let usage = against_baseline(&binary, folder.path(), change)?;
            anyhow::Ok((usage, folder.path().join("out/snapshot.json").metadata()?.len()))
        };
        let ((usual, _), (large, bytes)) = (run(axis.large / 10)?, run(axis.large)?);
        let label = format!("{} {}", axis.large, axis.name);
        println!(
            "{label:<32}{large}  {:.1} times the CPU of a tenth; snapshot {:.1} MB",
            large.cpu / usual.cpu,
            bytes as f64 / 1e6
        );
    }
    Ok(())
}

fn scratch() -> Result<tempfile::TempDir> {
    Ok(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?)
}

fn against_baseline(
    binary: &Path,
    checkout: &Path,
    change: impl Fn() -> Result<()>,
) -> Result<Usage> {
    let (baseline, out) = (checkout.join("baseline"), checkout.join("out"));
    check(binary, checkout, None, &baseline)?;
    change()?;
    best_of(2, || check(binary, checkout, Some(&baseline), &out))
}

fn kernel_run(binary: &Path, arguments: &Arguments) -> Result<()> {
    let folder = scratch()?;
    let (baseline, out) = (folder.path().join("baseline"), folder.path().join("out"));
    let generated = folder.path().join("checkout");
    let version = |number: usize| match arguments.checkouts.get(number) {
        Some(checkout) => Ok(checkout.clone()),
        None => kernel::write(&generated, number).map(|()| generated.clone()),
    };
    check(binary, &version(0)?, None, &baseline)?;
    let head = version(1)?;
    let bare =
        best_of(3, || measure(this_program()?.arg("--bare-loop").arg(head.join("results"))))?;
    let full = best_of(3, || check(binary, &head, Some(&baseline), &out))?;
    println!(
        "{:<32}{bare}  {:.1} GB",
        "bare quick-xml loop",
        input_bytes(&head.join("results"))? as f64 / 1e9
    );
    println!(
        "{:<32}{full}  {:.2} times the loop's CPU; wall is {:.2} of CPU; snapshot {:.1} MB",
        "check with a baseline",
        full.cpu / bare.cpu,
        full.wall / full.cpu,
        out.join("snapshot.json").metadata()?.len() as f64 / 1e6,
    );
    arguments.cv.as_deref().map_or(Ok(()), |cv| time_cv(cv, &head))
}

/// CV's filter writes and deletes files beside the witnesses, so it gets a copy of one task.
fn time_cv(cv: &Path, checkout: &Path) -> Result<()> {
    let (copy, files) = (scratch()?, measure::files(&checkout.join("results"))?);
    let task: Vec<_> =
        files.iter().filter(|file| file.parent() == files[0].parent()).take(200).collect();
    for (number, file) in task.iter().enumerate() {
        std::fs::copy(file, copy.path().join(format!("witness.{number}.graphml")))?;
    }
    let mut filter = Command::new("python3");
    filter.current_dir(checkout).arg(cv.canonicalize()?.join("scripts/filter.py"));
    let usage = measure(filter.arg("--directory").arg(copy.path()))?;
    let label = format!("CV's filter, {} traces", task.len());
    println!("{label:<32}{usage}  {:.1} ms of CPU a trace", 1e3 * usage.cpu / task.len() as f64);
    Ok(())
}
