//! What VVT prints. Its steps are states of the encoded program, and have no source positions.

use super::is_prose;
use crate::model::output::{Header, VerifierOutput};
use crate::model::property::Property;
use crate::model::task::{CUT_SHORT, Verdict};
use crate::model::text::SharedText;
use crate::model::trace::{Calls, Step, Trace};

const BUG: &str = "Bug found:";
const PROOFS: [&str; 2] = ["No bug found.", "No bug found (Complete)"];
const BOUND_REACHED: &str = "No bug found (Incomplete)";
const TIMEOUT: &str = "Timeout";

pub fn recognizes(name: &str, start: &str) -> bool {
    let mut lines = start.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let first = lines.clone().next().unwrap_or_default();
    let is_verdict = |line| line == BUG || line == BOUND_REACHED || PROOFS.contains(&line);
    !is_prose(name)
        && (first == "Level 0" || first == TIMEOUT && name.contains("vvt") || lines.any(is_verdict))
}

/// The competition's script runs `vvt-verify` and `vvt-bmc` on one output, so both may speak.
pub fn read(text: &str) -> VerifierOutput<'_> {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let steps = announced_steps(&lines).or_else(|| unannounced_steps(&lines));
    let (verdict, status) = if steps.is_some() {
        (Verdict::False, None)
    } else if PROOFS.iter().any(|proof| lines.contains(proof)) {
        (Verdict::True, None)
    } else if lines.contains(&BOUND_REACHED) {
        (Verdict::Unknown, Some("bound too small: no bug found, but the search is incomplete"))
    } else {
        (Verdict::Unknown, Some(if lines.contains(&TIMEOUT) { "TIMEOUT" } else { CUT_SHORT }))
    };
    let step = |text| Step { text: Some(SharedText::from(text)), ..Step::default() };
    let trace = |lines: Vec<_>| Trace {
        steps: lines.into_iter().map(step).collect(),
        calls: Calls::None,
        ..Trace::default()
    };
    VerifierOutput {
        header: Header {
            producer: Some("VVT".to_owned()),
            specification: Property::UnreachCall,
            is_named_by_file: true,
            ..Header::default()
        },
        verdict,
        status: status.map(str::to_owned),
        traces: steps.map(trace).into_iter().collect(),
        ..VerifierOutput::default()
    }
}

fn announced_steps<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let start = lines.iter().position(|line| *line == BUG)? + 1;
    Some(lines[start..].iter().copied().filter(|line| !is_chatter(line)).collect())
}

/// After its last level, `vvt-bmc` prints a state and an input for each step, and no heading.
fn unannounced_steps<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let start = lines.iter().rposition(|line| is_level(line))? + 1;
    let steps: Vec<&str> =
        lines[start..].iter().copied().take_while(|line| !is_chatter(line)).collect();
    let is_dump = |line: &&str| line.contains(['[', '(', '{', '=']);
    (steps.len() >= 2 && steps.iter().all(is_dump)).then_some(steps)
}

fn is_level(line: &str) -> bool {
    line.strip_prefix("Level ").is_some_and(|number| number.parse::<u64>().is_ok())
}

fn is_chatter(line: &str) -> bool {
    is_level(line)
        || line == TIMEOUT
        || line.starts_with("No bug found")
        || line.starts_with("vvt-")
}
