//! ESBMC's witnesses name only the last file of the command, whichever file a line is in. Their
//! specification comes from the options and not from the failure. And they list the lines of
//! ESBMC's own library as if they were the program's.

use crate::model::command::Tool;
use crate::model::output::{Detail, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::trace::{Step, Trace};
use crate::model::warning::WarningKind;
use crate::read::origin::Origin;

pub fn mended<'a>(mut witness: VerifierOutput<'a>, origin: Origin<'_>) -> VerifierOutput<'a> {
    let header = &witness.header;
    let program =
        header.program_file.as_ref().and_then(|file| origin.tree.file(&origin.find(file)?));
    let is_esbmc = header.producer.as_ref().is_some_and(|producer| producer.starts_with("ESBMC"));
    // Old versions name no producer. But a file with the right hash cannot be too short.
    let has_hash = || {
        program
            .as_ref()
            .zip(header.real_program_hash())
            .is_some_and(|(source, hash)| source.has_hash(hash))
    };
    if let Some(last_line) = program.as_ref().map(|source| source.line_count()) {
        let is_beyond = |step: &Step<'_>| step.file.is_none() && step.line > Some(last_line);
        if witness.traces.iter().flat_map(|trace| &trace.steps).any(is_beyond)
            && (is_esbmc || has_hash())
        {
            let steps = witness.traces.iter_mut().flat_map(|trace| &mut trace.steps);
            steps.filter(|step| is_beyond(step)).for_each(|step| step.line = None);
        }
    }
    if !is_esbmc {
        return witness;
    }
    let names_functions = witness
        .traces
        .iter()
        .flat_map(|trace| &trace.steps)
        .any(|step| step.file.is_some() && step.scope.is_some());
    let specification = witness.header.specification.clone();
    for trace in &mut witness.traces {
        // The value that an assignment makes is given on the assignment itself, even in YAML.
        trace.steps.iter_mut().rev().skip(1).for_each(|step| step.assumes_before = false);
        trace.steps.iter_mut().for_each(|step| move_to_its_file(step, &mut witness.files, origin));
        if trace.property == Property::Unknown {
            trace.property = violated(trace, &specification, &witness.files, origin);
        }
    }
    witness.header.is_named_by_file = true;
    witness.header.tool = Some(Tool::Esbmc);
    witness.detail = Some(if names_functions { Detail::Functions } else { Detail::Lines });
    witness
        .caveats
        .extend((witness.verdict == Verdict::False).then_some(WarningKind::OnlyEsbmcWitnesses));
    witness
}

/// Gives a step the file that has its function at its line.
fn move_to_its_file(step: &mut Step<'_>, files: &mut Vec<String>, origin: Origin<'_>) {
    let (Some(named), Some(function), Some(line)) = (step.file, &step.scope, step.line) else {
        return;
    };
    let Some(named) = origin.find(&files[named as usize]) else { return };
    let has_it = |path: &&String| {
        origin.tree.file(path).is_some_and(|source| source.function_name_at(line) == Some(function))
    };
    if has_it(&&named) {
        return;
    }
    let mut candidates: Vec<&String> =
        origin.tree.files_defining(function).iter().filter(has_it).collect();
    // Each harness has a `main`, and results are kept under the harness's name.
    let is_own =
        |path: &&String| origin.name.split(['/', '.']).any(|part| part == paths::stem(path));
    if candidates.iter().any(is_own) {
        candidates.retain(is_own);
    }
    match candidates[..] {
        [only] => {
            let known = files.iter().position(|file| file == only);
            step.file = Some(known.unwrap_or(files.len()) as u32);
            files.extend(known.is_none().then(|| only.clone()));
        }
        [] if origin
            .tree
            .file(&named)
            .is_some_and(|source| source.function_code(function).is_some()) => {}
        _ => step.line = None,
    }
}

/// `--memory-leak-check` gives the specification of leaks to every fault of memory.
fn violated(
    trace: &Trace<'_>,
    specification: &Property,
    files: &[String],
    origin: Origin<'_>,
) -> Property {
    let at_end_of_function = || {
        let site = trace.steps.last()?;
        let file = origin.tree.file(&origin.find(files.get(site.file? as usize)?)?)?;
        Some(file.line(site.line?)?.trim() == "}")
    };
    match specification {
        leak if leak.is_leak() && at_end_of_function() == Some(false) => Property::ValidMemsafety,
        other => other.clone(),
    }
}
