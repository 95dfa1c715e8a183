//! All that the inputs say about one task, and the one result that it adds up to.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::RunBuilder;
use super::outputs::Outputs;
use super::residual::{FirstRun, Handover};
use super::scope::ScopeBuilder;
use super::traces::Traces;
use crate::group::Classes;
use crate::locate::CompiledCriteria;
use crate::model::finding::Finding;
use crate::model::output::Detail;
use crate::model::paths;
use crate::model::run::TaskResult;
use crate::model::scope::Scope;
use crate::model::task::{TaskKey, Thoroughness, Verdict, VerifierRun};
use crate::model::warning::WarningKind;
use crate::source::SourceTree;
use crate::source::scope::KnownScopes;
use crate::store::v1::fingerprint;

#[derive(Default)]
pub struct TaskBuilder {
    pub key: TaskKey,
    pub in_sources: bool,
    pub inputs: Vec<String>,
    pub outputs: Outputs,
    /// A verifier may write one result in several forms. Only the fullest of them counts.
    pub forms: BTreeMap<Detail, Outputs>,
    /// What BenchExec says.
    pub benchmark: Option<VerifierRun>,
    pub handover: Handover,
    pub result_files: ResultFiles,
    /// The scope that a shard made.
    finished_scope: Option<Scope>,
}

/// Where a task's results lie.
#[derive(Default)]
pub struct ResultFiles {
    pub folders: BTreeSet<String>,
    /// For each folder and extension, the name of one file.
    first_stems: BTreeMap<(String, Option<String>), String>,
}

impl ResultFiles {
    /// Notes `file`, and tells whether its folder has another result with the same extension.
    pub fn has_other_like(&mut self, file: &str) -> bool {
        let file = paths::uncompressed(file);
        let kind = (paths::folder(file).to_owned(), file.rsplit('.').next().map(str::to_owned));
        let stem = paths::stem(file);
        self.first_stems.entry(kind).or_insert_with(|| stem.to_owned()) != stem
    }
}

impl TaskBuilder {
    pub fn new(key: TaskKey) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn has_traces(&self) -> bool {
        !self.outputs.traces.is_empty()
    }

    pub fn has_verdict(&self) -> bool {
        self.benchmark.as_ref().is_some_and(|run| run.verdict != Verdict::Unknown)
            || self.all_outputs().any(Outputs::has_verdict)
    }

    /// The files of the sources that its results name.
    pub fn named_files(&self) -> impl Iterator<Item = &String> {
        self.all_outputs().flat_map(|outputs| &outputs.scope.files).chain(&self.inputs)
    }

    fn all_outputs(&self) -> impl Iterator<Item = &Outputs> {
        self.forms.values().chain([&self.outputs])
    }

    /// Adds what a shard made of its own files.
    pub fn add_result(&mut self, result: TaskResult) {
        self.in_sources |= result.in_sources;
        if self.inputs.is_empty() {
            self.inputs = result.inputs;
        }
        self.finished_scope = self.finished_scope.take().or(result.scope);
        self.handover.add_unverified(result.unverified);
        self.outputs.sources.extend(result.sources);
        self.outputs.verdicts.add(result.run);
        self.outputs.traces.absorb(Classes::of_findings(result.findings));
        self.outputs.proof.add(result.proof.unwrap_or_default());
    }

    /// Adds the task of those witnesses of the same program that name no specification.
    pub fn absorb_unspecified(&mut self, mut other: Self) {
        self.outputs.absorb(other.outputs);
        self.handover.absorb(other.handover);
        self.result_files.folders.append(&mut other.result_files.folders);
    }

    /// Makes this result of a residual that of the `unfinished` task, or else of its own.
    pub fn continue_from(&mut self, first_run: FirstRun, unfinished: Option<Self>) {
        if let Some(task) = unfinished {
            (self.key, self.in_sources) = (task.key, task.in_sources);
            self.handover.unverified = task.handover.unverified;
        }
        // An automaton's own run only says that there is no verdict yet.
        self.outputs.verdicts.stated.retain(|run| *run != VerifierRun::default());
        self.inputs = vec![first_run.program.clone()];
        self.handover.first_run = Some(first_run);
    }

    pub fn finish(
        mut self,
        criteria: &CompiledCriteria,
        tree: Option<&SourceTree>,
        known: &KnownScopes<'_>,
        builder: &RunBuilder,
    ) -> TaskResult {
        let Outputs { verdicts, mut traces, proof, mut scope, mut sources, caveats } =
            self.take_outputs();
        for (caveat, file) in caveats {
            builder.warn(caveat, file.unwrap_or_else(|| self.key.name.clone()));
        }
        if verdicts.is_stale() {
            traces = Traces::default();
        }
        let mut run = verdicts.settle(self.benchmark.take(), &self.key, builder);
        if let Some(first_run) = &self.handover.first_run {
            run = first_run.with(run, &self.key.property);
            scope.forget_files();
        }
        if traces.has_many() {
            run.thoroughness = run.thoroughness.max(Thoroughness::EveryBug);
        }
        let findings = traces.into_classes().into_findings(criteria);
        let scope = if run.verdict == Verdict::Unknown {
            // Without a scope, only these tell a later run what the task is about.
            sources.extend(scope.files);
            None
        } else {
            self.handover.unverified = None;
            scope.files.extend(sources.iter().cloned());
            self.finish_scope(scope, &findings, tree, known)
        };
        if let Some((checks, scope)) = run.checks.as_mut().zip(scope.as_ref()) {
            checks.are_bounded |= scope.premises.cuts_paths;
        }
        for warning in scope.iter().flat_map(|scope| &scope.premises.warnings) {
            builder.warn(WarningKind::MayBeUnsound, format!("{}: {warning}", self.key.name));
        }
        TaskResult {
            findings: completed(findings, &self.key, &run),
            key: self.key,
            in_sources: self.in_sources,
            inputs: self.inputs,
            sources: sources.into_iter().collect(),
            scope,
            proof: (run.verdict == Verdict::True).then(|| proof.finish()),
            unverified: self.handover.unverified,
            run,
        }
    }

    /// Its own, together with the fullest form of its result.
    fn take_outputs(&mut self) -> Outputs {
        let mut outputs = std::mem::take(&mut self.outputs);
        outputs.traces.add_logged();
        if let Some((detail, mut form)) = self.forms.pop_last()
            && (detail > Detail::Salvaged || outputs.traces.is_empty())
        {
            outputs.scope.absorb(std::mem::take(&mut form.scope));
            outputs.absorb(form);
        }
        outputs
    }

    fn finish_scope(
        &mut self,
        mut scope: ScopeBuilder,
        findings: &[Finding],
        tree: Option<&SourceTree>,
        known: &KnownScopes<'_>,
    ) -> Option<Scope> {
        let Some(tree) = tree else { return self.finished_scope.take() };
        scope.files.extend(self.inputs.iter().cloned());
        findings.iter().for_each(|finding| scope.add_trail(&finding.trail));
        if self.in_sources {
            scope.files.extend(tree.files_of_task(&self.key.name));
        }
        let finished = scope.finish(tree, known);
        // The sources of findings are needed again, to compare and to show them.
        if findings.is_empty() {
            tree.forget(&scope.files);
        }
        finished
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
