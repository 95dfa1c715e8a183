//! BenchExec's runs as tasks, and which task each log and output file belongs to.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ReadOptions;
use super::builder::RunBuilder;
use super::validations::Validations;
use crate::model::command::Tool;
use crate::model::output::Header;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{TaskKey, Verdict, VerifierRun};
use crate::model::text::decode;
use crate::model::warning::WarningKind;
use crate::read::{BenchRun, Benchmark, TaskDefinition};

/// What a file is to BenchExec, by its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// It can be read without BenchExec's results.
    Independent,
    /// Written by the verifier, under `<benchmark>.files`.
    Output,
    Log,
}

pub enum Owner<'a> {
    Task(&'a TaskKey),
    /// A run that a later one of the same benchmark replaces.
    Superseded,
    Nobody,
}

#[derive(Default)]
pub struct BenchExecRuns {
    claims: Vec<Claimant>,
    /// The tasks by the folder that BenchExec gives a run's output.
    by_folder: FxHashMap<String, Vec<usize>>,
    by_log: FxHashMap<String, usize>,
    pub validations: Validations,
}

struct Claimant {
    key: TaskKey,
    is_superseded: bool,
    wants_log: bool,
}

/// A run, with its names resolved.
struct Resolved<'a> {
    key: TaskKey,
    in_sources: bool,
    inputs: Vec<String>,
    run: VerifierRun,
    benchmark: &'a Benchmark,
    /// The path of the results file up to `.results.`, which logs and outputs share.
    prefix: &'a str,
    original: &'a BenchRun,
}

/// The path that a file has once an archive of `<benchmark>.files` is unpacked in its place.
pub fn unpacked(name: &str) -> Cow<'_, str> {
    let inside = || {
        let (prefix, rest) = name.split_once(".files.")?;
        let (_, member) = rest.split_once('/')?;
        let member = member.split_once(".files/").map_or(member, |parts| parts.1);
        Some(format!("{prefix}.files/{member}"))
    };
    inside().map_or(name.into(), Cow::Owned)
}

/// One start of BenchExec: its results' prefix, and the run definition.
type Execution<'a> = (&'a str, &'a str);

impl<'a> Resolved<'a> {
    fn execution(&self) -> Execution<'a> {
        (self.prefix, &self.benchmark.run_definition)
    }
}

/// Runs of one task in other configurations are variants, named by what sets them apart.
fn tell_configurations_apart(same_task: &mut [Resolved<'_>]) {
    let parts = |run: &Resolved<'_>| {
        [
            run.run.verifier.name.clone(),
            run.benchmark.name.clone(),
            run.run.verifier.options.clone(),
        ]
    };
    let all: Vec<[String; 3]> = same_task.iter().map(parts).collect();
    let distinct =
        |length: usize| all.iter().map(|parts| &parts[..length]).collect::<BTreeSet<_>>().len();
    let telling: Vec<usize> = (0..3).filter(|part| distinct(part + 1) > distinct(*part)).collect();
    for (run, parts) in same_task.iter_mut().zip(&all) {
        let words = telling.iter().map(|part| parts[*part].as_str());
        let words: Vec<&str> = [run.key.variant.as_str()]
            .into_iter()
            .chain(words)
            .filter(|word| !word.is_empty())
            .collect();
        run.key.variant = words.join(" ");
    }
}

/// Such an execution counts for none of its tasks: an old proof of one that the later execution
/// lacks would pass for a fix. Shards start at different times too, but have no task in common.
fn repeated_later<'a>(same_task: &[Resolved<'a>]) -> Vec<Execution<'a>> {
    let is_repeated = |run: &&Resolved<'_>| {
        let mut others = same_task.iter().map(|other| other.benchmark);
        others
            .any(|other| other.name == run.benchmark.name && other.started > run.benchmark.started)
    };
    same_task.iter().filter(is_repeated).map(Resolved::execution).collect()
}

impl FileKind {
    /// The innermost folder decides, since the results may lie below a folder of any name.
    pub fn of(name: &str) -> Self {
        let (path, file) = (unpacked(name), paths::file_name(name));
        let (output, log) =
            (path.rfind(".files/"), path.rfind(".logfiles/").max(path.rfind(".logfiles.zip")));
        match output.max(log) {
            _ if file.contains(".results.") && file.contains(".xml") => Self::Independent,
            None => Self::Independent,
            innermost if innermost == output => Self::Output,
            _ => Self::Log,
        }
    }
}

impl BenchExecRuns {
    /// Enters each task in the builder. `benchmarks` are by the names of their files.
    pub fn register(
        benchmarks: BTreeMap<String, Benchmark>,
        options: &ReadOptions,
        builder: &RunBuilder,
    ) -> Self {
        let mut resolved: Vec<Resolved<'_>> = Vec::new();
        for (file, benchmark) in &benchmarks {
            if benchmark.is_incomplete {
                builder.warn(WarningKind::BenchmarkInterrupted, benchmark.name.clone());
            }
            let folder = options.folder_in_sources(file);
            let prefix = file.rfind(".results.").map_or(file.as_str(), |end| &file[..end]);
            let resolver = Resolver { options, builder, folder: folder.as_deref() };
            resolved.par_extend(
                benchmark.runs.par_iter().map(|run| resolver.resolve(benchmark, prefix, run)),
            );
        }
        let mut runs = Self::default();
        let executions: FxHashSet<&str> =
            resolved.iter().map(|run| paths::file_name(run.prefix)).collect();
        resolved.retain(|run| {
            let validates =
                runs.validations.take(&run.run, paths::file_name(run.prefix), &executions);
            if validates {
                runs.pass_over(run);
            }
            !validates
        });
        resolved.sort_by(|a, b| a.key.cmp(&b.key));
        resolved.chunk_by_mut(|a, b| a.key == b.key).for_each(tell_configurations_apart);
        resolved.sort_by(|a, b| a.key.cmp(&b.key));
        let by_task = || resolved.chunk_by(|a, b| a.key == b.key);
        let superseded: BTreeSet<_> = by_task().flat_map(repeated_later).collect();
        for same_task in by_task() {
            runs.settle(same_task, &superseded, builder);
        }
        runs
    }

    fn settle(
        &mut self,
        same_task: &[Resolved<'_>],
        superseded: &BTreeSet<Execution<'_>>,
        builder: &RunBuilder,
    ) {
        let is_superseded = |run: &Resolved<'_>| superseded.contains(&run.execution());
        let counting: Vec<&Resolved<'_>> =
            same_task.iter().filter(|run| !is_superseded(run)).collect();
        let Some(winner) = counting.iter().rev().max_by_key(|run| run.run.verdict) else {
            builder.warn(WarningKind::OnlyInOldRun, same_task[0].key.name.clone());
            return same_task.iter().for_each(|run| self.pass_over(run));
        };
        if counting.iter().any(|run| run.run.verdict != winner.run.verdict) {
            builder.warn_of_conflict(&winner.key);
        }
        if !winner.in_sources {
            builder.warn(WarningKind::NoTaskFiles, winner.key.name.clone());
        }
        builder.update(&winner.key, |task| {
            task.in_sources = winner.in_sources;
            task.inputs.clone_from(&winner.inputs);
            task.benchmark = VerifierRun::join(counting.iter().map(|run| run.run.clone()));
        });
        for run in same_task {
            let wants_log = run.prefix == winner.prefix
                && (run.run.verdict != Verdict::True || writes_only_a_log(&run.run));
            self.claim(
                run,
                Claimant { key: run.key.clone(), is_superseded: is_superseded(run), wants_log },
            );
        }
    }

    /// The run's files belong to no task.
    fn pass_over(&mut self, run: &Resolved<'_>) {
        self.claim(run, Claimant { key: run.key.clone(), is_superseded: true, wants_log: false });
    }

    fn claim(&mut self, run: &Resolved<'_>, claim: Claimant) {
        let index = self.claims.len();
        self.claims.push(claim);
        let (prefix, task) = (run.prefix, paths::file_name(&run.original.name));
        let qualified = |separator| match run.benchmark.run_definition.as_str() {
            "" => task.to_owned(),
            definition => format!("{definition}{separator}{task}"),
        };
        let folders = [
            format!("{prefix}.files/{}", qualified('/')),
            format!("{prefix}.logfiles/{}.files", qualified('.')),
        ];
        for folder in folders {
            self.by_folder.entry(folder).or_default().push(index);
        }
        let log = run
            .original
            .log_file
            .as_deref()
            .map_or_else(|| qualified('.') + ".log", |file| paths::file_name(file).to_owned());
        self.by_log.insert(format!("{prefix}/{log}"), index);
    }

    fn claim_on_log(&self, name: &str) -> Option<&Claimant> {
        let key = |(end, _)| format!("{}/{}", &name[..end], paths::file_name(name));
        let index = name.match_indices(".logfiles").find_map(|at| self.by_log.get(&key(at)))?;
        Some(&self.claims[*index])
    }

    pub fn has_log(&self, name: &str) -> bool {
        self.claim_on_log(name).is_some()
    }

    /// The task, if its log has something to add.
    pub fn task_of_log(&self, name: &str) -> Option<&TaskKey> {
        self.claim_on_log(name).filter(|claim| claim.wants_log).map(|claim| &claim.key)
    }

    /// Tasks with the same file name share a folder; the witness's header may tell them apart.
    pub fn owner_of_output(&self, name: &str, header: &Header) -> Owner<'_> {
        let name = unpacked(name);
        let mut folders = name.match_indices('/').map(|(slash, _)| &name[..slash]);
        let claims = folders
            .find_map(|folder| self.by_folder.get(folder))
            .into_iter()
            .flatten()
            .map(|index| &self.claims[*index]);
        let program_folder =
            header.program_file.as_deref().map(|file| paths::normalize(paths::folder(file)));
        let fit = |claim: &&Claimant| {
            let is_beside = program_folder
                .as_ref()
                .is_some_and(|parent| paths::ends_with(parent, paths::folder(&claim.key.name)));
            (claim.key.property.agrees_with(&header.specification), is_beside, claim.wants_log)
        };
        match claims.rev().max_by_key(fit) {
            Some(claim) if claim.is_superseded => Owner::Superseded,
            Some(claim) => Owner::Task(&claim.key),
            None => Owner::Nobody,
        }
    }
}

/// VVT leaves no witness, and BenchExec takes its incomplete runs for proofs.
pub fn writes_only_a_log(run: &VerifierRun) -> bool {
    run.verifier.tool() == Some(Tool::Vvt)
}

struct Resolver<'a> {
    options: &'a ReadOptions,
    builder: &'a RunBuilder,
    /// Where the results file lies in the sources.
    folder: Option<&'a str>,
}

impl Resolver<'_> {
    fn resolve<'b>(
        &self,
        benchmark: &'b Benchmark,
        prefix: &'b str,
        original: &'b BenchRun,
    ) -> Resolved<'b> {
        let found = self.find(&original.name);
        let mut resolved = Resolved {
            key: TaskKey {
                name: found.clone().unwrap_or_else(|| paths::without_parents(&original.name)),
                property: self.property(original),
                variant: benchmark.run_definition.clone(),
            },
            in_sources: found.is_some(),
            inputs: original.files.iter().filter_map(|file| self.find(file)).collect(),
            run: original.run.clone(),
            benchmark,
            prefix,
            original,
        };
        let says_all = original.property_file.is_some() && !original.files.is_empty();
        match found {
            Some(file) if file.ends_with(".yml") && !says_all => {
                self.complete(&mut resolved, &file);
            }
            Some(file) if !file.ends_with(".yml") && resolved.inputs.is_empty() => {
                resolved.inputs.push(file);
            }
            _ => {}
        }
        resolved
    }

    fn find(&self, path: &str) -> Option<String> {
        self.options.tree.resolve_from(self.folder, path, &[])
    }

    /// BenchExec names a property after its file, which may be called anything.
    fn property(&self, run: &BenchRun) -> Property {
        let in_file = || {
            let file = self.options.tree.file(&self.find(run.property_file.as_deref()?)?)?;
            Some(Property::from_specification(&file.text).family())
                .filter(|property| *property != Property::Unknown)
        };
        matches!(run.property, Property::Other(_))
            .then(in_file)
            .flatten()
            .unwrap_or_else(|| run.property.clone())
    }

    fn complete(&self, resolved: &mut Resolved<'_>, file: &str) {
        let bytes = self.options.tree.read(file).unwrap_or_default();
        let Ok(definition) = TaskDefinition::read(&decode(&bytes), &self.options.limits) else {
            return self.builder.warn(WarningKind::BadDefinition, file.to_owned());
        };
        if resolved.inputs.is_empty() {
            let inputs = definition
                .input_files()
                .iter()
                .map(|input| paths::join(paths::folder(file), input));
            resolved.inputs = inputs.filter(|input| self.options.tree.contains(input)).collect();
        }
        let stated = resolved.run.expected.take();
        let defined = definition.expected(&resolved.original.property);
        // The results say what was expected when they were made. The definition may add the part.
        resolved.run.expected = match (stated, defined) {
            (Some(stated), Some(defined))
                if stated.verdict == defined.verdict && stated.property == Property::Unknown =>
            {
                Some(defined)
            }
            (stated, defined) => stated.or(defined),
        };
    }
}
