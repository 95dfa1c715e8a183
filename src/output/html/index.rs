//! What the page unpacks at once: every task and finding, without traces.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::invariants::InvariantChange;
use super::sections::SectionData;
use super::{quoted, task_id};
use crate::compare::{FailOn, is_highlighted};
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::finding::{ChangedLine, TraceStep};
use crate::model::mark::{AppliedMark, MarkRecord};
use crate::model::property::Property;
use crate::model::replay::Outcome;
use crate::model::run::Problem;
use crate::model::scope_change::Direction;
use crate::model::state::{Matching, State};
use crate::model::task::{Resources, Verdict, Verifier, VerifierRun, WrongVerdict};
use crate::model::unverified::Unverified;
use crate::model::validation::Validation;
use crate::model::warning::Warning;
use crate::output::Outputs;
use crate::output::changes::gate;
use crate::output::{Report, affected, blind_spots, marks, scope, words};

#[derive(Default, Serialize)]
pub struct Index<'a> {
    is_one_witness: bool,
    headline: String,
    background: String,
    failures: &'a [FailOn],
    /// What this change does to the gate, and what fails it however old it is.
    gate_notes: Vec<String>,
    category: &'a str,
    link_base: Option<&'a str>,
    baseline_note: Option<&'a str>,
    sections: Vec<SectionData<'a>>,
    /// The ids of the tasks.
    proofs_lost: Vec<String>,
    proofs_new: Vec<String>,
    head: ComparedRun<'a>,
    baseline: Option<ComparedRun<'a>>,
    tasks: Vec<TaskRow<'a>>,
    marks: Vec<MarkRow<'a>>,
    problems: &'a [Problem],
    warnings: Vec<Warning<'a>>,
}

/// One of the two runs.
#[derive(Default, Serialize)]
struct ComparedRun<'a> {
    commit: Option<&'a str>,
    branch: Option<&'a str>,
    /// The totals for each property that tasks check.
    totals: BTreeMap<&'a str, Totals>,
    /// The runs that have no task in the other snapshot are here too, for the quantile plots.
    runs: Vec<Measured<'a>>,
}

#[derive(Default, Serialize)]
struct Totals {
    tasks: usize,
    proofs: usize,
    unknowns: usize,
    traces: usize,
    findings: usize,
    seconds: f64,
}

#[derive(Serialize)]
struct Measured<'a> {
    property: &'a Property,
    verdict: Verdict,
    resources: Resources,
    verifier: &'a Verifier,
}

#[derive(Serialize)]
struct TaskRow<'a> {
    id: String,
    name: &'a str,
    short_name: &'a str,
    property: &'a Property,
    variant: &'a str,
    inputs: &'a [String],
    run: Option<&'a VerifierRun>,
    previous: Option<&'a VerifierRun>,
    wrong_verdict: Option<WrongVerdict>,
    unverified: Option<&'a Unverified>,
    mark: Option<&'a AppliedMark>,
    proof: Option<ProofRow<'a>>,
    findings: Vec<FindingRow<'a>>,
    scope: Vec<blind_spots::Row>,
    /// The scope is that of the last run with a verdict.
    has_old_scope: bool,
    /// A partial run left it out.
    is_left_out: bool,
    /// Why the run should not have left it out, as a clause.
    affected: Option<String>,
    is_bounded: bool,
    /// What this run did to the scope. Each is a clause, or empty.
    weaker: String,
    edited: String,
    stronger: String,
}

#[derive(Serialize)]
struct ProofRow<'a> {
    state: &'a State,
    why: String,
    witnesses: &'a [String],
    #[serde(flatten)]
    invariants: InvariantChange<'a>,
}

#[derive(Serialize)]
struct FindingRow<'a> {
    id: &'a str,
    state: &'a State,
    why: String,
    fault: String,
    function: Option<&'a str>,
    property: &'a Property,
    message: Option<&'a str>,
    /// What goes wrong, with which values and inputs.
    sentence: Option<String>,
    changed_line: Option<&'a ChangedLine>,
    file: Option<&'a str>,
    line: Option<u32>,
    is_inferred: bool,
    /// The text of the site's line.
    code: Option<&'a str>,
    /// A data race has one access for each thread.
    accesses: Vec<&'a TraceStep>,
    call_path: Vec<&'a str>,
    values: Vec<String>,
    traces: usize,
    is_highlighted: bool,
    is_expected: bool,
    has_returned: bool,
    replay: Option<Outcome>,
    validation: Option<&'a Validation>,
    matching: Option<&'a Matching>,
    mark: Option<&'a AppliedMark>,
}

#[derive(Serialize)]
struct MarkRow<'a> {
    #[serde(flatten)]
    record: &'a MarkRecord,
    trouble: Option<&'static str>,
    /// Such as `covers 2 findings`.
    in_words: String,
}

impl<'a> Index<'a> {
    pub fn of_run(Outputs { report, changes }: &'a Outputs<'a>) -> Self {
        let (diff, baseline) = (&report.diff, report.baseline.as_ref());
        let contracts = blind_spots::proved_contracts(diff);
        let ids = |tasks: &[&TaskChange]| tasks.iter().map(|task| task_id(&task.key)).collect();
        Self {
            is_one_witness: false,
            headline: changes.headline.clone(),
            background: changes.background.clone(),
            failures: &report.failures,
            gate_notes: gate_notes(report),
            category: &report.presentation.category,
            link_base: report.presentation.link_base.as_deref(),
            baseline_note: report.presentation.baseline_note.as_deref(),
            sections: changes.sections.iter().map(SectionData::new).collect(),
            proofs_lost: ids(&changes.proofs_lost),
            proofs_new: ids(&changes.proofs_new),
            head: ComparedRun::new(diff),
            baseline: baseline.map(ComparedRun::new),
            tasks: diff.tasks.iter().map(|task| TaskRow::new(task, baseline, &contracts)).collect(),
            marks: diff.marks.iter().map(MarkRow::new).collect(),
            problems: &diff.problems,
            warnings: diff.warnings.iter().collect(),
        }
    }

    pub fn of_witness(diff: &'a Diff) -> Self {
        Self {
            is_one_witness: true,
            headline: diff.tasks.iter().map(|task| task.key.short_name()).collect(),
            tasks: diff
                .tasks
                .iter()
                .map(|task| TaskRow::new(task, None, &BTreeSet::new()))
                .collect(),
            ..Self::default()
        }
    }

    pub fn title(&self) -> String {
        let headline = if self.headline.is_empty() { "no change" } else { &self.headline };
        format!("proofwatch: {headline}")
    }
}

impl<'a> ComparedRun<'a> {
    fn new(diff: &'a Diff) -> Self {
        let mut compared = Self {
            commit: diff.commit.as_deref(),
            branch: diff.branch.as_deref(),
            ..Self::default()
        };
        for task in &diff.tasks {
            let totals = compared.totals.entry(task.key.property.name()).or_default();
            let Some(run) = task.run() else { continue };
            totals.tasks += 1;
            totals.proofs +=
                usize::from(task.proof.as_ref().is_some_and(|proof| proof.state.is_live()));
            totals.unknowns += usize::from(run.verdict == Verdict::Unknown);
            totals.seconds += run.resources.seconds().unwrap_or(0.0);
            for finding in task.findings.iter().filter(|finding| finding.state.is_live()) {
                totals.findings += 1;
                totals.traces += finding.traces;
            }
            compared.runs.push(Measured {
                property: &task.key.property,
                verdict: run.verdict,
                resources: run.resources,
                verifier: &run.verifier,
            });
        }
        compared
    }
}

impl<'a> TaskRow<'a> {
    fn new(
        task: &'a TaskChange,
        baseline: Option<&'a Diff>,
        proved_contracts: &BTreeSet<&String>,
    ) -> Self {
        let earlier = baseline.and_then(|baseline| {
            baseline.task(&task.key)?.proof.as_ref().filter(|proof| !proof.state.is_absent())
        });
        Self {
            id: task_id(&task.key),
            name: &task.key.name,
            short_name: task.key.short_name(),
            property: &task.key.property,
            variant: &task.key.variant,
            inputs: &task.inputs,
            run: task.run(),
            previous: task.previous.as_ref(),
            wrong_verdict: task.run().and_then(VerifierRun::wrong_verdict),
            unverified: task.unverified.as_ref(),
            mark: task.mark.as_ref(),
            proof: task.proof.as_ref().map(|proof| ProofRow {
                state: &proof.state,
                why: words::why(task, &proof.state, str::to_owned),
                witnesses: &proof.witnesses,
                invariants: InvariantChange::new(proof, earlier),
            }),
            findings: task.findings.iter().map(|finding| FindingRow::new(task, finding)).collect(),
            scope: task
                .scope
                .iter()
                .flat_map(|scope| blind_spots::rows(scope, proved_contracts))
                .collect(),
            has_old_scope: task.scope.is_some() && !task.has_verdict(),
            is_left_out: task.is_left_out(),
            affected: task.affected.as_ref().map(|reason| affected::reason(reason, quoted)),
            is_bounded: task.is_proved_up_to_bound(),
            weaker: scope::clauses(task, Direction::Weaker, quoted),
            edited: scope::clauses(task, Direction::Edited, quoted),
            stronger: scope::clauses(task, Direction::Stronger, quoted),
        }
    }
}

impl<'a> FindingRow<'a> {
    fn new(task: &TaskChange, finding: &'a FindingChange) -> Self {
        let site = finding.site.as_ref();
        let code = site.and_then(|site| site.snippet.iter().find(|line| line.0 == site.line));
        Self {
            id: &finding.id,
            state: &finding.state,
            why: words::why(task, &finding.state, str::to_owned),
            fault: words::capitalized(&finding.fault()),
            function: finding.function(),
            property: &finding.property,
            message: finding.message.as_deref(),
            sentence: words::sentence(finding, quoted, str::to_owned),
            changed_line: finding.changed_line.as_ref(),
            file: site.and_then(|site| site.file.as_deref()),
            line: site.map(|site| site.line),
            is_inferred: site.is_some_and(|site| site.inferred),
            code: code.map(|line| line.1.trim()),
            accesses: finding.steps.iter().filter(|step| step.violation).collect(),
            call_path: words::abridged(&finding.description.call_path()),
            values: words::key_values(finding),
            traces: finding.traces,
            is_highlighted: is_highlighted(task, finding),
            is_expected: task.expects(finding),
            has_returned: finding.has_returned,
            replay: finding.replay.as_ref().map(|replay| replay.outcome),
            validation: finding.validation.as_ref(),
            matching: finding.matching.as_ref(),
            mark: finding.mark.as_ref(),
        }
    }
}

impl<'a> MarkRow<'a> {
    fn new(record: &'a MarkRecord) -> Self {
        Self { record, trouble: record.standing.trouble(), in_words: marks::standing(record) }
    }
}

fn gate_notes(report: &Report) -> Vec<String> {
    let loosened = gate::loosenings(report).into_iter();
    let loosened = loosened.map(|clause| format!("This change edits the gate: {clause}."));
    loosened.chain(gate::standing_failures(report, quoted)).collect()
}
