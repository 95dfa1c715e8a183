//! One program, checked against one specification in one variant.

use std::collections::BTreeSet;

use serde::Serialize;

use super::command::Tool;
use super::is_default;
use super::output::Invariant;
use super::paths;
use super::property::Property;
use super::validation::Validation;

/// The status of a run whose output ends without a verdict.
pub const CUT_SHORT: &str = "cut short";
/// The status of a proof that is in the sources, and has never left a result.
pub const NO_RESULT: &str = "no result";
/// The status of a task whose second verifier proved what the first one left.
pub const PROVED_TOGETHER: &str = "proved by two verifiers together";
/// The status of a task whose proof a validator has refuted.
pub const REFUTED_PROOF: &str = "refuted proof";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TaskKey {
    pub name: String,
    pub property: Property,
    /// BenchExec's run definition, such as 32 or 64 bit.
    #[serde(skip_serializing_if = "is_default")]
    pub variant: String,
}

/// Ordered so that the greater one wins a conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    True,
    #[default]
    Unknown,
    False,
}

/// How far the verifier looked for bugs. Ordered so that the greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Thoroughness {
    /// As far as anything tells, it stops at its first counterexample.
    #[default]
    FirstBug,
    EveryBug,
    /// It found bugs but left other checks open, so there may be more.
    Unfinished,
}

/// How one start of a verifier on one task ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct VerifierRun {
    pub verdict: Verdict,
    /// The verifier's or BenchExec's words, such as `TIMEOUT` or `false(valid-free)`.
    #[serde(skip_serializing_if = "is_default")]
    pub status: String,
    #[serde(skip_serializing_if = "is_default")]
    pub expected: Option<Expected>,
    #[serde(skip_serializing_if = "is_default")]
    pub verifier: Verifier,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Resources,
    pub thoroughness: Thoroughness,
    /// Present if the verifier lists its checks.
    #[serde(skip)]
    pub checks: Option<CheckedProperties>,
    /// The end of the log, kept when there is no verdict.
    #[serde(skip_serializing_if = "is_default")]
    pub log_tail: Option<String>,
    /// What a second verifier makes of its proof, if this run asked one.
    #[serde(skip_serializing_if = "is_default")]
    pub validation: Option<Validation>,
    #[serde(skip)]
    pub category: Option<Category>,
}

/// What BenchExec made of a run's status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Correct,
    Wrong,
    /// No answer, no expectation, or a witness that no validator confirmed.
    Unscored,
}

/// What a verifier looked for, where that depends on its options and not on a specification.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CheckedProperties {
    /// The properties that the verifier made at least one check of. It is empty if no check was
    /// named.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: BTreeSet<Property>,
    /// It cut paths off at a bound, and did not test whether they go on.
    #[serde(skip_serializing_if = "is_default")]
    pub are_bounded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Expected {
    pub verdict: Verdict,
    /// The part of the specification that is expected to fail.
    #[serde(skip_serializing_if = "is_default")]
    pub property: Property,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Verifier {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub version: String,
    #[serde(skip_serializing_if = "is_default")]
    pub options: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Resources {
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_seconds: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub wall_seconds: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_bytes: Option<u64>,
    /// Read and written.
    #[serde(skip_serializing_if = "is_default")]
    pub disk_bytes: Option<u64>,
}

/// A `true` verdict, with what its correctness witnesses say.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Proof {
    #[serde(skip_serializing_if = "is_default")]
    pub witnesses: Vec<String>,
    /// The first few distinct invariants, shortened.
    #[serde(skip_serializing_if = "is_default")]
    pub invariants: Vec<Invariant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WrongVerdict {
    MissedBug,
    FalseAlarm,
}

impl TaskKey {
    /// Whether it is a task of a `tool` that chooses its own checks.
    pub fn is_of(&self, tool: Tool) -> bool {
        tool.own_checks().as_ref() == Some(&self.property)
    }

    /// What a person would call the task: `read` for `src/tasks/read.yml`.
    pub fn short_name(&self) -> &str {
        const EXTENSIONS: [&str; 8] =
            [".yml", ".yaml", ".c", ".i", ".cpp", ".java", ".svlib", ".gb"];
        let name = paths::file_name(self.name.strip_suffix("/cil.i").unwrap_or(&self.name));
        EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
    }
}

/// Why a run has no verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// Time, memory or a bound, or the verifier just gave up.
    Limit,
    /// The verifier or the build rejected its input, or crashed.
    Error,
}

impl Verifier {
    /// `None` for one of the many others, which are all treated alike.
    pub fn tool(&self) -> Option<Tool> {
        Tool::named(&self.program().to_lowercase())
    }

    /// `CBMC`, where the name is `CBMC 6.6.0`.
    pub fn program(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }
}

impl VerifierRun {
    pub fn obstacle(&self) -> Option<Obstacle> {
        let status = self.status.to_ascii_lowercase();
        let is_error = ["error", "exception", "segmentation", "abort", "exit"]
            .iter()
            .any(|word| status.contains(word));
        (self.verdict == Verdict::Unknown).then_some(if is_error {
            Obstacle::Error
        } else {
            Obstacle::Limit
        })
    }

    /// One run for a task that has several: from files, benchmarks or shards, in any order.
    ///
    /// The greatest verdict counts. But if one run found a bug and another did not finish, then a
    /// bug that neither shows may still be there.
    pub fn join(runs: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut runs: Vec<Self> = runs.into_iter().collect();
        runs.sort_by(|a, b| a.rank().cmp(&b.rank()));
        let mut winner = runs.pop()?;
        for other in runs.into_iter().rev() {
            if winner.verdict == Verdict::False && winner.is_whole() && !other.is_whole() {
                winner.thoroughness = Thoroughness::Unfinished;
                winner.status = other.status;
            } else if other.thoroughness == Thoroughness::EveryBug {
                winner.thoroughness = winner.thoroughness.max(Thoroughness::EveryBug);
            }
            winner.checks = CheckedProperties::joined(winner.checks.take(), other.checks);
        }
        Some(winner)
    }

    fn rank(&self) -> (Verdict, &str, &Verifier) {
        (self.verdict, &self.status, &self.verifier)
    }

    /// Whether the verifier found bugs but left other checks open.
    pub fn is_incomplete(&self) -> bool {
        self.verdict == Verdict::False && self.thoroughness == Thoroughness::Unfinished
    }

    /// Whether the verifier got to the end of its work.
    pub fn is_whole(&self) -> bool {
        self.verdict != Verdict::Unknown && !self.is_incomplete()
    }

    pub fn wrong_verdict(&self) -> Option<WrongVerdict> {
        match (self.expected.as_ref()?.verdict, self.verdict) {
            (Verdict::False, Verdict::True) => Some(WrongVerdict::MissedBug),
            (Verdict::True, Verdict::False) => Some(WrongVerdict::FalseAlarm),
            _ => None,
        }
    }

    /// The part of the specification that a status such as `false(valid-free)` names.
    pub fn violated(&self) -> Property {
        let named = self.status.strip_prefix("false(").and_then(|rest| rest.strip_suffix(')'));
        named.map_or(Property::Unknown, Property::from_name)
    }
}

impl CheckedProperties {
    pub fn cover(&self, property: &Property) -> bool {
        self.properties.is_empty()
            || self.properties.iter().any(|checked| checked.agrees_with(property))
    }

    /// What two runs of one task checked together.
    pub fn joined(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|mut all, more| {
            all.properties.extend(more.properties);
            all.are_bounded |= more.are_bounded;
            all
        })
    }
}

impl Resources {
    /// CPU time where it was measured, else wall time.
    pub fn seconds(&self) -> Option<f64> {
        self.cpu_seconds.or(self.wall_seconds)
    }
}
