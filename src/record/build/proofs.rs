//! From the calls of a build to its tasks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::call::{Kind, ToolCall};
use super::naming;
use crate::model::command::{Tool, is_source};
use crate::model::{options, paths};
use crate::record::cbmc::{self, CbmcCommand};
use crate::record::checkout::Checkout;
use crate::record::folder::TaskFolder;
use crate::record::{OUTPUT_LOG, RecordOptions, STDERR};
use crate::store::record::{Ending, Record};

/// A run of our own may take this long, or a multiple of the build's run if that is longer.
const MIN_TIME: Duration = Duration::from_secs(60);
const TIME_FACTOR: f64 = 5.0;

/// One task of a build.
pub struct RecordedProof {
    pub name: String,
    /// There are several if the proof is split by `--property`.
    parts: Vec<ToolCall>,
    /// The build's own run for coverage.
    coverage: Option<(PathBuf, &'static str)>,
}

/// The tasks that `calls` add up to, sorted by name. A failed step is left out if its proof ran
/// later on, or if it is not known to belong to a proof.
pub fn of_calls(calls: Vec<ToolCall>) -> Vec<RecordedProof> {
    let (covering, calls): (Vec<ToolCall>, _) =
        calls.into_iter().partition(|call| call.kind == Kind::Coverage);
    let mut by_name: BTreeMap<String, Vec<RecordedProof>> = BTreeMap::new();
    for call in calls {
        let Some(name) = call.name.clone() else { continue };
        let namesakes = by_name.entry(name.clone()).or_default();
        let is_repeated = |proof: &RecordedProof| traits(proof.first()) == traits(&call);
        // The step that failed was for this very program, if it had the same definitions.
        namesakes.retain(|proof| {
            proof.first().kind != Kind::FailedStep
                || definitions(&proof.first().record) != definitions(&call.record)
        });
        match namesakes.iter_mut().find(|proof| is_repeated(proof)) {
            Some(proof) => proof.add(call),
            None => namesakes.push(RecordedProof { name, parts: vec![call], coverage: None }),
        }
    }
    let mut proofs = Vec::new();
    for (name, mut namesakes) in by_name {
        let traits: Vec<_> = namesakes.iter().map(|proof| traits(proof.first())).collect();
        for (proof, name) in namesakes.iter_mut().zip(naming::told_apart(&name, &traits)) {
            proof.name = name;
        }
        proofs.append(&mut namesakes);
    }
    let by_program: BTreeMap<_, &ToolCall> =
        covering.iter().map(|call| (program(call), call)).collect();
    for proof in &mut proofs {
        let call = by_program.get(&program(proof.first()));
        proof.coverage = call.map(|call| (call.stdout(), call.extension()));
    }
    proofs
}

/// What may tell two proofs of one harness apart: their binaries, their options, their sources.
fn traits(call: &ToolCall) -> [Vec<String>; 3] {
    let stems = |files: &mut dyn Iterator<Item = &String>| {
        files.map(|file| paths::stem(file).to_owned()).collect()
    };
    let mut options = options_of(&call.record);
    options.retain(|option| !option.starts_with("--property "));
    let sources = &mut call.record.inputs.sources.keys().filter(|file| is_source(file));
    [stems(&mut call.binaries.iter()), options, stems(sources)]
}

fn options_of(record: &Record) -> Vec<String> {
    let arguments = record.steps().filter_map(|step| Tool::in_command(&step.command));
    arguments.flat_map(|(_, arguments)| options::bearing(arguments)).collect()
}

fn definitions(record: &Record) -> BTreeSet<String> {
    options_of(record).into_iter().filter(|option| option.starts_with("-D")).collect()
}

/// What a run for coverage must share with a proof: its files, its definitions and its bounds.
fn program(call: &ToolCall) -> (Vec<String>, BTreeSet<String>) {
    let step = &call.record.step;
    let files = step.command.iter().filter(|word| is_source(word) || call.binaries.contains(word));
    let shapes_program = |option: &String| {
        ["-D", "--function ", "--unwind ", "--unwindset ", "--depth "]
            .iter()
            .any(|start| option.starts_with(start))
    };
    (
        files.map(|file| paths::join(&step.folder, file)).collect(),
        options_of(&call.record).into_iter().filter(shapes_program).collect(),
    )
}

impl RecordedProof {
    /// A step that failed and that belongs to no one proof.
    pub fn of_failed_step(name: &str, call: ToolCall) -> Self {
        Self { name: name.to_owned(), parts: vec![call], coverage: None }
    }

    fn first(&self) -> &ToolCall {
        &self.parts[0]
    }

    pub fn is_failed_step(&self) -> bool {
        self.first().kind == Kind::FailedStep
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.parts.iter().map(|call| &call.record)
    }

    /// A later call for the same checks of the same sources replaces an earlier one. Of different
    /// sources, the earlier result is stale, and goes whatever its checks.
    fn add(&mut self, call: ToolCall) {
        let checks = |call: &ToolCall| {
            call.cbmc().values("--property").map(str::to_owned).collect::<Vec<_>>()
        };
        self.parts.retain(|part| {
            checks(part) != checks(&call)
                && part.record.inputs.sources == call.record.inputs.sources
        });
        self.parts.push(call);
    }

    /// Puts its files into `folder`. It makes what the build left out:
    /// coverage, and the traces of a failure.
    pub fn save_into(&self, folder: &TaskFolder, options: &RecordOptions) -> Result<()> {
        let first = self.first();
        let record = self.record();
        if first.kind != Kind::Proof {
            append(&first.stdout(), &folder.join(OUTPUT_LOG))?;
            append(&first.stderr(), &folder.join(OUTPUT_LOG))?;
            return Ok(());
        }
        let checkout = Checkout::open(&options.root)?;
        // CBMC compiles the sources that a command names, and they may have changed meanwhile.
        let can_repeat = !first.binaries.is_empty() || !super::has_changed(&record, &checkout);
        let time = options
            .timeout
            .unwrap_or(MIN_TIME.max(Duration::from_secs_f64(TIME_FACTOR * record.wall_seconds)));
        for call in &self.parts {
            let fuller = match call.record.ending {
                Ending::Exited(code @ (0 | 10))
                    if can_repeat && tells_too_little(call, options) =>
                {
                    call.repeat(&call.cbmc().for_result(), code, time)
                }
                _ => None,
            };
            let extension = if fuller.is_some() { "json" } else { call.extension() };
            append(&fuller.unwrap_or(call.stdout()), &folder.join(&format!("result.{extension}")))?;
            append(&call.stderr(), &folder.join(STDERR))?;
        }
        folder.remove_if_empty(STDERR);
        let wants_coverage =
            options.makes_coverage && can_repeat && cbmc::has_verdict(record.ending);
        let coverage = match &self.coverage {
            None if wants_coverage => {
                first.repeat(&first.cbmc().for_coverage(), 0, time).map(|file| (file, "json"))
            }
            of_build => of_build.clone(),
        };
        if let Some((file, extension)) = coverage {
            append(&file, &folder.join(&format!("coverage.{extension}")))?;
        }
        Ok(())
    }

    /// One record for all parts of the proof together.
    pub fn record(&self) -> Record {
        let mut whole = self.first().record.clone();
        for part in self.records().skip(1) {
            let checks = CbmcCommand(&part.step.command).values("--property");
            whole
                .step
                .command
                .extend(checks.flat_map(|check| ["--property".to_owned(), check.to_owned()]));
            if cbmc::has_verdict(whole.ending) && part.ending != Ending::Exited(0) {
                whole.ending = part.ending;
            }
            whole.wall_seconds += part.wall_seconds;
            whole.cpu_seconds += part.cpu_seconds;
            whole.memory_bytes = whole.memory_bytes.max(part.memory_bytes);
        }
        whole
    }
}

/// CBMC's XML and JSON always have traces. Its plain output has none unless it is asked to.
fn tells_too_little(call: &ToolCall, options: &RecordOptions) -> bool {
    let wants_trace = options.makes_traces && call.record.ending == Ending::Exited(10);
    call.cbmc().is_quiet()
        || wants_trace && call.extension() == "txt" && !call.cbmc().has("--trace")
}

/// A stream of which no copy was kept adds nothing.
fn append(source: &Path, target: &Path) -> io::Result<()> {
    let mut target = File::options().create(true).append(true).open(target)?;
    if fs::exists(source)? {
        io::copy(&mut File::open(source)?, &mut target)?;
    }
    Ok(())
}
