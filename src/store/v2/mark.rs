//! Marks: two more verdicts for tasks, and a word whose description names the check.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use clap::ValueEnum;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Description;
use crate::model::digest::sha256_of;
use crate::model::mark as model;
use crate::model::mark_target::MarkTarget;
use crate::store::convert::{same_fields, same_variants};
use crate::store::v1::mark::Standing;
use crate::store::v1::{self, Criteria, MarkStatus, NameSet, TaskKey};
use crate::store::{Convert, is_default};

const WORD_PREFIX: &str = "v2.";

/// Of two that cover one finding, the first in this order wins.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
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
    #[value(alias = "known-timeout")]
    KnownUnknown,
    /// Of a task: its proof is no evidence that a bug is fixed
    UntrustedProof,
    /// Of a task: the change that adds this mark makes its proof weaker on purpose
    Weaker,
    /// Of a task: it is meant to fail, so its passing is the alarm
    MustFail,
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
    /// The last day on which it applies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires: Option<String>,
    /// Changes when the mark is edited so that it may silence something else.
    pub digest: String,
    pub standing: Standing,
    /// How many findings or tasks it covers.
    pub covers: usize,
    /// The baseline was made without it.
    pub added: bool,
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

/// JSON, compressed, in characters that no shell or file format gives a meaning.
pub fn encode(target: &MarkTarget) -> String {
    let word: Word = target.convert();
    let compress = || -> std::io::Result<Vec<u8>> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&serde_json::to_vec(&word)?)?;
        encoder.finish()
    };
    let bytes = compress().expect("plain data is written to memory");
    format!("{WORD_PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes))
}

pub fn decode(word: &str) -> Result<MarkTarget, &'static str> {
    let own = || v1::mark::unpack::<Word>(word.strip_prefix(WORD_PREFIX)?).map(|it| it.convert());
    own().or_else(|| v1::mark::decode(word)).ok_or(
        "the finding's description is cut short, changed or from a newer proofwatch; copy it again, whole",
    )
}

same_variants!(
    MarkVerdict,
    model::MarkVerdict {
        Bug,
        Accepted,
        FalseAlarm,
        KnownUnknown,
        UntrustedProof,
        Weaker,
        MustFail
    }
);
same_fields!(AppliedMark, model::AppliedMark { name, verdict, reason, status, link, tags });
same_fields!(
    MarkRecord,
    model::MarkRecord { says, scope, expires, digest, standing, covers, added }
);
same_fields!(
    Word,
    MarkTarget {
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

/// Version 1's digest, with the check that the mark names if it names one.
pub fn digest(mark: &model::Mark) -> String {
    let earlier = v1::mark::digest(mark);
    let model::MarkScope::Pattern(model::Pattern { check: Some(check), .. }) = &mark.scope else {
        return earlier;
    };
    let parts = [&*earlier, &check.function, check.expression.as_deref().unwrap_or_default()];
    sha256_of(parts.into_iter().chain(check.faults.iter().map(String::as_str)))[..16].to_owned()
}
