//! What it takes to build a harness that comes with no Makefile.

use std::collections::BTreeSet;

use crate::model::only;
use crate::model::paths;
use crate::source::{Program, SourceTree, Target};

pub struct HarnessBuild {
    /// The function to start in, unless the harness has a `main` or nothing tells.
    pub entry: Option<String>,
    /// The files that define what it calls, directly or not.
    pub sources: BTreeSet<String>,
    pub include_folders: BTreeSet<String>,
}

impl HarnessBuild {
    pub fn of(harness: &str, tree: &SourceTree) -> Self {
        let mut sources = BTreeSet::new();
        loop {
            let program =
                tree.program(sources.iter().cloned().chain([harness.to_owned()]).collect());
            let own: Vec<&str> = program.names_in(harness).collect();
            let starts = own.iter().filter_map(|name| program.function_named(name, None));
            let reached = program.callable_from(starts.collect());
            let calls = reached.iter().flat_map(|function| program.calls_of(*function));
            let undefined = calls.filter(|call| call.target == Target::External);
            let known = sources.len();
            sources.extend(undefined.filter_map(|call| tree.file_defining(&call.name)).cloned());
            if sources.len() == known {
                let include_folders = include_folders(&program, tree);
                return Self { entry: entry(harness, &own, &program), sources, include_folders };
            }
        }
    }
}

/// A harness is named after its file, or just `harness`, or is all that its file does not call.
fn entry(file: &str, functions: &[&str], program: &Program) -> Option<String> {
    let named =
        ["main", paths::stem(file), "harness"].into_iter().find(|name| functions.contains(name));
    let own = functions.iter().filter_map(|name| program.function_named(name, None));
    let called: BTreeSet<&str> =
        own.flat_map(|function| program.calls_of(function)).map(|call| &*call.name).collect();
    let uncalled: Vec<&str> =
        functions.iter().copied().filter(|name| !called.contains(name)).collect();
    named.or(only(uncalled)).filter(|name| *name != "main").map(str::to_owned)
}

/// The folders in which the compiler must look for the headers that are not beside their users.
fn include_folders(program: &Program, tree: &SourceTree) -> BTreeSet<String> {
    let mut folders = BTreeSet::new();
    for file in program.files() {
        let here = paths::folder(&file.path);
        for include in &file.outline().includes {
            let header = tree.resolve_from(Some(here), include, &[]);
            let is_beside = tree.contains(&paths::join(here, include));
            let folder = header.as_deref().and_then(|header| header.strip_suffix(include.as_str()));
            if is_beside {
                continue;
            }
            folders.extend(folder.map(|folder| match folder.trim_end_matches('/') {
                "" => ".".to_owned(),
                folder => folder.to_owned(),
            }));
        }
    }
    folders
}
