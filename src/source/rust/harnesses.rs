//! Kani's harnesses in a checkout, and the crates that they belong to.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::DocumentMut;

use crate::model::paths;
use crate::model::text::decode;
use crate::source::SourceTree;
use crate::source::c::tokens;

pub struct Harness {
    /// The crate's name, as Rust spells it.
    pub package: String,
    /// The crate's folder.
    pub folder: String,
    /// Its path in the crate, as far as the file's place tells.
    pub path: String,
    pub file: String,
    pub line: u32,
}

#[derive(Default)]
pub struct Harnesses {
    /// By their last name.
    all: BTreeMap<String, Vec<Harness>>,
    /// By their folder.
    crates: BTreeMap<String, Crate>,
}

struct Crate {
    name: String,
    /// Its library may have another name than the package.
    library: Option<String>,
    dependencies: BTreeSet<String>,
    files: Vec<String>,
}

impl Harnesses {
    pub fn new(tree: &SourceTree) -> Self {
        let is_source = |path: &String| !path.split('/').any(|part| part == "target");
        let mut index = Self::default();
        for manifest in
            tree.files_named(|name| name == "Cargo.toml").iter().filter(|it| is_source(it))
        {
            index.crates.extend(
                Crate::read(tree, manifest).map(|it| (paths::folder(manifest).to_owned(), it)),
            );
        }
        for file in tree.files_named(|name| name.ends_with(".rs")).into_iter().filter(is_source) {
            let Some(folder) = index.crate_of(&file).map(str::to_owned) else { continue };
            let has_harness = tree
                .read(&file)
                .is_some_and(|it| memchr::memmem::find(&it, b"kani::proof").is_some());
            for function in has_harness
                .then(|| tree.file(&file))
                .flatten()
                .iter()
                .flat_map(|it| &it.outline().functions)
            {
                let harness = function.harness.as_ref().map(|(path, _)| Harness {
                    package: index.crates[&folder].name.clone(),
                    path: module_path(&file[folder.len()..]) + path,
                    folder: folder.clone(),
                    file: file.clone(),
                    line: function.first_line,
                });
                index.all.entry(function.last_name().to_owned()).or_default().extend(harness);
            }
            index.crates.entry(folder).and_modify(|it| it.files.push(file));
        }
        index
    }

    fn crate_of<'a>(&self, file: &'a str) -> Option<&'a str> {
        let parent = |folder: &&'a str| (!folder.is_empty()).then(|| paths::folder(folder));
        std::iter::successors(Some(paths::folder(file)), parent)
            .find(|it| self.crates.contains_key(*it))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Harness> {
        self.all.values().flatten()
    }

    fn with_last_name(&self, name: &str) -> &[Harness] {
        self.all.get(name.rsplit("::").next().unwrap_or(name)).map_or(&[], Vec::as_slice)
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
        let has_check = |it: &&Harness| files.iter().any(|file| paths::ends_with(&it.file, file));
        let is_in_target = |it: &&Harness| self.is_in(it, target);
        let has_path = |it: &&Harness| it.path == name;
        let tests: [&dyn Fn(&&Harness) -> bool; 3] = [&is_in_target, &has_path, &has_check];
        for test in tests {
            if found.iter().any(test) {
                found.retain(test);
            }
        }
        found.first().copied().filter(|first| found.iter().all(|it| it.package == first.package))
    }

    /// Whether `target` is the library of the harness's crate.
    pub fn is_in(&self, harness: &Harness, target: Option<&str>) -> bool {
        target == Some(self.crates[&harness.folder].library.as_ref().unwrap_or(&harness.package))
    }

    /// Whether a task that was named after a harness and its crate still has that harness.
    pub fn has_task(&self, task: &str) -> bool {
        let task = task.split(" (").next().unwrap_or(task);
        self.with_last_name(task).iter().any(|harness| harness.task() == task)
    }

    /// The files of the crate that has `file`, and of the checkout's crates that it depends on.
    pub fn files_around(&self, file: &str) -> impl Iterator<Item = &String> {
        let own = self.crate_of(file).map(|folder| &self.crates[folder]);
        let is_used = move |it: &&Crate| {
            own.is_some_and(|own| own.name == it.name || own.dependencies.contains(&it.name))
        };
        self.crates.values().filter(is_used).flat_map(|it| &it.files)
    }
}

impl Harness {
    /// Cargo builds what lies outside `src` only as a test.
    pub fn is_in_test(&self) -> bool {
        !self.file.starts_with(&paths::join(&self.folder, "src"))
    }

    /// The name of its task, unless `#[path]` gives its module another name than its file's.
    pub fn task(&self) -> String {
        format!("{}::{}", self.package, self.path)
    }
}

impl Crate {
    fn read(tree: &SourceTree, manifest: &str) -> Option<Self> {
        let document: DocumentMut = decode(&tree.read(manifest)?).parse().ok()?;
        let dependencies = document.get("dependencies").and_then(|it| it.as_table_like());
        Some(Self {
            name: document.get("package")?.get("name")?.as_str()?.replace('-', "_"),
            library: document.get("lib").and_then(|it| it.get("name")?.as_str()).map(str::to_owned),
            dependencies: dependencies
                .iter()
                .flat_map(|it| it.iter())
                .map(|it| it.0.replace('-', "_"))
                .collect(),
            files: Vec::new(),
        })
    }
}

/// `a::b::` for `src/a/b.rs`. A file directly in `tests` is a crate's root.
fn module_path(file: &str) -> String {
    let mut parts: Vec<&str> =
        file.trim_start_matches('/').trim_end_matches(".rs").split('/').collect();
    parts.drain(..parts.len().min(if parts[0] == "src" { 1 } else { 2 }));
    parts.pop_if(|last| matches!(*last, "lib" | "main" | "mod"));
    parts.into_iter().flat_map(|part| [part, "::"]).collect()
}

/// Where the code that a harness runs calls the library's `callee`, if it does so just once; else
/// the harness itself.
pub fn call_that_fits(tree: &SourceTree, harness: &Harness, callee: &str) -> (String, u32) {
    let last_name = callee.rsplit("::").next().unwrap_or(callee);
    // `Result::expect` fails in `unwrap_failed` too.
    let names: &[&str] = match last_name {
        "unwrap_failed" if callee.contains("result") => {
            &["unwrap", "expect", "unwrap_err", "expect_err"]
        }
        _ => &[last_name.trim_end_matches("_failed")],
    };
    let program = tree.program(tree.harnesses().files_around(&harness.file).cloned().collect());
    let start =
        program.file_index(&harness.file).and_then(|file| program.function_at(file, harness.line));
    let mut calls = Vec::new();
    for function in program.callable_from(Vec::from_iter(start)) {
        let file = program.file_of(function);
        for statement in &program.body(function).statements {
            let has_call = |text: &str| {
                tokens::split(text).windows(2).any(|it| names.contains(&it[0]) && it[1] == "(")
            };
            let line = (statement.first_line..=statement.last_line)
                .find(|it| file.line(*it).is_some_and(has_call));
            calls.extend(
                line.filter(|_| has_call(&statement.text)).map(|line| (file.path.clone(), line)),
            );
        }
    }
    calls.pop().filter(|_| calls.is_empty()).unwrap_or_else(|| (harness.file.clone(), harness.line))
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
