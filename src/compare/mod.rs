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
mod never_ran;
mod placement;
mod relation;
mod rewrite;
mod same_check;
mod scope;
mod status;
mod task;
mod unverified;
mod without_result;

use std::collections::BTreeSet;

pub use gate::{FailOn, failures, has_lost_verdict, is_highlighted};
use rayon::prelude::*;
pub use without_result::Omissions;

use self::checkout::Checkout;
use self::link::{Link, TaskView};
use self::marks::Marks;
use self::relation::Matcher;
use self::scope::{ScopeDiff, Setting, causes};
use self::task::{Circumstances, Earlier, PairedTask};
use self::without_result::Unlinked;
use crate::model::diff::{Diff, TaskChange};
use crate::model::run::{Run, TaskResult};
use crate::model::scope::Scope;
use crate::model::state::State;
use crate::model::task::Verdict;
use crate::source::SourceTree;

const OTHER_CRITERIA: &str = "The baseline was made with other criteria, so findings were compared by \
    their call paths. Some may show as new or absent until the baseline is recorded again.";

const NO_TASK_IN_COMMON: &str = "None of this run's tasks is in the baseline. Check that it is the right \
    baseline, and that --source-root and the results folder are given as they were for it.";
const OUTLIVED: &str = "These tasks have results, but their files are gone from the sources. The \
    results may be left from an earlier run; empty their folder before verifying.";
const NO_VERDICT: &str = "No task has a verdict. Check that the verifier runs to its end.";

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

    let mut tasks = compare_tasks(&mut run, &links, &earlier, baseline, policy);
    tasks.extend(carried);
    if policy.omissions == Omissions::Unexpected {
        tasks.extend(never_ran::tasks(&tasks, baseline, &policy.marks, policy.tree));
    }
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

/// Takes the tasks out of `run`, and compares each with the `earlier` one that it is linked to.
fn compare_tasks(
    run: &mut Run,
    links: &[Option<Link>],
    earlier: &[&TaskChange],
    baseline: Option<&Diff>,
    policy: &Policy<'_>,
) -> Vec<TaskChange> {
    let mut results = std::mem::take(&mut run.tasks);
    let scopes: Vec<Option<Scope>> = results.iter_mut().map(|result| result.scope.take()).collect();
    let is_proved = |(result, _): &(&TaskResult, _)| result.run.verdict != Verdict::Unknown;
    let proved = results.iter().zip(&scopes).filter(is_proved).flat_map(|it| it.1);
    let proved_contracts: BTreeSet<&str> =
        proved.flat_map(|it| &it.premises.proved_contracts).map(String::as_str).collect();
    let (run, tree, no_scope) = (&*run, policy.tree, Scope::default());
    let earlier_of = |link: &Option<Link>| {
        link.map(|link| Earlier { task: earlier[link.earlier], has_moved: link.has_moved })
    };
    let pair = |(index, result): (usize, TaskResult)| {
        let earlier = earlier_of(&links[index]);
        let before = earlier.and_then(|earlier| earlier.task.latest_run());
        let setting = Setting {
            tree,
            is_same_verifier: before.is_some_and(|it| it.verifier.name == result.run.verifier.name),
            options: &result.run.verifier.options,
            earlier: earlier.map(|it| it.task),
            proved_contracts: &proved_contracts,
        };
        let old_scope = earlier.and_then(|it| it.task.scope.as_ref()).unwrap_or(&no_scope);
        let scopes = scopes[index].as_ref().map(|scope| ScopeDiff::new(old_scope, scope, setting));
        let matcher = matcher(&result, earlier.map(|it| it.task).zip(baseline), run);
        PairedTask::new(result, earlier, scopes, matcher)
    };
    let paired: Vec<PairedTask> = results.into_par_iter().enumerate().map(pair).collect();
    let suspects = paired.par_iter().flat_map_iter(|task| task.suspects(tree)).collect();
    let mut causes = causes::choose(suspects, tree).into_iter();
    let new_ids = ids::for_new_findings(&paired, earlier);
    let circumstances = Circumstances {
        commit: run.commit.as_deref(),
        has_problems: !run.problems.is_empty(),
        has_baseline: baseline.is_some(),
        tree,
    };
    let change = |(task, ids): (PairedTask, Vec<String>)| {
        // A proof that is not trusted fixes nothing, so a task's mark comes before its states.
        let mark = policy.marks.of_result(&task.result, baseline);
        nearest::record(task.into_change(ids, mark, circumstances))
    };
    let mut tasks: Vec<TaskChange> = paired.into_par_iter().zip(new_ids).map(change).collect();
    for ((task, scope), link) in tasks.iter_mut().zip(scopes).zip(links) {
        for finding in task.findings.iter_mut().filter(|it| it.state == State::New) {
            finding.changed_line = causes.next().flatten();
        }
        // The next run must be held against the last verdict that could be used.
        let last = earlier_of(link).and_then(|earlier| earlier.task.scope.as_ref());
        task.scope =
            scope.filter(|_| run.problems.is_empty() || last.is_none()).or_else(|| last.cloned());
    }
    tasks
}

/// Whether the next run needs to know of a task.
fn is_remembered(task: &TaskChange) -> bool {
    task.run().is_some() && !task.never_ran
        || task.is_left_out()
        || task.open_findings().next().is_some()
        || task.open_proof().is_some()
}

fn matcher<'a>(
    result: &TaskResult,
    earlier: Option<(&TaskChange, &'a Diff)>,
    run: &'a Run,
) -> Matcher<'a> {
    let Some((task, baseline)) = earlier else { return Matcher::default() };
    let criteria = run.criteria.of(&result.key.property);
    // An undecided finding is older than the baseline's names, so they say nothing of it.
    let is_older = task.findings.iter().any(|finding| finding.state.is_undecided());
    let names_before = if is_older { Vec::new() } else { baseline.names_of(task) };
    Matcher {
        names: result.sources.iter().filter_map(|file| run.names.get(file)).collect(),
        declared_before: names_before.into_iter().map(|names| &names.declared).collect(),
        criteria: (criteria == baseline.criteria.of(&result.key.property)).then_some(criteria),
        ..Matcher::default()
    }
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
