//! A verifier's ordinary log, as BenchExec keeps it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::vvt;
use crate::model::finding::LoggedSite;
use crate::model::output::VerifierOutput;
use crate::model::text::{log_tail, pattern};

/// CBMC lists its checks under a heading such as `src/buf.c function buf_resize`.
static CBMC_HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S.*) function \S+$"));
static VIOLATION: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // CBMC's list of checks.
        r"^\[\S+\] (?:file (?<file>.+?) )?line (?<line>\d+) .*: FAILURE$",
        // CBMC's and ESBMC's counterexamples, on the line after `Violated property:`.
        r"^(?:Violated property:|.*assertion failure)\s+file (?<file>.+?) (?:function \S+ )?line (?<line>\d+)",
        // CPAchecker.
        r"^Verification result: FALSE\..*? in line (?<line>\d+)",
        // Ultimate.
        r"CounterExampleResult \[Line: (?<line>\d+)\]",
    ]
    .map(pattern)
});

pub struct Log {
    /// The file and line of each violation that the log names.
    pub violations: BTreeSet<LoggedSite>,
    pub tail: String,
}

impl Log {
    pub fn read(text: &str) -> Self {
        let output = output(text);
        Self { violations: violations(output), tail: log_tail(output) }
    }

    /// What VVT said in it, if anything.
    pub fn vvt_result(text: &str) -> Option<VerifierOutput<'_>> {
        Some(output(text)).filter(|output| vvt::recognizes("", output)).map(vvt::read)
    }
}

/// BenchExec puts the command line and a row of dashes first.
pub fn output(text: &str) -> &str {
    text.split_once(&"-".repeat(80)).map_or(text, |parts| parts.1)
}

fn violations(output: &str) -> BTreeSet<LoggedSite> {
    let output = output.replace("\r\n", "\n").replace("Violated property:\n", "Violated property:");
    let mut heading = None;
    let mut found = BTreeSet::new();
    for line in output.lines() {
        if let Some(parts) = VIOLATION.iter().find_map(|pattern| pattern.captures(line)) {
            let file = parts.name("file").map(|file| file.as_str()).or(heading);
            let site = |line| LoggedSite { file: file.map(str::to_owned), line };
            found.extend(parts["line"].parse().ok().map(site));
        } else if let Some(parts) = CBMC_HEADING.captures(line) {
            heading = parts.get(1).map(|file| file.as_str());
        }
    }
    found
}
