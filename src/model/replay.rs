//! What came of running a finding's witness as a test.

use serde::Serialize;

use super::is_default;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Replay {
    pub outcome: Outcome,
    /// Why it is not replayable.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<ReplayObstacle>,
    /// What the execution showed, or what stood in its way, as plain sentences.
    pub detail: String,
    /// How many inputs of the execution the verifier gave no value for.
    #[serde(skip_serializing_if = "is_default")]
    pub chosen_values: usize,
    /// Written to `replay/<id>/` in the output folder.
    #[serde(skip_serializing_if = "is_default")]
    pub test: Option<Test>,
}

/// Ordered from the strongest evidence to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// An execution showed the same kind of violation, at the same site where that can be told.
    Confirmed,
    /// The program ran without showing it. That does not make it a false alarm.
    NotReproduced,
    NotReplayable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReplayObstacle {
    NoWitness,
    NoProgram,
    MissingValues,
    Threads,
    /// No execution can show a violation of the property.
    Property,
    NoCompiler,
    #[serde(rename = "no-32-bit-libraries")]
    No32BitLibraries,
    NoSanitizer,
    BuildFailed,
    Platform,
    /// The time for all replays of a check ran out first.
    OutOfTime,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Test {
    /// The text of `harness.c`.
    pub harness: String,
    /// The text of `build.sh`.
    pub script: String,
    /// The copies of the sources that the script builds, if it needs any. No snapshot keeps them.
    #[serde(skip)]
    pub copies: Vec<String>,
}

impl Test {
    /// The file for the copy at `index`.
    pub fn name_of_copy(index: usize) -> String {
        format!("source-{}.i", index + 1)
    }
}
