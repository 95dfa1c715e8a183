//! Whether a task without a result is gone from the sources.

use super::task_view::TaskView;
use crate::source::SourceTree;

#[derive(Clone, Copy)]
pub struct Checkout<'a> {
    pub tree: &'a SourceTree,
    /// Otherwise a missing file says nothing: the job may just lack a checkout.
    has_sources: bool,
}

impl<'a> Checkout<'a> {
    /// `tasks` are those of this run.
    pub fn new(tree: &'a SourceTree, tasks: &[TaskView<'_>]) -> Self {
        let has_sources = tasks.iter().any(|task| task.in_sources && tree.has_task(&task.key.name));
        Self { tree, has_sources }
    }

    pub fn has_lost(self, task: &TaskView<'_>) -> bool {
        self.has_sources && task.in_sources && !self.tree.has_task(&task.key.name)
    }
}
