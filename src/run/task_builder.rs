//! All that the inputs say about one task, and the one result that it adds up to.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::RunBuilder;
use super::residual::FirstRun;
use super::scope::ScopeBuilder;
use crate::group::Classes;
use crate::locate::CompiledCriteria;
use crate::model::finding::Finding;
use crate::model::output::MAX_INVARIANTS;
use crate::model::output::{Detail, Invariant, SideOutput, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::run::TaskResult;
use crate::model::scope::Scope;
use crate::model::task::{Proof, TaskKey, Thoroughness, Verdict, VerifierRun};
use crate::model::trace::Trace;
use crate::model::unverified::Unverified;
use crate::read::Log;
use crate::source::SourceTree;
use crate::store::v1::fingerprint;

const UNSOUND: &str = "The verifier warns that it ignores a part of these tasks, so their verdicts may be wrong. A quantifier needs constant bounds or an SMT solver.";
const NO_LOGS: &str = "BenchExec's logs are missing for these tasks, so nothing tells why they have no verdict. Keep the logfiles archive beside the results.";

#[derive(Default)]
pub struct TaskBuilder {
    pub key: TaskKey,
    pub in_sources: bool,
    pub inputs: Vec<String>,
    pub sources: BTreeSet<String>,
    /// What each form of its result says, from a verifier that writes several.
    pub forms: BTreeMap<Detail, TaskBuilder>,
    /// What makes its result less exact.
    pub caveats: BTreeSet<&'static str>,
    /// The same, each with the source file that it is about.
    pub source_warnings: BTreeSet<(&'static str, String)>,
    pub scope: ScopeBuilder,
    /// The scope that a shard made.
    finished_scope: Option<Scope>,
    /// What the record of its job says.
    job: Option<SideOutput>,
    /// BenchExec's account.
    pub benchmark: Option<VerifierRun>,
    /// The distinct accounts that the verifier's own files give.
    accounts: Vec<VerifierRun>,
    /// The account of a file that does not say that it is a proof.
    pub unconfirmed: Option<VerifierRun>,
    /// A witness of `false` turned out to show no bug in the program.
    pub is_inconclusive: bool,
    classes: Classes,
    /// The first trace, located with what BenchExec's status and log add. They speak of one
    /// violation, so this replaces `classes` only if no second trace comes.
    pub only_trace: Option<Classes>,
    /// What the traces in `classes` violate.
    traced: BTreeSet<Violation>,
    /// The traces of logs, which count only if no other file has the same violation.
    logged: BTreeMap<Violation, Classes>,
    /// For each folder and extension, the name of one of its result files.
    pub first_stems: BTreeMap<(String, Option<String>), String>,
    proof_witnesses: BTreeSet<String>,
    invariants: BTreeSet<Invariant>,
    unverified: Option<Unverified>,
    /// The labels of the residuals that would finish it, each with its program.
    pub residuals: BTreeMap<String, String>,
    /// Set if its result is that of such a residual.
    first_run: Option<FirstRun>,
    /// The name and the content of BenchExec's log.
    log: Option<(String, Log)>,
}

/// What a trace says that it violates.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    property: Property,
    /// The file's name and the line. A leak has none of its own.
    position: Option<(String, u32)>,
}

impl Violation {
    pub fn of(output: &VerifierOutput<'_>, trace: &Trace<'_>) -> Self {
        let last_position = || {
            let step = trace.steps.last()?;
            let file = output.files.get(step.file? as usize)?;
            Some((paths::file_name(file).to_owned(), step.line?))
        };
        let position = if trace.property.is_leak() { None } else { last_position() };
        Self { property: trace.property.clone(), position }
    }
}

impl TaskBuilder {
    pub fn new(key: TaskKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn add_account(&mut self, account: VerifierRun) {
        if !self.accounts.contains(&account) {
            self.accounts.push(account);
        }
    }

    pub fn add_side(&mut self, side: &SideOutput) {
        self.scope.add_side(side);
        if side.options.is_some() {
            self.job = Some(side.clone());
        }
    }

    /// Where a trace of `violation` goes.
    pub fn classes_for(&mut self, violation: Violation, is_logged: bool) -> &mut Classes {
        if is_logged {
            return self.logged.entry(violation).or_default();
        }
        self.traced.insert(violation);
        &mut self.classes
    }

    pub fn has_traces(&self) -> bool {
        !self.classes.is_empty() || !self.logged.is_empty()
    }

    pub fn log(&self) -> Option<&Log> {
        self.log.as_ref().map(|(_, log)| log)
    }

    /// Of several logs, the one whose name sorts first counts.
    pub fn add_log(&mut self, name: &str, log: Log) {
        if self.log.as_ref().is_none_or(|(known, _)| name < known.as_str()) {
            self.log = Some((name.to_owned(), log));
        }
    }

    pub fn add_proof(&mut self, proof: Proof) {
        self.proof_witnesses.extend(proof.witnesses);
        for invariant in proof.invariants {
            self.invariants.insert(invariant);
            if self.invariants.len() > MAX_INVARIANTS {
                self.invariants.pop_last();
            }
        }
    }

    /// Of several automata, the one that leaves most unverified counts.
    pub fn add_unverified(&mut self, other: Option<Unverified>) {
        let rank = |automaton: &Unverified| (automaton.extent, automaton.automaton.clone());
        self.unverified = self.unverified.take().into_iter().chain(other).max_by_key(rank);
    }

    /// Adds what a shard made of its own files.
    pub fn add_result(&mut self, result: TaskResult) {
        self.in_sources |= result.in_sources;
        if self.inputs.is_empty() {
            self.inputs = result.inputs;
        }
        self.sources.extend(result.sources);
        self.finished_scope = self.finished_scope.take().or(result.scope);
        self.add_account(result.run);
        self.classes.absorb(Classes::of_findings(result.findings));
        self.add_proof(result.proof.unwrap_or_default());
        self.add_unverified(result.unverified);
    }

    /// Adds the task of those witnesses of the same program that name no specification.
    pub fn absorb_unspecified(&mut self, mut other: Self) {
        self.add_logged_traces();
        other.add_logged_traces();
        // A verifier that lists its checks may also write one witness, with no producer, for a
        // failure on its list. The list names the site, where the witness only lets us guess it.
        let repeats_the_list = self.accounts.iter().any(|account| account.checks.is_some())
            && !self.traced.is_empty()
            && other.classes.has_one_trace()
            && other.accounts.iter().all(|account| account.verifier.name.is_empty());
        self.caveats.append(&mut other.caveats);
        self.source_warnings.append(&mut other.source_warnings);
        self.unconfirmed = self.unconfirmed.take().or(other.unconfirmed.take());
        self.add_proof(other.take_proof());
        self.add_unverified(other.unverified);
        self.residuals.append(&mut other.residuals);
        self.sources.append(&mut other.sources);
        self.scope.files.append(&mut other.scope.files);
        other.accounts.into_iter().for_each(|account| self.add_account(account));
        if !repeats_the_list {
            self.classes.absorb(other.classes);
        }
    }

    /// The files of the sources that its results name.
    pub fn named_files(&self) -> impl Iterator<Item = &String> {
        let scopes = self.forms.values().chain([self]).map(|form| &form.scope);
        scopes.flat_map(|scope| &scope.files).chain(&self.inputs)
    }

    pub fn has_verdict(&self) -> bool {
        let mut runs = self.accounts.iter().chain(&self.benchmark);
        runs.any(|run| run.verdict != Verdict::Unknown)
            || self.forms.values().any(Self::has_verdict)
    }

    /// Makes this result of a residual that of the `unfinished` task, or else of its own.
    pub fn continue_from(&mut self, first_run: FirstRun, unfinished: Option<Self>) {
        if let Some(task) = unfinished {
            (self.key, self.in_sources) = (task.key, task.in_sources);
            self.unverified = task.unverified;
        }
        // An automaton's own account is only that there is no verdict yet.
        self.accounts.retain(|account| *account != VerifierRun::default());
        self.inputs = vec![first_run.program.clone()];
        self.first_run = Some(first_run);
    }

    pub fn finish(
        mut self,
        criteria: &CompiledCriteria,
        tree: Option<&SourceTree>,
        builder: &RunBuilder,
    ) -> TaskResult {
        self.add_logged_traces();
        self.take_fullest_form();
        self.caveats.iter().for_each(|caveat| builder.warn(caveat, self.key.name.clone()));
        std::mem::take(&mut self.source_warnings)
            .into_iter()
            .for_each(|it| builder.warn(it.0, it.1));
        let mut run = self.settle_run(builder);
        if let Some(job) = self.job.take() {
            if job.is_stale {
                (run.verdict, self.classes) = (Verdict::Unknown, Classes::default());
            }
            run = with_job(run, job);
        }
        if let Some(first_run) = &self.first_run {
            run = first_run.with(run, &self.key.property);
            self.scope.forget_files();
        }
        let has_many_traces = self.classes.has_many_traces();
        let classes = match self.only_trace.take() {
            Some(only_trace) if self.classes.has_one_trace() => only_trace,
            _ => std::mem::take(&mut self.classes),
        };
        let findings = classes.into_findings(criteria);
        let scope =
            (run.verdict != Verdict::Unknown).then(|| self.take_scope(&findings, tree)).flatten();
        if let Some((checks, scope)) = run.checks.as_mut().zip(scope.as_ref()) {
            checks.are_bounded |= scope.premises.cuts_paths;
        }
        for warning in scope.iter().flat_map(|scope| &scope.premises.warnings) {
            builder.warn(UNSOUND, format!("{}: {warning}", self.key.name));
        }
        if has_many_traces {
            run.thoroughness = run.thoroughness.max(Thoroughness::EveryBug);
        }
        let proof = (run.verdict == Verdict::True).then(|| self.take_proof());
        TaskResult {
            findings: completed(findings, &self.key, &run),
            key: self.key,
            in_sources: self.in_sources,
            inputs: self.inputs,
            sources: self.sources.into_iter().collect(),
            scope,
            proof,
            unverified: if run.verdict == Verdict::Unknown { self.unverified } else { None },
            run,
        }
    }

    fn take_fullest_form(&mut self) {
        let Some((detail, mut form)) = self.forms.pop_last() else { return };
        if detail > Detail::Salvaged || !self.has_traces() {
            self.scope.absorb(std::mem::take(&mut form.scope));
            self.absorb_unspecified(form);
        }
    }

    fn take_scope(&mut self, findings: &[Finding], tree: Option<&SourceTree>) -> Option<Scope> {
        let Some(tree) = tree else { return self.finished_scope.take() };
        let mut scope = std::mem::take(&mut self.scope);
        scope.files.extend(self.inputs.iter().chain(&self.sources).cloned());
        findings.iter().for_each(|finding| scope.add_trail(&finding.trail));
        if self.in_sources {
            scope.files.extend(tree.files_of_task(&self.key.name));
        }
        let finished = scope.finish(tree);
        // The sources of findings are needed again, to compare and to show them.
        if findings.is_empty() {
            tree.forget(&scope.files);
        }
        finished
    }

    fn take_proof(&mut self) -> Proof {
        Proof {
            witnesses: std::mem::take(&mut self.proof_witnesses).into_iter().collect(),
            invariants: std::mem::take(&mut self.invariants).into_iter().collect(),
        }
    }

    fn add_logged_traces(&mut self) {
        for (violation, classes) in std::mem::take(&mut self.logged) {
            if self.traced.insert(violation) {
                self.classes.absorb(classes);
            }
        }
    }

    fn settle_run(&mut self, builder: &RunBuilder) -> VerifierRun {
        if let Some(account) =
            self.unconfirmed.take().filter(|_| self.accounts.is_empty() && self.benchmark.is_none())
        {
            let status = "a witness that states neither a violation nor a proof".to_owned();
            return VerifierRun { verdict: Verdict::Unknown, status, ..account };
        }
        let says =
            |verdict| self.accounts.iter().chain(&self.benchmark).any(|run| run.verdict == verdict);
        if says(Verdict::True) && says(Verdict::False) {
            builder.warn_of_conflict(&self.key);
        }
        let stated = VerifierRun::join(std::mem::take(&mut self.accounts)).unwrap_or_default();
        let Some(benchmark) = self.benchmark.take() else { return stated };
        let mut run = VerifierRun {
            thoroughness: benchmark.thoroughness.max(stated.thoroughness),
            checks: stated.checks,
            ..benchmark
        };
        // BenchExec takes a bounded run for a proof, and a weak annotation for a bug.
        let is_overstated = run.verdict == Verdict::True && !stated.verifier.name.is_empty()
            || self.is_inconclusive;
        match (run.verdict, stated.verdict) {
            (Verdict::True, Verdict::False) => run.verdict = Verdict::False,
            (_, Verdict::Unknown) if is_overstated => {
                (run.verdict, run.status) = (Verdict::Unknown, stated.status);
            }
            // A run that was stopped may have left witnesses, but not all that it would have.
            (Verdict::Unknown, _) => {
                run.log_tail = self.log.take().map(|(_, log)| log.tail);
                if run.log_tail.is_none() && !run.status.is_empty() {
                    builder.warn(NO_LOGS, self.key.name.clone());
                }
            }
            _ => {}
        }
        run
    }
}

/// A job that was stopped proves nothing, whatever it wrote until then.
fn with_job(mut run: VerifierRun, job: SideOutput) -> VerifierRun {
    run.verifier.options = job.options.unwrap_or_default();
    run.resources = job.resources;
    if let Some(failure) = job.failure {
        run.status = failure;
        run.thoroughness = Thoroughness::Unfinished;
        run.verdict = run.verdict.max(Verdict::Unknown);
    }
    run
}

/// Gives a `false` without a witness its finding, and sorts the findings: by position, and then by
/// what does not depend on how the files were read.
fn completed(mut findings: Vec<Finding>, task: &TaskKey, run: &VerifierRun) -> Vec<Finding> {
    let violated = run.violated();
    match &mut findings[..] {
        [] if run.verdict == Verdict::False => {
            findings.push(Finding::without_trace(task.property.narrowed_by(&violated)));
        }
        // A status such as `false(valid-free)` speaks of one violation, so it must be this one.
        [only] if only.property == violated.family() => only.property = violated,
        _ => {}
    }
    for finding in &mut findings {
        finding.is_within_bounds |= run.checks.as_ref().is_some_and(|checks| checks.are_bounded);
    }
    findings.sort_by_cached_key(|finding| {
        let site = finding.site.as_ref().map(|site| (site.file.clone(), site.line));
        let lines: Vec<u32> =
            finding.description.anchors.iter().map(|anchor| anchor.line).collect();
        let routes = fingerprint::of_routes(&finding.description);
        (site, lines, routes, finding.property.clone(), finding.representative.clone())
    });
    findings
}
