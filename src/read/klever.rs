//! Klever verifies one file that CIL has made of a module, and its witnesses name the lines that
//! this file's `#line` directives give.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::origin::Origin;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::trace::Step;
use crate::source::SourceFile;
use crate::source::c::tokens;

const PROGRAM: &str = "cil.i";

/// The program's lines, by the name of the file and the line that they came from.
type LinesByOrigin<'a> = BTreeMap<(&'a str, u32), Vec<u32>>;

pub fn mended<'a>(mut witness: VerifierOutput<'a>, origin: Origin<'_>) -> VerifierOutput<'a> {
    let program = witness.header.program_file.as_deref().unwrap_or_default();
    if paths::file_name(program) == PROGRAM && origin.find(program).is_none() {
        match renamed_program(&witness, origin) {
            Some(file) => witness.header.program_file = Some(file),
            None => witness.header.task = witness.files.iter().find_map(|file| module_in(file)),
        }
    }
    through_line_directives(witness, origin)
}

/// Every module's program has one name, so people save it as `led.i` beside `led.witness.graphml`.
fn renamed_program(witness: &VerifierOutput<'_>, origin: Origin<'_>) -> Option<String> {
    let stem = paths::file_name(origin.name).split('.').next()?;
    let file = origin.tree.file(&origin.find(&format!("{stem}.i"))?)?;
    witness
        .header
        .program_hash
        .as_ref()
        .is_none_or(|hash| file.has_hash(hash))
        .then(|| file.path.clone())
}

/// `drivers/led.ko` for a file in `/work/avtg/drivers/led.ko/generic:memory/`.
fn module_in(file: &str) -> Option<String> {
    let module = file.split_once(".ko/")?.0;
    let name = module.rsplit_once("vtg/").map_or(paths::file_name(module), |parts| parts.1);
    Some(format!("{name}.ko"))
}

/// Moves the steps in files that the sources lack to the lines of the program that they came from.
/// A witness's lines can drift from those of the directives, so its offsets count first.
fn through_line_directives<'a>(
    mut witness: VerifierOutput<'a>,
    origin: Origin<'_>,
) -> VerifierOutput<'a> {
    let program =
        witness.header.program_file.as_ref().and_then(|file| origin.tree.file(&origin.find(file)?));
    let Some(program) =
        program.filter(|file| !witness.header.lines_are_mapped && file.has_line_directives())
    else {
        return witness;
    };
    let is_missing: Vec<bool> =
        witness.files.iter().map(|file| origin.find(file).is_none()).collect();
    if !is_missing.contains(&true) {
        return witness;
    }
    let has_offsets =
        witness.header.program_hash.as_ref().is_some_and(|hash| program.has_hash(hash));
    let lines = lines_of(&program);
    // For each file, the latest line in the program, and how far the witness's count is ahead there.
    let mut latest: FxHashMap<&str, (u32, u32)> = FxHashMap::default();
    for step in witness.traces.iter_mut().flat_map(|trace| &mut trace.steps) {
        let Some((file, stated)) =
            step.file.filter(|file| is_missing[*file as usize]).zip(step.line)
        else {
            continue;
        };
        let file = paths::file_name(&witness.files[file as usize]);
        let (latest, drift) = latest.entry(file).or_default();
        if has_offsets && let Some(offset) = step.offset {
            *latest = program.line_at(offset as usize);
            *drift = stated.saturating_sub(
                program.original_position(*latest).map_or(stated, |(_, line)| line),
            );
        } else {
            let line = stated.saturating_sub(*drift);
            let mut nearest = lines.range((file, line.saturating_sub(*drift))..=(file, line));
            let Some(found) = nearest
                .next_back()
                .and_then(|(_, line)| quoted_line(step, line, *latest, &program))
            else {
                continue;
            };
            *latest = found;
        }
        (step.file, step.line) = (None, Some(*latest));
    }
    witness
}

fn lines_of(program: &SourceFile) -> LinesByOrigin<'_> {
    let has_code = |line: &u32| {
        program.line(*line).is_some_and(|text| {
            text.contains(char::is_alphanumeric) && !text.starts_with(['#', '/'])
        })
    };
    let mut lines = LinesByOrigin::new();
    for line in (1..=program.line_count()).filter(has_code) {
        if let Some((Some(file), original)) = program.original_position(line) {
            lines.entry((paths::file_name(file), original)).or_default().push(line);
        }
    }
    lines
}

/// CIL makes several statements of one line. Else the one that is nearest to the `latest` is meant.
fn quoted_line(
    step: &Step<'_>,
    candidates: &[u32],
    latest: u32,
    program: &SourceFile,
) -> Option<u32> {
    let text = step.text.as_deref().map(|text| tokens::normalize(text.trim_matches(['[', ']'])));
    let quoted = text.or(step.enters.as_deref().map(str::to_owned));
    let reads_so = |line: &&u32| {
        let text = tokens::normalize(program.line(**line).unwrap_or_default());
        quoted.as_ref().is_some_and(|quoted| text.contains(quoted))
    };
    candidates.iter().min_by_key(|line| (!reads_so(line), line.abs_diff(latest))).copied()
}
