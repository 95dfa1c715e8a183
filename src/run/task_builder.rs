//! All that the inputs say about one task, and the one result that it adds up to.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::RunBuilder;
use super::residual::{FirstRun, Handover};
use super::scope::ScopeBuilder;
use super::traces::Traces;
use super::verdicts::Verdicts;
use crate::group::Classes;
use crate::locate::CompiledCriteria;
use crate::model::finding::Finding;
use crate::model::output::MAX_INVARIANTS;
use crate::model::output::{Detail, Invariant};
use crate::model::run::TaskResult;
use crate::model::scope::Scope;
use crate::model::task::{Proof, TaskKey, Thoroughness, Verdict, VerifierRun};
use crate::source::SourceTree;
use crate::store::v1::fingerprint;

const UNSOUND: &str = "The verifier warns that its verdicts on these tasks may be unsound. An ignored quantifier needs constant bounds or an SMT solver.";

#[derive(Default)]
pub struct TaskBuilder {
    pub key: TaskKey,
    pub in_sources: bool,
    pub inputs: Vec<String>,
    pub sources: BTreeSet<String>,
    /// The folders that its results lie in.
    pub result_folders: BTreeSet<String>,
    /// For each folder and extension, the name of one of its result files.
    pub first_stems: BTreeMap<(String, Option<String>), String>,
    /// What each form of its result says, from a verifier that writes several.
    pub forms: BTreeMap<Detail, TaskBuilder>,
    /// What makes its result less exact, each with the source file that it is about, if any.
    pub caveats: BTreeSet<(&'static str, Option<String>)>,
    pub verdicts: Verdicts,
    /// What BenchExec says.
    pub benchmark: Option<VerifierRun>,
    pub traces: Traces,
    pub scope: ScopeBuilder,
    /// The scope that a shard made.
    finished_scope: Option<Scope>,
    proof_witnesses: BTreeSet<String>,
    invariants: BTreeSet<Invariant>,
    pub handover: Handover,
}

impl TaskBuilder {
    pub fn new(key: TaskKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn has_traces(&self) -> bool {
        !self.traces.is_empty()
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

    /// Adds what a shard made of its own files.
    pub fn add_result(&mut self, result: TaskResult) {
        self.in_sources |= result.in_sources;
        if self.inputs.is_empty() {
            self.inputs = result.inputs;
        }
        self.sources.extend(result.sources);
        self.finished_scope = self.finished_scope.take().or(result.scope);
        self.verdicts.add(result.run);
        self.traces.absorb(Classes::of_findings(result.findings));
        self.add_proof(result.proof.unwrap_or_default());
        self.handover.add_unverified(result.unverified);
    }

    /// Adds the task of those witnesses of the same program that name no specification.
    pub fn absorb_unspecified(&mut self, mut other: Self) {
        self.traces.add_logged();
        other.traces.add_logged();
        // A verifier that lists its checks may also write one witness, with no producer, for a
        // failure on its list. The list names the site, where the witness only lets us guess it.
        let repeats_the_list = self.verdicts.stated.iter().any(|run| run.checks.is_some())
            && self.traces.has_own()
            && other.traces.has_one()
            && other.verdicts.stated.iter().all(|run| run.verifier.name.is_empty());
        self.add_proof(other.take_proof());
        self.caveats.append(&mut other.caveats);
        self.handover.absorb(other.handover);
        self.sources.append(&mut other.sources);
        self.result_folders.append(&mut other.result_folders);
        self.scope.files.append(&mut other.scope.files);
        self.verdicts.unconfirmed = self.verdicts.unconfirmed.take().or(other.verdicts.unconfirmed);
        other.verdicts.stated.into_iter().for_each(|run| self.verdicts.add(run));
        if !repeats_the_list {
            self.traces.absorb(other.traces.into_plain_classes());
        }
    }

    /// The files of the sources that its results name.
    pub fn named_files(&self) -> impl Iterator<Item = &String> {
        let scopes = self.forms.values().chain([self]).map(|form| &form.scope);
        scopes.flat_map(|scope| &scope.files).chain(&self.inputs)
    }

    pub fn has_verdict(&self) -> bool {
        let mut runs = self.verdicts.stated.iter().chain(&self.benchmark);
        runs.any(|run| run.verdict != Verdict::Unknown)
            || self.forms.values().any(Self::has_verdict)
    }

    /// Makes this result of a residual that of the `unfinished` task, or else of its own.
    pub fn continue_from(&mut self, first_run: FirstRun, unfinished: Option<Self>) {
        if let Some(task) = unfinished {
            (self.key, self.in_sources) = (task.key, task.in_sources);
            self.handover.unverified = task.handover.unverified;
        }
        // An automaton's own run only says that there is no verdict yet.
        self.verdicts.stated.retain(|run| *run != VerifierRun::default());
        self.inputs = vec![first_run.program.clone()];
        self.handover.first_run = Some(first_run);
    }

    pub fn finish(
        mut self,
        criteria: &CompiledCriteria,
        tree: Option<&SourceTree>,
        builder: &RunBuilder,
    ) -> TaskResult {
        self.traces.add_logged();
        self.take_fullest_form();
        for (caveat, file) in std::mem::take(&mut self.caveats) {
            builder.warn(caveat, file.unwrap_or_else(|| self.key.name.clone()));
        }
        let mut traces = std::mem::take(&mut self.traces);
        if self.verdicts.is_stale() {
            traces = Traces::default();
        }
        let verdicts = std::mem::take(&mut self.verdicts);
        let mut run = verdicts.settle(self.benchmark.take(), &self.key, builder);
        if let Some(first_run) = &self.handover.first_run {
            run = first_run.with(run, &self.key.property);
            self.scope.forget_files();
        }
        let has_many_traces = traces.has_many();
        let findings = traces.into_classes().into_findings(criteria);
        let scope =
            (run.verdict != Verdict::Unknown).then(|| self.take_scope(&findings, tree)).flatten();
        if run.verdict == Verdict::Unknown {
            // Without a scope, only these tell a later run what the task is about.
            self.sources.extend(self.scope.files.iter().cloned());
        }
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
            unverified: if run.verdict == Verdict::Unknown {
                self.handover.unverified
            } else {
                None
            },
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
