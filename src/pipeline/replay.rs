//! From a finding or a witness file to its test: which trace, which files, which data model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::gather::ReadOptions;
use crate::locate::{ResolvedFiles, TaskContext, locate};
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::digest::sha256;
use crate::model::finding::{Finding, TraceAddress};
use crate::model::only;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::replay::{Outcome, Replay, ReplayObstacle};
use crate::model::state::State;
use crate::model::text::decode;
use crate::read::{self, TaskDefinition};
use crate::replay::{
    Analysed, Blocked, BuildDir, Compiler, CompilerInput, DataModel, Limits, Source, TestCase,
    TestRun,
};
use crate::source::SourceTree;

/// How many of a finding's witnesses are tried. One may lack values that another has.
const MAX_WITNESSES: usize = 8;

/// How tests are built and run.
pub struct ReplayOptions {
    pub compiler: Compiler,
    pub limits: Limits,
    pub data_model: Option<DataModel>,
    /// The files that the user names as the program.
    pub programs: Vec<PathBuf>,
}

pub struct Replayer<'a> {
    read_options: &'a ReadOptions,
    replay_options: &'a ReplayOptions,
    /// The folder around the user's files, if they are not all in the source root.
    own_tree: Option<SourceTree>,
    programs: Vec<String>,
    build_dir: BuildDir<'a>,
    /// Otherwise none of the project's code is run.
    runs: bool,
}

/// What is known of a witness's task.
#[derive(Default)]
struct KnownTask {
    inputs: Vec<String>,
    property: Property,
    data_model: Option<DataModel>,
}

/// Runs each new finding that no mark hides, until `budget` is spent.
pub fn new_findings(
    mut diff: Diff,
    replay_options: &ReplayOptions,
    budget: Duration,
    read_options: &ReadOptions,
) -> Result<Diff> {
    let mut replayer = Replayer::new(read_options, replay_options, true)?;
    replayer.build_dir.deadline = Instant::now().checked_add(budget);
    for task in &mut diff.tasks {
        for index in 0..task.findings.len() {
            let finding = &task.findings[index];
            if finding.state != State::New || finding.is_hidden() {
                continue;
            }
            let Some(test_run) = replayer.finding(task, finding)? else {
                let blocked = Blocked::new(
                    ReplayObstacle::NoWitness,
                    "The verifier left no witness to replay.",
                );
                task.findings[index].finding.replay = Some(blocked.into());
                continue;
            };
            let test =
                test_run.case.has_program().then(|| test_run.test(&replay_options.compiler, "."));
            let test = test.transpose()?;
            task.findings[index].finding.replay =
                test_run.replay.map(|replay| Replay { test, ..replay });
        }
    }
    Ok(diff)
}

impl<'a> Replayer<'a> {
    pub fn new(
        read_options: &'a ReadOptions,
        replay_options: &'a ReplayOptions,
        runs: bool,
    ) -> Result<Self> {
        let real = |path: &PathBuf| {
            let advice = || {
                format!("cannot use {}; pass the program's C files to --program", path.display())
            };
            let real = path.canonicalize().with_context(advice)?;
            ensure!(real.is_file(), advice());
            Ok(real)
        };
        let files: Vec<PathBuf> =
            replay_options.programs.iter().map(real).collect::<Result<_>>()?;
        let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
        let root = read_options.tree.root();
        let around = files.first().and_then(|file| file.ancestors().skip(1).find(holds_all));
        let own_tree =
            if holds_all(&root) { None } else { around.map(SourceTree::open).transpose()? };
        let base = own_tree.as_ref().map_or(root, SourceTree::root);
        let relative = files.iter().filter_map(|file| file.strip_prefix(base).ok());
        Ok(Self {
            programs: relative.map(|file| paths::normalize(&file.to_string_lossy())).collect(),
            build_dir: BuildDir::new(&replay_options.compiler, replay_options.limits, root)?,
            runs,
            read_options,
            replay_options,
            own_tree,
        })
    }

    /// The best result of its witnesses; `None` if none of them can be read.
    pub fn finding(
        &mut self,
        task: &TaskChange,
        finding: &FindingChange,
    ) -> Result<Option<TestRun>> {
        let options = task.run().map(|run| &run.verifier.options);
        let defined = self.defined_by(&task.key.name).and_then(|definition| definition.data_model);
        let setting = KnownTask {
            inputs: task.inputs.clone(),
            property: finding.description.property.clone(),
            data_model: defined.or_else(|| DataModel::named_in(options?)),
        };
        let is_other = |name: &&String| {
            finding.representative.as_ref().is_none_or(|address| address.witness != **name)
        };
        let others =
            finding.witnesses.iter().filter(is_other).map(|name| TraceAddress::new(name, 0, 0));
        let mut best: Option<TestRun> = None;
        for address in finding.representative.iter().cloned().chain(others).take(MAX_WITNESSES) {
            let is_representative = finding.representative.as_ref() == Some(&address);
            let case = self.read_options.reopen(&address, |name, output| {
                // Only the representative says which of a file's traces is the finding's.
                if !is_representative && output.traces.len() != 1 {
                    return None;
                }
                self.case(name, output, address.index, &setting, Some(finding))
            });
            let Some(case) = case.flatten() else { continue };
            let test_run = TestRun::new(case, &mut self.build_dir, self.runs)?;
            let result = |test_run: &TestRun| {
                test_run.replay.as_ref().map(|replay| (replay.outcome, replay.reason))
            };
            let may_improve = matches!(
                result(&test_run),
                Some((Outcome::NotReproduced, _) | (_, Some(ReplayObstacle::MissingValues)))
            );
            let outcome = |test_run: &TestRun| result(test_run).map(|(outcome, _)| outcome);
            if best.as_ref().is_none_or(|best| outcome(&test_run) < outcome(best)) {
                best = Some(test_run);
            }
            if !may_improve {
                break;
            }
        }
        Ok(best)
    }

    /// `number` counts the file's traces from 1.
    pub fn witness(&mut self, path: &Path, number: usize) -> Result<TestRun> {
        let case = read::open_witness(
            path,
            &self.read_options.tree,
            &self.read_options.limits,
            |name, outputs| {
                let traces: usize = outputs.iter().map(|output| output.traces.len()).sum();
                ensure!(
                    traces > 0,
                    "it holds no path to a violation; only a violation witness can be replayed"
                );
                // BenchExec names a run's folder after its task definition.
                let setting =
                    self.defined_by(paths::file_name(paths::folder(name))).unwrap_or_default();
                let mut index = number.saturating_sub(1);
                let holder = outputs.into_iter().find(|output| {
                    let rest = index.checked_sub(output.traces.len());
                    index = rest.unwrap_or(index);
                    rest.is_none()
                });
                holder
                    .and_then(|output| self.case(name, output, index, &setting, None))
                    .with_context(|| {
                        format!("it has no trace {number}; pass a number up to {traces} to --trace")
                    })
            },
        )?;
        TestRun::new(case, &mut self.build_dir, self.runs)
    }

    fn tree(&self) -> &SourceTree {
        self.own_tree.as_ref().unwrap_or(&self.read_options.tree)
    }

    fn defined_by(&self, name: &str) -> Option<KnownTask> {
        let tree = self.tree();
        let file = tree.resolve(Some(name).filter(|name| name.ends_with(".yml"))?, &[])?;
        let definition =
            TaskDefinition::read(&decode(&tree.read(&file)?), &self.read_options.limits).ok()?;
        let beside = |path: &str| paths::join(paths::folder(&file), path);
        let property = match definition.property_files().collect::<Vec<_>>()[..] {
            [only] => tree.file(&beside(only)).map(|file| Property::from_specification(&file.text)),
            _ => None,
        };
        let inputs = definition.input_files().iter().map(|input| beside(input));
        Some(KnownTask {
            inputs: inputs.filter(|input| tree.contains(input)).collect(),
            property: property.unwrap_or_default(),
            data_model: definition.data_model().and_then(DataModel::named_in),
        })
    }

    fn case(
        &self,
        name: &str,
        mut witness: VerifierOutput<'_>,
        index: usize,
        setting: &KnownTask,
        finding: Option<&Finding>,
    ) -> Option<TestCase> {
        let tree = self.tree();
        let inputs = if self.programs.is_empty() { &setting.inputs } else { &self.programs };
        redirect(&mut witness, &self.programs);
        // An edited program is run all the same: that is how a fix is tested.
        witness.header.program_hash = None;
        let folder = tree.relative(paths::folder(name));
        let specification = self.read_options.specification(&setting.property, &witness);
        let task = TaskContext { tree, ..self.read_options.task(name, inputs, specification) };
        let output = locate(&witness, task);
        let located = output.trace(index)?;
        let own = located.finding();
        let finding = if self.programs.is_empty() { finding.unwrap_or(&own) } else { &own };

        let mut files = if inputs.is_empty() {
            named_by(&witness, tree, folder.as_deref())
        } else {
            inputs.clone()
        };
        let build = self.build_of(name, &files, &output.files);
        if self.programs.is_empty() && !build.files.is_empty() {
            files = build.files;
        }
        let program = tree.program(files.iter().cloned().collect());
        files.retain(|file| is_compiled(file) && !program.includes(file));
        let stated = witness.header.architecture.as_deref().and_then(DataModel::named_in);
        let model =
            self.replay_options.data_model.or(stated).or(setting.data_model).unwrap_or_default();
        let analysed = Analysed {
            files: &output.files,
            trace: located.trace,
            located: &located,
            finding,
            premises: &witness.premises,
        };
        Some(TestCase::new(
            &analysed,
            &program,
            files.iter().map(|file| self.source(file)).collect(),
            build.flags,
            model,
        ))
    }

    /// How the project built the task of the file `result`, by the best evidence that there is.
    fn build_of(
        &self,
        result: &str,
        files: &[String],
        resolved: &ResolvedFiles<'_>,
    ) -> CompilerInput {
        let tree = &self.read_options.tree;
        let of_starter_kit = || {
            let entry = resolved.program.function_named(&resolved.entry_function, None)?;
            let harness = &resolved.program.file_of(entry).path;
            if self.runs {
                CompilerInput::of_starter_kit(harness, tree, &self.build_dir)
            } else {
                None
            }
        };
        let recorded =
            CompilerInput::recorded(result, tree).filter(|build| !build.files.is_empty());
        recorded
            .or_else(of_starter_kit)
            .or_else(|| CompilerInput::of_database(files, tree))
            .unwrap_or_default()
    }

    fn source(&self, file: &str) -> Source {
        let outside = self.own_tree.as_ref().map(|tree| tree.root().join(file));
        Source {
            path: outside
                .map_or_else(|| file.to_owned(), |path| path.to_string_lossy().into_owned()),
            sha256: sha256(self.tree().read(file).unwrap_or_default()),
        }
    }
}

/// The user's files stand in for those of the same name, and a single one for the program file.
fn redirect(witness: &mut VerifierOutput<'_>, programs: &[String]) {
    let only_file = only(witness.files.iter());
    let main = witness
        .header
        .program_file
        .as_ref()
        .or(only_file)
        .map(|path| paths::file_name(path).to_owned());
    for name in witness.files.iter_mut().chain(&mut witness.header.program_file) {
        let file_name = paths::file_name(name);
        let namesakes: Vec<_> =
            programs.iter().filter(|program| paths::file_name(program) == file_name).collect();
        match (&namesakes[..], programs) {
            (&[only], _) => name.clone_from(only),
            (_, [only]) if main.as_deref() == Some(file_name) => name.clone_from(only),
            _ => {}
        }
    }
}

/// The program file, and the other files that the witness has steps in.
fn named_by(witness: &VerifierOutput<'_>, tree: &SourceTree, folder: Option<&str>) -> Vec<String> {
    let resolve = |name: &String| tree.resolve_for_witness(name, &[], folder);
    let main = witness.header.program_file.as_ref().and_then(resolve);
    // A preprocessed file holds the code of the files that it names.
    let is_whole = main
        .as_ref()
        .and_then(|path| tree.file(path))
        .is_some_and(|file| file.has_line_directives());
    let others: BTreeSet<String> =
        if is_whole { BTreeSet::new() } else { witness.files.iter().filter_map(resolve).collect() };
    main.clone()
        .into_iter()
        .chain(others.into_iter().filter(|path| Some(path) != main.as_ref()))
        .collect()
}

fn is_compiled(file: &str) -> bool {
    file.ends_with(".c") || file.ends_with(".i")
}
