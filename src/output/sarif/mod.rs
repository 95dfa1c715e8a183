//! SARIF 2.1.0 in two flavours: everything, and what GitHub's code scanning should see.

mod flow;
mod result;
mod rule;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result};
use clap::ValueEnum;
use flate2::Compression;
use flate2::write::GzEncoder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use serde_sarif::sarif::{
    self, Invocation, Notification, Run, RunAutomationDetails, Sarif, Tool, ToolComponent,
};

use self::result::Results;
use super::questions::{self, QuestionKind};
use super::{Report, text};
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::state::State;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects an upload with more results, or more bytes after gzip.
const MAX_RESULTS: usize = 25_000;
const MAX_GZIPPED_BYTES: usize = 10_000_000;
const MAX_QUESTIONS: usize = 1000;
/// GitHub rejects none for its length, but GitLab drops a result with a longer message.
const MAX_MESSAGE_CHARS: usize = 2000;

/// What GitHub recognizes an alert by.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AlertIdentity {
    /// GitHub's own hash of the line and the text after it
    #[default]
    LineHash,
    /// The finding's id, which outlasts edits near the line; upload-sarif logs a warning for each
    Fingerprint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavour {
    Everything,
    Upload,
    UploadWithoutFlows,
}

pub fn everything(report: &Report) -> Result<Vec<u8>> {
    let mut all: Vec<_> = report.diff.findings().collect();
    all.sort_by_key(|(_, finding)| !finding.is_confirmed());
    log(report, &all, Flavour::Everything, 0)
}

/// GitHub closes what is left out and opens whatever is in, so this has just the open findings.
pub fn for_upload(report: &Report) -> Result<Vec<u8>> {
    let mut open: Vec<_> = report
        .diff
        .findings()
        .filter(|(_, finding)| !finding.state.is_absent() && !finding.is_hidden())
        .collect();
    let total = open.len();
    open.sort_by_key(|(_, finding)| (!finding.is_confirmed(), finding.state != State::New));
    open.truncate(MAX_RESULTS);
    let mut flavour = Flavour::Upload;
    loop {
        let bytes = log(report, &open, flavour, total - open.len())?;
        if fits_gzipped(&bytes)? {
            return Ok(bytes);
        } else if flavour == Flavour::UploadWithoutFlows {
            open.truncate(open.len() * 3 / 4);
        }
        flavour = Flavour::UploadWithoutFlows;
    }
}

fn fits_gzipped(bytes: &[u8]) -> Result<bool> {
    if bytes.len() < MAX_GZIPPED_BYTES {
        return Ok(true);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len() < MAX_GZIPPED_BYTES)
}

fn log(
    report: &Report,
    findings: &[(&TaskChange, &FindingChange)],
    flavour: Flavour,
    left_out: usize,
) -> Result<Vec<u8>> {
    let proofs: Vec<_> =
        if flavour == Flavour::Everything { report.diff.proofs().collect() } else { Vec::new() };
    let properties = findings
        .iter()
        .map(|listed| &listed.1.property)
        .chain(proofs.iter().map(|listed| &listed.0.key.property));
    let properties: Vec<_> = properties.collect::<BTreeSet<_>>().into_iter().collect();
    let results = Results {
        properties: &properties,
        flavour,
        identity: report.presentation.alert_identity,
        output_link: &report.presentation.output_link,
    };
    let mut questions = questions::all(&report.diff, str::to_owned);
    if flavour != Flavour::Everything {
        questions.truncate(MAX_QUESTIONS.min(MAX_RESULTS - findings.len()));
    }
    let topics: Vec<QuestionKind> = QuestionKind::ALL
        .into_iter()
        .filter(|topic| questions.iter().any(|question| question.topic == *topic))
        .collect();
    let rules = properties
        .iter()
        .map(|property| rule::of(property))
        .chain(topics.iter().copied().map(rule::of_topic));
    let driver = ToolComponent::builder()
        .name("proofwatch")
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .information_uri(env!("CARGO_PKG_REPOSITORY"))
        .rules(rules.collect::<Vec<_>>())
        .build();
    let run = Run::builder()
        .tool(Tool::builder().driver(driver).build())
        // GitHub takes the category from the part before the last slash.
        .automation_details(
            RunAutomationDetails::builder()
                .id(format!("proofwatch/{}/", report.presentation.category))
                .build(),
        )
        .invocations(vec![invocation(report, left_out)])
        .column_kind(json!("utf16CodeUnits"))
        .results(Vec::new())
        .build();
    let frame = Sarif::builder().schema(SCHEMA).version(json!("2.1.0")).runs(vec![run]).build();
    let of_findings = findings.iter().map(|(task, finding)| results.of_finding(task, finding));
    let of_proofs = proofs.iter().map(|(task, proof)| results.of_proof(task, proof));
    let of_questions = questions.iter().map(|question| results.of_question(question, &topics));
    spliced(&frame, of_findings.chain(of_proofs).chain(of_questions))
}

/// Writes the results into the frame one at a time: serde-sarif's types take kilobytes a step.
fn spliced(frame: &Sarif, results: impl Iterator<Item = sarif::Result>) -> Result<Vec<u8>> {
    const SLOT: &str = r#""results":["#;
    let frame = serde_json::to_string(frame)?;
    // Quotes inside strings are escaped, so only the real key can look like this.
    let slot = frame.find(SLOT).context("the SARIF frame has no place for results")?;
    let (head, tail) = frame.split_at(slot + SLOT.len());
    let mut bytes = head.as_bytes().to_vec();
    for (index, result) in results.enumerate() {
        bytes.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        serde_json::to_writer(&mut bytes, &result)?;
    }
    bytes.extend(tail.bytes().chain([b'\n']));
    Ok(bytes)
}

fn invocation(report: &Report, left_out: usize) -> Invocation {
    let notification = |level: &str, text: String| {
        Notification::builder().level(json!(level)).message(message(&text)).build()
    };
    let diff = &report.diff;
    let problems = diff
        .problems
        .iter()
        .map(|problem| notification("error", format!("{}: {}", problem.path, problem.message)));
    let warnings = diff.warnings.iter().map(|warning| {
        notification("warning", format!("{} {}", warning.message, warning.subjects.join(", ")))
    });
    let limit = (left_out > 0).then(|| notification("warning", format!("{left_out} findings are left out to keep GitHub's limits. results.sarif has them all.")));
    Invocation::builder()
        .execution_successful(diff.problems.is_empty())
        .tool_execution_notifications(
            problems.take(1000).chain(warnings).chain(limit).collect::<Vec<_>>(),
        )
        .build()
}

/// In SARIF `{0}` is a placeholder and `[text](1)` a link.
fn message(text: &str) -> sarif::Message {
    let mut escaped = String::new();
    let line = text::one_line(text).replace("](", "] (");
    for character in line.chars() {
        if escaped.len() > MAX_MESSAGE_CHARS {
            escaped.push('…');
            break;
        }
        escaped.extend(std::iter::repeat_n(
            character,
            if matches!(character, '{' | '}') { 2 } else { 1 },
        ));
    }
    sarif::Message::builder().text(escaped).build()
}
