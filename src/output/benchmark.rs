//! For a verifier's developer: how its verdicts stand against the expected ones.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::diff::Diff;
use crate::model::mark::MarkVerdict;
use crate::model::paths;
use crate::model::task::{Category, Verdict, VerifierRun};

/// The tasks of one configuration and category.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Score {
    pub configuration: String,
    /// The property and the tasks' folder. Empty in the row for the whole configuration.
    pub category: String,
    pub correct: usize,
    pub wrong: usize,
    pub unknown: usize,
    /// The score by SV-COMP's rules, as BenchExec's table-generator gives it.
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
    let runs = || tasks().filter_map(|task| Some((task, task.run()?)));
    let expects_bug = |run: &VerifierRun| {
        run.expected.as_ref().is_some_and(|expected| expected.verdict == Verdict::False)
    };
    let benchmarked: BTreeSet<&str> =
        runs().filter(|(_, run)| expects_bug(run)).map(|(_, run)| &*run.verifier.name).collect();
    let mut rows: BTreeMap<(&str, String), Score> = BTreeMap::new();
    for (task, run) in runs().filter(|(_, run)| benchmarked.contains(&*run.verifier.name)) {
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

/// BenchExec's own judgement where the results have it, else that of its rule.
fn category(run: &VerifierRun) -> Category {
    if let Some(category) = run.category {
        return category;
    }
    let Some(expected) = &run.expected else { return Category::Unscored };
    // A task that is to fail by `valid-deref` gets no points for `false(valid-free)` or `false`.
    let is_part = expected.property != expected.property.family();
    match (run.verdict, expected.verdict) {
        (Verdict::Unknown, _) => Category::Unscored,
        (Verdict::False, Verdict::False) if is_part && expected.property != run.violated() => {
            Category::Unscored
        }
        (verdict, expected) if verdict == expected => Category::Correct,
        _ => Category::Wrong,
    }
}

/// The status decides, since a verdict that we do not trust still counts for BenchExec.
fn points(run: &VerifierRun) -> i64 {
    let says_false = run.status.starts_with("false");
    match (category(run), says_false) {
        (Category::Unscored, _) => 0,
        (Category::Correct, false) => 2,
        (Category::Correct, true) => 1,
        (Category::Wrong, false) => -32,
        (Category::Wrong, true) => -16,
    }
}

impl Score {
    fn add(&mut self, run: &VerifierRun, previous: Option<&VerifierRun>) {
        use Category::{Correct, Unscored, Wrong};
        let now = category(run);
        self.points += points(run);
        self.correct += usize::from(now == Correct);
        self.wrong += usize::from(now == Wrong);
        self.unknown += usize::from(now == Unscored);
        if let Some(previous) = previous {
            let before = category(previous);
            self.newly_solved += usize::from(now == Correct && before != Correct);
            self.lost += usize::from(now == Unscored && before == Correct);
            self.newly_wrong += usize::from(now == Wrong && before != Wrong);
            self.other_reason +=
                usize::from(now == Unscored && before == Unscored && run.status != previous.status);
        }
    }
}
