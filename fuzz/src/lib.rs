//! What the fuzz targets run. proofwatch has no public API, so its modules are compiled in here.
#![allow(dead_code, unused_imports, reason = "only a part of each module is fuzzed")]

#[path = "../../src/group/mod.rs"]
mod group;
#[path = "../../src/locate/mod.rs"]
mod locate;
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/gather/options.rs"]
mod options;
#[path = "../../src/read/mod.rs"]
mod read;
#[path = "../../src/source/mod.rs"]
mod source;
#[path = "../../src/store/mod.rs"]
mod store;

use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::locate::{CompiledCriteria, locate};
use crate::model::output::{Header, VerifierOutput};
use crate::model::trace::{Step, Trace};
use crate::options::ReadOptions;
use crate::read::{Document, InputFile, Limits, Log, TaskDefinition};
use crate::source::SourceTree;

impl ReadOptions {
    fn of(root: &Path) -> Self {
        Self {
            tree: SourceTree::open(root).unwrap(),
            criteria: CompiledCriteria::new(Default::default()).unwrap(),
            limits: Limits { file_megabytes: 1, archive_megabytes: 4, ..Limits::default() },
            property: Default::default(),
        }
    }

    fn locate(&self, witness: &VerifierOutput<'_>) {
        let located = locate(witness, self.task("", &[], witness.header.specification.clone()));
        located.traces().for_each(|trace| drop(trace.finding()));
    }
}

static SCRATCH: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
static FIXTURES: LazyLock<ReadOptions> = LazyLock::new(|| {
    ReadOptions::of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/inputs"))
});

/// Reads a file as `check` does, and locates its traces in the fixtures' sources.
pub fn input(name: &str, bytes: &[u8]) {
    read(name, bytes, |witness| FIXTURES.locate(witness));
}

fn read(name: &str, bytes: &[u8], mut visit: impl FnMut(&VerifierOutput<'_>)) {
    let path = SCRATCH.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let _ = InputFile::new(&path).for_each_entry(&FIXTURES.limits, &mut |entry| {
        let _ = read::read(entry, &FIXTURES.tree, &FIXTURES.limits, |document| {
            if let Document::Outputs(outputs) = document {
                outputs.iter().for_each(&mut visit);
            }
            Ok(())
        });
    });
}

/// As a results file, a task definition and a log.
pub fn benchexec(bytes: &[u8]) {
    input("ci.results.xml", bytes);
    let text = model::text::decode(bytes);
    let _ = TaskDefinition::read(&text, &FIXTURES.limits);
    Log::read(&text);
}

/// As the program of a trace that passes every line.
pub fn c_source(bytes: &[u8]) {
    std::fs::write(SCRATCH.path().join("program.c"), bytes).unwrap();
    let lines = 1..=bytes.split(|byte| *byte == b'\n').count() as u32;
    let steps = lines.map(|line| Step { line: Some(line), ..Step::default() }).collect();
    ReadOptions::of(SCRATCH.path()).locate(&VerifierOutput {
        header: Header { program_file: Some("program.c".to_owned()), ..Header::default() },
        traces: vec![Trace { steps, ..Trace::default() }],
        ..VerifierOutput::default()
    });
}
