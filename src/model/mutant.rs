//! A small fault that was put into the code on purpose, and whether a proof noticed it.

use super::code::Place;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mutant {
    pub place: Place,
    /// The expression or statement that was changed, before and after, each on one line.
    pub original: String,
    pub replacement: String,
    pub outcome: MutantOutcome,
    /// The proof that caught it, or else those that were asked.
    pub tasks: Vec<String>,
    /// Why it is undecided.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MutantOutcome {
    /// A check fails in a proof that passes without the fault.
    Caught,
    /// Every proof that reaches it still passes.
    Missed,
    Undecided,
}

impl Mutant {
    pub fn is_missed(&self) -> bool {
        self.outcome == MutantOutcome::Missed
    }
}

/// Joins what several shards or folders say. A mutant that any of them caught is caught.
pub fn joined(mut mutants: Vec<Mutant>) -> Vec<Mutant> {
    mutants.sort();
    mutants.dedup_by(|next, first| {
        let is_same = (&next.place, &next.original, &next.replacement)
            == (&first.place, &first.original, &first.replacement);
        if is_same && first.is_missed() {
            (first.outcome, first.reason) = (next.outcome, next.reason.take());
            first.tasks.append(&mut next.tasks);
            first.tasks.sort();
            first.tasks.dedup();
        }
        is_same
    });
    mutants
}
