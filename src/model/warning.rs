//! All that makes a result less exact, without making it wrong.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

/// The files or tasks that each warning holds for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warnings(BTreeMap<Topic, BTreeSet<String>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Known(WarningKind),
    /// A snapshot of version 1 or 2 has only a warning's words.
    Worded(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Serialize)]
pub struct Warning<'a> {
    #[serde(skip)]
    pub kind: Option<WarningKind>,
    pub message: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
}

impl Warnings {
    pub fn add(&mut self, kind: WarningKind, subjects: impl IntoIterator<Item = String>) {
        self.extend([(Topic::Known(kind), subjects)]);
    }

    pub fn append(&mut self, other: Self) {
        self.extend(other.0);
    }

    pub fn iter(&self) -> impl Iterator<Item = Warning<'_>> {
        self.0.iter().map(|(topic, subjects)| {
            let (kind, message) = match topic {
                Topic::Known(kind) => (Some(*kind), kind.message()),
                Topic::Worded(message) => (None, message.as_str()),
            };
            Warning { kind, message, subjects: subjects.iter().cloned().collect() }
        })
    }
}

impl<Subjects: IntoIterator<Item = String>> Extend<(Topic, Subjects)> for Warnings {
    fn extend<All: IntoIterator<Item = (Topic, Subjects)>>(&mut self, all: All) {
        for (topic, subjects) in all {
            self.0.entry(topic).or_default().extend(subjects);
        }
    }
}

impl WarningKind {
    /// What happened, and what to do.
    pub fn message(self) -> &'static str {
        match self {
            Self::OtherCriteria => {
                "The baseline was made with other criteria, so findings were compared by their call \
                 paths. Some may show as new or absent until the baseline is \
                 recorded again."
            }
            Self::NoTaskInCommon => {
                "None of this run's tasks is in the baseline. Check that it is the right baseline, \
                 and that --source-root and the results folder are given as they \
                 were for it."
            }
            Self::ResultWithoutSource => {
                "These tasks have results, but their files are gone from the sources. The results \
                 may be left from an earlier run; empty their folder before \
                 verifying."
            }
            Self::NoVerdict => "No task has a verdict, so nothing was verified.",
            Self::NotSeenAsAffected => {
                "`proofwatch affected` would have left these proofs out, and yet they changed. So \
                 they depend on something that it cannot see, such as a verifier \
                 that no file pins or a system header. Pin that in the checkout, or \
                 verify everything on pull requests."
            }
            Self::MayBeRenamed => {
                "These tasks' files are gone, and a new task has no verdict. It may be one of them \
                 under another name, so they are undecided. If they were removed, \
                 pass --drop-not-run."
            }
            Self::BenchmarkInterrupted => {
                "BenchExec did not finish these runs, so some of their tasks have no verdict."
            }
            Self::OnlyInOldRun => {
                "These tasks are only in an older run of their benchmark, which does not count. \
                 Empty the results folder before each run."
            }
            Self::NoTaskFiles => {
                "These tasks' files were not found, so a deleted task cannot be told from one that \
                 did not run. Run in the checkout, or pass --source-root."
            }
            Self::BadDefinition => {
                "These task definitions are not valid YAML in BenchExec's format, so their inputs \
                 and expected verdicts are unknown."
            }
            Self::ResultsDisagree => {
                "These tasks have results that disagree. A violation counts before no verdict, and \
                 that before a proof."
            }
            Self::StrayCoverage => {
                "These coverage files belong to no task. Keep each beside its result, as \
                 coverage.xml or NAME.coverage.json."
            }
            Self::OutdatedMutants => {
                "These mutants were tried on other sources, and are left out. Run `proofwatch \
                 mutate` again."
            }
            Self::DamagedLogs => {
                "These archives of BenchExec's logs are damaged, so nothing tells why a task has no \
                 verdict."
            }
            Self::NamesakeResults => {
                "These tasks have several result files whose names do not tell them apart, so a \
                 missing one goes unseen. If they are different proofs, give each a \
                 folder of its own."
            }
            Self::MayBeUnsound => {
                "The verifier warns that its verdicts on these tasks may be unsound. An ignored \
                 quantifier needs constant bounds or an SMT solver."
            }
            Self::NoLogs => {
                "BenchExec's logs are missing for these tasks, so nothing tells why they have no \
                 verdict. Keep the logfiles archive beside the results."
            }
            Self::OnlyEsbmcWitnesses => {
                "ESBMC's witnesses do not tell a bound that is too small from a bug, nor always a \
                 line's file. Keep ESBMC's log beside them."
            }
            Self::NoPathToViolation => {
                "These tasks' violation witnesses have no path to a violation node, so their \
                 findings are placed where the paths end."
            }
            Self::OnlyKaniSarif => {
                "Kani's SARIF names only the harnesses that fail, so it shows no proof and no fix. \
                 Keep Kani's log too."
            }
            Self::UnnamedHarness => {
                "This log has results without their `Checking harness` line, so they are numbered. \
                 Keep Kani's whole output."
            }
            Self::NoScript => {
                "No script was found for these tasks' SV-LIB witnesses, so their findings have no \
                 lines. Name it in the witness's :input-files, or call the witness \
                 <script>.witness.svlib."
            }
            Self::UnknownEntry => {
                "These tasks' witnesses have entries of a type that proofwatch does not know, and \
                 those were left out."
            }
            Self::SourceMissing => {
                "These source files were not found, so their findings rest on the witnesses alone \
                 and may look new after an edit. Run in the checkout, or pass \
                 --source-root."
            }
            Self::SourceStale => {
                "These source files are not the ones that were verified, so their findings rest on \
                 the witnesses alone. Check out the commit that the verifier saw."
            }
            Self::SourceNotParsed => {
                "These source files are neither C nor Rust, so their findings rest on the witnesses \
                 and the text of single lines."
            }
        }
    }
}
