//! A run's findings by what a mark may know of them, so that no mark has to try them all.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::FindingIndex;
use crate::compare::checkout::Checkout;
use crate::compare::status::{self, CheckEvidence, Status};
use crate::compare::task::outcome;
use crate::model::diff::{Diff, FindingChange};
use crate::model::finding_name::SiteWords;
use crate::read::marks::words::{statement_of, words_of};
use crate::source::c::spelling::bare;

pub struct Directory<'a> {
    pub diff: &'a Diff,
    checkout: Checkout<'a>,
    /// The tasks by their escaped name. A name has one task for each property and variant.
    tasks: FxHashMap<String, Vec<usize>>,
    by_id: FxHashMap<&'a str, FindingIndex>,
    /// Each finding stands under its checked expression and under its statement.
    by_code: FxHashMap<String, Vec<FindingIndex>>,
    words: Vec<Vec<SiteWords>>,
    shows_every_bug: Vec<OnceLock<bool>>,
}

impl<'a> Directory<'a> {
    pub fn new(diff: &'a Diff, checkout: Checkout<'a>) -> Self {
        let (tasks, by_id, by_code, words) = Default::default();
        let shows_every_bug = vec![OnceLock::new(); diff.tasks.len()];
        let mut directory = Self { diff, checkout, tasks, by_id, by_code, words, shows_every_bug };
        for (task_index, task) in diff.tasks.iter().enumerate() {
            directory.tasks.entry(globset::escape(&task.key.name)).or_default().push(task_index);
            directory.words.push(Vec::new());
            for (index, finding) in task.findings.iter().enumerate() {
                directory.add((task_index, index), finding);
            }
        }
        directory
    }

    fn add(&mut self, index: FindingIndex, finding: &'a FindingChange) {
        let words = words_of(&finding.description);
        let statement = statement_of(&finding.description);
        let mut keys = [&words.expression, &statement].map(|code| key(code.as_deref())).to_vec();
        keys.dedup();
        for key in keys {
            self.by_code.entry(key).or_default().push(index);
        }
        self.by_id.insert(&finding.id, index);
        self.words[index.0].push(words);
    }

    pub fn finding(&self, (task, index): FindingIndex) -> &'a FindingChange {
        &self.diff.tasks[task].findings[index]
    }

    pub fn words(&self, (task, index): FindingIndex) -> &SiteWords {
        &self.words[task][index]
    }

    pub fn tasks_named(&self, escaped_name: &str) -> &[usize] {
        self.tasks.get(escaped_name).map_or(&[], Vec::as_slice)
    }

    pub fn with_id(&self, id: &str) -> Option<FindingIndex> {
        self.by_id.get(id).copied()
    }

    /// The findings that have `code` as their checked expression or as their statement, in order.
    pub fn with_code(&self, code: Option<&str>) -> &[FindingIndex] {
        self.by_code.get(&key(code)).map_or(&[], Vec::as_slice)
    }

    /// Whether a bug that the run does not show in this task is not there.
    pub fn shows_every_bug(&self, index: usize) -> bool {
        let task = &self.diff.tasks[index];
        *self.shows_every_bug[index].get_or_init(|| {
            if task.run().is_none() {
                return self.checkout.has_lost(&task.into());
            }
            let is_unclear =
                |finding: &FindingChange| finding.is_bare() || finding.state.is_undecided();
            let is_unreadable =
                task.findings.iter().any(is_unclear) || !self.diff.problems.is_empty();
            let outcome = outcome(task, is_unreadable, false);
            matches!(status::of_missing_finding(outcome, CheckEvidence::Sound), Status::Absent(_))
        })
    }
}

fn key(code: Option<&str>) -> String {
    bare(code.unwrap_or_default()).concat()
}
