//! For a verifier's developer: how its verdicts stand against the expected ones.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::diff::Diff;
use crate::model::mark::MarkVerdict;
use crate::model::paths;
use crate::model::task::{Verdict, VerifierRun};

/// The tasks of one configuration and category.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Score {
    pub configuration: String,
    /// The property and the tasks' folder. Empty in the row for the whole configuration.
    pub category: String,
    pub correct: usize,
    pub wrong: usize,
    pub unknown: usize,
    /// By SV-COMP's rules, with every witness taken as confirmed.
    pub points: i64,
    pub newly_solved: usize,
    pub lost: usize,
    pub newly_wrong: usize,
    /// Unknown as before, but with another status.
    pub other_reason: usize,
}

/// Empty unless some task is expected to fail: a team's own tasks are all expected to hold.
pub fn scores(diff: &Diff) -> Vec<Score> {
    let tasks = || diff.tasks.iter().filter(|task| !task.is_marked(MarkVerdict::MustFail));
    let runs =
        || tasks().filter_map(|task| Some((task, task.run()?, task.run()?.expected.as_ref()?)));
    if !runs().any(|(.., expected)| expected.verdict == Verdict::False) {
        return Vec::new();
    }
    let mut rows: BTreeMap<(&str, String), Score> = BTreeMap::new();
    for (task, run, _) in runs() {
        let category =
            format!("{} {}", task.key.property, paths::file_name(paths::folder(&task.key.name)));
        for category in [String::new(), category.trim_end().to_owned()] {
            rows.entry((&task.key.variant, category)).or_default().add(run, task.previous.as_ref());
        }
    }
    let named = |((configuration, category), score): ((&str, String), Score)| Score {
        configuration: configuration.to_owned(),
        category,
        ..score
    };
    let all: Vec<Score> = rows.into_iter().map(named).collect();
    // With one category, the row for the whole says it all.
    let configurations = all.chunk_by(|a, b| a.configuration == b.configuration);
    configurations
        .flat_map(|rows| if rows.len() == 2 { &rows[..1] } else { rows })
        .cloned()
        .collect()
}

/// Positive for a correct verdict, and negative for a wrong one.
fn points(run: &VerifierRun) -> i64 {
    let Some(expected) = &run.expected else { return 0 };
    match (run.verdict, expected.verdict) {
        (Verdict::Unknown, _) => 0,
        (Verdict::True, Verdict::True) => 2,
        (Verdict::True, _) => -32,
        (Verdict::False, Verdict::False) if expected.property.agrees_with(&run.violated()) => 1,
        (Verdict::False, _) => -16,
    }
}

impl Score {
    fn add(&mut self, run: &VerifierRun, previous: Option<&VerifierRun>) {
        let now = points(run);
        self.points += now;
        self.correct += usize::from(now > 0);
        self.wrong += usize::from(now < 0);
        self.unknown += usize::from(now == 0);
        if let Some(previous) = previous {
            let before = points(previous);
            self.newly_solved += usize::from(now > 0 && before <= 0);
            self.lost += usize::from(now == 0 && before > 0);
            self.newly_wrong += usize::from(now < 0 && before >= 0);
            self.other_reason +=
                usize::from(now == 0 && before == 0 && run.status != previous.status);
        }
    }
}
