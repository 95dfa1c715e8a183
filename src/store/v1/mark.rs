//! Marks: how a snapshot records them, the word that describes a marked finding, and the digest
//! that tells whether a mark was edited.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use clap::ValueEnum;
use flate2::read::ZlibDecoder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Criteria, Description, NameSet, TaskKey, fingerprint};
use crate::model::criteria::Comparison;
use crate::model::digest::sha256_of;
use crate::model::mark::{self as model, Glob, Mark};
use crate::model::mark_target::MarkTarget;
use crate::model::property::Property;
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

const WORD_PREFIX: &str = "v1.";
const MAX_WORD_BYTES: u64 = 16 << 20;

/// Of two that cover one finding, the first in this order wins.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MarkVerdict {
    /// A real bug: it stays an alert, but does not fail the gate
    Bug,
    /// Real, and lived with: hidden
    Accepted,
    /// The verifier is wrong: hidden
    FalseAlarm,
    /// Of a task: it is known to time out, or to give no verdict for another reason
    #[serde(alias = "known-timeout")]
    KnownUnknown,
    /// Of a task: its proof is no evidence that a bug is fixed
    UntrustedProof,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MarkStatus {
    Reported,
    Fixed,
    Rejected,
}

/// What a mark says, as a snapshot records it on each finding or task that it covers.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedMark {
    /// The mark's name in the marks file.
    pub name: String,
    #[serde(rename = "as")]
    pub verdict: MarkVerdict,
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Option<MarkStatus>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub link: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

/// What became of a mark in one run.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MarkRecord {
    #[serde(flatten)]
    pub says: AppliedMark,
    /// What it is meant to cover, in words.
    pub scope: String,
    /// Changes when the mark is edited so that it may silence something else.
    pub digest: String,
    pub standing: Standing,
    /// How many findings or tasks it covers.
    pub covers: usize,
    /// The baseline was made without it.
    pub added: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Applies,
    /// Another mark gives one of its findings another verdict.
    Disagrees,
    Expired,
    /// It matches nothing, although the run would have shown what it covers.
    Stale,
    /// It matches nothing, but its tasks did not run or gave no evidence.
    Unchecked,
    /// Its status is `fixed`, and the bug is gone. It waits for the bug to come back.
    Fixed,
    /// Its status is `fixed`, but the bug is there.
    NotFixed,
}

/// What a mark word holds.
#[derive(Serialize, Deserialize)]
struct Word {
    task: TaskKey,
    #[serde(default, skip_serializing_if = "is_default")]
    in_sources: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    inputs: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    criteria: Criteria,
    property: String,
    description: Description,
    #[serde(default, skip_serializing_if = "is_default")]
    lookalikes: Vec<Description>,
    #[serde(default, skip_serializing_if = "is_default")]
    rank: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    other_tasks: Option<NameSet>,
    #[serde(default, skip_serializing_if = "is_default")]
    declared: Option<NameSet>,
}

/// A word is JSON, compressed, in characters that no shell or file format gives a meaning.
pub fn decode(word: &str) -> Option<MarkTarget> {
    let bytes = URL_SAFE_NO_PAD.decode(word.strip_prefix(WORD_PREFIX)?).ok()?;
    let mut json = Vec::new();
    ZlibDecoder::new(&bytes[..]).take(MAX_WORD_BYTES).read_to_end(&mut json).ok()?;
    serde_json::from_slice::<Word>(&json).ok().map(|word| word.convert())
}

pub fn digest_of_finding(mark: &Mark, target: &MarkTarget) -> String {
    digest(mark, &target_text(target), &fingerprint::of_finding(&target.description, &target.task))
}

pub fn digest_of_pattern(mark: &Mark, pattern: &model::Pattern) -> String {
    digest(mark, &pattern_text(pattern), &comparison_number(pattern.comparison).to_string())
}

/// Changes when a mark is edited so that it may silence something else. The reason, status, link
/// and tags silence nothing, so they are left out.
pub fn digest(mark: &Mark, scope: &str, exact_scope: &str) -> String {
    let expires = mark.expires.map(|date| date.to_string()).unwrap_or_default();
    let parts = [&mark.says.name, mark.says.verdict.name(), scope, exact_scope, &expires];
    sha256_of(parts)[..16].to_owned()
}

/// The digest hashes this wording, so it stays whatever the outputs come to say.
fn target_text(target: &MarkTarget) -> String {
    let path = target.description.call_path();
    let mut text = fault_text(&target.property);
    text.extend(path.last().map(|function| format!(" in {function}")));
    if path.len() > 1 {
        text += &format!(", by {}", path.join(" > "));
    }
    format!("{text}, task {}", target.task.name)
}

fn fault_text(property: &Property) -> String {
    let text = match property.name() {
        "unreach-call" => "failed assertion",
        "unreach-label" => "reachable error label",
        "valid-deref" => "invalid memory access",
        "valid-free" => "invalid free",
        "valid-memtrack" | "valid-memcleanup" => "memory leak",
        "valid-memsafety" => "memory error",
        "no-overflow" => "integer overflow",
        "termination" => "non-termination",
        "no-data-race" => "data race",
        "no-deadlock" => "deadlock",
        "def-behavior" => "undefined behaviour",
        "no-runtime-exception" => "uncaught exception",
        "correct-annotations" => "violated annotation",
        "no-division-by-zero" => "division by zero",
        "cbmc-checks" => "failed check",
        "unknown" => "violation",
        other => return format!("violation of {other}"),
    };
    text.to_owned()
}

fn pattern_text(pattern: &model::Pattern) -> String {
    let texts = |globs: &[Glob]| globs.iter().map(ToString::to_string).collect::<Vec<_>>();
    let parts = [
        ("tasks", texts(&pattern.tasks), " or "),
        ("paths", texts(&pattern.paths), " or "),
        ("property", pattern.property.iter().map(ToString::to_string).collect(), ""),
        ("calls", texts(&pattern.calls), " > "),
        ("hints", texts(&pattern.hints), " > "),
    ];
    let given = parts.into_iter().filter(|(_, texts, _)| !texts.is_empty());
    let spelled = given.map(|(label, texts, joint)| format!("{label} {}", texts.join(joint)));
    spelled.collect::<Vec<_>>().join(", ")
}

fn comparison_number(comparison: Comparison) -> u8 {
    match comparison {
        Comparison::Equal => 0,
        Comparison::Include => 1,
        Comparison::IncludeWithError => 2,
        Comparison::PartialInclude => 3,
        Comparison::PartialIncludeOrdered => 4,
        Comparison::None => 5,
    }
}

same_variants!(
    MarkVerdict => model::MarkVerdict { Bug, Accepted, FalseAlarm, KnownUnknown, UntrustedProof }
);
same_variants!(MarkStatus, model::MarkStatus { Reported, Fixed, Rejected });
same_fields!(AppliedMark => model::AppliedMark { name, verdict, reason, status, link, tags });
impl Convert<model::MarkRecord> for MarkRecord {
    fn convert(&self) -> model::MarkRecord {
        model::MarkRecord {
            says: self.says.convert(),
            scope: self.scope.clone(),
            expires: None,
            digest: self.digest.clone(),
            standing: self.standing.convert(),
            covers: self.covers,
            added: self.added,
        }
    }
}

same_variants!(
    Standing,
    model::Standing { Applies, Disagrees, Expired, Stale, Unchecked, Fixed, NotFixed }
);
same_fields!(
    Word => MarkTarget {
        task,
        in_sources,
        inputs,
        criteria,
        property,
        description,
        lookalikes,
        rank,
        other_tasks,
        declared
    }
);
