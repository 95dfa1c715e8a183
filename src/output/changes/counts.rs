//! The numbers of a run, and the sentences for what is only counted.

use schemars::JsonSchema;
use serde::Serialize;

use crate::compare::is_highlighted;
use crate::model::diff::{FindingChange, TaskChange};
use crate::model::state::State;
use crate::output::words::{count, is_or_are};

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// Findings by state, marked or not.
    pub new: usize,
    pub unchanged: usize,
    pub absent: usize,
    pub undecided: usize,
    /// Findings that are not absent and have a mark.
    pub marked: usize,
    /// Those of the marked findings that are false alarms or accepted.
    pub hidden: usize,
    /// Findings that their task's definition expects.
    pub expected: usize,
    pub proofs_new: usize,
    pub proofs_unchanged: usize,
    /// Proofs, new or not, that cut paths off at a bound without testing whether they go on.
    pub proofs_bounded: usize,
    /// Proofs that this run violated or left undecided.
    pub proofs_lost: usize,
    /// Proofs that this run made weaker, vacuous ones included.
    pub proofs_weakened: usize,
    /// Findings and proofs that are undecided, and not because of this run.
    pub still_undecided: usize,
    /// Those of them whose tasks a partial run left out.
    pub left_out: usize,
    /// Tasks of this run without a verdict.
    pub unknown_tasks: usize,
    /// Proofs that a mark distrusts. They are in no other count.
    pub proofs_untrusted: usize,
    /// Marks that disagree, have expired or match nothing.
    pub marks_in_trouble: usize,
}

impl Counts {
    pub(super) fn add(&mut self, task: &TaskChange, finding: &FindingChange) {
        match finding.state {
            State::New => self.new += 1,
            State::Unchanged => self.unchanged += 1,
            State::Absent { .. } => return self.absent += 1,
            State::Undecided { .. } => {
                self.undecided += 1;
                self.still_undecided += usize::from(!is_highlighted(task, finding));
            }
        }
        self.marked += usize::from(finding.mark.is_some());
        self.hidden += usize::from(finding.is_hidden());
        self.expected += usize::from(task.expects(finding));
    }

    /// What is only counted, as sentences. The headline has `named_unknown` tasks without a verdict,
    /// and `named_bounded` proofs that hold only up to a bound.
    pub(super) fn background(&self, named_unknown: usize, named_bounded: usize) -> String {
        let part = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));

        let unchanged: Vec<String> =
            [part(self.unchanged, "known bug"), part(self.proofs_unchanged, "proof")]
                .into_iter()
                .flatten()
                .collect();
        let sentence = |number: usize, noun: &str, rest: &str| {
            Some(format!("{} {} {rest}.", part(number, noun)?, is_or_are(number)))
        };
        let sentences = [
            (!unchanged.is_empty()).then(|| {
                format!(
                    "{} {} unchanged.",
                    unchanged.join(" and "),
                    is_or_are(self.unchanged + self.proofs_unchanged)
                )
            }),
            sentence(
                self.still_undecided.saturating_sub(self.left_out),
                "result",
                "still undecided",
            ),
            sentence(
                if self.unknown_tasks == named_unknown { 0 } else { self.unknown_tasks },
                "task",
                "without a verdict",
            ),
            sentence(
                if self.proofs_bounded == named_bounded { 0 } else { self.proofs_bounded },
                "task",
                "proved only up to a bound",
            ),
            sentence(self.expected, "violation", "expected"),
            sentence(self.hidden, "finding", "hidden by marks"),
            sentence(self.marked - self.hidden, "finding", "marked as real"),
            sentence(self.proofs_untrusted, "proof", "not trusted"),
            sentence(self.marks_in_trouble, "mark", "in need of a look"),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
