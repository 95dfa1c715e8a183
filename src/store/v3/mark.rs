//! Marks, as a snapshot records them.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::digest::sha256_of;
use crate::model::finding_name::SiteWords;
use crate::model::mark as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;
use crate::store::v1;

/// If two marks cover one finding, the one whose verdict comes first here wins.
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
    KnownUnknown,
    /// Of a task: its proof is no evidence that a bug is fixed
    UntrustedProof,
    /// Of a task: the change that adds this mark makes its proof weaker on purpose
    Weaker,
    /// Of a task: it is meant to fail, so its passing is the alarm
    MustFail,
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

same_variants!(MarkStatus, model::MarkStatus { Reported, Fixed, Rejected });
same_variants!(
    Standing,
    model::Standing { Applies, Disagrees, Expired, Stale, Unchecked, Fixed, NotFixed }
);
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

/// Changes when a mark is edited so that it may silence something else. A mark that version 1
/// could say keeps its digest.
pub fn digest(mark: &model::Mark) -> String {
    let (rest, words) = match &mark.scope {
        model::MarkScope::Pattern(pattern) => {
            (v1::mark::digest_of_pattern(mark, pattern), &pattern.words)
        }
        model::MarkScope::Named(name) => {
            let property = name.property.as_ref().map_or("", |property| property.name());
            let scope = sha256_of([&*name.task, property]);
            (v1::mark::digest(mark, &scope, &name.id), &name.words)
        }
    };
    if *words == SiteWords::default() {
        return rest;
    }
    let SiteWords { function, expression, statement, faults, through } = words;
    let place = [function, expression, statement].map(|text| text.as_deref().unwrap_or_default());
    let lists = [faults, through].map(|texts| sha256_of(texts.iter().map(String::as_str)));
    sha256_of([&*rest, place[0], place[1], place[2], &lists[0], &lists[1]])[..16].to_owned()
}
