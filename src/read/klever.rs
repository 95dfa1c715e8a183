//! Klever verifies one file that CIL has made of a module, and its witnesses name the lines that
//! this file's `#line` directives give.

use rustc_hash::FxHashMap;

use super::origin::Origin;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::source::c::tokens;

/// Moves the steps in files that the sources lack to the lines of the program that they came from.
pub fn through_line_directives<'a>(
    mut witness: VerifierOutput<'a>,
    origin: Origin<'_>,
) -> VerifierOutput<'a> {
    let program =
        witness.header.program_file.as_ref().and_then(|file| origin.tree.file(&origin.find(file)?));
    let Some(program) =
        program.filter(|it| !witness.header.lines_are_mapped && it.has_line_directives())
    else {
        return witness;
    };
    let is_missing: Vec<bool> =
        witness.files.iter().map(|file| origin.find(file).is_none()).collect();
    if !is_missing.contains(&true) {
        return witness;
    }
    let mut lines: FxHashMap<(&str, u32), Vec<u32>> = FxHashMap::default();
    for line in (1..=program.line_count())
        .filter(|it| program.line(*it).is_some_and(|it| !it.is_empty() && !it.starts_with('#')))
    {
        if let Some((Some(file), original)) = program.original_position(line) {
            lines.entry((paths::file_name(file), original)).or_default().push(line);
        }
    }
    for step in witness.traces.iter_mut().flat_map(|trace| &mut trace.steps) {
        let Some((file, line)) = step.file.filter(|it| is_missing[*it as usize]).zip(step.line)
        else {
            continue;
        };
        let Some(candidates) = lines.get(&(paths::file_name(&witness.files[file as usize]), line))
        else {
            continue;
        };
        // CIL makes several statements of one line.
        let quoted = step
            .text
            .as_deref()
            .map(|it| tokens::normalize(it.trim_matches(['[', ']'])))
            .or(step.enters.as_deref().map(str::to_owned));
        let reads_so = |line: &&u32| {
            quoted.as_ref().is_some_and(|it| {
                tokens::normalize(program.line(**line).unwrap_or_default()).contains(it)
            })
        };
        (step.file, step.line) =
            (None, candidates.iter().find(reads_so).or(candidates.first()).copied());
    }
    witness
}
