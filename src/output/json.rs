//! `diff.json`, for scripts. Fields are added, never changed.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use std::collections::BTreeMap;

use super::benchmark::{self, Score};
use super::changes::Counts;
use super::json_kinds::ScopeChangeKind;
use super::{Outputs, scope};
use crate::compare::{FailOn, is_highlighted};
use crate::model::change::{ChangeReach, ChangedStatement};
use crate::model::diff::{Diff, FindingChange, ProofChange, TaskChange};
use crate::model::mutant::Mutant;
use crate::model::scope_change::{Direction, ScopeChange};
use crate::model::state::State;
use crate::model::task::{self, Verdict};
use crate::store::Convert;
use crate::store::v3::{
    self, AppliedMark, ChangedLine, Edit, FailedCheck, MarkRecord, MutantOutcome, Obstacle,
    Outcome, Problem, Resources, Validation, Warning,
};

const DIFF_VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Diff")]
pub struct DiffFile<'a> {
    version: u32,
    category: &'a str,
    commit: Option<&'a str>,
    /// The summary has something to highlight.
    changed: bool,
    /// The gate fails.
    failed: bool,
    /// The conditions of `--fail-on` that hold.
    failures: &'a [FailOn],
    /// Every input could be read.
    complete: bool,
    /// This run's tasks.
    verdicts: Verdicts,
    counts: Counts,
    findings: Vec<FindingRow<'a>>,
    /// Each new finding is in exactly one.
    causes: Vec<CauseRow<'a>>,
    proofs: Vec<ProofRow<'a>>,
    tasks: Vec<TaskRow<'a>>,
    change: ChangeRow<'a>,
    /// The small faults that `proofwatch mutate` tried.
    mutants: Vec<MutantRow<'a>>,
    /// Where tasks state their expected verdicts, and some are expected to fail.
    scores: Vec<Score>,
    marks: Vec<MarkRecord>,
    problems: Vec<Problem>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum WrongVerdict {
    MissedBug,
    FalseAlarm,
}

impl From<task::WrongVerdict> for WrongVerdict {
    fn from(wrong: task::WrongVerdict) -> Self {
        match wrong {
            task::WrongVerdict::MissedBug => Self::MissedBug,
            task::WrongVerdict::FalseAlarm => Self::FalseAlarm,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Verdicts {
    r#true: usize,
    r#false: usize,
    unknown: usize,
}

#[derive(Serialize, JsonSchema)]
struct FindingRow<'a> {
    id: &'a str,
    state: &'static str,
    reason: Option<&'static str>,
    /// The commit at which it turned undecided.
    since: Option<&'a str>,
    /// Why its task needs verifying again, if a partial run left that out.
    affected: Option<String>,
    task: &'a str,
    variant: &'a str,
    property: &'a str,
    title: String,
    /// This run made it new or undecided, and it is neither marked nor expected.
    highlight: bool,
    /// The task's definition expects this violation.
    expected: bool,
    location: Option<Location<'a>>,
    call_path: Vec<&'a str>,
    /// The check that fails, from a verifier that names its checks.
    check: Option<FailedCheck>,
    /// Of an unchanged finding, a line that it depends on and that this change edits.
    touched: Option<ChangedLine>,
    fingerprint: &'a str,
    mark: Option<AppliedMark>,
    /// Its mark knows it as fixed, and this run brought it back.
    returned: bool,
    /// What came of running it as a test, with `--replay`.
    replay: Option<ReplayRow<'a>>,
    /// What a second verifier makes of its witness.
    validation: Option<Validation>,
    traces: usize,
    witnesses: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct ReplayRow<'a> {
    outcome: Outcome,
    reason: Option<Obstacle>,
    detail: &'a str,
    /// In the output folder.
    harness: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Location<'a> {
    file: Option<&'a str>,
    line: u32,
    /// Worked out from the sources; the witness does not name this line.
    inferred: bool,
}

#[derive(Serialize, JsonSchema)]
struct ProofRow<'a> {
    task: &'a str,
    variant: &'a str,
    property: &'a str,
    state: &'static str,
    reason: Option<&'static str>,
    since: Option<&'a str>,
    /// Why its task needs verifying again, if a partial run left that out.
    affected: Option<String>,
    witnesses: &'a [String],
    /// It cuts paths off at a bound, and does not test whether they go on.
    bounded: bool,
    /// What this run took from the proof. Empty if nothing was lost.
    weakened: Vec<ScopeRow<'a>>,
    /// Other differences in the proof's own text. Nothing tells whether it says less or more.
    edited: Vec<ScopeRow<'a>>,
    strengthened: Vec<ScopeRow<'a>>,
}

/// The statements that this change adds or edits, as far as coverage tells of them.
#[derive(Serialize, JsonSchema)]
struct ChangeRow<'a> {
    reached: Vec<Line<'a>>,
    unreached: Vec<UnreachedRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct UnreachedRow<'a> {
    file: &'a str,
    line: u32,
    function: &'a str,
    /// A proof runs its function. Only such a statement fails `--fail-on unreached`.
    highlight: bool,
}

#[derive(Serialize, JsonSchema)]
struct MutantRow<'a> {
    location: Line<'a>,
    original: &'a str,
    replacement: &'a str,
    outcome: MutantOutcome,
    /// The proof that caught it, or else those that were asked.
    tasks: &'a [String],
    /// Why it is undecided.
    reason: Option<&'a str>,
}

impl<'a> ChangeRow<'a> {
    fn new(statements: &'a [ChangedStatement]) -> Self {
        let reached = statements.iter().filter(|statement| statement.reach == ChangeReach::Reached);
        let unreached = |statement: &'a ChangedStatement| UnreachedRow {
            file: &statement.place.file,
            line: statement.place.line,
            function: &statement.function,
            highlight: statement.is_missed(),
        };
        Self {
            reached: reached
                .map(|statement| Line { file: &statement.place.file, line: statement.place.line })
                .collect(),
            unreached: statements
                .iter()
                .filter(|statement| statement.is_unreached())
                .map(unreached)
                .collect(),
        }
    }
}

impl<'a> MutantRow<'a> {
    fn new(mutant: &'a Mutant) -> Self {
        Self {
            location: Line { file: &mutant.place.file, line: mutant.place.line },
            original: &mutant.original,
            replacement: &mutant.replacement,
            outcome: mutant.outcome.convert(),
            tasks: &mutant.tasks,
            reason: mutant.reason.as_deref(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ScopeRow<'a> {
    kind: ScopeChangeKind,
    message: String,
    location: Option<Line<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct CauseRow<'a> {
    /// The changed line, if one is known. Without one, the findings share their function.
    location: Option<Line<'a>>,
    edit: Option<Edit>,
    /// The ids.
    findings: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Line<'a> {
    file: &'a str,
    line: u32,
}

#[derive(Serialize, JsonSchema)]
struct TaskRow<'a> {
    task: &'a str,
    variant: &'a str,
    property: &'a str,
    verdict: v3::Verdict,
    status: &'a str,
    wrong_verdict: Option<WrongVerdict>,
    /// What a second verifier makes of its proof. One that is refuted leaves no verdict.
    validation: Option<Validation>,
    resources: Resources,
    mark: Option<AppliedMark>,
}

pub fn diff(Outputs { report, changes }: &Outputs<'_>) -> Result<Vec<u8>> {
    let diff = &report.diff;
    let with = |verdict| diff.tasks.iter().filter(|task| task.verdict() == Some(verdict)).count();
    pretty(&DiffFile {
        version: DIFF_VERSION,
        category: &report.presentation.category,
        commit: diff.commit.as_deref(),
        changed: !changes.headline.is_empty(),
        failed: !report.failures.is_empty(),
        failures: &report.failures,
        complete: diff.problems.is_empty(),
        verdicts: Verdicts {
            r#true: with(Verdict::True),
            r#false: with(Verdict::False),
            unknown: with(Verdict::Unknown),
        },
        counts: changes.counts,
        findings: diff.findings().map(finding_row).collect(),
        causes: cause_rows(diff),
        proofs: diff.proofs().map(proof_row).collect(),
        tasks: diff.tasks.iter().filter_map(task_row).collect(),
        change: ChangeRow::new(&diff.change),
        mutants: diff.mutants.iter().map(MutantRow::new).collect(),
        scores: benchmark::scores(diff),
        marks: diff.marks.convert(),
        problems: diff.problems.convert(),
        warnings: diff.warnings.convert(),
    })
}

pub fn pretty(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn finding_row<'a>((task, finding): (&'a TaskChange, &'a FindingChange)) -> FindingRow<'a> {
    FindingRow {
        id: &finding.id,
        state: finding.state.name(),
        reason: finding.state.reason(),
        since: since(&finding.state),
        affected: why_affected(task),
        task: &task.key.name,
        variant: &task.key.variant,
        property: finding.property.name(),
        title: finding.title(),
        highlight: is_highlighted(task, finding),
        expected: task.expects(finding),
        location: finding.site.as_ref().map(|site| Location {
            file: site.file.as_deref(),
            line: site.line,
            inferred: site.inferred,
        }),
        call_path: finding.description.call_path(),
        check: finding.description.check.convert(),
        touched: if finding.cause().is_some() {
            None
        } else {
            finding.changed_line.as_ref().map(Convert::convert)
        },
        fingerprint: &finding.fingerprint,
        mark: finding.mark.convert(),
        returned: finding.has_returned,
        replay: finding.replay.as_ref().map(|replay| ReplayRow {
            outcome: replay.outcome.convert(),
            reason: replay.reason.convert(),
            detail: &replay.detail,
            harness: super::replay::harness_path(finding),
        }),
        validation: finding.validation.convert(),
        traces: finding.traces,
        witnesses: &finding.witnesses,
    }
}

fn proof_row<'a>((task, proof): (&'a TaskChange, &'a ProofChange)) -> ProofRow<'a> {
    let row = |change: &'a ScopeChange| ScopeRow {
        kind: ScopeChangeKind::of(change),
        message: scope::clause(change, |text| format!("`{text}`")),
        location: change.place().map(|place| Line { file: &place.file, line: place.line }),
    };
    let rows = |direction| task.proof_changes(direction).map(row).collect();
    ProofRow {
        task: &task.key.name,
        variant: &task.key.variant,
        property: task.key.property.name(),
        state: proof.state.name(),
        reason: proof.state.reason(),
        since: since(&proof.state),
        affected: why_affected(task),
        witnesses: &proof.witnesses,
        bounded: task.is_proved_up_to_bound(),
        weakened: rows(Direction::Weaker),
        edited: rows(Direction::Edited),
        strengthened: rows(Direction::Stronger),
    }
}

fn why_affected(task: &TaskChange) -> Option<String> {
    task.affected.as_ref().map(|reason| super::affected::reason(reason, str::to_owned))
}

fn cause_rows(diff: &Diff) -> Vec<CauseRow<'_>> {
    let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (_, finding) in diff.findings().filter(|listed| listed.1.state == State::New) {
        let cause = finding.cause();
        let function = if cause.is_some() { None } else { finding.function() };
        let key = (cause.is_none(), cause, function);
        groups.entry(key).or_default().push(&finding.id);
    }
    let rows = groups.into_iter().map(|((_, cause, _), findings)| CauseRow {
        location: cause.map(|cause| Line { file: &cause.file, line: cause.line }),
        edit: cause.map(|cause| cause.edit.convert()),
        findings,
    });
    rows.collect()
}

fn task_row(task: &TaskChange) -> Option<TaskRow<'_>> {
    let run = task.run()?;
    Some(TaskRow {
        task: &task.key.name,
        variant: &task.key.variant,
        property: task.key.property.name(),
        verdict: run.verdict.convert(),
        status: &run.status,
        wrong_verdict: run.wrong_verdict().map(WrongVerdict::from),
        validation: run.validation.convert(),
        resources: run.resources.convert(),
        mark: task.mark.convert(),
    })
}

fn since(state: &State) -> Option<&str> {
    match state {
        State::Undecided { since, .. } => since.as_deref(),
        _ => None,
    }
}
