//! What makes a run's result less exact.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::warning::{self as model, Topic, Warnings};
use crate::store::convert::same_variants;
use crate::store::{Convert, is_default};

/// One thing that makes the result less exact, however many files or tasks it holds for.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// A warning that was migrated from version 1 or 2 has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<WarningKind>,
    /// Our own words: what happened, and what to do.
    pub message: String,
    /// The files or tasks, sorted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subjects: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    OtherCriteria,
    NoTaskInCommon,
    ResultWithoutSource,
    NoVerdict,
    NotSeenAsAffected,
    MayBeRenamed,
    BenchmarkInterrupted,
    OnlyInOldRun,
    NoTaskFiles,
    BadDefinition,
    ResultsDisagree,
    StrayCoverage,
    OutdatedMutants,
    DamagedLogs,
    NamesakeResults,
    MayBeUnsound,
    NoLogs,
    OnlyEsbmcWitnesses,
    NoPathToViolation,
    OnlyKaniSarif,
    UnnamedHarness,
    NoScript,
    UnknownEntry,
    SourceMissing,
    SourceStale,
    SourceNotParsed,
}

impl Convert<Warnings> for Vec<Warning> {
    fn convert(&self) -> Warnings {
        let mut warnings = Warnings::default();
        for Warning { kind, message, subjects } in self {
            let topic = kind.convert().map_or_else(|| Topic::Worded(message.clone()), Topic::Known);
            warnings.extend([(topic, subjects.clone())]);
        }
        warnings
    }
}

impl Convert<Vec<Warning>> for Warnings {
    fn convert(&self) -> Vec<Warning> {
        let stored = self.iter().map(|warning| Warning {
            kind: warning.kind.convert(),
            message: warning.message.to_owned(),
            subjects: warning.subjects,
        });
        stored.collect()
    }
}

same_variants!(
    WarningKind,
    model::WarningKind {
        OtherCriteria,
        NoTaskInCommon,
        ResultWithoutSource,
        NoVerdict,
        NotSeenAsAffected,
        MayBeRenamed,
        BenchmarkInterrupted,
        OnlyInOldRun,
        NoTaskFiles,
        BadDefinition,
        ResultsDisagree,
        StrayCoverage,
        OutdatedMutants,
        DamagedLogs,
        NamesakeResults,
        MayBeUnsound,
        NoLogs,
        OnlyEsbmcWitnesses,
        NoPathToViolation,
        OnlyKaniSarif,
        UnnamedHarness,
        NoScript,
        UnknownEntry,
        SourceMissing,
        SourceStale,
        SourceNotParsed
    }
);
