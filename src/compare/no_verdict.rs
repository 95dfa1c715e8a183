//! Whether a change leaves code unverified, because the task that is about it has no verdict.

use super::partial::scope_in;
use crate::model::diff::TaskChange;
use crate::model::task::Verdict;
use crate::source::SourceTree;

/// Records what the task's code is now, and whether this change adds the task or edits that code.
pub fn follow_code(
    task: &mut TaskChange,
    earlier: Option<&TaskChange>,
    has_baseline: bool,
    tree: &SourceTree,
) {
    if task.verdict() != Some(Verdict::Unknown) {
        return;
    }
    task.code_digest = scope_in(tree, task).digest();
    task.leaves_change_unverified = match earlier {
        Some(earlier) => {
            earlier.code_digest.zip(task.code_digest).is_some_and(|(before, now)| before != now)
        }
        None => has_baseline,
    };
}
