//! The files of a task whose outputs do not name them all.

use std::sync::Arc;

use crate::model::code::Role;
use crate::source::c::includes::likely_headers;
use crate::source::scope::Evidence;
use crate::source::{FunctionId, Program, SourceTree, Target};

/// Each round follows one more `#include` or one more call.
const MAX_ROUNDS: usize = 6;

pub fn program(evidence: &mut Evidence, tree: &SourceTree) -> Arc<Program> {
    if let Some(files) = evidence.compiled.as_ref().and_then(|compiled| compiled.files.as_ref()) {
        evidence.files = files.keys().chain(evidence.lines.keys()).cloned().collect();
        evidence.build.has_all_files = true;
        return Arc::new(tree.program_of_exactly(&evidence.files));
    }
    let mut program = tree.program(evidence.files.clone());
    for _ in 0..MAX_ROUNDS {
        let mut missing = likely_headers(&program, &evidence.build.include_folders, tree);
        // Coverage names every file that has code, and a list of checks only those that have checks.
        if evidence.lists_checks && !evidence.premises.has_coverage {
            missing.extend(files_called_by_proof(&program, evidence, tree));
        }
        let known = evidence.files.len();
        evidence.files.extend(missing.into_iter().filter(|path| tree.file(path).is_some()));
        if evidence.files.len() == known {
            break;
        }
        program = tree.program(evidence.files.clone());
    }
    program
}

fn files_called_by_proof(program: &Program, evidence: &Evidence, tree: &SourceTree) -> Vec<String> {
    let files = evidence.files.iter().filter_map(|path| program.file_index(path));
    let running = program.callable_from(files.flat_map(|file| program.entries(file)).collect());
    let is_proof_code = |id: &FunctionId| program.code(*id).role > Role::Product;
    let calls = running.into_iter().filter(is_proof_code).flat_map(|id| program.calls_of(id));
    let undefined = calls.filter(|call| {
        call.target == Target::External && !evidence.premises.stubs.contains(&call.name)
    });
    // Another proof's folder may define the name too, so only a name with one definition counts.
    let definer = |name: &str| match tree.files_defining(name) {
        [only] => Some(only.clone()),
        _ => tree.file_defining(name).cloned(),
    };
    undefined.filter_map(|call| definer(&call.name)).collect()
}
