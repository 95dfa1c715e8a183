//! From an assumption automaton to the ways into what it leaves unverified.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::only;
use crate::model::text::shorten;
use crate::model::unverified::{Extent, Operation, Unverified, Way};
use crate::model::{digest, paths};
use crate::read::conditions::{Conditions, Transition, UNVERIFIED, VERIFIED};
use crate::source::c::{residual, tokens};
use crate::source::{Program, SourceTree, TextIndex};

/// A snapshot keeps this many ways of each kind, and this many steps of each.
const MAX_WAYS: usize = 50;
const MAX_STEPS: usize = 30;
const MAX_TEXT_CHARS: usize = 200;
/// If nothing names the program, a source root with more C files than this is not searched.
const MAX_SEARCHED_FILES: usize = 200;
const ANY_OTHER: &str = "any other operation";

/// A transition, with the state that it leaves.
type Edge<'c> = (&'c str, &'c Transition<'c>);

/// The last edge of a shortest path to a state, and a hash of the branches on that path.
struct ShortestPath<'c> {
    by: Option<Edge<'c>>,
    branches: String,
    /// The path has an assumption on it.
    is_assumed: bool,
}

struct WaySearch<'c> {
    conditions: &'c Conditions<'c>,
    paths: FxHashMap<&'c str, ShortestPath<'c>>,
    /// All that can be taken, the nearest first.
    edges: Vec<Edge<'c>>,
}

/// The task's files; else the C files in the automaton's `folder`; else all of a small project.
pub fn program(tree: &SourceTree, inputs: &[String], folder: Option<&str>) -> Arc<Program> {
    let mut files: BTreeSet<String> = inputs.iter().cloned().collect();
    if files.is_empty() {
        // CPAchecker writes the unverified part as a program too.
        let is_program = |name: &str| {
            (name.ends_with(".c") || name.ends_with(".i")) && name != "residualProgram.c"
        };
        let all = tree.files_named(is_program);
        files.extend(all.iter().filter(|path| Some(paths::folder(path)) == folder).cloned());
        if files.is_empty() && all.len() <= MAX_SEARCHED_FILES {
            files.extend(all);
        }
        files
            .retain(|path| tree.file(path).is_some_and(|file| residual::label_in(&file).is_none()));
    }
    tree.program(files)
}

/// Also gives the one C file that the automaton's operations are in, if there is one.
pub fn search(
    name: &str,
    conditions: &Conditions<'_>,
    program: &Program,
    tree: &SourceTree,
) -> (Unverified, Option<String>) {
    let search = WaySearch::new(conditions);
    let having = |wanted: &dyn Fn(&Transition<'_>) -> bool| -> Vec<Edge<'_>> {
        let mut seen = BTreeSet::new();
        let edges = search.edges.iter().copied().filter(|edge| wanted(edge.1));
        edges.filter(|edge| seen.insert(search.identity(*edge))).collect()
    };
    let ways = having(&|transition| search.is_unverified(transition.target));
    let assumptions = having(&|transition| {
        transition.assumption.is_some() && !search.is_unverified(transition.target)
    });
    let verified =
        having(&|transition| transition.target == VERIFIED && transition.operation.is_some());
    let verified: Vec<_> =
        verified.into_iter().filter(|edge| !search.has_assumption(*edge)).collect();
    let extent = if search.is_unverified(conditions.initial) {
        Extent::Everything
    } else if ways.is_empty() && assumptions.is_empty() {
        Extent::Nothing
    } else if search.edges.iter().all(|edge| search.is_unverified(edge.1.target)) {
        Extent::Everything
    } else {
        Extent::Part
    };
    let (ways, assumptions) =
        if extent == Extent::Part { (ways, assumptions) } else { Default::default() };

    let mut index = TextIndex::new(program);
    let mut files = BTreeSet::new();
    let mut locate = |text: &str, is_branch| {
        let (file, line) = if is_branch { index.condition(text) } else { index.statement(text) }?;
        files.extend(Some(&file.path).filter(|path| !path.ends_with(".h")).cloned());
        let (original, line) = file.original_position(line).unwrap_or((None, line));
        let resolve = |name| {
            tree.resolve_from(Some(paths::folder(&file.path)), name, &[])
                .unwrap_or_else(|| paths::without_parents(name))
        };
        Some((original.map_or_else(|| file.path.clone(), resolve), line))
    };
    let mut shown = |edges: &[Edge<'_>]| {
        edges.iter().take(MAX_WAYS).map(|edge| search.way(*edge, &mut locate)).collect()
    };
    let identities: BTreeSet<String> =
        ways.iter().chain(&assumptions).map(|edge| search.identity(*edge)).collect();
    let unverified = Unverified {
        automaton: name.to_owned(),
        extent,
        ways: shown(&ways),
        assumptions: shown(&assumptions),
        verified: shown(&verified),
        omitted: ways.len().saturating_sub(MAX_WAYS) + assumptions.len().saturating_sub(MAX_WAYS),
        digest: digest::sha256_of(identities.iter().map(String::as_str)),
        change: None,
    };
    (unverified, only(files))
}

impl<'c> WaySearch<'c> {
    fn new(conditions: &'c Conditions<'c>) -> Self {
        let start = ShortestPath { by: None, branches: String::new(), is_assumed: false };
        let paths = FxHashMap::from_iter([(conditions.initial, start)]);
        let mut search = Self { conditions, paths, edges: Vec::new() };
        let mut queue = VecDeque::from([conditions.initial]);
        while let Some(state) = queue.pop_front() {
            if [VERIFIED, UNVERIFIED].contains(&state) {
                continue;
            }
            let leaving = conditions.states.get(state);
            let is_idle = |transition: &&Transition<'_>| {
                transition.target == state && transition.assumption.is_none()
            };
            for transition in
                leaving.into_iter().flatten().filter(|transition| !is_idle(transition))
            {
                search.edges.push((state, transition));
                if !search.paths.contains_key(transition.target) {
                    let before = &search.paths[state].branches;
                    let branches = branch(transition)
                        .map_or_else(|| before.clone(), |operation| extended(before, operation));
                    search.paths.insert(
                        transition.target,
                        ShortestPath {
                            by: Some((state, transition)),
                            branches,
                            is_assumed: search.has_assumption((state, transition)),
                        },
                    );
                    queue.push_back(transition.target);
                }
            }
        }
        search
    }

    /// A state without a definition is one that the analysis never got to.
    fn is_unverified(&self, state: &str) -> bool {
        state == UNVERIFIED || state != VERIFIED && !self.conditions.states.contains_key(state)
    }

    /// From the last edge back to the first.
    fn back_from(&self, last: Edge<'c>) -> impl Iterator<Item = &'c Transition<'c>> {
        std::iter::successors(Some(last), |edge| self.paths[edge.0].by).map(|edge| edge.1)
    }

    fn has_assumption(&self, last: Edge<'c>) -> bool {
        last.1.assumption.is_some() || self.paths[last.0].is_assumed
    }

    /// What a way is compared by. It has no state names, and no layout.
    fn identity(&self, (state, last): Edge<'c>) -> String {
        let path =
            extended(&self.paths[state].branches, last.operation.as_deref().unwrap_or_default());
        extended(&path, last.assumption.as_deref().unwrap_or_default())
    }

    fn way(
        &self,
        last: Edge<'c>,
        locate: &mut impl FnMut(&str, bool) -> Option<(String, u32)>,
    ) -> Way {
        let has_siblings =
            self.conditions.states[last.0].iter().any(|sibling| sibling.operation.is_some());
        let mut transitions = self.back_from(last).filter(|transition| {
            transition.operation.as_ref().is_some_and(|operation| !operation.is_empty())
        });
        let mut kept: Vec<_> = transitions.next().into_iter().collect();
        kept.extend(transitions.filter(|transition| branch(transition).is_some()));
        let operation = |transition: &&Transition<'_>| {
            let condition = branch(transition);
            let text = condition.or(transition.operation.as_deref()).unwrap_or_default();
            let (file, line) = locate(text, condition.is_some()).unzip();
            Operation {
                text: shorten(text, MAX_TEXT_CHARS),
                is_branch: condition.is_some(),
                file,
                line,
            }
        };
        let mut steps: Vec<Operation> = kept.iter().take(MAX_STEPS).rev().map(operation).collect();
        if last.1.operation.is_none() && (has_siblings || steps.is_empty()) {
            steps.push(Operation { text: ANY_OTHER.to_owned(), ..Operation::default() });
        }
        Way {
            steps,
            skipped: kept.len().saturating_sub(MAX_STEPS),
            assumption: match &last.1.assumption {
                Some(text) if !self.is_unverified(last.1.target) => {
                    Some(shorten(text, MAX_TEXT_CHARS))
                }
                _ => None,
            },
            is_new: false,
        }
    }
}

fn branch<'c>(transition: &'c Transition<'_>) -> Option<&'c str> {
    transition.operation.as_deref()?.strip_prefix('[')?.strip_suffix(']')
}

fn extended(hash: &str, text: &str) -> String {
    digest::sha256_of([hash].into_iter().chain(tokens::split(text)))
}
