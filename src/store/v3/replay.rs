//! What came of running a finding as a test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::replay;
use crate::store::convert::{Convert, same_fields, same_variants};
use crate::store::is_default;

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub outcome: Outcome,
    /// Why it is not replayable.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<Obstacle>,
    /// What the execution showed, or what stood in its way, as plain sentences.
    pub detail: String,
    /// How many inputs of the execution the verifier gave no value for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen_values: usize,
    /// Written to `replay/<id>/` in the output folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub test: Option<Test>,
}

/// Ordered from the strongest evidence to the weakest.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// An execution showed the same kind of violation, at the same site where that can be told.
    Confirmed,
    /// The program ran without showing it. That does not make it a false alarm.
    NotReproduced,
    NotReplayable,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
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

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    /// The text of `harness.c`.
    pub harness: String,
    /// The text of `build.sh`.
    pub script: String,
}

same_fields!(Replay, replay::Replay { outcome, reason, detail, chosen_values, test });
same_variants!(Outcome, replay::Outcome { Confirmed, NotReproduced, NotReplayable });
same_variants!(
    Obstacle,
    replay::ReplayObstacle {
        NoWitness,
        NoProgram,
        MissingValues,
        Threads,
        Property,
        NoCompiler,
        No32BitLibraries,
        NoSanitizer,
        BuildFailed,
        Platform,
        OutOfTime
    }
);

impl Convert<replay::Test> for Test {
    fn convert(&self) -> replay::Test {
        let Self { harness, script } = self;
        replay::Test { harness: harness.clone(), script: script.clone(), copies: Vec::new() }
    }
}

impl Convert<Test> for replay::Test {
    fn convert(&self) -> Test {
        let Self { harness, script, copies: _ } = self;
        Test { harness: harness.clone(), script: script.clone() }
    }
}
