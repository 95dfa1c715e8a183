//! From what a task's outputs say about lines to the scope of its verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::check::{Check, CheckClass, CheckStatus, ClassSet};
use crate::model::code::{Clause, ClauseKind, Role};
use crate::model::finding::Trail;
use crate::model::output::{Premises, SideOutput, VerifierOutput};
use crate::model::paths;
use crate::model::scope::{FunctionScope, Reach, Scope, StatementScope};
use crate::source::c::constant::{self, Macros};
use crate::source::c::includes::likely_headers;
use crate::source::c::known_functions::always_fails;
use crate::source::{FunctionId, Program, SourceFile, SourceTree, Target};

/// Without checks or coverage to go by, a larger program is known by the hashes of its files alone.
const MAX_BYTES_TO_FOLLOW: usize = 300_000;

/// Gathers the evidence, in any order.
#[derive(Default)]
pub struct ScopeBuilder {
    /// By the file in the sources, and the line.
    lines: BTreeMap<String, BTreeMap<u32, LineEvidence>>,
    /// Files that belong to the task, although nothing is said of their lines.
    pub files: BTreeSet<String>,
    include_folders: Vec<String>,
    /// The function that the proof starts in, if the verifier names it.
    harness: Option<String>,
    classes: Option<ClassSet>,
    live_checks: BTreeSet<String>,
    dead_checks: BTreeSet<String>,
    has_live_check: bool,
    premises: Premises,
}

#[derive(Clone, Copy, Default)]
struct LineEvidence {
    scope: StatementScope,
    /// The contract there is proved.
    proves_contract: bool,
}

impl ScopeBuilder {
    /// `paths` has the file in the sources for each of the output's files.
    pub fn add_output(&mut self, output: &VerifierOutput<'_>, paths: &[Option<String>]) {
        self.premises.add(&output.premises);
        self.harness = self.harness.take().max(output.header.harness.clone());
        self.files.extend(paths.iter().flatten().cloned());
        let Some(checks) = &output.checks else { return };
        let own = || checks.iter().filter(|check| !check.is_built_in);
        let classes: ClassSet = own().map(|check| check.class).collect();
        self.classes = Some(self.classes.unwrap_or_default().union(classes));
        for check in own() {
            self.has_live_check |= check.status != CheckStatus::Unreachable;
            let reach = if output.tells_reach { self.note_reach(check) } else { Reach::Unknown };
            let path = check.file.and_then(|file| paths.get(file as usize)?.as_ref());
            if let Some((path, line)) = path.zip(check.line) {
                let evidence = self.line(path, line);
                evidence.scope.checks.insert(check.class);
                evidence.scope.reach = evidence.scope.reach.max(reach);
                evidence.proves_contract |= check.clause == Some(ClauseKind::Ensures);
            }
        }
    }

    /// The `side`'s files are those of the sources.
    pub fn add_side(&mut self, side: &SideOutput) {
        self.premises.add(&side.premises);
        self.files.extend(side.inputs.iter().cloned());
        self.include_folders.extend(side.include_folders.iter().cloned());
        for (path, lines) in &side.reach {
            for (line, is_reached) in lines {
                let reach = &mut self.line(path, *line).scope.reach;
                *reach = (*reach).max(if *is_reached { Reach::Reached } else { Reach::Unreached });
            }
        }
    }

    /// Takes over what one form of the result says, where this has only side files so far.
    pub fn absorb(&mut self, mut other: Self) {
        other.premises.add(&self.premises);
        other.files.append(&mut self.files);
        other.include_folders.append(&mut self.include_folders);
        *self = other;
    }

    /// What a residual reaches and checks says nothing about the whole program.
    pub fn forget_files(&mut self) {
        let premises = Premises { has_coverage: false, ..std::mem::take(&mut self.premises) };
        *self = Self { premises, ..Self::default() };
    }

    /// A trace may run through functions that have no checks and that only a pointer leads to.
    pub fn add_trail(&mut self, trail: &Trail) {
        for (path, line) in trail.decisive.iter().chain(&trail.others) {
            self.line(path, *line);
        }
    }

    fn line(&mut self, path: &str, line: u32) -> &mut LineEvidence {
        self.lines.entry(path.to_owned()).or_default().entry(line).or_default()
    }

    fn note_reach(&mut self, check: &Check<'_>) -> Reach {
        let (reach, names) = match check.status {
            CheckStatus::Open => return Reach::Unknown,
            CheckStatus::Unreachable => (Reach::Unreached, &mut self.dead_checks),
            CheckStatus::Passed | CheckStatus::Failed => (Reach::Reached, &mut self.live_checks),
        };
        if matches!(check.class, CheckClass::Assertion | CheckClass::Cover) {
            names.insert(format!("{}: {}", check.function, check.description));
        }
        // A cover that cannot be satisfied may well be reached.
        if check.class == CheckClass::Cover { Reach::Unknown } else { reach }
    }

    /// `None` if nothing at all is known.
    pub fn finish(&mut self, tree: &SourceTree) -> Option<Scope> {
        self.files.extend(self.lines.keys().cloned());
        if self.harness.is_some() {
            // Kani builds whole crates, and its terse log names no file.
            let folders: BTreeMap<&str, &String> =
                self.files.iter().map(|it| (paths::folder(it), it)).collect();
            let around: BTreeSet<&String> =
                folders.values().flat_map(|it| tree.harnesses().files_around(it)).collect();
            self.files.extend(around.into_iter().cloned());
        }
        self.files.retain(|path| tree.file(path).is_some());
        let (program, functions) = self.link(tree);
        let headers = likely_headers(&program, &self.include_folders, tree);
        let headers = headers.iter().filter_map(|it| tree.file(it));
        let sources: Vec<_> = program.files().iter().cloned().chain(headers).collect();
        self.note_constants(&sources, &functions);
        let mut files: Vec<_> = sources.iter().map(|it| it.code()).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let scope = Scope {
            files,
            contracts: self.contracts(&program),
            functions,
            classes: self.classes,
            has_only_dead_checks: self.classes.is_some_and(|it| !it.is_empty())
                && !self.has_live_check,
            dead_checks: self.dead_checks.difference(&self.live_checks).cloned().collect(),
            live_checks: std::mem::take(&mut self.live_checks),
            premises: std::mem::take(&mut self.premises),
        };
        Some(scope).filter(|scope| *scope != Scope::default())
    }

    /// Keeps the numbers of the proof's own macros that its functions use.
    fn note_constants(&mut self, sources: &[Arc<SourceFile>], functions: &[FunctionScope]) {
        let subject = functions.iter().map(|it| it.code.role).min().unwrap_or_default();
        let mut macros = Macros::new();
        let own = sources.iter().filter(|it| it.role > subject);
        for (name, definition) in own.flat_map(|source| source.macros()) {
            macros.entry(name).or_default().push(definition);
        }
        // A source's own definition is usually a default, inside `#ifndef`.
        macros.extend(self.premises.constants.iter().map(|(name, it)| (&**name, vec![&**it])));
        let mut numbers = constant::numbers_of(&macros);
        numbers.retain(|name, _| functions.iter().any(|it| it.code.names.contains(name)));
        self.premises.constants = numbers;
    }

    /// The task's program and functions. Only coverage names every file of a proof, so without it
    /// the files that define what proof code calls are added.
    fn link(&mut self, tree: &SourceTree) -> (Arc<Program>, Vec<FunctionScope>) {
        let program = tree.program(self.files.clone());
        let functions = self.functions(&program);
        if self.premises.has_coverage || self.classes.is_none() {
            return (program, functions.into_values().collect());
        }
        let harnesses = functions
            .iter()
            .filter(|(id, it)| it.code.role > Role::Product && program.file_of(**id).is_c());
        let called = harnesses.flat_map(|(id, _)| program.calls_of(*id));
        let called = called.filter(|call| {
            call.target == Target::External && !self.premises.stubs.contains(&call.name)
        });
        let known = self.files.len();
        self.files.extend(called.filter_map(|call| tree.file_defining(&call.name)).cloned());
        if self.files.len() == known {
            return (program, functions.into_values().collect());
        }
        let program = tree.program(self.files.clone());
        let functions = self.functions(&program).into_values().collect();
        (program, functions)
    }

    /// Each line's evidence with the index of its file in `program`.
    fn evidence<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (usize, u32, LineEvidence)> {
        let files =
            self.lines.iter().filter_map(|(path, lines)| Some((program.file_index(path)?, lines)));
        files.flat_map(|(file, lines)| lines.iter().map(move |(line, it)| (file, *line, *it)))
    }

    fn functions(&self, program: &Program) -> BTreeMap<FunctionId, FunctionScope> {
        let size: usize = program.files().iter().map(|file| file.text.len()).sum();
        if size > MAX_BYTES_TO_FOLLOW
            && self.classes.is_none()
            && !self.premises.has_coverage
            && self.harness.is_none()
        {
            return BTreeMap::new();
        }
        let blank = |id| vec![StatementScope::default(); program.body(id).statements.len()];
        let mut found: BTreeMap<FunctionId, Vec<StatementScope>> = BTreeMap::new();
        for (file, line, evidence) in self.evidence(program) {
            for id in program.functions_on(file, line) {
                let (body, statements) =
                    (program.body(id), found.entry(id).or_insert_with(|| blank(id)));
                let covers_line = |index: &u32| body.statement(*index).first_line <= line;
                for index in body.statements_at(line).filter(covers_line) {
                    let statement = &mut statements[index as usize];
                    statement.checks = statement.checks.union(evidence.scope.checks);
                    statement.reach = statement.reach.max(evidence.scope.reach);
                }
            }
        }
        for (id, statements) in found.iter_mut().filter(|it| program.file_of(*it.0).is_c()) {
            // A check such as `assert(0)` passes by being unreached, so its condition stands for it.
            for (index, statement) in program.body(*id).statements.iter().enumerate() {
                if statements[index].reach == Reach::Unreached && always_fails(&statement.text) {
                    let guard = statement.guard.map(|(guard, _)| statements[guard as usize].reach);
                    statements[index].reach = guard.unwrap_or(Reach::Unknown);
                }
            }
        }
        let mut pending: Vec<FunctionId> = found.keys().copied().collect();
        let own = self.files.iter().filter_map(|path| program.file_index(path));
        pending.extend(own.flat_map(|file| program.entries(file, self.harness.as_deref())));
        for id in program.callable_from(pending) {
            found.entry(id).or_insert_with(|| blank(id));
        }
        let scope = |(id, statements)| (id, FunctionScope { code: program.code(id), statements });
        found.into_iter().map(scope).collect()
    }

    fn contracts(&self, program: &Program) -> Vec<Clause> {
        let mut proved = BTreeSet::new();
        for (file, line, _) in self.evidence(program).filter(|it| it.2.proves_contract) {
            let defined = program.function_at(file, line).map(|id| program.name(id));
            let declared =
                || program.files()[file].contract_at(line).first().map(|it| &*it.function);
            proved.extend(defined.or_else(declared));
        }
        let own = self.files.iter().filter_map(|path| program.file_index(path));
        let harnesses = own.flat_map(|file| program.entries(file, self.harness.as_deref()));
        proved.extend(harnesses.filter_map(|harness| program.contract_proved_by(harness)));
        if proved.is_empty() {
            return Vec::new();
        }
        let clauses = program.files().iter().flat_map(|file| file.clauses());
        clauses
            .filter(|clause| {
                clause.function.rsplit("::").next().is_some_and(|it| proved.contains(it))
            })
            .cloned()
            .collect()
    }
}
