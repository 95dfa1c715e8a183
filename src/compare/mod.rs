//! Comparing a run with its baseline: matching, states, ids, marks and the gate.

mod carry;
mod checkout;
mod gate;
mod ids;
mod link;
pub mod marks;
mod matching;
mod moved_tasks;
mod nearest;
mod placement;
mod relation;
mod rewrite;
mod status;
mod task;
mod unverified;
mod without_result;

pub use gate::{FailOn, failures, has_lost_verdict, is_highlighted};
use rayon::prelude::*;
pub use without_result::Omissions;

use self::checkout::Checkout;
use self::link::{Link, TaskView};
use self::marks::Marks;
use self::relation::Matcher;
use self::task::{Circumstances, Earlier, PairedTask};
use self::without_result::Unlinked;
use crate::model::diff::{Diff, TaskChange};
use crate::model::run::{Run, TaskResult};
use crate::model::task::Verdict;
use crate::source::SourceTree;

const OTHER_CRITERIA: &str = "The baseline was made with other criteria, so findings were compared by \
    their call paths. Some may show as new or absent until the baseline is recorded again.";

const NO_TASK_IN_COMMON: &str = "None of this run's tasks is in the baseline. Check that it is the right \
    baseline, and that --source-root and the results folder are given as they were for it.";
const OUTLIVED: &str = "These tasks have results, but their files are gone from the sources. The \
    results may be left from an earlier run; empty their folder before verifying.";
const NO_VERDICT: &str =
    "No task has a verdict. Check that the verifier runs, and has time enough.";

/// What a comparison goes by, besides the two runs.
pub struct Policy<'a> {
    pub omissions: Omissions,
    pub marks: Marks<'a>,
    /// It tells a task that was deleted from one that did not run.
    pub tree: &'a SourceTree,
}

/// Gives each finding and proof of `run` its state and id, and adds those that only the baseline has.
pub fn compare(mut run: Run, baseline: Option<&Diff>, policy: &Policy<'_>) -> Diff {
    let earlier: Vec<&TaskChange> =
        baseline.iter().flat_map(|it| &it.tasks).filter(|task| is_remembered(task)).collect();
    let old: Vec<TaskView> = earlier.iter().map(|task| TaskView::from(*task)).collect();
    let new: Vec<TaskView> = run.tasks.iter().map(TaskView::from).collect();
    let checkout = Checkout::new(policy.tree, &new);
    let links = link::tasks(&old, &new, &run.names, checkout);
    let unlinked = Unlinked { run: &run, earlier: &earlier, links: &links, checkout, policy };
    let (carried, carry_warning) = unlinked.carry_over(&old, &new);

    let mut warnings = std::mem::take(&mut run.warnings);
    carry_warning.into_iter().for_each(|it| warnings.add(&it.message, it.subjects));
    caveats(&run, baseline, &links).for_each(|message| warnings.add(message, []));
    for (link, task) in links.iter().zip(&new) {
        let before = link.map(|link| &old[link.earlier]).filter(|it| it.key.name == task.key.name);
        if before.is_some_and(|before| checkout.has_lost(before)) {
            warnings.add(OUTLIVED, [task.key.name.clone()]);
        }
    }

    let results = std::mem::take(&mut run.tasks).into_par_iter().zip(&links);
    let paired: Vec<PairedTask> =
        results.map(|(result, link)| pair(result, *link, &earlier, &run, baseline)).collect();
    let new_ids = ids::for_new_findings(&paired, &earlier);
    let circumstances = Circumstances {
        commit: run.commit.as_deref(),
        has_problems: !run.problems.is_empty(),
        tree: policy.tree,
    };
    let change = |(task, ids): (PairedTask, Vec<String>)| {
        // A proof that is not trusted fixes nothing, so a task's mark comes before its states.
        let mark = policy.marks.of_task(&task.result.key, task.result.run.verdict);
        nearest::record(task.into_change(ids, mark, circumstances))
    };
    let mut tasks: Vec<TaskChange> = paired.into_par_iter().zip(new_ids).map(change).collect();
    tasks.extend(carried);
    tasks.sort_by(|a, b| a.key.cmp(&b.key));
    ids::separate_alerts(&mut tasks);

    let mut names = run.names;
    for file in tasks.iter().flat_map(|task| &task.sources) {
        if let Some(known) = baseline.and_then(|baseline| baseline.names.get(file)) {
            names.entry(file.clone()).or_insert_with(|| known.clone());
        }
    }
    let diff = Diff {
        commit: run.commit,
        branch: run.branch,
        criteria: run.criteria,
        tasks,
        names,
        coverage: run.coverage,
        marks: Vec::new(),
        problems: run.problems,
        warnings,
        unrelated_files: run.unrelated_files,
    };
    policy.marks.apply(diff, baseline, policy.tree)
}

/// Whether the next run needs to know of a task.
fn is_remembered(task: &TaskChange) -> bool {
    task.run().is_some()
        || task.is_left_out()
        || task.open_findings().next().is_some()
        || task.open_proof().is_some()
}

fn pair<'a>(
    result: TaskResult,
    link: Option<Link>,
    earlier: &[&'a TaskChange],
    run: &Run,
    baseline: Option<&Diff>,
) -> PairedTask<'a> {
    let Some((link, baseline)) = link.zip(baseline) else {
        return PairedTask::new(result, None, &Matcher::default());
    };
    let task = earlier[link.earlier];
    let criteria = run.criteria.of(&result.key.property);
    // An undecided finding is older than the baseline's names, so they say nothing of it.
    let is_older = task.findings.iter().any(|finding| finding.state.is_undecided());
    let names_before = if is_older { Vec::new() } else { baseline.names_of(task) };
    let matcher = Matcher {
        names: result.sources.iter().filter_map(|file| run.names.get(file)).collect(),
        declared_before: names_before.into_iter().map(|names| &names.declared).collect(),
        forgives_names: false,
        criteria: (criteria == baseline.criteria.of(&result.key.property)).then_some(criteria),
    };
    PairedTask::new(result, Some(Earlier { task, has_moved: link.has_moved }), &matcher)
}

/// The signs that the comparison as a whole is set up wrongly.
fn caveats(
    run: &Run,
    baseline: Option<&Diff>,
    links: &[Option<Link>],
) -> impl Iterator<Item = &'static str> + use<> {
    let has_tasks = !run.tasks.is_empty();
    let has_no_verdict = run.tasks.iter().all(|task| task.run.verdict == Verdict::Unknown);
    let knows_tasks = baseline.is_some_and(|baseline| baseline.tasks.iter().any(is_remembered));
    let signs = [
        // With a baseline the gate tells of lost verdicts. Without one, a broken set-up would pass.
        (NO_VERDICT, baseline.is_none() && has_tasks && has_no_verdict),
        (NO_TASK_IN_COMMON, knows_tasks && has_tasks && links.iter().all(Option::is_none)),
        (OTHER_CRITERIA, baseline.is_some_and(|baseline| baseline.criteria != run.criteria)),
    ];
    signs.into_iter().filter_map(|(message, holds)| holds.then_some(message))
}
