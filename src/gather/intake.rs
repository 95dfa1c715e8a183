//! An output on its way in: which task it is about, and what it adds to that task.

use std::path::PathBuf;

use super::benchexec::{self, BenchExecRuns, Owner};
use super::builder::RunBuilder;
use super::companions::{self, CompanionFile};
use super::naming::{Naming, own_name};
use super::outputs::Outputs;
use super::task_builder::TaskBuilder;
use super::traces::Violation;
use super::{ReadOptions, coverage};
use crate::group::Classes;
use crate::locate::{Fallback, LocatedOutput, conditions, locate, reach};
use crate::model::command::Tool;
use crate::model::finding::{LoggedSite, TraceAddress};
use crate::model::output::{Companion, Detail, Header, Invariant, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{CheckedProperties, Proof, TaskKey, Verdict, Verifier, VerifierRun};
use crate::model::text::shorten;
use crate::model::unverified::Extent;
use crate::model::warning::WarningKind;
use crate::read::conditions::Conditions;
use crate::read::{self, FileRecord, Log};
use crate::source::c::residual;

const MAX_INVARIANT_CHARS: usize = 300;

pub struct Intake<'a> {
    options: &'a ReadOptions,
    builder: &'a RunBuilder,
    naming: Naming<'a>,
}

/// Where an output was read, and the task that it belongs to.
struct OutputOrigin<'a> {
    file: &'a str,
    /// Which of the file's outputs it is.
    number: usize,
    task: TaskKey,
    inputs: Vec<String>,
    /// Set if it is one of several forms of a result.
    detail: Option<Detail>,
}

/// What BenchExec's status and log say about a task's violation.
struct Reported {
    property: Property,
    site: Option<LoggedSite>,
}

impl<'a> Intake<'a> {
    pub fn new(options: &'a ReadOptions, builder: &'a RunBuilder, arguments: &[PathBuf]) -> Self {
        Self { options, builder, naming: Naming::new(&options.tree, arguments) }
    }

    pub fn add_outputs(
        &self,
        file: &str,
        outputs: Vec<VerifierOutput<'_>>,
        runs: Option<&BenchExecRuns>,
    ) {
        for (number, output) in outputs.into_iter().enumerate() {
            let owner = runs.map(|runs| runs.owner_of_output(file, &output.header));
            let detail = if matches!(owner, Some(Owner::Task(_))) { None } else { output.detail };
            let (task, inputs) = match owner.unwrap_or(Owner::Nobody) {
                Owner::Superseded => continue,
                Owner::Task(task) => (task.clone(), self.inputs_of(task)),
                Owner::Nobody => {
                    let task = self.own_task(file, &output.header);
                    if output.checks.is_some() && !output.is_log && output.header.task.is_none() {
                        self.warn_of_namesakes(&task, file);
                    }
                    let harness =
                        output.header.harness.as_ref().and(output.header.program_file.clone());
                    if let Some(harness) = &harness {
                        self.builder.update(&task, |task| task.inputs = vec![harness.clone()]);
                    }
                    let program = harness
                        .or_else(|| self.program_told_by_folder(file, &task, &output.header));
                    (task, Vec::from_iter(program))
                }
            };
            self.add_output(&OutputOrigin { file, number, task, inputs, detail }, output);
        }
    }

    pub fn add_companions(&self, file: &str, outputs: Vec<Companion>) {
        let header = Header { is_named_by_file: true, ..Header::default() };
        for (number, mut output) in outputs.into_iter().enumerate() {
            let result =
                output.result_file.clone().unwrap_or_else(|| companions::result_name(file));
            let folder = self.options.folder_in_sources(&result);
            let (task, in_sources) = self.naming.task_of(&result, &header, folder.as_deref());
            let located = |(name, lines): (String, _)| Some((self.find(&name, file, &[])?, lines));
            output.reach = output.reach.into_iter().filter_map(located).collect();
            let located = |(name, lines): (String, _)| Some((self.find(&name, file, &[])?, lines));
            output.missed = output.missed.into_iter().filter_map(located).collect();
            self.builder.add_companion(file, number, CompanionFile { task, in_sources, output });
        }
    }

    /// The file of the sources that the input `file` means by `name`.
    fn find(&self, name: &str, file: &str, inputs: &[String]) -> Option<String> {
        let folder = self.options.folder_in_sources(file);
        self.options.tree.resolve_for_witness(name, inputs, folder.as_deref())
    }

    pub fn add_log(&self, file: &str, task: &TaskKey, text: &str) {
        let log = Log::read(text);
        let is_only_result = self.builder.update(task, |task| {
            task.outputs.verdicts.add_log(file, log);
            task.benchmark.as_ref().is_some_and(benchexec::writes_only_a_log)
        });
        if is_only_result && let Some(output) = Log::vvt_result(text) {
            let origin = OutputOrigin {
                file,
                number: 0,
                task: task.clone(),
                inputs: Vec::new(),
                detail: None,
            };
            self.add_output(&origin, output);
        } else if let Some(output) =
            read::verifier_output_in(text, file, &self.options.tree, &self.options.limits)
            && !output.traces.is_empty()
        {
            let (task, inputs, detail) =
                (task.clone(), self.inputs_of(task), Some(Detail::Salvaged));
            self.add_output(&OutputOrigin { file, number: 0, task, inputs, detail }, output);
        }
    }

    pub fn add_coverage(
        &self,
        file: &str,
        records: &[FileRecord<'_>],
        runs: Option<&BenchExecRuns>,
    ) {
        let property = match runs.map(|runs| runs.owner_of_output(file, &Header::default())) {
            Some(Owner::Superseded) => return,
            Some(Owner::Task(key)) => {
                let inputs = self.inputs_of(key);
                let located = |record: &FileRecord<'_>| {
                    Some((
                        self.find(record.file, file, &inputs)?,
                        record.lines.iter().copied().collect(),
                    ))
                };
                let reach = records.iter().filter_map(located).collect();
                let companion = Companion { reach, ..Companion::default() };
                self.builder.update(key, |task| task.outputs.scope.add_companion(&companion));
                &key.property
            }
            _ => &self.options.property,
        };
        let folder = self.options.folder_in_sources(file);
        let coverage = coverage::located(records, property, &self.options.tree, folder.as_deref());
        self.builder.add_coverage(coverage);
    }

    pub fn add_conditions(
        &self,
        file: &str,
        automaton: &Conditions<'_>,
        runs: Option<&BenchExecRuns>,
    ) {
        let (tree, folder) = (&self.options.tree, self.options.folder_in_sources(file));
        let owner = match runs.map(|runs| runs.owner_of_output(file, &Header::default())) {
            Some(Owner::Superseded) => return,
            Some(Owner::Task(key)) => Some(key),
            _ => None,
        };
        let inputs = owner.map(|task| self.inputs_of(task)).unwrap_or_default();
        let program = conditions::program(tree, &inputs, folder.as_deref());
        let (unverified, program_file) = conditions::search(file, automaton, &program, tree);
        let digest = automaton.digest();
        let residuals =
            program.files().iter().map(|file| (residual::label(&digest, file), file.path.clone()));
        let key = owner.cloned().unwrap_or_else(|| {
            // A witness would name the task after its program, too.
            let program_file = if own_name(file).is_none() { program_file } else { None };
            let header = Header { program_file, is_named_by_file: true, ..Header::default() };
            self.own_task(file, &header)
        });
        self.builder.update(&key, |task| {
            task.result_files.folders.insert(paths::folder(file).to_owned());
            if owner.is_none() && unverified.extent != Extent::Nothing {
                task.outputs
                    .verdicts
                    .add(VerifierRun { verdict: Verdict::Unknown, ..VerifierRun::default() });
            }
            task.handover.add_unverified(Some(unverified));
            task.handover.residuals.extend(residuals);
        });
    }

    fn add_output(&self, origin: &OutputOrigin<'_>, output: VerifierOutput<'_>) {
        let proof = (output.verdict == Verdict::True).then(|| self.proof(origin, &output));
        let names = output
            .files
            .iter()
            .chain(&output.header.program_file)
            .chain(&output.header.compiled_files);
        let paths: Vec<_> =
            names.map(|name| self.find(name, origin.file, &origin.inputs)).collect();
        let explored = self.explored(origin, &output);
        let folder = paths::folder(origin.file).to_owned();
        let reported = self.builder.update(&origin.task, |task| {
            task.result_files.folders.insert(folder);
            if origin.detail.is_none() { Reported::for_first_trace(task) } else { None }
        });
        self.update(origin, |outputs| {
            outputs.scope.add_output(&output, &paths);
            outputs.scope.add_companion(&explored);
            if output.is_unconfirmed {
                outputs.verdicts.unconfirmed = Some(stated_run(&output));
            } else {
                outputs.verdicts.add(stated_run(&output));
            }
            outputs.verdicts.is_inconclusive |=
                output.traces.iter().any(|trace| trace.is_inconclusive);
            outputs.proof.add(proof.unwrap_or_default());
            outputs.caveats.extend(output.caveats.iter().map(|caveat| (*caveat, None)));
        });
        if output.verdict != Verdict::False || output.traces.is_empty() {
            return;
        }
        let specification = self.options.specification(&origin.task.property, &output);
        let context = self.options.task(origin.file, &origin.inputs, specification.clone());
        self.group(origin, &locate(&output, context));
        if let Some(reported) = reported {
            self.group_as_reported(origin, output, &specification, reported);
        }
    }

    fn group(&self, origin: &OutputOrigin<'_>, located: &LocatedOutput<'_>) {
        let output = located.output;
        // An SV-LIB script is not meant to be C.
        let is_script = output.header.specification == Property::CorrectAnnotations;
        for (fallback, file) in &located.files.fallbacks {
            if !(is_script && *fallback == Fallback::NotC) {
                self.update(origin, |outputs| {
                    outputs.caveats.insert((warning_of(*fallback), Some(file.clone())))
                });
            }
        }
        let conclusive =
            located.traces().enumerate().filter(|(_, located)| !located.trace.is_inconclusive);
        for (index, trace) in conclusive {
            self.update(origin, |outputs| {
                let classes =
                    outputs.traces.classes_for(Violation::of(output, trace.trace), output.is_log);
                classes.add(&trace, TraceAddress::new(origin.file, origin.number, index));
                for file in located.files.program.files() {
                    if !outputs.sources.contains(&file.path) {
                        outputs.sources.insert(file.path.clone());
                    }
                }
            });
        }
    }

    /// Locates an output's only trace once more, if BenchExec knows more about it than it says.
    fn group_as_reported(
        &self,
        origin: &OutputOrigin<'_>,
        output: VerifierOutput<'_>,
        specification: &Property,
        reported: Reported,
    ) {
        let [trace] = &output.traces[..] else { return };
        let stated = trace.property_within(specification);
        let property = stated.narrowed_by(&reported.property);
        let adds_nothing = reported.site.is_none() && property == *stated;
        if adds_nothing || matches!(property, Property::Other(_)) {
            return;
        }
        let address = TraceAddress::new(origin.file, origin.number, 0);
        let address = TraceAddress { logged_site: reported.site, ..address };
        let output = output.with_logged_site(&address);
        let located = locate(&output, self.options.task(origin.file, &origin.inputs, property));
        let mut classes = Classes::default();
        located.traces().for_each(|trace| classes.add(&trace, address.clone()));
        self.update(origin, |outputs| outputs.traces.only_trace = Some(classes));
    }

    /// What a correctness witness's branches tell of the lines that its proof reaches.
    fn explored(&self, origin: &OutputOrigin<'_>, output: &VerifierOutput<'_>) -> Companion {
        if !output.explored.iter().any(|step| step.branch.is_some()) {
            return Companion::default();
        }
        let task = self.options.task(origin.file, &origin.inputs, origin.task.property.clone());
        let reach = reach::by_line(&locate(output, task).files, &output.explored);
        Companion { reach, ..Companion::default() }
    }

    fn proof(&self, origin: &OutputOrigin<'_>, output: &VerifierOutput<'_>) -> Proof {
        let resolve = |file: &String| {
            let found = self.options.tree.resolve(file, &origin.inputs);
            found.unwrap_or_else(|| paths::file_name(file).to_owned())
        };
        let stored = |invariant: &Invariant| Invariant {
            scope: invariant.scope.clone(),
            file: invariant.file.as_ref().map(resolve),
            line: invariant.line,
            text: shorten(&invariant.text, MAX_INVARIANT_CHARS),
        };
        Proof {
            witnesses: vec![origin.file.to_owned()],
            invariants: output.invariants.iter().chain(&output.annotations).map(stored).collect(),
        }
    }

    fn update<T>(&self, origin: &OutputOrigin<'_>, change: impl FnOnce(&mut Outputs) -> T) -> T {
        self.builder.update(&origin.task, |task| match origin.detail {
            Some(detail) => change(task.forms.entry(detail).or_default()),
            None => change(&mut task.outputs),
        })
    }

    fn inputs_of(&self, task: &TaskKey) -> Vec<String> {
        self.builder.update(task, |task| task.inputs.clone())
    }

    /// The task's program, if what the witness calls it does not lead there.
    fn program_told_by_folder(
        &self,
        file: &str,
        task: &TaskKey,
        header: &Header,
    ) -> Option<String> {
        let (tree, folder) = (&self.options.tree, self.options.folder_in_sources(file));
        let found = tree.resolve_for_witness(header.program_file.as_ref()?, &[], folder.as_deref());
        (found.is_none() && tree.contains(&task.name)).then(|| task.name.clone())
    }

    /// The task of a file that BenchExec does not account for.
    fn own_task(&self, file: &str, header: &Header) -> TaskKey {
        let folder = self.options.folder_in_sources(file);
        let (name, in_sources) = self.naming.task_of(file, header, folder.as_deref());
        let property = match header.tool {
            // Its witnesses state what the options ask for, and its log states nothing.
            Some(Tool::Esbmc) => Property::EsbmcChecks,
            _ => self.options.specification_in(header).family(),
        };
        let key = TaskKey { name, property, variant: String::new() };
        if in_sources {
            self.builder.update(&key, |task| task.in_sources = true);
        }
        key
    }

    /// `log.json` and `run.json` may be two proofs, and then one would stand in for the other.
    fn warn_of_namesakes(&self, task: &TaskKey, file: &str) {
        if self.builder.update(task, |task| task.result_files.has_other_like(file)) {
            self.builder.warn(WarningKind::NamesakeResults, task.name.clone());
        }
    }
}

impl Reported {
    fn for_first_trace(task: &TaskBuilder) -> Option<Self> {
        if task.has_traces() {
            return None;
        }
        let logged =
            task.outputs.verdicts.log().map(|log| &log.violations).filter(|sites| sites.len() == 1);
        let site = logged.and_then(|sites| sites.first()).cloned();
        Some(Self { property: task.benchmark.as_ref()?.violated(), site })
    }
}

/// How the run ended, as this output tells it.
fn stated_run(output: &VerifierOutput<'_>) -> VerifierRun {
    let header = &output.header;
    VerifierRun {
        verdict: output.verdict,
        status: output.status.clone().unwrap_or_default(),
        verifier: Verifier {
            name: header.producer.clone().unwrap_or_default(),
            options: header.architecture.clone().unwrap_or_default(),
            ..Verifier::default()
        },
        resources: output.resources,
        thoroughness: output.thoroughness,
        log_tail: if output.verdict == Verdict::Unknown { output.log_tail.clone() } else { None },
        checks: output.checks.as_ref().map(|checks| CheckedProperties {
            properties: checks.iter().map(|check| check.property.clone()).collect(),
            are_bounded: output.premises.cuts_paths,
        }),
        ..VerifierRun::default()
    }
}

fn warning_of(fallback: Fallback) -> WarningKind {
    match fallback {
        Fallback::Missing => WarningKind::SourceMissing,
        Fallback::Stale => WarningKind::SourceStale,
        Fallback::NotC => WarningKind::SourceNotParsed,
    }
}
