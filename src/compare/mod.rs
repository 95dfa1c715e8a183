//! Comparing a run with its baseline: matching, states, ids, marks and the gate.

pub mod affected;
mod carry;
mod causes;
mod change;
mod checkout;
mod code_change;
mod gate;
mod ids;
mod link;
pub mod marks;
mod matching;
mod moved_tasks;
mod nearest;
mod never_ran;
mod no_verdict;
mod partial;
mod policy;
mod proofs;
mod relation;
mod status;
mod task;
mod task_view;
mod unique;
mod unverified;
mod without_result;

use std::collections::BTreeSet;

pub use self::policy::{Omissions, Policy};
pub use gate::{
    FailOn, failing_tasks, failures, has_lost_verdict, is_highlighted, needs_accepting,
};
use rayon::prelude::*;

use self::checkout::Checkout;
use self::code_change::CodeChange;
use self::link::Link;
use self::never_ran::Unrun;
use self::partial::Partial;
use self::proofs::{Runs, ScopeDiff};
use self::relation::Matcher;
use self::task::{Earlier, PairedTask, RunFacts};
use self::task_view::TaskView;
use self::without_result::Unlinked;
use crate::model::diff::{Diff, TaskChange};
use crate::model::run::{Run, TaskResult};
use crate::model::scope::Scope;
use crate::model::state::State;
use crate::model::task::Verdict;
use crate::model::warning::WarningKind;

/// Gives each finding and proof of `run` its state and id, and adds those that only the baseline
/// has.
pub fn compare(mut run: Run, baseline: Option<&Diff>, policy: &Policy<'_>) -> Diff {
    let earlier: Vec<&TaskChange> = baseline
        .iter()
        .flat_map(|baseline| &baseline.tasks)
        .filter(|task| task.is_remembered())
        .collect();
    let old: Vec<TaskView> = earlier.iter().map(|task| TaskView::from(*task)).collect();
    let new: Vec<TaskView> = run.tasks.iter().map(TaskView::from).collect();
    let checkout = Checkout::new(policy.tree, if new.is_empty() { &old } else { &new });
    let partial = match (baseline, policy.omissions) {
        (Some(baseline), Omissions::Partial) => {
            Some(Partial { baseline, tree: policy.tree, base: policy.base })
        }
        _ => None,
    };
    let links = link::tasks(&old, &new, &run.names, checkout);
    let unlinked = Unlinked { run: &run, earlier: &earlier, links: &links, checkout, policy };
    let scopes = run.tasks.iter().filter_map(|task| task.scope.as_ref());
    let code =
        CodeChange::new(earlier.iter().filter_map(|task| task.scope.as_ref()), scopes, policy.tree);
    let (mut carried, carry_warning) = unlinked.carry_over(&old, &new);

    let mut unverified_scopes = Vec::new();
    if let Some(partial) = &partial {
        carried.retain(|task| !partial.was_deleted_before(task));
        partial.follow(&mut carried, &run.tasks);
        if carried.iter().any(TaskChange::is_removed) {
            unverified_scopes = partial.new_scopes();
        }
    }
    let added = run.tasks.iter().zip(&links).filter(|(_, link)| link.is_none());
    let added = added.filter_map(|(result, _)| result.scope.as_ref()).chain(&unverified_scopes);
    proofs::deleted::explain(&mut carried, added, &code, policy.tree);
    for task in &mut carried {
        let excuse =
            || task.affected.as_ref().and(policy.marks.of_task(&task.key, Verdict::Unknown));
        task.mark = policy.marks.accepting(&task.key, baseline).or_else(excuse);
    }

    let mut warnings = std::mem::take(&mut run.warnings);
    warnings.append(carry_warning);
    caveats(&run, baseline, &links).for_each(|kind| warnings.add(kind, []));
    for (link, task) in links.iter().zip(&new) {
        let before =
            link.map(|link| &old[link.earlier]).filter(|before| before.key.name == task.key.name);
        if before.is_some_and(|before| checkout.has_lost(before)) {
            warnings.add(WarningKind::ResultWithoutSource, [task.key.name.clone()]);
        }
    }

    let mut tasks = compare_tasks(&mut run, &links, &earlier, &code, baseline, policy);
    tasks.extend(carried);
    let unrun = Unrun::new(&tasks, policy.tree);
    let never_ran = unrun.tasks(baseline, &policy.marks).into_iter();
    let mut other_proofs: BTreeSet<String> =
        unrun.elsewhere.into_iter().chain(unrun.beside).map(|key| key.name).collect();
    if let Some(partial) = &partial {
        tasks.extend(never_ran.filter_map(|task| partial.new_proof(task)));
    } else if policy.omissions == Omissions::Unexpected {
        tasks.extend(never_ran);
    }
    for task in &tasks {
        other_proofs.remove(&task.key.name);
    }
    let missed = baseline.map(|baseline| affected::audit::missed(&tasks, baseline, policy.tree));
    missed
        .into_iter()
        .flatten()
        .for_each(|task| warnings.add(WarningKind::NotSeenAsAffected, [task]));
    tasks.sort_by(|a, b| a.key.cmp(&b.key));
    ids::separate_alerts(&mut tasks);

    let mut names = run.names;
    for file in tasks.iter().flat_map(|task| &task.sources) {
        if let Some(known) = baseline.and_then(|baseline| baseline.names.get(file)) {
            names.entry(file.clone()).or_insert_with(|| known.clone());
        }
    }
    let mut diff = Diff {
        change: Vec::new(),
        statement_index: change::index(&tasks, baseline, policy.tree),
        mutants: run.mutants,
        commit: run.commit,
        branch: run.branch,
        criteria: run.criteria,
        inventory: Some(affected::take_inventory(&tasks, policy.tree)),
        tasks,
        names,
        coverage: run.coverage,
        marks: Vec::new(),
        problems: run.problems,
        warnings,
        unrelated_files: run.unrelated_files,
        other_proofs: Some(other_proofs),
        gate: Some(policy.gate.clone()),
    };
    if let Some(baseline) = baseline {
        diff.change = change::statements(&diff, baseline, &code, policy.tree);
    }
    policy.marks.apply(diff, baseline, policy.tree)
}

/// Takes the tasks out of `run`, and compares each with the `earlier` one that it is linked to.
fn compare_tasks(
    run: &mut Run,
    links: &[Option<Link>],
    earlier: &[&TaskChange],
    code: &CodeChange,
    baseline: Option<&Diff>,
    policy: &Policy<'_>,
) -> Vec<TaskChange> {
    let mut results = std::mem::take(&mut run.tasks);
    let scopes: Vec<Option<Scope>> = results.iter_mut().map(|result| result.scope.take()).collect();
    let is_proved = |(result, _): &(&TaskResult, _)| result.run.verdict != Verdict::Unknown;
    let proved = results.iter().zip(&scopes).filter(is_proved).flat_map(|result| result.1);
    let proved_contracts: BTreeSet<&str> =
        proved.flat_map(|scope| &scope.premises.proved_contracts).map(String::as_str).collect();
    let (run, tree, no_scope) = (&*run, policy.tree, Scope::default());
    let earlier_of = |link: &Option<Link>| {
        link.map(|link| Earlier { task: earlier[link.earlier], has_moved: link.has_moved })
    };
    let pair = |(index, result): (usize, TaskResult)| {
        let earlier = earlier_of(&links[index]);
        let before = earlier.and_then(|earlier| earlier.task.latest_run());
        let runs = Runs {
            old_verifier: before.map(|run| run.verifier.clone()).unwrap_or_default(),
            new_verifier: result.run.verifier.clone(),
            was_proved: earlier
                .is_some_and(|earlier| earlier.task.open_findings().next().is_none()),
            proved_contracts: &proved_contracts,
        };
        let old_scope =
            earlier.and_then(|earlier| earlier.task.scope.as_ref()).unwrap_or(&no_scope);
        let scopes =
            scopes[index].as_ref().map(|scope| ScopeDiff::new(old_scope, scope, code, runs));
        let matcher = matcher(&result, earlier.map(|earlier| earlier.task).zip(baseline), run);
        PairedTask::new(result, earlier, scopes, matcher)
    };
    let paired: Vec<PairedTask> = results.into_par_iter().enumerate().map(pair).collect();
    let suspects = paired.par_iter().flat_map_iter(|task| task.suspects(tree)).collect();
    let mut causes = causes::choose(suspects, tree).into_iter();
    let new_ids = ids::for_new_findings(&paired, earlier);
    let facts = RunFacts {
        commit: run.commit.as_deref(),
        has_problems: !run.problems.is_empty(),
        has_baseline: baseline.is_some(),
        tree,
    };
    let change = |(task, ids): (PairedTask, Vec<String>)| {
        // A proof that is not trusted fixes nothing, so a task's mark comes before its states.
        let mark = policy.marks.of_result(&task.result, task.earlier_run(), baseline);
        nearest::record(task.into_change(ids, mark, facts))
    };
    let mut tasks: Vec<TaskChange> = paired.into_par_iter().zip(new_ids).map(change).collect();
    for ((task, scope), link) in tasks.iter_mut().zip(scopes).zip(links) {
        for finding in task.findings.iter_mut().filter(|finding| finding.state == State::New) {
            finding.changed_line = causes.next().flatten();
        }
        // The next run must be held against the last verdict that could be used.
        let last = earlier_of(link).and_then(|earlier| earlier.task.scope.as_ref());
        task.scope = if run.problems.is_empty() {
            scope.or_else(|| last.cloned())
        } else {
            last.cloned().or(scope)
        };
    }
    tasks.par_iter_mut().zip(links).for_each(|(task, link)| {
        no_verdict::follow_code(
            task,
            earlier_of(link).map(|earlier| earlier.task),
            baseline.is_some(),
            tree,
        );
    });
    tasks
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
) -> impl Iterator<Item = WarningKind> + use<> {
    let has_tasks = !run.tasks.is_empty();
    let has_no_verdict = run.tasks.iter().all(|task| task.run.verdict == Verdict::Unknown);
    let knows_tasks =
        baseline.is_some_and(|baseline| baseline.tasks.iter().any(TaskChange::is_remembered));
    let signs = [
        // With a baseline the gate tells of lost verdicts. Without one, a broken set-up would pass.
        (WarningKind::NoVerdict, baseline.is_none() && has_tasks && has_no_verdict),
        (
            WarningKind::NoTaskInCommon,
            knows_tasks && has_tasks && links.iter().all(Option::is_none),
        ),
        (
            WarningKind::OtherCriteria,
            baseline.is_some_and(|baseline| baseline.criteria != run.criteria),
        ),
    ];
    signs.into_iter().filter_map(|(kind, holds)| holds.then_some(kind))
}
