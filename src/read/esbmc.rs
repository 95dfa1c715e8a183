//! Where ESBMC's witnesses differ from what their format says.

use super::origin::Origin;
use crate::model::output::VerifierOutput;

/// ESBMC gives the value that an assignment makes on the assignment itself, even in YAML, and lists
/// the lines of its own library as if they were the program's.
pub fn mended<'a>(mut witness: VerifierOutput<'a>, origin: Origin<'_>) -> VerifierOutput<'a> {
    let header = &witness.header;
    if !header.producer.as_ref().is_some_and(|producer| producer.starts_with("ESBMC")) {
        return witness;
    }
    let program =
        header.program_file.as_ref().and_then(|file| origin.tree.file(&origin.find(file)?));
    let last_line = program.map_or(u32::MAX, |program| program.line_count());
    for trace in &mut witness.traces {
        let before_last = trace.steps.len().saturating_sub(1);
        for step in &mut trace.steps[..before_last] {
            step.assumes_before = false;
            step.line.take_if(|line| step.file.is_none() && *line > last_line);
        }
    }
    witness
}
