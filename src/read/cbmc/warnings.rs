//! What CBMC says about the limits of its own verdict, in a result or on its standard error.

use crate::model::output::{Premises, SideOutput};
use crate::model::text::shorten;

const MAX_WARNING_CHARS: usize = 120;

pub fn note(message: &str, premises: &mut Premises) {
    let line = message.lines().next().unwrap_or_default();
    premises.cuts_paths |= message.contains("WARNING: Use --unwinding-assertions")
        || message.contains("WARNING: Depth-bounded analysis");
    if let Some((_, function)) = line.split_once("no body for function ") {
        let function = function.trim().trim_matches('\'');
        // Such a function is meant to give any value.
        premises.stubs.extend((!function.contains("nondet")).then(|| function.to_owned()));
    } else if let Some((_, ignored)) = line.split_once("warning: ignoring ") {
        let warning = format!("ignoring {}", shorten(ignored.trim(), MAX_WARNING_CHARS));
        premises.warnings.insert(warning);
    }
}

/// The starter kit and `proofwatch run` keep standard error beside the result, under these names.
pub fn is_standard_error(name: &str) -> bool {
    matches!(name, "result-err-log.txt" | "stderr.txt")
}

pub fn read(text: &str) -> SideOutput {
    let mut side = SideOutput::default();
    text.lines().for_each(|line| note(line, &mut side.premises));
    side
}
