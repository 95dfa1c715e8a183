//! Kani's harnesses in a checkout.

use std::collections::{BTreeMap, BTreeSet};

use super::{ItemId, Resolver};
use crate::model::only;
use crate::model::paths;
use crate::model::text::last_name;
use crate::source::SourceTree;
use crate::source::c::tokens;

pub struct Harness {
    /// The crate's name, as Rust spells it.
    pub package: String,
    /// The name of the crate's library.
    library: String,
    /// The crate's folder.
    pub folder: String,
    /// Its path in the crate, as far as the file's place tells.
    pub path: String,
    pub file: String,
    pub line: u32,
    /// Its number among the items of its file.
    number: usize,
}

#[derive(Default)]
pub struct Harnesses {
    /// The harnesses by the last part of their names.
    all: BTreeMap<String, Vec<Harness>>,
}

impl Harnesses {
    pub fn new(tree: &SourceTree) -> Self {
        let mut index = Self::default();
        let may_have_one = |path: &&String| {
            tree.read(path)
                .is_some_and(|bytes| memchr::memmem::find(&bytes, b"kani::proof").is_some())
        };
        for crate_ in &tree.crates().all {
            for file in crate_.files.iter().filter(may_have_one).filter_map(|path| tree.file(path))
            {
                let items = file.outline().rust.all.iter().enumerate();
                for (number, item) in items.filter(|(_, item)| item.is_harness()) {
                    index.all.entry(item.name.clone()).or_default().push(Harness {
                        package: crate_.name.clone(),
                        library: crate_.library.as_ref().unwrap_or(&crate_.name).clone(),
                        path: [crate_.module_of(&file.path), vec![item.path()]].concat().join("::"),
                        folder: crate_.folder.clone(),
                        file: file.path.clone(),
                        line: item.line,
                        number,
                    });
                }
            }
        }
        index
    }

    pub fn iter(&self) -> impl Iterator<Item = &Harness> {
        self.all.values().flatten()
    }

    fn with_last_name(&self, name: &str) -> &[Harness] {
        self.all.get(last_name(name)).map_or(&[], Vec::as_slice)
    }

    /// The harness that Kani calls `name`, if its crate is certain. It was compiled into
    /// `target`, and its checks lie in `files`.
    pub fn find(
        &self,
        name: &str,
        target: Option<&str>,
        files: &BTreeSet<&str>,
    ) -> Option<&Harness> {
        let mut found: Vec<&Harness> = self.with_last_name(name).iter().collect();
        let has_check =
            |harness: &&Harness| files.iter().any(|file| paths::ends_with(&harness.file, file));
        let is_in_target = |harness: &&Harness| self.is_in(harness, target);
        let has_path = |harness: &&Harness| harness.path == name;
        let tests: [&dyn Fn(&&Harness) -> bool; 3] = [&is_in_target, &has_path, &has_check];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        found
            .first()
            .copied()
            .filter(|first| found.iter().all(|other| other.package == first.package))
    }

    /// Whether `target` is the library of the harness's crate.
    pub fn is_in(&self, harness: &Harness, target: Option<&str>) -> bool {
        target == Some(&harness.library)
    }

    /// Whether a task that was named after a harness and its crate still has that harness.
    pub fn has_task(&self, task: &str) -> bool {
        let task = task.split(" (").next().unwrap_or(task);
        self.with_last_name(task).iter().any(|harness| harness.task() == task)
    }
}

impl Harness {
    /// Cargo builds what lies outside `src` only as a test.
    pub fn is_in_test(&self) -> bool {
        !self.file.starts_with(&paths::join(&self.folder, "src"))
    }

    /// The name of its task, unless `#[path]` gives its module another name than its file's.
    pub fn task(&self) -> String {
        if self.package.is_empty() {
            self.path.clone()
        } else {
            format!("{}::{}", self.package, self.path)
        }
    }

    /// Whether a feature or the target decides if Kani compiles it.
    pub fn is_conditional(&self, tree: &SourceTree) -> bool {
        let resolver = Resolver { tree, crates: tree.crates() };
        self.item(resolver).is_some_and(|id| resolver.entry(id).compiled.by_kani != Some(true))
    }

    pub(in crate::source) fn item(&self, resolver: Resolver<'_>) -> Option<ItemId> {
        let crate_ = resolver.crates.of_file(&self.file)?;
        let first = resolver.contents(crate_).by_file.get(&self.file)?.start;
        Some(ItemId { crate_, index: first + self.number })
    }
}

/// Where the code that a harness runs calls the library's `callee`, if it does so just once; else
/// the harness itself.
pub fn call_that_fits(tree: &SourceTree, harness: &Harness, callee: &str) -> (String, u32) {
    let short_name = last_name(callee);
    // `Result::expect` fails in `unwrap_failed` too.
    let names: &[&str] = match short_name {
        "unwrap_failed" if callee.contains("result") => {
            &["unwrap", "expect", "unwrap_err", "expect_err"]
        }
        _ => &[short_name.trim_end_matches("_failed")],
    };
    let program = tree.program(tree.crates().files_around(&harness.file).cloned().collect());
    let start =
        program.file_index(&harness.file).and_then(|file| program.function_at(file, harness.line));
    let mut calls = Vec::new();
    for function in program.callable_from(Vec::from_iter(start)) {
        let file = program.file_of(function);
        for statement in &program.body(function).statements {
            let has_call = |text: &str| {
                tokens::split(text)
                    .windows(2)
                    .any(|pair| names.contains(&pair[0]) && pair[1] == "(")
            };
            let line = (statement.first_line..=statement.last_line)
                .find(|line| file.line(*line).is_some_and(has_call));
            if has_call(&statement.text) {
                calls.extend(line.map(|line| (file.path.clone(), line)));
            }
        }
    }
    only(calls).unwrap_or_else(|| (harness.file.clone(), harness.line))
}

/// The variables that a harness gives any value, in order.
pub fn input_names(tree: &SourceTree, harness: &Harness) -> Vec<String> {
    let Some(file) = tree.file(&harness.file) else { return Vec::new() };
    let Some(index) = file.outline().function_at(harness.line, None) else { return Vec::new() };
    let statements = &file.outline().functions[index].body(&file).statements;
    let assignments = statements.iter().filter_map(|statement| statement.text.split_once(" = "));
    let inputs = assignments.filter(|(_, value)| value.starts_with("kani : : any"));
    inputs.map(|(name, _)| name.trim_start_matches("mut ").to_owned()).collect()
}
