//! A witness's files, found in the sources.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::only;
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::trace::Step;
use crate::source::{FunctionId, Program, SourceFile, SourceTree, Statement};

pub struct ResolvedFiles<'t> {
    pub tree: &'t SourceTree,
    pub program: Arc<Program>,
    /// Files that the witness names and the program lacks. They are numbered after the program's.
    outside: Vec<String>,
    /// Our number for each of the witness's files.
    numbers: Vec<usize>,
    program_file: Option<usize>,
    pub entry_function: String,
    pub model_functions: Vec<String>,
    /// The files for which we have only the witness's word.
    pub fallbacks: Vec<(Fallback, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fallback {
    Missing,
    Stale,
    NotC,
}

/// A position, with as much as the outline knows about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: Option<u32>,
    pub line: Option<u32>,
    pub function: Option<FunctionId>,
    pub statement: Option<u32>,
}

impl<'t> ResolvedFiles<'t> {
    /// `inputs` are the task's files in the sources, and `folder` is the witness's own there.
    pub(super) fn new(
        tree: &'t SourceTree,
        witness: &VerifierOutput<'_>,
        inputs: &[String],
        folder: Option<&str>,
    ) -> Self {
        let header = &witness.header;
        let only_input = only(inputs);
        let program_name = header.program_file.as_ref().or(only_input);
        let names: Vec<&String> = witness.files.iter().chain(program_name).collect();
        let resolve = |name: &&String| tree.resolve_for_witness(name, inputs, folder);
        let mut resolved: Vec<Option<String>> = names.iter().map(resolve).collect();
        // Some verifiers give a folder where a file belongs.
        let program_path = program_name.and(resolved.last().cloned().flatten());
        for (name, path) in names.iter().zip(&mut resolved) {
            if path.is_none()
                && program_name.is_some_and(|file| {
                    paths::normalize(paths::folder(file)) == paths::normalize(name)
                })
            {
                path.clone_from(&program_path);
            }
        }

        let mut fallbacks = Vec::new();
        let mut usable: BTreeSet<String> =
            inputs.iter().cloned().chain(resolved.iter().flatten().cloned()).collect();
        for ((name, path), last_line) in
            names.iter().zip(&resolved).zip(last_lines(witness, names.len()))
        {
            let Some(file) = path.as_deref().and_then(|path| tree.file(path)) else {
                if last_line > 0 && !is_library(name) {
                    fallbacks.push((Fallback::Missing, paths::without_parents(name)));
                }
                continue;
            };
            let hash = if *path == program_path { header.real_program_hash() } else { None };
            if last_line > file.line_count() && !file.has_line_directives()
                || hash.is_some_and(|hash| !file.has_hash(hash))
            {
                usable.remove(&file.path);
                fallbacks.push((Fallback::Stale, file.path.clone()));
            } else if header.lines_are_mapped && file.has_line_directives() {
                usable.remove(&file.path);
            } else if !file.has_outline() && last_line > 0 {
                fallbacks.push((Fallback::NotC, file.path.clone()));
            }
        }

        let program = tree.program(usable.clone());
        let mut outside: Vec<String> = Vec::new();
        let mut number = |(name, path): (&&String, Option<String>)| {
            let inside = path
                .as_deref()
                .filter(|path| usable.contains(*path))
                .and_then(|path| program.file_index(path));
            inside.unwrap_or_else(|| {
                outside.push(path.unwrap_or_else(|| paths::without_parents(name)));
                program.files().len() + outside.len() - 1
            })
        };
        let mut numbers: Vec<usize> = names.iter().zip(resolved).map(&mut number).collect();
        let declared = program.files().iter().flat_map(|file| file.model_functions());
        Self {
            program_file: program_name.and_then(|_| numbers.pop()),
            entry_function: header.entry_function.clone().unwrap_or_else(|| "main".to_owned()),
            model_functions: header.model_functions.iter().chain(declared).cloned().collect(),
            tree,
            program,
            outside,
            numbers,
            fallbacks,
        }
    }

    pub fn position(&self, step: &Step<'_>) -> Position {
        let file = step
            .file
            .and_then(|file| self.numbers.get(file as usize).copied())
            .or(self.program_file);
        let inside = file.filter(|file| *file < self.program.files().len());
        // The scope of a call is the function that it enters.
        let name = if step.enters.is_some() { None } else { step.scope.as_deref() };
        let function = inside
            .zip(step.line)
            .and_then(|(file, line)| self.program.named_function_at(file, line, name));
        Position { file: file.map(|file| file as u32), line: step.line, function, statement: None }
    }

    pub fn position_of(&self, function: FunctionId, statement: u32) -> Position {
        let line = self.program.body(function).statement(statement).first_line;
        Position {
            file: Some(function.file() as u32),
            line: Some(line),
            function: Some(function),
            statement: Some(statement),
        }
    }

    pub fn statement(&self, position: Position) -> Option<&Statement> {
        Some(self.program.body(position.function?).statement(position.statement?))
    }

    pub fn source(&self, position: Position) -> Option<&SourceFile> {
        self.program.files().get(position.file? as usize).map(|file| &**file)
    }

    pub fn file_name(&self, position: Position) -> Option<&str> {
        let outside =
            || self.outside.get((position.file? as usize).checked_sub(self.program.files().len())?);
        self.source(position).map(|file| &file.path).or_else(outside).map(String::as_str)
    }

    /// Inside the verifier's own model of the C library, or a system header.
    pub fn is_in_library(&self, position: Position) -> bool {
        self.file_name(position).is_some_and(is_library)
    }

    /// The file and line that a developer edits, once `#line` directives are applied.
    pub fn original(&self, position: Position) -> (Option<String>, Option<u32>) {
        let name = self.file_name(position).map(str::to_owned);
        match self
            .source(position)
            .zip(position.line)
            .and_then(|(file, line)| file.original_position(line))
        {
            Some((Some(original), _)) if is_library(original) => (name, position.line),
            Some((Some(original), line)) => {
                let found =
                    self.tree.resolve_from(name.as_deref().map(paths::folder), original, &[]);
                (Some(found.unwrap_or_else(|| paths::without_parents(original))), Some(line))
            }
            Some((None, line)) => (name, Some(line)),
            None => (name, position.line),
        }
    }

    pub fn line_hash(&self, file: &str, line: u32) -> Option<String> {
        self.tree.file(file)?.line_hash(line)
    }
}

/// The greatest line that the witness names in each of its files, and then in the program file.
fn last_lines(witness: &VerifierOutput<'_>, count: usize) -> Vec<u32> {
    let mut last = vec![0; count];
    for step in witness.traces.iter().flat_map(|trace| &trace.steps) {
        if let Some(last) =
            last.get_mut(step.file.map_or(witness.files.len(), |file| file as usize))
        {
            *last = step.line.unwrap_or(0).max(*last);
        }
    }
    last
}

fn is_library(name: &str) -> bool {
    name.starts_with('<') || name.starts_with("/usr/include/") || name.starts_with("/usr/lib/")
}
