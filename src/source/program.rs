//! The files of one task, linked: which function a line is in, and which one a call means.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use rustc_hash::FxHashSet;

use super::c::body::Body;
use super::c::expression::{Effects, Evaluation};
use super::c::tokens;
use super::call_graph::CallGraph;
use super::file::SourceFile;
use super::outline::Function;
use crate::model::code::FunctionCode;
use crate::model::paths;

/// Macros that expand to further macros are followed this far.
const MAX_EXPANSION_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId {
    file: u32,
    index: u32,
}

impl FunctionId {
    /// Its index in [`Program::files`].
    pub fn file(self) -> usize {
        self.file as usize
    }
}

pub struct Program {
    /// Sorted by path.
    files: Vec<Arc<SourceFile>>,
    /// What each statement does, for the functions that were asked about. Many programs share a
    /// large library, so nothing here may grow with the size of the files.
    linked: FrozenMap<FunctionId, Vec<Linked>>,
    call_graph: OnceLock<CallGraph>,
}

/// What a statement does once its macros are expanded and its calls resolved.
#[derive(Default)]
pub struct Linked {
    pub effects: Effects,
    /// The effects that may come after its calls.
    pub late_effects: Effects,
    /// In the order of evaluation.
    pub calls: Vec<LinkedCall>,
}

pub struct LinkedCall {
    /// Empty for a call through a pointer.
    pub name: String,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Function(FunctionId),
    Pointer,
    Macro,
    /// Not defined in the program's files.
    External,
}

impl Program {
    pub(super) fn new(files: Vec<Arc<SourceFile>>) -> Self {
        Self { files, linked: FrozenMap::new(), call_graph: OnceLock::new() }
    }

    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    pub fn file_index(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn function_at(&self, file: usize, line: u32) -> Option<FunctionId> {
        self.named_function_at(file, line, None)
    }

    /// Where several functions share the line, the one called `name`.
    pub fn named_function_at(
        &self,
        file: usize,
        line: u32,
        name: Option<&str>,
    ) -> Option<FunctionId> {
        let index = self.files[file].outline().function_at(line, name)?;
        Some(FunctionId { file: file as u32, index: index as u32 })
    }

    /// The function called `name`, as seen from inside `caller`: one in its own file comes first.
    pub fn function_named(&self, name: &str, caller: Option<FunctionId>) -> Option<FunctionId> {
        let in_file = |file: u32| {
            let index = *self.files[file as usize].outline().by_name.get(name)?;
            Some(FunctionId { file, index })
        };
        caller
            .map(|caller| caller.file)
            .into_iter()
            .chain(0..self.files.len() as u32)
            .find_map(in_file)
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .flat_map(|file| &file.outline().functions)
            .map(|function| function.name.as_str())
    }

    pub fn names_in(&self, path: &str) -> impl Iterator<Item = &str> {
        let functions = self.file_index(path).into_iter().flat_map(|file| self.functions_of(file));
        functions.map(|(_, function)| function.name.as_str())
    }

    /// Whether one of its files has an `#include` of `path`.
    pub fn includes(&self, path: &str) -> bool {
        let mut includes = self.files.iter().flat_map(|file| &file.outline().includes);
        includes.any(|include| paths::ends_with(path, &paths::without_parents(include)))
    }

    pub(super) fn functions_of(
        &self,
        file: usize,
    ) -> impl Iterator<Item = (FunctionId, &Function)> {
        let ids = (0..).map(move |index| FunctionId { file: file as u32, index });
        ids.zip(&self.files[file].outline().functions)
    }

    pub(super) fn function(&self, id: FunctionId) -> &Function {
        &self.file_of(id).outline().functions[id.index as usize]
    }

    pub fn name(&self, id: FunctionId) -> &str {
        &self.function(id).name
    }

    pub fn code(&self, id: FunctionId) -> Arc<FunctionCode> {
        self.function(id).code(self.file_of(id))
    }

    /// The file's harnesses and its `main`.
    pub fn entries(&self, file: usize) -> impl Iterator<Item = FunctionId> {
        let is_entry = |function: &Function| function.is_proof_code || function.name == "main";
        self.functions_of(file).filter(move |(_, function)| is_entry(function)).map(|(id, _)| id)
    }

    pub(super) fn functions_named(
        &self,
        name: &str,
    ) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.files.iter().enumerate().flat_map(move |(file, source)| {
            let indices = source.outline().namesakes.get(name).into_iter().flatten();
            indices.map(move |index| FunctionId { file: file as u32, index: *index })
        })
    }

    /// All functions that have a part of the line.
    pub fn functions_on(&self, file: usize, line: u32) -> impl Iterator<Item = FunctionId> {
        let first = self.function_at(file, line).into_iter();
        let later = first.flat_map(|id| (id.index..).map(move |index| FunctionId { index, ..id }));
        let functions = &self.files[file].outline().functions;
        later.take_while(move |id| {
            functions.get(id.index as usize).is_some_and(|function| function.first_line <= line)
        })
    }

    pub fn file_of(&self, id: FunctionId) -> &SourceFile {
        &self.files[id.file as usize]
    }

    pub fn body(&self, id: FunctionId) -> &Body {
        self.function(id).body(self.file_of(id))
    }

    pub fn linked(&self, id: FunctionId, statement: u32) -> &Linked {
        let link_all = || {
            let link = |statement: &super::Statement| {
                let Evaluation { effects, late_effects, ref callees, .. } = statement.evaluation;
                let mut linked = Linked { effects, late_effects, calls: Vec::new() };
                for callee in callees {
                    self.link(callee.as_deref(), id, &mut linked, 0);
                }
                linked
            };
            self.body(id).statements.iter().map(link).collect()
        };
        let all = self.linked.get(&id).unwrap_or_else(|| self.linked.insert(id, link_all()));
        &all[statement as usize]
    }

    pub fn calls_of(&self, id: FunctionId) -> impl Iterator<Item = &LinkedCall> {
        (0..self.body(id).statements.len() as u32)
            .flat_map(move |statement| &self.linked(id, statement).calls)
    }

    /// The `starts`, and all that they can call by name.
    pub fn callable_from(&self, mut starts: Vec<FunctionId>) -> BTreeSet<FunctionId> {
        let mut found = BTreeSet::new();
        while let Some(id) = starts.pop() {
            if found.insert(id) {
                starts.extend(self.calls_of(id).filter_map(|call| match call.target {
                    Target::Function(callee) => Some(callee),
                    _ => None,
                }));
            }
        }
        found
    }

    fn link(&self, callee: Option<&str>, caller: FunctionId, linked: &mut Linked, depth: usize) {
        let Some(name) = callee else {
            linked.calls.push(LinkedCall { name: String::new(), target: Target::Pointer });
            return;
        };
        let target = if let Some(function) = self.function_named(name, Some(caller)) {
            Target::Function(function)
        } else if let Some(replacement) = self.macro_named(name)
            && depth < MAX_EXPANSION_DEPTH
        {
            let replacement = tokens::split(replacement);
            linked.effects.add(Effects::of_macro(&replacement));
            for inner in called_names(&replacement).filter(|inner| *inner != name) {
                self.link(Some(inner), caller, linked, depth + 1);
            }
            Target::Macro
        } else {
            Target::External
        };
        linked.calls.push(LinkedCall { name: name.to_owned(), target });
    }

    pub(super) fn macro_named(&self, name: &str) -> Option<&str> {
        self.files.iter().find_map(|file| file.outline().macros.get(name)).map(String::as_str)
    }

    /// The functions from which calls can lead to `target`, itself included.
    pub fn functions_reaching(&self, target: FunctionId) -> FxHashSet<FunctionId> {
        self.call_graph().reaching(target)
    }

    /// The functions that are named other than in a call, and so may run through a pointer.
    pub fn address_taken(&self) -> &[FunctionId] {
        &self.call_graph().address_taken
    }

    /// Whether `name` is used other than in calls and declarations of a function, so that a call
    /// of it goes through a pointer.
    pub fn is_variable(&self, name: &str) -> bool {
        self.call_graph().pointers.contains(name)
    }

    /// Whether the global or field `name` is an array or a pointer, if all declarations agree.
    pub fn is_array(&self, name: &str) -> Option<bool> {
        let declared = self.files.iter().filter_map(|file| file.arrays().get(name).copied());
        declared.reduce(|a, b| if a == b { a } else { None })?
    }

    pub fn has_callers(&self, function: FunctionId) -> bool {
        self.call_graph().callers_of(function).any(|caller| caller != function)
    }

    fn call_graph(&self) -> &CallGraph {
        self.call_graph.get_or_init(|| CallGraph::new(self))
    }
}

/// The distinct names that are followed by `(`.
pub(super) fn called_names<'a>(words: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let mut seen = FxHashSet::default();
    let calls = words.windows(2).filter(|pair| pair[1] == "(" && tokens::is_identifier(pair[0]));
    calls.map(|pair| pair[0]).filter(move |name| seen.insert(*name))
}
